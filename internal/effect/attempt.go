package effect

import (
	"cmp"
	"context"
	"net/http"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/tool"
)

const maxFaultMessage = 1 << 10

// attempt sends the write once, behind a barrier of its own.
//
// The timeout starts before the barrier. Whoever takes the task over after the barrier therefore knows, without
// trusting our clock, that this attempt cannot leave more than one timeout later. It also starts before maySend,
// so that no stall can come between judging the key's lifetime and counting on it.
func (x *Executor) attempt(ctx context.Context, r *Record, client tool.Client) error {
	timeout, start := r.Recipe.Timeout, x.Clock.Now()
	// A real deadline, which the connection checks before each byte.
	inFlight, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if !x.maySend(ctx, r, client) {
		return errReconsider
	}

	x.record(r.Job.ID, &journal.Sending{Job: r.Job.ID})
	err := x.Journal.Barrier()
	// The barrier may have brought a cancel. And an attempt with little time left would only end unknown.
	if err != nil || ctx.Err() != nil || x.Clock.Since(start) > timeout/2 {
		x.Journal.Append(&journal.Sent{Job: r.Job.ID, Delivery: journal.Unsent})
		return cmp.Or(err, errReconsider)
	}

	left := x.Clock.Now()
	response, err := client.Send(inFlight, r.Request)
	sent, verdict := x.assess(r, response, err)
	sent.Took = x.Clock.Since(left)
	x.Journal.Append(sent)
	if !r.resendable() {
		x.Journal.Hasten()
	}
	if verdict == nil {
		return nil
	}
	return verdict
}

// assess says how an attempt ended, for the ledger and for the walk.
func (x *Executor) assess(r *Record, response tool.Response, err error) (*journal.Sent, *fault.Fault) {
	sent := &journal.Sent{Job: r.Job.ID}
	if err != nil {
		f := fault.From(err)
		if f == nil {
			f = fault.New(fault.Unknown, "%v", err)
		}
		sent.Fault, sent.StatusCode, sent.RequestID, sent.Delivery = f, f.StatusCode, f.RequestID, journal.Lost
		if f.NotApplied {
			sent.Delivery = journal.Refused
			return sent, f
		}
		return sent, lost(f, r.resendable())
	}

	sent.StatusCode, sent.RequestID = response.StatusCode, response.RequestID
	sent.Body, sent.Incomplete = response.Body, response.Incomplete
	call := x.callOf(r)
	switch succeeded, err := call.Succeeded(response); {
	case err != nil:
		sent.Delivery, sent.Fault = journal.Lost, fault.New(fault.InvalidResult, "%v", err)
		// Another copy would get the same answer, unless this one was cut off.
		if response.Incomplete {
			sent.Fault.Class = fault.ConnectionFailed
		}
		return sent, lost(sent.Fault, response.Incomplete && r.resendable())
	case !succeeded:
		sent.Delivery = journal.Denied
		sent.Fault = fault.New(fault.ToolError, "%s", text.Clip(response.Body, maxFaultMessage))
	default:
		sent.Delivery = journal.Accepted
		if !response.Incomplete {
			sent.Fault = call.Drift(response.Body)
		}
	}
	return sent, sent.Fault
}

// lost tells the walk of an attempt whose outcome is unknown. Only a write that may be sent again shows the fault
// itself, which a policy may retry.
func lost(f *fault.Fault, resendable bool) *fault.Fault {
	shown := *f
	switch {
	case !resendable:
		shown.Class, shown.Cause = fault.OutcomeUnknown, f.Class
	case f.StatusCode == http.StatusConflict:
		// This is how a server says that the first copy under the key is still running.
		shown.Class = fault.Overloaded
	}
	return &shown
}
