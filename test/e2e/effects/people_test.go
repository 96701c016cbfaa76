package effects_test

import (
	"io"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("Questions to people", func() {
	It("hold a call until it is approved, and tell the model of a denial", func() {
		model.SetAnswer(llm.Script(llm.Answer{Calls: []llm.Call{
			{Name: "refund", Arguments: `{"order":"A-1","cents":900}`},
			{Name: "refund", Arguments: `{"order":"A-2","cents":1}`},
			{Name: "refund", Arguments: `{"order":"A-3","cents":901}`},
		}}, done))
		refundTool(`approvalWhen: 'args.cents > 100'`)
		task := w.Run("task", refunds)

		By("asking for the whole turn at once")
		questions := task.Reaches(v1alpha1.PhaseNeedsDecision).Escalations
		Expect(questions).To(HaveExactElements(
			HaveField("Args", `{"cents":900,"order":"A-1"}`), HaveField("Args", `{"cents":901,"order":"A-3"}`)))
		Expect(sends()).To(BeEmpty())

		task.Decide(questions[0], v1alpha1.ChoiceApprove)
		Eventually(books.Refunds).Should(HaveLen(2))
		task.Append(v1alpha1.Decision{ID: questions[1].ID, Choice: v1alpha1.ChoiceDeny, By: "finance", Message: "too much"})

		Expect(task.Succeeds().Escalations).To(BeEmpty())
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Order", "A-1"), HaveField("Order", "A-2")))
		Expect(told()).To(ContainSubstring("finance chose Deny: too much"))
	})

	It("spend an approval on one call", func() {
		model.SetAnswer(llm.Script(refundOf("A-1"), refundOf("A-1"), done))
		refundTool(`approval: Always, repeat: Run`)
		task := w.Run("task", refunds)
		first := task.Asks(journal.Approval)

		task.Decide(first, v1alpha1.ChoiceApprove)

		asksAfter(task, first, journal.Approval)
		Expect(sends()).To(HaveLen(1))
	})

	It("guard a read too", func() {
		model.SetAnswer(llm.Script(llm.Use("peek", `{"order":"A-1"}`), done))
		w.Put("Tool", "peek", `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"}, approval: Always, `+harness.ByOrder)
		task := w.Run("task", ask+`, tools: [{toolRef: {name: peek}}]`)
		question := task.Asks(journal.Approval)
		Expect(books.Requests("")).To(BeEmpty())

		task.Decide(question, v1alpha1.ChoiceApprove)

		task.Succeeds()
		Expect(told()).To(ContainSubstring("paid"))
	})

	It("check the precondition again after an approval", func() {
		refundTool(`approval: Always, ` + checked)
		slow, fast := w.Run("slow", refunds), w.Run("fast", refunds)
		late := slow.Asks(journal.Approval)
		fast.Decide(fast.Asks(journal.Approval), v1alpha1.ChoiceApprove)
		fast.Succeeds()

		slow.Decide(late, v1alpha1.ChoiceApprove)

		slow.Succeeds()
		Expect(sends()).To(HaveLen(1))
	})

	It("say that a decision with an unknown id or choice changed nothing, and take the right one after it", func() {
		refundTool(`approval: Always`)
		task := w.Run("task", refunds)
		question := task.Asks(journal.Approval)
		ignored := func() string {
			return meta.FindStatusCondition(task.Reaches(v1alpha1.PhaseNeedsDecision).Conditions, v1alpha1.ConditionDecisionIgnored).Message
		}

		task.Decide(v1alpha1.Escalation{ID: "q-guess"}, v1alpha1.ChoiceApprove)
		Expect(ignored()).To(ContainSubstring("no question has that id"))
		task.Decide(question, v1alpha1.ChoiceResend)
		Expect(ignored()).To(ContainSubstring("the choices are [Approve Deny]"))
		Expect(task.Asks(journal.Approval)).To(Equal(question))
		Expect(sends()).To(BeEmpty())

		task.Decide(question, v1alpha1.ChoiceApprove)
		Expect(meta.FindStatusCondition(task.Succeeds().Conditions, v1alpha1.ConditionDecisionIgnored)).To(BeNil())
	})

	DescribeTable("deny an approval that nobody gives", func(timeout string) {
		refundTool(`approval: Always`)

		w.Run("task", refunds+`, escalation: {timeout: %s}`, timeout).Succeeds()

		Expect(told()).To(ContainSubstring("nobody answered in time"))
		Expect(sends()).To(BeEmpty())
	}, Entry("in time", "300ms"), Entry("because nobody is asked", "0s"))

	It("fail the task when any other question expires", func() {
		books.Mishaps.Add(loseReply)
		refundTool("")

		w.Run("task", refunds+`, escalation: {timeout: 300ms}`).Fails(agent.ReasonOutcomeUnknown)
	})

	It("are each announced once, even to a server that loses the reply", func() {
		notices := make(chan string, 8)
		w.Provide("chat", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			notices <- string(body)
			out.WriteHeader(http.StatusBadGateway)
		}))
		w.Put("Tool", "chat", `providerRef: {name: chat}, http: {method: POST}`)
		refundTool(`approval: Always`)
		task := w.Run("task", refunds+`, escalation: {notify: {toolRef: {name: chat}, args: '{"text": task.name + " " + escalation.id + " " + escalation.args}'}}`)
		question := task.Asks(journal.Approval)
		Eventually(notices).Should(Receive(MatchJSON(`{"text":"task ` + question.ID + ` {\"order\":\"A-1\"}"}`)))

		task.Edit("limits: {steps: 50}")
		task.Asks(journal.Approval)
		task.Decide(question, v1alpha1.ChoiceApprove)

		task.Succeeds()
		Expect(notices).To(BeEmpty())
	})
})
