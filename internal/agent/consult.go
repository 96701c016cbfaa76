package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/output"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/toolcall"
	"holdfast.dev/holdfast/internal/transcript"
)

// MaxCallsPerTurn is how many tools one reply may call.
const MaxCallsPerTurn = 128

// Consult walks a chain of models: the task's own, or its summarizer, judge or sanitizer.
type Consult struct {
	Op     journal.Op
	Models []plan.Model
	Skip   []resilience.Skipped
	// StandIns may serve when no model is left; a cache link looks under CacheKey.
	StandIns plan.StandIns
	CacheKey string
	// Tokens estimates the request.
	Tokens int

	s situation
	// crowded reports whether the history should be compacted before it is sent to a model.
	crowded func(*plan.Model) bool
	request func(*plan.Model) *model.Request
	accept  func(*plan.Model, journal.Served, *transcript.Message) (journal.Fact, *fault.Fault)
}

// Request returns what to send to a model, or a fact to record instead of calling it.
func (c *Consult) Request(m *plan.Model) (*model.Request, journal.Fact) {
	if c.crowded != nil && c.crowded(m) {
		overflow := fault.New(fault.ContextOverflow, "about %d tokens come close to the window of %d", c.Tokens, m.Window)
		return nil, &journal.HandedBack{Op: c.Op, Link: m.ID, Fault: *overflow}
	}
	request := c.request(m)
	request.Model, request.Origin, request.Parameters = m.Name, m.ID+" "+m.Protocol, m.Parameters
	request.MaxOutputTokens = c.s.budget(c.Op, m)
	return request, nil
}

// Affordable reports whether the attempts that have failed so far leave room in the task's limits for another.
func (c *Consult) Affordable() bool { return c.s.spendingLimit(false) == nil }

// Receive turns the end of an attempt into a fact, or into the fault that the walk should see.
func (c *Consult) Receive(m *plan.Model, served journal.Served, reply model.Reply, err error) (journal.Fact, error) {
	if f := fault.From(err); f != nil && f.Class == fault.InvalidRequest && c.s.troubles.byOp[c.Op].raised == m.ID {
		// We raised the budget past a limit that we were not told of.
		refused := *f
		refused.Class, refused.Cause = fault.Truncated, f.Class
		return nil, &refused
	}
	if err != nil {
		return nil, err
	}
	fact, f := c.accept(m, served, reply.Message)
	if f != nil {
		return nil, f
	}
	return fact, nil
}

// StandInChild is the fact that starts an agent link's simpler flow.
func (c *Consult) StandInChild(link plan.StandIn) journal.Fact {
	return &journal.Delegated{
		Child: c.s.childName(fmt.Sprint(link.ID, len(c.s.turns), c.s.children)), Agent: link.Agent,
		Brief: c.s.Started.Prompt, Link: link.ID, Level: link.Level,
	}
}

// consult completes a call of models, unless a limit or earlier trouble with it comes first.
func (s situation) consult(c *Consult) Action {
	trouble := s.troubles.byOp[c.Op]
	switch {
	case trouble.handedBack != nil:
		return s.mend(c, trouble)
	case trouble.gaveUp != nil:
		return s.giveUp(trouble.gaveUp, c.StandIns.Failure(&trouble.gaveUp.Fault))
	case s.lostCall && len(c.Models) > 0:
		return Record{&journal.Charged{Usage: c.Models[0].Price(model.Usage{InputTokens: int64(c.Tokens)})}}
	}
	if action := s.spendingLimit(c.Op == journal.OpModel || c.Op == journal.OpSummary); action != nil {
		return action
	}
	c.s, c.Skip = s, s.troubles.skips(c.Op)
	return c
}

// giveUp fails the task, or asks, when no link is left for a call that it cannot do without.
func (s situation) giveUp(gaveUp *journal.GaveUp, message string) Action {
	f := &gaveUp.Fault
	what := fmt.Sprintf("No link is left to try. The last fault, from %s, was %s.", cmp.Or(gaveUp.Link, "the chain"), f)
	switch {
	case gaveUp.Escalate, f.Class == fault.InvalidOutput && s.Plan.Output.Escalate:
		return s.askToGoOn(string(f.Class), journal.Asked{
			Reason: journal.Exhausted, Fault: f.Error(), Tried: s.tried(gaveUp),
			Summary: "No link is left to try. Continue starts again from the first; Abort fails the task.",
		})
	case resilience.Passing(f.Class) && !s.MayRetry(s.Plan.Limits):
		return s.atLimit(ReasonRetryLimit, "retries", fmt.Sprintf("of %d is used up, and the last fault was %s", *s.Plan.Limits.Retries, f))
	}
	return s.fail(string(f.Class), "%s", cmp.Or(message, what))
}

func (s situation) tried(gaveUp *journal.GaveUp) []string {
	var tried []string
	for _, skipped := range s.troubles.skips(gaveUp.Op) {
		tried = append(tried, fmt.Sprintf("%s: %s", skipped.Link, skipped.Fault.Class))
	}
	for _, left := range s.Cursor(gaveUp.Op).Left {
		tried = append(tried, fmt.Sprintf("%s: %s", left.Link, left.Fault.Class))
	}
	if len(tried) == 0 {
		tried = append(tried, fmt.Sprintf("%s: %s", gaveUp.Link, gaveUp.Fault.Class))
	}
	return tried
}

// generate asks the task's model for its next step.
func (s situation) generate() Action {
	if s.troubles.compaction != nil {
		return s.summarise()
	}
	instructions, tools, fixed := s.preamble()
	c := &Consult{Op: journal.OpModel, Models: s.Plan.Models.Live, Tokens: s.history.Tokens(fixed), accept: s.acceptReply}
	c.StandIns, c.CacheKey = s.standIns(), s.cacheKey()
	c.crowded = func(m *plan.Model) bool { return s.crowded(m, c.Tokens) }
	c.request = func(m *plan.Model) *model.Request {
		return &model.Request{
			Instructions: instructions, Messages: s.history.View(), Tools: tools,
			OutputSchema: rawOrNil(s.Plan.Output.Schema), Temperature: s.ladder.Temperature(m.Temperature),
		}
	}
	return s.consult(c)
}

// preamble is what each request has beside the history.
func (s situation) preamble() (instructions string, tools []model.Tool, bytes int) {
	instructions, tools = s.ladder.Instructions(s.Plan.Instructions, s.Plan.Output), s.Plan.Tools.Offered
	if s.recallable {
		tools = append(slices.Clip(tools), recallTool)
	}
	bytes = len(instructions)
	for _, t := range tools {
		bytes += len(t.Name) + len(t.Description) + len(t.Schema)
	}
	return instructions, tools, bytes
}

func rawOrNil(document string) json.RawMessage {
	if document == "" {
		return nil
	}
	return json.RawMessage(document)
}

func (s situation) acceptReply(_ *plan.Model, served journal.Served, message *transcript.Message) (journal.Fact, *fault.Fault) {
	if len(message.Calls) > MaxCallsPerTurn {
		return nil, fault.New(fault.MalformedOutput, "the reply calls %d tools, and at most %d are allowed in one turn",
			len(message.Calls), MaxCallsPerTurn)
	}
	for i := range message.Calls {
		message.Calls[i].ID = transcript.CallID(len(s.turns)+1, i)
	}
	return &journal.Replied{Served: served, Message: *message}, nil
}

// standIns are those that may serve now. An answer from elsewhere would hide the writes that the task has made.
func (s situation) standIns() plan.StandIns {
	return slices.DeleteFunc(slices.Clone(s.Plan.Models.StandIns), func(link plan.StandIn) bool {
		dropped := slices.ContainsFunc(s.troubles.dropped, func(d resilience.Skipped) bool { return d.Link == link.ID })
		return link.Failure == "" && (dropped || s.Ledger.Touched() || s.mayNotDelegate(link.Agent) != "")
	})
}

// cacheKey identifies all that the answer depends on, if the chain has a cache link.
func (s situation) cacheKey() string {
	if s.Plan.Models.StandIns.CacheFor() == 0 || s.Spec.ResumeFrom != nil {
		return ""
	}
	parts := []string{"task", s.Plan.Instructions, s.Started.Prompt, string(s.Started.Input), s.Plan.Output.Schema}
	for _, t := range s.Plan.Tools.Offered {
		parts = append(parts, t.Name)
	}
	return toolcall.Digest(parts...)
}

// single is a call of a judge, a sanitizer or a summarizer: one question, and no tools.
func single(op journal.Op, models []plan.Model, prompt output.Prompt, schema string) *Consult {
	return &Consult{
		Op: op, Models: models, Tokens: (len(prompt.Instructions) + len(prompt.Message)) / transcript.BytesPerToken,
		request: func(m *plan.Model) *model.Request { return singleRequest(m, prompt, schema) },
	}
}

func singleRequest(m *plan.Model, prompt output.Prompt, schema string) *model.Request {
	return &model.Request{
		Instructions: prompt.Instructions, OutputSchema: rawOrNil(schema), Temperature: m.Temperature,
		Messages: []*transcript.Message{{Role: transcript.User, Text: prompt.Message}},
	}
}
