// Package anthropic adapts Anthropic's Messages API to model.Client.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/wire"
	"holdfast.dev/holdfast/internal/outbound"
)

const (
	// DefaultURL is Anthropic's own address.
	DefaultURL = "https://api.anthropic.com"
	// Version is the version of the API that bodies are written for. It is older than the SDK's, which refuses a
	// temperature and which compatible servers and gateways may not speak.
	Version = "2023-06-01"
	// BetaHeader lists the beta features that a request uses.
	BetaHeader = "Anthropic-Beta"
	// BindingBeta is the one that this adapter needs, for thinking.block_binding.
	BindingBeta = sdk.AnthropicBetaThinkingBindingControls2026_08_01
)

const (
	path = "v1/messages"
	// cacheMark asks for everything up to its block to be cached.
	cacheMark = `,"cache_control":{"type":"ephemeral"}`
)

var (
	takesTemperature = regexp.MustCompile(`claude-(3|[a-z]+-4($|[-.@][0-6]))`)
	lacksSchemas     = regexp.MustCompile(`claude-(3|[a-z]+-4($|-[0-4]))`)
)

// New returns a client of the provider that source leads to.
func New(source outbound.Source, options model.Options) model.Client {
	client := sdk.NewClient(
		option.WithoutEnvironmentDefaults(),
		option.WithoutOpenTelemetry(),
		option.WithMaxRetries(0),
		option.WithHeader("anthropic-version", Version),
	)
	return wire.NewClient(protocol{client: &client, stream: options.Stream}, source, options)
}

type protocol struct {
	client *sdk.Client
	stream bool
}

func (p protocol) Post(ctx context.Context, request *model.Request, via wire.Doer) (*http.Response, error) {
	options := []option.RequestOption{option.WithHTTPClient(via)}
	if thinkingFor(request).bound != "" {
		options = append(options, option.WithHeader(BetaHeader, BindingBeta))
	}
	var response *http.Response
	err := p.client.Post(ctx, path, nil, &response, options...)
	return response, err
}

func (protocol) NewDecoder(_ *model.Request, draft *wire.Draft) wire.Decoder {
	return &decoder{draft: draft}
}

func (p protocol) Encode(request *model.Request, base *url.URL) (*url.URL, []byte) {
	parameters := gjson.ParseBytes(request.Parameters)
	thinking := thinkingFor(request)

	var body wire.Object
	body.Text("model", request.Model)
	if p.stream {
		body.Raw("stream", "true")
	}
	budget := cmp.Or(request.MaxOutputTokens, int(parameters.Get("max_tokens").Int()), model.DefaultOutputTokens)
	if budget <= thinking.budget {
		budget += thinking.budget
	}
	body.Int("max_tokens", budget)
	if thinking.suspended {
		body.Reserve("thinking")
	} else if thinking.bound != "" {
		body.Raw("thinking", thinking.bound)
	}
	isClaude := strings.Contains(request.Model, "claude-")
	if request.Temperature != nil && !thinking.on && (!isClaude || takesTemperature.MatchString(request.Model)) {
		body.Float("temperature", min(*request.Temperature, 1))
	}
	if !wire.IsBlank(request.Instructions) {
		body.Raw("system", string(wire.AppendString(nil, `[{"type":"text","text":`, request.Instructions)), cacheMark, `}]`)
	}
	if tools, callable := wire.Tools(request); len(tools) > 0 {
		body.Raw("tools", string(wire.AppendList(nil, tools, appendTool)))
		if !callable {
			body.Raw("tool_choice", `{"type":"none"}`)
		}
	} else {
		body.Reserve("tool_choice")
	}
	if config := outputConfig(request, base, parameters); !config.IsEmpty() {
		body.Raw("output_config", config.JSON())
	}
	body.Reserve("messages", "tools", "stream")

	body.Merge(parameters)

	history, _ := wire.History(request, encoder{origin: request.Origin, dropThinking: thinking.dropBlocks})
	// The last block is opened again to take the mark, so that the next turn reads this one from the cache.
	return address(base), body.Body("messages", history[:len(history)-1], cacheMark+"}]}")
}

// address also serves a base that already ends in the version, as other vendors' do.
func address(base *url.URL) *url.URL {
	if strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/v1") {
		return wire.Below(base, "messages")
	}
	return wire.Below(base, path)
}

func appendTool(dst []byte, tool model.Tool) []byte {
	return append(wire.AppendDeclaration(append(dst, '{'), tool, "input_schema", wire.ToolSchema(tool.Schema)), '}')
}

func outputConfig(request *model.Request, base *url.URL, parameters gjson.Result) *wire.Object {
	config := &wire.Object{}
	config.Merge(parameters.Get("output_config"))
	if len(request.OutputSchema) > 0 && wire.OnDomain(base, "api.anthropic.com") && !lacksSchemas.MatchString(request.Model) {
		if schema := wire.OutputConstraint(request.OutputSchema).Schema; schema != "" {
			config.Raw("format", `{"type":"json_schema","schema":`, schema, `}`)
		}
	}
	return config
}
