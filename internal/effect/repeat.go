package effect

import (
	"context"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/internal/journal"
)

// noRepeat meets a model that asks again for a write that is done. See "Repeats" in docs/side-effects.md.
func (a *admission) noRepeat(context.Context) (bool, error) {
	recipe := a.Call.Recipe
	if a.Job.Purpose != journal.ForModel || a.StandIn || recipe.Repeat == journal.Run {
		return true, nil
	}
	earlier := a.Ledger.Standing(a.Job)
	switch {
	case earlier == nil && a.Ledger.rewoundPast(a.Job.Tool):
		return a.newOperation(fmt.Sprintf("the task was rewound past a call of %s with other arguments", a.Job.Tool))
	case earlier == nil:
		return true, nil
	case earlier.Claim != nil && earlier.Inherited:
		return true, nil // Its Receipt decides, and learns that one more task relies on it.
	case earlier.MayBeUndone():
		a.fork = true
		return a.newOperation("an earlier task made the same call, and another may have undone it since")
	case earlier.differsUnder(earlier.scopeIn(a.Task), a.Task.Task.Input.JSON, a.Task.Prompt):
		return a.newOperation("an earlier task made the same call, but its prompt or input made another request of it")
	case recipe.Repeat == journal.Replay && earlier.Claim == nil && !a.Ledger.Latest(earlier.Job.ID):
		a.fork = true
		return a.newOperation(fmt.Sprintf("step %d made the same call, and other writes came after it", earlier.Job.Step))
	case a.insists():
		a.fork = true
		return true, nil
	}
	return a.waive(journal.AlreadyDone, earlier.Result(), fmt.Sprintf("the same call was made at step %d", earlier.Job.Step))
}

func (a *admission) newOperation(why string) (bool, error) {
	return a.allowed(repeatQuestion(a.Order, why))
}

// insists reports whether the model has seen a replay of this call and may overrule it.
func (a *admission) insists() bool {
	step, replayed := a.Ledger.replayedAt[digestOf(a.Job)]
	return a.Call.Recipe.Repeat == journal.Confirm && replayed && step < a.Job.Step
}

// Standing returns the newest write that the model asked for in the same words and that still stands.
func (l *Ledger) Standing(job journal.Job) *Record {
	for _, r := range slices.Backward(l.byDigest[digestOf(job)]) {
		if r.Job.Purpose == journal.ForModel && r.Stands() {
			return r
		}
	}
	return nil
}

// Rewound returns the writes that stand, and that the model has not seen since a rewind.
func (l *Ledger) Rewound() []*Record {
	return slices.DeleteFunc(slices.Clone(l.rewound), func(r *Record) bool {
		_, seen := l.replayedAt[digestOf(r.Job)]
		return seen
	})
}

func (l *Ledger) rewoundPast(tool string) bool {
	return slices.ContainsFunc(l.Rewound(), func(r *Record) bool { return r.Job.Tool == tool })
}
