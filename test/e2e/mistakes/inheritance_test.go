package mistakes_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

const (
	post      = `providerRef: {name: till}, http: {method: POST, path: `
	usePay    = `, tools: [{toolRef: {name: pay}}]`
	payOrSend = `, tools: [{agentRef: {name: clerk}}, {toolRef: {name: pay}}]`
)

// till provides a server that refuses /refuse and takes all else, and returns the paths and bodies that it has got.
func till() (received func() []string) {
	var mu sync.Mutex
	var requests []string
	w.Provide("till", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		if requests = append(requests, r.URL.Path+" "+string(body)); r.URL.Path == "/refuse" {
			out.WriteHeader(http.StatusBadRequest)
		}
	}))
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(requests)
	}
}

func resuming(source string) string { return `, resumeFrom: {taskRef: {name: ` + source + `}}` }

func rewinding(source string) string {
	return `, resumeFrom: {taskRef: {name: ` + source + `}, step: 0}`
}

var _ = withOperator("A write of another task", func() {
	var (
		received     func() []string
		boss, worker *llm.Provider

		done, refused = llm.Say("Done."), llm.Fail(llm.InvalidRequest)
		pay, payA1    = llm.Use("pay", `{}`), llm.Use("pay", `{"order":"A-1"}`)
		brief         = llm.Use("clerk", `{"brief":"Pay."}`)
	)
	BeforeEach(func() {
		received = till()
		boss, worker = w.Model("llm", llm.Always(done)), w.Model("worker", llm.Always(done))
		w.Put("Agent", "clerk", on("worker")+usePay)
	})

	It("is undone with the name, run, prompt and input of the task that made it, however it is handed on", func() {
		const by = `request: '{"by": [task.name, task.runID, prompt]`
		w.Put("Tool", "unpay", post+`/unpay}, `+by+`, "note": task.input.note}'`)
		w.Put("Tool", "pay", post+`/pay}, `+by+`}', compensate: {toolRef: {name: unpay}, args: '{}'}`)
		boss.SetAnswer(llm.Sequence(brief, done, refused))
		worker.SetAnswer(llm.Script(pay, done))
		w.Run("source", ask+payOrSend+`, input: {note: old}`).Succeeds()

		w.Run("resumer", ask+payOrSend+`, input: {note: new}`+resuming("source")).Fails("InvalidRequest")

		undo := strings.NewReplacer("/pay", "/unpay", "]}", `],"note":"old"}`).Replace(received()[0])
		Expect(received()).To(HaveExactElements(ContainSubstring(`"Pay."`), undo))
	})

	DescribeTable("cannot be resumed under an input that would make another request of it", func(first llm.Answer) {
		w.Put("Tool", "pay", post+`/pay}, request: '{"order": task.input.order, "by": task.name}'`)
		boss.SetAnswer(llm.Sequence(first, done, done))
		worker.SetAnswer(llm.Script(pay, done))
		w.Run("source", ask+payOrSend+`, input: {order: A-1}`).Succeeds()

		status := w.Run("other", ask+payOrSend+`, input: {order: B-2}`+resuming("source")).Fails(agent.ReasonCannotResume)

		Expect(status.Message).To(ContainSubstring("its call of pay stands, and spec.input"))
		w.Run("same", ask+payOrSend+`, input: {order: A-1, note: new}`+resuming("source")).Succeeds()
		Expect(received()).To(HaveLen(1))
	}, Entry("made by the source", pay), Entry("made by its child", brief))

	DescribeTable("is made anew under a corrected input", func(spec string) {
		w.Put("Tool", "pay", post+`/pay}, request: '{"order": task.input.order}', `+spec)
		boss.SetAnswer(llm.Script(pay, done))
		w.Run("source", ask+usePay+`, input: {order: A-1}`).Succeeds()

		w.Run("resumer", ask+usePay+`, input: {order: B-2}`+rewinding("source")).Succeeds()

		Expect(received()).To(HaveExactElements(ContainSubstring("A-1"), ContainSubstring("B-2")))
	}, Entry("if it had failed", `expect: 'statusCode == 201'`), Entry("if it may be repeated", `effect: Idempotent`))

	It("is not replayed unasked under a prompt that would make another request of it", func() {
		w.Put("Tool", "pay", post+`/pay}, request: '{"text": prompt}'`)
		boss.SetAnswer(llm.Script(pay, done))
		w.Run("source", ask+usePay).Succeeds()

		w.Run("resumer", on("llm")+usePay+`, prompt: Another job.`+rewinding("source")).Asks(journal.Repeat)
	})

	It("frees its business key when an heir undoes it, after another has tried", func() {
		books := shop()
		books.Mishaps.Add(mishap.Rule{Operation: payments.ReverseRefund, Times: 2, Before: mishap.Fail(http.StatusBadRequest)})
		refund := llm.Use("refund", `{"order":"A-1"}`)
		boss.SetAnswer(llm.Sequence(refund, refused, refused, refused, refund, done))
		const spec = ask + useOrders + `, escalation: {timeout: 0s}`
		w.Run("source", spec).Fails(agent.ReasonCompensationFailed)
		w.Run("second", spec+resuming("source")).Fails(agent.ReasonCompensationFailed)
		w.Run("third", spec+resuming("second")).Fails("InvalidRequest")

		w.Run("fresh", spec).Succeeds()

		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true), HaveField("Reversed", false)))
	})

	It("is not repeated by resuming a task that was held because of it", func() {
		w.Put("Tool", "pay", post+`/pay}, `+byOrder)
		boss.SetAnswer(llm.Sequence(refused, payA1, done, payA1, payA1))
		w.Run("source", ask+usePay).Fails("InvalidRequest")
		w.Run("first", ask+usePay+resuming("source")).Succeeds()
		later := w.Run("later", ask+usePay+resuming("source"))
		later.Asks(journal.Approval)
		later.Edit("cancel: true")

		w.Run("again", ask+usePay+resuming("later")).Asks(journal.Approval)

		Expect(received()).To(HaveLen(1))
	})

	It("is not repeated by resuming a child whose parent has made it since", func() {
		w.Put("Tool", "pay", post+`/pay}, `+byOrder)
		boss.SetAnswer(llm.Script(brief, payA1, done))
		worker.SetAnswer(llm.Sequence(refused, payA1))
		parent := w.Run("parent", ask+payOrSend)
		parent.Succeeds()

		w.Run("again", `agentRef: {name: clerk}`+resuming(childOf(parent).Name)).Asks(journal.Approval)

		Expect(received()).To(HaveLen(1))
	})

	DescribeTable("counts as done for the first resumer if a person has left it standing", func(choice v1alpha1.Choice) {
		const spec = ask + usePay + `, output: {requiredTools: [pay]}`
		w.Put("Tool", "unpay", post+`/refuse}`)
		w.Put("Tool", "pay", post+`/pay}, compensate: {toolRef: {name: unpay}, args: '{}'}`)
		boss.SetAnswer(llm.Sequence(pay, refused, done, refused))
		source := w.Run("source", spec)
		source.Decide(source.Asks(journal.CompensationFailed), choice)

		w.Run("resumer", spec+resuming("source")).Succeeds()

		By("and is not undone by one that fails")
		w.Run("failing", spec+resuming("resumer")).Fails(agent.ReasonCompensationFailed)
		Expect(received()).To(HaveExactElements("/pay {}", "/refuse {}"))
	}, Entry(nil, v1alpha1.ChoiceContinue), Entry(nil, v1alpha1.ChoiceAbort))

	DescribeTable("may be among those of a deleted child", func(ctx context.Context, next llm.Answer, asker func(parent harness.Task) harness.Task) {
		w.Put("RetryPolicy", "till", `timeout: 30s`)
		w.Put("Tool", "pay", post+`/pay}, settle: 1s, retryPolicyRef: {name: till}, `+byOrder)
		w.Put("Agent", "deputy", on("worker")+usePay)
		boss.SetAnswer(llm.Script(brief, next))
		worker.SetAnswer(llm.Sequence(payA1, llm.Fail(llm.Hang), payA1))
		parent := w.Run("parent", ask+`, tools: [{agentRef: {name: clerk}}, {agentRef: {name: deputy}}, {toolRef: {name: pay}}]`)
		waitsFor(parent, "WaitingForChild")
		Eventually(worker.Count).Should(Equal(2))
		w.Put("RetryPolicy", "till", `timeout: 500ms`)
		w.AwaitConfig()

		Expect(w.Client.Delete(ctx, childOf(parent).Object())).To(Succeed())

		Expect(asker(parent).Asks(journal.Repeat).Summary).To(ContainSubstring("a child was lost"))
		Expect(parent.Facts[*journal.Rejoined]()).To(HaveExactElements(HaveField("LandsWithin", 1500*time.Millisecond)))
		Expect(parent.Facts[*journal.Settled]()).To(HaveLen(1))
		Expect(received()).To(HaveLen(1))
	},
		Entry("so its parent asks", payA1, func(parent harness.Task) harness.Task { return parent }),
		Entry("so a later child asks", llm.Use("deputy", `{"brief":"Pay."}`), childOf),
	)
})

var _ = Describe("After a restore", func() {
	restored := func(o *operator.Options) { o.Restored = true }
	pay := llm.Use("pay", `{}`)
	var (
		received func() []string
		stop     func()
	)
	BeforeEach(func() {
		stop, received = cluster.RunOperator(), till()
		w.Model("worker", llm.Script(pay, llm.Say("Done.")))
		w.Put("Tool", "pay", post+`/pay}`)
	})

	It("a task asks that can write only through an agent link", func() {
		w.Model("llm", llm.Always(llm.Fail(llm.Overloaded)))
		w.Put("Agent", "clerk", on("worker")+usePay)
		w.Put("FallbackChain", "simpler", `links: [{agent: {agentRef: {name: clerk}}}]`)
		task := w.Run("task", ask+`, fallbackChainRef: {name: simpler}, suspend: true`)
		task.Reaches(v1alpha1.PhaseSuspended)
		stop()
		task.Edit("suspend: false")

		cluster.RunOperator(restored)

		task.Asks(journal.WasRestored)
		Expect(received()).To(BeEmpty())
	})

	It("a parent asks before it makes a write that its aborted child may have made", func() {
		boss := w.Model("llm", llm.Script(llm.Use("clerk", `{"brief":"Pay."}`), pay))
		w.Put("Agent", "clerk", on("worker")+usePay+`, suspend: true`)
		parent := w.Run("parent", ask+payOrSend)
		child := childOf(parent)
		child.Reaches(v1alpha1.PhaseSuspended)
		waitsFor(parent, "WaitingForChild")
		stop()
		w.Put("Agent", "clerk", on("worker")+usePay)
		cluster.RunOperator(restored)

		child.Decide(child.Asks(journal.WasRestored), v1alpha1.ChoiceAbort)
		parent.Decide(parent.Asks(journal.WasRestored), v1alpha1.ChoiceContinue)

		parent.Asks(journal.Repeat)
		Expect(lastRequest(boss).Last().Text).To(ContainSubstring("may have had partial effect"))
		Expect(received()).To(BeEmpty())
	})
})
