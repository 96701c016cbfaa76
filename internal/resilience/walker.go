package resilience

import (
	"context"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// maxSleep is the longest wait that is worth a goroutine. A longer one parks the walk.
const maxSleep = 10 * time.Second

// walker is one run of a walk. Every run starts at the top of the chain and lets the cursor say which links to pass
// over, so it does not matter when it runs or how the chain has changed.
type walker struct {
	Walk
	clock Clock

	// last is the fault of the latest link that was passed, lastLink.
	last     *fault.Fault
	lastLink int
	// hopes are the links that were passed and may yet serve.
	hopes []hope
	// called is set once an attempt has failed in this run.
	called bool

	result Result
}

// hope is a link that may serve once an obstacle is gone.
type hope struct {
	link int
	obstacle
}

// step is what a walker does next.
type step int

const (
	// proceed goes on towards an attempt.
	proceed step = iota
	// again looks at the same link afresh.
	again
	nextLink
	// stop ends the run with walker.result.
	stop
)

func (w *walker) run(ctx context.Context) (Result, error) {
	if len(w.Links) > 0 {
		w.clock = w.Links[0].Gate.provider.clock
		if from := w.Cursor.ExcusedFrom; !from.IsZero() {
			w.Cursor.excuse(w.clock.Since(from))
			w.Cursor.ExcusedFrom = time.Time{}
		}
	}
	for i := range w.Links {
		next := w.enter(ctx, i)
		for next == proceed || next == again {
			var err error
			if next, err = w.visit(ctx, i); err != nil {
				return Result{Link: i}, err
			}
		}
		if next == stop {
			return w.result, nil
		}
	}
	if err := context.Cause(ctx); err != nil {
		return Result{}, err
	}
	w.exhaust(ctx)
	return w.result, nil
}

// enter decides whether this run should visit a link.
func (w *walker) enter(ctx context.Context, i int) step {
	link := &w.Links[i]
	if skipped := w.skipped(link); skipped != nil {
		return w.pass(i, skipped.Fault)
	}
	if !w.last.Among(link.After) {
		return nextLink
	}
	left := w.Cursor.departure(link.ID)
	switch {
	case left == nil:
		return proceed
	case left.Until.IsZero():
		return w.pass(i, left.Fault)
	case w.due(i, left), left.Fault.Class == fault.Unauthorized && link.reload(ctx, left.At):
		w.Cursor.forget(link.ID)
		w.Cursor.pointAt(link.ID)
		w.Cursor.Fault, w.Cursor.FailedAt = left.Fault, left.At
		return proceed
	default:
		return w.rest(i, left)
	}
}

func (w *walker) due(i int, left *Departure) bool {
	return !left.Until.IsZero() && left.Round < w.Cursor.Round && !w.restEnd(i, left).After(w.clock.Now())
}

func (w *walker) restEnd(i int, left *Departure) time.Time {
	return earliest(left.Until, w.latestRetry(i, left.Fault, left.At, *restBackoff.Max))
}

// latestRetry bounds a wait that began at a fault, by what the link's policy and provider are now: an edit of either
// reaches a task that already waits. No policy brings the bound below least.
func (w *walker) latestRetry(i int, f *fault.Fault, at time.Time, least time.Duration) time.Time {
	link, f := &w.Links[i], underlying(f)
	if link.Gate.provider.reconsideredSince(at) {
		return at
	}
	return at.Add(max(least, askedWait(f), *link.Policy.treat(f, w.Caller, i > 0).backoff.Max))
}

func (w *walker) skipped(link *Link) *Skipped {
	if i := slices.IndexFunc(w.Skip, func(s Skipped) bool { return s.Link == link.ID }); i >= 0 {
		return &w.Skip[i]
	}
	return nil
}

func (l *Link) reload(ctx context.Context, since time.Time) bool {
	return l.Reload != nil && l.Reload(ctx, since)
}

// visit clears the way to a link and makes at most one attempt on it.
func (w *walker) visit(ctx context.Context, i int) (step, error) {
	if err := context.Cause(ctx); err != nil {
		return stop, err
	}
	if w.Caller != ForWrite && w.timeLeft() <= 0 {
		return w.end(Exhausted, i, unsent(fault.Timeout, "the task's deadline has passed")), nil
	}
	opening := w.Links[i].Gate.nextOpening() // Before the look at the gate, or an opening in between would be slept through.
	if o := w.Links[i].Gate.refusal(); o != nil {
		if next := w.meet(i, o); next != proceed {
			return next, nil
		}
	}
	if w.Cursor.Link == w.Links[i].ID && w.Cursor.Fault != nil {
		if next, err := w.prepareRetry(ctx, i, opening); next != proceed || err != nil {
			return next, err
		}
	}
	return w.attempt(ctx, i)
}

// meet deals with a gate that admits no call. It proceeds only into a hold that is short enough to queue for.
func (w *walker) meet(i int, o *obstacle) step {
	link := &w.Links[i]
	if !o.held() {
		w.Cursor.forget(link.ID)
		return w.await(i, *o)
	}
	wait := o.until.Sub(w.clock.Now())
	switch {
	case w.worthLeaving(i, o.fault, wait), wait >= w.timeLeft(), wait > link.Policy.maxElapsed() && !o.excused:
		return w.await(i, *o)
	case wait > maxSleep:
		if !o.excused {
			// A hold can be renewed for ever by other callers' refusals.
			now := w.clock.Now()
			w.Cursor.startWaiting(now)
			if !w.waitEnd(i).After(now) {
				return w.await(i, *o)
			}
		}
		return w.park(i, *o)
	default:
		return proceed
	}
}

// prepareRetry waits out the backoff, unless the breaker opens, and draws on the retry budget.
func (w *walker) prepareRetry(ctx context.Context, i int, opening <-chan struct{}) (step, error) {
	link, c, now := &w.Links[i], &w.Cursor, w.clock.Now()
	provider, f := link.Gate.provider, c.Fault
	reason := ReasonBackoff
	if c.WakeAt.After(now) {
		c.WakeAt = earliest(c.WakeAt, w.latestRetry(i, f, c.FailedAt, 0))
	}
	switch {
	case c.WakeAt.After(now):
		if w.worthLeaving(i, f, c.WakeAt.Sub(now)) {
			return w.depart(i, f, c.WakeAt), nil
		}
		if f.Class == fault.RateLimited {
			reason = ReasonRateLimited
		}
	case !budgeted(f) || provider.allowsRetry(true):
		return proceed, nil
	default:
		c.startWaiting(now)
		if w.hasFallback(i, f) || !w.waitEnd(i).After(now) {
			return w.depart(i, f, now), nil
		}
		reason = ReasonRetryBudget
		c.WakeAt = now.Add(restBackoff.delay(int(now.Sub(c.FailedAt)/time.Second), 0, provider.random()))
	}
	if wait := c.WakeAt.Sub(now); wait <= maxSleep {
		return again, sleepUnless(ctx, w.clock, wait, opening)
	}
	return w.park(i, obstacle{reason: reason, fault: f, until: c.WakeAt}), nil
}

// budgeted reports whether a retry after f draws on the provider's budget. The limiter already spaces the others.
func budgeted(f *fault.Fault) bool { return f.Class != fault.RateLimited }

// depart leaves a link for this round, and until notBefore at least; or for good if its fault cannot pass.
func (w *walker) depart(i int, f *fault.Fault, notBefore time.Time) step {
	link, now := &w.Links[i], w.clock.Now()
	if !Passing(f.Class) {
		return w.abandon(i, f)
	}
	backoff := link.Policy.treat(f, w.Caller, i > 0).backoff
	random := link.Gate.provider.random()
	rest := max(restBackoff.delay(w.Cursor.Round, 0, random), backoff.delay(w.Cursor.Round, w.Cursor.Delay, random))
	left := Departure{Link: link.ID, Fault: f, At: now, Until: latest(notBefore, now.Add(w.shrink(rest)))}
	w.Cursor.leave(left)
	return w.rest(i, &left)
}

// abandon leaves a link for good.
func (w *walker) abandon(i int, f *fault.Fault) step {
	w.Cursor.leave(Departure{Link: w.Links[i].ID, Fault: f, At: w.clock.Now()})
	return w.pass(i, f)
}

// rest passes a link that was left for a while. If its gate has shut since, the gate says when it is tried again.
func (w *walker) rest(i int, left *Departure) step {
	if o := w.Links[i].Gate.refusal(); o != nil && !o.held() {
		return w.meet(i, o)
	}
	reason := ReasonUnavailable
	if left.Fault.Class == fault.RateLimited {
		reason = ReasonRateLimited
	}
	return w.await(i, obstacle{reason: reason, fault: left.Fault, until: w.restEnd(i, left)})
}

// await passes a link that may serve later.
func (w *walker) await(i int, o obstacle) step {
	w.hopes = append(w.hopes, hope{link: i, obstacle: o})
	return w.pass(i, o.fault)
}

func (w *walker) pass(i int, f *fault.Fault) step {
	w.last, w.lastLink = f, i
	return nextLink
}

func (w *walker) end(verdict Verdict, i int, f *fault.Fault) step {
	w.result = Result{Verdict: verdict, Link: i, Fault: f}
	return stop
}
