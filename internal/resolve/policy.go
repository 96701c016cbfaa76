package resolve

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/upstream"
)

// policy is nil without a reference.
func (p *pass) policy(ref *v1alpha1.Ref) (*resilience.Policy, error) {
	if ref == nil {
		return nil, nil
	}
	object, err := p.get[v1alpha1.RetryPolicy](ref.Name)
	if err != nil {
		return nil, err
	}
	policy, _ := policyOf(&object.Spec) // The policy's own Ready tells of that, and no task stops for it.
	return policy, nil
}

// policyOf returns a policy that can be used, and an error if some part of it can have no effect.
func policyOf(spec *v1alpha1.RetryPolicySpec) (*resilience.Policy, error) {
	policy := &resilience.Policy{
		MaxAttempts: int(ptr.Deref(spec.MaxAttempts, 0)), MaxElapsed: optional(spec.MaxElapsed), Backoff: backoffOf(spec.Backoff),
		Timeout: spec.Timeout.Or(0), IdleTimeout: spec.IdleTimeout.Or(0), FallbackAfter: optional(spec.FallbackAfter),
		WhenExhausted: resilience.Exhaustion(spec.WhenExhausted), MaxWait: optional(spec.MaxWait),
	}
	for _, rule := range spec.Rules {
		planned := resilience.Rule{
			Faults: classes(rule.Faults), Action: resilience.Action(rule.Action), MaxAttempts: int(ptr.Deref(rule.MaxAttempts, 0)),
			Backoff: backoffOf(rule.Backoff), Timeout: rule.Timeout.Or(0),
		}
		for _, code := range rule.StatusCodes {
			planned.StatusCodes = append(planned.StatusCodes, int(code))
		}
		policy.Rules = append(policy.Rules, planned)
	}
	return policy, checkPolicy(policy)
}

// beyondRules are the classes that are met after a walk, or that no policy may touch.
var beyondRules = []fault.Class{fault.OutcomeUnknown, fault.InvalidOutput, fault.InvalidArguments, fault.Loop}

func checkPolicy(policy *resilience.Policy) error {
	for i, rule := range policy.Rules {
		if j := slices.IndexFunc(rule.Faults, func(class fault.Class) bool { return slices.Contains(beyondRules, class) }); j >= 0 {
			return invalid("rules[%d] cannot change what happens after %s: see the task's output and limits, and the Tool's guards", i, rule.Faults[j])
		}
		for j, earlier := range policy.Rules[:i] {
			if covers(earlier.Faults, rule.Faults) && covers(earlier.StatusCodes, rule.StatusCodes) {
				return invalid("rules[%d] can never apply, because rules[%d] comes first and matches all that it does", i, j)
			}
		}
	}
	b, limit := policy.Backoff, policy.MaxElapsed
	if policy.MaxAttempts > 1 && b.Jitter == resilience.NoJitter && b.Initial != nil && limit != nil && *b.Initial > *limit {
		return invalid("maxAttempts can never be reached, because backoff.initial (%s) is more than maxElapsed (%s)", *b.Initial, *limit)
	}
	return nil
}

// covers reports whether one filter admits all that another does. An empty one admits everything.
func covers[T comparable](wide, narrow []T) bool {
	return len(wide) == 0 || (len(narrow) > 0 && !slices.ContainsFunc(narrow, func(v T) bool { return !slices.Contains(wide, v) }))
}

func backoffOf(b *v1alpha1.Backoff) resilience.Backoff {
	if b == nil {
		return resilience.Backoff{}
	}
	return resilience.Backoff{
		Initial: optional(b.Initial), Factor: ptr.Deref(b.Factor, 0), Max: optional(b.Max), Jitter: resilience.Jitter(b.Jitter),
	}
}

func optional(d *v1alpha1.Duration) *time.Duration {
	if d == nil {
		return nil
	}
	return &d.Duration
}

func classes(names []v1alpha1.FaultClass) []fault.Class {
	var converted []fault.Class
	for _, name := range names {
		converted = append(converted, fault.Class(name))
	}
	return converted
}

// server is a Provider that can be called.
type server struct {
	*upstream.Upstream
	object *v1alpha1.Provider
	policy *resilience.Policy
}

func (p *pass) server(name string) (server, error) {
	object, err := p.get[v1alpha1.Provider](name)
	if err != nil {
		return server{}, err
	}
	s, err := p.usable(object)
	return s, within(err, "Provider %q", name)
}

func (p *pass) usable(object *v1alpha1.Provider) (s server, err error) {
	s = server{Upstream: p.upstreams.Of(object), object: object}
	if s.policy, err = p.policy(object.Spec.RetryPolicyRef); err != nil {
		return s, err
	}
	if err := s.Check(p.ctx); err != nil {
		return s, problem(plan.ReasonCredentials, "%v", err)
	}
	return s, nil
}

// link applies the nearest policy: the given one, then the task's, then the Provider's.
func (p *pass) link(s server, target string, nearest *resilience.Policy) resilience.Link {
	none := &resilience.Policy{}
	return resilience.Link{
		ID: s.object.Name + "/" + target, Gate: p.gates.Gate(s.object, target), Reload: s.Reload,
		Policy: *cmp.Or(nearest, p.taskPolicy, s.policy, none), ProviderPolicy: *cmp.Or(s.policy, none),
	}
}

func (p *pass) route(s server, name string, effect journal.Effect, nearest *resilience.Policy) plan.Route {
	link := p.link(s, name, nearest)
	if effect == journal.Read && nearest == nil && p.taskPolicy != nil {
		// A task that waits for its models does not thereby wait for every read tool.
		link.Policy.WhenExhausted = link.ProviderPolicy.WhenExhausted
	}
	return plan.Route{Link: link, Client: s.Tools}
}

// router gives a frozen recipe its live credentials, breaker and policy.
type router struct {
	*Resolver
	namespace  string
	taskPolicy *resilience.Policy
}

func (r router) Route(ctx context.Context, recipe *journal.Recipe) (plan.Route, *journal.Waiting) {
	p := &pass{Resolver: r.Resolver, ctx: ctx, namespace: r.namespace, taskPolicy: r.taskPolicy}
	s, err := p.server(recipe.Provider)
	if err == nil && (s.Tools == nil || (recipe.Binding.MCP != nil) != (s.object.Spec.Protocol == v1alpha1.ProtocolMCP)) {
		err = invalid("Provider %q no longer has the protocol of the call of %s", recipe.Provider, recipe.Name)
	}
	if err != nil {
		return plan.Route{}, asProblem(err).Wait(p.sources)
	}
	// The write goes on under another policy if its link's policy, its Tool or that Tool's policy is gone.
	var nearest *resilience.Policy
	if recipe.LinkPolicy != "" {
		nearest, _ = p.policy(&v1alpha1.Ref{Name: recipe.LinkPolicy})
	}
	if object, err := p.get[v1alpha1.Tool](recipe.Name); err == nil && nearest == nil {
		nearest, _ = p.policy(object.Spec.RetryPolicyRef)
	}
	return p.route(s, recipe.Name, recipe.Effect, nearest), nil
}
