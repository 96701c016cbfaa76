package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
)

// Past is a task that has finished.
type Past struct {
	*State
	Entries []journal.Entry
	Task    expr.Task
	UID     string
}

func (p Past) will(heir bool) effect.Will {
	start := cmp.Or(p.Started, &journal.Started{})
	return effect.Will{
		From: &journal.Maker{Name: p.Task.Name, RunID: p.Task.RunID, Prompt: start.Prompt, Input: start.Input},
		UID:  p.UID, KeptSteps: math.MaxInt, Heir: heir,
	}
}

// Resume starts a task from the journal of the finished task that its spec names.
type Resume struct{ s situation }

// Source is the name of that task.
func (r Resume) Source() string { return r.s.Spec.ResumeFrom.TaskRef.Name }

// Refuse fails the task because of what is wrong with its source.
func (r Resume) Refuse(why string) []journal.Fact {
	return r.s.End(v1alpha1.PhaseFailed, ReasonCannotResume, fmt.Sprintf("The task %s cannot be resumed: %s.", r.Source(), why))
}

// Obstacle says why a source cannot be resumed, or returns "".
func (r Resume) Obstacle(source Past) string {
	switch step := r.s.Spec.ResumeFrom.Step; {
	case source.Started == nil:
		return "it never started"
	case source.OutcomeOpen():
		return "it may have made a write whose outcome is not known"
	case step != nil && int(*step) > len(source.turns):
		return fmt.Sprintf("spec.resumeFrom.step is %d, and it has only %d", *step, len(source.turns))
	}
	// The model never sees the input, so it would take the write for done.
	if input := r.s.Plan.Start.Input; input != nil {
		if write := source.Ledger.AtOddsWith(input, source.Scope(source.Task), r.keptSteps(source)); write != nil {
			return fmt.Sprintf("its call of %s stands, and spec.input would make another request of it; "+
				"keep the input, or start a task without resumeFrom", write.Job.Tool)
		}
	}
	return ""
}

// OutcomeOpen reports whether a finished task may have made a write that its ledger does not account for.
func (s *State) OutcomeOpen() bool {
	open := s.Ledger.Unfinished()
	return s.Ledger.Unresolved() != nil || (open != nil && open.Conclusion == nil) || s.restored != nil || s.child != nil
}

func (r Resume) keptSteps(source Past) int {
	kept := len(source.turns)
	if source.openTurn() != nil {
		kept-- // No provider takes a call without its result.
	}
	if step := r.s.Spec.ResumeFrom.Step; step != nil {
		kept = min(kept, int(*step))
	}
	return kept
}

// Copy returns the facts that start the task: the source's history up to the step, and its whole ledger.
func (r Resume) Copy(source Past, heir bool) []journal.Fact {
	kept := r.keptSteps(source)
	start := r.s.Plan.Start
	start.Prompt = cmp.Or(start.Prompt, source.Started.Prompt)
	if start.Input == nil {
		start.Input = source.Started.Input
	}
	if opening := cmp.Or(source.Started.Opening, source.Started.Prompt); opening != start.Prompt {
		start.Opening = opening
	}
	facts := append([]journal.Fact{&start}, source.copyHistory(source.Entries, kept, heir)...)
	will := source.will(heir)
	will.KeptSteps = kept
	facts = append(facts, source.Ledger.Bequeath(will)...)

	note := []string{fmt.Sprintf("[Holdfast] This task resumes an earlier one after its step %d.", kept)}
	if writes := source.listWrites(); writes != "" {
		if note = append(note, writes); !heir && source.Ledger.NextToUndo() != nil {
			note = append(note, "Another task may have undone some of them since.")
		}
	}
	// The history of a resumer may end in a prompt that it was given later.
	if start.Prompt != source.Started.Prompt || source.resumer {
		note = append(note, "Your task now:\n"+start.Prompt)
	} else {
		note = append(note, "Go on from there.")
	}
	deeds := source.bequeathDeeds(r.Source(), kept, heir, bytes.Equal(start.Input, source.Started.Input))
	return append(facts,
		&journal.Resumed{
			Task: r.Source(), Heir: heir, Rivalled: source.Ledger.WritesNeedApproval(), Deeds: deeds,
			LandsWithin: source.Ledger.LostLandsWithin(),
		},
		&journal.Told{Topic: journal.AboutResume, Text: strings.Join(note, "\n\n")})
}

func (s *State) copyHistory(entries []journal.Entry, steps int, heir bool) []journal.Fact {
	var facts []journal.Fact
	spoilt := s.spoiltAgents(heir)
	for _, entry := range entries {
		switch f := entry.Fact.(type) {
		case *journal.Replied:
			if steps--; steps < 0 {
				return facts
			}
			facts = append(facts, f)
		case *journal.Returned:
			result := *f
			result.Job, result.Body = "", s.bodyOf(f)
			result.Fixed = f.Fixed || slices.Contains(spoilt, s.toolOf(f.Call))
			facts = append(facts, &result)
		case *journal.Told, *journal.Compacted:
			facts = append(facts, f)
		}
	}
	return facts
}
