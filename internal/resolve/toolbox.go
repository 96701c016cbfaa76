package resolve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/schema"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/transcript"
)

// MaxTools is how many tools a task may have.
const MaxTools = 512

const (
	noArguments = `{"type":"object","properties":{}}`
	briefSchema = `{"type":"object","properties":{"brief":{"type":"string","minLength":1,"description":` +
		`"What the agent is to do, with all that it needs to know. It sees nothing else of this conversation."}},"required":["brief"]}`
	maxAgentBlurb = 300
)

// offer is a tool with what the model is told of it.
type offer struct {
	*plan.Tool
	name, description string
	// origin tells one tool that is listed twice from two with one name.
	origin string
}

func (p *pass) toolbox(sources []v1alpha1.ToolSource) (plan.Toolbox, error) {
	box := plan.Toolbox{ByName: map[string]*plan.Tool{}}
	p.imports = nil
	origins := map[string]string{plan.RecallTool: "Holdfast's own tool"}
	for _, source := range sources {
		offers, err := p.offers(source)
		if err != nil {
			return box, err
		}
		for _, o := range offers {
			name := transcript.SafeName(o.name)
			if other, taken := origins[name]; other == o.origin {
				continue
			} else if taken {
				return box, invalid("the model would know both %s and %s as %q: give one a Tool of another name", other, o.origin, name)
			}
			origins[name], box.ByName[name] = o.origin, o.Tool
			box.Offered = append(box.Offered, model.Tool{Name: name, Description: o.description, Schema: json.RawMessage(o.Schema)})
		}
	}
	box.Imports = p.imports
	if len(box.Offered) > MaxTools {
		return box, invalid("there are %d tools, and the limit is %d", len(box.Offered), MaxTools)
	}
	return box, nil
}

func (p *pass) offers(source v1alpha1.ToolSource) ([]offer, error) {
	switch {
	case source.ProviderRef != nil:
		return p.imported(source.ProviderRef.Name, source.Include)
	case source.AgentRef != nil:
		name := source.AgentRef.Name
		agent, err := p.get[v1alpha1.Agent](name)
		if err != nil {
			return nil, err
		}
		description := fmt.Sprintf("Hands a job to the agent %q, and returns its answer.", name)
		if agent.Spec.Instructions != "" {
			description += " Its instructions are: " + text.Clip(agent.Spec.Instructions, maxAgentBlurb)
		}
		tool := &plan.Tool{Schema: briefSchema, Agent: name}
		return []offer{{Tool: tool, name: name, description: description, origin: fmt.Sprintf("Agent %q", name)}}, nil
	}
	object, err := p.get[v1alpha1.Tool](source.ToolRef.Name)
	if err != nil {
		return nil, err
	}
	o, err := p.offer(object)
	return []offer{o}, within(err, "Tool %q", object.Name)
}

func (p *pass) offer(object *v1alpha1.Tool) (offer, error) {
	c, err := p.cook(object, asCalled, nil)
	if err != nil {
		return offer{}, err
	}
	o := c.offer(fmt.Sprintf("Tool %q", object.Name))
	if ref := object.Spec.FallbackChainRef; ref != nil {
		chain, err := p.get[v1alpha1.FallbackChain](ref.Name)
		if err != nil {
			return o, err
		}
		return o, within(p.addFallbacks(o.Tool, chain), "FallbackChain %q", ref.Name)
	}
	return o, nil
}

func (c cooked) offer(origin string) offer {
	shape := cmp.Or(c.recipe.InputSchema, noArguments)
	if hidden := c.recipe.Binding.KeyArgument; hidden != "" {
		shape = string(schema.Without(json.RawMessage(shape), hidden))
	}
	return offer{
		name: c.recipe.Name, description: c.description, origin: origin,
		Tool: &plan.Tool{Schema: shape, Recipe: c.recipe, Live: []plan.ToolLink{{Route: c.route, Tool: c.recipe}}},
	}
}

func (p *pass) toolLink(link *v1alpha1.Link, policy *resilience.Policy) (plan.ToolLink, error) {
	c, err := p.cookNamed(link.Tool.ToolRef.Name, asCalled, policy)
	c.route.After = classes(link.Faults)
	if ref := link.RetryPolicyRef; ref != nil && err == nil {
		c.recipe.LinkPolicy = ref.Name
	}
	return plan.ToolLink{Route: c.route, Tool: c.recipe, Args: string(link.Tool.Args)},
		cmp.Or(err, within(checkExpr(link.Tool.Args, expr.Any, argsNames), "args"))
}

func (p *pass) addFallbacks(t *plan.Tool, chain *v1alpha1.FallbackChain) (err error) {
	writes := t.Recipe.Effect != journal.Read
	t.StandIns, err = p.links(chain, argsNames, func(link *v1alpha1.Link, policy *resilience.Policy) (int, error) {
		if link.Tool == nil {
			return 0, invalid("a model link belongs in a task's chain, not in a Tool's")
		}
		fallback, err := p.toolLink(link, policy)
		switch {
		case err != nil:
			return 0, err
		case fallback.Tool.Name == t.Recipe.Name:
			return 0, problem(plan.ReasonCycle, "the Tool falls back to itself, which is a cycle")
		case writes != (fallback.Tool.Effect != journal.Read):
			return 0, invalid("Tool %q has the effect %s, and cannot stand in for %s", fallback.Tool.Name, fallback.Tool.Effect, t.Recipe.Effect)
		case t.Recipe.BusinessKey != "":
			return 0, invalid("a Tool with a business key cannot fall back, because the key would not cover the other Tool's write")
		case slices.ContainsFunc(t.Live, func(earlier plan.ToolLink) bool { return earlier.ID == fallback.ID }):
			fallback.ID += fmt.Sprintf("#%d", len(t.Live))
		}
		t.Live = append(t.Live, fallback)
		return len(t.Live), nil
	}, len(t.Live))
	for _, standIn := range t.StandIns {
		if standIn.Agent != "" {
			return invalid("an agent link belongs in a task's chain, not in a Tool's")
		} else if writes && standIn.Failure == "" {
			return invalid("the link %s cannot stand in for a write, which it would report as done", standIn.ID)
		}
	}
	return err
}
