package runner

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

const (
	// replanAfter is how long a plan is used before the objects behind it are looked at again.
	replanAfter = 100 * time.Millisecond
	// maxNap is the longest wait that is cheaper than the two writes of parking, and minNap the shortest worth showing.
	maxNap = 5 * time.Second
	minNap = time.Second
	// apiPause is the wait after an API call of an action has failed.
	apiPause = 2 * time.Second
)

// run is the state of one Assignment. Only its goroutine changes the state, or in a Read those that it waits for.
type run struct {
	*Runner
	assignment *Assignment
	log        *checkpoint.Log
	state      *agent.State
	signals    signals
	stopwatch  stopwatch
	size       atomic.Int64
	progressed atomic.Bool
	watch      Watch
	// appending is set once the stored journal has been folded.
	appending atomic.Bool

	// task has the spec that the agent was last shown, and plan was made from it at plannedAt.
	task      *v1alpha1.AgentTask
	plan      *plan.Task
	plannedAt time.Time
	// outdated asks for a new plan at once, and stalePlans counts those that the task could not start on.
	outdated   atomic.Bool
	stalePlans int
	// calls ends when calls in flight are to be given up.
	calls context.Context // It is the present action's, and every walk of that action needs it.
	memo  *model.Memo

	restoredAt time.Time
}

func newRun(runner *Runner, assignment *Assignment, log *checkpoint.Log) *run {
	r := &run{Runner: runner, assignment: assignment, log: log, state: &agent.State{}, task: log.Task(), watch: unwatched{}}
	if stored := r.task.Status.Checkpoint; stored != nil {
		r.size.Store(stored.Size) // It takes memory while it loads.
	}
	if runner.Observer != nil {
		r.watch = runner.Observer.Watch(r.task, log.RunID())
	}
	return r
}

func (r *run) run() error {
	if opened, err := r.open(); !opened {
		return err
	}
	for {
		done, err := r.step()
		if errors.Is(err, checkpoint.ErrRefused) {
			done, err = r.awaitStorage(err)
		}
		if done && err == nil && r.assignment.Released != nil {
			r.assignment.Released()
		}
		if done || err != nil {
			return err
		}
	}
}

// step performs one action. It is done when the task has been released.
func (r *run) step() (done bool, err error) {
	if err := context.Cause(r.log.Context()); err != nil {
		return false, err
	}
	calls, waits, yielding := r.signals.begin(r.log.Context())
	if r.state.Finished != nil {
		return true, r.log.Release(nil)
	} else if yielding {
		return true, r.log.Release(&v1alpha1.Wake{Now: true})
	}
	input := r.input()
	action := agent.Next(r.state, input)
	if runsAhead(action) && r.log.Overdue() {
		return false, r.Barrier()
	}
	r.watch.Acting(action)
	r.calls, waits = r.watch.Within(calls), r.watch.Within(waits)
	if left := r.deadline().Sub(input.Now); left > 0 {
		var cancel context.CancelFunc
		waits, cancel = resilience.WithTimeout(waits, r.Clock, left)
		defer cancel()
	}

	wait, err := r.perform(waits, action)
	switch {
	case errors.Is(err, ErrPanic):
		return false, err
	case checkpoint.Refused(err):
		if err := r.Barrier(); err != nil {
			return false, err
		}
		// The journal has room, so it was a child, a Receipt or another task's journal. Only a person can mend that.
		wait = &journal.Waiting{
			Phase: v1alpha1.PhasePending, Reason: ReasonStorageRefused, Until: r.Clock.Now().Add(rereadAfter),
			Message: fmt.Sprintf("The task waits, because %v.", err),
		}
	case err != nil && (waits.Err() != nil || errors.Is(err, errInterrupted)):
		return false, nil
	case err != nil:
		logr.FromContextOrDiscard(waits).Error(err, "An API call failed; trying again")
		wait = &journal.Waiting{Reason: "APIError", Message: err.Error(), Until: r.Clock.Now().Add(apiPause)}
	case wait == nil:
		return false, nil
	}
	input.Now = r.Clock.Now()
	return r.wait(waits, r.state.Bound(*wait, input))
}

// runsAhead reports whether an action makes calls with no barrier of its own before them.
func runsAhead(action agent.Action) bool {
	switch action.(type) {
	case *agent.Consult, agent.Read:
		return true
	}
	return false
}

func (r *run) input() agent.Input {
	task, now := r.log.Task(), r.Clock.Now()
	if r.outdated.Swap(false) || r.plan == nil || r.plan.Problem != nil || task.Generation != r.task.Generation ||
		now.Sub(r.plannedAt) >= replanAfter {
		// Not the action's context: a plan that was cut short would look like a missing Secret.
		r.plan = r.Planner.Task(r.log.Context(), task, r.state.Started)
		now = r.Clock.Now()
		r.plannedAt = now
	}
	r.log.Locked(func() { r.task = task })
	return agent.Input{Plan: r.plan, Spec: &task.Spec, Task: r.identity(), JournalBytes: r.size.Load(), Now: now}
}

func (r *run) identity() expr.Task {
	return expr.Task{Name: r.task.Name, Namespace: r.task.Namespace, RunID: r.log.RunID()}
}

// deadline is zero if there is none, or if the task is already ending.
func (r *run) deadline() time.Time {
	if r.state.Ending != nil {
		return time.Time{}
	}
	return r.plan.Limits.Deadline
}

func (r *run) perform(ctx context.Context, action agent.Action) (*journal.Waiting, error) {
	if r.state.Started == nil && starts(action) {
		if current, wait, err := r.confirmPlan(ctx); !current {
			return wait, err
		}
	}
	switch a := action.(type) {
	case agent.Record:
		r.Append(a...)
		return nil, nil
	case agent.Wait:
		return a.Waiting, nil
	case *agent.Consult:
		return r.consult(ctx, a)
	case agent.Read:
		return r.read(ctx, a)
	case agent.Write:
		return r.executor().Advance(ctx, a.Order)
	case agent.Delegate:
		return r.delegate(ctx, a)
	case agent.Resume:
		return r.resume(ctx, a)
	case agent.Finish:
		r.cache(ctx, a.CacheKey, a.Output, r.plan.Models.StandIns)
		r.Append(a.Finished)
		return nil, nil
	}
	panic(fmt.Sprintf("unknown action %T", action))
}

// wait sleeps through a short wait, and parks the task for any other.
func (r *run) wait(ctx context.Context, wait *journal.Waiting) (parked bool, err error) {
	length := wait.Until.Sub(r.Clock.Now())
	if wait.Until.IsZero() || length > maxNap || wait.Phase != "" || len(wait.Wake.Breakers) > 0 {
		r.Append(wait)
		if len(wait.Wake.Breakers)+len(wait.Wake.Objects) == 0 {
			return true, r.log.Release(nil)
		}
		return true, r.log.Release(&wait.Wake)
	}
	shown := length >= minNap || len(r.state.Desk.Open()) > 0
	if shown {
		r.Append(wait)
		if len(r.state.Desk.Open()) > 0 {
			if err := r.Barrier(); err != nil {
				return false, err
			}
		}
	}
	r.idle(func() { _ = resilience.Sleep(ctx, r.Clock, length) }) // An interruption only ends the wait early.
	if shown {
		r.Append(&journal.Working{})
	}
	return false, nil
}
