package effect

import (
	"context"
	"errors"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/tool"
)

// errReconsider ends a walk because the ledger now says something other than "send".
var errReconsider = errors.New("the write is not to be sent now")

// send walks a write's one link. What a person has allowed holds for the next attempt only, whose barrier spends it.
func (x *Executor) send(ctx context.Context, order Order, r *Record) (*journal.Waiting, error) {
	if held, err := x.keepKey(ctx, r); !held {
		return nil, err
	}
	route, wait := x.Router.Route(ctx, r.Recipe)
	notice := r.Job.Purpose == journal.ForNotice
	if wait != nil && !notice {
		return wait, nil
	} else if wait != nil {
		x.giveUp(r, journal.ByExhaustion)
		return nil, nil
	}
	if notice {
		route.Policy.WhenExhausted = resilience.ThenFail
	}
	result, wait, err := x.Journal.Walk(ctx, r.Job.ID, resilience.Walk{
		Caller: resilience.ForWrite,
		Links:  []resilience.Link{route.Link},
		Try: func(ctx context.Context, _ resilience.Attempt) (resilience.Spent, error) {
			return resilience.Spent{}, x.attempt(ctx, r, route.Client)
		},
		Beyond: func() []resilience.Link {
			if r.uncertain {
				return nil
			}
			return order.Fallbacks
		},
	})
	switch {
	case errors.Is(err, errReconsider):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return x.afterWalk(r, result, wait), nil
}

// unbidden reports whether an attempt would repeat an unknown one without a person's word.
func (x *Executor) unbidden(r *Record) bool {
	return r.uncertain && !x.Desk.Find(r.Job.ID, topicOutcome).Is(journal.Resend)
}

// maySend is asked anew for each attempt, since time has passed in the limiter or in a backoff.
func (x *Executor) maySend(ctx context.Context, r *Record, client tool.Client) bool {
	if x.unbidden(r) && !r.mayResend(x.Clock.Now()) {
		return false
	}
	if x.Desk.Find(r.Job.ID, topicDestination).Is(journal.Approve) || !moved(ctx, client, r.Recipe) {
		return true
	}
	// The server at the new address may never have seen the key.
	if x.unbidden(r) || r.Job.Purpose == journal.ForNotice {
		x.giveUp(r, journal.ByExhaustion)
	} else {
		x.ask(x.destinationQuestion(r))
	}
	return false
}

func (x *Executor) afterWalk(r *Record, result resilience.Result, wait *journal.Waiting) *journal.Waiting {
	if r.Reply != nil {
		return nil
	}
	switch result.Verdict {
	case resilience.Parked:
		// A server that cannot be reached is worth waiting for. One that keeps losing the write is not.
		keepsLosing := x.unbidden(r) && r.last == journal.Lost &&
			(result.Reason == resilience.ReasonUnavailable || (len(result.Breakers) > 0 && r.Attempts > 1))
		if keepsLosing || r.Job.Purpose == journal.ForNotice {
			x.giveUpAfter(r, journal.ByExhaustion, result)
			return nil
		}
		if last := r.lastSafeResend(); x.unbidden(r) && r.Recipe.Effect != journal.Idempotent && last.Before(wait.Until) {
			wait.Until = last
		}
		return wait
	case resilience.Escalated:
		if r.uncertain || r.Job.Purpose == journal.ForNotice {
			x.giveUpAfter(r, journal.ByExhaustion, result)
		} else {
			x.ask(x.exhaustedQuestion(r, result.Fault))
		}
	case resilience.HandedBack:
		x.giveUpAfter(r, journal.ByReply, result)
	case resilience.Exhausted:
		x.giveUpAfter(r, journal.ByExhaustion, result)
	case resilience.Served, resilience.StoodIn:
	}
	return nil
}

func (x *Executor) giveUp(r *Record, basis journal.Basis) {
	x.giveUpAfter(r, basis, resilience.Result{})
}

// giveUpAfter stops sending. However the last attempt ended, a write that was once unknown stays so.
func (x *Executor) giveUpAfter(r *Record, basis journal.Basis, walk resilience.Result) {
	if r.uncertain {
		x.record(r.Job.ID, &journal.ResendsSpent{Job: r.Job.ID, Final: walk.Final})
		return
	}
	conclusion := &journal.Concluded{Job: r.Job.ID, Outcome: journal.NotApplied, Basis: basis, Final: walk.Final}
	// The walk may remember an unknown outcome that a lookup has cleared up since.
	if f := walk.Fault; f != nil && f.Class != fault.OutcomeUnknown {
		conclusion.Fault = f
	}
	x.record(r.Job.ID, conclusion)
}
