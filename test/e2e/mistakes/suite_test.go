package mistakes_test

import (
	"fmt"
	"net/http"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

func TestMistakes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Recovering from the model's own mistakes")
}

var (
	cluster *harness.Cluster
	w       *harness.World
)

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	cluster.Operator.Config.Wrap(agentEvents.wrap)
	cluster.Operator.Config.Wrap(toolEvents.wrap)
})

var _ = BeforeEach(func() { w = cluster.NewWorld() })

// withOperator is a container whose specs share an operator. There is none for the suite, as some specs crash theirs.
func withOperator(text string, body func()) bool {
	return Describe(text, Offset(1), Ordered, ContinueOnFailure, func() {
		BeforeAll(func() { cluster.RunOperator() })
		body()
	})
}

const (
	ask     = `prompt: Do the job., model: {providerRef: {name: llm}, name: sim}`
	byOrder = `inputSchema: {type: object, properties: {order: {type: string}}, required: [order]}`
	priced  = `models: [{name: sim, price: {input: 1000, output: 1000}}]`

	useOrders = `, tools: [{toolRef: {name: get-order}}, {toolRef: {name: refund}}]`
	usePages  = `, tools: [{toolRef: {name: page}}]`
)

func on(provider string) string {
	return fmt.Sprintf(`model: {providerRef: {name: %s}, name: sim}`, provider)
}

// shop provides the tools get-order and refund, which can be undone.
func shop() *payments.Server {
	books := w.Payments(payments.Options{Keys: true})
	w.Put("Tool", "get-order", `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"}, `+byOrder)
	w.Put("Tool", "reverse", `providerRef: {name: payments}, http: {method: POST, path: "/refunds/{id}/reverse"},
		inputSchema: {type: object, properties: {id: {type: string}}, required: [id]}`)
	w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, `+byOrder+`,
		idempotency: {header: Idempotency-Key, key: args.order}, compensate: {toolRef: {name: reverse}, args: '{"id": result.id}'}`)
	return books
}

// library provides the tool page.
func library(content func(number string) string) {
	w.Provide("library", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = out.Write([]byte(content(r.URL.Query().Get("number"))))
	}))
	w.Put("Tool", "page", `providerRef: {name: library}, http: {method: GET, path: /pages},
		inputSchema: {type: object, properties: {number: {type: integer}}}`)
}

func numbered(number string) string { return "page " + number }

// readOn asks for one page after another, without end.
func readOn(r *llm.Request) llm.Answer {
	return llm.Use("page", fmt.Sprintf(`{"number":%d}`, r.Turn()+1))
}

// held keeps an answer back until it is released, or its client leaves.
func held(answer llm.Answer) (_ llm.Answer, release func()) {
	gate := make(chan struct{})
	answer.Hold = gate
	return answer, func() { close(gate) }
}

func lastRequest(model *llm.Provider) *llm.Request {
	requests := model.Requests()
	return requests[len(requests)-1]
}

func waitsFor(task harness.Task, reason string) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return task.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Reason == reason })
}

func tasks() []v1alpha1.AgentTask {
	GinkgoHelper()
	var list v1alpha1.AgentTaskList
	Expect(w.Client.List(GinkgoT().Context(), &list, client.InNamespace(w.Namespace))).To(Succeed())
	return list.Items
}

// childOf waits until the task has a child, and expects it to have no other.
func childOf(parent harness.Task) harness.Task {
	GinkgoHelper()
	var names []string
	Eventually(func() []string {
		names = nil
		for _, task := range tasks() {
			if len(task.OwnerReferences) > 0 && task.OwnerReferences[0].Name == parent.Name {
				names = append(names, task.Name)
			}
		}
		return names
	}).Should(HaveLen(1))
	return w.Task(names[0])
}
