// Package classify turns a failed exchange into a fault, from its transport error, status, headers and body together.
//
// Messages quote the server and are clipped. A caller removes credentials from a body before it is classified, since
// half a credential can no longer be recognised.
package classify

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/text"
)

const (
	maxModelMessageBytes = 2 << 10
	maxToolMessageBytes  = 8 << 10
	maxRequestIDBytes    = 128

	// quotaWindow is the wait from which a limit is an allowance that has run out, and no longer a rate.
	quotaWindow = 24 * time.Hour
)

// Model classifies a model server's error. With a 2xx status, body is an error that came in place of a reply or as
// an event of a stream.
func Model(status int, header http.Header, body []byte, now time.Time) *fault.Fault {
	r := readReport(body)
	if status/100 == 2 && r.status != 0 {
		status = r.status
	}
	f := &fault.Fault{StatusCode: status, RequestID: RequestID(header), NotApplied: refused(status)}
	if f.RequestID == "" {
		f.RequestID = wholeID(r.requestID)
	}

	f.RetryAfter = statedWait(header, r, now)
	f.Class = cmp.Or(r.limitClass(), modelWording.class(status, r.words, f.RetryAfter > 0), modelClassOf(status, r))
	if f.RetryAfter == 0 && (f.Class == fault.RateLimited || f.Class == fault.QuotaExhausted) {
		f.RetryAfter = cmp.Or(resetWait(header, now), resetWait(r.header, now))
	}
	if f.Class == fault.RateLimited && f.RetryAfter >= quotaWindow {
		f.Class = fault.QuotaExhausted
	}

	message := r.message
	if f.Class == fault.Unknown {
		message = fmt.Sprintf("unrecognised response of type %q: %s", header.Get("Content-Type"), r.body)
	}
	f.Message = cmp.Or(excerpt(message, maxModelMessageBytes), noBody(status))
	return f
}

// Tool classifies a tool server's reply whose status is not 2xx. It goes by the status, because a business speaks of
// balances, limits and missing things in answers that are meant for the model.
func Tool(status int, header http.Header, body []byte, now time.Time) *fault.Fault {
	r := readReport(body)
	f := &fault.Fault{
		Class:      toolClassOf(status),
		Message:    cmp.Or(excerpt(string(body), maxToolMessageBytes), noBody(status)),
		StatusCode: status,
		RequestID:  RequestID(header),
		NotApplied: refused(status),
	}
	f.Class = cmp.Or(toolWording.class(status, r.words, false), f.Class)
	if status == http.StatusForbidden && f.Class == fault.ToolError && header.Get("Retry-After") != "" {
		f.Class = fault.RateLimited
	}
	if f.Class != fault.ToolError && f.Class != fault.InvalidRequest {
		f.RetryAfter = statedWait(header, r, now)
	}
	if f.Class == fault.RateLimited && f.RetryAfter == 0 {
		f.RetryAfter = resetWait(header, now)
	}
	return f
}

var requestIDHeaders = []string{
	"X-Request-Id", "Request-Id", "Apim-Request-Id", "X-Ms-Request-Id", "X-Amzn-Requestid", "X-Amz-Request-Id",
	"X-Goog-Request-Id", "X-Github-Request-Id", "X-Ds-Trace-Id", "Mistral-Correlation-Id", "X-Litellm-Call-Id",
	"X-Correlation-Id", "Cf-Ray",
}

// RequestID returns the server's own id for a request, if its headers give one.
func RequestID(header http.Header) string {
	for _, name := range requestIDHeaders {
		if id := wholeID(header.Get(name)); id != "" {
			return id
		}
	}
	return ""
}

// wholeID drops an id that is too long. Part of one finds no request, and part of an echoed credential is not redacted.
func wholeID(id string) string {
	if id = strings.ToValidUTF8(strings.TrimSpace(id), "\uFFFD"); len(id) > maxRequestIDBytes {
		return ""
	}
	return id
}

// modelStatuses are the statuses that say more than their first digit. Some are a vendor's or a proxy's own.
var modelStatuses = map[int]fault.Class{
	401: fault.Unauthorized, 403: fault.Unauthorized, 407: fault.Unauthorized, 511: fault.Unauthorized,
	402: fault.QuotaExhausted,
	404: fault.ModelUnavailable, 410: fault.ModelUnavailable,
	408: fault.Timeout, 499: fault.Timeout, 504: fault.Timeout, 522: fault.Timeout, 524: fault.Timeout,
	409: fault.ServerError, 421: fault.ServerError, 424: fault.ServerError, 425: fault.ServerError,
	413: fault.ContextOverflow,
	429: fault.RateLimited,
	446: fault.ContentPolicy, 451: fault.ContentPolicy,
	498: fault.Overloaded, 529: fault.Overloaded,
}

func modelClassOf(status int, r *report) fault.Class {
	if class, ok := modelStatuses[status]; ok {
		return class
	}
	switch status / 100 {
	case 2:
		if !r.structured {
			return fault.ServerError
		}
	case 3:
		return fault.ModelUnavailable
	case 4:
		return fault.InvalidRequest
	case 5:
		return fault.ServerError
	}
	return fault.Unknown
}

func toolClassOf(status int) fault.Class {
	switch status {
	case 400, 405, 406, 411, 413, 414, 415, 422, 431:
		return fault.InvalidRequest
	case 401, 407:
		return fault.Unauthorized
	case 408, 504, 522, 524:
		return fault.Timeout
	case 429:
		return fault.RateLimited
	case 529:
		return fault.Overloaded
	}
	switch status / 100 {
	case 3, 4:
		return fault.ToolError
	case 5:
		return fault.ServerError
	}
	return fault.Unknown
}

// refused reports whether a status promises that the server did not act.
func refused(status int) bool {
	return status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusConflict
}

func noBody(status int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status))) + ", with an empty body"
}

// excerpt makes a server's text valid UTF-8 of a bounded size.
func excerpt(s string, limit int) string {
	return text.Clip(strings.ToValidUTF8(text.Clip(strings.TrimSpace(s), limit), "\uFFFD"), limit)
}

func trimBody(body []byte) string {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	return string(body[:min(len(body), maxReportBytes)])
}
