package telemetry_test

import (
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("A task's trace", func() {
	var (
		w     *harness.World
		spans *collector
	)
	BeforeEach(func() { w, spans = cluster.NewWorld(), newCollector() })

	It("is one across a crash, and reaches its tools", func() {
		parents := make(chan string, 10)
		w.Provide("payments", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			parents <- request.Header.Get("Traceparent")
			fmt.Fprint(response, "{}")
		}))
		w.Model("llm", llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Use("refund", `{"order":"A-1"}`), llm.Say("Refunded.")))
		w.Put("Tool", "get-order", harness.GetOrder)
		w.Put("Tool", "refund", refund+`, approval: Always`)
		first := start(spans.environment)
		task := w.Run("task", ask+useTools)
		question := task.Asks(journal.Approval)
		read := spans.await("read")
		first.Crash()
		before := len(spans.all())

		second := start(spans.environment)
		task.Decide(question, "Approve")
		usage := task.Succeeds().Usage

		root := spans.await("invoke_agent")
		Expect(root.Parent).To(BeEmpty())
		Expect(root.Attributes).To(HaveKeyWithValue("gen_ai.usage.input_tokens", fmt.Sprint(usage.InputTokens)))
		Expect(spans.all()).To(HaveEach(HaveField("Trace", root.Trace)))
		Expect(read.Parent).To(Equal(root.ID))
		Expect(spans.await("chat sim").Attributes).To(SatisfyAll(
			HaveKeyWithValue("gen_ai.operation.name", "chat"), HaveKeyWithValue("gen_ai.request.model", "sim")))
		Expect(parents).To(Receive(Equal(fmt.Sprintf("00-%s-%s-01", root.Trace, read.ID))))
		Expect(parents).To(Receive(Equal(fmt.Sprintf("00-%s-%s-01", root.Trace, spans.await("execute_tool refund").Parent))))
		Expect(spans.all()[before:]).NotTo(ContainElement(HaveField("Name", "execute_tool get-order")))
		Expect(second.metric("attempts_total")()).To(Equal(2.0))
		Eventually(second.lines("The task finished")).Should(ConsistOf(HaveKeyWithValue("traceID", root.Trace)))
	})

	It("joins its caller's, and takes in its children", func() {
		const trace, caller = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
		start(spans.environment)
		w.Model("llm", func(request *llm.Request) llm.Answer {
			if len(request.Tools) > 0 && request.Turn() == 0 {
				return llm.Use("reviewer", `{"brief":"Review it."}`)
			}
			return llm.Say("Fine.")
		})
		w.Put("Agent", "reviewer", `model: {providerRef: {name: llm}, name: sim}`)
		w.Apply(fmt.Sprintf(`{kind: AgentTask, metadata: {name: task, annotations: {holdfast.dev/traceparent: 00-%s-%s-01}},
  spec: {%s, tools: [{agentRef: {name: reviewer}}]}}`, trace, caller, ask))

		w.Task("task").Succeeds()

		root, child := spans.await("invoke_agent"), spans.await("invoke_agent reviewer")
		Expect(root.Parent).To(Equal(caller))
		Expect(spans.all()).To(HaveEach(HaveField("Trace", trace)))
		Expect(spans.all()).To(ContainElement(SatisfyAll(HaveField("Name", "delegate"), HaveField("ID", child.Parent), HaveField("Parent", root.ID))))
	})
})
