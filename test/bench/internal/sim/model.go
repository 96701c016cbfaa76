package sim

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

const (
	bytesPerToken = 4
	outputTokens  = 20
)

// Answer ends a task that has no AnswerItems.
const Answer = "All records are done."

// reply is one call of a tool, or text if it has no tool.
type reply struct {
	id, tool string
	// content is the text or the arguments.
	content     string
	inputTokens int
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func (s *Simulator) model(write dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		buffer, _ := buffers.Get().(*bytes.Buffer)
		defer buffers.Put(buffer)
		buffer.Reset()
		if _, err := buffer.ReadFrom(r.Body); err != nil {
			return
		}
		script, err := lastScript(buffer.Bytes())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		if s.intercept != nil && s.intercept(w, Request{Request: r, Script: script}) {
			return
		}
		answer := s.answer(script, buffer.Bytes())
		stream := r.PathValue("mode") == Streamed
		buffer.Reset()
		write(buffer, answer, stream)
		contentType := "application/json"
		if stream {
			contentType = "text/event-stream"
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Length", strconv.Itoa(buffer.Len()))
		_, _ = w.Write(buffer.Bytes())
	}
}

func (s *Simulator) answer(script Script, request []byte) reply {
	r := reply{id: fmt.Sprintf("%d_%d_%d", script.Run, script.Task, script.Turn), inputTokens: len(request) / bytesPerToken}
	summary := bytes.Contains(request[:min(len(request), 64)], []byte(`"`+Summarizer+`"`))
	s.ledger.reply(script, len(request), summary)
	switch {
	case summary:
		r.content = words(r.id, 1<<10) + " " + script.marker()
	case script.Turn < script.Turns:
		r.tool, r.content = script.nextTool(), `{"cursor":"`+script.cursor()+`"}`
	case script.AnswerItems > 0:
		items := make([]string, script.AnswerItems)
		for i := range items {
			items[i] = fmt.Sprintf(`{"id":%d,"note":"%s"}`, i, words(r.id+strconv.Itoa(i), 40))
		}
		r.content = `{"items":[` + strings.Join(items, ",") + `]}`
	default:
		r.content = Answer
	}
	return r
}
