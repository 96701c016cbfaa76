package faults_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("A fallback inside an open tool loop", func() {
	models := map[llm.Protocol]string{
		llm.OpenAI:    `name: gpt-4o`,
		llm.Responses: `name: gpt-5`,
		llm.Anthropic: `name: claude-sonnet-4-5, maxOutputTokens: 4096, parameters: {thinking: {type: enabled, budget_tokens: 1024}}`,
		llm.Gemini:    `name: gemini-3-pro`,
	}
	script := llm.Script(
		llm.Answer{Thinking: "Both orders matter.", Calls: []llm.Call{
			{Name: "get-order", Arguments: `{"order":"A-1"}`}, {Name: "get-order", Arguments: `{"order":"A-2"}`},
		}},
		llm.Answer{Thinking: "And the third.", Calls: []llm.Call{{Name: "get-order", Arguments: `{"order":"A-3"}`}}},
		llm.Say("All paid."),
	)

	DescribeTable("goes from each protocol to every other, and back", func(first llm.Protocol, stream bool) {
		w.Payments(payments.Options{})
		w.Put("Tool", "get-order", getOrder)
		provide := func(name string, protocol llm.Protocol, answer llm.Func) *llm.Provider {
			provider := llm.New(llm.Config{Record: true}, answer)
			w.Provide(name, v1alpha1.Protocol(protocol), provider, fmt.Sprint("stream: ", stream), sturdy)
			return provider
		}
		primary := provide("primary", first, func(r *llm.Request) llm.Answer {
			if r.Turn() == 1 {
				return llm.Fail(llm.Overloaded)
			}
			return script(r)
		})
		backups, once := map[harness.Task]*llm.Provider{}, policy("once", `maxAttempts: 1`)
		for second := range models {
			if second != first {
				name := fmt.Sprint("backup-", len(backups))
				backup := provide(name, second, script)
				w.Put("FallbackChain", name, `links: [{model: {providerRef: {name: %s}, %s}}]`, name, models[second])
				backups[w.Run(name, `prompt: Check the orders., model: {providerRef: {name: primary}, %s}, fallbackChainRef: {name: %s}, %s`+reads,
					models[first], name, once)] = backup
			}
		}

		for task, backup := range backups {
			status := task.Succeeds()
			Expect(status.Output).To(Equal("All paid."))
			Expect(status.ServedBy).To(HavePrefix("primary/"))
			Expect(degradation(status).Reason).To(Equal("Fallback"))
			Expect(backup.Rejections()).To(BeEmpty())
			Expect(backup.Requests()).To(HaveLen(1))
			Expect(lastRequest(backup).Results()).To(HaveExactElements(
				HaveField("Text", ContainSubstring("A-1")), HaveField("Text", ContainSubstring("A-2"))))
		}
		Expect(primary.Rejections()).To(BeEmpty())
		Expect(lastRequest(primary).Results()).To(HaveLen(3))
	},
		func(first llm.Protocol, stream bool) string {
			return fmt.Sprintf("from %s, streamed: %t", first, stream)
		},
		Entry(nil, llm.OpenAI, true), Entry(nil, llm.Responses, false), Entry(nil, llm.Anthropic, true), Entry(nil, llm.Gemini, false),
	)

	It("gets a history that is compacted to its smaller window", func() {
		const window, turns = 6000, 8
		w.Provide("payments", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(rw, strings.Repeat("A line of the order. ", 200))
		}))
		w.Put("Tool", "get-order", getOrder)
		w.Model("llm", func(r *llm.Request) llm.Answer {
			if len(r.Tools) == 0 || r.Turn() == turns {
				return down(r)
			}
			return llm.Use("get-order", fmt.Sprintf(`{"order":"A-%d"}`, r.Turn()))
		}, brittle)
		small := llm.New(llm.Config{Record: true, ContextWindow: window}, up)
		w.Provide("small", v1alpha1.ProtocolAnthropic, small, fmt.Sprintf(`models: [{name: sim, contextWindow: %d, maxOutputTokens: 1000}]`, window))
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("llm"), model("small"))

		task := w.Run("task", chained+reads)
		Expect(task.Succeeds().ServedBy).To(Equal("small/sim"))
		Expect(task.Facts[*journal.Compacted]()).NotTo(BeEmpty())
		Expect(small.Rejections()).To(BeEmpty())
		Expect(lastRequest(small).Last().Text).To(ContainSubstring("A line of the order."))
	})
})

var _ = Describe("A Provider that is edited under a task with encrypted reasoning", func() {
	var task harness.Task
	BeforeEach(func() {
		w.Payments(payments.Options{})
		w.Put("Tool", "get-order", getOrder)
		thinks := llm.Answer{Thinking: "The order matters.", Calls: llm.Use("get-order", `{"order":"A-1"}`).Calls}
		w.Provide("llm", v1alpha1.ProtocolOpenAIResponses, llm.New(llm.Config{}, llm.Script(thinks, llm.Fail(llm.Overloaded))), brittle)
		task = w.Run("task", `prompt: Check the order., model: {providerRef: {name: llm}, name: gpt-5}`+reads)
		parks(task, "BreakerOpen")
	})

	It("serves it from an account that cannot read that reasoning, and is refused only once", func() {
		var refusals atomic.Int32
		w.Provide("llm", v1alpha1.ProtocolOpenAIResponses, llm.New(llm.Config{Record: true}, func(r *llm.Request) llm.Answer {
			switch {
			case r.Messages[1].Signed:
				refusals.Add(1)
				return llm.Answer{Response: &llm.Response{Status: http.StatusBadRequest, Body: `{"error":{"type":"invalid_request_error",` +
					`"code":"invalid_encrypted_content","message":"The encrypted content for item rs_1 could not be verified."}}`}}
			case r.Turn() == 1:
				return llm.Use("get-order", `{"order":"A-2"}`)
			}
			return up(r)
		}))

		Expect(task.Succeeds().Output).To(Equal("Done."))
		Expect(refusals.Load()).To(BeEquivalentTo(1))
	})

	It("keeps that reasoning from another protocol", func() {
		chat := w.Model("llm", up)

		task.Succeeds()
		Expect(chat.Requests()).To(HaveExactElements(HaveField("Body", Not(ContainSubstring("encrypted_content")))))
	})
})

var _ = Describe("A reply that is cut off by a small window", func() {
	It("is asked for again with a budget that the window can hold", func() {
		const window, needed = 8000, 3000
		w.Provide("payments", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(rw, strings.Repeat("A line of the order. ", 340))
		}))
		w.Put("Tool", "get-order", getOrder)
		var orders atomic.Int32
		w.Model("llm", func(r *llm.Request) llm.Answer {
			switch {
			case r.Tokens()+r.MaxOutputTokens > window: // As vLLM counts.
				return llm.Fail(llm.ContextOverflow)
			case len(r.Tools) == 0:
				return llm.Say("Three orders were read.")
			case orders.Add(1) <= 3:
				return llm.Use("get-order", fmt.Sprintf(`{"order":"A-%d"}`, orders.Load()))
			case r.Tokens()+needed > window:
				return llm.Answer{Text: strings.Repeat("word", window-r.Tokens()), Stop: llm.Length}
			}
			return up(r)
		}, fmt.Sprintf(`models: [{name: sim, contextWindow: %d}]`, window))

		Expect(w.Run("task", ask("llm")+reads).Succeeds().Output).To(Equal("Done."))
	})
})
