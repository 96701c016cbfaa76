package crashes_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A restored task", func() {
	var (
		w     *harness.World
		books *payments.Server
		stop  func()
	)
	BeforeEach(func() {
		stop, w = cluster.RunOperator(), cluster.NewWorld()
		books = w.Payments(payments.Options{})
		w.Model("llm", llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Say("Done.")))
		w.Put("Tool", "refund", harness.Refund+`, approval: Always`)
	})

	It("waits for a person as Velero brings it back, and does not use an old approval again", func(ctx context.Context) {
		task := w.Run("task", ask+refunds)
		approval := task.Asks(journal.Approval)
		backup := task.Object()
		task.Decide(approval, v1alpha1.ChoiceApprove)
		task.Succeeds()
		restored := &v1alpha1.AgentTask{
			Namespace: w.Namespace, Name: "task", Labels: map[string]string{"velero.io/restore-name": "nightly"},
			Spec: task.Object().Spec,
		}
		Expect(w.Client.Delete(ctx, task.Object())).To(Succeed())

		By("holding it while it has no checkpoint")
		Expect(w.Client.Create(ctx, restored)).To(Succeed())
		first := task.Asks(journal.WasRestored)

		By("holding it again when its status is patched in")
		patched := restored.DeepCopy()
		patched.Status = backup.Status
		Expect(w.Client.Status().Patch(ctx, patched, client.MergeFrom(restored))).To(Succeed())
		second := task.Asks(journal.WasRestored)
		Expect(second.ID).NotTo(Equal(first.ID))
		Expect(task.Status().Checkpoint.RunID).To(Equal(backup.Status.Checkpoint.RunID))

		task.Decide(second, v1alpha1.ChoiceContinue)
		Expect(task.Asks(journal.Approval).ID).NotTo(Equal(approval.ID))
		Expect(books.Refunds()).To(HaveLen(1))
	})

	It("waits for a person after --restored if it can write, and only then", func() {
		writer, reader := w.Run("writer", ask+refunds), w.Run("reader", ask+`, suspend: true`)
		approval := writer.Asks(journal.Approval)
		reader.Reaches(v1alpha1.PhaseSuspended)
		stop()
		writer.Decide(approval, v1alpha1.ChoiceApprove)
		reader.Edit("suspend: false")

		cluster.RunOperator(func(o *operator.Options) { o.Restored = true })

		reader.Succeeds()
		question := writer.Asks(journal.WasRestored)
		Expect(meta.IsStatusConditionTrue(writer.Status().Conditions, v1alpha1.ConditionDecisionIgnored)).To(BeTrue())
		writer.Decide(question, v1alpha1.ChoiceAbort)
		writer.Fails(agent.ReasonRestored)
		Expect(books.Refunds()).To(BeEmpty())
	})
})
