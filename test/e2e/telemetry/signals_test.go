package telemetry_test

import (
	"context"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	. "github.com/onsi/gomega/gstruct"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("An operator without an exporter", Ordered, func() {
	var (
		o  operator
		w  *harness.World
		ns string
	)
	BeforeAll(func() { o = start(nil) })
	BeforeEach(func() {
		w = cluster.NewWorld()
		ns = "namespace=" + w.Namespace
		w.Put("RetryPolicy", "quick", `backoff: {initial: 10ms, jitter: None}`)
	})
	const quick = `retryPolicyRef: {name: quick}`
	events := func() (reasons []string) {
		var list corev1.EventList
		Expect(w.Client.List(context.Background(), &list, client.InNamespace(w.Namespace), client.MatchingFields{"involvedObject.name": "task"})).To(Succeed())
		for _, event := range list.Items {
			reasons = append(reasons, event.Type+" "+event.Reason)
		}
		return reasons
	}

	It("accounts for a task with a retried write, and for nothing twice when it is resumed", func() {
		books := w.Payments(payments.Options{Keys: true}, quick)
		books.Mishaps.Add(mishap.Rule{Operation: "POST /refunds", After: mishap.Fail(http.StatusBadGateway)})
		w.Model("llm", llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Use("refund", `{"order":"A-1","cents":1200}`), llm.Say("Refunded.")))
		w.Put("Tool", "get-order", harness.GetOrder)
		w.Put("Tool", "refund", refund)

		usage := w.Run("task", ask+useTools).Succeeds().Usage

		Eventually(o.metric("tasks_finished_total", ns, "phase=Succeeded")).Should(Equal(1.0))
		Expect(o.metric("tokens_total", ns, "type=input")()).To(BeEquivalentTo(usage.InputTokens))
		Expect(o.metric("calls_total", ns)()).To(Equal(5.0))
		Expect(o.metric("attempts_total", ns)()).To(Equal(6.0))
		Expect(o.metric("retries_total", ns, "target=refund", "helped=true")()).To(Equal(1.0))
		Expect(o.metric("checkpoint_barrier_duration_seconds_count")()).To(Equal(2.0))
		Expect(o.metric("checkpoint_writes_total", "object=status", "result=ok")()).To(BeNumerically(">=", 3))
		Expect(o.metric("checkpoint_bytes_total", "object=status")()).To(BeNumerically(">", 1000))
		Eventually(o.lines("Retrying")).Should(ConsistOf(MatchKeys(IgnoreExtras, Keys{
			"key": Equal(books.Requests("POST /refunds")[0].Key), "class": Equal("ServerError"), "delay": Equal("10ms"),
		})))
		Eventually(events).Should(ContainElement("Normal Succeeded"))
		Expect(string(o.Err.Contents())).NotTo(MatchRegexp("Refund order|Refunded"))

		again := w.Run("again", ask+useTools+`, resumeFrom: {taskRef: {name: task}, step: 2}`).Succeeds().Usage
		Expect(o.metric("tokens_total", ns, "type=input")()).To(BeEquivalentTo(usage.InputTokens + again.InputTokens))
		Expect(o.metric("calls_total", ns)()).To(Equal(6.0))
	})

	It("counts an unknown fault, and logs the response without the credential", func() {
		w.Secret("key", "the-credential")
		w.Model("llm", llm.Sequence(llm.Answer{Response: &llm.Response{
			Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}, "X-Request-Id": {"req-7"}},
			Body: `{"error":{"code":"zx81","message":"Gremlins ate the-credential"}}`,
		}}, llm.Say("Done.")), quick, `stream: false, auth: {secretKeyRef: {name: key, key: key}}`)

		w.Run("task", ask).Succeeds()

		Expect(o.metric("faults_total", ns, "provider=llm", "class=Unknown")()).To(Equal(1.0))
		Eventually(o.lines("Retrying")).Should(ContainElement(MatchKeys(IgnoreExtras, Keys{
			"class": Equal("Unknown"), "link": Equal("llm/sim"), "statusCode": Equal(200.0), "requestID": Equal("req-7"),
			"detail": MatchRegexp(`application/json.*zx81.*Gremlins`),
		})))
		Expect(string(o.Err.Contents())).NotTo(ContainSubstring("the-credential"))
	})

	It("shows a trip and a fallback, and forgets the breaker with its Provider", func() {
		w.Model("llm", llm.Always(llm.Fail(llm.QuotaExhausted)), `breaker: {cooldown: 1h}`)
		w.Model("spare", llm.Always(llm.Say("Done.")))
		w.Put("FallbackChain", "models", `links: [{model: {providerRef: {name: spare}, name: sim}}]`)
		w.AwaitConfig()

		w.Run("task", ask+`, fallbackChainRef: {name: models}`).Succeeds()

		Eventually(o.metric("tasks_finished_total", ns, "degraded=true")).Should(Equal(1.0))
		Expect(o.metric("fallbacks_total", ns, "level=1")()).To(Equal(1.0))
		Eventually(o.metric("breaker_state", ns, "provider=llm", "target=sim")).Should(Equal(2.0))
		Expect(o.metric("breaker_trips_total", ns)()).To(Equal(1.0))
		Eventually(events).Should(ConsistOf("Warning Fallback", "Normal Succeeded"))

		Expect(w.Client.DeleteAllOf(context.Background(), &v1alpha1.Provider{}, client.InNamespace(w.Namespace))).To(Succeed())
		Eventually(func() string {
			// As the garbage collector would, also for one that comes back before the operator hears of its Provider's end.
			Expect(w.Client.DeleteAllOf(context.Background(), &v1alpha1.ProviderHealth{}, client.InNamespace(w.Namespace))).To(Succeed())
			return get("http://" + o.address + "/metrics")
		}).ShouldNot(MatchRegexp(`holdfast_breaker_\w+\{namespace=%q`, w.Namespace))
	})
})

var _ = It("An operator logs content, logs more and serves profiles when it is asked to", func() {
	profiler := harness.FreeAddress()
	o, w := start(nil, "--log-content", "--log-level=debug", "--pprof-bind-address="+profiler), cluster.NewWorld()
	w.Secret("key", "the-credential")
	w.Model("llm", llm.Always(llm.Say("Told ann@example.com about the-credential.")), `auth: {secretKeyRef: {name: key, key: key}}`)

	w.Run("task", ask).Succeeds()

	Eventually(o.lines("Content")).Should(HaveExactElements(
		HaveKeyWithValue("text", "Refund order A-1."), HaveKeyWithValue("text", "Told [redacted] about [redacted].")))
	Expect(o.lines("An attempt succeeded")()).To(ConsistOf(HaveKeyWithValue("level", "DEBUG")))
	Expect(string(o.Err.Contents())).NotTo(ContainSubstring("the-credential"))
	Expect(get("http://" + profiler + "/debug/pprof/")).To(ContainSubstring("goroutine"))
})
