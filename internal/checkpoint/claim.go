package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
)

// Claim is a process's bid for a task.
type Claim struct {
	// Task is the task as the process judged it to be free and due.
	Task  *v1alpha1.AgentTask
	Owner string
	// Fresh says that the process saw the task being created, so that the claim may ride on its first checkpoint.
	Fresh bool
	// Alone says that the process runs nothing else.
	Alone bool
}

// Takeover reports whether the task's last owner never released it.
func (c Claim) Takeover() bool {
	return c.Task.Status.Checkpoint != nil && c.Task.Status.Checkpoint.Owner != ""
}

// Crashes counts the owners that have died on the task since it last made progress.
func (c Claim) Crashes() int32 {
	if c.Task.Status.Checkpoint == nil {
		return 0
	}
	if c.Takeover() {
		return c.Task.Status.Checkpoint.Crashes + 1
	}
	return c.Task.Status.Checkpoint.Crashes
}

// Claim makes the process the task's owner, before anything in the journal can crash it. It fails with ErrLost if the
// task has changed hands since it was judged. The log lives until ctx ends, the task is lost, or it is closed.
func (s *Store) Claim(ctx context.Context, claim Claim) (*Log, error) {
	l := &Log{
		store: s, task: claim.Task, newest: claim.Task, tail: emptyTail, mine: first(claim.Task), writing: make(chan struct{}, 1),
	}
	if before := claim.Task.Status.Checkpoint; before != nil {
		l.mine.RunID, l.mine.Epoch = before.RunID, before.Epoch+1
	}
	l.mine.Owner, l.mine.Crashes, l.mine.Alone = claim.Owner, claim.Crashes(), claim.Alone
	if !claim.Fresh {
		var sent bool
		if err := s.persist(ctx, func() error { return l.writeClaim(ctx, claim.Task.Status.Checkpoint, &sent) }); err != nil {
			return nil, err
		}
	}
	l.ctx, l.stop = context.WithCancelCause(ctx)
	return l, nil
}

// first is the checkpoint of a task that has none. The run id comes from the UID, so that keys stay the same even if
// a restore loses the whole journal.
func first(task *v1alpha1.AgentTask) v1alpha1.Checkpoint {
	sum := sha256.Sum256([]byte(task.UID))
	return v1alpha1.Checkpoint{
		Format: journal.Format, TaskUID: task.UID, RunID: hex.EncodeToString(sum[:8]), Epoch: 1, Tail: emptyTail,
	}
}

func (l *Log) writeClaim(ctx context.Context, judged *v1alpha1.Checkpoint, sent *bool) error {
	if err := l.store.slots.acquire(ctx, l.task.Namespace, barrier); err != nil {
		return err
	}
	defer l.store.slots.release()
	live, err := l.store.Live(ctx, l.task)
	if err != nil {
		return err
	}
	stored := live.Status.Checkpoint
	switch {
	case live.Status.Phase.Finished():
		return ErrLost
	case *sent && sameHands(stored, &l.mine): // An earlier try landed, and its reply was lost.
	case !sameHands(stored, judged):
		return ErrLost
	default:
		claimed := l.mine
		if stored != nil {
			claimed = *stored
			claimed.Owner, claimed.Epoch, claimed.Crashes, claimed.Alone = l.mine.Owner, l.mine.Epoch, l.mine.Crashes, l.mine.Alone
		}
		live.Status.Checkpoint, *sent = &claimed, true
		if live.ResourceVersion, err = l.store.Tasks.UpdateStatus(ctx, live); err != nil {
			return refusal(err)
		}
	}
	l.task, l.newest = live, live
	return nil
}

func sameHands(a, b *v1alpha1.Checkpoint) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Owner == b.Owner && a.Epoch == b.Epoch && a.RunID == b.RunID
}

// Open folds the journal into the projection, which from then on sees every entry that is appended.
// It reports whether the checkpoint was written for another task, as after a restore.
func (l *Log) Open(projection Projection) (foreign bool, err error) {
	var whole []byte
	if err := l.store.persist(l.ctx, func() (err error) {
		whole, err = l.store.read(l.ctx, l.task, 0)
		return refusal(err)
	}); err != nil {
		return false, err
	}
	entries, err := decode(whole)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if err := projection.Apply(entry); err != nil {
			return false, corrupt(err)
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.projection, l.size, l.durable = projection, int64(len(whole)), int64(len(whole))
	stored := l.task.Status.Checkpoint
	if foreign = stored != nil && stored.TaskUID != l.task.UID; foreign {
		// The segments belong to the other task and go when it does, so all of it is sealed again.
		l.backlog = whole
	} else if stored != nil {
		l.head, l.bucket, l.tail = stored.Head, stored.Bucket, stored.Tail
	}
	return foreign, nil
}
