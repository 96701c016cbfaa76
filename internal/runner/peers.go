package runner

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
)

// peer reads another task of the namespace, or returns nil if there is none.
func (r *run) peer(ctx context.Context, name string) (*v1alpha1.AgentTask, error) {
	task, err := r.Store.Tasks.Get(ctx, types.NamespacedName{Namespace: r.task.Namespace, Name: name})
	if checkpoint.Absent(err) {
		return nil, nil
	}
	return task, err
}

// past is a finished task's journal, or why there is none to be had.
type past struct {
	agent.Past
	unreadable string
}

func (r *run) pastOf(ctx context.Context, task *v1alpha1.AgentTask) (past, error) {
	entries, err := r.Store.Read(ctx, task)
	if errors.Is(err, checkpoint.ErrCorrupt) || errors.Is(err, journal.ErrNewer) {
		return past{unreadable: err.Error()}, nil
	} else if err != nil {
		return past{}, err
	}
	runID := ptr.Deref(task.Status.Checkpoint, v1alpha1.Checkpoint{}).RunID
	read := past{
		Entries: entries, Task: expr.Task{Name: task.Name, Namespace: task.Namespace, RunID: runID}, UID: string(task.UID),
	}
	if read.State, err = agent.Fold(entries); err != nil {
		read.unreadable = err.Error()
	}
	return read, nil
}

// endOf is a wake-up on another task's creation, end or deletion.
func endOf(name string, task *v1alpha1.AgentTask) v1alpha1.Wake {
	return v1alpha1.Wake{Objects: []v1alpha1.ObjectVersion{{Kind: "AgentTask", Name: name, Version: plan.TaskVersion(task)}}}
}

// resume starts the task from a finished one, and waits while there is none.
func (r *run) resume(ctx context.Context, resume agent.Resume) (*journal.Waiting, error) {
	name := resume.Source()
	source, err := r.peer(ctx, name)
	wait := &journal.Waiting{Phase: v1alpha1.PhasePending, Wake: endOf(name, source)}
	switch {
	case err != nil:
		return nil, err
	case source == nil:
		wait.Reason, wait.Message = plan.ReasonNotFound, fmt.Sprintf("AgentTask %q does not exist.", name)
		return wait, nil
	case source.UID == r.task.UID:
		r.Append(resume.Refuse("it is this task")...)
		return nil, nil
	case !source.Status.Phase.Finished():
		wait.Reason, wait.Message = "SourceNotFinished", fmt.Sprintf("AgentTask %q has not finished.", name)
		return wait, nil
	}

	past, err := r.pastOf(ctx, source)
	if err != nil {
		return nil, err
	}
	if past.unreadable != "" {
		r.Append(resume.Refuse(past.unreadable)...)
		return nil, nil
	}
	if obstacle := resume.Obstacle(past.Past); obstacle != "" {
		r.Append(resume.Refuse(obstacle)...)
		return nil, nil
	}
	// A child's heir is its parent, which goes on with the work.
	var heir bool
	if _, isChild := source.Labels[ParentRunLabel]; !isChild {
		if heir, err = r.Store.Inherit(ctx, source, r.task.UID); err != nil {
			return nil, err
		}
	}
	r.Append(resume.Copy(past.Past, heir)...)
	// The source may be deleted at any moment from now on, and with it the only other record of its writes.
	return nil, r.Barrier()
}
