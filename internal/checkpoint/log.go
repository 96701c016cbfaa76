package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
)

// maxUnsavedBytes is how far a task may run ahead of an API server that takes no writes.
const maxUnsavedBytes = 8 << 20

// Projection is what a journal means. The log calls it with its lock held.
type Projection interface {
	// Apply folds an entry.
	Apply(entry journal.Entry) error
	// Status sums up the entries so far, given the status that was stored last.
	Status(stored v1alpha1.AgentTaskStatus) v1alpha1.AgentTaskStatus
	// Edited is told of each newer spec.
	Edited(before, after *v1alpha1.AgentTask)
}

// Log is the journal of a task that this process owns. It is safe for concurrent use.
type Log struct {
	store *Store
	ctx   context.Context // Saves go on in the background for as long as the task is ours.
	stop  context.CancelCauseFunc

	// writing lets one write go at a time, and guards the fields down to carried. It is a channel because it is held across calls,
	// and virtual time stands still for a mutex.
	writing chan struct{}
	// task is the newest version that we know to name us as its owner, or to have none yet.
	task *v1alpha1.AgentTask
	// The journal is the segments up to head, then tail, then a backlog that could not be sealed yet, then appended.
	head, bucket string
	tail         v1alpha1.Frame
	backlog      []byte
	// carried adds up the tails that this log has written since its last segment.
	carried int

	mu         sync.Mutex
	projection Projection
	// newest has the newest spec that we have heard of, by whatever way.
	newest *v1alpha1.AgentTask
	// mine has the fields of the checkpoint that say who holds the task.
	mine          v1alpha1.Checkpoint
	appended      bytes.Buffer
	size, durable int64
	timer         clock.Timer
	refused       bool
}

// Context ends, with the reason as its cause, when the task is no longer ours.
func (l *Log) Context() context.Context { return l.ctx }

// Close stops all saving, and waits for a write in progress. The task stays claimed unless it was released.
func (l *Log) Close() {
	l.stop(context.Canceled)
	l.writing <- struct{}{}
	defer func() { <-l.writing }()
	l.Locked(l.stopTimer)
}

// RunID is what the task's keys derive from.
func (l *Log) RunID() string { return l.mine.RunID }

// Task has the newest spec. The caller must not change it.
func (l *Log) Task() (task *v1alpha1.AgentTask) {
	l.Locked(func() { task = l.newest })
	return task
}

// Size is the length of the journal in bytes.
func (l *Log) Size() (size int64) {
	l.Locked(func() { size = l.size })
	return size
}

// Locked runs f while no entry is being applied to the projection.
func (l *Log) Locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

// Observe takes in a task's spec if it is newer. Its resourceVersion is not trusted for writing.
func (l *Log) Observe(task *v1alpha1.AgentTask) {
	l.Locked(func() {
		if before := l.newest; task.UID == before.UID && task.Generation > before.Generation {
			if l.newest = task; l.projection != nil {
				l.projection.Edited(before, task)
			}
		}
	})
}

// Append adds entries, which are saved together within the interval. It panics on one that cannot be stored or does
// not fit the journal: that is a bug, and saving it would make the journal unreadable.
func (l *Log) Append(entries ...journal.Entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := l.appended.Len()
	for _, entry := range entries {
		if err := errors.Join(journal.Encode(&l.appended, entry), l.projection.Apply(entry)); err != nil {
			l.stop(err)
			panic(fmt.Sprintf("appending %s: %v", journal.Kind(entry.Fact), err))
		}
	}
	l.size += int64(l.appended.Len() - before)
	if l.timer == nil {
		// With an interval of 0 the runner saves between actions, which leaves the faults of a long one to the timer.
		l.timer = l.store.Clock.AfterFunc(cmp.Or(l.store.Interval, time.Second), func() { go l.saveBehind(background) })
	}
}

func (l *Log) stopTimer() {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}

// Progressed forgets the task's crashes with the next save.
func (l *Log) Progressed() {
	l.Locked(func() { l.mine.Crashes, l.mine.Alone = 0, false })
}

// Overdue reports whether the task must wait for a barrier before it goes on.
func (l *Log) Overdue() (overdue bool) {
	l.Locked(func() {
		unsaved := l.size - l.durable
		overdue = unsaved > maxUnsavedBytes || (unsaved > 0 && (l.refused || l.store.Interval == 0))
	})
	return overdue
}

// Barrier returns once all that was appended is durable, with this process as the owner.
func (l *Log) Barrier() error { return l.save(barrier) }

// Hasten starts a save now, and does not wait for it.
func (l *Log) Hasten() { go l.saveBehind(hastened) }

func (l *Log) saveBehind(u urgency) {
	// A lost task ends the log's context, and the runner meets a refusal again at its next barrier.
	if err := l.save(u); errors.Is(err, ErrRefused) {
		l.Locked(func() { l.refused = true })
	}
}
