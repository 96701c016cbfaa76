package model_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"google.golang.org/genai"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/transcript"
	"holdfast.dev/holdfast/test/sim/llm"
)

func (v vendor) at(address, name string) vendor {
	v.url, v.model, v.parameters = address, name, ""
	return v
}

func foreignLoop() []*transcript.Message {
	called := &transcript.Message{Role: transcript.Assistant, Calls: []transcript.Call{{Name: "lookup", Arguments: "{}"}}}
	return withResults([]*transcript.Message{user("Find it.")}, called, "")
}

var _ = Describe("A request", func() {
	everyWay(func(v vendor, options model.Options) {
		var r *rig
		BeforeEach(func() { r = newRig(v.at(v.url, "plain"), options) })

		It("carries its settings, and parameters that cannot override it", func() {
			request := r.request()
			request.Temperature, request.MaxOutputTokens = new(0.25), 500
			history := "messages"
			if v.name == "Responses" {
				history = "input"
			}
			request.Parameters = json.RawMessage(`{"labels":{"a":1},"model":"x","Model":"x","` + history + `":[],
				"tools":[],"stream":` + fmt.Sprint(!options.Stream) + `}`)
			if v.name == "Gemini" {
				request.Parameters = json.RawMessage(`{"labels":{"a":1},"model":"x","contents":[],"tools":[],"stream":true,
					"generation_config":{"max_output_tokens":1,"topK":3}}`)
			}
			seen := r.send(request)
			Expect(seen).To(And(
				HaveField("Model", "plain"), HaveField("Stream", options.Stream), HaveField("MaxOutputTokens", 500),
				HaveField("Temperature", HaveValue(Equal(0.25))), HaveField("Tools", HaveExactElements(HaveField("Name", "lookup")))))
			Expect(seen.Body).To(And(ContainSubstring(`"labels":{"a":1}`), Not(ContainSubstring(`"x"`)), Not(ContainSubstring(`[]`))))
		})

		It("is refused if its parameters are no object", func() {
			request := r.request()
			request.Parameters = json.RawMessage(`[1]`)
			_, err := r.generate(llm.Say("Done."), request)
			Expect(err).To(beFault(fault.InvalidRequest))
			Expect(r.Count()).To(BeZero())
		})

		It("declares the tools of its history, and forbids them, when it offers none", func() {
			request := r.request(foreignLoop()...)
			request.Tools = nil
			Expect(r.send(request)).To(And(HaveField("ToolsForbidden", true), HaveField("Tools", HaveLen(1))))
		})

		It("drops a parameter that demands a call when it has no tools", func() {
			request := r.request()
			request.Tools, request.Parameters = nil, json.RawMessage(`{"tool_choice":"required"}`)
			if v.name == "Gemini" {
				request.Parameters = json.RawMessage(`{"toolConfig":{"functionCallingConfig":{"mode":"required"}}}`)
			}
			Expect(r.send(request).Body).NotTo(ContainSubstring("required"))
		})

		It("has no empty message, and does not end with the assistant", func() {
			say := func(text string) *transcript.Message {
				return &transcript.Message{Role: transcript.Assistant, Text: text}
			}
			seen := r.send(r.request(user(""), say(" "), user("\xffHello."), say("Hi. ")))
			Expect(seen.Messages).To(HaveExactElements(
				HaveField("Text", "(empty)\n\n\uFFFDHello."), HaveField("Text", "Hi. "), HaveField("Role", llm.User)))
		})

		It("fits the root of a tool's schema", func() {
			request := r.request()
			request.Tools = []model.Tool{{Name: "a"}, {Name: "b", Schema: json.RawMessage(`{"oneOf":[{"required":["x"]}]}`)}}
			Expect(r.send(request).Tools[1].Schema).To(ContainSubstring("Must also satisfy"))
		})

		It("takes nothing from the environment", func() {
			for name := range strings.FieldsSeq(`OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID OPENAI_BASE_URL
				ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL GOOGLE_API_KEY GEMINI_API_KEY GOOGLE_GENAI_API_VERSION`) {
				GinkgoT().Setenv(name, "ambient")
			}
			GinkgoT().Setenv("OPENAI_CUSTOM_HEADERS", "X-Custom: ambient")
			GinkgoT().Setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Custom: ambient")
			seen := newRig(v, options).send(v.request())
			Expect(fmt.Sprint(seen.URL, seen.Header)).NotTo(ContainSubstring("ambient"))
		})
	})

	DescribeTable("goes below the base URL", func(v vendor, base, name, want string) {
		r := newRig(v.at("https://gateway.test"+base, name), model.Options{Stream: true})
		Expect(r.send(r.request()).URL.String()).To(Equal(want))
	},
		Entry(nil, chatVendor, "", "m", "/chat/completions"),
		Entry(nil, chatVendor, "/v1/", "m", "/v1/chat/completions"),
		Entry(nil, chatVendor, "/a%2Fb?api-version=1", "m", "/a%2Fb/chat/completions?api-version=1"),
		Entry(nil, responsesVendor, "/v1/?a=b", "m", "/v1/responses?a=b"),
		Entry(nil, anthropicVendor, "/anthropic", "m", "/anthropic/v1/messages"),
		Entry(nil, anthropicVendor, "/v1/", "m", "/v1/messages"),
		Entry(nil, geminiVendor, "/?key=k", "models/m", "/v1beta/models/m:streamGenerateContent?key=k&alt=sse"),
		Entry(nil, geminiVendor, "/v1/publishers/google", "../m?", "/v1/publishers/google/models/..%2Fm%3F:streamGenerateContent?alt=sse"),
	)

	DescribeTable("names the output budget", func(base, name, option, want string) {
		r := newRig(chatVendor.at(base, name), model.Options{MaxTokensField: option})
		request := r.request()
		request.MaxOutputTokens = 99
		Expect(r.send(request).Body).To(ContainSubstring(`"` + want + `":99`))
	},
		Entry(nil, "https://api.openai.com/v1", "gpt-4o", "", "max_completion_tokens"),
		Entry(nil, "https://x.openai.azure.com", "prod", "", "max_completion_tokens"),
		Entry(nil, "https://gateway.test", "o3", "", "max_completion_tokens"),
		Entry(nil, "https://gateway.test", "qwen3", "", "max_tokens"),
		Entry(nil, "https://gateway.test", "qwen3", "max_completion_tokens", "max_completion_tokens"),
	)

	DescribeTable("has only a temperature that the model takes", func(v vendor, want *float64) {
		r := newRig(v, model.Options{})
		request := r.request()
		request.Temperature, request.MaxOutputTokens = new(1.5), 10
		Expect(r.send(request).Temperature).To(Equal(want))
	},
		Entry("reasoning", chatVendor, nil),
		Entry("reasoning over Responses", responsesVendor, nil),
		Entry("thinking", anthropicVendor, nil),
		Entry("no sampling", anthropicVendor.at(anthropicVendor.url, "claude-opus-4-7"), nil),
		Entry("no sampling on Gemini", geminiVendor.at(geminiVendor.url, "gemini-4-pro"), nil),
		Entry("a narrower range", anthropicVendor.at(anthropicVendor.url, "claude-haiku-4-5"), new(1.0)),
	)

	const flat = `{"type":"object","properties":{"n":{"type":"integer","minimum":1}},"required":["n"]}`
	const closed = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"],"additionalProperties":false}`
	DescribeTable("asks for structured output where that can serve", func(v vendor, tools int, schema, want string) {
		r := newRig(v, model.Options{})
		request := r.request()
		request.OutputSchema, request.Tools = json.RawMessage(schema), request.Tools[:tools]
		Expect(r.send(request).OutputSchema).To(Equal(want))
	},
		Entry("OpenAI", chatVendor, 1, flat, closed),
		Entry("Responses", responsesVendor, 1, flat, closed),
		Entry("Anthropic", anthropicVendor, 1, flat, closed),
		Entry("Gemini", geminiVendor, 0, flat, closed),
		Entry("an optional property", chatVendor, 1, strings.Replace(flat, `["n"]`, `[]`, 1), strings.Replace(closed, `["n"]`, `[]`, 1)),
		Entry("Gemini with tools", geminiVendor, 1, flat, ""),
		Entry("a compatible server", compatibles[1], 0, flat, ""),
		Entry("an old model", chatVendor.at(chatVendor.url, "gpt-4-turbo"), 1, flat, ""),
		Entry("a free object", chatVendor, 1, `{"type":"object"}`, ""),
		Entry("an array", chatVendor, 1, `{"type":"array","items":{"type":"string"}}`, ""),
		Entry("a reference", chatVendor, 1, `{"type":"object","properties":{"a":{"$ref":"#"}}}`, ""),
	)

	DescribeTable("gives OpenAI no array without items", func(v vendor) {
		r := newRig(v, model.Options{})
		request := r.request()
		request.Tools[0].Schema = json.RawMessage(`{"type":"object","properties":{"tags":{"type":"array"}}}`)
		Expect(r.send(request).Tools[0].Schema).To(MatchJSON(`{"type":"object","properties":{"tags":{"type":"array","items":{}}}}`))
	}, Entry("in Chat Completions", chatVendor), Entry("in Responses", responsesVendor))

	It("gives Anthropic no enum beside a list of types", func() {
		r := newRig(anthropicVendor, model.Options{})
		request := r.request()
		request.OutputSchema = json.RawMessage(
			`{"type":"object","properties":{"level":{"type":["string","null"],"enum":["low",null]}},"required":["level"]}`)
		Expect(gjson.Get(r.send(request).OutputSchema, "properties.level").Raw).To(MatchJSON(`{"type":["string","null"]}`))
	})

	It("asks Anthropic to cache the instructions and the history", func() {
		r := newRig(anthropicVendor, model.Options{})
		body := r.send(r.request(foreignLoop()...)).Body
		Expect(gjson.Get(body, "[system.0.cache_control.type,messages.2.content.0.cache_control.type]").Raw).
			To(Equal(`["ephemeral","ephemeral"]`))
	})

	It("gives a foreign call the stand-in signature on Gemini's compatible endpoint", func() {
		r := newRig(chatVendor.at("https://gateway.test", "gemini-3-pro"), model.Options{})
		Expect(r.send(r.request(foreignLoop()...)).Body).To(ContainSubstring(`"thought_signature":"skip_thought_signature_validator"`))
	})

	It("uses only what Google's SDK knows, and simplifies keywords but not properties", func() {
		r := newRig(geminiVendor, model.Options{})
		c := &conversation{history: []*transcript.Message{user("Find it.")}}
		c.turn(r, llm.Use("lookup", `{"id":1}`))
		request := r.request(c.history...)
		request.Temperature, request.MaxOutputTokens = new(0.5), 10
		request.Tools[0].Schema = json.RawMessage(`{"$schema":"x","type":"object","properties":{"title":{"title":"T","const":"a"}}}`)
		seen := r.send(request)
		Expect(seen.Tools[0].Schema).To(Equal(`{"type":"object","properties":{"title":{"enum":["a"]}}}`))

		var known struct {
			System   *genai.Content          `json:"systemInstruction"`
			Contents []*genai.Content        `json:"contents"`
			Tools    []*genai.Tool           `json:"tools"`
			Config   *genai.GenerationConfig `json:"generationConfig"`
		}
		Expect(json.Unmarshal([]byte(seen.Body), &known)).To(Succeed())
		Expect(json.Marshal(known)).To(MatchJSON(seen.Body))
	})
})
