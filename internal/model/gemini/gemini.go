// Package gemini adapts Google's generateContent API to model.Client.
//
// It takes its vocabulary from Google's SDK, and is tested against it, but does not send through its client. That
// client always reads the process environment, takes no encoded body, drops the headers of errors, and passes the
// numbers in a call's arguments through float64.
package gemini

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/wire"
	"holdfast.dev/holdfast/internal/outbound"
)

// DefaultURL is the address of the Gemini API.
const DefaultURL = "https://generativelanguage.googleapis.com"

var (
	versionInPath = regexp.MustCompile(`/v\d+((alpha|beta)\d*)?(/|$)`)
	takesSchemas  = regexp.MustCompile(`gemini-(2\.5|[3-9]|[a-z-]+-latest)`)
	// Google has deprecated the temperature, and announced that generations after the third refuse it.
	refusesTemperature = regexp.MustCompile(`gemini-[4-9]`)
)

// New returns a client of the provider that source leads to.
func New(source outbound.Source, options model.Options) model.Client {
	return wire.NewClient(protocol{stream: options.Stream}, source, options)
}

type protocol struct{ stream bool }

func (protocol) Post(ctx context.Context, _ *model.Request, via wire.Doer) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, DefaultURL, nil)
	if err != nil {
		return nil, err
	}
	return via.Do(request)
}

func (protocol) NewDecoder(_ *model.Request, draft *wire.Draft) wire.Decoder {
	return &decoder{draft: draft}
}

func (p protocol) Encode(request *model.Request, base *url.URL) (*url.URL, []byte) {
	parameters := gjson.ParseBytes(request.Parameters)
	tools, callable := wire.Tools(request)

	var body wire.Object
	if !wire.IsBlank(request.Instructions) {
		body.Raw("systemInstruction", string(wire.AppendString(nil, `{"parts":[{"text":`, request.Instructions)), `}]}`)
	}
	if len(tools) > 0 {
		body.Raw("tools", `[{"functionDeclarations":`, string(wire.AppendList(nil, tools, appendTool)), `}]`)
		if !callable {
			body.Raw("toolConfig", `{"functionCallingConfig":{"mode":"NONE"}}`)
		}
	} else {
		body.Reserve("toolConfig")
	}
	if config := generationConfig(request, wire.Member(parameters, "generationConfig"), len(tools) > 0); !config.IsEmpty() {
		body.Raw("generationConfig", config.JSON())
	}
	body.Reserve("contents", "model", "tools", "stream", "generationConfig")

	body.Merge(parameters)

	history, _ := wire.History(request, encoder{request.Origin})
	return p.address(base, request.Model), body.Body("contents", history, "]}")
}

// address adds the API's version unless base has one, as a base on Vertex AI does.
func (p protocol) address(base *url.URL, name string) *url.URL {
	path := "models/"
	if tuned, ok := strings.CutPrefix(name, "tunedModels/"); ok {
		path, name = "tunedModels/", tuned
	}
	path += url.PathEscape(strings.TrimPrefix(name, "models/"))
	if !versionInPath.MatchString(base.Path) {
		path = "v1beta/" + path
	}
	if !p.stream {
		return wire.Below(base, path+":generateContent")
	}
	address := wire.Below(base, path+":streamGenerateContent")
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&alt=sse", "&")
	return address
}

func generationConfig(request *model.Request, given gjson.Result, hasTools bool) *wire.Object {
	config := &wire.Object{}
	if request.Temperature != nil && !refusesTemperature.MatchString(request.Model) {
		config.Float("temperature", *request.Temperature)
	}
	if request.MaxOutputTokens > 0 {
		config.Int("maxOutputTokens", request.MaxOutputTokens)
	}
	config.Reserve("candidateCount")
	config.Merge(given)
	// Most models refuse a schema together with tools.
	if len(request.OutputSchema) > 0 && !hasTools && takesSchemas.MatchString(request.Model) &&
		!wire.Member(given, "responseMimeType").Exists() {
		if schema := wire.OutputConstraint(request.OutputSchema).Schema; schema != "" {
			config.Raw("responseMimeType", `"application/json"`)
			config.Raw("responseJsonSchema", schema)
		}
	}
	return config
}

func appendTool(dst []byte, tool model.Tool) []byte {
	return append(wire.AppendDeclaration(append(dst, '{'), tool, "parametersJsonSchema", toolSchema(tool.Schema)), '}')
}
