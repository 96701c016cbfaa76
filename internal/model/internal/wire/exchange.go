package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/classify"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/outbound"
)

const maxErrorBytes = 256 << 10

// exchange is one request and its response.
type exchange struct {
	*client
	request *model.Request
	access  *outbound.Access
	address *url.URL
	body    *bytes.Reader
	size    int

	header http.Header
	draft  Draft
}

// Do stands between an SDK and the network. The SDKs lose the query of a base URL and read errors without a limit, so
// the address is set here, and an error is classified before they see it.
func (x *exchange) Do(request *http.Request) (*http.Response, error) {
	request = x.complete(request)
	response, err := x.access.Client.Do(request) //nolint:gosec // the client enforces the address rules when it dials
	if err != nil {
		return nil, classify.Transport(err)
	}
	x.header = response.Header
	if response.StatusCode/100 == 2 {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status stands even if the body is cut off
	return nil, x.classify(response.StatusCode, string(body))
}

func (x *exchange) run(ctx context.Context) error {
	if x.options.Stream {
		return x.runStream(ctx)
	}
	response, err := x.protocol.Post(ctx, x.request, x)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.ContentLength > model.MaxReplyBytes {
		return tooLarge(model.MaxReplyBytes)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, max(response.ContentLength, 0)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(response.Body, model.MaxReplyBytes+1)); err != nil {
		return err
	}
	if buffer.Len() > model.MaxReplyBytes {
		return tooLarge(model.MaxReplyBytes)
	}
	return x.readWhole(buffer.Bytes())
}

func (x *exchange) readWhole(body []byte) error {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, byteOrderMark))
	document, ok := parse(body)
	switch {
	case !ok && bytes.HasPrefix(body, []byte("{")):
		return fault.New(fault.ConnectionFailed, "the reply is cut off or is not valid JSON (%d bytes)", len(body))
	case !ok || isError(document):
		return x.classify(http.StatusOK, string(body))
	}
	x.protocol.NewDecoder(x.request, &x.draft).Whole(document)
	if x.draft.failure != "" {
		return x.classify(http.StatusOK, x.draft.failure)
	}
	if !x.draft.finished {
		return x.classify(http.StatusOK, document.Raw)
	}
	return nil
}

func (x *exchange) classify(status int, body string) *fault.Fault {
	now := x.options.Clock.Now()
	f := classify.Model(status, x.header, []byte(body), now)
	// The message is clipped, perhaps within a credential, so it must come from a body that has none. The class must
	// not: a placeholder key can be an ordinary word.
	if redacted := x.access.Redact(body); redacted != body {
		f.Message = classify.Model(status, x.header, []byte(redacted), now).Message
	}
	return f
}

var byteOrderMark = []byte("\uFEFF")

func parse(data []byte) (gjson.Result, bool) {
	if !json.Valid(data) {
		return gjson.Result{}, false
	}
	return gjson.Parse(strings.ToValidUTF8(string(data), "\uFFFD")), true
}

// isError recognises the envelopes in which servers put an error where a reply or an event should be.
func isError(document gjson.Result) bool {
	if !document.IsObject() {
		return true
	}
	for key, value := range document.ForEach {
		switch key.Str {
		case "error":
			if value.Str != "" || value.IsObject() && value.Raw != "{}" {
				return true
			}
		case "type", "object":
			if value.Str == "error" {
				return true
			}
		case "base_resp":
			if value.Get("status_code").Int() != 0 {
				return true
			}
		}
	}
	return false
}

func tooLarge(limit int) *fault.Fault {
	return fault.New(fault.MalformedOutput, "the reply is larger than the limit of %d MiB", limit>>20)
}

// complete gives a request its address and its body. The body is a copy of the whole history, so it is let go once it
// has been written, not held while the model thinks. If the connection turns out to be dead, it is encoded again.
func (x *exchange) complete(request *http.Request) *http.Request {
	var again atomic.Bool
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		WroteRequest: func(httptrace.WroteRequestInfo) {
			if !again.Load() && x.body.Len() == 0 {
				x.body.Reset(nil)
			}
		},
	}))
	request.URL, request.Host = x.address, ""
	request.Header.Set("Content-Type", "application/json")
	request.Body, request.ContentLength = io.NopCloser(x.body), int64(x.size)
	request.GetBody = func() (io.ReadCloser, error) {
		again.Store(true)
		_, body := x.encode(x.request, x.access.URL)
		return io.NopCloser(bytes.NewReader(body)), nil
	}
	return request
}
