package model_test

import (
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/transcript"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("A reply", func() {
	everyWay(func(v vendor, options model.Options) {
		var r *rig
		BeforeEach(func() { r = newRig(v, options) })

		It("has the text, the calls to the digit, and the usage", func() {
			const text, arguments = "退款 \"done\" 🎉\r\n<b>", `{"id":9007199254740993}`
			request, firstTokens := r.request(), 0
			request.FirstToken = func() { firstTokens++ }
			calls := []llm.Call{{ID: "a", Name: "lookup", Arguments: arguments}, {ID: "b", Name: "other", Arguments: "{}"}}

			reply, err := r.generate(llm.Answer{Text: text, Thinking: "Hmm.", Calls: calls}, request)

			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Message.Text).To(Equal(text))
			Expect(reply.Message.Origin).To(Equal(request.Origin))
			Expect(reply.Message.Calls).To(Equal([]transcript.Call{
				{NativeID: "a", Name: "lookup", Arguments: arguments}, {NativeID: "b", Name: "other", Arguments: "{}"},
			}))
			Expect(reply.Usage).To(Equal(model.Usage{InputTokens: int64(r.lastRequest().Tokens()), OutputTokens: 16}))
			Expect(firstTokens).To(Equal(map[bool]int{true: 1}[options.Stream]))
		})

		It("keeps all its text where the server has set the reasoning apart", func() {
			const text = "The closing tag is\n</think>\non a line of its own."
			reply, err := r.generate(llm.Answer{Text: text, Thinking: "Hmm."}, r.request())
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Message.Text).To(Equal(text))
		})

		It("has estimated usage if the server reports none", func() {
			reply, err := r.generate(llm.Answer{Text: strings.Repeat("word", 100), NoUsage: true}, r.request())
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Usage.InputTokens).To(BeNumerically("~", len(r.lastRequest().Body)/4, 1))
			Expect(reply.Usage.OutputTokens).To(BeNumerically(">=", 100))
		})

		It("passes broken arguments on", func() {
			reply, err := r.generate(llm.Use("lookup", `{broken`), r.request())
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Message.Calls[0].Arguments).To(ContainSubstring(`{broken`))
		})

		DescribeTable("is a fault, with its usage, when it is no whole answer", func(answer llm.Answer, class fault.Class) {
			reply, err := r.generate(answer, r.request())
			Expect(err).To(beFault(class))
			Expect(reply.Message).To(BeNil())
			Expect(reply.Usage.InputTokens).To(BeEquivalentTo(r.lastRequest().Tokens()))
		},
			Entry("cut off", llm.Answer{Text: "The ans", Stop: llm.Length}, fault.Truncated),
			Entry("cut off in a call", llm.Answer{Calls: llm.Use("lookup", "{}").Calls, Stop: llm.Length}, fault.Truncated),
			Entry("only thinking", llm.Answer{Thinking: "Hmm."}, fault.Truncated),
			Entry("only inline thinking", llm.Say("<think>Hmm."), fault.Truncated),
			Entry("refused", llm.Answer{Text: "No.", Stop: llm.Refusal}, fault.ContentPolicy),
			Entry("stopped for a new reason", llm.Answer{Text: "Yes.", Stop: "novel"}, fault.Unknown),
			Entry("blank", llm.Say(" \n"), fault.MalformedOutput),
		)

		It("never holds a credential", func() {
			calls := []llm.Call{{ID: secret, Name: secret, Arguments: `{"k":"` + secret + `"}`}}
			reply, err := r.generate(llm.Answer{Text: "It is " + secret, Thinking: secret, Calls: calls}, r.request())
			Expect(err).NotTo(HaveOccurred())
			Expect(reply.Message.Text).To(Equal("It is [redacted]"))
			Expect(reply.Message.Calls).To(Equal([]transcript.Call{{Name: "[redacted]", Arguments: `{"k":"[redacted]"}`}}))
			Expect(string(reply.Message.Native)).NotTo(ContainSubstring(secret))

			r.send(r.request(withResults([]*transcript.Message{user("Hello.")}, reply.Message, "ok")...))
		})
	})

	Describe("from a compatible server", func() {
		const finish = `{"choices":[{"delta":{},"finish_reason":"stop"}]}`
		delta := func(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }
		read := func(answer llm.Answer) (*rig, *transcript.Message) {
			GinkgoHelper()
			r := newRig(chatVendor, model.Options{Stream: true})
			reply, err := r.generate(answer, r.request())
			Expect(err).NotTo(HaveOccurred())
			return r, reply.Message
		}

		It("may give every call the same index, arguments as an object, and no [DONE]", func() {
			_, m := read(events(
				delta(`"tool_calls":[{"index":0,"id":"a","function":{"name":"x","arguments":{"n":1}}}]`),
				delta(`"tool_calls":[{"index":0,"id":"b","function":{"name":"y"}}]`), finish))
			Expect(m.Calls).To(Equal([]transcript.Call{
				{NativeID: "a", Name: "x", Arguments: `{"n":1}`}, {NativeID: "b", Name: "y", Arguments: "{}"},
			}))
		})

		It("may come whole although a stream was asked for", func() {
			_, m := read(raw(`{"choices":[{"message":{"content":"<think>Hmm.</think> Hi"},"finish_reason":"stop"}]}`))
			Expect(m.Text).To(Equal("Hi"))
		})

		It("may start inside reasoning that the chat template has opened", func() {
			_, m := read(events(delta(`"content":"Is it 41? No.\n</think>\n\n42"`), finish))
			Expect(m.Text).To(Equal("42"))
		})

		DescribeTable("keeps a tag that is only quoted", func(content string) {
			_, m := read(events(delta(`"content":`+strconv.Quote(content)), finish))
			Expect(m.Text).To(Equal(content))
		},
			Entry("in a line", "It ends with </think> alone."),
			Entry("with its opener", "Like this:\n<think>\nHm.\n</think>\nDone."),
			Entry("in a fence", "Like this:\n```\n</think>\n```"),
		)

		It("gets its signatures back", func() {
			r, m := read(events(
				delta(`"reasoning_details":[{"type":"reasoning.text","text":"Hm"}]`),
				delta(`"reasoning_details":[{"type":"reasoning.text","text":"m.","signature":"S"}]`),
				delta(`"tool_calls":[{"id":"a","function":{"name":"x"},"extra_content":{"google":{"thought_signature":"G"}}}]`), finish))
			Expect(r.send(r.request(withResults([]*transcript.Message{user("Hello.")}, m, "ok")...)).Body).To(And(
				ContainSubstring(`"reasoning_details":[{"text":"Hmm.","signature":"S","type":"reasoning.text"}]`),
				ContainSubstring(`"extra_content":{"google":{"thought_signature":"G"}}`)))
		})

		It("is not finished by [DONE] alone", func() {
			r := newRig(chatVendor, model.Options{Stream: true})
			_, err := r.generate(events(delta(`"content":"The ans"`), "[DONE]"), r.request())
			Expect(err).To(beFault(fault.ConnectionFailed))
		})
	})
})

var _ = DescribeTable("A Responses reply of 20 tokens that calls itself completed", func(budget int, parameters string, cut bool) {
	r := newRig(responsesVendor, model.Options{Stream: true})
	request := r.request()
	request.MaxOutputTokens, request.Parameters = budget, []byte(parameters)

	reply, err := r.generate(llm.Say(strings.Repeat("word", 19)), request)

	Expect(reply.Usage.OutputTokens).To(BeEquivalentTo(20))
	if cut {
		Expect(err).To(beFault(fault.Truncated))
	} else {
		Expect(err).NotTo(HaveOccurred())
	}
},
	Entry("is cut off if that was its budget", 20, "", true),
	Entry("is cut off if that was the budget in its parameters", 0, `{"max_output_tokens":20}`, true),
	Entry("is whole with a token to spare", 21, "", false),
	Entry("is whole if the server took no notice of the budget", 16, "", false),
)

var _ = DescribeTable("A Responses reply that is incomplete", func(reason string, class fault.Class) {
	r := newRig(responsesVendor, model.Options{})
	_, err := r.generate(raw(`{"status":"incomplete","incomplete_details":{"reason":"`+reason+`"},"output":[]}`), r.request())
	Expect(err).To(beFault(class))
},
	Entry(nil, "max_output_tokens", fault.Truncated),
	Entry(nil, "max_messages", fault.Truncated),
	Entry(nil, "content_filter", fault.ContentPolicy),
)

var _ = Describe("A Responses reply with phases", func() {
	message := func(phase, text string) string {
		return `{"type":"message","role":"assistant","phase":"` + phase + `","content":[{"type":"output_text","text":"` + text + `"}]}`
	}
	generate := func(items ...string) (model.Reply, error) {
		r := newRig(responsesVendor, model.Options{})
		return r.generate(raw(`{"status":"completed","output":[`+strings.Join(items, ",")+`]}`), r.request())
	}

	It("has its final answer without the commentary", func() {
		Expect(generate(message("commentary", "Adding up 3"), message("final_answer", "40.00"))).To(HaveField("Message.Text", "40.00"))
	})

	It("is no answer if it has only commentary", func() {
		reply, err := generate(message("commentary", "I will look the order up now."))
		Expect(reply.Message).To(BeNil())
		Expect(err).To(beFault(fault.MalformedOutput))
	})
})
