package resilience

import (
	"math"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// Unlimited is a number of calls that is never reached.
const Unlimited = math.MaxInt

// Gate is what stands between callers and one target of one provider. It is safe for concurrent use.
type Gate struct {
	provider *Provider
	name     string

	breaker  breaker
	steering []Steering
	admitted int64
	servedAt time.Time
	// opened is closed, and replaced, each time that the breaker opens.
	opened chan struct{}
}

// Mode is a way to overrule a breaker.
type Mode string

// The modes.
const (
	// Drain admits no call.
	Drain Mode = "Drain"
	// Force admits calls whatever the breaker says.
	Force Mode = "Force"
)

// Override overrules a breaker until a time, or for good if that is zero.
type Override struct {
	Mode  Mode
	Until time.Time
}

// Drill fails a share of calls before they are sent, until a time, or for good if that is zero.
type Drill struct {
	Class   fault.Class
	Percent int
	Until   time.Time
}

// Steering is what people have asked of a gate. Zero values ask for nothing.
type Steering struct {
	Override Override
	Drill    Drill
}

// Snapshot is a gate at one moment.
type Snapshot struct {
	Position
	// Calls and Failures count the outcomes in the breaker's window.
	Calls, Failures int
	// Mode is the override in force, if any.
	Mode Mode
	// Room is how many parked calls could start: none, a few probes, or Unlimited.
	Room int
	// Admitted counts the calls that the gate has ever let through.
	Admitted int64
}

func newGate(p *Provider, name string) *Gate {
	g := &Gate{provider: p, name: name, opened: make(chan struct{})}
	g.breaker = breaker{State: Closed, settings: BreakerSettings{}.withDefaults(), moved: g.moved}
	return g
}

// Name is the name of the gate's breaker.
func (g *Gate) Name() string { return g.name }

// Configure changes the breaker's settings and keeps its state.
func (g *Gate) Configure(settings BreakerSettings) {
	now := g.provider.lock()
	defer g.provider.unlock()
	g.breaker.settings = settings.withDefaults()
	g.breaker.boundCooldown(now)
}

// Steer replaces what people have asked for. The first override and the first drill that have not ended apply.
func (g *Gate) Steer(steering ...Steering) {
	g.provider.lock()
	defer g.provider.unlock()
	g.steering = steering
}

// Follow adopts a stored position, unless the breaker has moved past it.
func (g *Gate) Follow(stored Position) {
	now := g.provider.lock()
	defer g.provider.unlock()
	g.breaker.follow(stored, now)
}

// Checked takes the outcome of a health check; nil is a pass.
func (g *Gate) Checked(f *fault.Fault) {
	now := g.provider.lock()
	defer g.provider.unlock()
	g.breaker.check(f, now)
}

// Snapshot returns the gate's present state.
func (g *Gate) Snapshot() Snapshot {
	now := g.provider.lock()
	defer g.provider.unlock()
	s := Snapshot{Mode: g.override(now).Mode, Room: g.room(now), Admitted: g.admitted}
	if g.refusalAt(now) != nil {
		s.Room = 0
	}
	s.Position = g.breaker.Position
	s.Calls, s.Failures = g.breaker.window.count(now.Add(-g.breaker.settings.Window))
	return s
}

func (g *Gate) moved(from State, followed bool) {
	p, to := g.provider, g.breaker.State
	p.untold = append(p.untold, Transition{
		Breaker: g.name, From: from, To: to, Fault: g.breaker.Fault, Followed: followed,
	})
	if to == Open {
		close(g.opened)
		g.opened = make(chan struct{})
	}
}

// nextOpening returns a channel that is closed when the breaker next opens.
func (g *Gate) nextOpening() <-chan struct{} {
	g.provider.lock()
	defer g.provider.unlock()
	return g.opened
}

// servedSince reports whether anyone has had an answer through this gate after t. Answers through another say nothing,
// since vendors limit each model by itself.
func (g *Gate) servedSince(t time.Time) bool {
	g.provider.lock()
	defer g.provider.unlock()
	return g.servedAt.After(t)
}

func inForce(until, now time.Time) bool { return until.IsZero() || now.Before(until) }

func (g *Gate) override(now time.Time) Override {
	for _, s := range g.steering {
		if s.Override.Mode != "" && inForce(s.Override.Until, now) {
			return s.Override
		}
	}
	return Override{}
}

func (g *Gate) drill(now time.Time) Drill {
	for _, s := range g.steering {
		if s.Drill.Percent > 0 && inForce(s.Drill.Until, now) {
			return s.Drill
		}
	}
	return Drill{}
}

func (g *Gate) room(now time.Time) int {
	room := g.breaker.room(now)
	if g.override(now).Mode == Force {
		room = Unlimited
	}
	if g.provider.limiter.throttle.stalled {
		room = min(room, 1)
	}
	return room
}
