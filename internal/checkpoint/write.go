package checkpoint

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"holdfast.dev/holdfast/api/v1alpha1"
)

func (l *Log) save(u urgency) error {
	target := l.Size()
	return l.exclusively(u, func() error {
		if l.durableTo(target) {
			return nil
		}
		return l.writeJournal(func(*v1alpha1.Checkpoint) {})
	})
}

func (l *Log) durableTo(size int64) (durable bool) {
	l.Locked(func() { durable = l.durable >= size })
	return durable
}

// Release saves everything and gives the task up, to be claimed again when wake says so. It ends the log.
func (l *Log) Release(wake *v1alpha1.Wake) error {
	return l.exclusively(barrier, func() error {
		return l.ending(l.writeJournal(func(checkpoint *v1alpha1.Checkpoint) {
			checkpoint.Owner, checkpoint.Alone, checkpoint.Wake = "", false, wake
		}))
	})
}

// Report changes the stored status and leaves the stored journal as it is. It is for a task whose journal cannot be
// read or saved. With release, it also gives the task up and ends the log.
func (l *Log) Report(release bool, change func(*v1alpha1.AgentTaskStatus)) error {
	return l.exclusively(barrier, func() error {
		status := *l.task.Status.DeepCopy()
		l.Locked(func() {
			status.Checkpoint = cmp.Or(status.Checkpoint, new(l.mine))
			status.Checkpoint.Crashes, status.Checkpoint.Alone = l.mine.Crashes, l.mine.Alone
		})
		if change(&status); !release {
			return l.writeStatus(status)
		}
		status.Checkpoint.Owner, status.Checkpoint.Wake = "", nil
		return l.ending(l.writeStatus(status))
	})
}

// ending stops the log after a release, before a save that was waiting can claim the task back.
func (l *Log) ending(err error) error {
	if err == nil {
		l.stop(context.Canceled)
	}
	return err
}

// exclusively tries a write until it has landed or cannot. It holds neither a slot nor the lock while it pauses, so a
// barrier never waits behind a background save that is only waiting itself.
func (l *Log) exclusively(u urgency, write func() error) error {
	err := l.store.persist(l.ctx, func() error {
		if err := l.awaitTurn(u); err != nil {
			return err
		}
		defer l.store.slots.release()
		defer func() { <-l.writing }()
		if err := context.Cause(l.ctx); err != nil {
			return err
		}
		return write()
	})
	if err != nil && !errors.Is(err, ErrRefused) {
		l.stop(err)
	}
	return err
}

// awaitTurn takes a slot, and then the right to write. While another write has that, the slot serves other tasks.
func (l *Log) awaitTurn(u urgency) error {
	if err := l.store.slots.acquire(l.ctx, l.Task().Namespace, u); err != nil {
		return err
	}
	select {
	case l.writing <- struct{}{}:
	default:
		takeBack := l.store.slots.lend()
		l.writing <- struct{}{}
		takeBack()
	}
	return nil
}

func (l *Log) writeJournal(adjust func(*v1alpha1.Checkpoint)) error {
	var (
		status     v1alpha1.AgentTaskStatus
		checkpoint v1alpha1.Checkpoint
		appended   []byte
	)
	l.Locked(func() {
		l.stopTimer()
		status, checkpoint, appended = l.projection.Status(l.task.Status), l.mine, l.appended.Bytes()
		checkpoint.Size, l.appended = l.size, bytes.Buffer{}
	})
	if err := l.seal(appended); err != nil {
		return err
	}
	checkpoint.Head, checkpoint.Bucket, checkpoint.Tail, status.Checkpoint = l.head, l.bucket, l.tail, &checkpoint
	adjust(&checkpoint)
	return l.writeStatus(status)
}

func (l *Log) writeStatus(status v1alpha1.AgentTaskStatus) error {
	next := *l.task
	next.Status = status
	version, err := l.store.Tasks.UpdateStatus(l.ctx, &next)
	if err == nil {
		next.ResourceVersion = version
		l.accept(&next)
		return nil
	}
	if err = refusal(err); errors.Is(err, ErrRefused) {
		return err
	}

	// It may have been our own write, an edit of the spec or a new owner. Only the live object can tell.
	live, readErr := l.store.Live(l.ctx, l.task)
	if readErr != nil {
		return readErr
	}
	landed := sameHands(live.Status.Checkpoint, status.Checkpoint) && live.Status.Checkpoint.Size == status.Checkpoint.Size &&
		live.Status.Phase == status.Phase && live.Status.Reason == status.Reason
	if !landed {
		if err := l.fence(live.Status); err != nil {
			return err
		}
	}
	changed := live.ResourceVersion != l.task.ResourceVersion
	l.accept(live)
	switch {
	case landed:
		return nil
	case changed:
		return errStale
	}
	return err
}

// fence passes only a status that we may write over.
func (l *Log) fence(live v1alpha1.AgentTaskStatus) error {
	known, stored := l.task.Status.Checkpoint, live.Checkpoint
	switch {
	case live.Phase.Finished():
		return ErrLost
	case stored == nil && known == nil:
		return nil
	case stored == nil, known != nil && stored.RunID == known.RunID && (stored.Epoch < known.Epoch || stored.Size < known.Size):
		return ErrRolledBack
	case stored.Owner != l.mine.Owner || stored.Epoch != l.mine.Epoch || stored.RunID != l.mine.RunID:
		return ErrLost
	}
	return nil
}

func (l *Log) accept(task *v1alpha1.AgentTask) {
	l.task = task
	l.Observe(task)
	if stored := task.Status.Checkpoint; stored != nil {
		l.Locked(func() { l.durable, l.refused = stored.Size, false })
	}
}
