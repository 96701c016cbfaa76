package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/schema"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/toolcall"
	"holdfast.dev/holdfast/internal/transcript"
)

// maxEchoed is how much of a model's own mistake is quoted back to it.
const maxEchoed = 128

// pending is a valid call of the open turn.
type pending struct {
	transcript.Call
	index int
	// tool is nil for the built-in tool.
	tool *plan.Tool
	args json.RawMessage
}

func (p pending) op() journal.Op { return journal.Op(p.ID) }

func (s situation) toolCall(p pending) toolcall.Call {
	return toolcall.Call{Recipe: p.tool.Recipe, Args: p.args, Task: s.scope()}
}

// serveCalls takes the open turn's calls in order. Reads that stand together run together.
func (s situation) serveCalls() Action {
	t := s.openTurn()
	if t == nil {
		return nil
	}
	if action := s.journalLimit(); action != nil {
		return action
	}
	var reads Read
	for i, call := range t.calls() {
		if t.results[i].Returned != nil {
			continue
		}
		if job := writeJob(call, t.results[i]); s.Ledger.Done(job) {
			return s.afterWrite(call, t.results[i], job)
		}
		p, refusal := s.triage(call, i)
		switch {
		case refusal != nil:
			return Record{refusal}
		case p.tool != nil && p.tool.Recipe != nil && p.tool.Recipe.Effect == journal.Read:
			if action := s.holdRead(t, p); action == nil {
				reads = append(reads, s.read(p))
				continue
			} else if len(reads) == 0 {
				return action
			}
		case len(reads) > 0:
		case p.tool == nil:
			return Record{s.recall(call, p.args)}
		case p.tool.Agent != "":
			return s.startChild(p)
		default:
			return s.write(t, p)
		}
		break
	}
	return reads
}

// triage checks a call. One that makes no sense never leaves the operator: the model is told how to put it right.
func (s situation) triage(call transcript.Call, index int) (pending, *journal.Returned) {
	p := pending{Call: call, index: index, tool: s.Plan.Tools.ByName[call.Name]}
	var shape string
	switch {
	case p.tool != nil:
		shape = p.tool.Schema
	case call.Name == plan.RecallTool:
		shape = string(recallTool.Schema)
	default:
		var names []string
		for _, t := range s.Plan.Tools.Offered {
			names = append(names, t.Name)
		}
		return p, invalid(call, "There is no tool named %q. The tools are: %s.",
			text.Clip(call.Name, maxEchoed), cmp.Or(strings.Join(names, ", "), "none"))
	}
	var problem string
	if p.args, problem = checkArguments(call.Arguments, shape); problem != "" {
		return p, invalid(call, "The call of %s was not run: %s\nIts arguments must fit this JSON Schema: %s", call.Name, problem, shape)
	}
	return p, nil
}

func checkArguments(written, shape string) (json.RawMessage, string) {
	if len(written) > tool.MaxArgumentBytes {
		return nil, fmt.Sprintf("its arguments are over the limit of %d bytes.", tool.MaxArgumentBytes)
	}
	// Models write nothing at all for a tool without arguments.
	args, err := schema.Canonical([]byte(cmp.Or(strings.TrimSpace(written), "{}")))
	if err != nil {
		return nil, fmt.Sprintf("its arguments are not valid JSON: %v.", err)
	}
	want, err := compiled.Arguments(shape)
	if err != nil {
		return nil, fmt.Sprintf("its schema does not compile: %v.", err)
	}
	var problems strings.Builder
	for _, problem := range want.Validate(args) {
		fmt.Fprintf(&problems, "\n- %s", problem)
	}
	if problems.Len() > 0 {
		return nil, "its arguments are invalid:" + problems.String()
	}
	return args, ""
}

func invalid(call transcript.Call, format string, args ...any) *journal.Returned {
	return &journal.Returned{Call: call.ID, Note: fmt.Sprintf(format, args...), IsError: true, Invalid: true}
}

// fit cuts a result down to what the model may be shown. The journal keeps all of it.
func (s situation) fit(result *journal.Returned) *journal.Returned {
	return cut(result, len(s.bodyOf(result)), s.resultLimit())
}

func cut(result *journal.Returned, size, limit int) *journal.Returned {
	if size > limit {
		result.Shown, result.Marks = limit, append(result.Marks, journal.Cut)
	}
	return result
}

// laterApprovals are the approvals that the calls after p will need, so that a person sees the whole turn at once.
func (s situation) laterApprovals(t *turn, p pending) []journal.Asked {
	var questions []journal.Asked
	for i := p.index + 1; i < len(t.results); i++ {
		later, refusal := s.triage(t.calls()[i], i)
		if t.results[i].Returned != nil || refusal != nil || later.tool == nil || later.tool.Recipe == nil ||
			s.Desk.Find(later.op(), effect.TopicApproval) != nil {
			continue
		}
		if question, needed := s.Ledger.Approval(later.op(), s.toolCall(later)); needed {
			questions = append(questions, question)
		}
	}
	return questions
}
