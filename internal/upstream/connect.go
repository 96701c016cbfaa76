package upstream

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/anthropic"
	"holdfast.dev/holdfast/internal/model/gemini"
	"holdfast.dev/holdfast/internal/model/openai"
	"holdfast.dev/holdfast/internal/model/responses"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool/httptool"
	"holdfast.dev/holdfast/internal/tool/mcptool"
)

// protocol is where a protocol is served by default, how it takes a key, and its adapter if it serves models.
type protocol struct {
	url      string
	key      outbound.Header
	newModel func(outbound.Source, model.Options) model.Client
}

var bearer = outbound.Header{Name: "Authorization", Value: "Bearer "}

var protocols = map[v1alpha1.Protocol]protocol{
	v1alpha1.ProtocolOpenAI:          {openai.DefaultURL, bearer, openai.New},
	v1alpha1.ProtocolOpenAIResponses: {responses.DefaultURL, bearer, responses.New},
	v1alpha1.ProtocolAnthropic:       {anthropic.DefaultURL, outbound.Header{Name: "X-Api-Key"}, anthropic.New},
	v1alpha1.ProtocolGemini:          {gemini.DefaultURL, outbound.Header{Name: "X-Goog-Api-Key"}, gemini.New},
	v1alpha1.ProtocolHTTP:            {key: bearer},
	v1alpha1.ProtocolMCP:             {key: bearer},
}

// connection is the part of a Provider that its clients are made from.
type connection struct {
	Protocol       v1alpha1.Protocol
	Config         outbound.Config
	Stream         bool
	MaxTokensField string
}

func connectionOf(provider *v1alpha1.Provider) connection {
	spec, defaults := &provider.Spec, protocols[provider.Spec.Protocol]
	config := outbound.Config{Namespace: provider.Namespace, CABundle: spec.CABundle}
	if spec.URLFrom != nil {
		config.URLFrom = secretKey(spec.URLFrom.SecretKeyRef)
	} else {
		config.URL = cmp.Or(string(spec.URL), defaults.url)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Headers)) {
		value := string(spec.Headers[name])
		if spec.Protocol == v1alpha1.ProtocolAnthropic && strings.EqualFold(name, anthropic.BetaHeader) {
			value += "," + anthropic.BindingBeta // A Provider's header replaces the adapter's.
		}
		config.Headers = append(config.Headers, outbound.Header{Name: name, Value: value})
	}
	auth := ptr.Deref(spec.Auth, v1alpha1.Auth{})
	if auth.SecretKeyRef != nil {
		defaults.key.Secret = secretKey(*auth.SecretKeyRef)
		config.Headers = append(config.Headers, defaults.key)
	}
	for _, header := range auth.Headers {
		config.Headers = append(config.Headers, outbound.Header{
			Name: string(header.Name), Value: string(header.Prefix), Secret: secretKey(header.SecretKeyRef),
		})
	}
	if grant := auth.OAuth2; grant != nil {
		config.OAuth2 = &outbound.OAuth2{
			TokenURL: string(grant.TokenURL), ClientID: grant.ClientID, ClientSecret: *secretKey(grant.ClientSecretRef), Scopes: grant.Scopes,
		}
	}
	return connection{Protocol: spec.Protocol, Config: config, Stream: ptr.Deref(spec.Stream, true), MaxTokensField: string(spec.MaxTokensField)}
}

func secretKey(ref v1alpha1.KeyRef) *outbound.SecretKey {
	return &outbound.SecretKey{Name: ref.Name, Key: ref.Key}
}

// secretNames lists the Secrets that a connection reads.
func (c *connection) secretNames() []string {
	keys := []*outbound.SecretKey{c.Config.URLFrom}
	for _, header := range c.Config.Headers {
		keys = append(keys, header.Secret)
	}
	if c.Config.OAuth2 != nil {
		keys = append(keys, &c.Config.OAuth2.ClientSecret)
	}
	var names []string
	for _, key := range keys {
		if key != nil && !slices.Contains(names, key.Name) {
			names = append(names, key.Name)
		}
	}
	return names
}

func (r *Registry) connect(key types.NamespacedName, c connection) *Upstream {
	u := &Upstream{registry: r, key: key, connection: c}
	c.Config.Redactor = r.redactorOf(key.Namespace)
	if u.endpoint, u.broken = outbound.NewEndpoint(c.Config, r.Rules, r.Secrets, r.Clock); u.broken != nil {
		return u
	}
	switch c.Protocol {
	case v1alpha1.ProtocolHTTP:
		u.Tools = httptool.New(u.endpoint, r.Clock)
	case v1alpha1.ProtocolMCP:
		u.mcp = mcptool.New(u.endpoint, r.Clock)
		u.Tools = u.mcp
	default:
		u.Models = protocols[c.Protocol].newModel(u.endpoint, model.Options{Stream: c.Stream, MaxTokensField: c.MaxTokensField, Clock: r.Clock})
	}
	return u
}
