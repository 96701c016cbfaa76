package mistakes_test

import (
	"context"
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/internal/status"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = withOperator("A child", func() {
	const useClerk = `, tools: [{agentRef: {name: clerk}}]`
	var (
		books        *payments.Server
		boss, worker *llm.Provider

		delegate = llm.Use("clerk", `{"brief":"Refund A-1."}`)
		refund   = llm.Use("refund", `{"order":"A-1"}`)
		hang     = llm.Fail(llm.Hang)
		refused  = llm.Fail(llm.InvalidRequest)
	)
	BeforeEach(func() {
		books = shop()
		boss = w.Model("llm", llm.Script(delegate, llm.Say("Done.")), priced)
		worker = w.Model("worker", llm.Script(refund, llm.Say("Refunded.")), priced)
		w.Put("Agent", "clerk", on("worker")+useOrders)
	})
	// stuck starts a parent, and returns once its child has made a write and hangs.
	stuck := func(spec string) (parent, child harness.Task) {
		worker.SetAnswer(llm.Script(refund, hang))
		parent = w.Run("parent", spec)
		waitsFor(parent, "WaitingForChild")
		Eventually(worker.Count).Should(Equal(2))
		return parent, childOf(parent)
	}
	// parks waits until a task has been released. Its reason can be saved a write earlier.
	parks := func(task harness.Task, reason string) v1alpha1.AgentTaskStatus {
		GinkgoHelper()
		return task.Until(func(status v1alpha1.AgentTaskStatus) bool {
			return status.Reason == reason && status.Checkpoint.Owner == ""
		})
	}
	undone := HaveExactElements(HaveField("Reversed", true))

	It("gets a brief and what is left of the limits, and returns validated output", func() {
		w.Put("Agent", "checked", on("worker")+`, limits: {cost: 2}, output: {schema: {type: object}}`)
		boss.SetAnswer(llm.Script(llm.Use("checked", `{"brief":"Count."}`), llm.Say("Done.")))
		worker.SetAnswer(llm.Script(llm.Say("Three."), llm.Say(`Sure: {"count":3}`)))

		parent := w.Run("parent", ask+`, tools: [{agentRef: {name: checked}}], input: {customer: 7},
			limits: {steps: 10, cost: 50, tokens: 9000, retries: 2, deadline: 1h}`)
		status := parent.Succeeds()

		child := childOf(parent).Object()
		Expect(worker.Requests()[0].Messages).To(HaveExactElements(HaveField("Text", "Count.")))
		Expect(lastRequest(boss).Last().Text).To(Equal(`{"count":3}`))
		Expect(child.Spec.Input.Raw).To(MatchJSON(`{"customer":7}`))
		Expect(child.Spec.Limits).To(And(
			HaveField("Steps", HaveValue(BeEquivalentTo(9))), HaveField("Cost", HaveValue(Equal(2.0))),
			HaveField("Tokens", HaveValue(BeNumerically("<", 9000))), HaveField("Retries", HaveValue(BeEquivalentTo(2))),
			HaveField("Deadline", Not(BeNil()))))
		Expect(status.Usage.Steps).To(BeEquivalentTo(4))
		Expect(status.Usage.Cost).To(BeNumerically(">", child.Status.Usage.Cost))
	})

	It("uses up its parent's limit", func() {
		worker.SetAnswer(llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Use("get-order", `{"order":"A-2"}`), llm.Say("Too late.")))
		parent := w.Run("parent", ask+useClerk+`, limits: {steps: 3}`)

		parent.Fails(agent.ReasonStepLimit)
		childOf(parent).Fails(agent.ReasonStepLimit)
		Expect(boss.Count() + worker.Count()).To(Equal(3))
	})

	It("heeds an edit of its parent's limits, and asks before they undo its writes", func() {
		parent, child := stuck(ask + useClerk)

		parent.Edit(`limits: {deadline: 1ms}`)
		question := child.Asks(journal.Exhausted)
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", false)))
		child.Decide(question, v1alpha1.ChoiceAbort)

		parent.Fails(agent.ReasonDeadlineExceeded)
		Expect(books.Refunds()).To(undone)
	})

	It("reports its failure as a tool's error, with what became of its writes", func() {
		worker.SetAnswer(llm.Script(refund, refused))

		w.Run("parent", ask+useClerk).Succeeds()

		Expect(lastRequest(boss).Last().Text).To(And(
			ContainSubstring("ended as Failed (InvalidRequest)"), ContainSubstring(`refund {"order":"A-1"} (undone since)`)))
		Expect(books.Refunds()).To(undone)
	})

	It("has its writes undone by a parent that fails later", func() {
		boss.SetAnswer(llm.Script(delegate, refused))
		parent := w.Run("parent", ask+useClerk)

		parent.Fails("InvalidRequest")
		childOf(parent).Succeeds()
		Expect(books.Refunds()).To(undone)
	})

	It("is not started again for a brief on which it has acted", func() {
		boss.SetAnswer(llm.Script(delegate, delegate, llm.Say("Done.")))
		parent := w.Run("parent", ask+useClerk)

		parent.Succeeds()
		childOf(parent)
		Expect(lastRequest(boss).Last().Text).To(And(ContainSubstring("replay"), HaveSuffix("Refunded.")))
	})

	DescribeTable("asks before it repeats an earlier child's write for a reworded brief", func(choice v1alpha1.Choice, sent int) {
		w.Put("Tool", "unkeyed", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, `+byOrder)
		w.Put("Agent", "careless", on("worker")+`, tools: [{toolRef: {name: unkeyed}}]`)
		boss.SetAnswer(llm.Script(llm.Use("careless", `{"brief":"Refund A-1."}`), llm.Use("careless", `{"brief":"Pay A-1 back."}`), llm.Say("Done.")))
		worker.SetAnswer(llm.Script(llm.Use("unkeyed", `{"order":"A-1"}`), llm.Say("Refunded.")))
		parent := w.Run("parent", ask+`, tools: [{agentRef: {name: careless}}]`)

		var second v1alpha1.AgentTask
		Eventually(tasks).Should(ContainElement(HaveField("Spec.Prompt", "Pay A-1 back."), &second))
		question := w.Task(second.Name).Asks(journal.Repeat)
		Expect(books.Requests(payments.CreateRefund)).To(HaveLen(1))
		w.Task(second.Name).Decide(question, choice)

		parent.Succeeds()
		Expect(books.Requests(payments.CreateRefund)).To(HaveLen(sent))
	}, Entry(nil, v1alpha1.ChoiceDeny, 1), Entry(nil, v1alpha1.ChoiceApprove, 2))

	It("follows a cancel", func() {
		parent, child := stuck(ask + useClerk)

		parent.Edit(`cancel: true`)

		parent.Reaches(v1alpha1.PhaseCancelled)
		Expect(child.Status().Phase).To(Equal(v1alpha1.PhaseCancelled))
		Expect(books.Refunds()).To(undone)
		Expect(books.Requests(payments.ReverseRefund)).To(HaveLen(1))
	})

	DescribeTable("follows a suspension", func(suspend func(parent harness.Task, on string)) {
		w.Put("Agent", "boss", on("llm")+useClerk)
		parent, child := stuck(`prompt: Do the job., agentRef: {name: boss}`)

		suspend(parent, "true")
		parent.Reaches(v1alpha1.PhaseSuspended)
		child.Reaches(v1alpha1.PhaseSuspended)
		worker.SetAnswer(llm.Always(llm.Say("Refunded.")))
		suspend(parent, "false")

		parent.Succeeds()
	},
		Entry("of its parent", func(parent harness.Task, value string) { parent.Edit(`suspend: ` + value) }),
		Entry("of its parent's Agent", func(_ harness.Task, value string) { w.Put("Agent", "boss", on("llm")+useClerk+`, suspend: `+value) }),
	)

	It("is not created again after someone deletes it", func(ctx context.Context) {
		parent, child := stuck(ask + useClerk)

		Expect(w.Client.Delete(ctx, child.Object())).To(Succeed())

		parent.Succeeds()
		Expect(lastRequest(boss).Last().Text).To(ContainSubstring("may have had partial effect"))
		Expect(tasks()).To(HaveLen(1))
	})

	It("keeps the writes that a person has chosen to leave", func() {
		books.Mishaps.Add(mishap.Rule{Operation: payments.ReverseRefund, Times: 1, Before: mishap.Fail(http.StatusBadRequest)})
		worker.SetAnswer(llm.Script(refund, llm.Use("refund", `{"order":"A-2"}`), hang))
		parent := w.Run("parent", ask+useClerk)
		Eventually(worker.Count).Should(Equal(3))
		child := childOf(parent)

		parent.Edit(`cancel: true`)
		child.Decide(child.Asks(journal.CompensationFailed), v1alpha1.ChoiceAbort)

		Expect(parent.Reaches(v1alpha1.PhaseCancelled).Reason).To(Equal(agent.ReasonCompensationFailed))
		Expect(books.Requests(payments.ReverseRefund)).To(HaveLen(1))
	})

	It("that is abandoned still passes up its writes and its usage", func(ctx context.Context) {
		parent, child := stuck(ask + useClerk)
		child.Edit(`suspend: true`)
		parks(child, "Suspended")

		abandoned := child.Object()
		status.Set(&abandoned.Status, status.Stage{Phase: v1alpha1.PhaseFailed, Reason: agent.ReasonCrashLoop}, abandoned.Generation, time.Now())
		Expect(w.Client.Status().Update(ctx, abandoned)).To(Succeed())

		Expect(parent.Succeeds().Usage.Steps).To(BeEquivalentTo(3))
		Expect(lastRequest(boss).Last().Text).To(And(ContainSubstring("CrashLoop"), ContainSubstring(`refund {"order":"A-1"} (done`)))
	})

	It("that is abandoned with an unknown outcome does not let its parent send the write again", func(ctx context.Context) {
		unkeyed := llm.Use("unkeyed", `{"order":"A-1"}`)
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, After: mishap.Drop})
		w.Put("Tool", "unkeyed", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, `+byOrder)
		w.Put("Agent", "careless", on("worker")+`, tools: [{toolRef: {name: unkeyed}}]`)
		boss.SetAnswer(llm.Script(llm.Use("careless", `{"brief":"Refund A-1."}`), unkeyed, llm.Say("Done.")))
		worker.SetAnswer(llm.Script(unkeyed))
		parent := w.Run("parent", ask+`, tools: [{agentRef: {name: careless}}, {toolRef: {name: unkeyed}}]`)
		child := childOf(parent)
		parks(child, "Settling")

		abandoned := child.Object()
		status.Set(&abandoned.Status, status.Stage{Phase: v1alpha1.PhaseFailed, Reason: agent.ReasonCrashLoop}, abandoned.Generation, time.Now())
		Expect(w.Client.Status().Update(ctx, abandoned)).To(Succeed())

		parent.Fails(agent.ReasonOutcomeUnknown)
		Expect(books.Requests(payments.CreateRefund)).To(HaveLen(1))
	})

	It("whose write was undone does not pass for a required tool by a replay of its brief", func() {
		w.Provide("mail", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		w.Put("Tool", "send", `providerRef: {name: mail}, http: {method: POST, path: /}`)
		w.Put("Agent", "thorough", on("worker")+`, tools: [{toolRef: {name: refund}}, {toolRef: {name: send}}]`)
		worker.SetAnswer(llm.Script(refund, llm.Use("send", `{}`), llm.Say("Refunded.")))
		brief := llm.Use("thorough", `{"brief":"Refund A-1."}`)
		const spec = ask + `, tools: [{agentRef: {name: thorough}}], output: {requiredTools: [thorough]}`
		boss.SetAnswer(llm.Script(brief, refused))
		w.Run("source", spec).Fails("InvalidRequest")
		Expect(books.Refunds()).To(undone)
		boss.SetAnswer(llm.Sequence(brief, llm.Say("Done.")))

		question := w.Run("resumer", spec+`, resumeFrom: {taskRef: {name: source}}`).Asks(journal.Repeat)

		Expect(question.Summary).To(ContainSubstring("partly undone"))
	})

	It("keeps its parent from ending as cleanly cancelled once it is lost", func(ctx context.Context) {
		boss.SetAnswer(llm.Script(delegate, hang))
		parent, child := stuck(ask + useClerk)
		Expect(w.Client.Delete(ctx, child.Object())).To(Succeed())
		Eventually(boss.Count).Should(Equal(2))

		parent.Edit(`cancel: true`)

		status := parent.Reaches(v1alpha1.PhaseCancelled)
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", false)))
		Expect(status.Reason).To(Equal(agent.ReasonOutcomeUnknown), status.Message)
	})

	It("does not pass for a required tool with a fixed reply", func() {
		w.Put("RetryPolicy", "once", `maxAttempts: 1, whenExhausted: Fail`)
		w.Put("FallbackChain", "later", `links: [{replies: [{text: Try later.}]}]`)
		w.Put("Agent", "canned", on("worker")+useOrders+`, fallbackChainRef: {name: later}, retryPolicyRef: {name: once}`)
		boss.SetAnswer(llm.Script(llm.Use("canned", `{"brief":"Refund A-1."}`), llm.Say("Done."), llm.Say("Done."), llm.Say("Done.")))
		worker.SetAnswer(llm.Always(llm.Fail(llm.Overloaded)))

		w.Run("parent", ask+`, tools: [{agentRef: {name: canned}}], output: {requiredTools: [canned]}`).Fails("InvalidOutput")
	})

	It("leaves its parent degraded, and out of the cache, if its model stays down", func() {
		w.Put("RetryPolicy", "once", `maxAttempts: 1, whenExhausted: Fail`)
		w.Put("FallbackChain", "cached", `links: [{cache: {maxAge: 1h}}]`)
		w.Put("Agent", "down", on("worker")+`, retryPolicyRef: {name: once}`)
		boss.SetAnswer(llm.Script(llm.Use("down", `{"brief":"Look it up."}`), llm.Say("Nothing was found.")))
		worker.SetAnswer(llm.Always(llm.Fail(llm.Overloaded)))

		status := w.Run("parent", ask+`, tools: [{agentRef: {name: down}}], fallbackChainRef: {name: cached}`).Succeeds()

		var receipts v1alpha1.ReceiptList
		Expect(w.Client.List(GinkgoT().Context(), &receipts, client.InNamespace(w.Namespace))).To(Succeed())
		Expect(receipts.Items).To(BeEmpty())
		Expect(status.Degraded).To(BeTrue())
	})

	DescribeTable("that could never start leaves its parent Pending", func(child, parent, reason string) {
		w.Model("unpriced", llm.Always(llm.Say("Done.")))
		w.Put("Agent", "broken", child)
		boss.SetAnswer(llm.Script(llm.Use("broken", `{"brief":"Count."}`), llm.Say("Done.")))

		status := w.Run("parent", ask+`, tools: [{agentRef: {name: broken}}]`+parent).Until(func(status v1alpha1.AgentTaskStatus) bool {
			return status.Reason == reason || status.Reason == "WaitingForChild"
		})

		Expect(status.Reason).To(Equal(reason), status.Message)
		Expect(boss.Count()).To(BeZero())
	},
		Entry("with an invalid schema", on("worker")+`, output: {schema: {type: objet}}`, "", plan.ReasonInvalid),
		Entry("with no price under its parent's cost limit", on("unpriced"), `, limits: {cost: 50}`, plan.ReasonNoPrice),
		Entry("with no model", `instructions: Count.`, "", plan.ReasonInvalid),
	)

	It("that a quota refuses parks its parent with the reason, until there is room", func(ctx context.Context) {
		one := corev1.ResourceList{"count/agenttasks.holdfast.dev": resource.MustParse("1")}
		first, release := held(delegate)
		boss.SetAnswer(llm.Script(first, llm.Say("Done.")))
		parent := w.Run("parent", ask+useClerk)
		quota := &corev1.ResourceQuota{Namespace: w.Namespace, Name: "full", Spec: corev1.ResourceQuotaSpec{Hard: one}}
		Expect(w.Client.Create(ctx, quota)).To(Succeed())
		quota.Status = corev1.ResourceQuotaStatus{Hard: one, Used: one}
		Expect(w.Client.Status().Update(ctx, quota)).To(Succeed())
		probe := func() error {
			another := &v1alpha1.AgentTask{Namespace: w.Namespace, Name: "probe", Spec: parent.Object().Spec}
			return w.Client.Create(ctx, another, client.DryRunAll)
		}
		Eventually(probe).Should(MatchError(ContainSubstring("quota")))

		release()

		Expect(parks(parent, runner.ReasonStorageRefused)).To(And(
			HaveField("Phase", v1alpha1.PhasePending), HaveField("Message", ContainSubstring("exceeded quota"))))
		Expect(w.Client.Delete(ctx, quota)).To(Succeed())
		Eventually(probe).Should(Succeed())
		parent.Edit(`limits: {steps: 50}`) // Any edit cuts the pause short.
		parent.Succeeds()
		childOf(parent).Succeeds()
	})

	Describe("of an agent link", func() {
		const chained = ask + `, fallbackChainRef: {name: simpler}, retryPolicyRef: {name: once}`
		BeforeEach(func() {
			w.Put("RetryPolicy", "once", `maxAttempts: 1, whenExhausted: Fail`)
			w.Put("Agent", "simple", on("worker"))
			w.Put("FallbackChain", "simpler", `links: [{agent: {agentRef: {name: simple}}}, {replies: [{text: Later.}]}]`)
			boss.SetAnswer(llm.Always(llm.Fail(llm.Overloaded)))
		})

		It("answers the task's prompt when no model is left", func() {
			worker.SetAnswer(llm.Always(llm.Say("In short.")))

			status := w.Run("parent", chained).Succeeds()

			Expect(status).To(And(HaveField("Output", "In short."), HaveField("ServedBy", "agent/simple"), HaveField("Degraded", true)))
			Expect(lastRequest(worker).Prompt()).To(Equal("Do the job."))
		})

		It("gives way to the next link if it fails, or falls short of the task's output", func() {
			worker.SetAnswer(llm.Sequence(refused, llm.Say("In short.")))

			Expect(w.Run("failing", chained).Succeeds().Output).To(Equal("Later."))
			Expect(w.Run("short", chained+`, output: {checks: [{expr: 'output != "In short."'}]}`).Succeeds().Output).To(Equal("Later."))
			Expect(worker.Count()).To(Equal(2))
		})

		It("that is deleted is not hidden from the model that takes over", func(ctx context.Context) {
			w.Put("RetryPolicy", "brief", `maxAttempts: 1, backoff: {initial: 1ms, max: 5ms}`)
			w.Put("FallbackChain", "clerk", `links: [{agent: {agentRef: {name: clerk}}}]`)
			boss.SetAnswer(llm.Sequence(llm.Fail(llm.ServerError), llm.Say("Done.")))
			parent, child := stuck(ask + useOrders + `, fallbackChainRef: {name: clerk}, retryPolicyRef: {name: brief}`)

			Expect(w.Client.Delete(ctx, child.Object())).To(Succeed())

			Expect(parent.Succeeds().Degraded).To(BeTrue())
			Expect(lastRequest(boss).Last().Text).To(ContainSubstring("may have had partial effect"))
		})

		It("does not stand in once another child has made a write", func() {
			boss.SetAnswer(llm.Script(delegate, llm.Fail(llm.Overloaded)))
			parent := w.Run("parent", chained+useClerk)

			parent.Fails("Overloaded")
			childOf(parent)
			Expect(books.Refunds()).To(undone)
		})
	})
})
