// Package sim simulates a model and two tools as cheaply as it can, so that a benchmark measures their callers.
//
// It keeps no state for a conversation. The prompt and every tool result end with a Script, and the model reads its
// next move from the last one in the request, whatever the protocol. So a turn follows only if the one before came
// back whole.
package sim

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// The tools, and the schema of their arguments.
const (
	ReadTool    = "lookup"
	WriteTool   = "record"
	InputSchema = `{"type":"object","properties":{"cursor":{"type":"string"}},"required":["cursor"]}`
)

// mark comes before a Script, and nowhere else in a request.
const mark = '~'

// Script is what one task does, and how far it has come.
type Script struct {
	// Run names the Books that count the task's calls, and Task tells it from the others there.
	Run, Task int
	// Turn is the number of tool calls made so far, and Turns the number to make.
	Turn, Turns int
	// One call in WriteEvery, which must divide Turns, is a write, at turns that differ from task to task. With 0, none is.
	WriteEvery  int
	ResultBytes int
	// AnswerItems, if set, makes the final answer a JSON list of that length.
	AnswerItems int
}

// Prompt starts the task.
func (s Script) Prompt() string { return "Work through the records. " + s.marker() }

// Writes is how many of the task's calls are writes.
func (s Script) Writes() int {
	if s.WriteEvery == 0 {
		return 0
	}
	return s.Turns / s.WriteEvery
}

// InStep renumbers a task so that the last of every WriteEvery calls is its write, whatever number it had.
func (s Script) InStep() Script {
	s.Task = s.Task*max(s.WriteEvery, 1) + 1
	return s
}

func (s Script) nextTool() string {
	if s.WriteEvery > 0 && (s.Turn+s.Task)%s.WriteEvery == 0 {
		return WriteTool
	}
	return ReadTool
}

func (s *Script) fields() [7]*int {
	return [...]*int{&s.Run, &s.Task, &s.Turn, &s.Turns, &s.WriteEvery, &s.ResultBytes, &s.AnswerItems}
}

func (s Script) marker() string { return string(mark) + s.cursor() }

func (s Script) cursor() string {
	text := make([]byte, 0, 32)
	for _, field := range s.fields() {
		text = append(strconv.AppendInt(text, int64(*field), 10), '.')
	}
	return string(text)
}

func parseCursor(cursor string) (s Script, err error) {
	rest := cursor
	for _, field := range s.fields() {
		var digits string
		digits, rest, _ = strings.Cut(rest, ".")
		if *field, err = strconv.Atoi(digits); err != nil {
			return s, fmt.Errorf("the cursor %q is malformed", cursor)
		}
	}
	return s, nil
}

// lastScript finds the newest Script in a request to the model.
func lastScript(body []byte) (Script, error) {
	const longestCursor = 80
	at := bytes.LastIndexByte(body, mark)
	if at < 0 {
		return Script{}, errors.New("the request has no script")
	}
	return parseCursor(string(body[at+1 : min(at+longestCursor, len(body))]))
}
