package resolve

import (
	"context"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

// links hands each model or tool link of a chain to addLive, which returns how many live links there are by then, and
// returns the other links. Their conditions may use the variables in names.
func (p *pass) links(
	chain *v1alpha1.FallbackChain, names string, addLive func(*v1alpha1.Link, *resilience.Policy) (int, error), live int,
) (standIns plan.StandIns, err error) {
	for i := range chain.Spec.Links {
		link := &chain.Spec.Links[i]
		switch last := len(standIns) - 1; {
		case last >= 0 && standIns[last].Failure != "" && len(standIns[last].After) == 0:
			err = invalid("it comes after a fail link, so it can never be tried")
		case link.Model == nil && link.Tool == nil:
			var standIn plan.StandIn
			standIn, err = p.standIn(chain, i, names)
			standIn.Level = live + len(standIns)
			standIns = append(standIns, standIn)
		case last >= 0:
			err = invalid("models and tools must come before cache, agent, replies and fail links, which serve when none is left")
		default:
			var policy *resilience.Policy
			if policy, err = p.policy(link.RetryPolicyRef); err == nil {
				live, err = addLive(link, policy)
			}
		}
		if err != nil {
			return nil, within(err, "links[%d]", i)
		}
	}
	return standIns, nil
}

func (p *pass) standIn(chain *v1alpha1.FallbackChain, i int, names string) (plan.StandIn, error) {
	link := &chain.Spec.Links[i]
	name, _ := NameLink(chain, i)
	standIn := plan.StandIn{ID: name, After: classes(link.Faults)}
	switch {
	case link.Cache != nil:
		standIn.MaxAge = link.Cache.MaxAge.Duration
	case link.Fail != nil:
		standIn.Failure = link.Fail.Message
	case link.Agent != nil:
		standIn.Agent = link.Agent.AgentRef.Name
		_, err := p.get[v1alpha1.Agent](standIn.Agent)
		return standIn, err
	}
	for j, reply := range link.Replies {
		if err := checkExpr(reply.When, expr.Bool, names); err != nil {
			return standIn, within(err, "replies[%d].when", j)
		}
		standIn.Replies = append(standIn.Replies, plan.Reply{When: string(reply.When), Text: reply.Text})
	}
	return standIn, nil
}

// NameLink returns a link's name and its kind. Stand-ins of one kind are numbered from the second on.
func NameLink(chain *v1alpha1.FallbackChain, i int) (name, kind string) {
	name, kind = plainName(&chain.Spec.Links[i])
	twins := 0
	for j := range i {
		if earlier, _ := plainName(&chain.Spec.Links[j]); earlier == name {
			twins++
		}
	}
	if twins > 0 {
		name += fmt.Sprintf("#%d", twins+1)
	}
	return name, kind
}

func plainName(link *v1alpha1.Link) (name, kind string) {
	switch {
	case link.Model != nil:
		return link.Model.ProviderRef.Name + "/" + link.Model.Name, "model"
	case link.Tool != nil:
		return link.Tool.ToolRef.Name, "tool"
	case link.Agent != nil:
		return "agent/" + link.Agent.AgentRef.Name, "agent"
	case link.Cache != nil:
		return "cache", "cache"
	case link.Fail != nil:
		return "fail", "fail"
	}
	return "replies", "replies"
}

// checkChain checks what can be without knowing who uses the chain.
func (p *pass) checkChain(chain *v1alpha1.FallbackChain) error {
	forTools := slices.ContainsFunc(chain.Spec.Links, func(link v1alpha1.Link) bool { return link.Tool != nil })
	forTasks := slices.ContainsFunc(chain.Spec.Links, func(link v1alpha1.Link) bool { return link.Model != nil || link.Agent != nil })
	if forTools && forTasks {
		return invalid("a chain has either tool links, for a Tool, or model and agent links, for a task")
	}
	names := argsNames
	if forTasks {
		names = "prompt task"
	}
	_, err := p.links(chain, names, func(link *v1alpha1.Link, policy *resilience.Policy) (int, error) {
		_, err := p.liveLink(link, policy)
		return 0, err
	}, 0)
	if err != nil {
		return err
	}
	return p.checkDelegation(nil, &v1alpha1.Definition{FallbackChainRef: &v1alpha1.Ref{Name: chain.Name}})
}

func (p *pass) liveLink(link *v1alpha1.Link, policy *resilience.Policy) (resilience.Link, error) {
	if link.Model != nil {
		m, err := p.model(link.Model, policy)
		return m.Link, err
	}
	t, err := p.toolLink(link, policy)
	return t.Link, err
}

// Gate returns what stands before a model or tool link, or nil if the link cannot be used.
func (r *Resolver) Gate(ctx context.Context, namespace string, link *v1alpha1.Link) *resilience.Gate {
	live, _ := (&pass{Resolver: r, ctx: ctx, namespace: namespace}).liveLink(link, nil) // Check reports the problem.
	return live.Gate
}
