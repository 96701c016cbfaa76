package install_test

import (
	"net/http"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

const argoPatch = "config/gitops/argocd-cm.patch.yaml"

// argoHealth runs the shipped script as Argo CD does by default: without Lua's string library.
func argoHealth(object *unstructured.Unstructured) (status, message string) {
	GinkgoHelper()
	var patch struct{ Data map[string]string }
	Expect(yaml.Unmarshal(harness.Must(os.ReadFile(deployed.Path(argoPatch))), &patch)).To(Succeed())
	vm := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer vm.Close()
	lua.OpenBase(vm)
	vm.SetGlobal("obj", toLua(vm, object.Object))
	Expect(vm.DoString(patch.Data["resource.customizations.health.holdfast.dev_"+object.GetKind()])).To(Succeed())
	health := vm.Get(-1)
	return vm.GetField(health, "status").String(), vm.GetField(health, "message").String()
}

func toLua(vm *lua.LState, value any) lua.LValue {
	table := vm.NewTable()
	switch value := value.(type) {
	case nil:
		return lua.LNil
	case bool:
		return lua.LBool(value)
	case int64:
		return lua.LNumber(value)
	case float64:
		return lua.LNumber(value)
	case string:
		return lua.LString(value)
	case []any:
		for _, item := range value {
			table.Append(toLua(vm, item))
		}
	case map[string]any:
		for key, item := range value {
			table.RawSetString(key, toLua(vm, item))
		}
	}
	return table
}

func expectHealth(object *unstructured.Unstructured, flux kstatus.Status, argo, saying string) {
	GinkgoHelper()
	Expect(harness.Must(kstatus.Compute(object)).Status).To(Equal(flux), "%v", object.Object["status"])
	status, message := argoHealth(object)
	Expect(status).To(Equal(argo), "%v", object.Object["status"])
	Expect(message).To(ContainSubstring(saying))
}

var _ = Describe("Health, as kstatus and Argo CD read it", func() {
	var w *harness.World
	var configKinds map[string]string
	BeforeEach(func() {
		w = cluster.NewWorld()
		configKinds = map[string]string{
			"Agent":         "model: {providerRef: {name: llm}, name: sim}",
			"FallbackChain": "links: [{model: {providerRef: {name: llm}, name: sim}}]",
			"Provider":      "protocol: HTTP, auth: {secretKeyRef: {name: token, key: key}}, url: " + w.Serve(http.NotFoundHandler()),
			"RetryPolicy":   "maxAttempts: 2",
			"Tool":          "providerRef: {name: payments}, http: {method: GET, path: /orders}, inputSchema: {type: object}",
		}
	})

	It("is in progress until an operator has looked", func() {
		expectHealth(read(w, "AgentTask", w.Run("it", hello).Name), kstatus.InProgressStatus, "Progressing", "Holdfast operator")
		for kind, spec := range configKinds {
			w.Put(kind, "it", spec)
			expectHealth(read(w, kind, "it"), kstatus.InProgressStatus, "Progressing", "Holdfast operator")
		}
	})

	It("gets to Argo CD by a patch that keeps its other settings", func() {
		cluster.MustKubectl("create", "configmap", "argocd-cm", "--namespace", w.Namespace, "--from-literal=url=kept")
		Expect(cluster.MustKubectl("patch", "configmap", "argocd-cm", "--namespace", w.Namespace, "--patch-file", deployed.Path(argoPatch), "-o", "yaml")).
			To(And(ContainSubstring("url: kept"), ContainSubstring("holdfast.dev_Tool: |")))
	})

	Context("with an operator", Ordered, ContinueOnFailure, func() {
		BeforeAll(runOperator)

		expectPhase := func(task harness.Task, phase v1alpha1.Phase, flux kstatus.Status, argo, saying string) {
			GinkgoHelper()
			task.Reaches(phase)
			expectHealth(read(w, "AgentTask", task.Name), flux, argo, saying)
		}

		It("follows a task to success, and stays there after an edit", func() {
			task := w.Run("task", hello)
			expectPhase(task, v1alpha1.PhasePending, kstatus.InProgressStatus, "Progressing", "llm")
			hold := make(chan struct{})
			w.Model("llm", llm.Always(llm.Answer{Text: "Hello.", Hold: hold}))
			expectPhase(task, v1alpha1.PhaseRunning, kstatus.InProgressStatus, "Progressing", "")
			close(hold)
			expectPhase(task, v1alpha1.PhaseSucceeded, kstatus.CurrentStatus, "Healthy", "Completed")
			task.Edit("ttlSecondsAfterFinished: 3600")
			expectPhase(task, v1alpha1.PhaseSucceeded, kstatus.CurrentStatus, "Healthy", "Completed")
		})

		It("follows a task that waits, is suspended and is cancelled", func() {
			w.Model("llm", llm.Always(llm.Fail(llm.QuotaExhausted)))
			task := w.Run("task", hello)
			expectPhase(task, v1alpha1.PhaseWaiting, kstatus.InProgressStatus, "Progressing", "llm")
			task.Edit("suspend: true")
			expectPhase(task, v1alpha1.PhaseSuspended, kstatus.InProgressStatus, "Suspended", "Suspended")
			task.Edit("cancel: true")
			expectPhase(task, v1alpha1.PhaseCancelled, kstatus.FailedStatus, "Degraded", "Cancelled")
		})

		It("follows a task that asks, undoes its write and fails", func() {
			hold := make(chan struct{})
			w.Payments(payments.Options{})
			w.Provide("slow", v1alpha1.ProtocolHTTP, heldUntil(hold))
			w.Model("llm", llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Fail(llm.InvalidRequest)))
			w.Put("Tool", "undo", "providerRef: {name: slow}, http: {method: POST, path: /undo}, inputSchema: {type: object}")
			w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, approval: Always,
				inputSchema: {type: object, properties: {order: {type: string}}}, compensate: {toolRef: {name: undo}, args: "{}"}`)
			task := w.Run("task", hello+", tools: [{toolRef: {name: refund}}]")
			expectPhase(task, v1alpha1.PhaseNeedsDecision, kstatus.InProgressStatus, "Suspended", "Approval")
			task.Append(v1alpha1.Decision{ID: task.Asks(journal.Approval).ID, Choice: v1alpha1.ChoiceApprove, By: "admin"})
			expectPhase(task, v1alpha1.PhaseCompensating, kstatus.InProgressStatus, "Progressing", "")
			close(hold)
			expectPhase(task, v1alpha1.PhaseFailed, kstatus.FailedStatus, "Degraded", "InvalidRequest")
		})

		It("says so when a success is degraded", func() {
			w.Model("llm", llm.Always(llm.Fail(llm.QuotaExhausted)))
			w.Model("spare", llm.Always(llm.Say("Hello.")))
			w.Put("FallbackChain", "spare", "links: [{model: {providerRef: {name: spare}, name: sim}}]")
			task := w.Run("task", hello+", fallbackChainRef: {name: spare}")
			expectPhase(task, v1alpha1.PhaseSucceeded, kstatus.CurrentStatus, "Healthy", "degraded")
		})

		It("waits for what configuration refers to", func() {
			for kind, spec := range configKinds {
				if w.Put(kind, "it", spec); kind != "RetryPolicy" {
					expectHealth(settled(w, kind, "it"), kstatus.InProgressStatus, "Progressing", ": ")
				}
			}
			w.Secret("token", "not-a-real-token")
			w.Model("llm", llm.Always(llm.Say("Hello.")))
			w.Payments(payments.Options{})
			for kind := range configKinds {
				cluster.MustKubectl("wait", "--namespace", w.Namespace, "--for=condition=Ready", "--timeout=1m", kind+"/it")
				expectHealth(read(w, kind, "it"), kstatus.CurrentStatus, "Healthy", "Ready")
			}
			Eventually(w.Get).WithArguments("llm", &v1alpha1.ProviderHealth{}).Should(Succeed())
			Expect(kstatus.Compute(settled(w, "ProviderHealth", "llm"))).To(HaveField("Status", kstatus.CurrentStatus))

			w.Put("Tool", "it", configKinds["Tool"]+", expect: '1 +'")
			expectHealth(settled(w, "Tool", "it"), kstatus.InProgressStatus, "Degraded", "InvalidConfiguration")
		})
	})
})

func heldUntil(hold <-chan struct{}) http.HandlerFunc {
	return func(_ http.ResponseWriter, request *http.Request) {
		select {
		case <-hold:
		case <-request.Context().Done():
		}
	}
}
