// Package status sums a task's state up for people and for kstatus. Every string and list is capped, so that a status
// stays under 64 KiB whatever the task does.
package status

import (
	"fmt"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/escalation"
	"holdfast.dev/holdfast/internal/journal"
)

// The caps, in bytes as JSON encodes them.
const (
	maxOutput  = 16 << 10
	maxMessage = 1 << 10
	maxDetail  = 512
	maxArgs    = 8 << 10
	// maxEscalationBytes is the room for all questions. Those that do not fit appear as others are answered.
	maxEscalationBytes = 28 << 10
	maxEscalations     = 16
	maxTried           = 8
)

// Of is the status of a task, without its checkpoint. The task's spec is the one that has been acted on.
func Of(state *agent.State, task *v1alpha1.AgentTask, before []metav1.Condition, now time.Time) v1alpha1.AgentTaskStatus {
	status := v1alpha1.AgentTaskStatus{
		Degraded: len(state.Marks) > 0, ServedBy: clip(state.ServedBy, maxDetail), LastFault: lastFault(state.LastFault),
		Conditions: slices.Clone(before),
		Usage: &v1alpha1.Usage{
			Steps: state.Steps, InputTokens: state.Usage.InputTokens, OutputTokens: state.Usage.OutputTokens,
			Cost: state.Usage.Cost, Retries: state.Retries,
		},
	}
	open := state.Desk.Open()
	status.Escalations = escalations(open)
	if end := state.Finished; end != nil {
		setOutput(&status, end)
	}
	Set(&status, stage(state, len(open) > 0), task.Generation, now)
	setDegraded(&status, state, now)
	SetDecisions(&status, &state.Desk, task.Spec.Decisions, now)
	return status
}

// Stage is where a task is, and why.
type Stage struct {
	Phase           v1alpha1.Phase
	Reason, Message string
	Until           time.Time
	// Stalled says that the task cannot go on without help, although it has not failed.
	Stalled bool
}

func stage(state *agent.State, asking bool) Stage {
	wait := state.Waiting
	phase := v1alpha1.PhaseWaiting
	switch {
	case state.Finished != nil:
		return Stage{Phase: state.Finished.Phase, Reason: state.Finished.Reason, Message: state.Finished.Message}
	case wait != nil && wait.Phase != "":
		phase = wait.Phase
	case asking:
		// A deadline or another wait may end before the question does, and this is what wakes the task.
		asked := state.Desk.Wait()
		if wait != nil && !wait.Until.IsZero() && wait.Until.Before(asked.Until) {
			asked.Until = wait.Until
		}
		phase, wait = v1alpha1.PhaseNeedsDecision, asked
	case state.Ending != nil && wait == nil:
		return Stage{Phase: v1alpha1.PhaseCompensating, Reason: state.Ending.Reason, Message: state.Ending.Message}
	case state.Ending != nil:
		phase = v1alpha1.PhaseCompensating
	case wait == nil:
		return Stage{Phase: v1alpha1.PhaseRunning}
	}
	return Stage{Phase: phase, Reason: wait.Reason, Message: wait.Message, Until: wait.Until}
}

func setOutput(status *v1alpha1.AgentTaskStatus, end *journal.Finished) {
	status.Output = fit(end.Output, maxOutput)
	status.OutputTruncated = len(status.Output) < len(end.Output)
	if !end.IsJSON || status.OutputTruncated || end.Output == "null" {
		return
	}
	// What would not be kept as it is stays in output alone, which is text.
	if stored, err := Stored([]byte(end.Output)); err == nil && len(stored) <= maxOutput {
		status.Result = &apiextensionsv1.JSON{Raw: stored}
	}
}

func lastFault(faulted *journal.Faulted) *v1alpha1.LastFault {
	if faulted == nil {
		return nil
	}
	last := &v1alpha1.LastFault{
		Class: string(faulted.Fault.Class), Provider: faulted.Provider(), Message: clip(faulted.Fault.Message, maxDetail),
	}
	if wait := faulted.Fault.RetryAfter; wait > 0 {
		last.RetryAfter = &metav1.Duration{Duration: wait}
	}
	return last
}

func escalations(open []*escalation.Question) []v1alpha1.Escalation {
	var shown []v1alpha1.Escalation
	room := maxEscalationBytes
	for _, q := range open[:min(len(open), maxEscalations)] {
		e := v1alpha1.Escalation{
			ID: q.ID, Reason: string(q.Reason), Summary: clip(q.Summary, maxMessage), Tool: clip(q.Tool, maxDetail),
			Args: fit(string(q.Args), maxArgs), Fault: clip(q.Fault, maxDetail), Expires: roundUp(q.Expires),
		}
		e.ArgsTruncated = len(e.Args) < len(q.Args)
		const fields = 256
		room -= fields + encodedLen(e.Summary) + encodedLen(e.Tool) + encodedLen(e.Args) + encodedLen(e.Fault)
		for _, tried := range q.Tried[:min(len(q.Tried), maxTried)] {
			e.Tried = append(e.Tried, clip(tried, maxDetail))
			room -= min(encodedLen(tried), maxDetail)
		}
		for _, choice := range q.Choices {
			e.Choices = append(e.Choices, string(choice))
		}
		if room < 0 {
			break
		}
		shown = append(shown, e)
	}
	return shown
}

// roundUp keeps a task from being woken before its time, since status has whole seconds.
func roundUp(t time.Time) metav1.Time {
	return metav1.NewTime(t.Add(time.Second - time.Nanosecond).Truncate(time.Second))
}

var markMeanings = map[journal.Mark]string{
	journal.Fallback:    "a fallback served",
	journal.Cached:      "a cached result served",
	journal.Cut:         "a tool's result was truncated",
	journal.Replayed:    "a write's recorded result was replayed",
	journal.Unavailable: "a tool stayed down or a child failed",
	journal.Drifted:     "a write's result did not fit its schema",
	journal.Unverified:  "a write could not be verified",
	journal.Reformatted: "the sanitizer rewrote the answer",
}

func describeMark(mark journal.Mark, state *agent.State) string {
	if mark == journal.Cached {
		return fmt.Sprintf("%s, %s old", markMeanings[mark], state.CacheAge.Round(time.Second))
	}
	return markMeanings[mark]
}
