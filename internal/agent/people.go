package agent

import (
	"fmt"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/escalation"
	"holdfast.dev/holdfast/internal/journal"
)

func (s situation) ask(questions ...journal.Asked) Action {
	var facts Record
	for _, question := range questions {
		facts = append(facts, s.Desk.Ask(question, s.Now, s.Plan.Escalation.Timeout))
	}
	return facts
}

// askToGoOn holds the whole task on a question. If the answer is Abort, the task fails with the given reason.
func (s situation) askToGoOn(failsWith string, question journal.Asked) Action {
	if s.Desk.Find("", failsWith) != nil {
		return nil
	}
	question.Subject, question.Choices = journal.Subject{Topic: failsWith}, []journal.Choice{journal.Continue, journal.Abort}
	return s.ask(question)
}

// actOnAnswers goes on after a Continue, and fails the task after an Abort or silence. Other answers are for the call
// that asked.
func (s situation) actOnAnswers() Action {
	for _, q := range s.Desk.Live() {
		wholeTask := q.Subject.Op == ""
		switch {
		case q.Is(journal.Continue) && s.restored != nil && q.Reason != journal.WasRestored:
			// Going on would pass for the answer about the restore.
		case wholeTask && q.Is(journal.Continue):
			facts := Record{&journal.Closed{ID: q.ID}, &journal.Renewed{}}
			if q.Answer.Message != "" && q.Reason == journal.Loop {
				facts = append(facts, &journal.Told{Topic: journal.FromPerson, Text: "[A person says] " + q.Answer.Message})
			}
			return facts
		case !q.Is(journal.Abort, journal.Expired), q.Reason == journal.Approval:
		case q.Reason == journal.WasRestored:
			return s.abandonRestored(v1alpha1.PhaseFailed, q.Verdict())
		case s.Ending != nil:
		case wholeTask:
			return s.fail(q.Subject.Topic, "%s", unanswered(q))
		default:
			return s.fail(string(q.Reason), "%s", unanswered(q))
		}
	}
	return nil
}

func unanswered(q *escalation.Question) string {
	return fmt.Sprintf("Asked %q, %s.", q.Summary, q.Verdict())
}

// awaitRestoreCheck lets nothing happen on a journal that the world may have outrun, not even an undo.
func (s situation) awaitRestoreCheck() Action {
	switch {
	case s.restored == nil:
		return nil
	case s.Spec.Cancel && s.Ending == nil:
		return s.abandonRestored(v1alpha1.PhaseCancelled, "it was cancelled")
	}
	return s.askToGoOn(ReasonRestored, journal.Asked{
		Reason: journal.WasRestored,
		Summary: fmt.Sprintf("The task was restored (%s), so it may have made writes that its journal does not show. "+
			"Check with its tools' servers. Continue goes on from the journal; Abort ends it without undoing anything.",
			s.restored.How),
	})
}

func (s situation) abandonRestored(phase v1alpha1.Phase, why string) Action {
	message := fmt.Sprintf("The task was restored from a backup, and %s. It has undone nothing.", why)
	switch {
	case s.child != nil && s.Spec.Cancel:
		stop := s.delegate(nil)
		stop.Cancel = true
		return stop
	case s.child != nil:
		// A cancel could make the child undo its writes, which an Abort promises not to.
		message += fmt.Sprintf(" Its child %s is left as it is.", s.child.Child)
	}
	return Finish{Finished: &journal.Finished{Phase: phase, Reason: ReasonRestored, Message: message}}
}

func (s situation) awaitPeople() Action {
	if s.Desk.Blocks("") {
		return Wait{s.Desk.Wait()}
	}
	return nil
}
