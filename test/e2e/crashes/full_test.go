package crashes_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A full etcd", func() {
	It("holds a write back and is named in the log, and the task goes on when there is room", func(ctx context.Context) {
		operator, w := cluster.StartProcess(), cluster.NewWorld()
		books, filled := w.Payments(payments.Options{}), make(chan struct{})
		refund := llm.Use("refund", `{"order":"A-1"}`)
		refund.Hold = filled
		model := w.Model("llm", llm.Script(refund, llm.Say("Done.")))
		w.Put("Tool", "refund", harness.Refund)
		task := w.Run("task", ask+refunds)
		Eventually(model.Count).Should(Equal(1))

		Expect(cluster.FillEtcd(ctx)).To(Succeed())
		DeferCleanup(cluster.FreeEtcd)
		close(filled)

		Eventually(operator.Err).Should(gbytes.Say(`database space exceeded.*` + runner.ReasonStorageRefused))
		Expect(books.Refunds()).To(BeEmpty())

		Expect(cluster.FreeEtcd(ctx)).To(Succeed())
		Expect(task.Succeeds().Output).To(Equal("Done."))
		Expect(books.Refunds()).To(HaveLen(1))
	})
})
