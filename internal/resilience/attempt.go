package resilience

import (
	"cmp"
	"context"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// attempt takes one call through the limiter and the breaker, and acts on its outcome.
func (w *walker) attempt(ctx context.Context, i int) (step, error) {
	link := &w.Links[i]
	var notice func(time.Time)
	if queued := w.Queued; queued != nil {
		notice = func(until time.Time) { queued(link.ID, until) }
	}
	arrived := w.clock.Now()
	deadline := w.Deadline
	if w.Caller == ForWrite {
		deadline = time.Time{}
	}
	t, admitted, err := link.Gate.provider.acquire(ctx, w.Tokens, deadline, notice)
	queued := w.clock.Since(arrived)
	if w.Cursor.excuse(queued); w.Waited != nil {
		w.Waited(queued)
	}
	if !admitted {
		return again, err
	}
	c := link.Gate.begin(t)
	if c == nil {
		return again, nil
	}

	a := w.describe(i, c)
	err = w.try(ctx, c, a)
	f := fault.From(err)
	switch {
	case err == nil:
		return w.end(Served, i, nil), nil
	case f == nil:
		return stop, err
	case ctx.Err() != nil && w.Caller != ForWrite:
		// What became of a write matters however the walk ends; any other fault is likely the cancellation itself.
		return stop, context.Cause(ctx)
	}

	w.called = true
	failure := Failure{Link: i, Number: a.Number, Fault: f}
	next := w.react(ctx, &failure, t.at)
	if w.Failed != nil {
		failure.Cursor = w.Cursor
		w.Failed(failure)
	}
	return next, nil
}

func (w *walker) describe(i int, c *call) Attempt {
	link := &w.Links[i]
	a := Attempt{
		Link:        i,
		Number:      1,
		Timeout:     link.Policy.AttemptTimeout(w.Caller),
		IdleTimeout: link.Policy.idleTimeout(),
		Alive:       func() {},
	}
	if w.Cursor.Link == link.ID {
		a.Number += w.Cursor.Attempts
		a.Timeout = cmp.Or(link.Policy.ruleFor(underlying(w.Cursor.Fault)).Timeout, a.Timeout)
	}
	if left := w.timeLeft(); w.Caller != ForWrite && left/attemptShare < a.Timeout {
		if w.hasFallback(i, &fault.Fault{Class: fault.Timeout}) {
			left /= attemptShare
		}
		a.Timeout = min(a.Timeout, max(left, time.Nanosecond))
	}
	if c.permit.probe != nil {
		a.Alive = func() { link.Gate.alive(c) }
	}
	return a
}

// try makes the attempt and tells the gate how it went, even if it panics.
func (w *walker) try(ctx context.Context, c *call, a Attempt) error {
	link := &w.Links[a.Link]
	var (
		spent Spent
		f     *fault.Fault
		err   error
	)
	e := inconclusive
	defer func() { link.Gate.end(c, e, f, spent) }()

	if c.drilled != nil {
		err = c.drilled
	} else {
		spent, err = w.Try(ctx, a)
	}
	f = underlying(fault.From(err))
	if err == nil || (f != nil && ctx.Err() == nil && !w.impatient(a, f, c.ticket.at)) {
		e = evidenceOf(f)
	}
	return err
}

// impatient reports whether f is the end of a timeout shorter than the provider's own.
func (w *walker) impatient(a Attempt, f *fault.Fault, began time.Time) bool {
	if f.Class != fault.Timeout {
		return false
	}
	usual, took := &w.Links[a.Link].ProviderPolicy, w.clock.Since(began)
	return (took >= a.Timeout && a.Timeout < usual.AttemptTimeout(w.Caller)) ||
		(took >= a.IdleTimeout && a.IdleTimeout < usual.idleTimeout())
}

// react decides what follows from a failed attempt, and notes it in the cursor and the failure.
func (w *walker) react(ctx context.Context, failure *Failure, began time.Time) step {
	i, f, link := failure.Link, failure.Fault, &w.Links[failure.Link]
	t := link.Policy.treat(f, w.Caller, i > 0)
	if f.Class == fault.Unauthorized && link.Policy.ruleFor(f).action() == "" && link.reload(ctx, began) {
		// New credentials deserve a try of their own, and there is nothing to wait for.
		t.action, t.attempts, t.backoff.Initial = Retry, max(t.attempts, 2), new(time.Duration(0))
	}
	switch t.action {
	case Fail:
		w.result = Result{Verdict: Exhausted, Link: i, Fault: f, Final: link.Policy.ruleFor(f).Action == Fail}
		return stop
	case Escalate:
		return w.end(Escalated, i, f)
	case Fallback:
		return w.depart(i, f, w.clock.Now().Add(askedWait(f)))
	case Retry:
		return w.retry(failure, t)
	default:
		return w.handBack(i, f)
	}
}

// handBack gives a fault to the caller. After an unknown outcome, a walk from the same cursor backs off first.
func (w *walker) handBack(i int, f *fault.Fault) step {
	if f.Class == fault.OutcomeUnknown {
		cause := underlying(f)
		w.count(i, f)
		w.schedule(w.backOff(i, cause, w.Links[i].Policy.treat(cause, w.Caller, i > 0).backoff))
	} else {
		w.Cursor.forget(w.Links[i].ID)
	}
	return w.end(HandedBack, i, f)
}

func (w *walker) retry(failure *Failure, t treatment) step {
	i, f, link, c := failure.Link, failure.Fault, &w.Links[failure.Link], &w.Cursor
	provider := link.Gate.provider

	// Being refused again by a link that has served others in between is only a place in a queue.
	queueing := f.Class == fault.RateLimited && c.Link == link.ID && c.Fault != nil &&
		c.Fault.Class == fault.RateLimited && link.Gate.servedSince(c.FailedAt)
	if queueing {
		c.Attempts, c.Elapsed, c.Delay = 0, 0, 0
	}
	w.count(i, f)
	delay := w.backOff(i, f, t.backoff)
	o := link.Gate.refusal()
	switch {
	case c.Attempts >= t.attempts:
		return w.depart(i, f, c.FailedAt.Add(askedWait(f)))
	case o != nil && !o.held():
		return w.meet(i, o)
	case c.Elapsed+delay > link.Policy.maxElapsed(), delay >= w.timeLeft(), w.worthLeaving(i, f, delay),
		budgeted(f) && !provider.allowsRetry(false) && w.hasFallback(i, f):
		return w.depart(i, f, c.FailedAt.Add(delay))
	case !queueing && !w.mayRetry():
		return w.abandon(i, f)
	}
	w.schedule(delay)
	failure.Retry, failure.Delay = true, delay
	return again
}

func (w *walker) mayRetry() bool { return w.MayRetry == nil || w.MayRetry() }

func (w *walker) count(i int, f *fault.Fault) {
	c := &w.Cursor
	c.pointAt(w.Links[i].ID)
	c.Attempts++
	c.Fault, c.FailedAt = f, w.clock.Now()
}

// backOff is the wait after the attempt that was just counted.
func (w *walker) backOff(i int, f *fault.Fault, b Backoff) time.Duration {
	asked := askedWait(f)
	if f.Class == fault.RateLimited && asked > 0 {
		return asked
	}
	delay := b.delay(w.Cursor.Attempts-1, w.Cursor.Delay, w.Links[i].Gate.provider.random())
	return max(w.shrink(delay), asked)
}

func (w *walker) schedule(delay time.Duration) {
	c := &w.Cursor
	c.Delay, c.Elapsed, c.WakeAt = delay, c.Elapsed+delay, c.FailedAt.Add(delay)
}
