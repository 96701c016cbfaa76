package responses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// outcomes are a response's statuses, and the reasons why one is incomplete.
var outcomes = map[string]fault.Class{
	"completed":         wire.Answered,
	"max_output_tokens": fault.Truncated,
	"max_tokens":        fault.Truncated,
	"max_messages":      fault.Truncated,
	"content_filter":    fault.ContentPolicy,
	"failed":            fault.ServerError,
	"cancelled":         fault.ServerError,
}

// decoder needs no deltas, because a stream's last event repeats the response.
type decoder struct {
	draft  *wire.Draft
	budget int
	// done are the finished items of a stream, for servers whose last event leaves them out.
	done []gjson.Result
}

func (d *decoder) Event(event gjson.Result) {
	switch kind := event.Get("type").Str; kind {
	case "response.completed", "response.incomplete", "response.failed":
		*d.draft = wire.Draft{} // what has been counted so far is about to be read in full
		d.read(event.Get("response"), strings.TrimPrefix(kind, "response."))
		d.draft.End()
	case "response.output_item.done":
		item := event.Get("item")
		d.done = append(d.done, item)
		d.draft.Count(item.Raw)
	default:
		if len(d.done) == 0 && strings.HasSuffix(kind, ".delta") { // for the sake of Request.FirstToken
			d.draft.Count(" ")
		}
	}
}

func (d *decoder) Whole(response gjson.Result) {
	if response.Get("output").IsArray() {
		d.read(response, "")
	}
}

func (d *decoder) read(response gjson.Result, status string) {
	d.draft.Usage.InputTokens = response.Get("usage.input_tokens").Int()
	d.draft.Usage.OutputTokens = response.Get("usage.output_tokens").Int()
	if failure := response.Get("error"); failure.IsObject() {
		d.draft.Fail(failure.Raw)
	}
	reason := cmp.Or(response.Get("incomplete_details.reason").Str, response.Get("status").Str, status)
	// llama.cpp calls a reply completed even when the budget cut it off.
	if reason == "completed" && d.budget > 0 && d.draft.Usage.OutputTokens == int64(d.budget) {
		reason = "max_output_tokens"
	}
	d.draft.Finish(outcomes, reason, "")

	items := response.Get("output").Array()
	if len(items) == 0 {
		items = d.done
	}
	// The API wants reasoning and the items that follow from it either all back under their ids, or none.
	replayable := false
	calls := slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Get("type").Str == "function_call" })
	for _, item := range items {
		if !calls && item.Get("phase").Str == "commentary" {
			d.draft.Count(item.Raw) // It is no part of an answer.
			continue
		}
		kind := item.Get("type").Str
		if kind == "reasoning" {
			replayable = item.Get("encrypted_content").Str != ""
		}
		d.readItem(kind, item, replayable)
	}
}

func (d *decoder) readItem(kind string, item gjson.Result, replayable bool) {
	var piece *wire.Piece
	var keep []string
	switch kind {
	case "reasoning":
		piece = d.draft.Add(wire.Reasoning, "")
		if replayable {
			keep = []string{"type", "summary", "encrypted_content"}
		}
	case "function_call":
		piece = d.draft.Add(wire.Call, item.Get("arguments").String())
		piece.ID, piece.Name = item.Get("call_id").Str, item.Get("name").Str
	case "message":
		piece, keep = d.draft.Add(wire.Text, ""), []string{"phase"}
		for _, content := range item.Get("content").Array() {
			if content.Get("type").Str == "refusal" {
				d.draft.Refuse(content.Get("refusal").Str)
			}
			d.draft.Write(piece, content.Get("text").Str)
		}
	default:
		return
	}
	if replayable {
		keep = append(keep, "id")
	}
	var native wire.Object
	for _, key := range keep {
		if value := item.Get(key); value.Type != gjson.Null {
			native.Raw(key, value.Raw)
		}
	}
	if !native.IsEmpty() {
		piece.Native = native.JSON()
	}
}
