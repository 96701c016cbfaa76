package effect

import (
	"fmt"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

// The topics on which a job may need a person.
const (
	TopicApproval    = "approval"
	topicRepeat      = "repeat"
	topicHolder      = "holder"
	topicSlowHolder  = "slow-holder"
	topicReplayed    = "replayed"
	topicGivenUp     = "givenUp"
	topicDestination = "destination"
	topicOutcome     = "outcome"
	topicLastWord    = "last-word"
	topicExhausted   = "exhausted"
)

var (
	yesOrNo        = []journal.Choice{journal.Approve, journal.Deny}
	goOnOrNot      = []journal.Choice{journal.Continue, journal.Abort}
	outcomeChoices = []journal.Choice{journal.Resend, journal.MarkDone, journal.Abort}
)

func about(job journal.Op, call toolcall.Call, topic string, reason journal.Reason, choices []journal.Choice, summary string) journal.Asked {
	return journal.Asked{
		Subject: journal.Subject{Op: job, Topic: topic},
		Reason:  reason, Summary: summary, Tool: call.Recipe.Name, Args: call.Args, Choices: choices,
	}
}

// Approval returns the question that must be answered before a call, if there is one.
func (l *Ledger) Approval(job journal.Op, call toolcall.Call) (journal.Asked, bool) {
	var why string
	switch {
	case call.NeedsApproval():
		why = "needs approval"
	case l.needsApproval && call.Recipe.Effect != journal.Read:
		why = "needs approval, because another task has gone on from the work that this one resumes"
	default:
		return journal.Asked{}, false
	}
	summary := fmt.Sprintf("The call of %s %s. Approve sends it; Deny does not.", call.Recipe.Name, why)
	return about(job, call, TopicApproval, journal.Approval, yesOrNo, summary), true
}

func repeatQuestion(order Order, why string) journal.Asked {
	summary := fmt.Sprintf("The call of %s may be a repeat: %s. Approve sends it as a new operation; Deny does not.",
		order.Call.Recipe.Name, why)
	return about(order.Job.ID, order.Call, topicRepeat, journal.Repeat, yesOrNo, summary)
}

func holderQuestion(order Order, receipt *v1alpha1.Receipt, why string) journal.Asked {
	check := "took effect"
	if receipt.Spec.State == v1alpha1.ReceiptUndoing {
		check = "still stands, as it was being undone"
	}
	summary := fmt.Sprintf("The business key of this call of %s is claimed in Receipt %s, and %s. Check whether that "+
		"write %s. Resend takes the key and sends this call; MarkDone records it as done; Abort fails the task.",
		order.Call.Recipe.Name, receipt.Name, why, check)
	topic := topicHolder + "/" + receipt.ResourceVersion
	return about(order.Job.ID, order.Call, topic, journal.OutcomeUnknown, outcomeChoices, summary)
}

func slowHolderQuestion(order Order, holder string) journal.Asked {
	summary := fmt.Sprintf("The task %s has held the business key of this call of %s for over %s. See to that task, or "+
		"cancel it. Continue waits for it again; Abort fails this task.", holder, order.Call.Recipe.Name, holderPatience)
	return about(order.Job.ID, order.Call, topicSlowHolder, journal.Exhausted, goOnOrNot, summary)
}

func replayedQuestion(order Order, original *Record) journal.Asked {
	summary := fmt.Sprintf("The task is undoing its call of %s, but another task has relied on the result. "+
		"Approve undoes it with %s all the same; Deny leaves it.", original.Recipe.Name, order.Call.Recipe.Name)
	return about(order.Job.ID, order.Call, topicReplayed, journal.CompensationFailed, yesOrNo, summary)
}

func givenUpQuestion(order Order, original *Record) journal.Asked {
	summary := fmt.Sprintf("The task is undoing its call of %s, but another task has since given up the same key and may have "+
		"undone the write. Check with its server. Resend undoes it with %s; MarkDone records it as undone; Abort leaves it.",
		original.Recipe.Name, order.Call.Recipe.Name)
	return about(order.Job.ID, order.Call, topicGivenUp, journal.CompensationFailed, outcomeChoices, summary)
}

func (x *Executor) aboutRecord(r *Record, topic string, reason journal.Reason, choices []journal.Choice, format string) journal.Asked {
	question := about(r.Job.ID, x.callOf(r), topic, reason, choices, fmt.Sprintf(format, r.Recipe.Name))
	question.Tried = r.tried()
	if r.Fault != nil {
		question.Fault = r.Fault.Error()
	} else if r.uncertain {
		question.Fault = "the operator stopped while the call was in flight"
	}
	return question
}

func (x *Executor) outcomeQuestion(r *Record) journal.Asked {
	return x.aboutRecord(r, topicOutcome, journal.OutcomeUnknown, outcomeChoices,
		"The call of %s may or may not have taken effect. Check with its server. "+
			"Resend sends it once more; MarkDone records it as done; Abort fails the task.")
}

func (x *Executor) lastWordQuestion(r *Record) journal.Asked {
	return x.aboutRecord(r, topicLastWord, journal.OutcomeUnknown,
		[]journal.Choice{journal.MarkDone, journal.Deny, journal.Abort},
		"The task is ending, and its call of %s may or may not have taken effect. Check with its server. "+
			"MarkDone records that it did; Deny, that it did not; Abort ends the task without undoing anything.")
}

func (x *Executor) destinationQuestion(r *Record) journal.Asked {
	return x.aboutRecord(r, topicDestination, journal.Approval, yesOrNo,
		"The Provider's address has changed since the call of %s was fixed. "+
			"Approve sends it to the new address; Deny does not.")
}

func (x *Executor) exhaustedQuestion(r *Record, last *fault.Fault) journal.Asked {
	question := x.aboutRecord(r, topicExhausted, journal.Exhausted, goOnOrNot,
		"The call of %s has not gone through, and nothing was applied. Continue tries again; Abort fails the task.")
	question.Fault = last.Error()
	return question
}
