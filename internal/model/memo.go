package model

import (
	"slices"
	"sync"

	"holdfast.dev/holdfast/internal/transcript"
)

// Memo keeps the encoded messages of one conversation between turns. Its zero value is ready for use by one
// goroutine at a time.
type Memo struct {
	encoder Encoder
	entries []memoEntry
	encoded []byte
}

type memoEntry struct {
	message *transcript.Message
	// last is the latest message up to this one that was not left out.
	last *transcript.Message
	end  int
}

// Encoder writes messages in one protocol for one origin. It must be comparable, and equal encoders must write the
// same bytes.
type Encoder interface {
	// Append adds message to dst, or leaves it out. previous is the latest message that was not left out, if any.
	Append(dst []byte, previous, message *transcript.Message) []byte
}

// Encode returns the encoded history, which is valid until the next call, and the last message in it. It encodes only
// what follows the first difference from the history before, and forgets the messages that have left.
func (m *Memo) Encode(encoder Encoder, history []*transcript.Message) (encoded []byte, last *transcript.Message) {
	if m.encoder != encoder {
		m.encoder, m.entries = encoder, slices.Delete(m.entries, 0, len(m.entries))
	}
	kept := 0
	for kept < min(len(history), len(m.entries)) && m.entries[kept].message == history[kept] {
		kept++
	}
	var tail memoEntry
	if kept > 0 {
		tail = m.entries[kept-1]
	}
	m.entries, m.encoded = slices.Delete(m.entries, kept, len(m.entries)), m.encoded[:tail.end]
	for _, message := range history[kept:] {
		m.encoded = encoder.Append(m.encoded, tail.last, message)
		if len(m.encoded) > tail.end {
			tail.last = message
		}
		tail.message, tail.end = message, len(m.encoded)
		m.entries = append(m.entries, tail)
	}
	return m.encoded, tail.last
}

// scratch has the buffers of conversations that keep no Memo.
var scratch = sync.Pool{New: func() any { return &Memo{} }}

// Memoized calls encode with a request that has a Memo: its own, or else one that is lent for the call. That spares
// growing a new buffer to the size of the history on every turn.
func (r *Request) Memoized(encode func(*Request)) {
	if r.Memo != nil {
		encode(r)
		return
	}
	lent := *r
	lent.Memo, _ = scratch.Get().(*Memo)
	encode(&lent)
	lent.Memo.Encode(nil, nil) // It forgets the conversation.
	scratch.Put(lent.Memo)
}
