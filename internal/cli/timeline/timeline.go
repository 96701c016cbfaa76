// Package timeline turns a journal into rows of what happened when, and draws them as a waterfall.
package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
)

type builder struct {
	rows []*Row
	now  time.Time
	step int
	// names are the tools behind calls and writes, and writes the calls that the ledger speaks for.
	names  map[journal.Op]string
	writes map[string]bool
	// lastSent is the latest failed attempt of a write, which the Faulted after it is about.
	lastSent map[journal.Op]*Row
	waiting  *Row
}

// Of lists what a journal records. A wait that has not ended lasts until now.
func Of(entries []journal.Entry, now time.Time) []*Row {
	b := builder{names: map[journal.Op]string{}, writes: map[string]bool{}, lastSent: map[journal.Op]*Row{}}
	for _, entry := range entries {
		if b.now = entry.At; b.waiting != nil {
			b.waiting.End = entry.At
		}
		b.wait(entry.Fact)
		b.conversation(entry.Fact)
		b.trouble(entry.Fact)
		b.write(entry.Fact)
		b.lifecycle(entry.Fact)
	}
	if b.waiting != nil && now.After(b.waiting.End) {
		b.waiting.End = now
	}
	return b.rows
}

func (b *builder) add(kind Kind, what string, served journal.Served) *Row {
	row := &Row{
		Step: b.step, Kind: kind, What: what, Start: b.now.Add(-served.Took), End: b.now, Fallback: served.Level > 0,
		InputTokens: served.Usage.InputTokens, OutputTokens: served.Usage.OutputTokens, Cost: served.Usage.Cost,
	}
	if n := len(b.rows); n > 0 {
		row.Step = max(row.Step, b.rows[n-1].Step)
	}
	// A call is recorded at its end, and the wait before it was over by its start.
	if wait := b.lastWait(); wait != nil && wait.End.After(row.Start) && row.Start.After(wait.Start) {
		wait.End = row.Start
	}
	if row.Fallback {
		row.remark(notable, "fallback %d", served.Level)
	}
	b.rows = append(b.rows, row)
	return row
}

func (b *builder) event(w weight, what, detail string) *Row {
	row := b.add(Event, what, journal.Served{})
	row.weight, row.Detail = w, detail
	return row
}

// wait makes one row of a wait, however often the task wakes only to find that it must go on waiting.
func (b *builder) wait(fact journal.Fact) {
	b.waiting = nil
	f, waits := fact.(*journal.Waiting)
	if !waits {
		return
	}
	what := "wait: " + f.Reason
	if b.waiting = b.lastWait(); b.waiting == nil || b.waiting.What != what {
		b.waiting = b.add(Wait, what, journal.Served{})
	}
	b.waiting.End = b.now
}

// lastWait is the newest row, if that is a wait.
func (b *builder) lastWait() *Row {
	if n := len(b.rows); n > 0 && b.rows[n-1].Kind == Wait {
		return b.rows[n-1]
	}
	return nil
}

func (b *builder) conversation(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Replied:
		b.step++
		b.add(Model, f.Link, f.Served)
		for _, call := range f.Message.Calls {
			b.names[journal.Op(call.ID)] = call.Name
		}
	case *journal.Returned:
		b.returned(f)
	case *journal.Compacted:
		b.add(Model, "summary: "+f.Link, f.Served).compaction = true
	case *journal.StoodIn:
		b.add(Model, f.Link, f.Served).remark(grave, "stood in for the model: %s", f.Mark)
	case *journal.Judged:
		if row := b.add(Model, "judge: "+f.Link, f.Served); !f.Pass {
			row.remark(notable, "not passed")
		}
	case *journal.Sanitized:
		b.add(Model, "sanitizer: "+f.Link, f.Served).weight = notable
	case *journal.Rejected:
		row := b.event(notable, "answer rejected", "")
		row.failed(&fault.Fault{Class: fault.InvalidOutput, Message: strings.Join(f.Problems, "; ")})
		row.remark(notable, "next %s", f.Rung)
	case *journal.Told:
		if f.Topic == journal.AboutLoop {
			b.event(grave, "warned of a loop", "").Fault = fault.Loop
		}
	}
}

func (b *builder) returned(f *journal.Returned) {
	// The ledger's own rows tell of a write and of its replay.
	if b.writes[f.Call] && (len(f.Marks) == 0 || slices.Equal(f.Marks, []journal.Mark{journal.Replayed})) {
		return
	}
	kind := Read
	if b.writes[f.Call] {
		kind = Event
	}
	row := b.add(kind, b.names[journal.Op(f.Call)], f.Served)
	for _, mark := range f.Marks {
		row.remark(notable, "%s", mark)
	}
	switch said := cmp.Or(f.Note, f.Body); {
	case f.Invalid:
		row.failed(&fault.Fault{Class: fault.InvalidArguments, Message: said})
	case f.IsError && len(f.Marks) == 0:
		row.failed(&fault.Fault{Class: fault.ToolError, Message: said})
	}
}

// attempt adds a row for a call that did not serve.
func (b *builder) attempt(op journal.Op, served journal.Served) *Row {
	switch job, lookup := op.LooksUp(); {
	case lookup:
		return b.add(Read, "lookup: "+cmp.Or(b.names[job], served.Link), served)
	case op == journal.OpModel:
		row := b.add(Model, cmp.Or(served.Link, string(op)), served)
		row.Step = b.step + 1
		return row
	case b.names[op] == "":
		return b.add(Model, fmt.Sprintf("%s: %s", op, served.Link), served)
	}
	return b.add(Read, b.names[op], served)
}

func (b *builder) trouble(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Faulted:
		row := b.lastSent[f.Op]
		if delete(b.lastSent, f.Op); row == nil {
			row = b.attempt(f.Op, f.Served)
			row.failed(&f.Fault)
		}
		if row.Retried = f.Retry; f.Retry {
			row.remark(notable, "retried after %s", screen.Took(f.Delay))
		}
	case *journal.Mended:
		row := b.attempt(f.Op, journal.Served{Link: f.Link})
		row.Kind, row.What = Event, fmt.Sprintf("remedy: %s", f.Remedy)
		if row.remark(routine, "for %s on %s", f.Fault.Class, f.Link); f.Remedy != journal.Compact {
			row.weight = notable // Any long task compacts.
		}
	case *journal.GaveUp:
		row := b.attempt(f.Op, journal.Served{Link: f.Link})
		row.Kind = Event
		row.remark(grave, "no link left after %s", f.Fault.Class)
	}
}

func (b *builder) name(job journal.Job) string {
	call, _, _ := strings.Cut(string(job.ID), ".")
	b.writes[call] = true
	purpose := map[journal.Purpose]string{journal.ForModel: "write", journal.ForUndo: "undo", journal.ForNotice: "notify"}
	b.names[job.ID] = purpose[job.Purpose] + ": " + job.Tool
	return b.names[job.ID]
}

func (b *builder) write(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Intended:
		b.name(f.Job)
	case *journal.Sent:
		if f.Delivery == journal.Unsent {
			return
		}
		row := b.add(Write, b.names[f.Job], journal.Served{Took: f.Took})
		if f.Fault != nil {
			row.failed(f.Fault)
			b.lastSent[f.Job] = row
		}
		if f.Delivery == journal.Lost {
			row.remark(grave, "outcome unknown")
		}
	case *journal.Looked:
		b.event(notable, b.names[f.Job], "").remark(notable, "looked up: %s", f.Finding)
	case *journal.Concluded:
		if f.Basis != journal.ByReply {
			b.event(grave, b.names[f.Job], "").remark(grave, "outcome %s, by %s", f.Outcome, strings.ToLower(string(f.Basis)))
		}
	case *journal.Waived:
		b.event(notable, b.name(f.Job), f.Why).remark(notable, "not sent (%s)", f.Ground)
	case *journal.LeftStanding:
		b.event(grave, b.names[f.Job], "").remark(grave, "not undone")
	}
}

func (b *builder) lifecycle(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Claimed:
		if f.Takeover {
			b.event(grave, "taken over", "").remark(grave, "the operator that ran it was lost")
		}
	case *journal.Charged:
		b.add(Event, "lost call, estimated", journal.Served{Usage: f.Usage})
	case *journal.Restored:
		b.event(grave, "restored", f.How)
	case *journal.Resumed:
		// The copied history has no times of its own, and its cost belongs to the source.
		b.rows = nil
		b.event(grave, "resumed", fmt.Sprintf("after step %d of %s", b.step, f.Task))
	case *journal.Asked:
		b.event(grave, fmt.Sprintf("asked: %s", f.Reason), "")
	case *journal.Answered:
		if row := b.event(grave, fmt.Sprintf("decided: %s", f.Choice), f.Message); f.By != "" {
			row.remark(grave, "by %s", f.By)
		}
	case *journal.Delegated:
		b.event(notable, "agent: "+f.Agent, "child task "+f.Child)
	case *journal.Rejoined:
		b.add(Event, "child ended", journal.Served{Usage: f.Usage})
	case *journal.Ending:
		b.event(grave, "ending: "+f.Reason, "")
	}
}
