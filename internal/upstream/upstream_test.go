package upstream_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/secret"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/upstream"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mcpserver"
)

type oneSecret struct {
	client.Reader
	secret *corev1.Secret
}

func (s oneSecret) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	s.secret.DeepCopyInto(into.(*corev1.Secret))
	return nil
}

var _ = Describe("A Provider's clients", func() {
	var registry *upstream.Registry
	BeforeEach(func() {
		registry = &upstream.Registry{Rules: outbound.Rules{AllowLoopback: true}, Clock: clock.RealClock{}}
	})
	provide := func(protocol v1alpha1.Protocol, handler http.Handler, query string) *v1alpha1.Provider {
		server := httptest.NewServer(handler)
		DeferCleanup(server.Close)
		return &v1alpha1.Provider{
			Namespace: "one", Name: "provider",
			Spec: v1alpha1.ProviderSpec{Protocol: protocol, URL: v1alpha1.URL(server.URL + query)},
		}
	}

	It("share no session with its twin in another namespace", func(ctx SpecContext) {
		server := mcpserver.New(mcpserver.Options{Revision: "2025-11-25"}, mcpserver.Tool{Name: "get"})
		DeferCleanup(server.Close)
		one := provide(v1alpha1.ProtocolMCP, server, "")
		two := one.DeepCopy()
		two.Namespace = "two"

		for _, provider := range []*v1alpha1.Provider{one, two, one} {
			Expect(registry.Of(provider).Tools.Send(ctx, tool.Request{MCP: &tool.MCPRequest{Name: "get", Arguments: []byte("{}")}})).Error().NotTo(HaveOccurred())
		}

		Expect(server.Sessions()).To(Equal(2))
	})

	It("keep a credential out of a health check's fault", func(ctx SpecContext) {
		provider := provide(v1alpha1.ProtocolHTTP, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Request-Id", r.FormValue("key"))
			http.Error(w, r.FormValue("key"), http.StatusBadGateway)
		}), "?key=sk-hush-0123456789")

		Expect(fault.From(registry.Of(provider).Probe(ctx, "/health"))).To(And(HaveField("Message", "[redacted]"), HaveField("RequestID", "[redacted]")))
	})

	It("send a rotated key as soon as their revision shows it", func(ctx SpecContext) {
		sent := make(chan string, 2)
		provider := provide(v1alpha1.ProtocolHTTP, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			sent <- r.Header.Get("Authorization")
		}), "")
		provider.Spec.Auth = &v1alpha1.Auth{SecretKeyRef: &v1alpha1.KeyRef{Name: "key", Key: "key"}}
		key := &corev1.Secret{
			Namespace: "one", Name: "key", Labels: map[string]string{v1alpha1.CredentialsLabel: "true"},
			Data: map[string][]byte{"key": []byte("the-old-key")},
		}
		now := clocktesting.NewFakeClock(time.Now())
		registry.Secrets, registry.Clock = secret.NewStore(oneSecret{secret: key}, now), now
		clients := registry.Of(provider)
		before := clients.Revision(ctx)
		Expect(clients.Probe(ctx, "/")).To(Succeed())
		key.Data["key"], key.ResourceVersion = []byte("the-new-key"), "2"
		now.Step(time.Second)

		Expect(clients.Revision(ctx)).NotTo(Equal(before))

		Expect(clients.Probe(ctx, "/")).To(Succeed())
		Expect([]string{<-sent, <-sent}).To(HaveExactElements("Bearer the-old-key", "Bearer the-new-key"))
	})

	It("keep an escaped slash in an address that has something unescaped too", func(ctx SpecContext) {
		asked := make(chan string, 1)
		provider := provide(v1alpha1.ProtocolHTTP, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			asked <- r.RequestURI
		}), "/team%2Fcafé")

		Expect(registry.Of(provider).Probe(ctx, "/a%2Fb c")).To(Succeed())

		Expect(asked).To(Receive(Equal("/team%2Fcaf%C3%A9/a%2Fb%20c")))
	})

	It("send Anthropic the Provider's beta features beside their own", func(ctx SpecContext) {
		server := llm.New(llm.Config{Record: true}, llm.Always(llm.Say("Done.")))
		provider := provide(v1alpha1.ProtocolAnthropic, server, "")
		provider.Spec.Headers = map[string]v1alpha1.HeaderValue{"anthropic-beta": "fast-mode-2026-02-01"}

		Expect(registry.Of(provider).Models.Generate(ctx, &model.Request{Model: "claude-opus-5-5"})).Error().NotTo(HaveOccurred())

		Expect(server.Requests()[0].Header.Get("Anthropic-Beta")).To(Equal("fast-mode-2026-02-01,thinking-binding-controls-2026-08-01"))
	})
})
