package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/transcript"
)

const (
	// bytesPerToken estimates usage for servers that report none.
	bytesPerToken = 4
	// maxTokens is more than any one call uses. A larger or negative figure is not believed.
	maxTokens = 1 << 32

	maxDetailBytes = 1 << 10
)

// Answered is the outcome of a finish reason that leaves the reply whole.
const Answered fault.Class = ""

// Draft is a reply while it is being read.
type Draft struct {
	// Usage is what the server has reported so far.
	Usage model.Usage
	// Templated is set where the server may pass on a chat template's raw output.
	Templated bool

	pieces []*Piece
	// size counts the bytes of content, reasoning included.
	size    int
	thought bool

	finished, ended bool
	outcome         fault.Class
	reason          string
	failure         string
}

// Piece is a run of text, a call or a piece of reasoning in a Draft.
type Piece struct {
	Kind Kind
	// ID and Name are those of a call.
	ID, Name string
	// Native is a JSON object that the provider wants back with this piece.
	Native string
	// content is the text, or a call's arguments.
	content []byte
}

// Content returns what has been written to the piece.
func (p *Piece) Content() string { return string(p.content) }

// Add starts a piece with its first content.
func (d *Draft) Add(kind Kind, content string) *Piece {
	piece := &Piece{Kind: kind}
	d.pieces = append(d.pieces, piece)
	d.thought = d.thought || kind == Reasoning
	d.size++
	d.Write(piece, content)
	return piece
}

// Write adds to the content of a piece.
func (d *Draft) Write(piece *Piece, content string) {
	piece.content = append(piece.content, content...)
	d.size += len(content)
}

// Count takes note of content that is kept elsewhere, or not at all.
func (d *Draft) Count(content string) { d.size += len(content) }

// Think takes note of reasoning that is not kept.
func (d *Draft) Think(reasoning string) {
	d.thought = d.thought || reasoning != ""
	d.Count(reasoning)
}

// ThinkUnseen takes note of reasoning that the server only reports having done.
func (d *Draft) ThinkUnseen() { d.thought = true }

// Finish records why the model stopped. outcomes holds the reasons that a protocol knows; any other is a fault.
func (d *Draft) Finish(outcomes map[string]fault.Class, reason, detail string) {
	outcome, known := outcomes[reason]
	if !known {
		outcome = fault.Unknown
	}
	d.finished, d.outcome = true, outcome
	d.reason = `the model stopped with the reason "` + reason + `"`
	if detail != "" {
		d.reason += ": " + detail
	}
}

// Refuse records that the model or a filter declined to answer.
func (d *Draft) Refuse(explanation string) {
	d.finished, d.outcome, d.reason = true, fault.ContentPolicy, "the request was refused: "+explanation
}

// Fail records the JSON of an error that came inside the reply.
func (d *Draft) Fail(document string) { d.failure = document }

// End records a stream's last event.
func (d *Draft) End() { d.ended = true }

func (d *Draft) checkLimits() error {
	if d.size > model.MaxReplyBytes {
		return tooLarge(model.MaxReplyBytes)
	}
	if len(d.pieces) > model.MaxReplyParts {
		return fault.New(fault.MalformedOutput, "the reply has more than the limit of %d parts", model.MaxReplyParts)
	}
	return nil
}

func (d *Draft) usage(requestBytes int) model.Usage {
	estimate := func(bytes int) int64 { return int64(bytes+bytesPerToken-1) / bytesPerToken }
	believe := func(reported int64, bytes int) int64 {
		switch {
		case reported > 0 && reported < maxTokens:
			return reported
		case d.finished, d.size > 0:
			return estimate(bytes)
		}
		return 0
	}
	usage := model.Usage{InputTokens: believe(d.Usage.InputTokens, requestBytes), OutputTokens: believe(d.Usage.OutputTokens, d.size)}
	if !d.finished {
		// A stream that is cut has reported at most its beginning, and is paid for up to the cut.
		usage.OutputTokens = max(usage.OutputTokens, estimate(d.size))
	}
	return usage
}

// message turns a finished draft into an assistant message, or says why it is none.
func (d *Draft) message(origin string, redact func(string) string) (*transcript.Message, error) {
	if d.outcome != Answered {
		return nil, &fault.Fault{Class: d.outcome, Message: text.Clip(redact(d.reason), maxDetailBytes)}
	}
	if err := d.checkLimits(); err != nil {
		return nil, err
	}
	m := &transcript.Message{Role: transcript.Assistant, Origin: origin}
	var written strings.Builder
	for _, piece := range d.pieces {
		switch piece.Kind {
		case Text:
			written.Write(piece.content)
		case Call:
			m.Calls = append(m.Calls, transcript.Call{
				NativeID:  usableID(piece.ID, m.Calls, redact),
				Name:      redact(piece.Name),
				Arguments: cmp.Or(redact(piece.Content()), "{}"),
			})
		case Reasoning:
		}
	}
	answer, inline := cutInlineReasoning(written.String(), d.Templated && !d.thought)
	m.Text = redact(answer)
	if IsBlank(m.Text) && len(m.Calls) == 0 {
		if d.thought || inline {
			return nil, fault.New(fault.Truncated, "the model reasoned but gave no answer")
		}
		return nil, fault.New(fault.MalformedOutput, "the reply has neither text nor a tool call")
	}
	// Signed reasoning cannot be edited, so it is given up if it holds a credential.
	if native := d.layout(m.Text == written.String()); redact(native) == native && native != "" {
		m.Native = json.RawMessage(native)
	}
	return m, nil
}

// usableID drops an id that could not tell its call from the others, or that holds a credential.
func usableID(id string, earlier []transcript.Call, redact func(string) string) string {
	for _, call := range earlier {
		if call.NativeID == id {
			return ""
		}
	}
	if redact(id) != id {
		return ""
	}
	return id
}

// cutInlineReasoning removes the reasoning with which a model starts its text when its server does not parse it out.
func cutInlineReasoning(s string, mayBeOpen bool) (answer string, found bool) {
	rest, found := strings.CutPrefix(strings.TrimSpace(s), "<think>")
	if !found {
		// Some chat templates open the tag themselves. One that is only quoted has its opener or a fence before it.
		before, after, closed := strings.Cut(s, "\n</think>\n")
		if !mayBeOpen || !closed || strings.Contains(before, "<think>") || strings.Count(before, "```")%2 == 1 {
			return s, false
		}
		return strings.TrimSpace(after), true
	}
	_, answer, _ = strings.Cut(rest, "</think>")
	return strings.TrimSpace(answer), true
}
