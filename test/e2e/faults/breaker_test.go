package faults_test

import (
	"net/http"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A breaker", func() {
	It("parks tasks without calls or writes, lets one probe through, and brings them all back", func() {
		provider := w.Model("llm", down, brittle)
		opener := w.Run("opener", ask("llm"))
		parks(opener, resilience.ReasonBreakerOpen)
		tasks := append(runMany(10, ask("llm")), opener)
		versions := func() (all []string) {
			for _, task := range tasks {
				all = append(all, task.Object().ResourceVersion)
			}
			return all
		}
		for _, task := range tasks {
			Expect(parks(task, resilience.ReasonBreakerOpen).Message).To(ContainSubstring("Overloaded"))
		}
		Consistently(versions, 1200*time.Millisecond, 400*time.Millisecond).Should(Equal(versions()))
		Expect(provider.Count()).To(Equal(1))

		By("a probe that fails opens it again")
		edit("llm", &v1alpha1.Provider{}, `headers: {X-Edit: first}`)
		Eventually(health("llm.sim")).Should(And(inState(v1alpha1.BreakerOpen), HaveField("Transitions", BeEquivalentTo(3))))
		Expect(provider.Count()).To(Equal(2))

		hold := make(chan struct{})
		provider.SetAnswer(llm.Always(llm.Answer{Text: "Done.", Hold: hold}))
		edit("llm", &v1alpha1.Provider{}, `headers: {X-Edit: second}`)
		Eventually(health("llm.sim")).Should(withCondition("BreakerHalfOpen", metav1.ConditionTrue, "HalfOpen"))
		Eventually(provider.Count).Should(Equal(3))
		Consistently(provider.Count, 300*time.Millisecond).Should(Equal(3))
		close(hold)
		allSucceed(tasks...)
		Eventually(health("llm.sim")).Should(inState(v1alpha1.BreakerClosed))
	})

	It("opens at once on a spent quota, and probes after its cooldown", func() {
		answer, gaps := timed(llm.Sequence(llm.Fail(llm.QuotaExhausted), llm.Say("Done.")))
		w.Model("llm", answer, `breaker: {cooldown: 1s, successes: 1}`)
		w.Run("task", ask("llm")).Succeeds()
		Expect(gaps()).To(ConsistOf(BeNumerically(">=", time.Second)))
		Eventually(health("llm.sim")).Should(And(inState(v1alpha1.BreakerClosed), HaveField("Transitions", BeEquivalentTo(3))))
	})

	DescribeTable("of models covers what its scope says", func(scope, breaker string, other v1alpha1.Phase) {
		w.Model("llm", func(r *llm.Request) llm.Answer {
			if r.Model == "sim" {
				return down(r)
			}
			return up(r)
		}, `breaker: {failures: 1, cooldown: 1h`+scope+`}`, policy("give-up", giveUp))
		w.Run("opener", ask("llm")).Fails("Overloaded")
		Eventually(health(breaker)).Should(inState(v1alpha1.BreakerOpen))
		w.Run("other", `prompt: Hello., model: {providerRef: {name: llm}, name: "meta/Llama:70b"}`).Reaches(other)
	},
		Entry("one model, by default", "", "llm.sim", v1alpha1.PhaseSucceeded),
		Entry("the Provider", ", scope: Provider", "llm", v1alpha1.PhaseFailed),
	)

	DescribeTable("of tools covers what its scope says", func(scope, breaker string, listings int) {
		books := w.Payments(payments.Options{}, `breaker: {failures: 1, cooldown: 1h`+scope+`}`)
		books.Mishaps.Add(mishap.Rule{Operation: payments.GetOrder, Before: mishap.Fail(503)})
		w.Put("Tool", "get-order", getOrder)
		w.Put("Tool", "list", `providerRef: {name: payments}, http: {method: GET, path: /refunds}`)
		w.Model("llm", llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Use("list", `{}`), llm.Say("Done.")))
		w.Run("task", ask("llm")+`, tools: [{toolRef: {name: get-order}}, {toolRef: {name: list}}]`).Succeeds()
		Eventually(health(breaker)).Should(inState(v1alpha1.BreakerOpen))
		Expect(books.Requests(payments.ListRefunds)).To(HaveLen(listings))
	},
		Entry("the Provider, by default", "", "payments", 0),
		Entry("one tool", ", scope: Tool", "payments.get-order", 1),
	)

	It("follows a health check, with no task calling", func() {
		var healthy atomic.Bool
		provider := llm.New(llm.Config{APIKey: "the-api-key"}, up)
		w.Secret("key", "the-api-key")
		w.Provide("llm", v1alpha1.ProtocolOpenAI, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if healthy.Load() {
				provider.ServeHTTP(rw, r)
			} else {
				rw.WriteHeader(http.StatusBadGateway)
			}
		}), brittle, `healthCheck: {path: /models, interval: 100ms}, auth: {secretKeyRef: {name: key, key: key}}`)
		Eventually(health("llm")).Should(And(inState(v1alpha1.BreakerOpen), HaveField("LastFault.Class", "ServerError")))
		task := w.Run("task", ask("llm"))
		Expect(parks(task, resilience.ReasonBreakerOpen).LastFault).To(BeNil(), "no call was made")

		healthy.Store(true)
		task.Succeeds()
		Eventually(health("llm")).Should(inState(v1alpha1.BreakerClosed))
	})

	It("is overruled by Force", func() {
		w.Model("llm", llm.Sequence(llm.Fail(llm.Overloaded), llm.Say("Done.")), brittle)
		task := w.Run("task", ask("llm"))
		parks(task, resilience.ReasonBreakerOpen)
		steer("llm.sim", `override: {mode: Force}`)
		task.Succeeds()
		Eventually(health("llm.sim")).Should(And(inState(v1alpha1.BreakerOpen), withCondition("Available", metav1.ConditionTrue, "Forced")))
	})

	It("admits nothing while its Provider is drained, which no policy takes for a fault", func() {
		provider := w.Model("llm", up, policy("give-up", giveUp))
		w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("llm"), model("backup"))
		steer("llm", `override: {mode: Drain}`)
		task := w.Run("waits", ask("llm"))
		parks(task, resilience.ReasonDrained)
		Expect(w.Run("moves-on", chained).Succeeds().ServedBy).To(Equal("backup/sim"))
		Eventually(chainStatus).Should(shows("backup/sim", "Drained", "Closed"))
		Expect(provider.Count()).To(BeZero())

		steer("llm", `override: {mode: Drain, until: %q}`, in(time.Second))
		task.Succeeds()
		Eventually(chainStatus).Should(shows("llm/sim", "Closed", "Closed"))
	})

	It("rehearses an outage in a drill, without a call", func() {
		provider := w.Model("llm", up, brittle)
		w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("llm"), model("backup"))
		steer("llm", `drill: {fault: Overloaded, until: %q}`, in(time.Hour))
		status := w.Run("task", chained).Succeeds()
		Expect(status.ServedBy).To(Equal("backup/sim"))
		Expect(status.LastFault.Message).To(ContainSubstring("drill"))
		Eventually(health("llm.sim")).Should(inState(v1alpha1.BreakerOpen))
		Expect(provider.Count()).To(BeZero())
	})
})
