package mistakes_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = withOperator("Limits", func() {
	It("leaves a task with a cost limit Pending until its models have prices", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")), priced)
		judge := llm.New(llm.Config{}, llm.Always(llm.Say(`{"pass":true,"feedback":""}`)))
		url := w.Provide("judge", v1alpha1.ProtocolOpenAI, judge)
		task := w.Run("task", ask+`, limits: {cost: 5}, output: {judge: {%s, criteria: It is right.}}`, on("judge"))

		Expect(waitsFor(task, plan.ReasonNoPrice).Message).To(ContainSubstring(`Provider "judge"`))
		Expect(model.Count()).To(BeZero())
		w.Put("Provider", "judge", `protocol: OpenAI, url: %q, %s`, url, priced)

		usage := task.Succeeds().Usage
		Expect(usage.InputTokens).To(BeNumerically(">", model.Requests()[0].Tokens()), "the judge counts")
		Expect(usage.Cost).To(BeNumerically("~", float64(usage.InputTokens+usage.OutputTokens)/1000, 1e-9))
	})

	It("does not take a cost limit of 0 for none", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")), priced)

		Expect(waitsFor(w.Run("task", ask+`, limits: {cost: 0}`), plan.ReasonInvalid).Message).To(ContainSubstring("limits.cost"))
		Expect(model.Count()).To(BeZero())
	})

	It("does not count as active the time in a queue that a task leaves for a fallback", func() {
		const inQueue = time.Second
		answer, release := held(llm.Say("Done."))
		model := w.Model("llm", llm.Always(answer), priced, `limits: {concurrency: 1, cost: {max: 0.001, per: 24h}}`)
		w.Model("spare", llm.Always(llm.Say("Spare.")))
		w.Put("FallbackChain", "spare", `links: [{%s}]`, on("spare"))
		w.Run("first", ask)
		Eventually(model.Count).Should(Equal(1))
		task := w.Run("task", ask+`, fallbackChainRef: {name: spare}`)
		waitsFor(task, "Queued")
		Consistently(task.Status, inQueue).Should(HaveField("Reason", "Queued"))

		release()

		Expect(task.Succeeds().Output).To(Equal("Spare."))
		entries := task.Journal()
		lifetime := entries[len(entries)-1].At.Sub(entries[0].At)
		Expect(harness.Must(agent.Fold(entries)).Active).To(BeNumerically("<", lifetime-inQueue/2))
	})

	It("charges a call that is given up", func() {
		model := w.Model("llm", llm.Always(llm.Answer{Text: strings.Repeat("word ", 400), Failure: llm.Stalled}), priced)
		task := w.Run("task", ask)

		// A call costs nothing until its first words have arrived, and nothing shows when that is.
		calls := 0
		Eventually(func() *v1alpha1.Usage {
			Eventually(model.Count).Should(BeNumerically(">", calls))
			task.Edit("suspend: true")
			usage := task.Parks(v1alpha1.PhaseSuspended).Usage
			calls = model.Count()
			task.Edit("suspend: false")
			return usage
		}).Should(HaveField("Cost", BeNumerically(">", 0)))
	})

	It("gives up a call in flight when time runs out", func() {
		w.Model("llm", llm.Always(llm.Fail(llm.Hang)))
		active, deadline := w.Run("active", ask+`, limits: {activeTime: 300ms}`), w.Run("deadline", ask+`, limits: {deadline: 1s}`)

		active.Fails(agent.ReasonActiveTimeLimit)
		deadline.Fails(agent.ReasonDeadlineExceeded)
	})

	It("counts the tokens of a stream that is cut before its usage", func() {
		model := w.Model("llm", llm.Always(llm.Answer{Text: strings.Repeat("word ", 4000), Failure: llm.Cut}), priced, `breaker: {failures: 50}`)
		w.Put("RetryPolicy", "eager", `maxAttempts: 10, backoff: {initial: 1ms, max: 1ms}, whenExhausted: Fail`)

		status := w.Run("task", ask+`, retryPolicyRef: {name: eager}, limits: {tokens: 100}`).Fails(agent.ReasonTokenLimit)

		Expect(status.Usage.OutputTokens).To(BeNumerically(">", 1000))
		Expect(model.Count()).To(Equal(1))
	})

	It("checks the tokens before each attempt", func() {
		model := llm.New(llm.Config{}, llm.Always(llm.Answer{Text: "Once upon", Failure: llm.MidStreamError}))
		w.Provide("llm", v1alpha1.ProtocolAnthropic, model, `breaker: {failures: 50}`)
		w.Put("RetryPolicy", "eager", `maxAttempts: 10, backoff: {initial: 1ms, max: 1ms}, whenExhausted: Fail`)

		w.Run("task", ask+`, retryPolicyRef: {name: eager}, limits: {tokens: 1}`).Fails(agent.ReasonTokenLimit)

		Expect(model.Count()).To(Equal(1))
	})

	It("stops the reads of a turn once the journal is full", func() {
		const size, atOnce = 2 << 20, 16
		library(func(string) string { return strings.Repeat("a", size) })
		w.Model("llm", llm.Script(llm.Answer{Calls: slices.Repeat([]llm.Call{{Name: "page", Arguments: `{}`}}, agent.MaxCallsPerTurn)}))
		task := w.Run("task", ask+usePages)

		Eventually(task.Status, 5*time.Minute, time.Second).Should(HaveField("Reason", agent.ReasonJournalFull))
		Expect(task.Status().Checkpoint.Size).To(BeNumerically("<=", journal.MaxBytes+(atOnce+1)*size))
	})

	It("asks before a limit undoes writes, and goes on once it is raised", func() {
		books := shop()
		w.Model("llm", llm.Script(llm.Use("refund", `{"order":"A-1"}`), llm.Say("Done.")))
		task := w.Run("task", ask+useOrders+`, limits: {steps: 1}`)

		question := task.Asks(journal.Exhausted)
		task.Edit(`limits: {steps: 2}`)
		task.Decide(question, v1alpha1.ChoiceContinue)

		task.Succeeds()
		Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", false)))
	})
})

var _ = Describe("A crash of the operator", func() {
	It("resets no limit, and starts no second child", func() {
		operator := cluster.StartProcess("--checkpoint-interval=10ms")
		library(numbered)
		w.Put("RetryPolicy", "eager", `maxAttempts: 50, backoff: {initial: 1ms, max: 1ms}`)

		// Each model hangs on its third request, which is when the operator is killed.
		var models []*llm.Provider
		start := func(name, limits string, answer llm.Func) harness.Task {
			models = append(models, w.Model(name, func(r *llm.Request) llm.Answer {
				if r.Number == 3 {
					return llm.Fail(llm.Hang)
				}
				return answer(r)
			}, priced, `breaker: {failures: 50}`))
			return w.Run(name, `prompt: Read., retryPolicyRef: {name: eager}, %s, limits: {%s}`+usePages, on(name), limits)
		}
		steps, tokens, cost := start("steps", "steps: 4", readOn), start("tokens", "tokens: 400", readOn), start("cost", "cost: 0.4", readOn)
		retries := start("retries", "retries: 3", llm.Always(llm.Fail(llm.Overloaded)))
		w.Put("Agent", "reader", on("reader")+usePages)
		reader := w.Model("reader", llm.Sequence(llm.Fail(llm.Hang), llm.Say("Read.")))
		w.Model("llm", llm.Script(llm.Use("reader", `{"brief":"Read."}`), llm.Say("Done.")))
		parent := w.Run("parent", ask+`, tools: [{agentRef: {name: reader}}]`)
		for _, model := range models {
			Eventually(model.Count).Should(Equal(3))
		}
		Eventually(reader.Count).Should(Equal(1))
		for task, figure := range map[harness.Task]string{steps: "Steps", tokens: "Steps", cost: "Steps", retries: "Retries"} {
			Eventually(task.Status).Should(HaveField("Usage", HaveValue(HaveField(figure, BeEquivalentTo(2)))))
		}
		waitsFor(parent, "WaitingForChild")
		before := tokens.Status().Usage.InputTokens

		operator.Crash()
		cluster.StartProcess()

		Expect(steps.Fails(agent.ReasonStepLimit).Usage.Steps).To(BeEquivalentTo(4))
		Expect(models[0].Count()).To(Equal(5))
		Expect(retries.Fails(agent.ReasonRetryLimit).Usage.Retries).To(BeEquivalentTo(3))
		Expect(models[3].Count()).To(Equal(5))
		spent := tokens.Fails(agent.ReasonTokenLimit).Usage.InputTokens
		Expect(before).To(BeNumerically(">", 0))
		Expect(spent).To(BeNumerically(">=", before+answeredTokens(models[1], 3)))
		Expect(tokens.Facts[*journal.Charged]()).To(HaveLen(1), "the lost call is charged")
		Expect(cost.Fails(agent.ReasonCostLimit).Usage.Cost).To(BeNumerically(">=", 0.4))
		Expect(parent.Succeeds().Usage.Steps).To(BeEquivalentTo(3))
		childOf(parent).Succeeds()
	})
})

// answeredTokens adds up the requests after the first few.
func answeredTokens(model *llm.Provider, after int) (tokens int64) {
	for _, request := range model.Requests()[after:] {
		tokens += int64(request.Tokens())
	}
	return tokens
}
