package anthropic

import (
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/wire"
	"holdfast.dev/holdfast/internal/transcript"
)

// thinking is what becomes of the user's thinking parameter on one turn.
type thinking struct {
	on     bool
	budget int
	// suspended says that it was asked for, but cannot be had until the open tool loop ends.
	suspended bool
	// dropBlocks leaves earlier thinking out of the history.
	dropBlocks bool
	// bound, if set, is the JSON that replaces the parameter. It needs BindingBeta.
	bound string
}

var suspendedThinking = thinking{suspended: true, dropBlocks: true}

// bindsThinking matches the models from 5.1 on. They refuse a thinking block if the instructions, tools or messages
// before it have changed, as they do with a compaction, a prompt variant or an edit of a Tool.
var bindsThinking = regexp.MustCompile(`claude-[a-z]+-(5[-.][1-9]\d?|[6-9])($|\D)`)

func thinkingFor(request *model.Request) thinking {
	parameter := gjson.GetBytes(request.Parameters, "thinking")
	if bindsThinking.MatchString(request.Model) {
		return boundThinking(parameter)
	}
	return loopThinking(request, parameter)
}

// boundThinking asks the API to drop the blocks that no longer fit. These models think adaptively unless told otherwise.
func boundThinking(parameter gjson.Result) thinking {
	if mode := parameter.Get("type").Str; mode != "" && mode != "adaptive" && mode != "enabled" {
		return thinking{dropBlocks: true} // The modes that turn thinking off take no block_binding.
	}
	var config wire.Object
	config.Merge(parameter)
	config.Text("type", "adaptive")
	config.Raw("block_binding", `{"prefix_mismatch_behavior":"drop_block"}`)
	return thinking{on: true, budget: int(parameter.Get("budget_tokens").Int()), bound: config.JSON()}
}

// loopThinking follows the rule that a tool loop with thinking on must have started with the model's own signed thinking.
func loopThinking(request *model.Request, parameter gjson.Result) thinking {
	mode := parameter.Get("type").Str
	if mode == "" || mode == "disabled" {
		return thinking{}
	}
	var first *transcript.Message
	for _, m := range openLoop(request.Messages) {
		if m.Role != transcript.Assistant || wire.IsSilent(m) {
			continue
		}
		if m.Origin != request.Origin {
			return suspendedThinking
		}
		if first == nil {
			first = m
		}
	}
	// In the other modes the model may choose not to think.
	if mode == "enabled" && first != nil && wire.Parts(first, request.Origin)[0].Kind != wire.Reasoning {
		return suspendedThinking
	}
	return thinking{on: true, budget: int(parameter.Get("budget_tokens").Int())}
}

// openLoop returns the messages since the last assistant message that called no tool. Text that the user adds to tool
// results travels in their turn, and so does not end a loop.
func openLoop(messages []*transcript.Message) []*transcript.Message {
	for i, m := range slices.Backward(messages) {
		if m.Role == transcript.Assistant && len(m.Calls) == 0 && !wire.IsSilent(m) {
			return messages[i+1:]
		}
	}
	return messages
}
