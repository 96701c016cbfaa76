package agent

import (
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
)

// Input is all that a decision depends on beside the journal.
type Input struct {
	Plan *plan.Task
	Spec *v1alpha1.AgentTaskSpec
	// Task names the task for expressions and keys.
	Task         expr.Task
	JournalBytes int64
	Now          time.Time
}

type situation struct {
	*State
	Input
}

// rules are in order of precedence. Each returns nil if it has nothing to say.
var rules = []func(situation) Action{
	situation.noteTime,
	situation.noteAgent,
	situation.actOnAnswers,
	situation.awaitRestoreCheck,
	situation.concludeAnswered,
	situation.halt,
	situation.pause,
	situation.notify,
	situation.awaitPeople,
	situation.windDown,
	situation.finishWhatIsOpen,
	situation.start,
	situation.serveCalls,
	situation.reviewAnswer,
	situation.watchModel,
}

// Next returns what an unfinished task does now.
func Next(state *State, input Input) Action {
	s := situation{state, input}
	for _, rule := range rules {
		if action := rule(s); action != nil {
			return action
		}
	}
	return s.generate()
}

// Bound shortens a wait to the next moment at which time alone changes what the task does. An edit of the task's
// Agent ends any wait too, since it may be a suspension or the end of one.
func (s *State) Bound(wait journal.Waiting, input Input) *journal.Waiting {
	for _, o := range input.Plan.Sources {
		if ref := input.Spec.AgentRef; ref != nil && o.Kind == "Agent" && o.Name == ref.Name && !slices.Contains(wait.Wake.Objects, o) {
			wait.Wake.Objects = append(slices.Clip(wait.Wake.Objects), o)
		}
	}
	var moments []time.Time
	if s.Ending == nil {
		moments = append(moments, input.Plan.Limits.Deadline)
	}
	for _, q := range s.Desk.Open() {
		moments = append(moments, q.Lapses, s.noticeWake(q, wait, input))
	}
	for _, moment := range moments {
		if moment.After(input.Now) && (wait.Until.IsZero() || moment.Before(wait.Until)) {
			wait.Until = moment
		}
	}
	return &wait
}

// noteTime records what has settled or expired, and the decisions that have come in.
func (s situation) noteTime() Action {
	if facts := append(s.Ledger.Settle(s.Now), s.Desk.Hear(s.Spec.Decisions, s.Now)...); len(facts) > 0 {
		return Record(facts)
	}
	return nil
}

// noteAgent records its Agent's suspend, whatever else holds the task. A deletion does not lift it.
func (s situation) noteAgent() Action {
	if suspended := s.Plan.Suspended || (s.heldByAgent && s.Plan.AgentGone); suspended != s.heldByAgent {
		return Record{&journal.AgentSwitched{Suspended: suspended}}
	}
	return nil
}

// concludeAnswered closes a write that its server has answered, whatever else holds the task: others may wait for its Receipt.
func (s situation) concludeAnswered() Action {
	if r := s.Ledger.Unfinished(); r != nil && s.restored == nil && (r.Reply != nil || r.Conclusion != nil) {
		return Write{effect.Order{Job: r.Job}}
	}
	return nil
}

// halt stops a task that is cancelled, out of time, or left with a write that nobody can account for.
func (s situation) halt() Action {
	switch unresolved := s.Ledger.Unresolved(); {
	case s.Ending != nil:
		return nil
	case s.Spec.Cancel:
		return s.end(v1alpha1.PhaseCancelled, ReasonCancelled, "The task was cancelled.")
	case unresolved != nil:
		return s.fail(ReasonOutcomeUnknown, "")
	}
	return s.timeLimit()
}

// pause holds a suspended task. A cancel goes through all the same.
func (s situation) pause() Action {
	var reason, message string
	switch {
	case s.Spec.Cancel:
		return nil
	case s.Spec.Suspend:
		reason, message = "Suspended", "spec.suspend is set."
	case s.heldByAgent && s.Plan.AgentGone:
		// Whoever stops an Agent and then deletes it does not mean its tasks to go on.
		reason, message = ReasonAgentDeleted, "The task's Agent was deleted while it was suspended. Apply it again, or cancel the task."
	case s.heldByAgent:
		reason, message = ReasonAgentSuspended, "The task's Agent is suspended."
	default:
		return nil
	}
	wait := &journal.Waiting{Phase: v1alpha1.PhaseSuspended, Reason: reason, Message: message}
	if s.child != nil {
		return s.delegate(wait)
	}
	return Wait{wait}
}

// finishWhatIsOpen sees a write or a child through. That takes nothing but what the journal froze.
func (s situation) finishWhatIsOpen() Action {
	if s.child != nil {
		return s.delegate(nil)
	}
	if r := s.Ledger.Unfinished(); r != nil {
		return Write{effect.Order{
			Job:       r.Job,
			Halting:   s.Ending != nil && r.Job.Purpose == journal.ForModel,
			Fallbacks: s.fallbacks(r.Job.ID),
		}}
	}
	return nil
}

func (s situation) start() Action {
	switch {
	case s.Plan.Problem != nil:
		return Wait{s.Plan.Problem.Wait(s.Plan.Sources)}
	case s.Started != nil:
		return nil
	case s.Spec.ResumeFrom != nil:
		return Resume{s}
	}
	return Record{new(s.Plan.Start)}
}

func (s situation) scope() expr.Scope { return s.Scope(s.Task) }

func (s situation) fail(reason, format string, args ...any) Action {
	return s.end(v1alpha1.PhaseFailed, reason, fmt.Sprintf(format, args...))
}

func (s situation) end(phase v1alpha1.Phase, reason, message string) Action {
	return Record(s.End(phase, reason, message))
}

// End returns the facts that begin the end of a task. Only the questions about an open write outlast it.
func (s *State) End(phase v1alpha1.Phase, reason, message string) []journal.Fact {
	facts := []journal.Fact{&journal.Ending{Phase: phase, Reason: reason, Message: message}}
	open := s.Ledger.Unfinished()
	for _, q := range s.Desk.Live() {
		if open == nil || q.Subject.Op != open.Job.ID {
			facts = append(facts, &journal.Closed{ID: q.ID})
		}
	}
	return facts
}
