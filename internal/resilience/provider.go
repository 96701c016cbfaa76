package resilience

import (
	"math/rand/v2"
	"sync"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// Limits bound the calls that all members together make to one provider. The zero value sets no limit, and the
// default retry budget.
type Limits struct {
	Concurrency       int
	RequestsPerMinute int
	TokensPerMinute   int64
	Cost              CostLimit
	RetryBudget       RetryBudget
	// Members is how many replicas divide these limits among them; 0 means 1.
	Members int
}

// Provider is what all callers of one outside dependency share. It is safe for concurrent use.
type Provider struct {
	clock    Clock
	name     string
	random   func() float64
	listener func(Transition)

	// mu also guards the provider's gates.
	mu      sync.Mutex
	limits  Limits
	limiter limiter
	traffic traffic
	spend   Spend
	gates   map[string]*Gate
	// reconsideredAt is when the provider's address or credentials last changed.
	reconsideredAt time.Time
	// untold holds transitions until the lock is released.
	untold []Transition
}

// Option changes how a Provider is made.
type Option func(*Provider)

// WithRandom sets the source of jitter. It must return numbers in [0, 1) and be safe for concurrent use.
func WithRandom(random func() float64) Option {
	return func(p *Provider) { p.random = random }
}

// WithListener has each transition of the provider's breakers reported, on the goroutine that caused it and with no
// lock held. The listener must not block.
func WithListener(listener func(Transition)) Option {
	return func(p *Provider) { p.listener = listener }
}

// NewProvider returns a provider that has made no call.
func NewProvider(clock Clock, name string, limits Limits, options ...Option) *Provider {
	p := &Provider{clock: clock, name: name, random: rand.Float64, listener: func(Transition) {}, gates: map[string]*Gate{}}
	for _, option := range options {
		option(p)
	}
	p.Configure(limits)
	return p
}

// Configure changes the limits, for callers that already wait too.
func (p *Provider) Configure(limits Limits) {
	now := p.lock()
	defer p.unlock()
	limits.Members = max(limits.Members, 1)
	p.limits = limits
	p.limiter.configure(limits, now)
}

// Gate returns the gate with the breaker of this name, which starts closed and with default settings.
func (p *Provider) Gate(name string) *Gate {
	p.lock()
	defer p.unlock()
	if p.gates[name] == nil {
		p.gates[name] = newGate(p, name)
	}
	return p.gates[name]
}

// Hold is a pause of all calls, after a provider has said that there are too many.
type Hold struct {
	Until time.Time
	Fault *fault.Fault
}

// Hold returns the latest hold, which may be over.
func (p *Provider) Hold() Hold {
	p.lock()
	defer p.unlock()
	return p.limiter.throttle.hold
}

// FollowHold joins a hold that began in another replica or before a restart.
func (p *Provider) FollowHold(hold Hold) {
	now := p.lock()
	defer p.unlock()
	hold.Until = earliest(hold.Until, now.Add(MaxRetryAfter))
	p.limiter.throttle.extend(hold)
	p.limiter.dispatch(now)
}

// Reconsider ends any hold or backoff and lets open breakers probe at once. It is for when the provider's address or
// credentials have changed, so that what was learned may no longer be true.
func (p *Provider) Reconsider() {
	now := p.lock()
	defer p.unlock()
	p.reconsideredAt = now
	p.limiter.throttle.forget()
	p.limiter.dispatch(now)
	for _, g := range p.gates {
		if g.breaker.State == Open {
			g.breaker.move(HalfOpen, now)
		}
	}
}

// allowsRetry reports whether the retry budget has room, and uses it up if take is set.
func (p *Provider) allowsRetry(take bool) bool {
	now := p.lock()
	defer p.unlock()
	allowed := p.traffic.allowsRetry(p.limits.RetryBudget, p.limits.Members, now)
	if allowed && take {
		p.traffic.slot(now).retries++
	}
	return allowed
}

func (p *Provider) reconsideredSince(t time.Time) bool {
	p.lock()
	defer p.unlock()
	return p.reconsideredAt.After(t)
}

func (p *Provider) lock() time.Time {
	p.mu.Lock()
	return p.clock.Now()
}

func (p *Provider) unlock() {
	untold := p.untold
	p.untold = nil
	p.mu.Unlock()
	for _, t := range untold {
		p.listener(t)
	}
}
