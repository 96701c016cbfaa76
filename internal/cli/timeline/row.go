package timeline

import (
	"fmt"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// Kind is what a row shows.
type Kind string

// The kinds of rows.
const (
	Model  Kind = "Model"
	Read   Kind = "Read"
	Write  Kind = "Write"
	Wait   Kind = "Wait"
	Event  Kind = "Event"
	Folded Kind = "Folded"
)

// weight is how much a row deserves a place in a folded timeline.
type weight int

const (
	routine weight = iota
	notable
	grave
)

// Row is one attempt, wait or event.
type Row struct {
	// Step counts the model's replies as resumeFrom.step does. A failed attempt has the step that it was to be.
	Step  int         `json:"step"`
	Kind  Kind        `json:"kind"`
	What  string      `json:"what"`
	Start time.Time   `json:"start"`
	End   time.Time   `json:"end"`
	Fault fault.Class `json:"fault,omitempty"`
	// Retried says that the same link was tried again, and Fallback that this is not the first link.
	Retried      bool    `json:"retried,omitempty"`
	Fallback     bool    `json:"fallback,omitempty"`
	InputTokens  int64   `json:"inputTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
	// Note is Holdfast's word on the row, and Detail that of a server, a model or a person.
	Note   string `json:"note,omitempty"`
	Detail string `json:"detail,omitempty"`

	weight     weight
	compaction bool
}

func (r *Row) remark(w weight, format string, args ...any) {
	if r.Note != "" {
		r.Note += ", "
	}
	r.Note, r.weight = r.Note+fmt.Sprintf(format, args...), max(r.weight, w)
}

func (r *Row) failed(f *fault.Fault) {
	r.Fault, r.Detail = f.Class, f.Message
	name := string(f.Class)
	if f.StatusCode != 0 {
		name += fmt.Sprintf(" (%d)", f.StatusCode)
	}
	r.remark(notable, "%s", name)
}
