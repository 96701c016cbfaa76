package install_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/status"
	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A task from Git", Ordered, ContinueOnFailure, func() {
	var w *harness.World
	BeforeAll(runOperator)
	BeforeEach(func() { w = cluster.NewWorld() })

	const refund = "agentRef: {name: refunder}, prompt: Refund A-1."
	manifest := func(metadata, spec string) string {
		return fmt.Sprintf("apiVersion: holdfast.dev/v1alpha1\nkind: AgentTask\nmetadata: {name: task, %s}\nspec: {%s}", metadata, spec)
	}
	apply := func(ctx SpecContext, manifest string, flags ...string) {
		GinkgoHelper()
		command := cluster.Kubectl(ctx, append([]string{"apply", "--namespace", w.Namespace, "--filename", "-"}, flags...)...)
		command.Stdin = strings.NewReader(manifest)
		harness.Output(command)
	}
	segments := func() ([]runtime.Object, error) {
		return deployed.List(cluster, w.Namespace, &v1alpha1.JournalSegmentList{})()
	}
	tasks := func() ([]runtime.Object, error) {
		return deployed.List(cluster, w.Namespace, &v1alpha1.AgentTaskList{})()
	}
	ofTask := HaveField("OwnerReferences", ContainElement(HaveField("Name", "task")))

	DescribeTable("runs once and keeps its decisions, however often it is applied", func(ctx SpecContext, flags []string) {
		books := w.Payments(payments.Options{})
		model := w.Model("llm", llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Say("Refunded.")))
		w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, approval: Always,
			inputSchema: {type: object, properties: {order: {type: string}}}`)
		spec, task := hello+", tools: [{toolRef: {name: refund}}]", w.Task("task")
		apply(ctx, manifest("", spec), flags...)
		question := task.Asks(journal.Approval)
		apply(ctx, manifest("", spec), flags...)
		task.Append(v1alpha1.Decision{ID: question.ID, Choice: v1alpha1.ChoiceApprove, By: "admin"})
		first := task.Succeeds()

		apply(ctx, manifest("", spec), flags...)
		// The operator has to answer this edit, so it has seen every apply by the time that it has.
		apply(ctx, manifest("labels: {commit: b}", spec+", ttlSecondsAfterFinished: 3600"), flags...)

		Expect(task.Succeeds().Checkpoint).To(Equal(first.Checkpoint))
		Expect(task.Object().Spec.Decisions).To(HaveLen(1))
		Expect(model.Count()).To(Equal(2))
		Expect(books.Refunds()).To(HaveLen(1))
	},
		Entry("client-side", []string{}),
		Entry("server-side", []string{"--server-side", "--force-conflicts", "--field-manager=kustomize-controller"}),
	)

	It("counts its TTL from the finish", func() {
		const ttl = 2 * time.Second
		hold := make(chan struct{})
		w.Model("llm", llm.Always(llm.Answer{Text: "Hello.", Hold: hold}))
		// The finalizer keeps a record of when it was deleted.
		w.Apply(manifest("finalizers: [example.com/keep]", hello+", ttlSecondsAfterFinished: 2"))
		task := w.Task("task")
		Eventually(time.Since).WithArguments(task.Object().CreationTimestamp.Time).Should(BeNumerically(">", ttl))
		close(hold)

		Eventually(task.Object).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		deleted := task.Object()
		Expect(deleted.Status.Phase).To(Equal(v1alpha1.PhaseSucceeded))
		Expect(deleted.DeletionTimestamp.Time).To(BeTemporally(">=", status.FinishedAt(deleted).Add(ttl)))
	})

	DescribeTable("loses its journal and children to its TTL, and stays", func(ctx SpecContext, tracking string) {
		model, _ := deployed.Refunder(w, nil)
		tracked, task := manifest(tracking, refund+", ttlSecondsAfterFinished: 0"), w.Task("task")
		w.Apply(tracked)
		task.Succeeds()
		Eventually(task.Status).Should(HaveField("Checkpoint.Pruned", BeTrue()))
		Expect(segments()).NotTo(ContainElement(ofTask))
		Eventually(tasks).Should(ConsistOf(HaveField("Name", "task")))

		calls := model.Count()
		apply(ctx, tracked, "--server-side")
		task.Edit("ttlSecondsAfterFinished: 1")
		Expect(task.Succeeds()).To(And(HaveField("Output", "Refunded."), HaveField("Checkpoint.Tail", BeEmpty())))
		expectHealth(read(w, "AgentTask", "task"), kstatus.CurrentStatus, "Healthy", "Completed")
		Expect(model.Count()).To(Equal(calls))
	},
		Entry("under a Flux Kustomization", "labels: {kustomize.toolkit.fluxcd.io/name: tasks}"),
		Entry("under a Flux HelmRelease", "labels: {helm.toolkit.fluxcd.io/name: tasks}"),
		Entry("under Argo CD's annotation", `annotations: {argocd.argoproj.io/tracking-id: "app:holdfast.dev/AgentTask:ns/task"}`),
		Entry("under Argo CD's label", "labels: {app.kubernetes.io/instance: app}"),
	)

	It("takes its segments and children with it when it is deleted, and leaves its Receipts", func(ctx SpecContext) {
		runControllers("garbage-collector-controller")
		deployed.Refunder(w, nil)
		task := w.Run("task", refund)
		task.Succeeds()
		Expect(tasks()).To(HaveLen(2))
		Expect(segments()).To(ContainElements(ofTask, Not(ofTask)))

		Expect(cluster.Client.Delete(ctx, task.Object())).To(Succeed())

		Eventually(tasks).Should(BeEmpty())
		Eventually(segments).Should(BeEmpty())
		Expect(deployed.List(cluster, w.Namespace, &v1alpha1.ReceiptList{})()).To(HaveLen(1))
	})
})
