package deployed

import (
	"context"
	"crypto/rand"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

// Refunder sets up the Agent "refunder". It refunds an order under a business key, and has the Agent "clerk" file that.
// Both have journals too long for a status, and clerk answers once hold is closed.
func Refunder(w *harness.World, hold <-chan struct{}) (*llm.Provider, *payments.Server) {
	GinkgoHelper()
	var noise strings.Builder
	for noise.Len() < 32<<10 {
		noise.WriteString(rand.Text())
	}
	books := w.Payments(payments.Options{Keys: true})
	w.Secret("llm", "sk-not-a-real-key")
	parent := llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Use("clerk", `{"brief":"File it."}`), llm.Say("Refunded."))
	model := w.Model("llm", func(request *llm.Request) llm.Answer {
		if request.Model == "clerk" {
			return llm.Answer{Text: "Filed.", Hold: hold}
		}
		return parent(request)
	}, "auth: {secretKeyRef: {name: llm, key: key}}")
	w.Put("RetryPolicy", "patient", "maxAttempts: 5")
	w.Put("FallbackChain", "models", "links: [{model: {providerRef: {name: llm}, name: sim}}]")
	w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds},
		inputSchema: {type: object, properties: {order: {type: string}}}, idempotency: {header: Idempotency-Key, key: args.order}`)
	w.Put("Agent", "clerk", "instructions: %q, model: {providerRef: {name: llm}, name: clerk}", &noise)
	w.Put("Agent", "refunder", `instructions: %q, fallbackChainRef: {name: models}, retryPolicyRef: {name: patient},
		tools: [{toolRef: {name: refund}}, {agentRef: {name: clerk}}]`, &noise)
	return model, books
}

// List returns a function for Eventually that lists objects in a namespace.
func List(c *harness.Cluster, namespace string, list client.ObjectList) func() ([]runtime.Object, error) {
	return func() ([]runtime.Object, error) {
		if err := c.Client.List(context.Background(), list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
		return meta.ExtractList(list)
	}
}

// ExpectGone waits for an object to be deleted.
func ExpectGone(w *harness.World, name string, object client.Object) {
	GinkgoHelper()
	Eventually(w.Get).WithArguments(name, object).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}

// UseEveryPermission has the installed operator, which must not be running, do all that its roles are for.
func (i *Install) UseEveryPermission(w *harness.World) {
	ctx, hold := context.Background(), make(chan struct{})
	leases := List(i.Cluster, i.Namespace, &coordinationv1.LeaseList{})
	forgetLeases := func() {
		Expect(i.Client.DeleteAllOf(ctx, &coordinationv1.Lease{}, client.InNamespace(i.Namespace))).To(Succeed())
	}
	forgetLeases()

	By("reading a Secret and a ConfigMap, and making a Receipt, segments and a child")
	model, books := Refunder(w, hold)
	w.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: prompts}, data: {refund: Refund A-1.}}`)
	w.Put("ProviderHealth", "llm", "providerRef: {name: llm}")
	pod := i.Start()
	task := w.Run("refund", "agentRef: {name: refunder}, promptFrom: {configMapKeyRef: {name: prompts, key: refund}}")
	awaitsChild := func(status v1alpha1.AgentTaskStatus) bool { return status.Reason == "WaitingForChild" }
	task.Until(awaitsChild)
	Eventually(List(w.Cluster, w.Namespace, &v1alpha1.AgentTaskList{})).Should(ContainElement(
		HaveField("Status.Checkpoint", And(Not(BeNil()), HaveField("Owner", Not(BeEmpty()))))))
	Expect(model.Requests()[0].Prompt()).To(Equal("Refund A-1."))
	Expect(List(w.Cluster, w.Namespace, &v1alpha1.ReceiptList{})()).To(ConsistOf(HaveField("Spec.State", v1alpha1.ReceiptApplied)))

	By("taking over after a crash, and sweeping an expired Receipt")
	pod.Crash()
	forgetLeases()
	w.Apply(`{kind: Receipt, metadata: {name: old, labels: {holdfast.dev/state: Applied, holdfast.dev/expires: "1"}},
  spec: {state: Applied, recordedAt: "1970-01-01T00:00:00Z", expires: "1970-01-01T00:00:01Z"}}`)
	pod = i.Start("--old-journal-url=file://" + GinkgoT().TempDir()) // With a bucket, it reads its own Namespace.
	ExpectGone(w, "old", &v1alpha1.Receipt{})

	By("passing a cancellation on to a child")
	cancelled := w.Run("cancelled", "agentRef: {name: refunder}, prompt: Refund A-1.")
	cancelled.Until(awaitsChild)
	cancelled.Edit("cancel: true")
	cancelled.Reaches(v1alpha1.PhaseCancelled)
	close(hold)
	Expect(task.Succeeds().Checkpoint.Head).NotTo(BeEmpty())
	Expect(books.Refunds()).To(HaveLen(1))

	By("applying TTLs")
	w.MustKubectl("label", "--namespace", w.Namespace, "agenttask/refund", "kustomize.toolkit.fluxcd.io/name=tasks")
	task.Edit("ttlSecondsAfterFinished: 0")
	cancelled.Edit("ttlSecondsAfterFinished: 0")
	Eventually(task.Status).Should(HaveField("Checkpoint.Pruned", BeTrue()))
	ExpectGone(w, "cancelled", &v1alpha1.AgentTask{})

	i.expectReporting(w)
	i.ExpectServing(pod)

	By("renewing its Lease, and giving it up")
	first := harness.Must(leases())[0].DeepCopyObject()
	Eventually(leases).Should(ConsistOf(Not(Equal(first))))
	pod.Stop()
	Expect(leases()).To(BeEmpty())
}

func (i *Install) expectReporting(w *harness.World) {
	By("reporting on configuration and breakers")
	w.MustKubectl("wait", "--namespace", w.Namespace, "--for=condition=Ready", "--timeout=1m",
		"agent/refunder", "fallbackchain/models", "provider/llm", "retrypolicy/patient", "tool/refund")
	adopted := &v1alpha1.ProviderHealth{}
	Expect(w.Get("llm", adopted)).To(Succeed())
	Expect(adopted.OwnerReferences).To(HaveLen(1))

	w.Model("down", llm.Always(llm.Fail(llm.QuotaExhausted)))
	w.Run("doomed", "prompt: Hi., model: {providerRef: {name: down}, name: sim}")
	Eventually(List(w.Cluster, w.Namespace, &eventsv1.EventList{})).Should(ContainElement(HaveField("Reason", "BreakerOpen")))
}
