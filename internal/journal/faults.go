package journal

import (
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/resilience"
)

// Op names a call that may take several attempts: one of the constants, a tool call's id, or a write's job.
type Op string

// The calls of models.
const (
	OpModel     Op = "model"
	OpSummary   Op = "summary"
	OpJudge     Op = "judge"
	OpSanitizer Op = "sanitizer"
)

const lookupSuffix = "/lookup"

// Lookup names the precondition or verify of a write.
func (o Op) Lookup() Op { return o + lookupSuffix }

// LooksUp returns the write whose Lookup this is, if it is one.
func (o Op) LooksUp() (job Op, is bool) {
	write, is := strings.CutSuffix(string(o), lookupSuffix)
	return Op(write), is
}

// Faulted is a failed attempt.
type Faulted struct {
	fact
	Served
	Op      Op          `json:"op"`
	Attempt int         `json:"attempt"`
	Fault   fault.Fault `json:"fault"`
	// Retry says that the same link is tried again, after Delay.
	Retry  bool              `json:"retry,omitempty"`
	Delay  time.Duration     `json:"delay,omitempty"`
	Cursor resilience.Cursor `json:"cursor,omitzero"`
}

// Deferred saves how far a call has come before a long wait.
type Deferred struct {
	fact
	Op     Op                `json:"op"`
	Cursor resilience.Cursor `json:"cursor,omitzero"`
	// Retry says that a link that had used up its attempts will be called again.
	Retry bool `json:"retry,omitempty"`
}

// HandedBack is a fault of content, which trying again unchanged would not mend.
type HandedBack struct {
	fact
	Op    Op          `json:"op"`
	Link  string      `json:"link"`
	Fault fault.Fault `json:"fault"`
	// OutputTokens is how much the model had written.
	OutputTokens int64 `json:"outputTokens,omitempty"`
}

// Remedy is an answer to a fault of content.
type Remedy string

// The remedies.
const (
	// RaiseBudget sets the link's output budget to Amount tokens.
	RaiseBudget Remedy = "RaiseBudget"
	// Compact summarises the first Amount messages after the prompt.
	Compact Remedy = "Compact"
	// SmallerPieces gives the summarizer at most Amount bytes at a time.
	SmallerPieces Remedy = "SmallerPieces"
	// AskAgain gives the model another try.
	AskAgain Remedy = "AskAgain"
	// SkipLink leaves the link out of this call, and DropLink out of the rest of the task.
	SkipLink Remedy = "SkipLink"
	DropLink Remedy = "DropLink"
)

// Mended is the remedy chosen for a fault of content.
type Mended struct {
	fact
	Op     Op          `json:"op"`
	Link   string      `json:"link"`
	Fault  fault.Fault `json:"fault"`
	Remedy Remedy      `json:"remedy"`
	Amount int         `json:"amount,omitempty"`
}

// GaveUp says that no link is left for a call.
type GaveUp struct {
	fact
	Op    Op          `json:"op"`
	Link  string      `json:"link,omitempty"`
	Fault fault.Fault `json:"fault"`
	// Escalate says that the policy leaves it to a person.
	Escalate bool `json:"escalate,omitempty"`
}

// Renewed is a person's word to go on: it gives a call, or without one the task, all its attempts and links again.
type Renewed struct {
	fact
	Op Op `json:"op,omitempty"`
}
