// Package wire is one HTTP exchange with a tool server, as both protocols make it: traced, capped, classified and
// cleared of credentials.
package wire

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"holdfast.dev/holdfast/internal/classify"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool"
)

// maxCredentialBytes is how far back from a cut the start of a credential is looked for: the longest that is allowed,
// with each byte escaped.
const maxCredentialBytes = len(`\u0000`) * outbound.MaxCredentialBytes

// Do sends a request, and with once never twice. A failure is a fault. Reading the response's body fails with
// an *http.MaxBytesError past tool.MaxResultBytes.
func Do(access *outbound.Access, request *http.Request, once bool) (*http.Response, error) {
	ctx := request.Context()
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(request.Header))
	var delivery *outbound.Delivery
	if once {
		ctx, delivery = outbound.Once(ctx)
	}
	response, err := access.Client.Do(request.WithContext(ctx)) //nolint:gosec // This client enforces the address rules.
	if err != nil {
		f := Failure(ctx, access, err)
		f.NotApplied = f.NotApplied || delivery.Unsent()
		return nil, f
	}
	response.Body = http.MaxBytesReader(nil, response.Body, tool.MaxResultBytes)
	return response, nil
}

// Failure classifies an error of sending a request or of reading its response.
func Failure(ctx context.Context, access *outbound.Access, err error) *fault.Fault {
	f := *classify.Transport(err)
	if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		f.Class, f.Message = fault.Timeout, "the server did not answer in time"
	}
	f.Message = access.Redact(f.Message)
	return &f
}

// Outcome returns what a caller gets for a failure: the cause if ctx was cancelled, and otherwise the failure.
func Outcome(ctx context.Context, failure error) error {
	if cause := context.Cause(ctx); cause != nil && !errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	return failure
}

// Read returns as much of a body as there is, and whether that is all of it.
func Read(response *http.Response) (body string, complete bool) {
	all, err := io.ReadAll(response.Body)
	if err == nil {
		return string(all), true
	}
	// The start of a credential cannot be recognised, so a word that was cut goes too.
	body = string(all)
	kept := strings.TrimRightFunc(body, func(r rune) bool { return r > ' ' && r < 0x7f && !strings.ContainsRune(`"',<>[]{}`, r) })
	return body[:max(len(kept), len(body)-maxCredentialBytes)], false
}

// Clean makes a server's text valid UTF-8 without credentials.
func Clean(access *outbound.Access, s string) string {
	return strings.ToValidUTF8(access.Redact(s), "\uFFFD")
}

// Refusal classifies a response whose status is not 2xx.
func Refusal(access *outbound.Access, response *http.Response, body string, now time.Time) *fault.Fault {
	if location := response.Header.Get("Location"); location != "" && response.StatusCode/100 == 3 {
		// A query there is often a signature that the operator does not know, and so cannot redact.
		place, _, _ := strings.Cut(location, "?")
		body = "the server redirects to " + place + "; only a read is redirected, and only within its origin"
	}
	f := classify.Tool(response.StatusCode, response.Header, []byte(Clean(access, body)), now)
	f.RequestID = RequestID(access, response)
	return f
}

// RequestID returns the server's own id for the request.
func RequestID(access *outbound.Access, response *http.Response) string {
	return access.Redact(classify.RequestID(response.Header))
}
