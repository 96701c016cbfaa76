package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/escalation"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/output"
	"holdfast.dev/holdfast/internal/transcript"
)

// State is all that a journal says. Its zero value is a task that has not started.
type State struct {
	Started  *journal.Started
	Ending   *journal.Ending
	Finished *journal.Finished
	// Waiting is set if the newest entry is a wait.
	Waiting *journal.Waiting

	Ledger effect.Ledger
	Desk   escalation.Desk

	// Steps, Usage and Retries include those of children, but not those of a task that this one resumes.
	Steps   int64
	Usage   journal.Usage
	Retries int64
	Active  time.Duration
	// ServedBy is the link behind the latest reply.
	ServedBy  string
	LastFault *journal.Faulted
	// Marks are the ways in which the task is degraded, and CacheAge the age of the oldest cached result in it.
	Marks    []journal.Mark
	CacheAge time.Duration

	history transcript.History
	// turns has one element a step. Only the last may be incomplete.
	turns []*turn
	// held are messages that must wait until the last turn has all its results.
	held []*transcript.Message
	// succeeded are the tools that have, by the name that the model sees.
	succeeded    map[string]bool
	invalidTurns int
	// Loops are looked for in the turns from loopFrom on; loopWarnedAt is how many there were at the warning.
	loopFrom, loopWarnedAt int
	recallable             bool

	draft    *draft
	ladder   output.Ladder
	troubles troubles

	child    *journal.Delegated
	childUID string
	children int
	// deeds are oldest first.
	deeds []deed
	// lostWrites says that a descendant may have made writes that no ledger shows.
	lostWrites bool

	resumer  bool
	restored *journal.Restored
	lostCall bool
	// heldByAgent lasts from the Agent's suspension until the task has seen it lifted.
	heldByAgent bool
}

// draft is an answer that has not been accepted or rejected.
type draft struct {
	text, link string
	// standIn is an answer that no model of this task gave, and fixed one that no model gave at all.
	standIn, fixed bool
	verdict        *journal.Judged
	// problems, if set, are waiting for the sanitizer.
	problems []string
}

// Fold rebuilds the state of a journal.
func Fold(entries []journal.Entry) (*State, error) {
	state := &State{}
	for i, entry := range entries {
		if err := state.Apply(entry); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return state, nil
}

// Apply folds one entry. It fails on one that cannot follow those before it.
func (s *State) Apply(entry journal.Entry) error {
	s.Active += entry.Active
	s.Waiting, _ = entry.Fact.(*journal.Waiting)
	s.Desk.Apply(entry)
	s.troubles.apply(entry.Fact)
	s.account(entry.Fact)
	s.applyLifecycle(entry.Fact)
	s.applyDelegation(entry.Fact)
	return errors.Join(s.Ledger.Apply(entry), s.applyConversation(entry.Fact), s.applyAnswer(entry.Fact))
}

func (s *State) applyLifecycle(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Claimed:
		s.lostCall = s.lostCall || (f.Takeover && s.Started != nil)
	case *journal.Restored:
		s.restored = f
	case *journal.Renewed:
		if f.Op == "" {
			s.restored, s.ladder, s.invalidTurns = nil, output.Ladder{}, 0
			s.loopFrom, s.loopWarnedAt = len(s.turns), 0
		}
	case *journal.AgentSwitched:
		s.heldByAgent = f.Suspended
	case *journal.Ending:
		s.Ending = f
	case *journal.Finished:
		s.Finished = f
	}
}

// account keeps the figures that limits and status are made of.
func (s *State) account(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Replied:
		s.Steps++
		s.ServedBy = f.Link
		s.charge(f.Served)
	case *journal.StoodIn:
		s.ServedBy, s.CacheAge = f.Link, max(s.CacheAge, f.Age)
		s.mark(f.Mark)
	case *journal.Returned:
		s.CacheAge = max(s.CacheAge, f.Age)
		s.mark(f.Marks...)
	case *journal.Compacted:
		s.charge(f.Served)
	case *journal.Judged:
		s.charge(f.Served)
	case *journal.Sanitized:
		s.charge(f.Served)
		s.mark(journal.Reformatted)
	case *journal.Faulted:
		s.LastFault = f
		s.Usage.Add(f.Usage)
		s.countRetry(f.Op, f.Retry)
	case *journal.Deferred:
		s.countRetry(f.Op, f.Retry)
	case *journal.Rejected:
		s.LastFault = &journal.Faulted{Fault: *rejection(f.Problems)}
	case *journal.Waived:
		if f.Job.Purpose == journal.ForNotice {
			s.LastFault = &journal.Faulted{Fault: *fault.New(fault.InvalidRequest, "no notification was sent: %s", f.Why)}
		}
	case *journal.Charged:
		s.Usage.Add(f.Usage)
		s.lostCall = false
	case *journal.Rejoined:
		s.Steps, s.Retries, s.Active = s.Steps+f.Steps, s.Retries+f.Retries, s.Active+f.Active
		s.Usage.Add(f.Usage)
		s.mark(f.Marks...)
	case *journal.Resumed:
		s.Steps, s.Usage = 0, journal.Usage{}
	}
}

func (s *State) charge(served journal.Served) {
	s.Usage.Add(served.Usage)
	if served.Level > 0 {
		s.mark(journal.Fallback)
	}
}

// countRetry leaves notices out, or a chat server that is down would use up the task's budget.
func (s *State) countRetry(op journal.Op, retry bool) {
	if r := s.Ledger.Record(op); retry && (r == nil || r.Job.Purpose != journal.ForNotice) {
		s.Retries++
	}
}

func (s *State) mark(marks ...journal.Mark) {
	for _, mark := range marks {
		if !slices.Contains(s.Marks, mark) {
			s.Marks = append(s.Marks, mark)
		}
	}
}

func (s *State) marked(marks ...journal.Mark) bool {
	return slices.ContainsFunc(marks, func(mark journal.Mark) bool { return slices.Contains(s.Marks, mark) })
}

func (s *State) answerFixed() bool { return s.draft != nil && s.draft.fixed }

var errNoDraft = errors.New("a verdict without an answer")

func (s *State) applyAnswer(fact journal.Fact) error {
	switch f := fact.(type) {
	case *journal.Replied:
		if s.draft = nil; len(f.Message.Calls) == 0 {
			s.draft = &draft{text: f.Message.Text, link: f.Link}
		}
	case *journal.StoodIn:
		s.draft = &draft{text: f.Text, link: f.Link, standIn: true, fixed: f.Fixed}
	case *journal.Resumed:
		s.draft = nil
	case *journal.Mended:
		if f.Remedy == journal.DropLink {
			s.ladder = output.Ladder{}
		}
	case *journal.Judged:
		if s.draft == nil {
			return errNoDraft
		}
		s.draft.verdict = f
	case *journal.Sanitized:
		if s.draft == nil {
			return errNoDraft
		}
		s.draft = &draft{text: f.Text, link: s.draft.link}
	case *journal.Rejected:
		if s.draft == nil {
			return errNoDraft
		}
		s.ladder.Climb(f.Rung)
		if s.draft.problems = f.Problems; f.Rung != journal.Sanitize {
			s.draft = nil
		}
	}
	return nil
}

// Scope is what expressions see of the task.
func (s *State) Scope(task expr.Task) expr.Scope {
	scope := expr.Scope{Task: task}
	if s.Started != nil {
		scope.Task.Input, scope.Prompt = expr.Value{JSON: s.Started.Input}, s.Started.Prompt
	}
	return scope
}
