package telemetry

import (
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/internal/journal"
)

// memory is what it takes to interpret a task's next entry. It is folded from the whole journal, so that a recovery
// or a wait is measured across parking and restarts.
type memory struct {
	// troubles are the calls that have failed and are not over.
	troubles map[journal.Op]trouble
	// writes are the open ones.
	writes map[journal.Op]*journal.Intended
	// fallbacks are the links after the first that have served.
	fallbacks []string
	wait      *journal.Waiting
	waitSince time.Time
	finished  *journal.Finished
	degraded  bool
}

type trouble struct {
	// since is the end of the first failed attempt, and firstTook its length.
	since     time.Time
	firstTook time.Duration
	// links have failed the call, and last is the newest failure.
	links []link
	last  *journal.Faulted
}

func newMemory() memory {
	return memory{troubles: map[journal.Op]trouble{}, writes: map[journal.Op]*journal.Intended{}}
}

func (m *memory) remember(entry journal.Entry) {
	if m.endsWait(entry.Fact) {
		m.wait = nil
	}
	if call, is := servedBy(entry.Fact); is {
		delete(m.troubles, call.op)
		if call.Level > 0 && !slices.Contains(m.fallbacks, call.Link) {
			m.fallbacks = append(m.fallbacks, call.Link)
		}
		m.degraded = m.degraded || call.Level > 0
	}
	switch f := entry.Fact.(type) {
	case *journal.Faulted:
		m.troubled(f, entry.At)
	case *journal.Returned:
		delete(m.troubles, journal.Op(f.Call))
		m.degraded = m.degraded || len(f.Marks) > 0
	case *journal.Rejoined:
		m.degraded = m.degraded || len(f.Marks) > 0
	case *journal.Sanitized:
		m.degraded = true
	case *journal.Intended:
		m.writes[f.Job.ID] = f
		m.lookedUp(f.Job.ID)
	case *journal.Waived:
		m.lookedUp(f.Job.ID)
	case *journal.Looked:
		m.lookedUp(f.Job)
	case *journal.Concluded:
		delete(m.writes, f.Job)
		delete(m.troubles, f.Job)
	case *journal.Waiting:
		if m.wait == nil {
			m.wait, m.waitSince = f, entry.At
		}
	case *journal.Finished:
		m.finished = f
	}
}

// endsWait is false for a task that only wakes, and finds that it has to wait on.
func (m *memory) endsWait(fact journal.Fact) bool {
	switch f := fact.(type) {
	case *journal.Claimed, *journal.Deferred:
		return false
	case *journal.Waiting:
		return m.wait != nil && m.wait.Reason != f.Reason
	}
	return m.wait != nil
}

func (m *memory) troubled(f *journal.Faulted, at time.Time) {
	t, known := m.troubles[f.Op]
	if !known {
		t.since, t.firstTook = at, f.Took
	}
	if failed := linkOf(f.Link); !slices.Contains(t.links, failed) {
		t.links = append(t.links, failed)
	}
	t.last = f
	m.troubles[f.Op] = t
}

func (m *memory) lookedUp(job journal.Op) {
	if len(m.troubles) > 0 {
		delete(m.troubles, job.Lookup())
	}
}

func (m *memory) layerOf(op journal.Op) string {
	switch _, lookup := op.LooksUp(); {
	case op == journal.OpModel, op == journal.OpSummary, op == journal.OpJudge, op == journal.OpSanitizer:
		return layerModel
	case m.writes[op] != nil:
		return layerWrite
	case lookup:
		return layerLookup
	}
	return layerRead
}

func linkOf(id string) link {
	provider, target, _ := strings.Cut(id, "/")
	return link{provider, target}
}

// call is a call that was served.
type call struct {
	journal.Served
	op    journal.Op
	layer string
}

func servedBy(fact journal.Fact) (call, bool) {
	switch f := fact.(type) {
	case *journal.Replied:
		return call{f.Served, journal.OpModel, layerModel}, true
	case *journal.StoodIn:
		return call{f.Served, journal.OpModel, layerModel}, true
	case *journal.Compacted:
		return call{f.Served, journal.OpSummary, layerModel}, true
	case *journal.Judged:
		return call{f.Served, journal.OpJudge, layerModel}, true
	case *journal.Sanitized:
		return call{f.Served, journal.OpSanitizer, layerModel}, true
	case *journal.Returned:
		if f.Job != "" {
			return call{f.Served, f.Job, layerWrite}, !f.IsError
		}
		return call{f.Served, journal.Op(f.Call), layerRead}, !f.IsError && f.Link != ""
	}
	return call{}, false
}
