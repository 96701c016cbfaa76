package resolve

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/tool"
)

func (p *pass) listing(provider *v1alpha1.Provider) ([]tool.Description, error) {
	tools, err := p.upstreams.Of(provider).Listing(p.ctx, p.patient)
	if err != nil {
		return nil, problem(plan.ReasonDiscovery, "the tools of Provider %q are not known: %v", provider.Name, err)
	}
	return tools, nil
}

func (p *pass) described(provider *v1alpha1.Provider, name string) (tool.Description, error) {
	tools, err := p.listing(provider)
	if i := slices.IndexFunc(tools, func(d tool.Description) bool { return d.Name == name }); i >= 0 {
		return tools[i], nil
	} else if err == nil {
		err = problem(plan.ReasonNotFound, "Provider %q has no tool %q", provider.Name, name)
	}
	return tool.Description{}, err
}

// imported are the tools of an MCP server that match a pattern. One that a Tool describes is left out, since going
// around the Tool would go around its approvals and keys.
func (p *pass) imported(provider string, include []string) ([]offer, error) {
	s, err := p.server(provider)
	if err != nil {
		return nil, err
	}
	if protocol := s.object.Spec.Protocol; protocol != v1alpha1.ProtocolMCP {
		return nil, invalid("Provider %q has the protocol %s, and only an MCP server's tools can be included", provider, protocol)
	}
	tools, err := p.listing(s.object)
	if err != nil {
		return nil, err
	}
	included := globs(include)
	tools = slices.DeleteFunc(slices.Clone(tools), func(d tool.Description) bool { return !included.MatchString(d.Name) })
	if len(tools) == 0 {
		return nil, problem(plan.ReasonNotFound, "Provider %q has no tool that matches %s", provider, strings.Join(include, ", "))
	}
	var objects v1alpha1.ToolList
	if err := p.cache.List(p.ctx, &objects, client.InNamespace(p.namespace), client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	covered := coveredBy(&objects, provider)
	p.imports = append(p.imports, plan.Import{Provider: provider, Covered: covered})
	var offers []offer
	for _, served := range tools {
		if slices.Contains(covered, served.Name) {
			continue
		}
		origin := fmt.Sprintf("the tool %q of Provider %q", served.Name, provider)
		c, err := p.cookImported(s, served)
		if err != nil {
			return nil, within(err, "%s", origin)
		}
		offers = append(offers, c.offer(origin))
	}
	return offers, nil
}

func (p *pass) cookImported(s server, served tool.Description) (cooked, error) {
	recipe := &journal.Recipe{
		Name: served.Name, Provider: s.object.Name, Binding: tool.Binding{MCP: &tool.MCPBinding{Name: served.Name}},
		Effect: effectOf(&v1alpha1.ToolSpec{}, served), InputSchema: string(served.InputSchema),
	}
	if _, err := compiled.Arguments(recipe.InputSchema); err != nil {
		return cooked{}, within(err, "its input schema")
	}
	if checkSchema(string(served.OutputSchema)) == nil {
		recipe.OutputSchema = string(served.OutputSchema)
	}
	c := cooked{recipe: recipe, description: served.Description, route: p.route(s, served.Name, recipe.Effect, nil)}
	err := p.finish(c)
	if recipe.Effect == journal.Write {
		// Many tools are writes only for want of a hint, and calling those twice may be just what is meant.
		recipe.Repeat = journal.Confirm
	}
	return c, err
}

func coveredBy(objects *v1alpha1.ToolList, provider string) []string {
	var names []string
	for i := range objects.Items {
		if object := &objects.Items[i]; object.Spec.MCP != nil && object.Spec.ProviderRef.Name == provider {
			names = append(names, mcpName(object))
		}
	}
	slices.Sort(names)
	return names
}

// globs matches any of the patterns, in which * stands for any text.
func globs(patterns []string) *regexp.Regexp {
	quoted := make([]string, len(patterns))
	for i, pattern := range patterns {
		quoted[i] = strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)
	}
	return regexp.MustCompile(`^(?s:` + strings.Join(quoted, "|") + `)$`)
}
