package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/membership"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/resolve"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/internal/status"
)

const (
	// ReasonAtCapacity is that of a task that waits for room in the pool.
	ReasonAtCapacity = "AtCapacity"
	// sayQueuedAfter spares the write for a task that does not queue for long.
	sayQueuedAfter = 5 * time.Second
	// pendingPoll is how often a Pending task's Secrets and ConfigMaps, which are not watched, are looked at.
	pendingPoll = 3 * time.Second
	// resubmitAfter gives the cache time to catch up with a run that ended early.
	resubmitAfter = 200 * time.Millisecond
)

// AgentTasks hands each task that is ours and due to the pool.
type AgentTasks struct {
	Client   client.Client
	Store    *checkpoint.Store
	Pool     *runner.Pool
	Resolver *resolve.Resolver
	Members  *membership.Members
	Board    *health.Board
	Clock    resilience.Clock
	// RestoredAt, if set, says that the tasks found at start come from a backup of etcd.
	RestoredAt time.Time

	hints   hints
	trigger trigger
}

// Reconcile implements reconcile.Reconciler.
func (r *AgentTasks) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key, task := request.NamespacedName, &v1alpha1.AgentTask{}
	if err := r.Client.Get(ctx, key, task, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) || task.DeletionTimestamp != nil {
		r.Pool.Remove(key)
		r.Board.Forget(key.String())
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	ours := r.ours(task)
	if !ours || task.Status.Phase.Finished() {
		r.Pool.Withdraw(key)
		r.Board.Forget(key.String())
	}
	if task.Status.Phase.Finished() {
		if r.hints.forget(task.UID); !ours {
			return reconcile.Result{}, nil
		}
		return r.tidy(ctx, task)
	}
	if place, inPool := r.Pool.Observe(task); inPool || !ours {
		return r.mindQueued(ctx, task, place)
	}
	if free, err := r.free(ctx, task); !free {
		return reconcile.Result{}, err
	}
	if !r.due(ctx, task) {
		return r.await(task), nil
	}
	r.Board.Forget(key.String())
	return r.submit(ctx, task)
}

// ours is true for a task that is assigned to this replica, or that still names it: nobody else would take that one.
func (r *AgentTasks) ours(task *v1alpha1.AgentTask) bool {
	stored := task.Status.Checkpoint
	return r.Members.Assigned(task.UID) || (stored != nil && stored.Owner == r.Members.Identity() && r.Members.Healthy())
}

func (r *AgentTasks) submit(ctx context.Context, task *v1alpha1.AgentTask) (reconcile.Result, error) {
	assignment := &runner.Assignment{Task: task}
	if assignment.Suspect() {
		// A trial stops every other task, which is too much to do on the word of a cache.
		if live, err := r.Store.Live(ctx, task); err != nil {
			return reconcile.Result{}, ignoreGone(err)
		} else if live.ResourceVersion != task.ResourceVersion {
			return reconcile.Result{RequeueAfter: resubmitAfter}, nil
		}
	}
	r.hints.change(task.UID, func(h *hint) {
		assignment.Fresh, assignment.RestoredAt = h.fresh && task.Status.Checkpoint == nil, h.restoredAt
		h.fresh, h.woken = false, false
	})
	if !assignment.RestoredAt.IsZero() {
		// Until the journal says so, this is all that keeps the task from writing.
		assignment.Released = func() {
			r.hints.change(task.UID, func(h *hint) {
				if h.restoredAt.Equal(assignment.RestoredAt) {
					h.restoredAt = time.Time{}
				}
			})
		}
	}
	return r.mindQueued(ctx, task, r.Pool.Submit(assignment))
}

// free reports whether no live process is running the task. Our own name on a task that is not in the pool is a run
// that ended early, or a cache that lags, which the claim finds out.
func (r *AgentTasks) free(ctx context.Context, task *v1alpha1.AgentTask) (bool, error) {
	stored := task.Status.Checkpoint
	if stored == nil || stored.Owner == "" || stored.Owner == r.Members.Identity() || stored.TaskUID != task.UID {
		return true, nil
	}
	return r.Members.Gone(ctx, stored.Owner)
}

// due reports whether a task has anything to do, from its status alone.
func (r *AgentTasks) due(ctx context.Context, task *v1alpha1.AgentTask) bool {
	stored, hint := task.Status.Checkpoint, r.hints.peek(task.UID)
	switch {
	case task.Status.Reason == runner.ReasonNewerFormat && stored != nil && stored.Owner == "":
		return !hint.tried // This may be the release that can read it.
	case stored == nil, stored.Owner != "", hint.woken, stored.Wake != nil && stored.Wake.Now:
		return true
	case (stored.TaskUID != task.UID || !hint.restoredAt.IsZero()) && task.Status.Reason != runner.ReasonStorageRefused:
		return true
	case task.Status.ObservedGeneration != task.Generation, task.Status.Reason == ReasonAtCapacity:
		return true
	case stored.Wake != nil && r.Resolver.Changed(ctx, task.Namespace, stored.Wake.Objects):
		return true
	}
	return task.Status.WaitingUntil != nil && !r.Clock.Now().Before(task.Status.WaitingUntil.Time)
}

// await arranges for a parked task to be looked at again. Edits of what it waits for come as events.
func (r *AgentTasks) await(task *v1alpha1.AgentTask) (result reconcile.Result) {
	key, uid := client.ObjectKeyFromObject(task), task.UID
	if wake := task.Status.Checkpoint.Wake; wake != nil && len(wake.Breakers) > 0 {
		r.Board.Await(key.Namespace, wake.Breakers, key.String(), func() {
			r.hints.change(uid, func(h *hint) { h.woken = true })
			r.trigger.enqueue(key, 0)
		})
	}
	if until := task.Status.WaitingUntil; until != nil {
		result.RequeueAfter = max(until.Sub(r.Clock.Now()), time.Millisecond)
	}
	if task.Status.Phase == v1alpha1.PhasePending && task.Status.Checkpoint.Wake != nil &&
		(result.RequeueAfter == 0 || result.RequeueAfter > pendingPoll) {
		result.RequeueAfter = pendingPoll
	}
	return result
}

// mindQueued sees that a task that waits for room says so after a while, and ends at its deadline.
func (r *AgentTasks) mindQueued(ctx context.Context, task *v1alpha1.AgentTask, place runner.Place) (reconcile.Result, error) {
	var result reconcile.Result
	if place.QueuedSince.IsZero() {
		return result, nil
	}
	if deadline := r.Resolver.Deadline(ctx, task); deadline.After(r.Clock.Now()) {
		result = later(deadline.Sub(r.Clock.Now()))
	} else if !deadline.IsZero() {
		r.Pool.Hurry(client.ObjectKeyFromObject(task))
	}
	switch left := sayQueuedAfter - r.Clock.Since(place.QueuedSince); {
	case task.Status.Reason == ReasonAtCapacity:
	case left > 0:
		result = later(min(left, cmp.Or(result.RequeueAfter, left)))
	default:
		if err := r.sayQueued(ctx, task, place); err != nil {
			return reconcile.Result{}, err
		}
	}
	return result, nil
}

func (r *AgentTasks) sayQueued(ctx context.Context, task *v1alpha1.AgentTask, place runner.Place) error {
	stage := status.Stage{
		Phase: v1alpha1.PhasePending, Reason: ReasonAtCapacity,
		Message: fmt.Sprintf("The task waits its turn: the operator runs at most %d tasks with %d MiB of journals.",
			r.Pool.MaxTasks, r.Pool.MaxBytes>>20),
	}
	if place.BehindTrial {
		stage.Message = "The task waits its turn: the operator has crashed twice, and first runs the tasks that it had then, on their own."
	}
	return ignoreGone(r.Store.Amend(ctx, task, func(live *v1alpha1.AgentTask) bool {
		unchanged := live.ResourceVersion == task.ResourceVersion
		status.Set(&live.Status, stage, live.Generation, r.Clock.Now())
		return unchanged
	}))
}

// ended is told of a run that failed, or that has missed an event.
func (r *AgentTasks) ended(task *v1alpha1.AgentTask, err error) {
	r.hints.change(task.UID, func(h *hint) {
		if h.tried = h.tried || errors.Is(err, journal.ErrNewer); errors.Is(err, checkpoint.ErrRolledBack) {
			h.restoredAt = r.Clock.Now()
		}
	})
	var after time.Duration
	switch {
	case errors.Is(err, checkpoint.ErrRefused):
		after = pendingPoll
	case err != nil:
		after = resubmitAfter
	}
	r.trigger.enqueue(types.NamespacedName{Namespace: task.Namespace, Name: task.Name}, after)
}

func ignoreGone(err error) error {
	if errors.Is(err, checkpoint.ErrGone) {
		return nil
	}
	return err
}
