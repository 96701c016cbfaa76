package effect

import (
	"context"
	"fmt"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

const (
	// maxAbsences is how often a write may get lost and prove absent before its server counts as down.
	maxAbsences = 3
	// maxLapses is how many barriers in a row may use up the timeout.
	maxLapses = 10
)

// pursue takes an open write one step towards its outcome.
func (x *Executor) pursue(ctx context.Context, order Order, r *Record) (*journal.Waiting, error) {
	switch {
	case r.Reply != nil:
		return x.weighReply(ctx, r)
	case r.uncertain:
		return x.resolve(ctx, order, r)
	case order.Halting:
		x.conclude(r, journal.NotApplied, journal.ByInterruption, nil)
	case r.Final, r.absences >= maxAbsences, r.lapses >= maxLapses:
		x.conclude(r, journal.NotApplied, journal.ByExhaustion, nil)
	case x.Desk.Find(r.Job.ID, topicDestination).Is(journal.Deny, journal.Expired),
		x.Desk.Find(r.Job.ID, topicExhausted).Is(journal.Abort, journal.Expired):
		x.conclude(r, journal.NotApplied, journal.ByPerson, nil)
	case x.Desk.Find(r.Job.ID, topicExhausted).Is(journal.Continue):
		x.record(r.Job.ID, &journal.Renewed{Op: r.Job.ID})
	default:
		return x.send(ctx, order, r)
	}
	return nil, nil
}

// weighReply concludes from the server's own word, checked with verify where the recipe asks for that.
func (x *Executor) weighReply(ctx context.Context, r *Record) (*journal.Waiting, error) {
	accepted, verify := r.Reply.Delivery == journal.Accepted, r.Recipe.Verify
	if verify != nil && (verify.Always || !accepted) && r.look == nil {
		if !r.settles.IsZero() && r.doubted == r.Reply {
			return settlingWait(r.Recipe, r.settles), nil
		}
		return x.verify(ctx, r)
	}
	finding := journal.Unclear
	if r.look != nil {
		finding = r.look.Finding
	}
	switch {
	case accepted && finding == journal.Absent:
		x.conclude(r, journal.NotApplied, journal.ByMismatch, nil)
	case accepted && finding == journal.Present:
		x.conclude(r, journal.Applied, journal.ByLookup, nil)
	case accepted:
		x.conclude(r, journal.Applied, journal.ByReply, nil)
	case finding == journal.Present:
		x.conclude(r, journal.Applied, journal.ByLookup, &r.look.Detail)
	case finding == journal.Absent:
		x.conclude(r, journal.NotApplied, journal.ByLookup, nil)
	default:
		x.conclude(r, journal.Failed, journal.ByReply, nil)
	}
	return nil, nil
}

// resolve clears up an unknown outcome: by sending again where the tool makes that safe, else by a lookup once the
// attempt has settled, else by asking.
func (x *Executor) resolve(ctx context.Context, order Order, r *Record) (*journal.Waiting, error) {
	q := x.Desk.Find(r.Job.ID, topicOutcome)
	if q == nil {
		q = x.Desk.Find(r.Job.ID, topicLastWord)
	}
	switch {
	case q.Is(journal.MarkDone):
		x.conclude(r, journal.Applied, journal.ByPerson, new(string(q.Answer.Result)))
	case q.Is(journal.Deny):
		x.conclude(r, journal.NotApplied, journal.ByPerson, nil)
	case q.Is(journal.Abort, journal.Expired):
		x.conclude(r, journal.Unresolved, journal.ByPerson, nil)
	case q != nil && order.Halting && q.Subject.Topic == topicOutcome:
		x.record(r.Job.ID) // Resend is no longer on offer.
	case q.Open():
		return x.Desk.Wait(), nil
	case x.Desk.Find(r.Job.ID, topicDestination).Is(journal.Deny, journal.Expired):
		x.record(r.Job.ID) // The Resend goes with it, and the outcome is asked for again.
	case q.Is(journal.Resend), !order.Halting && r.mayResend(x.Clock.Now()):
		return x.send(ctx, order, r)
	case r.Job.Purpose == journal.ForNotice:
		x.conclude(r, journal.Unresolved, journal.ByExhaustion, nil)
	case !r.settles.IsZero():
		return settlingWait(r.Recipe, r.settles), nil
	case r.Recipe.Verify != nil && r.look == nil:
		return x.verify(ctx, r)
	case r.look != nil && r.look.Finding == journal.Present:
		x.conclude(r, journal.Applied, journal.ByLookup, &r.look.Detail)
	default:
		return nil, x.askForOutcome(ctx, order, r)
	}
	return nil, nil
}

func (x *Executor) askForOutcome(ctx context.Context, order Order, r *Record) error {
	// The owner before may have filed the outcome and crashed before it was saved.
	receipt, err := x.receiptOf(ctx, r)
	switch {
	case err != nil:
		return err
	case receipt != nil && receipt.Spec.State == v1alpha1.ReceiptApplied:
		x.conclude(r, journal.Applied, journal.ByReceipt, &receipt.Spec.Result)
	case order.Halting:
		x.record(r.Job.ID)
		x.ask(x.lastWordQuestion(r))
	default:
		x.ask(x.outcomeQuestion(r))
	}
	return nil
}

const reasonSettling = "Settling"

func settlingWait(recipe *journal.Recipe, until time.Time) *journal.Waiting {
	return &journal.Waiting{
		Reason:  reasonSettling,
		Message: fmt.Sprintf("A copy of the call of %s may still be on its way.", recipe.Name),
		Until:   until,
	}
}

// conclude closes a write. How to undo it is worked out now, while the task that made it is at hand.
func (x *Executor) conclude(r *Record, outcome journal.Outcome, basis journal.Basis, result *string) {
	conclusion := &journal.Concluded{Job: r.Job.ID, Outcome: outcome, Basis: basis, Result: result}
	if use := r.Recipe.Compensate; use != nil && outcome == journal.Applied && r.Job.Purpose == journal.ForModel {
		body, statusCode := r.Result(), 0
		if result != nil {
			body = *result
		} else {
			statusCode = r.Reply.StatusCode
		}
		if undo, err := toolcall.Use(*use, x.callOf(r).ScopeWith(r.Recipe, statusCode, body)); err != nil {
			conclusion.UndoError = err.Error()
		} else {
			conclusion.Undo = undo.Args
		}
	}
	x.record(r.Job.ID, conclusion)
}
