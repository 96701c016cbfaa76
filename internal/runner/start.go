package runner

import (
	"context"

	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
)

// maxStalePlans is how many plans in a row may be out of date before the task says so and slows down.
const maxStalePlans = 10

// starts reports whether an action fixes the task's Agent and prompt.
func starts(action agent.Action) (is bool) {
	switch a := action.(type) {
	case agent.Record:
		_, is = a[0].(*journal.Started)
	case agent.Resume:
		is = true
	}
	return is
}

// confirmPlan reports whether the plan has every edit that was made before the task was created. If not, the next step
// makes a new one.
func (r *run) confirmPlan(ctx context.Context) (current bool, wait *journal.Waiting, err error) {
	if len(r.plan.Sources) == 0 {
		return true, nil, nil
	}
	since := r.assignment.since
	if r.stalePlans > 0 {
		since = r.plannedAt // It may be the shared read that is the older.
	}
	r.idle(func() { current, err = r.Planner.Current(ctx, r.task.Namespace, r.plan, since) })
	if current {
		return true, nil, nil
	}
	r.outdated.Store(true)
	if r.stalePlans++; r.stalePlans%maxStalePlans == 0 {
		wait = &journal.Waiting{
			Reason: "CacheBehind", Until: r.Clock.Now().Add(apiPause),
			Message: "The operator's watch has not caught up with the latest edit of an Agent or a Tool that the task uses.",
		}
	}
	return false, wait, err
}
