package health

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/resilience"
)

// provider is one Provider in memory. Its root is the breaker with no target, which exists at every scope: its
// ProviderHealth also stores the hold and the spend, and its override and drill cover all the others.
type provider struct {
	// object is replaced, never changed.
	object  *v1alpha1.Provider
	members int
	shared  *resilience.Provider
	// breakers is keyed by target.
	breakers map[string]*breaker
	// revision is that of the Provider's credentials, once it is known.
	revision *string

	// storedHold is the last value seen in storage, and sharedHold the end of the latest hold that others know of.
	storedHold, sharedHold time.Time
	// rateLimited is the root's stored condition, which the other ProviderHealths repeat.
	rateLimited bool

	checkedAt time.Time
	checking  bool
	// failedChecks counts the health checks that have failed in a row, the last with checkFault.
	failedChecks int
	checkFault   *fault.Fault
}

func newProvider(clock resilience.Clock, object *v1alpha1.Provider, members int, listener func(resilience.Transition)) *provider {
	p := &provider{
		shared:   resilience.NewProvider(clock, object.Name, resilience.Limits{}, resilience.WithListener(listener)),
		breakers: map[string]*breaker{},
	}
	p.configure(object.DeepCopy(), members)
	return p
}

func (p *provider) root() *breaker { return p.breakers[""] }

// outdatedBy reports whether object is newer than ours. Tasks bring copies of any age.
func (p *provider) outdatedBy(object *v1alpha1.Provider) bool {
	if object.UID != p.object.UID {
		return !object.CreationTimestamp.Before(&p.object.CreationTimestamp)
	}
	return object.Generation > p.object.Generation
}

func (p *provider) configure(object *v1alpha1.Provider, members int) {
	p.object, p.members = object, members
	p.shared.Configure(limitsOf(&object.Spec, members))
	for _, br := range p.breakers {
		br.gate.Configure(settingsOf(object.Spec.Breaker))
	}
}

// reconsider follows a change after which a Provider that was failing might work again.
func (p *provider) reconsider() {
	p.shared.Reconsider()
	p.sharedHold, p.checkedAt, p.failedChecks = time.Time{}, time.Time{}, 0
}

func (p *provider) full() bool { return len(p.breakers) > MaxTargets }

// breakerFor returns the breaker that covers a target, or nil if it is yet to be added.
func (p *provider) breakerFor(target string) *breaker {
	br := p.breakers[scoped(p.object, target)]
	if br == nil && p.full() {
		return p.root()
	}
	return br
}

func (p *provider) add(target string) *breaker {
	name := objectName(p.object.Name, target)
	br := &breaker{
		key:      types.NamespacedName{Namespace: p.object.Namespace, Name: name},
		provider: p,
		target:   target,
		gate:     p.shared.Gate(name),
	}
	p.breakers[target] = br
	br.gate.Configure(settingsOf(p.object.Spec.Breaker))
	br.steer()
	return br
}

// resetIdleRoot closes a root breaker that neither calls nor health checks would ever close.
func (p *provider) resetIdleRoot() {
	if sharesOneBreaker(p.object) || p.full() || p.object.Spec.HealthCheck != nil {
		return
	}
	if s := p.root().gate.Snapshot(); s.State != resilience.Closed {
		p.root().gate.Follow(resilience.Position{State: resilience.Closed, Transitions: s.Transitions + 1})
	}
}

func (p *provider) costLimit() resilience.CostLimit {
	return costLimitOf(&p.object.Spec)
}

func costLimitOf(spec *v1alpha1.ProviderSpec) resilience.CostLimit {
	if spec.Limits == nil || spec.Limits.Cost == nil {
		return resilience.CostLimit{}
	}
	return resilience.CostLimit{Max: spec.Limits.Cost.Max, Per: spec.Limits.Cost.Per.Duration}
}

func limitsOf(spec *v1alpha1.ProviderSpec, members int) resilience.Limits {
	limits, budget := ptr.Deref(spec.Limits, v1alpha1.ProviderLimits{}), ptr.Deref(spec.RetryBudget, v1alpha1.RetryBudget{})
	return resilience.Limits{
		Concurrency:       int(limits.Concurrency),
		RequestsPerMinute: int(limits.RequestsPerMinute),
		TokensPerMinute:   limits.TokensPerMinute,
		Cost:              costLimitOf(spec),
		RetryBudget: resilience.RetryBudget{
			Percent:      optionalInt(budget.Percent),
			MinPerMinute: optionalInt(budget.MinPerMinute),
			MaxPerMinute: optionalInt(budget.MaxPerMinute),
		},
		Members: members,
	}
}

func optionalInt(n *int32) *int {
	if n == nil {
		return nil
	}
	return new(int(*n))
}

func settingsOf(spec *v1alpha1.Breaker) resilience.BreakerSettings {
	spec = cmp.Or(spec, &v1alpha1.Breaker{})
	return resilience.BreakerSettings{
		Failures:       int(ptr.Deref(spec.Failures, 0)),
		FailurePercent: int(ptr.Deref(spec.FailurePercent, 0)),
		MinCalls:       int(ptr.Deref(spec.MinCalls, 0)),
		Window:         spec.Window.Or(0),
		Cooldown:       spec.Cooldown.Or(0),
		Probes:         int(ptr.Deref(spec.Probes, 0)),
		Successes:      int(ptr.Deref(spec.Successes, 0)),
	}
}
