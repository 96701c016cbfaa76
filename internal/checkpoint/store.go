// Package checkpoint keeps a task's journal in Kubernetes, and fences off a process that has lost the task.
//
// The newest entries are in status.checkpoint, and older ones in immutable segments that are written before the
// status that points to them. Every write of status is conditional on the resourceVersion of an object that named
// this process as the owner, so no write of an old owner can land after a new owner's claim.
package checkpoint

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
)

// The errors that end a process's hold on a task.
var (
	ErrLost = errors.New("another process has claimed the task")
	ErrGone = errors.New("the task has been deleted")
	// ErrRolledBack means that the API server has forgotten a write that it acknowledged.
	ErrRolledBack = errors.New("the task's checkpoint has been rolled back")
)

// ErrCorrupt means that part of a journal is missing or altered.
var ErrCorrupt = errors.New("the journal is damaged")

// ErrRefused means that storage is full, forbidden or out of reach in a way that trying again at once cannot mend.
var ErrRefused = errors.New("the journal's storage refused")

// Tasks is the API server, without a cache. Its errors are those of k8s.io/apimachinery/pkg/api/errors.
type Tasks interface {
	Get(ctx context.Context, key types.NamespacedName) (*v1alpha1.AgentTask, error)
	// UpdateStatus replaces the status if the task still has its UID and resourceVersion, and returns the next one.
	UpdateStatus(ctx context.Context, task *v1alpha1.AgentTask) (resourceVersion string, err error)
}

// Segments stores the sealed pieces of journals by digest.
type Segments interface {
	// Put succeeds if the segment is already there.
	Put(ctx context.Context, task *v1alpha1.AgentTask, digest string, segment v1alpha1.JournalSegmentSpec) error
	// Get fails with ErrCorrupt if the segment is not there.
	Get(ctx context.Context, task *v1alpha1.AgentTask, digest string) (v1alpha1.JournalSegmentSpec, error)
}

// Store opens the journals of tasks. It must not be copied after first use.
type Store struct {
	Tasks    Tasks
	Segments Segments
	// DeleteSegments deletes all that Segments has of a task. Only Prune needs it.
	DeleteSegments func(ctx context.Context, task *v1alpha1.AgentTask) error
	// Bucket, if set, is the URL of the bucket where journals that have no segment yet put theirs. A journal keeps all
	// its segments in one place, which its checkpoint names.
	Bucket string
	// OpenBucket returns the segments at a URL. It is needed only if some journal is in a bucket.
	OpenBucket func(ctx context.Context, url string) (Segments, error)
	Clock      resilience.Clock
	// Interval is how long an entry may wait to be saved. With 0, the runner is to save after every step.
	Interval time.Duration

	slots slots
}

func (s *Store) segments(ctx context.Context, bucket string) (Segments, error) {
	if bucket == "" {
		return s.Segments, nil
	}
	return s.OpenBucket(ctx, bucket)
}

// Live reads a task, and fails with ErrGone unless it is the given one.
func (s *Store) Live(ctx context.Context, task *v1alpha1.AgentTask) (*v1alpha1.AgentTask, error) {
	live, err := s.Tasks.Get(ctx, types.NamespacedName{Namespace: task.Namespace, Name: task.Name})
	if Absent(err) || (err == nil && (live.UID != task.UID || live.DeletionTimestamp != nil)) {
		return nil, ErrGone
	}
	return live, err
}

// Amend changes the status of a task that no process is running. The change sees the live task each time that it is
// tried, and reports whether there is anything to write.
func (s *Store) Amend(ctx context.Context, task *v1alpha1.AgentTask, change func(live *v1alpha1.AgentTask) bool) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := s.Live(ctx, task)
		if err != nil || !change(live) {
			return err
		}
		_, err = s.Tasks.UpdateStatus(ctx, live)
		return err
	})
}

// Inherit reports whether heir is the first to take over a finished task's duty to undo its writes.
func (s *Store) Inherit(ctx context.Context, from *v1alpha1.AgentTask, heir types.UID) (first bool, err error) {
	err = s.Amend(ctx, from, func(live *v1alpha1.AgentTask) bool {
		checkpoint := live.Status.Checkpoint
		unclaimed := checkpoint != nil && checkpoint.Heir == ""
		if unclaimed {
			checkpoint.Heir = heir
		}
		first = checkpoint != nil && checkpoint.Heir == heir
		return unclaimed
	})
	return first, err
}

// Prune deletes a finished task's journal and keeps its status. Segments in a bucket are left to its sweep.
func (s *Store) Prune(ctx context.Context, task *v1alpha1.AgentTask) error {
	// Segments go first, so that a crash in between leaves a task that is still due.
	if stored := task.Status.Checkpoint; stored != nil && stored.Bucket == "" {
		if err := s.DeleteSegments(ctx, task); err != nil {
			return err
		}
	}
	return s.Amend(ctx, task, func(live *v1alpha1.AgentTask) bool {
		checkpoint := live.Status.Checkpoint
		if checkpoint != nil {
			checkpoint.Pruned, checkpoint.Head, checkpoint.Tail, checkpoint.Size = true, "", "", 0
		}
		return checkpoint != nil
	})
}

// The pauses between tries while the API server does not answer.
const (
	firstPause = 20 * time.Millisecond
	lastPause  = 2 * time.Second
)

// persist tries until it succeeds, ctx ends, or the error is one that waiting cannot mend.
func (s *Store) persist(ctx context.Context, try func() error) error {
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		err := try()
		if err == nil || final(err) {
			return err
		}
		if errors.Is(err, errStale) {
			pause = firstPause / 2
			continue
		}
		logRetry(ctx, err, pause)
		if err := resilience.Sleep(ctx, s.Clock, pause); err != nil {
			return err
		}
	}
}
