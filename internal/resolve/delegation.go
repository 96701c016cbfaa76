package resolve

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

// checkDelegation refuses a definition whose children, or theirs, would come back to an Agent, go too deep or
// never start.
func (p *pass) checkDelegation(lineage []string, definition *v1alpha1.Definition) error {
	if len(lineage) == 0 {
		lineage = []string{""}
	}
	return p.descend(lineage, definition, map[string]int{})
}

// descend skips an Agent that has already passed at the same depth or deeper.
func (p *pass) descend(lineage []string, definition *v1alpha1.Definition, passedAt map[string]int) error {
	for _, name := range p.delegates(definition) {
		path := append(slices.Clip(lineage), name)
		route := strings.TrimPrefix(strings.Join(path, " → "), " → ")
		switch {
		case slices.Contains(lineage, name):
			return problem(plan.ReasonCycle, "the Agents delegate in a cycle: %s", route)
		case len(lineage) > plan.MaxDepth:
			return invalid("delegation is limited to %d levels: %s", plan.MaxDepth, route)
		case passedAt[name] >= len(path):
			continue
		}
		agent, err := p.get[v1alpha1.Agent](name)
		if err == nil {
			err = p.checkChild(path, &agent.Spec.Definition, passedAt)
		}
		if err != nil {
			return err
		}
		passedAt[name] = len(path)
	}
	return nil
}

// checkChild plans an Agent as its child would be, so that a parent does no work before a child that can only stay
// Pending. Once the parent has started, that is the child's to report.
func (p *pass) checkChild(lineage []string, definition *v1alpha1.Definition, passedAt map[string]int) error {
	if !p.started {
		// A cost limit is passed down, but not up or sideways.
		defer func(priced bool, policy *resilience.Policy) { p.priced, p.taskPolicy = priced, policy }(p.priced, p.taskPolicy)
		child := &plan.Task{}
		if err := cmp.Or(p.define(child, definition), needsModel(child)); err != nil {
			return within(err, "Agent %q", lineage[len(lineage)-1])
		}
	}
	return p.descend(lineage, definition, passedAt)
}

// LandsWithin is the longest timeout and settle of the writes of an Agent and of its children.
func (r *Resolver) LandsWithin(ctx context.Context, namespace, agent string) (longest time.Duration) {
	p := &pass{Resolver: r, ctx: ctx, namespace: namespace, started: true}
	for names, seen := []string{agent}, sets.New[string](); len(names) > 0; names = names[1:] {
		if seen.Has(names[0]) {
			continue
		}
		seen.Insert(names[0])
		child := &plan.Task{}
		object, err := p.get[v1alpha1.Agent](names[0])
		if err == nil {
			names = append(names, p.delegates(&object.Spec.Definition)...)
			err = p.define(child, &object.Spec.Definition)
		}
		if longest = max(longest, child.Tools.LandsWithin()); err != nil {
			longest = max(longest, new(resilience.Policy).AttemptTimeout(resilience.ForWrite)+defaultSettle)
		}
	}
	return longest
}

// delegates lists the Agents that a definition may start, as tools or as links.
func (p *pass) delegates(definition *v1alpha1.Definition) []string {
	var names []string
	for _, source := range definition.Tools {
		if source.AgentRef != nil {
			names = append(names, source.AgentRef.Name)
		}
	}
	if ref := definition.FallbackChainRef; ref != nil {
		// A missing chain is reported by the task that needs it.
		if chain, err := p.get[v1alpha1.FallbackChain](ref.Name); err == nil {
			for _, link := range chain.Spec.Links {
				if link.Agent != nil {
					names = append(names, link.Agent.AgentRef.Name)
				}
			}
		}
	}
	return names
}
