package resilience

import (
	"context"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// maxPark is how long a walk is parked on something that has no end of its own, such as a drain.
const maxPark = time.Hour

// exhaust ends a run that has passed every link.
func (w *walker) exhaust(ctx context.Context) {
	if w.last == nil {
		w.last = unsent(fault.ModelUnavailable, "the chain has no link to call")
	}
	if w.StandIn != nil && w.StandIn(ctx, w.last) {
		w.end(StoodIn, w.lastLink, w.last)
		return
	}
	if len(w.hopes) == 0 || w.timeLeft() <= 0 || w.servedBeyond(w.lastLink, w.last) {
		w.end(Exhausted, w.lastLink, w.last)
		return
	}

	c, now := &w.Cursor, w.clock.Now()
	if slices.ContainsFunc(c.Left, func(d Departure) bool { return d.Round == c.Round }) {
		c.Round++
	}
	if slices.ContainsFunc(w.hopes, w.servingOthers) {
		c.WaitingSince = time.Time{}
	}
	c.startWaiting(now)

	first := w.hopes[0]
	escalated := slices.IndexFunc(w.hopes, func(h hope) bool {
		return w.Links[h.link].Policy.whenExhausted(w.Caller) == ThenEscalate
	})
	switch awaited := w.awaited(now); {
	case len(awaited) > 0:
		w.parkOn(awaited)
	case escalated >= 0:
		w.end(Escalated, w.hopes[escalated].link, w.hopes[escalated].fault)
	default:
		w.end(Exhausted, first.link, first.fault)
	}
}

// servingOthers reports whether a link is only busy, which is no reason to give up on it.
func (w *walker) servingOthers(h hope) bool {
	return h.reason == ReasonRateLimited && w.Links[h.link].Gate.servedSince(w.Cursor.WaitingSince)
}

// awaited returns the hopes that are worth a wait, each by its own link's policy and with an end to it.
func (w *walker) awaited(now time.Time) []hope {
	var awaited []hope
	mayRetry := !w.called || w.mayRetry()
	for _, h := range w.hopes {
		switch end := w.waitEnd(h.link); {
		case h.excused:
			h.until = earliest(h.until, now.Add(maxPark))
		case mayRetry && end.After(now) && w.Links[h.link].Policy.whenExhausted(w.Caller) == ThenWait:
			h.until = earliest(h.until, end)
		default:
			continue
		}
		awaited = append(awaited, h)
	}
	return awaited
}

// waitEnd is when maxWait runs out for a link.
func (w *walker) waitEnd(i int) time.Time {
	return w.Cursor.WaitingSince.Add(w.Links[i].Policy.maxWait())
}

// park ends a run in a wait for link i, or for any link before it that may serve sooner.
func (w *walker) park(i int, o obstacle) step {
	hopes := []hope{{link: i, obstacle: o}}
	for _, h := range w.hopes {
		if h.watched {
			hopes = append(hopes, h)
		}
	}
	return w.parkOn(hopes)
}

// parkOn waits for the first of several hopes. The first in the list gives the reason.
func (w *walker) parkOn(hopes []hope) step {
	now := w.clock.Now()
	r := Result{Verdict: Parked, Link: hopes[0].link, Fault: hopes[0].fault, Reason: hopes[0].reason}
	for _, h := range hopes {
		r.Until = earliest(r.Until, h.until)
		if name := w.Links[h.link].Gate.name; h.watched && !slices.Contains(r.Breakers, name) {
			r.Breakers = append(r.Breakers, name)
		}
	}
	if w.Deadline.After(now) {
		r.Until = earliest(r.Until, w.Deadline)
	}
	r.Until = latest(r.Until, now)
	w.Cursor.ExcusedFrom = r.Until
	if slices.ContainsFunc(hopes, func(h hope) bool { return h.excused }) {
		w.Cursor.ExcusedFrom = now
	}
	w.result = r
	return stop
}
