package effects_test

import (
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Compensation", func() {
	twoRefundsThen := func(last llm.Answer) { model.SetAnswer(llm.Script(refundOf("A-1"), refundOf("A-2"), last)) }

	It("undoes a failed task's writes newest first, each once, and frees their keys", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.ReverseRefund, After: mishap.Drop})
		twoRefundsThen(llm.Fail(llm.InvalidRequest))
		refundTool(perOrder + ", " + undone)

		status := w.Run("task", refunds).Fails("InvalidRequest")

		Expect(status.Message).To(HaveSuffix("Writes undone: 2."))
		undos, made := books.Requests(payments.ReverseRefund), books.Refunds()
		Expect(undos).To(HaveExactElements(
			HaveField("Target", ContainSubstring(made[1].ID)), undos[0], HaveField("Target", ContainSubstring(made[0].ID))))
		Expect(made).To(HaveEach(HaveField("Reversed", true)))
		Expect(receipts()).To(HaveEach(HaveField("Spec.State", v1alpha1.ReceiptReleased)))
	})

	It("undoes a write as it was frozen, although its Tools are gone", func(ctx SpecContext) {
		twoRefundsThen(llm.Fail(llm.Hang))
		refundTool(undone)
		task := w.Run("task", refunds)
		Eventually(model.Count).Should(Equal(3))
		Expect(w.Kubectl(ctx, "-n", w.Namespace, "delete", "tools", "--all").Run()).To(Succeed())

		task.Edit("cancel: true")

		task.Reaches(v1alpha1.PhaseCancelled)
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true), HaveField("Reversed", true)))
	})

	It("takes an undo that fails to a person", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.ReverseRefund, Times: 2, Before: mishap.Fail(http.StatusBadRequest)})
		twoRefundsThen(llm.Fail(llm.InvalidRequest))
		refundTool(undone)
		task := w.Run("task", refunds)

		first := task.Asks(journal.CompensationFailed)
		Expect(first.Fault).To(ContainSubstring("400"))
		task.Decide(first, v1alpha1.ChoiceResend)
		task.Decide(asksAfter(task, first, journal.CompensationFailed), v1alpha1.ChoiceContinue)

		task.Fails(agent.ReasonCompensationFailed)
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true), HaveField("Reversed", false)))
	})

	It("asks before it undoes a write that another task relies on", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), llm.Fail(llm.Hang)))
		refundTool(perOrder + ", " + undone)
		sender := w.Run("sender", refunds)
		Eventually(model.Count).Should(Equal(2))
		replayer := w.Run("replayer", refunds)
		Eventually(model.Count).Should(Equal(4))

		replayer.Edit("cancel: true")
		replayer.Reaches(v1alpha1.PhaseCancelled)
		sender.Edit("cancel: true")

		sender.Decide(sender.Asks(journal.CompensationFailed), v1alpha1.ChoiceDeny)
		sender.Reaches(v1alpha1.PhaseCancelled)
		Expect(books.Refunds()).To(ConsistOf(HaveField("Reversed", false)))
	})

	It("does not take an earlier task's undo for its own", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), llm.Fail(llm.InvalidRequest)))
		var voided atomic.Int32
		w.Provide("voids", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { voided.Add(1) }))
		w.Put("Tool", "void", `providerRef: {name: voids}, http: {method: POST}, idempotency: {key: args.order}`)
		refundTool(`compensate: {toolRef: {name: void}}`)
		w.Run("first", refunds).Fails("InvalidRequest")

		second := w.Run("second", refunds)
		second.Decide(second.Asks(journal.Repeat), v1alpha1.ChoiceApprove)

		Expect(second.Fails("InvalidRequest").Message).To(HaveSuffix("Writes undone: 1."))
		Expect(voided.Load()).To(BeEquivalentTo(2))
	})

	It("asks before a limit undoes writes, and goes on when the limit is raised", func() {
		twoRefundsThen(done)
		refundTool(undone)
		task := w.Run("task", refunds+`, limits: {steps: 1}`)
		question := task.Asks(journal.Exhausted)

		task.Edit("limits: {steps: 5}")
		task.Decide(question, v1alpha1.ChoiceContinue)

		task.Succeeds()
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", false), HaveField("Reversed", false)))
	})
})
