// Package fault is the vocabulary of failure: every failed call gets exactly one Class.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Class is a kind of failure. The values are part of the API and of the journal format.
type Class string

// Faults of a provider or of the way to it.
const (
	ConnectionFailed Class = "ConnectionFailed"
	DNSFailed        Class = "DNSFailed"
	TLSFailed        Class = "TLSFailed"
	Timeout          Class = "Timeout"
	ServerError      Class = "ServerError"
	Overloaded       Class = "Overloaded"
	RateLimited      Class = "RateLimited"
	Unauthorized     Class = "Unauthorized"
	QuotaExhausted   Class = "QuotaExhausted"
	ModelUnavailable Class = "ModelUnavailable"
	Unknown          Class = "Unknown"
)

// OfProvider lists the classes above.
var OfProvider = []Class{
	ConnectionFailed, DNSFailed, TLSFailed, Timeout, ServerError, Overloaded, RateLimited, Unauthorized, QuotaExhausted,
	ModelUnavailable, Unknown,
}

// Faults of what was asked or answered.
const (
	ContentPolicy    Class = "ContentPolicy"
	InvalidRequest   Class = "InvalidRequest"
	ContextOverflow  Class = "ContextOverflow"
	Truncated        Class = "Truncated"
	MalformedOutput  Class = "MalformedOutput"
	InvalidOutput    Class = "InvalidOutput"
	InvalidArguments Class = "InvalidArguments"
	ToolError        Class = "ToolError"
	InvalidResult    Class = "InvalidResult"
	Loop             Class = "Loop"
	OutcomeUnknown   Class = "OutcomeUnknown"
)

// Fault is one classified failure. It never holds a credential.
type Fault struct {
	Class Class `json:"class"`
	// Cause is the class under an OutcomeUnknown.
	Cause   Class  `json:"cause,omitempty"`
	Message string `json:"message,omitempty"`
	// StatusCode is the HTTP status, or the one that an error inside a 200 stands for; 0 without a response.
	StatusCode int `json:"statusCode,omitempty"`
	// RetryAfter is the wait that the server asked for.
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
	// RequestID is the server's own id for the request.
	RequestID string `json:"requestID,omitempty"`
	// NotApplied is true only when the server provably did not act: the request never left, or was refused.
	// The zero value is the safe one.
	NotApplied bool `json:"notApplied,omitempty"`
}

// New returns a fault with a formatted message.
func New(class Class, format string, args ...any) *Fault {
	return &Fault{Class: class, Message: fmt.Sprintf(format, args...)}
}

func (f *Fault) Error() string {
	if f.StatusCode != 0 {
		return fmt.Sprintf("%s (HTTP %d): %s", f.Class, f.StatusCode, f.Message)
	}
	return fmt.Sprintf("%s: %s", f.Class, f.Message)
}

// From returns the fault in err, or nil if err is no failure of the call itself.
func From(err error) *Fault {
	f, _ := errors.AsType[*Fault](err)
	return f
}

// Among reports whether a list of classes admits the fault, which may be nil. An empty list admits all.
func (f *Fault) Among(classes []Class) bool {
	return len(classes) == 0 || (f != nil && slices.Contains(classes, f.Class))
}
