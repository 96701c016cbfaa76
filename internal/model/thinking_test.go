package model_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/anthropic"
	"holdfast.dev/holdfast/internal/transcript"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("Thinking that Anthropic binds to what came before it", func() {
	start := func(name, parameters string) *rig {
		v := anthropicVendor.at(anthropicVendor.url, name)
		v.parameters = parameters
		return newRig(v, model.Options{Stream: true})
	}

	DescribeTable("outlasts a change of history, instructions or tools", func(parameters string, replayed bool) {
		r, c := start("claude-sonnet-5-5", parameters), &conversation{history: []*transcript.Message{user("Find it.")}}
		thinks := llm.Answer{Thinking: "Hmm.", Calls: llm.Use("lookup", `{"id":1}`).Calls}
		c.turn(r, thinks)
		Expect(signed(c.turn(r, thinks))).To(HaveExactElements(replayed))

		for _, change := range []func(*model.Request){
			func(request *model.Request) {
				request.Messages = append([]*transcript.Message{c.history[0], user("A summary.")}, c.history[3:]...)
			},
			func(request *model.Request) { request.Instructions = "Be exact." },
			func(request *model.Request) { request.Tools = nil },
		} {
			request := r.request(c.history...)
			change(request)
			Expect(signed(r.send(request))).To(HaveEach(false))
		}
	},
		Entry("by default", "", true),
		Entry("with settings", `{"thinking":{"type":"adaptive","display":"summarized"}}`, true),
		Entry("when it is only between tools", `{"thinking":{"type":"between_tools"}}`, false),
	)

	DescribeTable("is provided for", func(name string, want bool) {
		r := start(name, `{"thinking":{"type":"adaptive","display":"omitted"}}`)
		seen := r.send(r.request())
		Expect(gjson.Get(seen.Body, "thinking.display").Str).To(Equal("omitted"))
		Expect(gjson.Get(seen.Body, "thinking.block_binding").Exists()).To(Equal(want))
		Expect(slices.Contains(seen.Header.Values("Anthropic-Beta"), anthropic.BindingBeta)).To(Equal(want))
	},
		Entry(nil, "claude-fable-5-1", true),
		Entry(nil, "anthropic/claude-opus-5.5", true),
		Entry(nil, "claude-opus-6", true),
		Entry(nil, "claude-opus-5", false),
		Entry(nil, "claude-opus-5-20260701", false),
		Entry(nil, "claude-haiku-4-5-20251001", false),
		Entry(nil, "deepseek-v4-pro", false),
	)
})
