package agent

import (
	"fmt"
	"strings"

	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/journal"
)

const topicUndo = "undo"

// windDown takes a task that is ending through its open write and its compensations, newest first.
func (s situation) windDown() Action {
	if s.Ending == nil {
		return nil
	}
	if action := s.finishWhatIsOpen(); action != nil {
		return action
	}
	if r := s.Ledger.Unresolved(); r != nil {
		return s.finishAs(ReasonOutcomeUnknown, fmt.Sprintf(
			"The call of %s with the key %s may or may not have taken effect, so no more was undone.", r.Recipe.Name, r.Key))
	}
	if r := s.Ledger.NextToUndo(); r != nil {
		return s.undo(r)
	}
	return s.finishUndoing()
}

func (s situation) undo(r *effect.Record) Action {
	order := r.UndoOrder(s.scope())
	failure, q := s.Ledger.UndoFailure(r), s.Desk.Find(r.Job.ID, topicUndo)
	then := func(fact journal.Fact) Action { return Record(append(s.Desk.Close(r.Job.ID), fact)) }
	switch {
	case failure == "":
		return Write{order}
	case s.Ledger.UndoDeclined(r), q.Is(journal.Continue):
		return then(&journal.LeftStanding{Job: r.Job.ID})
	case q.Is(journal.Resend):
		return then(&journal.Renewed{Op: r.Job.ID})
	case q.Is(journal.MarkDone):
		return then(&journal.Waived{Job: order.Job, Ground: journal.AlreadyDone, Why: q.Verdict()})
	case q.Is(journal.Abort):
		return Record(append(s.Desk.Close(r.Job.ID), s.Ledger.LeaveAll()...))
	case q.Is(journal.Expired):
		return s.finishUndoing()
	case q.Open():
		return Wait{s.Desk.Wait()}
	}
	choices, resend := []journal.Choice{journal.Resend, journal.MarkDone, journal.Continue, journal.Abort}, "Resend tries again; "
	if r.Conclusion.UndoError != "" {
		choices, resend = choices[1:], ""
	}
	return s.ask(journal.Asked{
		Subject: journal.Subject{Op: r.Job.ID, Topic: topicUndo}, Reason: journal.CompensationFailed, Choices: choices,
		Summary: fmt.Sprintf("The call of %s with the key %s could not be undone. %sMarkDone records that you undid it; "+
			"Continue leaves it and undoes the earlier writes; Abort leaves them all.", r.Recipe.Name, r.Key, resend),
		Tool: order.Job.Tool, Args: order.Job.Args, Fault: failure,
	})
}

func (s situation) finishUndoing() Action {
	var undone int
	var standing []string
	for _, r := range s.Ledger.Records {
		if r.Undone && s.Ledger.Done(r.UndoOrder(s.scope()).Job.ID) {
			undone++
		} else if r.OwedUndo() {
			standing = append(standing, r.Recipe.Name)
		}
	}
	switch {
	case len(standing) > 0:
		return s.finishAs(ReasonCompensationFailed, "These writes were not undone: "+strings.Join(standing, ", ")+".")
	case s.lostWrites:
		return s.finishAs(ReasonOutcomeUnknown, "A child that was lost may have made writes, and those were not undone.")
	case undone > 0:
		return s.finishAs(s.Ending.Reason, fmt.Sprintf("Writes undone: %d.", undone))
	}
	return s.finishAs(s.Ending.Reason, "")
}

func (s situation) finishAs(reason, more string) Action {
	return Finish{Finished: &journal.Finished{
		Phase: s.Ending.Phase, Reason: reason, Message: strings.TrimSpace(s.Ending.Message + " " + more),
	}}
}
