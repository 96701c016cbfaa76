package agent

import (
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/toolcall"
	"holdfast.dev/holdfast/internal/transcript"
)

// writeJob names the job that serves a call now. Each tool link that it is moved to is a job of its own.
func writeJob(call transcript.Call, r result) journal.Op {
	if len(r.standIns) == 0 {
		return journal.Op(call.ID)
	}
	return journal.Op(fmt.Sprintf("%s.%d", call.ID, len(r.standIns)))
}

func (s situation) write(t *turn, p pending) Action {
	result := t.results[p.index]
	order := effect.Order{
		Job: journal.Job{
			ID: writeJob(p.Call, result), Purpose: journal.ForModel, Step: len(s.turns), Tool: p.tool.Recipe.Name, Args: p.args,
		},
		Call:    s.toolCall(p),
		AskWith: func() []journal.Asked { return s.laterApprovals(t, p) },
	}
	if len(result.standIns) == 0 {
		if action := s.holdFamilyRepeat(p, order.Job); action != nil {
			return action
		}
		return Write{order}
	}
	id := result.standIns[len(result.standIns)-1]
	err := fmt.Errorf("the fallback %s has left the chain", id)
	if i := slices.IndexFunc(p.tool.Live, func(link plan.ToolLink) bool { return link.ID == id }); i >= 0 {
		order.Call, err = toolcall.Use(p.tool.Live[i].Use, order.Call.Scope())
	}
	if err != nil {
		return Record(append(s.Desk.Close(order.Job.ID), &journal.Waived{Job: order.Job, Ground: journal.Barred, Why: err.Error()}))
	}
	order.StandIn = true
	return Write{order}
}

// linksLeft are the tool links that a call's write has not been moved to yet.
func (s situation) linksLeft(call transcript.Call, r result) (left []resilience.Link) {
	tool := s.Plan.Tools.ByName[call.Name]
	if tool == nil || len(tool.Live) == 0 {
		return nil
	}
	for _, link := range tool.Live[1:] {
		if !slices.Contains(r.standIns, link.ID) {
			left = append(left, link.Link)
		}
	}
	return left
}

// nextStandIn is the tool link that takes over a write after the fault, or "".
func (s situation) nextStandIn(call transcript.Call, r result, f *fault.Fault) string {
	for _, link := range s.linksLeft(call, r) {
		if len(link.After) == 0 || slices.Contains(link.After, f.Class) {
			return link.ID
		}
	}
	return ""
}

// fallbacks are the links left for a job. An undo or a notice has none.
func (s situation) fallbacks(job journal.Op) []resilience.Link {
	if t := s.openTurn(); t != nil {
		for i, call := range t.calls() {
			if writeJob(call, t.results[i]) == job {
				return s.linksLeft(call, t.results[i])
			}
		}
	}
	return nil
}

// afterWrite tells the model what became of its write. An unknown outcome never gets here.
func (s situation) afterWrite(call transcript.Call, r result, job journal.Op) Action {
	if waiver := s.Ledger.Waiver(job); waiver != nil {
		return Record{s.fit(s.waived(call, waiver))}
	}
	write := s.Ledger.Record(job)
	result := &journal.Returned{Call: call.ID, Job: job, IsError: true}
	switch basis := write.Conclusion.Basis; {
	case write.Outcome() == journal.Applied:
		result = applied(call, write, r)
	case write.Outcome() == journal.Failed:
		result.Note = "The call failed, and may have had partial effect."
	case basis == journal.ByExhaustion:
		return s.writeExhausted(call, r, write)
	case basis == journal.ByMismatch:
		result.Note = "The server reported success, but a lookup shows that the call did not take effect. Plan again."
	case basis == journal.ByPerson:
		result.Note = "A person stopped the call. It did not take effect."
	case basis == journal.ByReceipt:
		result.Note = "The call did not take effect, and its business key has been given up. Make it again if it is still needed."
	case basis == journal.ByLookup || write.Fault == nil:
		result.Note = "The call failed, and did not take effect."
	default:
		result.Job, result.Body = "", write.Fault.Message
		result.Note = failedNote("The call was refused, and did not take effect", write.Fault)
	}
	return Record{s.fit(result)}
}

func applied(call transcript.Call, write *effect.Record, r result) *journal.Returned {
	result := &journal.Returned{Call: call.ID, Job: write.Job.ID}
	note := func(mark journal.Mark, text string) {
		if mark != "" {
			result.Marks = append(result.Marks, mark)
		}
		if result.Note != "" {
			text = " " + text
		}
		result.Note += text
	}
	if n := len(r.standIns); n > 0 {
		result.Link, result.Level = r.standIns[n-1], n
		note(journal.Fallback, fallbackNote(result.Link))
	}
	switch basis, verify := write.Conclusion.Basis, write.Recipe.Verify; {
	case basis == journal.ByPerson:
		note("", "The call took effect: its reply was lost, and a person has confirmed it.")
	case write.Conclusion.Result != nil:
		note("", "The call took effect: its reply was lost, and a lookup has confirmed it.")
	case write.Reply.Incomplete:
		note(journal.Cut, "The call took effect, but its reply was truncated.")
	case write.Fault != nil:
		note(journal.Drifted, fmt.Sprintf("The call took effect, but %s.", write.Fault.Message))
	case basis == journal.ByReply && verify != nil && verify.Always:
		note(journal.Unverified, "The server reported success, but that could not be verified.")
	}
	return result
}

func (s situation) waived(call transcript.Call, waiver *journal.Waived) *journal.Returned {
	result := &journal.Returned{Call: call.ID, Body: waiver.Result, IsError: true}
	switch waiver.Ground {
	case journal.AlreadyDone:
		result.IsError, result.Marks = false, []journal.Mark{journal.Replayed}
		result.Note = fmt.Sprintf("This is a replay of the recorded result: %s, so it was not sent again.", waiver.Why)
		if tool := s.Plan.Tools.ByName[call.Name]; tool != nil && tool.Recipe != nil && tool.Recipe.Repeat == journal.Confirm {
			result.Note += " If you do mean to do it a second time, make the same call again."
		}
	case journal.Needless:
		result.IsError, result.Note = false, fmt.Sprintf("The call was skipped as already done: %s.", waiver.Why)
	case journal.Declined:
		result.Note = declined(waiver.Why)
	case journal.Unchecked:
		result.Marks = []journal.Mark{journal.Unavailable}
		fallthrough
	case journal.Barred:
		result.Note = fmt.Sprintf("The call was not run: %s.", waiver.Why)
	}
	return result
}

// writeExhausted moves a write that provably did nothing to the next tool link. Without one the task fails: a model
// that went on could report work that was never done.
func (s situation) writeExhausted(call transcript.Call, r result, write *effect.Record) Action {
	f := write.Fault
	if f == nil {
		f = fault.New(fault.Timeout, "the write could not be saved and sent within its timeout of %s", write.Recipe.Timeout)
	}
	if link := s.nextStandIn(call, r, f); link != "" && !write.Final {
		return Record{&journal.Rerouted{Call: call.ID, Link: link}}
	}
	if tool := s.Plan.Tools.ByName[call.Name]; tool != nil && tool.StandIns.Failure(f) != "" {
		return s.fail(string(f.Class), "%s", tool.StandIns.Failure(f))
	}
	reason := string(f.Class)
	if !s.MayRetry(s.Plan.Limits) {
		reason = ReasonRetryLimit
	}
	return s.fail(reason, "The call of %s did not go through, and did not take effect. The last fault was %s.", write.Recipe.Name, f)
}
