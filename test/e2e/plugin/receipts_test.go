package plugin_test

import (
	"context"
	"strconv"
	"time"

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

var _ = Describe("An open Receipt", func() {
	var (
		books   *payments.Server
		model   *llm.Provider
		holder  harness.Task
		receipt v1alpha1.Receipt
		name    string
	)
	inbox := func() string { return holdfast("inbox").succeeds() }
	BeforeEach(func(ctx context.Context) {
		books, model = shop(businessKey), w.Model("llm", refunder())
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Drop})
		holder = w.Run("holder", ask+useTools)
		holder.Asks(journal.OutcomeUnknown)
		var receipts v1alpha1.ReceiptList
		Expect(w.Client.List(ctx, &receipts, client.InNamespace(w.Namespace))).To(Succeed())
		receipt, name = receipts.Items[0], "receipt/"+receipts.Items[0].Name
	})

	It("is its holder's to settle, and a person's once that is gone", func(ctx context.Context) {
		Expect(inbox()).NotTo(ContainSubstring(receipt.Name))
		Expect(holdfast("resolve", name, "Released").fails(1)).To(ContainSubstring("still holds"))

		Expect(w.Client.Delete(ctx, holder.Object())).To(Succeed())
		Eventually(inbox).Should(ContainSubstring("its task holder is gone"))
		Expect(holdfast("resolve", name, "Applied").fails(2)).To(ContainSubstring("needs --result"))
		as(user("decider", "holdfast-decide"), "resolve", name, "Applied", "--result", `{"id":"by-hand"}`).succeeds()

		w.Run("later", ask+useTools).Succeeds()
		Expect(books.Refunds()).To(BeEmpty())
		Expect(model.Requests()[model.Count()-1].Last().Text).To(ContainSubstring("by-hand"))
		Expect(w.Get(receipt.Name, &receipt)).To(Succeed())
		Expect(receipt.Spec.Replayed).To(BeTrue(), "a holder that comes back must ask before it undoes the write")
		Expect(holdfast("resolve", name, "Released").fails(1)).To(ContainSubstring("nothing to settle"))
	})

	It("is not released until the call of a holder that is gone has had time to land", func(ctx context.Context) {
		Expect(w.Client.Delete(ctx, holder.Object())).To(Succeed())

		Expect(holdfast("resolve", name, "Released").fails(1)).To(MatchRegexp(`may still reach the server; look there again in \d`))

		Expect(w.Get(receipt.Name, &receipt)).To(Succeed())
		Expect(receipt.Spec.State).To(Equal(v1alpha1.ReceiptClaimed))
		Expect(receipt.Annotations).To(HaveKey("holdfast.dev/abandoned-at"))
		receipt.Annotations["holdfast.dev/abandoned-at"] = time.Now().Add(-time.Hour).Format(time.RFC3339)
		Expect(w.Client.Update(ctx, &receipt)).To(Succeed())
		holdfast("resolve", name, "Released").succeeds()
	})

	It("is released for longer than the server keeps its key, after its holder finished unsure", func() {
		holdfast("resolve", "holder", "Abort").succeeds()
		holder.Fails("OutcomeUnknown")
		Expect(holdfast("retry", "holder").fails(1)).To(ContainSubstring("outcome is not known"))
		Eventually(inbox).Should(ContainSubstring("its task holder ended as Failed"))

		holdfast("resolve", name, "released", "-m", "not in the books").succeeds()

		Expect(w.Get(receipt.Name, &receipt)).To(Succeed())
		Expect(receipt.Spec.Expires.Sub(receipt.Spec.RecordedAt.Time)).To(Equal(24 * time.Hour))
		Expect(receipt.Labels).To(Equal(map[string]string{
			v1alpha1.ReceiptStateLabel: "Released", v1alpha1.ReceiptExpiresLabel: strconv.FormatInt(receipt.Spec.Expires.Unix(), 10),
		}))
		w.Run("later", ask+useTools).Succeeds()
		Expect(books.Refunds()).To(HaveLen(1))
	})

	It("cannot be settled against its holder's journal", func(ctx context.Context) {
		holdfast("resolve", "holder", "Resend").succeeds()
		holder.Succeeds()
		Expect(w.Get(receipt.Name, &receipt)).To(Succeed())
		receipt.Spec.State = v1alpha1.ReceiptClaimed
		Expect(w.Client.Update(ctx, &receipt)).To(Succeed())

		Expect(holdfast("resolve", name, "Released").fails(1)).To(ContainSubstring("should be Applied"))

		By("nor as applied in a round for which its holder sent nothing")
		receipt.Spec.Round++
		Expect(w.Client.Update(ctx, &receipt)).To(Succeed())

		Expect(holdfast("resolve", name, "Applied", "--result", "{}").fails(1)).To(ContainSubstring("should be Released"))
	})
})
