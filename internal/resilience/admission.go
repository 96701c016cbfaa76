package resilience

import (
	"cmp"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// obstacle is why a link cannot be called now.
type obstacle struct {
	reason string
	fault  *fault.Fault
	// until is when it ends, if that is known.
	until time.Time
	// watched obstacles end when the gate has room again.
	watched bool
	// excused obstacles are of our own making, and no fault of the provider.
	excused bool
}

// held reports whether the obstacle is a hold, which the limiter's queue can wait out.
func (o *obstacle) held() bool { return o.reason == ReasonRateLimited && !o.watched }

func (g *Gate) refusal() *obstacle {
	now := g.provider.lock()
	defer g.provider.unlock()
	return g.refusalAt(now)
}

func (g *Gate) refusalAt(now time.Time) *obstacle {
	if o := g.barrier(now); o != nil {
		return o
	}
	return g.provider.limiter.refusal(now)
}

// barrier is what stops even a call that the limiter has let through.
func (g *Gate) barrier(now time.Time) *obstacle {
	override := g.override(now)
	if override.Mode == Drain {
		return &obstacle{reason: ReasonDrained, until: override.Until, watched: true, excused: true,
			fault: unsent(fault.ModelUnavailable, "%s is drained by an override on its ProviderHealth", g.name)}
	}
	if until := g.provider.spentUntil(now); !until.IsZero() {
		return &obstacle{reason: ReasonCostLimit, until: until, watched: true, excused: true,
			fault: unsent(fault.QuotaExhausted, "the cost limit of Provider %s is spent", g.provider.name)}
	}
	if g.breaker.room(now) == 0 && override.Mode != Force {
		opener := *cmp.Or(g.breaker.Fault, fault.New(fault.Unknown, "breaker %s is open", g.name))
		opener.NotApplied = true
		return &obstacle{reason: ReasonBreakerOpen, fault: &opener, watched: true}
	}
	return nil
}

func unsent(class fault.Class, format string, args ...any) *fault.Fault {
	f := fault.New(class, format, args...)
	f.NotApplied = true
	return f
}

// call is an attempt that the limiter and the breaker have admitted.
type call struct {
	ticket ticket
	permit permit
	// drilled is the fault that a drill gives in place of the attempt.
	drilled *fault.Fault
}

// begin turns a ticket into a call, or gives it back if the gate has shut in the meantime.
func (g *Gate) begin(t ticket) *call {
	p := g.provider
	now := p.lock()
	defer p.unlock()
	if g.barrier(now) != nil {
		p.limiter.refund(t, now)
		return nil
	}
	p.traffic.slot(now).calls++
	g.admitted++
	c := &call{ticket: t, permit: g.breaker.admit(now)}
	if d := g.drill(now); d.Percent > 0 && p.random()*100 < float64(d.Percent) {
		c.drilled = unsent(d.Class, "injected by a drill on the ProviderHealth of %s", g.name)
	}
	return c
}

// alive counts a probe as a success before it ends.
func (g *Gate) alive(c *call) {
	now := g.provider.lock()
	defer g.provider.unlock()
	if c.permit.probe != nil {
		g.breaker.record(&c.permit, answered, nil, now)
	}
}

func (g *Gate) end(c *call, e evidence, f *fault.Fault, spent Spent) {
	p := g.provider
	now := p.lock()
	defer p.unlock()
	g.breaker.record(&c.permit, e, f, now)
	if e == answered {
		g.servedAt = now
	}
	p.charge(spent.Cost, now)
	p.limiter.release(c.ticket, e, f, spent.Tokens, now)
}
