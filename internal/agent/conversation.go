package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/transcript"
)

// turn is a reply of the model with the results of its calls.
type turn struct {
	reply *journal.Replied
	// results are in the order of the calls.
	results []result
	missing int
}

type result struct {
	// Returned is nil until the call has a result.
	*journal.Returned
	// body is the whole of it, however much the model was shown.
	body string
	// standIns are the tool links that a write has been moved to.
	standIns []string
}

func (t *turn) calls() []transcript.Call { return t.reply.Message.Calls }

// openTurn returns the turn that waits for results, or nil.
func (s *State) openTurn() *turn {
	if n := len(s.turns); n > 0 && s.turns[n-1].missing > 0 {
		return s.turns[n-1]
	}
	return nil
}

func (s *State) pendingResult(call string) (*turn, int, error) {
	if t := s.openTurn(); t != nil {
		i := slices.IndexFunc(t.calls(), func(c transcript.Call) bool { return c.ID == call })
		if i >= 0 && t.results[i].Returned == nil {
			return t, i, nil
		}
	}
	return nil, 0, fmt.Errorf("the call %q waits for no result", call)
}

// placeOf finds a call by its id. The turn is nil if there is none.
func (s *State) placeOf(call string) (*turn, int) {
	if step, i, ok := transcript.PlaceOf(call); ok && step >= 1 && step <= len(s.turns) && i < len(s.turns[step-1].results) {
		return s.turns[step-1], i
	}
	return nil, 0
}

// toolOf is the name that a call was made under.
func (s *State) toolOf(call string) string {
	if t, i := s.placeOf(call); t != nil {
		return t.calls()[i].Name
	}
	return ""
}

var errOutOfTurn = errors.New("the conversation is out of order")

func (s *State) applyConversation(fact journal.Fact) error {
	switch f := fact.(type) {
	case *journal.Started:
		s.Started, s.succeeded = f, map[string]bool{}
		s.history.Append(&transcript.Message{Role: transcript.User, Text: cmp.Or(f.Opening, f.Prompt)})
	case *journal.Replied:
		if s.Started == nil || s.openTurn() != nil {
			return errOutOfTurn
		}
		calls := len(f.Message.Calls)
		s.turns = append(s.turns, &turn{reply: f, results: make([]result, calls), missing: calls})
		s.history.Append(&f.Message)
		s.history.Measure(int(f.Usage.Tokens()))
	case *journal.Returned:
		return s.returned(f)
	case *journal.Rerouted:
		t, i, err := s.pendingResult(f.Call)
		if err != nil {
			return err
		}
		t.results[i].standIns = append(t.results[i].standIns, f.Link)
	case *journal.Told:
		s.held = append(s.held, &transcript.Message{Role: transcript.User, Text: f.Text})
		if f.Topic == journal.AboutLoop {
			s.loopWarnedAt = len(s.turns)
		}
		s.release()
	case *journal.Compacted:
		if s.Started == nil {
			return errOutOfTurn
		}
		s.history.Compact(transcript.Reach{Through: f.Through, Into: f.Into}, f.Summary, f.Verbatim)
		s.recallable = true
	case *journal.Mended:
		if f.Remedy == journal.DropLink {
			s.invalidTurns = 0
		}
	case *journal.Inherited:
		s.recallable = s.recallable || len(f.Intent.Job.Args) > maxListedArgs
	case *journal.Resumed:
		s.resumed()
	}
	return nil
}

func (s *State) returned(f *journal.Returned) error {
	t, i, err := s.pendingResult(f.Call)
	if err != nil {
		return err
	}
	t.results[i].Returned, t.results[i].body = f, s.bodyOf(f)
	if !f.IsError && !f.Fixed {
		s.succeeded[t.calls()[i].Name] = true
	}
	s.recallable = s.recallable || f.Shown > 0
	if t.missing--; t.missing > 0 {
		return nil
	}
	for _, m := range t.messages() {
		s.history.Append(m)
	}
	if s.invalidTurns++; !t.invalid() {
		s.invalidTurns = 0
	}
	s.release()
	return nil
}

func (s *State) bodyOf(f *journal.Returned) string {
	if write := s.Ledger.Record(f.Job); write != nil {
		return write.Result()
	}
	return f.Body
}

func (s *State) release() {
	if s.Started == nil || s.openTurn() != nil {
		return
	}
	for _, m := range s.held {
		s.history.Append(m)
	}
	s.held = nil
}

// resumed forgets what the copied history says of loops, and of tools whose writes may have been undone since.
func (s *State) resumed() {
	s.resumer, s.loopFrom, s.loopWarnedAt, s.invalidTurns = true, len(s.turns), 0, 0
	for _, write := range s.Ledger.Records {
		if write.Undone || write.MayBeUndone() {
			delete(s.succeeded, transcript.SafeName(write.Job.Tool))
		}
	}
}

// invalid reports whether no call of the turn made sense.
func (t *turn) invalid() bool {
	return len(t.results) > 0 && !slices.ContainsFunc(t.results, func(r result) bool { return !r.Invalid })
}

// messages are the results of a complete turn as the model gets them.
func (t *turn) messages() []*transcript.Message {
	messages := make([]*transcript.Message, len(t.results))
	for i, r := range t.results {
		messages[i] = &transcript.Message{
			Role: transcript.Tool, Text: r.shown(), Answers: &t.reply.Message, Index: i, IsError: r.IsError,
		}
	}
	return messages
}

func (r result) shown() string {
	shown := r.body
	if r.Shown > 0 {
		shown = text.Prefix(r.body, r.Shown)
		shown += continuation(r.Call, len(shown), len(r.body))
	}
	switch {
	case r.Note == "":
		return shown
	case shown == "":
		return "[Holdfast] " + r.Note
	}
	return "[Holdfast] " + r.Note + "\n" + shown
}
