package journal

import (
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/transcript"
)

// Usage is what calls of models consumed.
type Usage struct {
	InputTokens  int64   `json:"in,omitempty"`
	OutputTokens int64   `json:"out,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
}

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.InputTokens += other.InputTokens
	u.OutputTokens += other.OutputTokens
	u.Cost += other.Cost
}

// Tokens is input and output together.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Served says who answered a call and what it took.
type Served struct {
	// Link is a Provider's name, a slash and a model's or tool's; or the name of a stand-in.
	Link string `json:"link,omitempty"`
	// Level is the link's place in its chain; above 0 it is a fallback.
	Level int           `json:"level,omitempty"`
	Took  time.Duration `json:"took,omitempty"`
	Usage Usage         `json:"usage,omitzero"`
}

// Provider is the Provider behind the link.
func (s Served) Provider() string {
	provider, _, _ := strings.Cut(s.Link, "/")
	return provider
}

// Replied is one step: a reply of the task's model.
type Replied struct {
	fact
	Served
	Message transcript.Message `json:"message"`
}

// Mark says why a result is less than a live and whole one. Each makes the task degraded.
type Mark string

// The marks.
const (
	Fallback    Mark = "Fallback"
	Cached      Mark = "Cached"
	Cut         Mark = "Truncated"
	Replayed    Mark = "Replayed"
	Unavailable Mark = "ToolUnavailable"
	Drifted     Mark = "InvalidResult"
	Unverified  Mark = "Unverified"
	Reformatted Mark = "Sanitized"
)

// Returned is the result of one call, as the model gets it: the note, and then the body.
type Returned struct {
	fact
	Served
	Call string `json:"call"`
	// Note is Holdfast's own word on the result.
	Note string `json:"note,omitempty"`
	Body string `json:"body,omitempty"`
	// Job, if set, is the write whose result is the body.
	Job Op `json:"job,omitempty"`
	// Shown, if not 0, is how many bytes of the body the model gets.
	Shown   int  `json:"shown,omitempty"`
	IsError bool `json:"isError,omitempty"`
	// Invalid says that the call was nonsense, and never left the operator.
	Invalid bool   `json:"invalid,omitempty"`
	Marks   []Mark `json:"marks,omitempty"`
	// Fixed says that no work stands behind the body: it is a replies link's text, or a child's whose writes were undone.
	Fixed bool `json:"fixed,omitempty"`
	// Age is that of a cached result.
	Age time.Duration `json:"age,omitempty"`
}

// Topic says what a Told is about.
type Topic string

// The topics.
const (
	AboutChild     Topic = "Child"
	AboutLoop      Topic = "Loop"
	AboutMalformed Topic = "MalformedOutput"
	AboutRepair    Topic = "Repair"
	AboutResume    Topic = "Resume"
	FromPerson     Topic = "Person"
)

// Told is a message from Holdfast to the model.
type Told struct {
	fact
	Topic Topic  `json:"topic"`
	Text  string `json:"text"`
}

// Compacted replaces the start of the history with a summary.
type Compacted struct {
	fact
	Served
	// Through is how many messages after the prompt the summary covers.
	Through int `json:"through"`
	// Into is how many bytes it also covers of the next reply and its results, as the summarizer is shown them.
	Into int `json:"into,omitempty"`
	// Summary is the summarizer's text. Verbatim goes with it, and lists the writes made so far.
	Summary  string `json:"summary"`
	Verbatim string `json:"verbatim,omitempty"`
}

// StoodIn is an answer from a cache, reply or agent link. It is checked like a model's.
type StoodIn struct {
	fact
	Served
	Text string        `json:"text"`
	Mark Mark          `json:"mark"`
	Age  time.Duration `json:"age,omitempty"`
	// Fixed says that the text is a replies link's, in this task or in the child that served.
	Fixed bool `json:"fixed,omitempty"`
}

// Judged is the judge's verdict on the answer.
type Judged struct {
	fact
	Served
	Pass     bool   `json:"pass,omitempty"`
	Feedback string `json:"feedback,omitempty"`
}

// Sanitized is the answer as the sanitizer rewrote it.
type Sanitized struct {
	fact
	Served
	Text string `json:"text"`
}

// Rung is a step of the repair ladder.
type Rung string

// The rungs, cheapest first.
const (
	Repair   Rung = "Repair"
	Variant  Rung = "Variant"
	Sanitize Rung = "Sanitize"
	NextLink Rung = "NextLink"
)

// Rejected says what is wrong with the answer, and what is tried next.
type Rejected struct {
	fact
	Problems []string `json:"problems"`
	Rung     Rung     `json:"rung"`
}
