package wire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
)

// drainTimeout is how long a finished stream is given to close, so that its connection can be used again.
const drainTimeout = 100 * time.Millisecond

var errIdle = errors.New("idle")

// Settler is a Decoder with work to do once, after the last event of a finished stream.
type Settler interface{ Settle() }

func (x *exchange) runStream(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle, heard := x.request.IdleTimeout, func() {}
	if idle > 0 {
		watchdog := x.options.Clock.AfterFunc(idle, func() { cancel(errIdle) })
		defer watchdog.Stop()
		heard = func() { watchdog.Reset(idle) }
	}

	response, err := x.protocol.Post(ctx, x.request, x)
	if err == nil {
		defer func() { _ = response.Body.Close() }()
		heard()
		err = x.readStream(&meteredReader{source: response.Body, heard: heard})
	}
	if err == nil {
		defer time.AfterFunc(drainTimeout, func() { cancel(nil) }).Stop()
		_, _ = io.CopyN(io.Discard, response.Body, maxErrorBytes)
	} else if errors.Is(context.Cause(ctx), errIdle) {
		return fault.New(fault.Timeout, "the stream was silent for %s", idle)
	}
	return err
}

func (x *exchange) readStream(body io.Reader) error {
	events := newEventReader(body)
	decoder := x.protocol.NewDecoder(x.request, &x.draft)
	firstToken := x.request.FirstToken
	for !x.draft.ended && events.next() && string(events.data) != "[DONE]" {
		document, ok := parse(events.data)
		switch {
		case events.isError || ok && isError(document):
			return x.classify(http.StatusOK, string(events.data))
		case !ok && events.lines.Err() != nil:
			return events.lines.Err()
		case !ok:
			return fault.New(fault.ConnectionFailed, "an event of the stream is cut off or is not valid JSON")
		}
		decoder.Event(document)
		if x.draft.failure != "" {
			return x.classify(http.StatusOK, x.draft.failure)
		}
		if err := x.draft.checkLimits(); err != nil {
			return err
		}
		if firstToken != nil && x.draft.size > 0 {
			firstToken()
			firstToken = nil
		}
	}

	switch {
	case events.err != nil:
		return events.err
	case x.draft.finished:
		if settler, ok := decoder.(Settler); ok {
			settler.Settle()
		}
		return nil
	case events.count == 0 && (len(events.stray) > 0 || !strings.Contains(x.header.Get("Content-Type"), "event-stream")):
		return x.readWhole(events.stray) // the server does not stream, or something in front of it has answered
	case bytes.HasPrefix(events.stray, []byte("{")):
		return x.classify(http.StatusOK, string(events.stray)) // Gemini ends a stream that fails with a bare error
	}
	return fault.New(fault.ConnectionFailed, "the stream stopped before the reply was finished")
}

// meteredReader reports each sign of life, and fails past the limit of a stream.
type meteredReader struct {
	source io.Reader
	heard  func()
	total  int
}

func (r *meteredReader) Read(p []byte) (int, error) {
	n, err := r.source.Read(p)
	r.heard()
	if r.total += n; r.total > model.MaxStreamBytes {
		return 0, tooLarge(model.MaxStreamBytes)
	}
	return n, err
}

// eventReader reads server-sent events. Unlike the SDKs' readers it keeps the lines that are no part of any event,
// which is where errors turn up.
type eventReader struct {
	lines *bufio.Scanner

	data    []byte
	isError bool
	count   int
	stray   []byte
	err     error
}

func newEventReader(body io.Reader) *eventReader {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, model.MaxReplyBytes)
	return &eventReader{lines: lines}
}

// next reads up to the next event that has data. The last one may lack its blank line.
func (r *eventReader) next() bool {
	r.data, r.isError = r.data[:0], false
	for r.lines.Scan() {
		line := bytes.TrimPrefix(r.lines.Bytes(), byteOrderMark)
		if len(line) == 0 {
			if len(r.data) > 0 {
				break
			}
			continue
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch value = bytes.TrimSpace(value); string(field) {
		case "data", "error":
			r.data = append(r.data, value...)
			r.isError = r.isError || string(field) == "error"
		case "event":
			r.isError = string(value) == "error"
		case "", "id", "retry":
		default:
			r.stray = append(append(r.stray, line...), '\n')
		}
		if len(r.data)+len(r.stray) > model.MaxReplyBytes {
			r.err = tooLarge(model.MaxReplyBytes)
			return false
		}
	}
	// The scanner reads ahead, so its error counts only once the whole events before it are used up.
	if len(r.data) > 0 {
		r.count++
		return true
	}
	if r.err = r.lines.Err(); errors.Is(r.err, bufio.ErrTooLong) {
		r.err = tooLarge(model.MaxReplyBytes)
	}
	return false
}
