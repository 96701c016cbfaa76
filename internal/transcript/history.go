package transcript

import (
	"fmt"
	"strings"

	"holdfast.dev/holdfast/internal/text"
)

// A token is about four bytes of English and three of Chinese or JSON. Estimates of what is still to be sent use
// the smaller figure, since guessing low ends in an overflow.
const (
	BytesPerToken      = 3
	proseBytesPerToken = 4
	messageOverhead    = 16
)

// History is a conversation, and the shorter view of it that a model is sent after compaction.
// Its zero value is empty; the first message appended is the prompt, which is never compacted.
type History struct {
	all  []*Message
	view []*Message
	// compacted is how many messages after the prompt the summary covers, and begun how many bytes of the next group.
	compacted, begun int
	summary          string
	// restBytes is the part of viewBytes that is neither prompt nor summary.
	viewBytes, restBytes int
	// measured is what the provider counted when the view had measuredBytes.
	measured, measuredBytes int
}

// Size is about what the message adds to a request, in bytes.
func (m *Message) Size() int {
	size := messageOverhead + len(m.Text)
	for _, call := range m.Calls {
		size += messageOverhead + len(call.Name) + len(call.Arguments)
	}
	return size
}

// Append adds a message.
func (h *History) Append(m *Message) {
	h.all, h.view = append(h.all, m), append(h.view, m)
	if h.viewBytes += m.Size(); len(h.all) > 1 {
		h.restBytes += m.Size()
	}
}

// Measure notes how many tokens a provider counted for the view as it is now.
func (h *History) Measure(tokens int) { h.measured, h.measuredBytes = tokens, h.viewBytes }

// View is what a model is sent. The caller must not change it.
func (h *History) View() []*Message { return h.view }

// Summary is the summary of the compacted messages.
func (h *History) Summary() string { return h.summary }

// Tokens estimates a request with the view and the given bytes of instructions and tools.
func (h *History) Tokens(fixedBytes int) int {
	if h.measured == 0 {
		return (fixedBytes + h.viewBytes) / BytesPerToken
	}
	return max(h.measured+(h.viewBytes-h.measuredBytes)/BytesPerToken, (fixedBytes+h.viewBytes)/proseBytesPerToken)
}

// Reach is how far a summary goes: through some messages after the prompt, and into the rendered group after them.
type Reach struct{ Through, Into int }

// Compact replaces the first messages after the prompt with a summary, and with text that must survive word for word.
func (h *History) Compact(reach Reach, summary, verbatim string) {
	h.compacted, h.begun = min(max(reach.Through, 0), len(h.all)-1), max(reach.Into, 0)
	h.summary, h.measured = summary, 0
	note := &Message{Role: User, Text: "[Holdfast] The conversation so far was too long, and has been summarised.\n\n" + summary}
	if verbatim != "" {
		note.Text += "\n\n" + verbatim
	}
	h.view = append([]*Message{h.all[0], note}, h.rest()...)
	h.viewBytes, h.restBytes = sizeOf(h.view), sizeOf(h.rest())
}

// rest is what has not been summarised.
func (h *History) rest() []*Message { return h.all[1+h.compacted:] }

func sizeOf(messages []*Message) int {
	size := 0
	for _, m := range messages {
		size += m.Size()
	}
	return size
}

// Compactable is the bytes that a summary could replace.
func (h *History) Compactable() int { return h.restBytes }

// Cut returns how far to compact so that at most keep bytes stay as they are. It never parts a call from its results.
// The newest group, which no model has read yet, stays whatever its size unless it is the only one.
func (h *History) Cut(keep int) (through int) {
	rest := h.rest()
	cut, kept := len(rest), 0
	for i := len(rest) - 1; i > 0; i-- {
		if kept += rest[i].Size(); kept > keep && cut < len(rest) {
			break
		}
		if rest[i].Role != Tool {
			cut = i
		}
	}
	return h.compacted + cut
}

// Piece renders the next whole groups to summarise, up to the message through and within limit bytes, and says how
// far they reach. A group that is too long by itself takes several pieces.
func (h *History) Piece(through, limit int) (piece string, reach Reach) {
	rest := h.rest()[:through-h.compacted]
	end, size := 0, 0
	for end < len(rest) {
		next := end + 1
		for next < len(rest) && rest[next].Role == Tool {
			next++
		}
		size += sizeOf(rest[end:next])
		if end == 0 && (size > limit || h.begun > 0) {
			return h.part(rest[:next], limit)
		} else if size > limit {
			break
		}
		end = next
	}
	return Render(rest[:end]), Reach{Through: h.compacted + end}
}

func (h *History) part(group []*Message, limit int) (piece string, reach Reach) {
	whole := Render(group)
	left := whole[min(h.begun, len(whole)):]
	piece = text.Prefix(left, limit)
	if reach = (Reach{Through: h.compacted + len(group)}); len(piece) < len(left) {
		reach = Reach{Through: h.compacted, Into: h.begun + len(piece)}
	}
	if h.begun > 0 {
		piece = "(goes on from the end of the earlier summary) " + piece
	}
	return piece, reach
}

// Render writes messages out as plain text.
func Render(messages []*Message) string {
	var out strings.Builder
	for _, m := range messages {
		if m.Role == Tool {
			call := m.Answers.Calls[m.Index]
			fmt.Fprintf(&out, "result of %s (%s): %s", call.Name, call.ID, m.Text)
		} else {
			fmt.Fprintf(&out, "%s: %s", m.Role, m.Text)
		}
		for _, call := range m.Calls {
			fmt.Fprintf(&out, "\ncalls %s (%s) with %s", call.Name, call.ID, call.Arguments)
		}
		out.WriteString("\n\n")
	}
	return out.String()
}
