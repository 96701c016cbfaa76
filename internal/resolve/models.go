package resolve

import (
	"bytes"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

func (p *pass) model(spec *v1alpha1.Model, nearest *resilience.Policy) (plan.Model, error) {
	s, err := p.server(spec.ProviderRef.Name)
	if err != nil && (!p.forgiving || asProblem(err).Reason != plan.ReasonCredentials || s.Models == nil) {
		return plan.Model{}, err
	}
	p.anyKey = p.anyKey || err == nil
	provider := &s.object.Spec
	if s.Models == nil {
		return plan.Model{}, invalid("Provider %q has the protocol %s, which serves no models", s.object.Name, provider.Protocol)
	}
	if err := checkJSON(spec.Parameters); err != nil {
		return plan.Model{}, within(err, "the parameters of the model %q", spec.Name)
	}
	var facts v1alpha1.ModelFacts
	if i := slices.IndexFunc(provider.Models, func(m v1alpha1.ModelFacts) bool { return m.Name == spec.Name }); i >= 0 {
		facts = provider.Models[i]
	}
	if facts.Price == nil && (p.priced || (provider.Limits != nil && provider.Limits.Cost != nil)) {
		return plan.Model{}, problem(plan.ReasonNoPrice,
			"a cost limit needs the price of the model %q: add it to spec.models of Provider %q", spec.Name, s.object.Name)
	}
	price := ptr.Deref(facts.Price, v1alpha1.Price{})
	return plan.Model{
		Link: p.link(s, spec.Name, nearest), Client: s.Models, Protocol: string(provider.Protocol), Name: spec.Name,
		Temperature:     spec.Temperature,
		MaxOutputTokens: int(ptr.Deref(spec.MaxOutputTokens, 0)), Parameters: raw(spec.Parameters),
		Window: int(facts.ContextWindow), OutputLimit: int(facts.MaxOutputTokens), InputPrice: price.Input, OutputPrice: price.Output,
	}, nil
}

// helper is the one-link chain of a summarizer, judge or sanitizer.
func (p *pass) helper(spec *v1alpha1.Model) ([]plan.Model, error) {
	m, err := p.model(spec, nil)
	return []plan.Model{m}, err
}

// models holds a task back for a missing Secret on any link until it has started. From then on one working link is
// enough: the others fail as Unauthorized when they are tried, and the chain goes on.
func (p *pass) models(first *v1alpha1.Model, chainRef *v1alpha1.Ref) (plan.Chain, error) {
	chain, err := p.chainOf(first, chainRef)
	if err == nil || !p.started {
		return chain, err
	}
	p.forgiving, p.anyKey = true, false
	defer func() { p.forgiving = false }()
	if forgiven, stillErr := p.chainOf(first, chainRef); stillErr == nil && p.anyKey {
		return forgiven, nil
	}
	return chain, err
}

func (p *pass) chainOf(first *v1alpha1.Model, chainRef *v1alpha1.Ref) (chain plan.Chain, err error) {
	if first != nil {
		if chain.Live, err = p.helper(first); err != nil {
			return chain, err
		}
	}
	if chainRef == nil {
		return chain, nil
	}
	object, err := p.get[v1alpha1.FallbackChain](chainRef.Name)
	if err != nil {
		return chain, err
	}
	err = p.addModels(&chain, object)
	return chain, within(err, "FallbackChain %q", chainRef.Name)
}

func (p *pass) addModels(chain *plan.Chain, object *v1alpha1.FallbackChain) (err error) {
	if len(chain.Live) == 0 && len(object.Spec.Links) > 0 && object.Spec.Links[0].Model != nil && len(object.Spec.Links[0].Faults) > 0 {
		return invalid("links[0]: the first model comes after no fault, so it cannot have faults")
	}
	chain.StandIns, err = p.links(object, "prompt task", func(link *v1alpha1.Link, policy *resilience.Policy) (int, error) {
		if link.Model == nil {
			return 0, invalid("a tool link belongs in a Tool's chain, not in a task's")
		}
		m, err := p.model(link.Model, policy)
		if err != nil {
			return 0, err
		}
		m.After = classes(link.Faults)
		switch i := slices.IndexFunc(chain.Live, func(earlier plan.Model) bool { return earlier.ID == m.ID }); {
		case i < 0:
			chain.Live = append(chain.Live, m)
		case !sameCall(&chain.Live[i], &m), !covers(chain.Live[i].After, m.After):
			m.ID += fmt.Sprintf("#%d", len(chain.Live))
			chain.Live = append(chain.Live, m)
		case policy != nil:
			// A chain often starts with the model that its tasks name too.
			chain.Live[i].Policy = *policy
		}
		return len(chain.Live), nil
	}, len(chain.Live))
	return err
}

func sameCall(a, b *plan.Model) bool {
	return ptr.Equal(a.Temperature, b.Temperature) && a.MaxOutputTokens == b.MaxOutputTokens && bytes.Equal(a.Parameters, b.Parameters)
}
