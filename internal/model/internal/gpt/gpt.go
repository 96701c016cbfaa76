// Package gpt holds what OpenAI's two protocols have in common: its SDK, and facts about its hosts and models.
package gpt

import (
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// DefaultURL is OpenAI's own address.
const DefaultURL = "https://api.openai.com/v1"

// Endpoint sends ready bodies to one path through the SDK.
type Endpoint struct {
	client *openai.Client
	path   string
}

// NewEndpoint does without openai.NewClient, which would read keys and headers from the environment.
func NewEndpoint(path string) Endpoint {
	options := []option.RequestOption{option.WithBaseURL(DefaultURL), option.WithMaxRetries(0)}
	return Endpoint{client: &openai.Client{Options: options}, path: path}
}

// Post implements that part of wire.Protocol.
func (e Endpoint) Post(ctx context.Context, _ *model.Request, via wire.Doer) (*http.Response, error) {
	var response *http.Response
	err := e.client.Post(ctx, e.path, nil, &response, option.WithHTTPClient(via))
	return response, err
}

// IsOwnHost reports whether base is served by OpenAI or Azure OpenAI.
func IsOwnHost(base *url.URL) bool {
	return wire.OnDomain(base, "api.openai.com", "openai.azure.com", "openai.azure.us", "cognitiveservices.azure.com")
}

var (
	reasoningModel  = regexp.MustCompile(`^(ft:)?(o\d|gpt-([5-9]|[12]\d)|codex-)`)
	constrainable   = regexp.MustCompile(`^(ft:)?(o\d|gpt-(4o|4\.\d|[5-9]|[12]\d))`)
	unconstrainable = regexp.MustCompile(`^o1-(mini|preview)|2024-05-13|-(chat|pro|audio|search|deep-research)`)
)

// IsReasoningModel reports whether name is one of OpenAI's reasoning models.
func IsReasoningModel(name string) bool { return reasoningModel.MatchString(name) }

// SetTemperature sets the request's temperature, unless the model would refuse it at this reasoning effort.
func SetTemperature(body *wire.Object, request *model.Request, effort string) {
	if request.Temperature != nil && (effort == "none" || !IsReasoningModel(request.Model)) {
		body.Float("temperature", *request.Temperature)
	}
}

// firstAzureVersionWithSchemas is the first api-version that takes a JSON Schema for the output.
const firstAzureVersionWithSchemas = "2024-08-01"

// OutputFormat returns the members that ask for structured output, or "" where it is not known to work. Compatible
// servers are never asked: some refuse, and some stop calling tools.
func OutputFormat(request *model.Request, base *url.URL) string {
	if len(request.OutputSchema) == 0 || !IsOwnHost(base) ||
		!constrainable.MatchString(request.Model) || unconstrainable.MatchString(request.Model) {
		return ""
	}
	if version := base.Query().Get("api-version"); version != "" && version < firstAzureVersionWithSchemas {
		return ""
	}
	constraint := wire.OutputConstraint(request.OutputSchema)
	switch {
	case constraint.Schema == "":
		return ""
	case constraint.HasOptional: // strict mode would make the model fill in every property
		return `"name":"output","strict":false,"schema":` + constraint.Schema
	}
	return `"name":"output","strict":true,"schema":` + constraint.Schema
}
