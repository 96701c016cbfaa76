package spine_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("The loop", func() {
	var w *harness.World
	BeforeEach(func() { w = cluster.NewWorld() })

	DescribeTable("reads, writes once and answers", func(stream bool, encoding string) {
		books := w.Payments(payments.Options{Keys: true})
		model := w.Model("llm", llm.Script(
			llm.Use("get-order", `{"order":"A-1"}`), llm.Use("refund", `{"order":"A-1","cents":1200}`), llm.Say("Refunded."),
		), fmt.Sprint("stream: ", stream))
		w.Put("Tool", "get-order", harness.GetOrder)
		w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds, encoding: %s}, %s`, encoding, harness.ByOrder+keyed)

		status := w.Run("task", ask+useTools).Succeeds()

		Expect(status.Output).To(Equal("Refunded."))
		Expect(status.ServedBy).To(Equal("llm/sim"))
		Expect(status.Degraded).To(BeFalse())
		Expect(status.Usage.Steps).To(BeEquivalentTo(3))
		Expect(status.Usage.InputTokens).To(BeNumerically(">", 0))
		Expect(status.Checkpoint.Owner).To(BeEmpty())
		Expect(books.Refunds()).To(ConsistOf(HaveField("Cents", BeEquivalentTo(1200))))
		last := model.Requests()[2]
		Expect(last.Stream).To(Equal(stream))
		Expect(last.Results()).To(HaveExactElements(
			HaveField("Text", ContainSubstring(`"state":"paid"`)), HaveField("Text", ContainSubstring(books.Refunds()[0].ID))))
	},
		Entry("streamed, with a JSON body", true, "JSON"),
		Entry("not streamed, with a form", false, "Form"),
	)

	It("keeps an argument inside its path segment", func() {
		books := w.Payments(payments.Options{})
		model := w.Model("llm", llm.Script(llm.Use("get-order", `{"order":"A/1?x=1#é"}`), llm.Use("get-order", `{"order":"../refunds"}`), llm.Say("No such order.")))
		w.Put("Tool", "get-order", harness.GetOrder)

		w.Run("task", ask+`, tools: [{toolRef: {name: get-order}}]`).Succeeds()

		Expect(books.Requests("")).To(ConsistOf(HaveField("Target", "/orders/A%2F1%3Fx%3D1%23%C3%A9")))
		Expect(model.Requests()[2].Results()).To(HaveExactElements(
			HaveField("Text", ContainSubstring("HTTP 404")), HaveField("Text", ContainSubstring("nothing was sent"))))
	})

	It("runs the reads of a turn together, and its writes in order between them", func() {
		var mu sync.Mutex
		var order []string
		var bothReads sync.WaitGroup
		bothReads.Add(2)
		w.Provide("api", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/early") {
				bothReads.Done()
				bothReads.Wait()
				r.URL.Path = "/early"
			}
			mu.Lock()
			defer mu.Unlock()
			order = append(order, r.Method+" "+r.URL.Path)
		}))
		var calls []llm.Call
		for _, call := range [][2]string{{"get", "early1"}, {"get", "early2"}, {"post", "a"}, {"post", "b"}, {"get", "late"}} {
			calls = append(calls, llm.Call{Name: call[0], Arguments: fmt.Sprintf(`{"order":%q}`, call[1])})
		}
		w.Model("llm", llm.Script(llm.Answer{Calls: calls}, llm.Say("Done.")))
		w.Put("Tool", "get", `providerRef: {name: api}, http: {method: GET, path: "/{order}"}, `+harness.ByOrder)
		w.Put("Tool", "post", `providerRef: {name: api}, http: {method: POST, path: "/{order}"}, `+harness.ByOrder)

		w.Run("task", ask+`, tools: [{toolRef: {name: get}}, {toolRef: {name: post}}]`).Succeeds()

		mu.Lock()
		defer mu.Unlock()
		Expect(order).To(Equal([]string{"GET /early", "GET /early", "POST /a", "POST /b", "GET /late"}))
	})

	It("classifies a reply that cannot be parsed, and never takes it for an answer", func() {
		w.Model("llm", llm.Always(llm.Answer{Response: &llm.Response{Status: http.StatusOK, Body: `{"choices":[{"message":`}}), "stream: false")
		w.Put("RetryPolicy", "once", `maxAttempts: 1, whenExhausted: Fail`)

		status := w.Run("task", ask+`, retryPolicyRef: {name: once}`).Reaches(v1alpha1.PhaseFailed)

		Expect(status.Output).To(BeEmpty())
		Expect(status.LastFault.Class).To(BeElementOf("ServerError", "ConnectionFailed"))
		Expect(status.Reason).To(Equal(status.LastFault.Class))
	})

	It("works with kubectl wait, and shows its columns", func(ctx context.Context) {
		w.Model("llm", llm.Always(llm.Say("你好 👋")))
		task := w.Run("task", ask)

		Expect(w.Kubectl(ctx, "-n", w.Namespace, "wait", "--for=condition=Ready", "--timeout=60s", "at/task").Run()).To(Succeed())

		Expect(task.Status().Output).To(Equal("你好 👋"))
		table := harness.Must(w.Kubectl(ctx, "-n", w.Namespace, "get", "agenttasks", "--field-selector=status.phase=Succeeded").Output())
		Expect(string(table)).To(MatchRegexp(`task +Succeeded +Completed +1 +llm/sim`))
	})
})
