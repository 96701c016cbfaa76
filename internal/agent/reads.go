package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/toolcall"
)

// Read makes calls without side effects, in parallel.
type Read []Reading

// Reading is one of them. Its methods word the ways that it can end, and are safe to call concurrently.
type Reading struct {
	Op journal.Op
	// Calls has one element for each of Links.
	Links    []plan.ToolLink
	Calls    []toolcall.Call
	StandIns plan.StandIns
	// CacheKey is set if there is a cache link.
	CacheKey string

	// limit is how much of the result the model is shown. The state must not be read while other readings append.
	limit int
	// spent closes the approval that allowed the call.
	spent []journal.Fact
}

// holdRead returns what must happen before a read may run, if anything.
func (s situation) holdRead(t *turn, p pending) Action {
	if gaveUp := s.troubles.byOp[p.op()].gaveUp; gaveUp != nil {
		return s.giveUp(gaveUp, "")
	}
	question, needed := s.Ledger.Approval(p.op(), s.toolCall(p))
	switch q := s.Desk.Find(p.op(), effect.TopicApproval); {
	case q.Open():
		return Wait{s.Desk.Wait()}
	case q.Is(journal.Deny, journal.Expired):
		return Record(append(s.Desk.Close(p.op()), &journal.Returned{Call: p.ID, Note: declined(q.Verdict()), IsError: true}))
	case needed && q == nil:
		return s.ask(append([]journal.Asked{question}, s.laterApprovals(t, p)...)...)
	}
	return nil
}

func declined(verdict string) string { return "The call was denied and was not run: " + verdict + "." }

func (s situation) read(p pending) Reading {
	own := s.toolCall(p)
	reading := Reading{Op: p.op(), StandIns: p.tool.StandIns, limit: s.resultLimit(), spent: s.Desk.Close(p.op())}
	for i, link := range p.tool.Live {
		call, err := own, error(nil)
		if i > 0 {
			call, err = toolcall.Use(link.Use, own.Scope())
		}
		// A fallback whose arguments cannot be worked out cannot serve, and one that needs a person is no fallback.
		if err == nil && (i == 0 || !call.NeedsApproval()) {
			reading.Links, reading.Calls = append(reading.Links, link), append(reading.Calls, call)
		}
	}
	if p.tool.StandIns.CacheFor() > 0 {
		// The request shows the parts of the task's input that the result depends on, such as whose account it is.
		request, err := own.Request("")
		if encoded, encodeErr := json.Marshal(request); err == nil && encodeErr == nil {
			reading.CacheKey = toolcall.Digest("tool", own.Recipe.Name, own.Recipe.Provider, own.Recipe.Destination, string(encoded))
		}
	}
	return reading
}

func (r Reading) returns(result *journal.Returned) []journal.Fact {
	result.Call = string(r.Op)
	return append(r.spent, cut(result, len(result.Body), r.limit))
}

// Served is a live result.
func (r Reading) Served(served journal.Served, body string) []journal.Fact {
	result := &journal.Returned{Served: served, Body: body}
	if served.Level > 0 {
		result.Note, result.Marks = fallbackNote(served.Link), []journal.Mark{journal.Fallback}
	}
	return r.returns(result)
}

func fallbackNote(link string) string {
	return fmt.Sprintf("The tool is unavailable. This result is from a fallback, %s.", link)
}

// Cached is the last good result.
func (r Reading) Cached(link plan.StandIn, body string, age time.Duration) []journal.Fact {
	return r.returns(&journal.Returned{
		Link: link.ID, Level: link.Level, Body: body, Marks: []journal.Mark{journal.Cached}, Age: age,
		Note: fmt.Sprintf("The tool is unavailable. This is a cached result, %s old.", age.Round(time.Second)),
	})
}

// Replied is a fixed reply.
func (r Reading) Replied(link plan.StandIn, body string) []journal.Fact {
	return r.returns(&journal.Returned{
		Link: link.ID, Level: link.Level, Body: body, Marks: []journal.Mark{journal.Fallback},
		Note: "The tool is unavailable. This is a fixed fallback reply.", Fixed: true,
	})
}

// Unserved is a walk that ended without a result. Only the tool's own answer is shown: a transient fault is nothing
// that a model can act on.
func (r Reading) Unserved(walk resilience.Result) []journal.Fact {
	f, served := walk.Fault, journal.Served{Link: r.Links[walk.Link].ID, Level: walk.Link}
	switch {
	case walk.Verdict == resilience.Escalated:
		return []journal.Fact{&journal.GaveUp{Op: r.Op, Link: served.Link, Fault: *f, Escalate: true}}
	case f.Class == fault.ToolError || f.Class == fault.InvalidRequest:
		result := &journal.Returned{Served: served, Note: failedNote("The call failed", f), Body: f.Message, IsError: true}
		if served.Level > 0 {
			result.Note, result.Marks = fallbackNote(served.Link)+" "+result.Note, []journal.Mark{journal.Fallback}
		}
		return r.returns(result)
	}
	note := fmt.Sprintf("The tool is unavailable (%s). Go on with what you have, and say what is missing.", f.Class)
	return r.returns(&journal.Returned{
		Served: served, Note: cmp.Or(r.StandIns.Failure(f), note), IsError: true, Marks: []journal.Mark{journal.Unavailable},
	})
}

func failedNote(what string, f *fault.Fault) string {
	if f.StatusCode == 0 {
		return what + "."
	}
	return fmt.Sprintf("%s (HTTP %d).", what, f.StatusCode)
}
