package openai

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// outcomes are the finish reasons of OpenAI and of compatible servers.
var outcomes = map[string]fault.Class{
	"stop": wire.Answered, "tool_calls": wire.Answered, "function_call": wire.Answered, "eos": wire.Answered,
	"eos_token": wire.Answered, "stop_sequence": wire.Answered, "end_turn": wire.Answered, "tool_use": wire.Answered,

	"length": fault.Truncated, "max_tokens": fault.Truncated, "repetition": fault.MalformedOutput,
	"model_length": fault.ContextOverflow, "model_context_window_exceeded": fault.ContextOverflow,

	"content_filter": fault.ContentPolicy, "sensitive": fault.ContentPolicy, "safety": fault.ContentPolicy,
	"refusal": fault.ContentPolicy, "recitation": fault.ContentPolicy, "guardrail_intervened": fault.ContentPolicy,

	"malformed_function_call": fault.MalformedOutput, "function_call_filter": fault.MalformedOutput,

	"insufficient_system_resource": fault.Overloaded,

	"error": fault.ServerError, "network_error": fault.ServerError, "abort": fault.ServerError,
}

// decoder reads a whole message as a stream of one delta.
type decoder struct {
	draft *wire.Draft

	text, reasoning *wire.Piece
	calls           map[int64]*wire.Piece
	lastCall        *wire.Piece
	details         reasoningDetails
	refusal         strings.Builder
	streamed        bool
}

func (d *decoder) Whole(document gjson.Result) {
	d.read(document)
	d.Settle()
}

func (d *decoder) Event(document gjson.Result) {
	d.streamed = true
	d.read(document)
}

func (d *decoder) read(document gjson.Result) {
	for key, value := range document.ForEach {
		switch key.Str {
		case "choices":
			if choice := value.Get("0"); choice.Exists() {
				d.readChoice(choice)
			} else if !d.streamed && value.IsArray() {
				d.draft.Finish(outcomes, "error", "the reply has no choices")
			}
		case "usage":
			d.readUsage(value)
		case "x_groq":
			d.readUsage(value.Get("usage"))
			if failure := value.Get("error"); failure.Exists() {
				d.draft.Fail(`{"error":` + failure.Raw + `}`)
			}
		}
	}
}

func (d *decoder) readUsage(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	input := usage.Get("prompt_tokens").Int()
	d.draft.Usage.InputTokens = input
	// xAI and Gemini count reasoning in the total only.
	d.draft.Usage.OutputTokens = max(usage.Get("completion_tokens").Int(), usage.Get("total_tokens").Int()-input)
	if usage.Get("completion_tokens_details.reasoning_tokens").Int() > 0 {
		d.draft.ThinkUnseen()
	}
}

func (d *decoder) readChoice(choice gjson.Result) {
	var reason, nativeReason string
	for key, value := range choice.ForEach {
		switch {
		case key.Str == "delta" && d.streamed, key.Str == "message" && !d.streamed:
			d.readMessage(value)
		case key.Str == "finish_reason":
			reason = value.Str
		case key.Str == "native_finish_reason":
			nativeReason = value.Str
		case key.Str == "error" && value.IsObject():
			d.draft.Fail(value.Raw)
		}
	}
	if reason == "" && d.streamed {
		return
	}
	// A gateway may flatten its upstream's reason for failing into "stop" or "error".
	if outcomes[strings.ToLower(nativeReason)] != wire.Answered {
		reason = nativeReason
	}
	reason, detail, _ := strings.Cut(strings.ToLower(reason), ":")
	if reason == "tool_calls" && d.lastCall == nil {
		reason, detail = "malformed_function_call", "it announced a tool call and made none"
	}
	d.draft.Finish(outcomes, reason, strings.TrimSpace(detail))
}

// Settle implements wire.Settler, since any number of events may have a finish reason.
func (d *decoder) Settle() {
	if d.reasoning != nil {
		var native wire.Object
		if content := d.reasoning.Content(); content != "" {
			native.Text("reasoning_content", content)
		}
		if len(d.details) > 0 {
			native.Raw("reasoning_details", d.details.json())
		}
		d.reasoning.Native = native.JSON()
	}
	if d.refusal.Len() > 0 {
		d.draft.Refuse(d.refusal.String())
	}
}

func (d *decoder) readMessage(message gjson.Result) {
	for key, value := range message.ForEach {
		switch key.Str {
		case "content":
			d.readContent(value)
		case "tool_calls":
			for _, call := range value.Array() {
				d.readCall(call)
			}
		case "refusal":
			d.refusal.WriteString(value.Str)
			d.draft.Count(value.Str)
		case "reasoning":
			d.draft.Think(value.Str)
		case "reasoning_content":
			d.write(&d.reasoning, wire.Reasoning, value.Str)
		case "reasoning_details":
			for _, detail := range value.Array() {
				if d.reasoning == nil {
					d.reasoning = d.draft.Add(wire.Reasoning, "")
				}
				d.draft.Count(detail.Raw)
				d.details.add(detail)
			}
		}
	}
}

// readContent reads a string, or the list of chunks that Mistral's reasoning models send.
func (d *decoder) readContent(content gjson.Result) {
	if !content.IsArray() {
		d.write(&d.text, wire.Text, content.Str)
		return
	}
	for _, chunk := range content.ForEach {
		d.draft.Think(chunk.Get("thinking").Raw)
		d.write(&d.text, wire.Text, chunk.Get("text").Str)
	}
}

func (d *decoder) write(piece **wire.Piece, kind wire.Kind, content string) {
	switch {
	case content == "":
	case *piece == nil:
		*piece = d.draft.Add(kind, content)
	default:
		d.draft.Write(*piece, content)
	}
}

func (d *decoder) readCall(delta gjson.Result) {
	function := delta.Get("function")
	id, name, arguments := delta.Get("id").Str, function.Get("name").Str, function.Get("arguments")
	call := d.callFor(delta.Get("index"), id, name)
	call.ID, call.Name = cmp.Or(call.ID, id), cmp.Or(call.Name, name)
	d.draft.Count(id + name)
	d.draft.Write(call, arguments.String()) // some servers send an object in place of its text
	if extra := delta.Get("extra_content"); extra.IsObject() {
		call.Native = `{"extra_content":` + extra.Raw + `}`
		d.draft.Count(extra.Raw)
	}
	d.lastCall = call
}

// callFor finds the call that a delta continues, or starts one. Some servers give every call the same index, or none.
func (d *decoder) callFor(index gjson.Result, id, name string) *wire.Piece {
	if !d.streamed {
		return d.draft.Add(wire.Call, "")
	}
	call := d.lastCall
	if index.Type == gjson.Number {
		call = d.calls[index.Int()]
	}
	another := call != nil && name != "" && call.Name != "" && (id != "" && id != call.ID || id == "" && !index.Exists())
	if call == nil || another {
		call = d.draft.Add(wire.Call, "")
		if d.calls == nil {
			d.calls = map[int64]*wire.Piece{}
		}
		d.calls[index.Int()] = call
	}
	return call
}
