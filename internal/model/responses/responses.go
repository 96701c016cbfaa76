// Package responses adapts OpenAI's Responses API to model.Client. It uses the API without state: the provider stores
// nothing, and reasoning travels encrypted with the history.
package responses

import (
	"net/url"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/gpt"
	"holdfast.dev/holdfast/internal/model/internal/wire"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/transcript"
)

// DefaultURL is OpenAI's own address.
const DefaultURL = gpt.DefaultURL

const (
	path = "responses"
	// minOutputTokens is the smallest budget that the API takes.
	minOutputTokens = 16
)

// New returns a client of the provider that source leads to.
func New(source outbound.Source, options model.Options) model.Client {
	return wire.NewClient(protocol{gpt.NewEndpoint(path), options.Stream}, source, options)
}

type protocol struct {
	gpt.Endpoint
	stream bool
}

func (protocol) NewDecoder(request *model.Request, draft *wire.Draft) wire.Decoder {
	return &decoder{draft: draft, budget: budget(request)}
}

// budget is the max_output_tokens that a request is sent with, or 0.
func budget(request *model.Request) int {
	if request.MaxOutputTokens > 0 {
		return max(request.MaxOutputTokens, minOutputTokens)
	}
	return int(gjson.GetBytes(request.Parameters, "max_output_tokens").Int())
}

func (p protocol) Encode(request *model.Request, base *url.URL) (*url.URL, []byte) {
	parameters := gjson.ParseBytes(request.Parameters)

	var body, text wire.Object
	body.Text("model", request.Model)
	if p.stream {
		body.Raw("stream", "true")
	}
	if !wire.IsBlank(request.Instructions) {
		body.Text("instructions", request.Instructions)
	}
	if tokens := budget(request); tokens > 0 {
		body.Int("max_output_tokens", tokens)
	}
	gpt.SetTemperature(&body, request, parameters.Get("reasoning.effort").Str)
	if tools, callable := wire.Tools(request); len(tools) > 0 {
		body.Raw("tools", string(wire.AppendList(nil, tools, appendTool)))
		if !callable {
			body.Raw("tool_choice", `"none"`)
		}
	} else {
		body.Reserve("tool_choice")
	}
	text.Merge(parameters.Get("text"))
	if format := gpt.OutputFormat(request, base); format != "" {
		text.Raw("format", `{"type":"json_schema",`, format, `}`)
	}
	if !text.IsEmpty() {
		body.Raw("text", text.JSON())
	}
	body.Reserve("input", "tools", "stream", "background", "previous_response_id", "conversation")

	body.Merge(parameters)

	body.Raw("store", "false")
	if gpt.IsReasoningModel(request.Model) || parameters.Get("reasoning").Exists() { // other models refuse to be asked
		body.Raw("include", `["reasoning.encrypted_content"]`)
	}
	history, _ := wire.History(request, encoder{request.Origin})
	return wire.Below(base, path), body.Body("input", history, "")
}

// appendTool turns strict mode off, which this API has on unless told, and which few schemas satisfy.
func appendTool(dst []byte, tool model.Tool) []byte {
	dst = wire.Append(dst, `{"type":"function","strict":false,`)
	return append(wire.AppendDeclaration(dst, tool, "parameters", wire.ToolSchema(tool.Schema)), '}')
}

type encoder struct{ origin string }

func (e encoder) Append(dst []byte, previous, m *transcript.Message) []byte {
	if wire.IsSilent(m) {
		return dst
	}
	if previous != nil {
		dst = append(dst, ',')
	}
	switch m.Role {
	case transcript.Assistant:
		for i, part := range wire.Parts(m, e.origin) {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = e.appendPart(dst, m, part)
		}
		return dst
	case transcript.Tool:
		dst = wire.AppendString(dst, `{"type":"function_call_output","call_id":`, wire.CallID(m.Answers, m.Index, e.origin))
		return append(wire.AppendString(dst, `,"output":`, wire.Content(m)), '}')
	default:
		return append(wire.AppendString(dst, `{"role":"user","content":`, wire.Content(m)), '}')
	}
}

func (e encoder) appendPart(dst []byte, m *transcript.Message, part wire.Part) []byte {
	switch {
	case part.Kind == wire.Reasoning:
		return wire.Append(dst, part.Native)
	case part.Kind == wire.Call:
		call := m.Calls[part.Index]
		dst = wire.AppendString(dst, `{"type":"function_call","call_id":`, wire.CallID(m, part.Index, e.origin))
		dst = wire.AppendString(dst, `,"name":`, transcript.SafeName(call.Name))
		dst = wire.AppendString(dst, `,"arguments":`, wire.Arguments(call))
	case gjson.Get(part.Native, "id").Exists():
		dst = wire.Append(dst, `{"type":"message","role":"assistant","status":"completed","content":[`)
		dst = wire.Append(wire.AppendString(dst, `{"type":"output_text","annotations":[],"text":`, part.Text), `}]`)
	default:
		dst = wire.AppendString(dst, `{"role":"assistant","content":`, part.Text)
	}
	return append(wire.AppendMembers(dst, part.Native), '}')
}
