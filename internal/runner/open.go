package runner

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/status"
)

// The reasons of a task whose journal cannot be read or saved.
const (
	ReasonJournalDamaged = "JournalDamaged"
	ReasonNewerFormat    = "UnknownJournalFormat"
	ReasonStorageRefused = "StorageRefused"
)

const (
	// maxCrashes is how many crashes without progress fail a task, if it ran alone before the last.
	maxCrashes = 3
	// veleroLabel is on every object that Velero restores, which gets its status back only in a second request.
	veleroLabel = "velero.io/restore-name"

	storagePatience = time.Hour
	storagePause    = 3 * time.Second
	rereadAfter     = 15 * time.Second
)

// open loads the journal and notes the claim in it. If it cannot, it says why in status and releases the task.
func (r *run) open() (opened bool, err error) {
	claim := r.assignment.Claim
	poisoned := claim.Takeover() && claim.Crashes() >= maxCrashes && claim.Task.Status.Checkpoint.Alone
	crashLoop := fmt.Sprintf("The operator crashed %d times on this task, the last while it ran nothing else.", claim.Crashes())
	if poisoned && claim.Crashes() > maxCrashes+1 {
		return false, r.abandon(agent.ReasonCrashLoop, crashLoop+" Nothing was undone.")
	}

	foreign, err := r.log.Open(r)
	switch {
	case errors.Is(err, checkpoint.ErrCorrupt):
		return false, r.abandon(ReasonJournalDamaged, fmt.Sprintf("The task cannot go on, and nothing was undone: %v.", err))
	case errors.Is(err, journal.ErrNewer):
		return false, cmp.Or(r.report(true, status.Stage{
			Phase: v1alpha1.PhasePending, Reason: ReasonNewerFormat, Stalled: true,
			Message: fmt.Sprintf("Upgrade the operator to go on: %v.", err),
		}), err)
	case errors.Is(err, checkpoint.ErrRefused):
		// This wait has no bound, since a task cannot end safely without knowing what it has written.
		return false, r.report(true, status.Stage{
			Phase: v1alpha1.PhasePending, Reason: ReasonStorageRefused, Until: r.Clock.Now().Add(rereadAfter),
			Message: fmt.Sprintf("The task can neither go on nor end until its journal can be read: %v.", err),
		})
	case err != nil:
		return false, err
	case poisoned && r.state.Ending != nil:
		return false, r.abandon(agent.ReasonCrashLoop, crashLoop+" Not all of its writes were undone.")
	}

	r.stopwatch.last = r.Clock.Now()
	facts := []journal.Fact{&journal.Claimed{Owner: claim.Owner, Takeover: claim.Takeover()}}
	if how := r.restoredHow(foreign); how != "" && r.state.Finished == nil {
		facts = append(facts, &journal.Restored{How: how})
	} else if poisoned {
		facts = append(facts, r.state.End(v1alpha1.PhaseFailed, agent.ReasonCrashLoop, crashLoop)...)
	}
	r.Append(facts...)
	if len(facts) > 1 {
		r.log.Hasten()
	}
	return true, nil
}

// restoredHow says what shows that the journal may be behind the world, or returns "".
func (r *run) restoredHow(foreign bool) string {
	_, velero := r.task.Labels[veleroLabel]
	switch at := r.assignment.RestoredAt; {
	case foreign:
		return "its checkpoint was written for another object"
	case velero && r.log.Size() == 0:
		return "by Velero, without its checkpoint"
	case !at.IsZero() && r.restoredAt.Before(at.Truncate(time.Millisecond)) && r.mayWrite():
		return "the cluster's state was rolled back"
	}
	return ""
}

func (r *run) mayWrite() bool {
	planned := r.Planner.Task(r.log.Context(), r.task, r.state.Started)
	return planned.Problem != nil || planned.Tools.Writes() || planned.Models.StandIns.Delegate() || len(r.state.Ledger.Records) > 0
}

func (r *run) abandon(reason, message string) error {
	return r.report(true, status.Stage{Phase: v1alpha1.PhaseFailed, Reason: reason, Message: message})
}

func (r *run) report(release bool, stage status.Stage) error {
	logr.FromContextOrDiscard(r.log.Context()).Error(nil, stage.Message, "reason", stage.Reason)
	return r.log.Report(release, func(stored *v1alpha1.AgentTaskStatus) {
		status.Set(stored, stage, r.task.Generation, r.Clock.Now())
	})
}

// awaitStorage holds a task whose checkpoint is refused, and says so. It keeps what it has not saved for as long as
// it is worth hoping that someone makes room.
func (r *run) awaitStorage(refusal error) (abandoned bool, err error) {
	r.noteProgress() // The task is not to blame if this process stops while it waits.
	until := r.Clock.Now().Add(storagePatience)
	message := fmt.Sprintf("The task waits, because %v.", refusal)
	err = r.report(false, status.Stage{Phase: v1alpha1.PhaseWaiting, Reason: ReasonStorageRefused, Message: message, Until: until})
	if err != nil && !errors.Is(err, checkpoint.ErrRefused) {
		return false, err
	}
	for r.Clock.Now().Before(until) {
		r.idle(func() { err = resilience.Sleep(r.log.Context(), r.Clock, storagePause) })
		if err != nil {
			return false, err
		}
		if r.state.Finished != nil {
			err = r.log.Release(nil)
		} else {
			err = r.Barrier()
		}
		if !errors.Is(err, checkpoint.ErrRefused) {
			return r.state.Finished != nil, err
		}
		if r.signals.mustYield() {
			return false, err // Others wait for this run to end, so it ends as in a crash.
		}
	}
	return true, r.abandon(ReasonStorageRefused, fmt.Sprintf("The task gave up after %s, and nothing was undone: %v.", storagePatience, refusal))
}
