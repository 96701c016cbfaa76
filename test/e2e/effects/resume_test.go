package effects_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("resumeFrom", func() {
	const resumes = refunds + `, resumeFrom: {taskRef: {name: source}}`
	const rewinds = refunds + `, resumeFrom: {taskRef: {name: source}, step: 0}`
	lastRequest := func() *llm.Request { return model.Requests()[len(model.Requests())-1] }

	It("waits for its source, and goes on from a limit with the history and a new run id", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), refundOf("A-2"), done))
		refundTool(keyed)
		resumer := w.Run("resumer", resumes)
		pendsOn(resumer, "source")

		source := w.Run("source", refunds+`, limits: {steps: 1}`).Fails(agent.ReasonStepLimit)

		status := resumer.Succeeds()
		Expect(status.Usage.Steps).To(BeEquivalentTo(2))
		Expect(status.Checkpoint.RunID).NotTo(Equal(source.Checkpoint.RunID))
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Order", "A-1"), HaveField("Order", "A-2")))
		Expect(lastRequest().Results()[0].Text).To(ContainSubstring(books.Refunds()[0].ID))
	})

	It("remembers the writes that a rewind goes past", func() {
		refundTool(keyed)
		w.Run("source", refunds).Succeeds()

		By("replaying the same call")
		w.Run("same", rewinds).Succeeds()
		Expect(lastRequest().Prompt()).To(ContainSubstring(`refund {"order":"A-1"} (done`))
		Expect(told()).To(ContainSubstring("replay"))

		By("asking about one in other words")
		model.SetAnswer(llm.Script(llm.Use("refund", `{"order":"A-1","cents":5000}`), done))
		w.Run("reworded", rewinds).Asks(journal.Repeat)
		Expect(sends()).To(HaveLen(1))
	})

	It("tells the model which writes were undone, and lets it make them again", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), llm.Fail(llm.InvalidRequest)))
		refundTool(perOrder + ", " + undone)
		w.Run("source", refunds).Fails("InvalidRequest")
		model.SetAnswer(llm.Script(refundOf("A-1"), done))

		w.Run("resumer", rewinds).Succeeds()

		Expect(lastRequest().Prompt()).To(ContainSubstring("undone since"))
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true), HaveField("Reversed", false)))
	})

	It("gives the first resumer the duty to undo, and makes later ones ask before they write", func() {
		refundTool(undone)
		w.Run("source", refunds).Succeeds()
		model.SetAnswer(llm.Always(llm.Fail(llm.Hang)))
		heir := w.Run("heir", resumes)
		Eventually(model.Count).Should(Equal(3))
		model.SetAnswer(llm.Always(refundOf("A-2")))

		later := w.Run("later", resumes)
		later.Asks(journal.Approval)
		later.Edit("cancel: true")
		later.Reaches(v1alpha1.PhaseCancelled)
		Expect(books.Refunds()).To(ConsistOf(HaveField("Reversed", false)))

		heir.Edit("cancel: true")
		heir.Reaches(v1alpha1.PhaseCancelled)
		Expect(books.Refunds()).To(ConsistOf(HaveField("Reversed", true)))
	})

	It("does not replay to a later resumer a write that the first has undone", func() {
		refundTool(undone)
		w.Run("source", refunds).Succeeds()
		model.SetAnswer(llm.Always(llm.Fail(llm.InvalidRequest)))
		w.Run("heir", resumes).Fails("InvalidRequest")
		Expect(books.Refunds()).To(ConsistOf(HaveField("Reversed", true)))
		model.SetAnswer(llm.Sequence(refundOf("A-1"), done))

		Expect(w.Run("later", resumes).Asks(journal.Repeat).Summary).To(ContainSubstring("may have undone it"))

		model.SetAnswer(llm.Always(done))
		w.Run("idle", resumes+`, output: {requiredTools: [refund]}`).Fails("InvalidOutput")
	})

	It("refuses a source with an open outcome, and a step that it never took", func() {
		books.Mishaps.Add(loseReply)
		refundTool("")
		w.Run("source", refunds+`, escalation: {timeout: 0s}`).Fails(agent.ReasonOutcomeUnknown)
		w.Run("short", refunds).Succeeds()

		Expect(w.Run("resumer", resumes).Fails(agent.ReasonCannotResume).Message).To(ContainSubstring("outcome is not known"))
		Expect(w.Run("far", refunds+`, resumeFrom: {taskRef: {name: short}, step: 9}`).Fails(agent.ReasonCannotResume).Message).
			To(ContainSubstring("it has only 2"))
	})
})
