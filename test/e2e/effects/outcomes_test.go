package effects_test

import (
	"io"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

// pretend answers 200 with a body, and books nothing.
func pretend(body string) mishap.Action {
	return func(out http.ResponseWriter) bool {
		_, _ = io.WriteString(out, body)
		return false
	}
}

var _ = Describe("A write whose reply is lost", func() {
	BeforeEach(func() { books.Mishaps.Add(loseReply) })

	It("is sent again under its key", func() {
		refundTool(keyed)

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeFalse())

		Expect(sends()).To(HaveExactElements(sends()[0], sends()[0]))
		Expect(books.Refunds()).To(HaveLen(1))
		Expect(told()).To(ContainSubstring(books.Refunds()[0].ID))
	})

	It("is not sent again once the server may have forgotten its key", func() {
		refundTool(`idempotency: {header: Idempotency-Key, serverTTL: 30s}`)

		w.Run("task", refunds).Asks(journal.OutcomeUnknown)

		Expect(sends()).To(HaveLen(1))
	})

	It("is looked up, and the lookup stands in for the reply", func() {
		refundTool(verified + "}")

		w.Run("task", refunds).Succeeds()

		Expect(sends()).To(HaveLen(1))
		Expect(told()).To(And(ContainSubstring("lookup has confirmed"), ContainSubstring(`"id":"`+books.Refunds()[0].ID)))
	})

	It("goes to a person if its verify errors", func() {
		refundTool(`verify: {toolRef: {name: find}, expect: 'result.missing'}`)

		question := w.Run("task", refunds).Asks(journal.OutcomeUnknown)

		Expect(question.Tried).To(ContainElement(ContainSubstring("looked it up with find")))
		Expect(sends()).To(HaveLen(1))
	})

	Context("and that has neither key nor verify", func() {
		var task harness.Task
		var question v1alpha1.Escalation
		BeforeEach(func() {
			refundTool(undone)
			task = w.Run("task", refunds)
			question = task.Asks(journal.OutcomeUnknown)
		})

		It("is shown with all that a person needs, and is not shown to the model", func() {
			Expect(question).To(And(
				HaveField("Tool", "refund"), HaveField("Args", `{"order":"A-1"}`), HaveField("Fault", ContainSubstring("ConnectionFailed")),
				HaveField("Tried", Not(BeEmpty())), HaveField("Choices", ConsistOf("Resend", "MarkDone", "Abort"))))
			Expect(model.Count()).To(Equal(1))

			task.Append(v1alpha1.Decision{ID: question.ID, Choice: v1alpha1.ChoiceMarkDone, Result: &apiextensionsv1.JSON{Raw: []byte(`{"id":"by-hand"}`)}})

			task.Succeeds()
			Expect(told()).To(ContainSubstring(`{"id":"by-hand"}`))
			Expect(sends()).To(HaveLen(1))
		})

		It("is sent just once more for each Resend", func() {
			books.Mishaps.Add(loseReply)

			task.Decide(question, v1alpha1.ChoiceResend)

			again := asksAfter(task, question, journal.OutcomeUnknown)
			Expect(sends()).To(HaveLen(2))
			task.Decide(again, v1alpha1.ChoiceAbort)
			task.Fails(agent.ReasonOutcomeUnknown)
		})

		It("is cleared up before a cancel undoes it", func() {
			task.Edit("cancel: true")

			lastWord := asksAfter(task, question, journal.OutcomeUnknown)
			Expect(lastWord.Choices).NotTo(ContainElement("Resend"))
			result := &apiextensionsv1.JSON{Raw: []byte(`{"id":"` + books.Refunds()[0].ID + `"}`)}
			task.Append(v1alpha1.Decision{ID: lastWord.ID, Choice: v1alpha1.ChoiceMarkDone, Result: result})
			task.Reaches(v1alpha1.PhaseCancelled)
			Expect(books.Refunds()).To(ConsistOf(HaveField("Reversed", true)))
		})
	})
})

var _ = Describe("A write's answer", func() {
	It("goes to the model if it is a refusal", func() {
		model.SetAnswer(llm.Script(refundOf("Z-9"), done))
		refundTool(keyed)

		w.Run("task", refunds).Succeeds()

		Expect(told()).To(ContainSubstring("refused, and did not take effect (HTTP 404)"))
		Expect(sends()).To(HaveLen(1))
	})

	It("is retried without a key only if the server provably did nothing", func() {
		books.Mishaps.Add(
			mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Fail(http.StatusTooManyRequests)},
			mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Fail(http.StatusServiceUnavailable)})
		w.Put("RetryPolicy", "eager", `backoff: {initial: 1ms}, rules: [{statusCodes: [429, 503], action: Retry, maxAttempts: 9}]`)
		refundTool(`retryPolicyRef: {name: eager}`)

		w.Run("task", refunds).Asks(journal.OutcomeUnknown)

		Expect(sends()).To(HaveLen(2))
	})

	It("stays unknown when a later copy is refused", func() {
		books.Mishaps.Add(loseReply, mishap.Rule{Operation: payments.CreateRefund, Before: mishap.Fail(http.StatusBadRequest)})
		refundTool(keyed)

		w.Run("task", refunds).Asks(journal.OutcomeUnknown)
	})

	It("is a possibly partial failure if expect does not hold, and is not retried", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: pretend(`{"ok":false}`)})
		refundTool(keyed + `, expect: result.ok`)

		w.Run("task", refunds).Succeeds()

		Expect(told()).To(ContainSubstring("failed, and may have had partial effect"))
		Expect(sends()).To(HaveLen(1))
	})

	It("stays applied, and is marked, if it drifts from its schema", func() {
		refundTool(`outputSchema: {type: object, required: [receipt]}`)

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeTrue())

		Expect(told()).To(And(ContainSubstring("took effect"), ContainSubstring("outputSchema")))
	})

	It("makes the model plan again, a bounded number of times, if verify.always does not find it", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Times: mishap.Always, Before: pretend(`{"id":"none"}`)})
		model.SetAnswer(llm.Always(refundOf("A-1")))
		refundTool(verified + ", always: true}")

		w.Run("task", refunds+`, limits: {replans: 1}`).Fails(agent.ReasonReplanLimit)

		Expect(told()).To(ContainSubstring("Plan again"))
		Expect(sends()).To(HaveLen(2))
	})
})

var _ = Describe("A write's fallback", func() {
	BeforeEach(func() {
		w.Put("Tool", "backup", `providerRef: {name: payments}, http: {method: POST, path: /refunds}`)
		w.Put("FallbackChain", "refunds", `links: [{tool: {toolRef: {name: backup}, args: '{"order": args.order, "cents": 7}'}}]`)
	})

	It("serves when the tool provably did nothing", func() {
		w.Put("Provider", "down", `protocol: HTTP, url: %q, retryPolicyRef: {name: quick}`, nobody())
		w.Put("Tool", "refund", `providerRef: {name: down}, http: {method: POST, path: /refunds}, fallbackChainRef: {name: refunds}, `+harness.ByOrder)

		Expect(w.Run("task", refunds).Succeeds().Degraded).To(BeTrue())

		Expect(books.Refunds()).To(ConsistOf(HaveField("Cents", BeEquivalentTo(7))))
		Expect(told()).To(ContainSubstring("from a fallback"))
	})

	It("never serves after an unknown outcome", func() {
		books.Mishaps.Add(loseReply)
		refundTool(`fallbackChainRef: {name: refunds}`)

		w.Run("task", refunds).Asks(journal.OutcomeUnknown)

		Expect(sends()).To(HaveLen(1))
	})
})
