package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

// Walk implements effect.Journal.
func (r *run) Walk(ctx context.Context, op journal.Op, walk resilience.Walk) (resilience.Result, *journal.Waiting, error) {
	return r.walk(ctx, op, walk, &journal.Served{})
}

// walk ties a walk to the journal: it starts from the saved cursor, and records each fault with the next one.
// An attempt may fill in the usage of served; the rest of it describes the latest attempt.
func (r *run) walk(ctx context.Context, op journal.Op, walk resilience.Walk, served *journal.Served) (resilience.Result, *journal.Waiting, error) {
	var queued, unretried bool
	r.log.Locked(func() { walk.Cursor = r.state.Cursor(op) })
	walk.Deadline = r.deadline()
	walk.MayRetry = func() (may bool) {
		r.log.Locked(func() { may = r.state.Ending != nil || r.state.MayRetry(r.plan.Limits) })
		return may
	}
	walk.Queued = func(link string, until time.Time) {
		queued = true
		message := fmt.Sprintf("The call of %s waits for its turn under the Provider's limits.", link)
		r.append(0, &journal.Waiting{Reason: "Queued", Message: message, Until: until})
	}
	walk.Waited = func(wait time.Duration) { r.stopwatch.discount(wait, r.Clock.Now()) }
	try := walk.Try
	walk.Try = func(ctx context.Context, attempt resilience.Attempt) (resilience.Spent, error) {
		start := r.Clock.Now()
		if queued {
			queued = false
			r.Append(&journal.Working{})
		}
		*served = journal.Served{Link: walk.Links[attempt.Link].ID, Level: attempt.Link}
		spent, err := try(ctx, attempt)
		served.Took = r.Clock.Since(start)
		return spent, err
	}
	walk.Failed = func(failure resilience.Failure) {
		link := walk.Links[failure.Link]
		served.Link, served.Level, unretried = link.ID, failure.Link, !failure.Retry
		r.Append(&journal.Faulted{
			Served: *served, Op: op, Attempt: failure.Number, Fault: *failure.Fault,
			Retry: failure.Retry, Delay: failure.Delay, Cursor: failure.Cursor,
		})
		*served = journal.Served{}
	}

	result, err := walk.Run(ctx)
	if err != nil || result.Verdict != resilience.Parked {
		return result, nil, err
	}
	r.Append(&journal.Deferred{Op: op, Cursor: result.Cursor, Retry: unretried})
	return result, &journal.Waiting{
		Reason: result.Reason, Until: result.Until,
		Message: fmt.Sprintf("The task waits for %s: %v", walk.Links[result.Link].ID, result.Fault),
		Wake:    v1alpha1.Wake{Breakers: result.Breakers, Objects: r.plan.Sources},
	}, nil
}

// withinActiveTime runs a call that has no side effect, and gives it up when the task's active time runs out.
func (r *run) withinActiveTime(timeout time.Duration, call func(timeout time.Duration) error) error {
	left := func() (left time.Duration) {
		r.log.Locked(func() { left = r.plan.Limits.ActiveTime - r.state.Active })
		return left - r.stopwatch.running(r.Clock.Now())
	}
	err := errInterrupted
	if allowed := left(); allowed > 0 {
		err = call(min(timeout, allowed))
	}
	if err != nil && left() <= 0 {
		r.Append(&journal.Working{})
		return errInterrupted
	}
	return err
}

// cache keeps a good result for a cache link. The task does not depend on that, so a failure is only logged.
func (r *run) cache(ctx context.Context, key, result string, links plan.StandIns) {
	if key == "" {
		return
	}
	if err := r.Receipts.Cache(ctx, r.task.Namespace, key, result, links.CacheFor()); err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "A result could not be cached")
	}
}

func (r *run) cached(ctx context.Context, key string, maxAge time.Duration) (result string, age time.Duration, found bool) {
	if key == "" {
		return "", 0, false
	}
	result, age, found, err := r.Receipts.Cached(ctx, r.task.Namespace, key, maxAge)
	if err != nil {
		logr.FromContextOrDiscard(ctx).Error(err, "The cache could not be read")
	}
	return result, age, found
}
