package runner

import (
	"sync"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/status"
)

// stopwatch measures active time between entries.
type stopwatch struct {
	mu   sync.Mutex
	last time.Time
}

// lap returns the active time since the lap before.
func (s *stopwatch) lap(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Before(s.last) {
		return 0
	}
	active := now.Sub(s.last).Truncate(time.Microsecond)
	s.last = now
	return active
}

// running is the active time that no entry has taken yet.
func (s *stopwatch) running(now time.Time) time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return max(now.Sub(s.last), 0)
}

// discount leaves out a wait that has just ended.
func (s *stopwatch) discount(wait time.Duration, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last = s.last.Add(wait); s.last.After(now) {
		s.last = now
	}
}

// idle runs f without counting its time as active, and returns that time.
func (r *run) idle(f func()) time.Duration {
	start := r.Clock.Now()
	f()
	now := r.Clock.Now()
	r.stopwatch.discount(now.Sub(start), now)
	return now.Sub(start)
}

// Append implements effect.Journal.
func (r *run) Append(facts ...journal.Fact) {
	if len(facts) > 0 {
		r.append(r.stopwatch.lap(r.Clock.Now()), facts...)
	}
}

func (r *run) append(active time.Duration, facts ...journal.Fact) {
	// The state must be the same whether it is folded now or after a restart, so times are cut to what is stored.
	at := time.UnixMilli(r.Clock.Now().UnixMilli())
	entries := make([]journal.Entry, len(facts))
	progress := false
	for i, fact := range facts {
		entries[i] = journal.Entry{At: at, Fact: fact}
		progress = progress || isProgress(fact)
	}
	entries[0].Active = active
	r.appending.Store(true)
	r.log.Append(entries...)
	size := r.log.Size()
	r.size.Store(size)
	r.watch.Appended(entries, size)
	if progress {
		r.noteProgress()
	}
}

// isProgress is false for what a task records on its way to the same crash as before.
func isProgress(fact journal.Fact) bool {
	switch fact.(type) {
	case *journal.Claimed, *journal.Charged, *journal.Working, *journal.AgentSwitched, *journal.Sending, *journal.Restored:
		return false
	}
	return true
}

func (r *run) noteProgress() {
	if r.progressed.Swap(true) {
		return
	}
	if r.assignment.Crashes() > 0 {
		r.log.Progressed()
		r.log.Hasten()
	}
	if r.assignment.Progressed != nil {
		r.assignment.Progressed()
	}
}

// Barrier implements effect.Journal.
func (r *run) Barrier() (err error) {
	r.watch.Synced(r.idle(func() { err = r.log.Barrier() }))
	return err
}

// Hasten implements effect.Journal.
func (r *run) Hasten() { r.log.Hasten() }

// Apply implements checkpoint.Projection.
func (r *run) Apply(entry journal.Entry) error {
	if _, restored := entry.Fact.(*journal.Restored); restored {
		r.restoredAt = entry.At
	}
	if !r.appending.Load() {
		r.watch.Recalled(entry)
	}
	return r.state.Apply(entry)
}

// Status implements checkpoint.Projection. Its generation is the one that the agent has seen, not the newest: a task
// that is parked just as its spec changes is then due at once.
func (r *run) Status(stored v1alpha1.AgentTaskStatus) v1alpha1.AgentTaskStatus {
	return status.Of(r.state, r.task, stored.Conditions, r.Clock.Now())
}

// Edited implements checkpoint.Projection.
func (r *run) Edited(before, after *v1alpha1.AgentTask) {
	r.signals.interrupt(overrules(&before.Spec, &after.Spec))
}
