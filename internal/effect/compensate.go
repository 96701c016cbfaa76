package effect

import (
	"context"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

// OwedUndo reports whether the write stands, declares a compensation and is this task's to undo.
func (r *Record) OwedUndo() bool {
	return r.Job.Purpose == journal.ForModel && r.Stands() && r.Recipe.Compensate != nil && !r.foreign
}

// MayBeUndone reports whether the write stood when it was inherited, and is another task's to undo.
func (r *Record) MayBeUndone() bool { return r.Stands() && r.Recipe.Compensate != nil && r.foreign }

// NextToUndo returns the newest write that is owed an undo, and that no person has left standing.
func (l *Ledger) NextToUndo() *Record {
	for _, r := range slices.Backward(l.Records) {
		if r.OwedUndo() && !r.LeftStanding {
			return r
		}
	}
	return nil
}

// LeaveAll gives up on every undo that is owed, for the task's heirs too.
func (l *Ledger) LeaveAll() []journal.Fact {
	var facts []journal.Fact
	for _, r := range l.Records {
		if r.OwedUndo() && !r.LeftStanding {
			facts = append(facts, &journal.LeftStanding{Job: r.Job.ID})
		}
	}
	return facts
}

// UndoOrder is the write that undoes r. Each try that a person asks for is a job, and has a key, of its own.
func (r *Record) UndoOrder(task expr.Scope) Order {
	recipe, args := r.Recipe.Compensate.Tool, r.Conclusion.Undo
	return Order{
		Job: journal.Job{
			ID: r.undoJob(), Purpose: journal.ForUndo, Step: r.Job.Step, Tool: recipe.Name, Args: args, Undoes: r.Job.ID,
		},
		Call: toolcall.Call{Recipe: recipe, Args: args, Task: r.scopeIn(task)},
	}
}

func (r *Record) undoJob() journal.Op {
	return journal.Op(fmt.Sprintf("%s/undo-%d", r.Job.ID, r.undoTries+1))
}

// UndoFailure says why the present try at undoing r has failed, or returns "" if it has not.
func (l *Ledger) UndoFailure(r *Record) string {
	if r.Conclusion.UndoError != "" {
		return r.Conclusion.UndoError
	}
	if waiver := l.waivers[r.undoJob()]; waiver != nil {
		return waiver.Why
	}
	undo := l.byJob[r.undoJob()]
	switch {
	case undo == nil || undo.Conclusion == nil:
		return ""
	case undo.Fault != nil:
		return undo.Fault.Error()
	}
	return "it was not applied"
}

// UndoDeclined reports whether a person has already said that r is to stand.
func (l *Ledger) UndoDeclined(r *Record) bool {
	waiver, undo := l.waivers[r.undoJob()], l.byJob[r.undoJob()]
	return (waiver != nil && waiver.Ground == journal.Declined) ||
		(undo != nil && undo.Conclusion != nil && undo.Conclusion.Basis == journal.ByPerson)
}

// mayUndo marks the Receipt of the write that a job undoes, unless another task relies on it and nobody has agreed.
func (a *admission) mayUndo(ctx context.Context) (bool, error) {
	original := a.Ledger.Record(a.Job.Undoes)
	if original == nil || original.Claim == nil {
		return true, nil
	}
	// Only the owner of a task that is durably ending may take the result away from others.
	if err := a.Journal.Barrier(); err != nil {
		return false, err
	}
	receipt, err := a.Receipts.Get(ctx, original.Claim.Receipt)
	if receipt == nil {
		return err == nil, err
	}
	// A task that has taken the key since has sent it too, so the server may know only one write for both.
	passedOn := a.passedOn(receipt, original.Claim)
	sameRound := receipt.Spec.Round == original.Claim.Round
	if a.Ledger.restored && passedOn && (!sameRound || receipt.Spec.State == v1alpha1.ReceiptReleased) {
		return a.notUndoneYet(original)
	}
	if !sameRound {
		return true, nil
	}
	if receipt.Spec.Replayed || passedOn {
		if allowed, err := a.allowed(replayedQuestion(a.Order, original)); !allowed {
			return false, err
		}
	}
	if passedOn && (!a.Ledger.restored || receipt.Spec.State != v1alpha1.ReceiptApplied) {
		return true, nil // The Receipt speaks of the other task's attempt.
	}
	receipt.Spec.Holder = a.holder()
	if err := a.put(ctx, receipt, v1alpha1.ReceiptUndoing, original.Recipe); err != nil {
		return false, err
	}
	a.undoing = &journal.Filed{Job: original.Job.ID, State: v1alpha1.ReceiptUndoing}
	return true, nil
}

// notUndoneYet asks a person about a write whose key another task has given up, perhaps by undoing that very write.
func (a *admission) notUndoneYet(original *Record) (bool, error) {
	question := givenUpQuestion(a.Order, original)
	switch q := a.Desk.Find(a.Job.ID, question.Subject.Topic); {
	case q.Is(journal.Resend):
		return true, nil
	case q.Is(journal.MarkDone):
		return a.waive(journal.AlreadyDone, "", q.Verdict())
	}
	a.ask(question)
	return false, nil
}
