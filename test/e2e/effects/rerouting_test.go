package effects_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A write with a tool link", func() {
	// Each spec applies its chain once: a task waits for a chain that is missing, but not for an edit of one.
	link := func(more string) {
		w.Put("FallbackChain", "refunds", `links: [{tool: {toolRef: {name: backup}}, %s}]`, more)
	}
	first := func(url, more string) {
		w.Put("Provider", "first", `protocol: HTTP, url: %q, %s`, url, more)
		w.Put("Tool", "refund", `providerRef: {name: first}, http: {method: POST}, fallbackChainRef: {name: refunds}, `+harness.ByOrder)
	}
	busyFor := func(seconds string) string {
		return w.Serve(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			mishap.Fail(http.StatusTooManyRequests, "Retry-After", seconds)(out)
		}))
	}
	BeforeEach(func() {
		w.Put("Tool", "backup", `providerRef: {name: payments}, http: {method: POST, path: /refunds}`)
	})

	It("takes a link for the fault that opened a breaker, without an attempt of its own", func() {
		link(`faults: [ConnectionFailed]`)
		first(nobody(), `retryPolicyRef: {name: quick}, breaker: {failures: 1}`)

		w.Run("opener", refunds).Succeeds()
		w.Run("task", refunds).Succeeds()

		Expect(books.Refunds()).To(HaveLen(2))
	})

	It("does not wait for longer than fallbackAfter", func() {
		link("")
		w.Put("RetryPolicy", "patient", `maxElapsed: 1h`)
		first(busyFor("600"), `retryPolicyRef: {name: patient}`)

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeTrue())
	})

	It("does not wait for a drained Provider", func() {
		link("")
		first(nobody(), `retryPolicyRef: {name: quick}`)
		Eventually(func() error { return w.Get("first", &v1alpha1.ProviderHealth{}) }).Should(Succeed())
		w.Put("ProviderHealth", "first", `override: {mode: Drain}`)
		w.Put("FallbackChain", "gauge", `links: [{tool: {toolRef: {name: refund}}}]`)
		Eventually(func() (v1alpha1.FallbackChainStatus, error) {
			var chain v1alpha1.FallbackChain
			err := w.Get("gauge", &chain)
			return chain.Status, err
		}).Should(HaveField("Links", ConsistOf(HaveField("State", BeEquivalentTo("Drained")))))

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeTrue())
	})

	It("fails the task if a rule says Fail", func() {
		link("")
		w.Put("RetryPolicy", "strict", `rules: [{faults: [ConnectionFailed], action: Fail}]`)
		first(nobody(), `retryPolicyRef: {name: strict}`)

		w.Run("task", refunds).Fails("ConnectionFailed")

		Expect(sends()).To(BeEmpty())
	})

	It("follows the link's own policy", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Fail(http.StatusTooManyRequests)})
		w.Put("RetryPolicy", "strict", `rules: [{faults: [RateLimited], action: Fail}]`)
		link(`retryPolicyRef: {name: strict}`)
		first(nobody(), `retryPolicyRef: {name: quick}`)

		w.Run("task", refunds).Fails("RateLimited")

		Expect(books.Refunds()).To(BeEmpty())
	})
})
