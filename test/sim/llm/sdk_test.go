package llm_test

import (
	"net/http/httptest"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/responses"
	"google.golang.org/genai"

	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("The vendor's own SDK understands", func() {
	const key, text, arguments = "simulated-key", "Let me look that up.", `{"order":"A-1"}`
	var address string
	BeforeEach(func() {
		answer := llm.Answer{Thinking: "Hmm.", Text: text, Calls: llm.Use("lookup", arguments).Calls}
		server := httptest.NewServer(llm.New(llm.Config{APIKey: key}, llm.Always(answer)))
		DeferCleanup(server.Close)
		address = server.URL
	})

	It("Chat Completions, and the list of models", func(ctx SpecContext) {
		client := openai.NewClient(option.WithBaseURL(address), option.WithAPIKey(key), option.WithUnsafeAllowHTTP())
		params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Hi")}}
		whole, err := client.Chat.Completions.New(ctx, params)
		Expect(err).NotTo(HaveOccurred())
		var streamed openai.ChatCompletionAccumulator
		for stream := client.Chat.Completions.NewStreaming(ctx, params); stream.Next(); {
			streamed.AddChunk(stream.Current())
		}
		for _, completion := range []*openai.ChatCompletion{whole, &streamed.ChatCompletion} {
			Expect(completion.Choices[0].Message.Content).To(Equal(text))
			Expect(completion.Choices[0].Message.ToolCalls[0].Function.Arguments).To(Equal(arguments))
		}
		Expect(client.Models.List(ctx)).To(HaveField("Data", HaveLen(1)))
	})

	It("Responses", func(ctx SpecContext) {
		client := openai.NewClient(option.WithBaseURL(address), option.WithAPIKey(key), option.WithUnsafeAllowHTTP())
		params := responses.ResponseNewParams{Model: "m", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Hi")}}
		whole, err := client.Responses.New(ctx, params)
		Expect(err).NotTo(HaveOccurred())
		var streamed responses.Response
		for stream := client.Responses.NewStreaming(ctx, params); stream.Next(); {
			streamed = stream.Current().Response
		}
		for _, response := range []*responses.Response{whole, &streamed} {
			Expect(response.OutputText()).To(Equal(text))
			Expect(response.Output[2].AsFunctionCall().Arguments).To(Equal(arguments))
		}
	})

	It("Messages", func(ctx SpecContext) {
		client := anthropic.NewClient(
			anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithBaseURL(address), anthropicoption.WithAPIKey(key))
		params := anthropic.MessageNewParams{
			Model: "m", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Hi"))},
		}
		whole, err := client.Messages.New(ctx, params)
		Expect(err).NotTo(HaveOccurred())
		var streamed anthropic.Message
		for stream := client.Messages.NewStreaming(ctx, params); stream.Next(); {
			Expect(streamed.Accumulate(stream.Current())).To(Succeed())
		}
		for _, message := range []*anthropic.Message{whole, &streamed} {
			Expect(message.Content[1].Text).To(Equal(text))
			Expect(message.Content[2].Input).To(MatchJSON(arguments))
		}
	})

	It("generateContent", func(ctx SpecContext) {
		client, err := genai.NewClient(ctx, &genai.ClientConfig{
			APIKey: key, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: address},
		})
		Expect(err).NotTo(HaveOccurred())
		whole, err := client.Models.GenerateContent(ctx, "m", genai.Text("Hi"), nil)
		Expect(err).NotTo(HaveOccurred())
		calls := whole.FunctionCalls()
		for chunk, err := range client.Models.GenerateContentStream(ctx, "m", genai.Text("Hi"), nil) {
			Expect(err).NotTo(HaveOccurred())
			calls = append(calls, chunk.FunctionCalls()...)
		}
		Expect(calls).To(And(HaveLen(2), HaveEach(HaveField("Args", HaveKeyWithValue("order", "A-1")))))
	})
})
