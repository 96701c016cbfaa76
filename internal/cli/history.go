package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
)

// history is a journal and what it folds into.
type history struct {
	*agent.State
	entries []journal.Entry
	// read is the checkpoint that it has been read up to.
	read v1alpha1.Checkpoint
}

var (
	errPruned = errors.New("its journal was deleted when its TTL ran out")
	errBucket = errors.New("your own cloud credentials must let you read the journal's bucket")
)

// barred reports whether the caller may not read a journal, and must make do with status.
func barred(err error) bool { return apierrors.IsForbidden(err) || errors.Is(err, errBucket) }

func pruned(task *v1alpha1.AgentTask) bool {
	return task.Status.Checkpoint != nil && task.Status.Checkpoint.Pruned
}

func (c *cluster) history(ctx context.Context, task *v1alpha1.AgentTask) (*history, error) {
	return c.historyAfter(ctx, task, nil)
}

// historyAfter reads only what an earlier history of the task lacks, if there is one, and uses that one up.
func (c *cluster) historyAfter(ctx context.Context, task *v1alpha1.AgentTask, h *history) (*history, error) {
	if pruned(task) {
		return nil, fmt.Errorf("the task %s has only its status left: %w", task.Name, errPruned)
	}
	stored := ptr.Deref(task.Status.Checkpoint, v1alpha1.Checkpoint{})
	// Only one owner is sure to do nothing but append: between two there may have been a restore.
	if h == nil || h.read.Epoch != stored.Epoch || h.read.RunID != stored.RunID || h.read.Size > stored.Size {
		h = &history{State: &agent.State{}}
	}
	entries, err := c.store.ReadFrom(ctx, task, h.read.Size)
	if errors.Is(err, checkpoint.ErrRefused) && task.Status.Checkpoint.Bucket != "" {
		return nil, fmt.Errorf("%w, %s (status.checkpoint.bucket): %w", errBucket, task.Status.Checkpoint.Bucket, err)
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if err := h.Apply(entry); err != nil {
			return nil, fmt.Errorf("%w: %w", checkpoint.ErrCorrupt, err)
		}
	}
	h.entries, h.read = append(h.entries, entries...), stored
	return h, nil
}

// steps counts the model's replies, copied ones included.
func (h *history) steps() int {
	steps := 0
	for _, entry := range h.entries {
		if _, replied := entry.Fact.(*journal.Replied); replied {
			steps++
		}
	}
	return steps
}

// child is the task that this one waits for, if any.
func (h *history) child() string {
	if h == nil {
		return ""
	}
	for _, entry := range slices.Backward(h.entries) {
		switch f := entry.Fact.(type) {
		case *journal.Rejoined:
			return ""
		case *journal.Delegated:
			return f.Child
		}
	}
	return ""
}

// openCalls are the tools that the last reply asked for and that have not answered.
func (h *history) openCalls() (tools []string) {
	returned := map[string]bool{}
	for _, entry := range slices.Backward(h.entries) {
		switch f := entry.Fact.(type) {
		case *journal.Returned:
			returned[f.Call] = true
		case *journal.Replied:
			for _, call := range f.Message.Calls {
				if !returned[call.ID] {
					tools = append(tools, call.Name)
				}
			}
			return slices.Compact(tools)
		}
	}
	return nil
}
