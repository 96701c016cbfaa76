// Package httptool calls tools that are plain HTTP endpoints.
package httptool

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/wire"
)

type client struct {
	source *outbound.Endpoint
	clock  clock.PassiveClock
}

// New returns the client of one provider.
func New(source *outbound.Endpoint, clock clock.PassiveClock) tool.Client {
	return &client{source: source, clock: clock}
}

func (c *client) Destination(ctx context.Context) (string, error) {
	return c.source.Destination(ctx)
}

func (c *client) Send(ctx context.Context, request tool.Request) (tool.Response, error) {
	response, err := c.send(ctx, request.HTTP)
	if err != nil {
		return tool.Response{}, wire.Outcome(ctx, err)
	}
	return response, nil
}

func (c *client) send(ctx context.Context, call *tool.HTTPRequest) (tool.Response, error) {
	access, err := c.source.Access(ctx)
	if err != nil {
		return tool.Response{}, err
	}
	request, err := newRequest(ctx, access.URL, call)
	if err != nil {
		return tool.Response{}, err
	}
	response, err := wire.Do(access, request, call.Once || call.Method != http.MethodGet && call.Method != http.MethodHead)
	if err != nil {
		return tool.Response{}, err
	}
	defer func() { _ = response.Body.Close() }()

	body, complete := wire.Read(response)
	body = asText(body, response.Header.Get("Content-Type"))
	if response.StatusCode/100 != 2 {
		return tool.Response{}, wire.Refusal(access, response, body, c.clock.Now())
	}
	return tool.Response{
		StatusCode: response.StatusCode,
		Body:       wire.Clean(access, body),
		Incomplete: !complete,
		RequestID:  wire.RequestID(access, response),
	}, nil
}

func newRequest(ctx context.Context, base *url.URL, call *tool.HTTPRequest) (*http.Request, error) {
	if call == nil {
		return nil, invalid("the Provider speaks HTTP, and the Tool is not an HTTP tool")
	}
	path, query, _ := strings.Cut(outbound.Escape(call.Target), "?")
	if path != "" && path[0] != '/' {
		return nil, invalid("the path must start with /")
	}
	if name := tool.SharedParameter(base.RawQuery, query); name != "" {
		return nil, invalid("the query parameter %q is set by the Provider's URL; remove it", name)
	}
	address := url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}
	if path == "" {
		path = base.EscapedPath()
	} else {
		path = strings.TrimSuffix(base.EscapedPath(), "/") + path
	}
	if query = strings.Trim(base.RawQuery+"&"+query, "&"); query != "" {
		path += "?" + query
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, address.String()+path, strings.NewReader(call.Body))
	if err != nil {
		// The error would quote the URL.
		return nil, invalid("the method and path do not make a valid request")
	}
	request.Header.Set("Accept", "application/json, */*;q=0.8")
	if call.ContentType != "" {
		request.Header.Set("Content-Type", call.ContentType)
	}
	if call.KeyHeader != "" {
		request.Header.Set(call.KeyHeader, call.Key)
	}
	return request, nil
}

func invalid(format string, args ...any) error {
	return &fault.Fault{Class: fault.InvalidRequest, Message: fmt.Sprintf(format, args...), NotApplied: true}
}
