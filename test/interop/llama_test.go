//go:build interop

package interop_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/payments"
)

const (
	contextWindow = 2048
	llamaKey      = "llama-interop-key"
	llamaModel    = `model: {providerRef: {name: llama}, name: tiny}`
)

func serveLlama(pieces ...string) port {
	GinkgoHelper()
	model, p := filepath.Join(GinkgoT().TempDir(), "tiny.gguf"), freePort()
	Expect(os.WriteFile(model, recitingModel(pieces...), 0o600)).To(Succeed())
	serve(p, installed("llama.cpp/bin/llama-server"), "--model", model, "--host", "127.0.0.1", "--port", string(p), "--offline",
		"--api-key", llamaKey, "--ctx-size", strconv.Itoa(contextWindow), "--parallel", "1", "--threads", "1",
		"--chat-template-file", "testdata/chat.jinja")
	Eventually(http.Get).WithArguments(p.url() + "/health").Should(HaveHTTPStatus(http.StatusOK))
	return p
}

var _ = Describe("llama.cpp", Ordered, ContinueOnFailure, func() {
	// It is longer than 16 tokens, the smallest budget that the Responses API takes.
	sentence := strings.SplitAfter("Hold fast, naïve 世界: a b c d e f g h i j k l m n o p.", " ")
	call := []string{"<tool_call>\n", `{"name": "get-order", `, `"arguments": {"order"`, `: "A-1"}}`, "\n</tool_call>"}
	var talker, caller port
	BeforeAll(func() { talker, caller = serveLlama(sentence...), serveLlama(call...) })

	DescribeTableSubtree("over", func(protocol v1alpha1.Protocol, base string, stream bool) {
		var w *harness.World
		provide := func(p port, key, more string) {
			w.Secret("llama", key)
			w.Put("Provider", "llama", `protocol: %s, url: %q, stream: %t, auth: {secretKeyRef: {name: llama, key: key}}, %s`,
				protocol, p.url()+base, stream, more)
		}
		BeforeEach(func() { w = cluster.NewWorld() })

		It("gives a finished answer and its token counts", func() {
			provide(talker, llamaKey, "")

			status := w.Run("task", `prompt: Hi, instructions: Be brief., `+llamaModel).Succeeds()

			Expect(status.Output).To(Equal(strings.Join(sentence, "")))
			Expect(status.Usage.OutputTokens).To(BeEquivalentTo(len(sentence)+1), "the end of text counts")
			Expect(status.Usage.InputTokens).To(BeNumerically(">", len("Hi"+"Be brief.")), "a byte is a token")
			Expect(status.LastFault).To(BeNil())
		})

		It("raises the budget of an answer that is cut off", func() {
			provide(talker, llamaKey, `models: [{name: tiny, maxOutputTokens: 64}]`)
			task := w.Run("task", `prompt: Hi, model: {providerRef: {name: llama}, name: tiny, maxOutputTokens: 16}`)

			Expect(task.Succeeds().Output).To(Equal(strings.Join(sentence, "")))
			Expect(task.Facts[*journal.HandedBack]()).To(ConsistOf(HaveField("Fault.Class", fault.Truncated)))
		})

		It("fails rather than pass off part of an answer", func() {
			provide(talker, llamaKey, `models: [{name: tiny, maxOutputTokens: 16}]`)

			Expect(w.Run("task", `prompt: Hi, `+llamaModel).Fails(string(fault.Truncated)).Output).To(BeEmpty())
		})

		It("knows a prompt that overflows the context", func() {
			provide(talker, llamaKey, "")

			status := w.Run("task", `prompt: %s, `+llamaModel, strings.Repeat("x", 2*contextWindow)).Fails(string(fault.ContextOverflow))

			Expect(status.Message).To(ContainSubstring("exceeds the available context size"))
		})

		It("waits out a bad key until it is rotated", func() {
			provide(talker, "not-the-right-key", "")
			task := w.Run("task", `prompt: Hi, `+llamaModel)
			Expect(task.Reaches(v1alpha1.PhaseWaiting).LastFault.Class).To(BeEquivalentTo(fault.Unauthorized))

			w.Secret("llama", llamaKey)

			task.Succeeds()
		})

		It("calls a tool, and takes its result back", func() {
			provide(caller, llamaKey, "")
			books := w.Payments(payments.Options{})
			w.Put("Tool", "get-order", `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"},
				inputSchema: {type: object, properties: {order: {type: string}}, required: [order]}`)

			// This model can say nothing but its call, so only the limit ends the task.
			task := w.Run("task", `prompt: Hi, tools: [{toolRef: {name: get-order}}], limits: {steps: 2}, `+llamaModel)

			Expect(task.Fails("StepLimit").LastFault).To(BeNil())
			Expect(books.Requests(payments.GetOrder)).To(ContainElement(HaveField("Target", "/orders/A-1")))
			replies := task.Facts[*journal.Replied]()
			Expect(replies).To(HaveLen(2))
			result := task.Facts[*journal.Returned]()[0].Body
			Expect(replies[1].Usage.InputTokens).To(BeNumerically(">", replies[0].Usage.InputTokens+int64(len(result))))
		})
	},
		Entry("Chat Completions, streamed", v1alpha1.ProtocolOpenAI, "/v1", true),
		Entry("Chat Completions, whole", v1alpha1.ProtocolOpenAI, "/v1", false),
		Entry("Responses, streamed", v1alpha1.ProtocolOpenAIResponses, "/v1", true),
		Entry("Responses, whole", v1alpha1.ProtocolOpenAIResponses, "/v1", false),
		Entry("Messages, streamed", v1alpha1.ProtocolAnthropic, "", true),
		Entry("Messages, whole", v1alpha1.ProtocolAnthropic, "", false),
	)
})
