package health_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/health"
)

var _ = Describe("A ProviderHealth's name", func() {
	name := func(provider string, protocol v1alpha1.Protocol, scope v1alpha1.BreakerScope, target string) string {
		return health.NewBoard(health.Options{}).Name(&v1alpha1.Provider{
			Name: provider,
			Spec: v1alpha1.ProviderSpec{Protocol: protocol, Breaker: &v1alpha1.Breaker{Scope: scope}},
		}, target)
	}

	It("follows the breaker's scope", func() {
		Expect(name("openai", v1alpha1.ProtocolOpenAI, "", "gpt-4.1")).To(Equal("openai.gpt-4.1"))
		Expect(name("openai", v1alpha1.ProtocolOpenAI, v1alpha1.ScopeProvider, "gpt-4.1")).To(Equal("openai"))
		Expect(name("payments", v1alpha1.ProtocolHTTP, "", "refund")).To(Equal("payments"))
		Expect(name("payments", v1alpha1.ProtocolMCP, v1alpha1.ScopeTool, "refund")).To(Equal("payments.refund"))
	})

	It("is legal and unique", func() {
		owners := map[string][2]string{}
		check := func(g Gomega, provider, target string) {
			got := name(provider, v1alpha1.ProtocolOpenAI, "", target)
			g.Expect(validation.IsDNS1123Subdomain(got)).To(BeEmpty(), got)
			if owner, taken := owners[got]; taken {
				g.Expect(owner).To(Equal([2]string{provider, target}))
			}
			owners[got] = [2]string{provider, target}
		}
		hashed := name("a", v1alpha1.ProtocolOpenAI, "", "B")
		for _, pair := range [][2]string{
			{"a", "b"}, {"a", "B"}, {"a.b", ""}, {"a.b", "c"}, {"a", "b.c"}, {hashed, ""}, {"a", "meta/Llama:70b"}, {"a", "模型"},
			{strings.Repeat("a", 253), strings.Repeat("b", 256)},
		} {
			check(Default, pair[0], pair[1])
		}
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			check(NewWithT(t), rapid.StringMatching(`a([-.]{0,1}[ab]){0,2}`).Draw(t, "provider"), rapid.StringN(0, 8, -1).Draw(t, "target"))
		})
	})
})
