package crashes_test

import (
	"fmt"
	"net/http"
	"syscall"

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

// midWrite is a task whose refund has reached a gate at the payment server.
type midWrite struct {
	harness.Task
	books *payments.Server
	model *llm.Provider
	gate  *mishap.Gate
}

// startRefund holds the refund after it is booked, or with !booked before it is, and then it is lost. The model asks
// for another amount each time, so that a turn that is redone shows in the books.
func startRefund(guards string, booked bool) midWrite {
	GinkgoHelper()
	w := cluster.NewWorld()
	m := midWrite{books: w.Payments(payments.Options{Keys: true}), gate: mishap.NewGate()}
	DeferCleanup(m.gate.Release)
	rule := mishap.Rule{Operation: payments.CreateRefund, After: m.gate.Hold}
	if !booked {
		rule = mishap.Rule{Operation: payments.CreateRefund, Before: func(out http.ResponseWriter) bool { return m.gate.Hold(out) && mishap.Drop(out) }}
	}
	m.books.Mishaps.Add(rule)
	m.model = w.Model("llm", func(r *llm.Request) llm.Answer {
		if r.Turn() == 0 {
			return llm.Use("refund", fmt.Sprintf(`{"order":"A-1","cents":%d}`, r.Number))
		}
		return llm.Say(r.Last().Text)
	})
	w.Put("RetryPolicy", "brief", `timeout: 5s`)
	w.Put("Tool", "find", `providerRef: {name: payments}, http: {method: GET, path: /refunds}, `+harness.ByOrder)
	w.Put("Tool", "refund", harness.Refund+`, settle: 100ms, retryPolicyRef: {name: brief}`+guards)
	m.Task = w.Run("task", ask+refunds)
	return m
}

const verified = `, verify: {toolRef: {name: find}, args: '{"order": args.order}', expect: 'size(result.data) > 0', result: 'result.data[0]'}`

var _ = Describe("kill -9 during writes", func() {
	It("finishes each kind of write as its tool allows, and never twice", func() {
		operator := cluster.StartProcess()
		withKey, landed, lost, bare := startRefund(keyed, true), startRefund(verified, true), startRefund(verified, false), startRefund("", true)
		all := []midWrite{withKey, landed, lost, bare}
		for _, m := range all {
			Eventually(m.gate.Arrived()).Should(BeClosed())
		}

		operator.Crash()
		for _, m := range all {
			m.gate.Release()
		}
		cluster.StartProcess()

		By("sending a keyed write again, with the same key and bytes")
		Expect(withKey.Succeeds().Output).To(ContainSubstring(withKey.books.Refunds()[0].ID))
		requests := withKey.books.Requests(payments.CreateRefund)
		Expect(requests).To(HaveLen(2))
		Expect(requests[1]).To(Equal(requests[0]))

		By("looking a write up, and sending it again only if it is absent")
		Expect(landed.Succeeds().Output).To(ContainSubstring(landed.books.Refunds()[0].ID))
		Expect(landed.books.Requests(payments.CreateRefund)).To(HaveLen(1))
		lost.Succeeds()
		Expect(lost.books.Requests(payments.CreateRefund)).To(HaveLen(2))

		By("asking about any other")
		question := bare.Asks(journal.OutcomeUnknown)
		Expect(question.Args).To(Equal(`{"cents":1,"order":"A-1"}`))
		Expect(bare.model.Count()).To(Equal(1))
		bare.Decide(question, v1alpha1.ChoiceMarkDone)
		bare.Succeeds()
		Expect(bare.books.Requests(payments.CreateRefund)).To(HaveLen(1))

		for _, m := range all {
			Expect(m.books.Refunds()).To(ConsistOf(HaveField("Cents", BeEquivalentTo(1))))
		}
	})
})

var _ = Describe("An owner that was only stalled", func() {
	It("is fenced off when it wakes with a write to make", func() {
		stalled, w, release := cluster.StartProcess(), cluster.NewWorld(), make(chan struct{})
		books := w.Payments(payments.Options{})
		model := w.Model("llm", func(r *llm.Request) llm.Answer {
			answer := llm.Use("refund", fmt.Sprintf(`{"order":"A-1","cents":%d}`, r.Number))
			if r.Turn() > 0 {
				return llm.Say("Done.")
			} else if r.Number == 1 {
				answer.Hold = release
			}
			return answer
		})
		w.Put("Tool", "refund", harness.Refund)
		task := w.Run("task", ask+refunds)
		Eventually(model.Count).Should(Equal(1))
		task.Reaches(v1alpha1.PhaseRunning)

		stalled.Signal(syscall.SIGSTOP)
		successor := cluster.StartProcess()
		finished := task.Succeeds()
		close(release)
		stalled.Signal(syscall.SIGCONT)

		successor.Stop()
		w.Run("next", ask+`, limits: {steps: 1}`).Fails(agent.ReasonStepLimit) // The stalled one has rejoined.
		stalled.Stop()
		Expect(books.Refunds()).To(ConsistOf(HaveField("Cents", BeEquivalentTo(2))))
		Expect(task.Status()).To(Equal(finished))
	})
})

var _ = Describe("A task that is running at every crash", func() {
	It("is tried alone, and fails after the third", func() {
		operator, w := cluster.StartProcess(), cluster.NewWorld()
		model := w.Model("llm", llm.Always(llm.Fail(llm.Hang)))
		poison := w.Run("poison", ask)
		poison.Reaches(v1alpha1.PhaseRunning)

		for crash := 1; crash <= 3; crash++ {
			Eventually(model.Count).Should(Equal(crash))
			Expect(poison.Status().Checkpoint.Alone).To(Equal(crash == 3))
			operator.Crash()
			operator = cluster.StartProcess()
		}

		poison.Fails(agent.ReasonCrashLoop)
		model.SetAnswer(llm.Always(llm.Say("Done.")))
		w.Run("healthy", ask).Succeeds()
	})
})
