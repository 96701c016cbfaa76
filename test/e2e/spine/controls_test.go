package spine_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Limits, cancel and suspend", func() {
	var w *harness.World
	var books *payments.Server
	BeforeEach(func() {
		w = cluster.NewWorld()
		books = w.Payments(payments.Options{})
		w.Put("Tool", "get-order", harness.GetOrder)
		w.Put("Tool", "refund", harness.Refund)
	})

	It("fails at the step limit", func() {
		model := w.Model("llm", func(r *llm.Request) llm.Answer {
			return llm.Use("get-order", fmt.Sprintf(`{"order":"B-%d"}`, r.Turn()))
		})

		status := w.Run("task", ask+useTools+`, limits: {steps: 4}`).Fails(agent.ReasonStepLimit)

		Expect(status.Usage.Steps).To(BeEquivalentTo(4))
		Expect(model.Count()).To(Equal(4))
	})

	DescribeTable("gives up a call that hangs at a time limit", func(limit, reason string) {
		w.Model("llm", llm.Always(llm.Fail(llm.Hang)))

		w.Run("task", ask+`, limits: {%s}`, limit).Fails(reason)
	},
		Entry("activeTime", "activeTime: 300ms", agent.ReasonActiveTimeLimit),
		Entry("deadline", "deadline: 2s", agent.ReasonDeadlineExceeded),
	)

	It("cancels a call of a model at once", func() {
		model := w.Model("llm", llm.Always(llm.Fail(llm.Hang)))
		task := w.Run("task", ask)
		Eventually(model.Count).Should(Equal(1))

		task.Edit("cancel: true")

		Expect(task.Reaches(v1alpha1.PhaseCancelled).Reason).To(Equal(agent.ReasonCancelled))
	})

	DescribeTable("never aborts a write in flight", func(edit string, phase v1alpha1.Phase) {
		gate := mishap.NewGate()
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: gate.Hold})
		model := w.Model("llm", llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Say("Done.")))
		task := w.Run("task", ask+useTools)
		Eventually(gate.Arrived()).Should(BeClosed())

		task.Edit(edit)
		// Nothing shows that a task in mid-write has heard of an edit, but a later task comes by the same watch.
		w.Run("later", ask+`, suspend: true`).Reaches(v1alpha1.PhaseSuspended)
		Consistently(task.Status, "300ms").Should(HaveField("Phase", v1alpha1.PhaseRunning))
		gate.Release()

		task.Reaches(phase)
		Expect(task.Facts[*journal.Concluded]()).To(ConsistOf(HaveField("Outcome", journal.Applied)))
		Expect(books.Refunds()).To(HaveLen(1))
		Expect(model.Count()).To(Equal(1))
	},
		Entry("for a cancel", "cancel: true", v1alpha1.PhaseCancelled),
		Entry("for a suspend", "suspend: true", v1alpha1.PhaseSuspended),
	)

	It("holds a suspended task without an owner, and goes on when it is resumed", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")))
		task := w.Run("task", ask+`, suspend: true`)
		task.Parks(v1alpha1.PhaseSuspended)
		Expect(model.Count()).To(BeZero())

		task.Edit("suspend: false")

		task.Succeeds()
	})

	It("never changes the phase of a finished task, and keeps its observedGeneration current", func() {
		w.Model("llm", llm.Always(llm.Say("Done.")))
		task := w.Run("task", ask)
		task.Succeeds()

		task.Edit("cancel: true")

		Expect(task.Succeeds().ObservedGeneration).To(BeEquivalentTo(2))
	})

	It("stops a deleted task, and runs a new one of the same name afresh", func(ctx context.Context) {
		model := w.Model("llm", llm.Sequence(llm.Fail(llm.Hang), llm.Say("Second.")))
		task := w.Run("task", ask)
		first := task.Reaches(v1alpha1.PhaseRunning)
		Eventually(model.Count).Should(Equal(1))

		Expect(w.Client.Delete(ctx, task.Object())).To(Succeed())
		second := w.Run("task", ask).Succeeds()

		Expect(second.Output).To(Equal("Second."))
		Expect(second.Checkpoint.RunID).NotTo(Equal(first.Checkpoint.RunID))
	})
})
