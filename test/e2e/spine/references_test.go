package spine_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

func pendingOn(task harness.Task, what string) {
	GinkgoHelper()
	task.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Phase == v1alpha1.PhasePending && harness.Must(ContainSubstring(what).Match(status.Message))
	})
}

var _ = Describe("References", func() {
	var w *harness.World
	BeforeEach(func() { w = cluster.NewWorld() })

	It("names each missing object in turn, and starts when the last appears", func() {
		task := w.Run("task", ask+`, tools: [{toolRef: {name: get-order}}]`)
		pendingOn(task, `Tool "get-order" does not exist`)
		w.Put("Tool", "get-order", harness.GetOrder)
		pendingOn(task, `Provider "payments" does not exist`)
		w.Payments(payments.Options{})
		pendingOn(task, `Provider "llm" does not exist`)
		model := w.Model("llm", llm.Always(llm.Say("Hello.")), `auth: {secretKeyRef: {name: llm-key, key: key}}`)
		pendingOn(task, `Secret "llm-key" does not exist`)
		w.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: llm-key}, stringData: {key: sk-0123456789}}`)
		pendingOn(task, "lacks the label "+v1alpha1.CredentialsLabel)
		Expect(model.Count()).To(BeZero())

		w.Secret("llm-key", "sk-0123456789\n")

		task.Succeeds()
		Expect(model.Requests()[0].Header.Get("Authorization")).To(Equal("Bearer sk-0123456789"))
	})

	It("wakes a task with more tools than status can list, for the last of them and for its Agent", func() {
		w.Payments(payments.Options{})
		w.Model("llm", llm.Always(llm.Say("Hello.")))
		tools := make([]string, 20)
		name := func(i int) string { return fmt.Sprintf("t%0249d", i) }
		for i := range tools {
			tools[i] = "{toolRef: {name: " + name(i) + "}}"
			if i < len(tools)-1 {
				w.Put("Tool", name(i), harness.GetOrder)
			}
		}
		agent := `tools: [` + strings.Join(tools, ", ") + `], suspend: `
		w.Put("Agent", "crowded", agent+"true")
		task := w.Run("task", ask+`, agentRef: {name: crowded}`)
		task.Reaches(v1alpha1.PhaseSuspended)

		w.Put("Agent", "crowded", agent+"false")
		pendingOn(task, name(len(tools)-1))
		Expect(len(task.Parks(v1alpha1.PhasePending).Checkpoint.Wake.Objects)).To(BeNumerically("<", len(tools)))
		w.Put("Tool", name(len(tools)-1), harness.GetOrder)

		task.Succeeds()
	})

	It("names the cause when YAML has turned a key or a choice into a boolean", func() {
		w.Payments(payments.Options{})
		w.Model("llm", llm.Always(llm.Say("Hello.")))
		w.Put("Tool", "count", `providerRef: {name: payments}, http: {method: GET}, inputSchema: {type: object, properties: {n: {type: integer}}}`)

		pendingOn(w.Run("tool", ask+`, tools: [{toolRef: {name: count}}]`), "inputSchema: it has a key named true or false")
		pendingOn(w.Run("schema", ask+`, output: {schema: {properties: {on: {type: string}}}}`), "put such a key in quotes")
		pendingOn(w.Run("parameters", `prompt: Hi., model: {providerRef: {name: llm}, name: sim, parameters: {n: 1}}`), "put such a key in quotes")
		pendingOn(w.Run("input", ask+`, input: {x: 1, y: 2}`), "input: it has a key named true or false")
		pendingOn(w.Run("enum", ask+`, output: {schema: {properties: {ok: {type: string, enum: [yes, no]}}}}`), "put them in quotes")
	})

	It("does not reach into another namespace", func() {
		other := cluster.NewWorld()
		other.Model("llm", llm.Always(llm.Say("Theirs.")))

		pendingOn(w.Run("task", ask), `Provider "llm" does not exist`)
	})

	It("cancels a task that is still Pending", func() {
		task := w.Run("task", ask)
		pendingOn(task, "llm")

		task.Edit("cancel: true")

		task.Reaches(v1alpha1.PhaseCancelled)
	})
})
