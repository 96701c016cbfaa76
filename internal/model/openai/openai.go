// Package openai adapts OpenAI's Chat Completions, and the many servers that imitate it, to model.Client.
package openai

import (
	"net/url"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/gpt"
	"holdfast.dev/holdfast/internal/model/internal/wire"
	"holdfast.dev/holdfast/internal/outbound"
)

// DefaultURL is OpenAI's own address.
const DefaultURL = gpt.DefaultURL

const path = "chat/completions"

// New returns a client of the provider that source leads to.
func New(source outbound.Source, options model.Options) model.Client {
	return wire.NewClient(protocol{gpt.NewEndpoint(path), options}, source, options)
}

type protocol struct {
	gpt.Endpoint
	model.Options
}

func (protocol) NewDecoder(_ *model.Request, draft *wire.Draft) wire.Decoder {
	draft.Templated = true
	return &decoder{draft: draft}
}

func (p protocol) Encode(request *model.Request, base *url.URL) (*url.URL, []byte) {
	dialect := dialectOf(request.Model, base)
	parameters := gjson.ParseBytes(request.Parameters)

	var body wire.Object
	body.Text("model", request.Model)
	if p.Stream {
		body.Raw("stream", "true")
	} else {
		body.Reserve("stream_options")
	}
	if request.MaxOutputTokens > 0 {
		body.Int(p.maxTokensField(request.Model, base), request.MaxOutputTokens)
		body.Reserve("max_tokens", "max_completion_tokens")
	}
	gpt.SetTemperature(&body, request, parameters.Get("reasoning_effort").Str)
	tools, callable := wire.Tools(request)
	if len(tools) > 0 {
		body.Raw("tools", string(wire.AppendList(nil, tools, appendTool)))
		if !callable {
			body.Raw("tool_choice", `"none"`)
		}
	} else {
		body.Reserve("tool_choice", "parallel_tool_calls")
	}
	body.Reserve("messages", "tools", "functions", "stream", "n")

	body.Merge(parameters)

	if p.Stream && !dialect.refusesStreamOptions {
		body.Raw("stream_options", `{"include_usage":true}`)
	}
	if format := gpt.OutputFormat(request, base); format != "" {
		body.Raw("response_format", `{"type":"json_schema","json_schema":{`, format, `}}`)
	}
	history, last := wire.History(request, encoder{dialect, request.Origin, request.Instructions})
	return wire.Below(base, path), body.Body("messages", history, closing(last))
}

func (p protocol) maxTokensField(name string, base *url.URL) string {
	switch {
	case p.MaxTokensField != "":
		return p.MaxTokensField
	case gpt.IsOwnHost(base) || gpt.IsReasoningModel(name):
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func appendTool(dst []byte, tool model.Tool) []byte {
	dst = wire.Append(dst, `{"type":"function","function":{`)
	return wire.Append(wire.AppendDeclaration(dst, tool, "parameters", wire.ToolSchema(tool.Schema)), `}}`)
}
