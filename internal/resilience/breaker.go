package resilience

import (
	"cmp"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// State is the position of a breaker.
type State string

// The states.
const (
	Closed   State = "Closed"
	Open     State = "Open"
	HalfOpen State = "HalfOpen"
)

// BreakerSettings say when a breaker opens and closes. A zero field takes its default.
type BreakerSettings struct {
	// Failures in a row open a breaker that has seen fewer than MinCalls calls within Window.
	Failures int
	// FailurePercent opens one that has seen more.
	FailurePercent int
	MinCalls       int
	Window         time.Duration
	// Cooldown is how long a breaker stays open, and how long a probe keeps its place.
	Cooldown time.Duration
	// Probes is how many calls may be out at once while a breaker is half-open.
	Probes int
	// Successes in a row close it.
	Successes int
}

func (s BreakerSettings) withDefaults() BreakerSettings {
	return BreakerSettings{
		Failures:       cmp.Or(s.Failures, 5),
		FailurePercent: cmp.Or(s.FailurePercent, 40),
		MinCalls:       min(cmp.Or(s.MinCalls, 50), WindowCalls),
		Window:         cmp.Or(s.Window, time.Minute),
		Cooldown:       cmp.Or(s.Cooldown, 30*time.Second),
		Probes:         cmp.Or(s.Probes, 1),
		Successes:      cmp.Or(s.Successes, 2),
	}
}

// Position is the part of a breaker that replicas share.
type Position struct {
	State State
	// Transitions counts changes of state. It orders positions without comparing clocks.
	Transitions int64
	// NextProbe is when an open breaker becomes half-open.
	NextProbe time.Time
	// Fault is the latest one that counted. While the breaker is not closed, that is the one that opened it.
	Fault *fault.Fault
}

// Transition is a breaker's change of state.
type Transition struct {
	Breaker  string
	From, To State
	// Fault is what opened the breaker.
	Fault *fault.Fault
	// Followed is true if the change was made by another replica or before a restart.
	Followed bool
}

// breaker admits calls and judges their outcomes. Its owner does the locking.
type breaker struct {
	Position
	settings BreakerSettings
	moved    func(from State, followed bool)

	// era tells permits of the present state from stragglers.
	era    int
	window window
	// probes holds the time at which each probe that is out was admitted.
	probes       []*time.Time
	successes    int
	failedChecks int
}

// permit is the right to make one call.
type permit struct {
	era    int
	cohort *cohort
	probe  *time.Time
}

// advance applies the passing of time.
func (b *breaker) advance(now time.Time) {
	switch {
	case b.State == Open && !now.Before(b.NextProbe):
		b.move(HalfOpen, now)
	case b.State == HalfOpen:
		b.probes = slices.DeleteFunc(b.probes, func(at *time.Time) bool { return now.Sub(*at) >= b.settings.Cooldown })
	}
}

// room is how many more calls may start now.
func (b *breaker) room(now time.Time) int {
	b.advance(now)
	switch b.State {
	case Open:
		return 0
	case HalfOpen:
		return max(b.settings.Probes-len(b.probes), 0)
	default:
		return Unlimited
	}
}

func (b *breaker) admit(now time.Time) permit {
	p := permit{era: b.era}
	switch b.State {
	case Closed:
		p.cohort = b.window.begin()
	case HalfOpen:
		p.probe = new(now)
		b.probes = append(b.probes, p.probe)
	case Open:
	}
	return p
}

// record takes the outcome of a call. A probe may be recorded twice, at its first token and at its end, and then
// counts as one success at most.
func (b *breaker) record(p *permit, e evidence, f *fault.Fault, now time.Time) {
	switch {
	case p.era != b.era:
	case b.State == Closed:
		b.window.end(p.cohort, e, now)
		if e == failed {
			b.Fault = f
		}
		if e == answered {
			b.failedChecks = 0
		}
		if e == refusing || (e == failed && b.window.trips(p.cohort, b.settings, now)) {
			b.open(f, now)
		}
	case b.State == HalfOpen:
		first := p.probe != nil
		b.probes = slices.DeleteFunc(b.probes, func(at *time.Time) bool { return at == p.probe })
		p.probe = nil
		if e >= failed {
			b.open(f, now)
		} else if e == answered && first {
			b.succeed(now)
		}
	}
}

// check takes the outcome of a health check. A passing check says less than a call does, since a provider can list
// its models while it serves none, so it never outweighs one.
func (b *breaker) check(f *fault.Fault, now time.Time) {
	b.advance(now)
	idle := b.State == HalfOpen && len(b.probes) == 0
	switch e := evidenceOf(f); {
	case e >= failed:
		b.failedChecks++
		if b.State == Closed {
			b.Fault = f
		}
		if idle || (b.State == Closed && b.failedChecks >= b.settings.Failures) {
			b.open(f, now)
		}
	case f == nil:
		if idle {
			b.succeed(now)
		} else if b.State == Open && b.failedChecks > 0 {
			b.move(HalfOpen, now)
		}
		b.failedChecks = 0
	}
}

func (b *breaker) succeed(now time.Time) {
	if b.successes++; b.successes >= b.settings.Successes {
		b.move(Closed, now)
	}
}

func (b *breaker) open(f *fault.Fault, now time.Time) {
	b.Fault = f
	b.move(Open, now)
}

func (b *breaker) move(to State, now time.Time) {
	next := Position{State: to, Transitions: b.Transitions + 1, Fault: b.Fault}
	if to == Open {
		next.NextProbe = now.Add(b.settings.Cooldown)
	}
	b.enter(next, false)
}

// follow adopts a stored position unless ours is newer. Of two that are equally new the stored one wins.
func (b *breaker) follow(stored Position, now time.Time) {
	if stored.Transitions < b.Transitions || (stored.Transitions == b.Transitions && stored.State == b.State) {
		return
	}
	b.enter(stored, true)
	b.boundCooldown(now)
}

// boundCooldown keeps another clock, or an earlier setting, from holding the breaker open for too long.
func (b *breaker) boundCooldown(now time.Time) {
	if limit := now.Add(b.settings.Cooldown); b.NextProbe.After(limit) {
		b.NextProbe = limit
	}
}

func (b *breaker) enter(next Position, followed bool) {
	from := b.State
	b.Position = next
	b.era++
	b.probes, b.successes = nil, 0
	if next.State == Closed {
		b.window, b.failedChecks = window{}, 0
	}
	if from != next.State {
		b.moved(from, followed)
	}
}
