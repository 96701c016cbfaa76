package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/toolcall"
	"holdfast.dev/holdfast/internal/transcript"
)

// recallTool is offered once something has been cut or compacted.
var recallTool = model.Tool{
	Name:        plan.RecallTool,
	Description: "Reads the rest of a result that was truncated, or an earlier result or step that was summarised.",
	Schema: json.RawMessage(`{"type":"object","properties":{` +
		`"id":{"type":"string","description":"The id of a call, or a step such as step-3."},` +
		`"offset":{"type":"integer","minimum":0,"maximum":1073741824,"description":"The byte to start at; 0 if omitted."}},` +
		`"required":["id"]}`),
}

func continuation(id string, end, total int) string {
	return fmt.Sprintf("\n[Holdfast] Truncated at byte %d of %d. For more, call %s with {\"id\": %q, \"offset\": %d}.",
		end, total, plan.RecallTool, id, end)
}

// recall serves the built-in tool from the journal.
func (s situation) recall(call transcript.Call, args json.RawMessage) *journal.Returned {
	var want struct {
		ID     string `json:"id"`
		Offset int    `json:"offset"`
	}
	if err := json.Unmarshal(args, &want); err != nil {
		return invalid(call, "The arguments cannot be read: %v.", err)
	}
	whole, found := s.recalled(want.ID)
	if !found {
		return invalid(call, "There is no finished call or step with the id %q.", text.Clip(want.ID, maxEchoed))
	}
	if want.Offset > len(whole) {
		return invalid(call, "The offset %d is past the end: %s has %d bytes.", want.Offset, want.ID, len(whole))
	}
	start := len(text.Prefix(whole, want.Offset))
	body := text.Prefix(whole[start:], s.resultLimit())
	if end := start + len(body); end < len(whole) {
		body += continuation(want.ID, end, len(whole))
	}
	recalled := &journal.Returned{Call: call.ID, Body: body}
	if original := s.resultOf(want.ID); original.Returned != nil {
		// Without them, a cached result would pass for a live one, and a refusal for an empty success.
		recalled.Note, recalled.IsError = original.Note, original.IsError
	}
	return recalled
}

const argsPrefix = "args-"

// argsID names a write's arguments alike in every task that inherits it, none of which has its step.
func argsID(job journal.Job) string { return argsPrefix + toolcall.Digest(string(job.Args))[:12] }

func (s *State) recalledArgs(id string) (string, bool) {
	for _, r := range s.Ledger.Records {
		if argsID(r.Job) == id {
			return string(r.Job.Args), true
		}
	}
	return "", false
}

func (s *State) recalled(id string) (string, bool) {
	if strings.HasPrefix(id, argsPrefix) {
		return s.recalledArgs(id)
	}
	number, isStep := strings.CutPrefix(id, "step-")
	if !isStep {
		r := s.resultOf(id)
		return r.body, r.Returned != nil
	}
	step, err := strconv.Atoi(number)
	if err != nil || step < 1 || step > len(s.turns) || s.turns[step-1].missing > 0 {
		return "", false
	}
	t := s.turns[step-1]
	return transcript.Render(append([]*transcript.Message{&t.reply.Message}, t.messages()...)), true
}

// resultOf finds a result by its call's id, or else by the provider's. Some give the same ids on every turn, and then
// the newest is meant.
func (s *State) resultOf(id string) result {
	if t, i := s.placeOf(id); t != nil {
		return t.results[i]
	}
	for _, t := range slices.Backward(s.turns) {
		for i, call := range t.calls() {
			if id != "" && call.NativeID == id && t.results[i].Returned != nil {
				return t.results[i]
			}
		}
	}
	return result{}
}
