package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
)

// history is a journal and what it folds into.
type history struct {
	*agent.State
	entries []journal.Entry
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
	if pruned(task) {
		return nil, fmt.Errorf("the task %s has only its status left: %w", task.Name, errPruned)
	}
	entries, err := c.store.Read(ctx, task)
	if errors.Is(err, checkpoint.ErrRefused) && task.Status.Checkpoint.Bucket != "" {
		return nil, fmt.Errorf("%w, %s (status.checkpoint.bucket): %w", errBucket, task.Status.Checkpoint.Bucket, err)
	}
	if err != nil {
		return nil, err
	}
	state, err := agent.Fold(entries)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", checkpoint.ErrCorrupt, err)
	}
	return &history{state, entries}, nil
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
