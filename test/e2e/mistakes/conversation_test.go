package mistakes_test

import (
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = withOperator("The conversation", func() {
	DescribeTable("keeps bad calls in the operator, and out of later requests", func(protocol v1alpha1.Protocol) {
		books := shop()
		model := llm.New(llm.Config{Record: true}, llm.Script(llm.Answer{Calls: []llm.Call{
			{Name: "refund order!", Arguments: `{}`},
			{Name: "refund", Arguments: `{"order": "A-`},
			{Name: "refund", Arguments: `{"order":1,"urgent":true}`},
		}}, llm.Say("Sorry.")))
		w.Provide("llm", protocol, model)

		w.Run("task", ask+useOrders).Succeeds()

		Expect(books.Requests("")).To(BeEmpty())
		Expect(model.Rejections()).To(BeEmpty())
		Expect(lastRequest(model).Results()).To(HaveExactElements(
			HaveField("Text", ContainSubstring("The tools are: get-order, refund")),
			HaveField("Text", And(ContainSubstring("The call of refund was not run"), ContainSubstring(`"required":["order"]`))),
			HaveField("Text", And(ContainSubstring("$.order: expected string"), ContainSubstring("$.urgent")))))
	},
		Entry(nil, v1alpha1.ProtocolOpenAI), Entry(nil, v1alpha1.ProtocolOpenAIResponses),
		Entry(nil, v1alpha1.ProtocolAnthropic), Entry(nil, v1alpha1.ProtocolGemini),
	)

	It("raises the output budget step by step, and never takes a cut-off reply", func() {
		const capped = `prompt: Write., model: {providerRef: {name: %s}, name: sim, maxOutputTokens: 100}`
		const facts = `models: [{name: sim, maxOutputTokens: 300}]`
		cutOff := llm.Answer{Text: "Once upon", Stop: llm.Length}
		model := w.Model("llm", llm.Sequence(cutOff, llm.Answer{Thinking: "Hmm."}, llm.Say("The end.")), facts)
		wordy := w.Model("wordy", llm.Always(cutOff), facts)

		Expect(w.Run("task", capped, "llm").Succeeds().Output).To(Equal("The end."))
		Expect(w.Run("endless", capped, "wordy").Fails("Truncated").Output).To(BeEmpty())

		Expect(model.Requests()).To(HaveExactElements(
			HaveField("MaxOutputTokens", 100), HaveField("MaxOutputTokens", 200), HaveField("MaxOutputTokens", 300)))
		Expect(wordy.Count()).To(Equal(3))
	})

	It("cuts an oversized result, and lets the model read the rest", func() {
		library(func(string) string { return strings.Repeat("a", 1000) + "the tail" })
		more := regexp.MustCompile(`call ` + plan.RecallTool + ` with (\{.*\})`)
		w.Model("llm", func(r *llm.Request) llm.Answer {
			if r.Turn() == 0 {
				return readOn(r)
			} else if match := more.FindStringSubmatch(r.Last().Text); match != nil {
				return llm.Use(plan.RecallTool, match[1])
			}
			return llm.Say(r.Last().Text)
		})

		status := w.Run("task", ask+usePages+`, context: {maxToolResultBytes: 500}`).Succeeds()

		Expect(status.Output).To(Equal("the tail"))
		Expect(status.Degraded).To(BeTrue())
	})

	DescribeTable("compacts, and keeps instructions, prompt and writes word for word", func(facts string, overflows OmegaMatcher) {
		shop()
		library(func(number string) string { return "page " + number + strings.Repeat(" lorem", 300) })
		var turn atomic.Int32
		model := llm.New(llm.Config{Record: true, ContextWindow: 3000}, func(r *llm.Request) llm.Answer {
			switch n := turn.Add(1); {
			case n == 1:
				return llm.Use("refund", `{"order":"A-2"}`)
			case n < 14:
				return llm.Use("page", fmt.Sprintf(`{"number":%d}`, n))
			case n == 14:
				return llm.Use(plan.RecallTool, `{"id":"step-2"}`)
			}
			return llm.Say("Done.")
		})
		w.Provide("llm", v1alpha1.ProtocolAnthropic, model, "models: [{name: sim, maxOutputTokens: 200"+facts+"}]")
		summarizer := llm.New(llm.Config{ContextWindow: 1500}, llm.Always(llm.Say("Pages were read.")))
		w.Provide("summarizer", v1alpha1.ProtocolOpenAI, summarizer)

		task := w.Run("task", ask+`, instructions: Be careful., tools: [{toolRef: {name: refund}}, {toolRef: {name: page}}],
			context: {summarizer: {%s}}`, on("summarizer"))
		task.Succeeds()

		last := lastRequest(model)
		Expect(last.Instructions).To(Equal("Be careful."))
		Expect(last.Prompt()).To(And(HavePrefix("Do the job."), ContainSubstring("Pages were read."), ContainSubstring(`refund {"order":"A-2"}`)))
		Expect(last.Last().Text).To(ContainSubstring("page 2 lorem"))
		Expect(model.Count() - int(turn.Load())).To(overflows)
		Expect(task.Facts[*journal.Mended]()).To(ContainElement(HaveField("Remedy", journal.SmallerPieces)))
	},
		Entry("ahead of time, if the window is known", ", contextWindow: 3000", BeZero()),
		Entry("on overflow, if it is not", "", Not(BeZero())),
	)

	It("fits the results of parallel reads to a known window without a data race", func() {
		library(numbered)
		var calls []llm.Call
		for number := range 32 {
			calls = append(calls, llm.Call{Name: "page", Arguments: fmt.Sprintf(`{"number":%d}`, number)})
		}
		model := w.Model("llm", llm.Script(llm.Answer{Calls: calls}, llm.Say("Done.")), `models: [{name: sim, contextWindow: 128000}]`)

		w.Run("task", ask+usePages).Succeeds()

		Expect(lastRequest(model).Results()).To(HaveLen(len(calls)))
	})

	It("warns a model in a loop, and then asks a person", func() {
		library(numbered)
		model := w.Model("llm", llm.Always(llm.Use("page", `{"number":1}`)))
		task := w.Run("task", ask+usePages)

		question := task.Asks(journal.Loop)
		Expect(model.Count()).To(Equal(4))
		Expect(lastRequest(model).Last().Text).To(ContainSubstring("simpler plan"))
		model.SetAnswer(llm.Always(llm.Say("Done.")))
		task.Append(v1alpha1.Decision{ID: question.ID, Choice: v1alpha1.ChoiceContinue, Message: "There is only one page."})

		task.Succeeds()
		Expect(lastRequest(model).Last().Text).To(ContainSubstring("There is only one page."))
	})

	It("does not take polling for a loop", func() {
		var polls atomic.Int32
		library(func(string) string { return fmt.Sprint(polls.Add(1)*10, "% done") })
		w.Model("llm", func(r *llm.Request) llm.Answer {
			if r.Last().Text == "100% done" {
				return llm.Say("Done.")
			}
			return llm.Use("page", `{}`)
		})

		Expect(w.Run("task", ask+usePages).Succeeds().Usage.Steps).To(BeEquivalentTo(11))
	})
})
