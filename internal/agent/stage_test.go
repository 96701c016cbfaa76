package agent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/transcript"
)

// maxActions is more than any task here needs, so that one that never ends fails its test.
const maxActions = 5000

// stage plays the runner's part, with models and tools that are functions. Every write is applied.
type stage struct {
	agent.Input
	state   *agent.State
	entries []journal.Entry
	// forgetful throws the state away before each action, and folds the stored journal instead.
	forgetful bool
	stored    bytes.Buffer

	// models are by link, and requests are all that they were sent.
	models   map[string]speaker
	requests []*model.Request
	result   func(args string) string
}

type speaker func(*model.Request) line

// line is a reply, or a fault.
type line struct {
	text  string
	calls []transcript.Call
	fault fault.Class
}

func say(text string) line        { return line{text: text} }
func fail(class fault.Class) line { return line{fault: class} }
func use(tool, args string) line {
	return line{calls: []transcript.Call{{Name: tool, Arguments: args}}}
}
func page(number int) line { return use("read", fmt.Sprintf(`{"page":%d}`, number)) }

// script gives its lines in order, and repeats the last.
func script(lines ...line) speaker {
	return func(*model.Request) line {
		next := lines[0]
		lines = lines[min(1, len(lines)-1):]
		return next
	}
}

// newStage has the model "main", the tools read and write, and the Agent clerk.
func newStage(main speaker) *stage {
	const paged = `{"type":"object","properties":{"page":{"type":"integer"}}}`
	s := &stage{state: &agent.State{}, models: map[string]speaker{}, result: func(args string) string { return "result of " + args }}
	s.Spec, s.Now = &v1alpha1.AgentTaskSpec{}, time.UnixMilli(1e12)
	s.Task.Name, s.Task.RunID = "task", "run"
	s.Plan = &plan.Task{
		Start: journal.Started{Prompt: "The prompt."}, Instructions: "The instructions.", MaxToolResultBytes: 64 << 10,
		Limits:     plan.Limits{Steps: 100, Repeats: 3, ActiveTime: time.Hour},
		Escalation: plan.Escalation{Timeout: time.Hour}, Lineage: []string{""}, Output: plan.Output{MaxRepairs: 2},
		Models: plan.Chain{Live: s.cast("main", main)}, Summarizer: s.cast("summarizer", script(say("A summary."))),
		Tools: plan.Toolbox{
			Offered: []model.Tool{{Name: "read"}, {Name: "write"}, {Name: "clerk"}},
			ByName:  map[string]*plan.Tool{"clerk": {Schema: `{"properties":{"brief":{"type":"string"}}}`, Agent: "clerk"}},
		},
	}
	for name, effect := range map[string]journal.Effect{"read": journal.Read, "write": journal.Write} {
		s.Plan.Tools.ByName[name] = &plan.Tool{Schema: paged, Recipe: &journal.Recipe{Name: name, Effect: effect}, Live: []plan.ToolLink{{}}}
	}
	return s
}

func (s *stage) cast(link string, speak speaker) []plan.Model {
	s.models[link] = speak
	return []plan.Model{{ID: link, Name: link, InputPrice: 1e6}}
}

func (s *stage) main() *plan.Model { return &s.Plan.Models.Live[0] }

func (s *stage) addFallback(speak speaker) {
	s.Plan.Models.Live = append(s.Plan.Models.Live, s.cast("fallback", speak)...)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *stage) append(facts ...journal.Fact) {
	for _, fact := range facts {
		entry := journal.Entry{At: s.Now, Fact: fact}
		s.entries = append(s.entries, entry)
		must(0, s.state.Apply(entry))
		if s.forgetful {
			must(0, journal.Encode(&s.stored, entry))
		}
	}
}

// play runs until the task ends, waits or turns to a child, and tells what happened beside plain steps.
func (s *stage) play() (story []string) {
	from := len(s.entries)
	for actions := 0; s.state.Finished == nil && s.act(); actions++ {
		if actions > maxActions {
			panic("the task does not end")
		}
	}
	for _, entry := range s.entries[from:] {
		if event := tell(entry.Fact); event != "" {
			story = append(story, event)
		}
	}
	return story
}

func tell(fact journal.Fact) string {
	switch f := fact.(type) {
	case *journal.Rejected:
		return "rejected, next " + string(f.Rung)
	case *journal.Mended:
		if f.Remedy == journal.RaiseBudget {
			return fmt.Sprintf("%s: %s, %s %d", f.Link, f.Fault.Class, f.Remedy, f.Amount)
		}
		return fmt.Sprintf("%s: %s, %s", f.Link, f.Fault.Class, f.Remedy)
	case *journal.Told:
		if f.Topic == journal.AboutLoop {
			return "warned"
		}
	case *journal.Asked:
		return "asked " + string(f.Reason)
	case *journal.Delegated:
		return "delegated to " + f.Agent
	case *journal.Finished:
		return fmt.Sprintf("%s %s", f.Phase, f.Reason)
	}
	return ""
}

func (s *stage) next() agent.Action {
	if s.forgetful {
		s.state = must(agent.Fold(must(journal.Decode(s.stored.Bytes()))))
	}
	return agent.Next(s.state, s.Input)
}

func (s *stage) act() (acted bool) {
	switch a := s.next().(type) {
	case agent.Record:
		s.append(a...)
	case *agent.Consult:
		s.consult(a)
	case agent.Read:
		for _, reading := range a {
			s.append(reading.Served(journal.Served{}, s.result(string(reading.Calls[0].Args)))...)
		}
	case agent.Write:
		if s.state.Ledger.Settling() != nil {
			return false
		}
		s.append(&journal.Intended{Job: a.Job, Recipe: a.Call.Recipe}, &journal.Concluded{
			Job: a.Job.ID, Outcome: journal.Applied, Basis: journal.ByLookup, Result: new("written"), Undo: json.RawMessage(`{}`),
		})
	case agent.Finish:
		s.append(a.Finished)
	default:
		return false
	}
	return true
}

// consult calls the first link that is not skipped. A call costs ten input tokens and as much money.
func (s *stage) consult(c *agent.Consult) {
	gaveUp := &journal.GaveUp{Op: c.Op}
	for level := range c.Models {
		m := &c.Models[level]
		if i := slices.IndexFunc(c.Skip, func(skip resilience.Skipped) bool { return skip.Link == m.ID }); i >= 0 {
			gaveUp.Link, gaveUp.Fault = m.ID, *c.Skip[i].Fault
			continue
		}
		request, instead := c.Request(m)
		if instead != nil {
			s.append(instead)
			return
		}
		s.requests = append(s.requests, request)
		said, err := s.models[m.ID](request), error(nil)
		if said.fault != "" {
			err = fault.New(said.fault, "as scripted")
		}
		reply := model.Reply{Message: &transcript.Message{Role: transcript.Assistant, Text: said.text, Calls: slices.Clone(said.calls)}}
		fact, err := c.Receive(m, journal.Served{Link: m.ID, Level: level, Usage: m.Price(model.Usage{InputTokens: 10})}, reply, err)
		switch f := fault.From(err); {
		case f == nil:
			s.append(fact)
		case f.Class == fault.InvalidRequest:
			s.append(&journal.GaveUp{Op: c.Op, Link: m.ID, Fault: *f})
		default:
			s.append(&journal.HandedBack{Op: c.Op, Link: m.ID, Fault: *f})
		}
		return
	}
	s.append(gaveUp)
}

func (s *stage) lastRequest() *model.Request { return s.requests[len(s.requests)-1] }

// heard is the last thing that a model was told.
func (s *stage) heard() string {
	messages := s.lastRequest().Messages
	return messages[len(messages)-1].Text
}

func textOf(request *model.Request) string {
	var all strings.Builder
	for _, m := range request.Messages {
		all.WriteString(m.Text + "\n")
	}
	return all.String()
}

// within overflows on a request of more than the given bytes.
func within(window int, speak speaker) speaker {
	return func(request *model.Request) line {
		if len(textOf(request)) > window {
			return fail(fault.ContextOverflow)
		}
		return speak(request)
	}
}

const succeeded = "Succeeded Completed"
