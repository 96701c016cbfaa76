package telemetry

import (
	"cmp"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
)

// debug is the verbosity that slog calls DEBUG.
const debug = 4

func (w *watch) logAttempt(a attempt) {
	if log := w.log.V(debug); a.fault == nil && log.Enabled() {
		log.Info("An attempt succeeded", "op", a.op, "link", a.provider+"/"+a.target, "took", rounded(a.took),
			"inputTokens", a.usage.InputTokens, "outputTokens", a.usage.OutputTokens)
	}
}

func (w *watch) logFault(f *journal.Faulted, retry bool, delay time.Duration, at time.Time) {
	elapsed := f.Took
	if trouble, known := w.troubles[f.Op]; known {
		elapsed = between(trouble.since, at) + trouble.firstTook
	}
	// Only a write has a key on the wire. Any other call is known by its run and its name.
	key := w.runID + "/" + string(f.Op)
	if write := w.writes[f.Op]; write != nil {
		key = write.Key
	}
	fields := []any{
		"op", f.Op, "layer", w.layerOf(f.Op), "link", f.Link, "attempt", f.Attempt, "class", f.Fault.Class, "elapsed", rounded(elapsed), "key", key,
	}
	if f.Fault.Cause != "" {
		fields = append(fields, "cause", f.Fault.Cause)
	}
	if f.Fault.StatusCode != 0 {
		fields = append(fields, "statusCode", f.Fault.StatusCode)
	}
	if f.Fault.RequestID != "" {
		fields = append(fields, "requestID", f.Fault.RequestID)
	}
	if w.options.LogContent || !mayQuoteContent(&f.Fault) {
		fields = append(fields, "detail", redact(f.Fault.Message))
	}
	if retry {
		w.log.Info("Retrying", append(fields, "delay", rounded(delay))...)
	} else {
		w.log.Info("An attempt failed", fields...)
	}
}

// mayQuoteContent is false for the faults that are about a server, and not about what was asked or answered.
// The message of an Unknown one has the response, which is all that there is to classify it by.
func mayQuoteContent(f *fault.Fault) bool {
	return !slices.Contains(fault.OfProvider, cmp.Or(f.Cause, f.Class))
}

func (w *watch) logContent(fact journal.Fact) {
	say := func(kind, content string, fields ...any) {
		if content != "" {
			w.log.Info("Content", append(fields, "kind", kind, "text", redact(content))...)
		}
	}
	switch f := fact.(type) {
	case *journal.Started:
		say("instructions", f.Instructions)
		say("prompt", f.Prompt)
	case *journal.Told:
		say("message", f.Text)
	case *journal.Replied:
		say("reply", f.Message.Text, "link", f.Link)
		for _, call := range f.Message.Calls {
			say("call", call.Name+" "+call.Arguments, "op", call.ID)
		}
	case *journal.Returned:
		say("note", f.Note, "op", f.Call)
		say("result", f.Body, "op", f.Call)
	case *journal.Sent:
		say("result", f.Body, "op", f.Job)
	case *journal.StoodIn:
		say("reply", f.Text, "link", f.Link)
	case *journal.Sanitized:
		say("reply", f.Text, "link", f.Link)
	case *journal.Compacted:
		say("summary", f.Summary, "link", f.Link)
	}
}

func rounded(d time.Duration) string { return d.Round(time.Millisecond).String() }
