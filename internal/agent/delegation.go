package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/toolcall"
)

const unrecorded = "It may have had partial effect that nothing records."

// Delegate sees a child task through: it creates it once, passes on cancel and suspend, and waits for its end.
type Delegate struct {
	*journal.Delegated
	// UID is empty until the child is known to exist.
	UID string
	// Limits are what the parent has left.
	Limits plan.Limits
	Cancel bool
	// Suspended, if set, is the parent's own wait.
	Suspended *journal.Waiting

	s situation
}

func (s situation) delegate(suspended *journal.Waiting) Delegate {
	return Delegate{Delegated: s.child, UID: s.childUID, Limits: s.remaining(), Cancel: s.Ending != nil, Suspended: suspended, s: s}
}

func (s *State) applyDelegation(fact journal.Fact) {
	s.applyDeeds(fact)
	switch f := fact.(type) {
	case *journal.Delegated:
		s.child, s.childUID = f, ""
		s.children++
	case *journal.Spawned:
		s.childUID = f.UID
	case *journal.Rejoined:
		s.child, s.lostWrites = nil, s.lostWrites || f.Lost
	}
}

// childName is the same however often the parent restarts, and short enough for a label.
func (s situation) childName(purpose string) string {
	return strings.TrimRight(text.Prefix(s.Task.Name, 50), "-.") + "-" + toolcall.Digest(s.Task.RunID, purpose)[:10]
}

// mayNotDelegate says why a task may not start the given Agent, or returns "".
func (s situation) mayNotDelegate(agent string) string {
	switch lineage := s.Plan.Lineage; {
	case agent == "":
		return ""
	case slices.Contains(lineage, agent):
		return fmt.Sprintf("that would be a cycle: %s → %s", strings.Join(lineage[slices.Index(lineage, agent):], " → "), agent)
	case len(lineage) > plan.MaxDepth:
		return fmt.Sprintf("delegation is limited to %d levels", plan.MaxDepth)
	case s.Ledger.WritesNeedApproval():
		return "this task may write only with approval, and a child would not ask"
	}
	return ""
}

func (s situation) startChild(p pending) Action {
	var args struct {
		Brief string `json:"brief"`
	}
	if err := json.Unmarshal(p.args, &args); err != nil {
		return Record{invalid(p.Call, "The arguments cannot be read: %v.", err)}
	}
	if len(args.Brief) > plan.MaxPromptBytes {
		return Record{invalid(p.Call, "The brief is over the limit of %d bytes.", plan.MaxPromptBytes)}
	}
	if why := s.mayNotDelegate(p.tool.Agent); why != "" {
		return Record{&journal.Returned{Call: p.ID, Note: "The agent was not started: " + why + ".", IsError: true}}
	}
	if action := s.holdRepeat(p, args.Brief); action != nil {
		return action
	}
	if action := s.spendingLimit(true); action != nil {
		return action
	}
	if wait := s.Ledger.Settling(); wait != nil {
		return Wait{wait} // A late copy of the parent's write could land on top of the child's.
	}
	return Record(append(s.Desk.Close(p.op()),
		&journal.Delegated{Child: s.childName(p.ID), Agent: p.tool.Agent, Brief: args.Brief, Call: p.ID}))
}

// Rejoin takes in a finished child. With heir, undoing its writes is now the parent's duty.
func (d Delegate) Rejoin(child Past, heir bool) []journal.Fact {
	will := child.will(heir)
	// What a failed child has not undone, a person told it to leave, or was not safe to undo.
	will.Step, will.Leave = new(len(d.s.turns)), child.Finished.Phase != v1alpha1.PhaseSucceeded
	facts := child.Ledger.Bequeath(will)
	lost, writes := child.lostWrites || child.OutcomeOpen(), child.listWrites()
	if lost {
		writes = strings.TrimSpace(unrecorded + " " + writes)
	}
	facts = append(facts, d.rejoined(&journal.Rejoined{
		Usage: child.Usage, Steps: child.Steps, Retries: child.Retries, Active: child.Active, Marks: child.Marks,
		Lost: lost, LandsWithin: child.Ledger.LostLandsWithin(),
	}, writes)...)
	if d.Link != "" {
		writes = "" // The model has just been told.
	}
	switch end := child.Finished; {
	case end.Phase != v1alpha1.PhaseSucceeded:
		return append(facts, d.failure(strings.TrimSpace(fmt.Sprintf("ended as %s (%s). %s\n%s", end.Phase, end.Reason, end.Message, writes))))
	case d.Link != "":
		return append(facts, &journal.StoodIn{
			Link: d.Link, Level: d.Level, Text: end.Output, Mark: journal.Fallback, Age: child.CacheAge,
			Fixed: child.answerFixed(),
		})
	default:
		result := &journal.Returned{Call: d.Call, Body: end.Output, Age: child.CacheAge, Fixed: child.answerFixed()}
		if len(child.Marks) > 0 {
			result.Note = fmt.Sprintf("The agent's answer is degraded: %v.", child.Marks)
		}
		return append(facts, d.s.fit(result))
	}
}

// rejoined ends the delegation. Should the answer of an agent link not do, a model takes over, and must know what was done.
func (d Delegate) rejoined(end *journal.Rejoined, writes string) []journal.Fact {
	if end.Child = d.Child; end.Lost {
		end.Marks = append(slices.Clip(end.Marks), journal.Unavailable)
	}
	if d.Link == "" || writes == "" {
		return []journal.Fact{end}
	}
	return []journal.Fact{end, &journal.Told{Topic: journal.AboutChild, Text: "[Holdfast] Another agent has worked on this task. " + writes}}
}

// Unborn closes a delegation whose child never ran.
func (d Delegate) Unborn(why string) []journal.Fact {
	return []journal.Fact{&journal.Rejoined{Child: d.Child}, d.failure("was not started: " + why)}
}

// Lost closes a delegation whose child cannot say what it did. It counts as a write that failed, and may yet land.
func (d Delegate) Lost(why string, landsWithin time.Duration) []journal.Fact {
	return append(d.rejoined(&journal.Rejoined{Lost: true, LandsWithin: landsWithin}, unrecorded), d.failure(why+", and may have had partial effect."))
}

func (d Delegate) failure(what string) journal.Fact {
	what = fmt.Sprintf("The agent %s, in the task %s, %s", d.Agent, d.Child, what)
	if d.Link != "" {
		return &journal.Mended{Op: journal.OpModel, Link: d.Link, Fault: *fault.New(fault.ToolError, "%s", what), Remedy: journal.DropLink}
	}
	return &journal.Returned{Call: d.Call, Note: what, IsError: true, Marks: []journal.Mark{journal.Unavailable}}
}
