package effects_test

import (
	"context"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

func receipts() []v1alpha1.Receipt {
	GinkgoHelper()
	var list v1alpha1.ReceiptList
	Expect(w.Client.List(context.Background(), &list, client.InNamespace(w.Namespace))).To(Succeed())
	return list.Items
}

var _ = Describe("A business key", func() {
	It("lets one of many racing tasks write, and replays its result to the others", func() {
		refundTool(`idempotency: {key: args.order}`)
		model.SetAnswer(func(r *llm.Request) llm.Answer {
			if r.Turn() == 0 {
				return refundOf("A-1")
			}
			return llm.Say(r.Last().Text)
		})
		var tasks []harness.Task
		for i := range 12 {
			tasks = append(tasks, w.Run(fmt.Sprint("task-", i), refunds))
		}

		replays := 0
		for _, task := range tasks {
			status := task.Succeeds()
			Expect(status.Output).To(ContainSubstring(books.Refunds()[0].ID))
			if status.Degraded {
				replays++
				Expect(status.Output).To(ContainSubstring("replay"))
			}
		}
		Expect(replays).To(Equal(len(tasks) - 1))
		Expect(sends()).To(HaveLen(1))
		Expect(receipts()).To(ConsistOf(And(
			HaveField("Spec.State", v1alpha1.ReceiptApplied), HaveField("Spec.Key", "A-1"), HaveField("OwnerReferences", BeEmpty()))))
	})

	It("asks a person when it comes back with other arguments", func() {
		refundTool(perOrder)
		w.Run("first", refunds).Succeeds()
		model.SetAnswer(llm.Script(llm.Use("refund", `{"order":"A-1","cents":5}`), done))

		second := w.Run("second", refunds)

		question := second.Asks(journal.Repeat)
		Expect(sends()).To(HaveLen(1))
		second.Decide(question, v1alpha1.ChoiceApprove)
		second.Succeeds()
		Expect(books.Refunds()).To(HaveLen(2))
	})

	It("is free again after a refusal, under a new key on the wire", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Fail(http.StatusPaymentRequired)})
		refundTool(perOrder)
		w.Run("first", refunds).Succeeds()
		Expect(receipts()).To(ConsistOf(HaveField("Spec.State", v1alpha1.ReceiptReleased)))

		w.Run("second", refunds).Succeeds()

		Expect(books.Refunds()).To(HaveLen(1))
		Expect(sends()[1].Key).NotTo(Equal(sends()[0].Key))
	})

	It("is forgotten after its ttl", func() {
		refundTool(`idempotency: {key: args.order, ttl: 1ms}`)
		w.Run("first", refunds).Succeeds()

		w.Run("second", refunds).Succeeds()

		Expect(books.Refunds()).To(HaveLen(2))
	})

	DescribeTable("asks a person when its holder", func(ctx context.Context, deleted bool, says string) {
		books.Mishaps.Add(loseReply)
		// A waiter lets the holder's timeout pass before it asks.
		w.Put("RetryPolicy", "brief", `timeout: 10s`)
		refundTool(`idempotency: {key: args.order}, retryPolicyRef: {name: brief}`)
		holder := w.Run("holder", refunds)
		open := holder.Asks(journal.OutcomeUnknown)
		waiter := w.Run("waiter", refunds)

		if deleted {
			Expect(w.Client.Delete(ctx, holder.Object())).To(Succeed())
		} else {
			holder.Decide(open, v1alpha1.ChoiceAbort)
		}

		question := waiter.Asks(journal.OutcomeUnknown)
		Expect(question.Summary).To(ContainSubstring(says))
		waiter.Decide(question, v1alpha1.ChoiceMarkDone)
		waiter.Succeeds()
		Expect(sends()).To(HaveLen(1))
		Expect(receipts()).To(ConsistOf(HaveField("Spec.State", v1alpha1.ReceiptApplied)))
	},
		Entry("is gone", true, "is gone"),
		Entry("is unsure", false, "without knowing the outcome"),
	)
})

var _ = Describe("A model that asks again", func() {
	It("gets a replay for the same call in other words", func() {
		model.SetAnswer(llm.Script(llm.Use("refund", `{"order":"A-1","cents":10}`), llm.Use("refund", `{ "cents": 10.0, "order": "A-1" }`), done))
		refundTool(keyed)

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeTrue())

		Expect(told()).To(And(ContainSubstring("replay"), ContainSubstring(books.Refunds()[0].ID)))
		Expect(sends()).To(HaveLen(1))
	})

	It("needs a person if other writes came between", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), refundOf("A-2"), refundOf("A-1"), done))
		refundTool(keyed)
		task := w.Run("task", refunds)

		task.Decide(task.Asks(journal.Repeat), v1alpha1.ChoiceDeny)

		task.Succeeds()
		Expect(sends()).To(HaveLen(2))
	})
})
