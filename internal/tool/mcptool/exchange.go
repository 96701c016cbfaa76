package mcptool

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool/wire"
)

const sessionHeader = "Mcp-Session-Id"

// exchange carries one call's credentials down through the SDK, and what happened on the wire back up. The SDK posts
// a call on its caller's goroutine, so there is no lock.
type exchange struct {
	access         *outbound.Access
	keyHeader, key string
	// cursor is the JSON that takes the place of nextPage, and ownTools the JSON of the tools on headerPage.
	cursor, ownTools string

	posted bool
	// failure is a fault or a staleSessionError.
	failure    error
	result     gjson.Result
	statusCode int
	requestID  string
}

type exchangeKey struct{}

func (x *exchange) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// run makes one call through the SDK. What was seen on the wire counts, not what the SDK makes of it.
func (x *exchange) run(ctx context.Context, call func(context.Context) error) error {
	err := call(x.attach(ctx))
	switch {
	case x.posted:
		return x.failure
	case ctx.Err() != nil:
		return unsent(fault.Timeout, "the time ran out before the call was sent")
	}
	message := "the MCP session has ended"
	if err != nil {
		message += ": " + excerpt(wire.Clean(x.access, err.Error()))
	}
	return staleSessionError{unsent(fault.ConnectionFailed, message)}
}

// transport is the SDK's way to the server. The SDK takes an error from it as the failure of that one message, so it
// returns nothing but errors and well-formed replies.
type transport struct{ clock clock.PassiveClock }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// Every request descends from a context that has one: its own call's, or the handshake's.
	x, _ := request.Context().Value(exchangeKey{}).(*exchange)
	request = request.Clone(request.Context())
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // It is in memory.
	}
	method, id := gjson.GetBytes(body, "method").Str, gjson.GetBytes(body, "id")
	if method == "tools/list" {
		body = bytes.Replace(body, []byte(`"`+nextPage+`"`), []byte(x.cursor), 1)
	}
	setBody(request, body)
	if !id.Exists() {
		return t.notify(x.access, request)
	}

	if x.keyHeader != "" {
		request.Header.Set(x.keyHeader, x.key)
	}
	x.posted = true
	if x.ownTools != "" {
		return sdkReply(id.Raw, `{"tools":`+x.ownTools+`}`, nil), nil
	}
	header, err := t.call(x, request, id.Raw)
	if x.failure = err; err != nil {
		return nil, err
	}
	switch method {
	case "tools/call":
		return sdkReply(id.Raw, `{"content":[]}`, nil), nil
	case "tools/list":
		// Without its hints on caching, so that the next list is sent too.
		return sdkReply(id.Raw, `{"tools":[]}`, nil), nil
	}
	return sdkReply(id.Raw, x.result.Raw, header.Values(sessionHeader)), nil
}

func sdkReply(id, result string, session []string) *http.Response {
	return &http.Response{
		StatusCode: http.StatusOK,
		Header:     http.Header{"Content-Type": {"application/json"}, sessionHeader: session},
		Body:       io.NopCloser(strings.NewReader(`{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`)),
	}
}

func setBody(request *http.Request, body []byte) {
	request.ContentLength = int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) {
		if len(body) == 0 {
			return http.NoBody, nil
		}
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	request.Body, _ = request.GetBody()
}

// notify sends a message that has no reply.
func (t transport) notify(access *outbound.Access, request *http.Request) (*http.Response, error) {
	response, err := wire.Do(access, request, true)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode/100 != 2 {
		body, _ := wire.Read(response)
		return nil, wire.Refusal(access, response, body, t.clock.Now())
	}
	return &http.Response{StatusCode: http.StatusAccepted, Body: http.NoBody}, nil
}

// call posts a request and keeps its result in x. It returns the response's headers.
func (t transport) call(x *exchange, request *http.Request, id string) (http.Header, error) {
	response, err := wire.Do(x.access, request, true)
	if err != nil {
		return nil, err
	}
	x.statusCode, x.requestID = response.StatusCode, wire.RequestID(x.access, response)
	if response.StatusCode/100 != 2 {
		defer func() { _ = response.Body.Close() }()
		body, _ := wire.Read(response)
		refusal := wire.Refusal(x.access, response, body, t.clock.Now())
		return nil, x.refused(refusal, body, id, request.Header.Get(sessionHeader) != "")
	}

	reply, err := readReply(response, id, func(asked gjson.Result) { t.answer(x.access, request, asked) })
	if err != nil {
		return nil, x.unfinished(request.Context(), err)
	}
	if failure := reply.Get("error"); failure.IsObject() {
		return nil, x.rpcFault(failure)
	}
	x.result = reply.Get("result")
	return response.Header, nil
}

// answer replies to a request that the server makes in the middle of a call, and may be waiting on. A client with no
// capabilities owes only a pong.
func (t transport) answer(access *outbound.Access, call *http.Request, asked gjson.Result) {
	outcome := `"error":{"code":-32601,"message":"this client does not support the method"}`
	if asked.Get("method").Str == "ping" {
		outcome = `"result":{}`
	}
	request := call.Clone(call.Context())
	setBody(request, []byte(`{"jsonrpc":"2.0","id":`+asked.Get("id").Raw+`,`+outcome+`}`))
	// If it is lost, the call ends as the server sees fit.
	if response, err := t.notify(access, request); err == nil {
		_ = response.Body.Close()
	}
}
