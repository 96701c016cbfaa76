package effect

import (
	"context"
	"fmt"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
)

const (
	// holderPatience is how long a claim may be open in an unfinished task before its waiters tell a person.
	holderPatience = 10 * time.Minute
	// A waiter looks again after a quarter of the claim's age, within these bounds.
	minHolderPoll = 50 * time.Millisecond
	maxHolderPoll = 30 * time.Second
)

// meetHolder deals with a Receipt whose outcome is open.
func (a *admission) meetHolder(ctx context.Context, receipt *v1alpha1.Receipt) (bool, error) {
	if a.holds(receipt) {
		switch state, earlier := a.Ledger.claimOn(receipt); {
		case earlier != nil:
			return a.askAboutHolder(ctx, receipt, "this task's earlier call under it may have had partial effect")
		case state == "":
			return a.settleAbandoned(ctx, receipt, "this task may have used it before it was restored")
		}
		// We claimed it and crashed before the barrier, so nothing was sent.
		return a.willClaim(receipt, receipt.Spec.Round)
	}
	if receipt.Spec.Holder == nil {
		return a.settleAbandoned(ctx, receipt, "it names no holder")
	}
	name := receipt.Spec.Holder.Name
	holder, err := a.Receipts.Holder(ctx, *receipt.Spec.Holder)
	switch {
	case err != nil:
		return false, err
	case holder.Running:
		a.awaitHolder(receipt)
		return false, nil
	case holder.Ledger == nil:
		return a.settleAbandoned(ctx, receipt, fmt.Sprintf("the task %s that held it is gone", name))
	}
	unsure := fmt.Sprintf("the task %s finished without knowing the outcome", name)
	state, record := holder.Ledger.claimOn(receipt)
	switch {
	case state == "" && holder.Ledger.MayBeSending():
		return a.settleAbandoned(ctx, receipt, unsure)
	case state == "":
		return a.askAboutHolder(ctx, receipt, unsure)
	case record != nil:
		describe(receipt, record)
	}
	return false, a.put(ctx, receipt, state, a.Call.Recipe)
}

// awaitHolder never takes the key, whatever a person has seen on the server: a task that has not finished may yet send.
func (a *admission) awaitHolder(receipt *v1alpha1.Receipt) {
	now, name := a.Clock.Now(), receipt.Spec.Holder.Name
	age := now.Sub(receipt.Spec.RecordedAt.Time)
	if q := a.Desk.Find(a.Job.ID, topicSlowHolder); age >= holderPatience && (q == nil || !now.Before(q.Lapses)) {
		if q != nil {
			a.Journal.Append(&journal.Closed{ID: q.ID})
		}
		a.ask(slowHolderQuestion(a.Order, name))
		return
	}
	a.wait = &journal.Waiting{
		Reason:  "KeyClaimed",
		Message: fmt.Sprintf("The task %s holds the business key of the call of %s.", name, a.Call.Recipe.Name),
		Until:   now.Add(min(max(age/4, minHolderPoll), maxHolderPoll)),
	}
}

// settleAbandoned asks a person only when the holder's last attempt has had time to land, or they would find nothing
// and have it sent again.
func (a *admission) settleAbandoned(ctx context.Context, receipt *v1alpha1.Receipt, why string) (bool, error) {
	now, recipe := a.Clock.Now(), a.Call.Recipe
	switch settles, started := Abandon(receipt, now, recipe.Timeout+recipe.Settle); {
	case started:
		return false, a.Receipts.Put(ctx, receipt)
	case now.Before(settles):
		a.wait = settlingWait(recipe, settles)
		return false, nil
	}
	return a.askAboutHolder(ctx, receipt, why)
}

// askAboutHolder asks a person, or acts on the answer. An answer holds only for the Receipt that it was given about.
func (a *admission) askAboutHolder(ctx context.Context, receipt *v1alpha1.Receipt, why string) (bool, error) {
	question := holderQuestion(a.Order, receipt, why)
	switch q := a.Desk.Find(a.Job.ID, question.Subject.Topic); {
	case q.Is(journal.Resend) && receipt.Spec.State == v1alpha1.ReceiptUndoing:
		// Under the old key, the server would only replay the write that has been undone.
		return a.willClaim(receipt, receipt.Spec.Round+1)
	case q.Is(journal.Resend):
		return a.willClaim(receipt, receipt.Spec.Round)
	case q.Is(journal.MarkDone):
		if len(q.Answer.Result) > 0 || receipt.Spec.State != v1alpha1.ReceiptUndoing {
			receipt.Spec.Result = text.Prefix(string(q.Answer.Result), MaxReceiptResult)
		}
		// The holder may come back from a backup, and must then see that we rely on its write.
		receipt.Spec.Undoable = a.Call.Recipe.Compensate != nil
		return false, a.put(ctx, receipt, v1alpha1.ReceiptApplied, a.Call.Recipe)
	}
	a.ask(question)
	return false, nil
}
