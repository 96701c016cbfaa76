package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/cli/timeline"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
)

// excerptWidth fits the start of a prompt or an answer into two lines.
const excerptWidth = 128

type description struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Status is without its checkpoint.
	Status v1alpha1.AgentTaskStatus `json:"status"`
	Prompt string                   `json:"prompt,omitempty"`
	Doing  string                   `json:"doing,omitempty"`
	// Writes counts them by outcome.
	Writes   map[journal.Outcome]int `json:"writes,omitempty"`
	Timeline []*timeline.Row         `json:"timeline,omitempty"`
	// JournalError says why there is only the status to go by.
	JournalError string                `json:"journalError,omitempty"`
	Questions    []v1alpha1.Escalation `json:"questions,omitempty"`
	Next         []advice              `json:"next,omitempty"`
}

func (p *plugin) describe() *cobra.Command {
	var all bool
	command := &cobra.Command{
		Use:   "describe TASK",
		Short: "Show what a task is doing, why, and what to type next",
		Long: `Show what a task is doing and why, its steps as a waterfall, its open questions
and the commands to type next.

In the waterfall █ is a call, × a fault, · a wait, • an event and ░ a fold.`,
		Args: takes(1, 1), ValidArgsFunction: p.completeTask(),
		RunE: p.connected(func(ctx context.Context, args []string) error {
			task, err := p.task(ctx, args[0])
			if err != nil {
				return err
			}
			d := p.describeTask(ctx, task)
			return p.print(d, func() { p.drawDescription(task, d, all) })
		}),
	}
	command.Flags().BoolVar(&all, "all", false, "Show every step of a long task")
	return command
}

func (p *plugin) describeTask(ctx context.Context, task *v1alpha1.AgentTask) description {
	now := p.clock.Now()
	d := description{Namespace: task.Namespace, Name: task.Name, Status: task.Status, Prompt: task.Spec.Prompt}
	d.Status.Checkpoint = nil
	h, err := p.history(ctx, task)
	if err != nil {
		d.JournalError = err.Error()
	} else {
		if h.Started != nil {
			d.Prompt = h.Started.Prompt
		}
		d.Timeline, d.Writes = timeline.Of(h.entries, now), map[journal.Outcome]int{}
		for _, w := range h.writes() {
			d.Writes[w.Outcome]++
		}
		if phase := task.Status.Phase; phase == v1alpha1.PhaseRunning || (phase == v1alpha1.PhaseCompensating && h.Waiting == nil) {
			d.Doing = h.doing(now)
		}
	}
	d.Questions = unanswered(task, h, now)
	d.Next = p.advise(task, h, d.Questions)
	return d
}

// doing says what a task at work was about to do when it was last saved.
func (h *history) doing(now time.Time) string {
	if len(h.entries) == 0 {
		return ""
	}
	doing := fmt.Sprintf("asking the model for step %d", h.steps()+1)
	if write := h.Ledger.Unfinished(); write != nil {
		doing = fmt.Sprintf("sending %s %s", write.Recipe.Name, text.Clip(string(write.Args()), excerptWidth))
	} else if h.Ending != nil {
		doing = "undoing its writes"
	} else if calls := h.openCalls(); len(calls) > 0 {
		doing = "calling " + strings.Join(calls, ", ")
	}
	return fmt.Sprintf("%s; last progress %s", doing, screen.Relative(h.entries[len(h.entries)-1].At, now))
}

func (p *plugin) drawDescription(task *v1alpha1.AgentTask, d description, all bool) {
	s, status, now := p.out, d.Status, p.clock.Now()
	field := func(label, value string) { s.Field(label, screen.Plain.Of(value)) }
	s.Field("Task", screen.Bold.Of(fmt.Sprintf("%s in %s, created %s", d.Name, d.Namespace, screen.Relative(task.CreationTimestamp.Time, now))))
	s.Field("Status", phaseStyle(status.Phase).Of(standing(status)))
	field("Doing", screen.OneLine(d.Doing))
	if len(d.Questions) > 0 && status.Message == d.Questions[0].Summary {
		field("Why", fmt.Sprintf("It waits for a person to answer %s, below.", screen.Count(len(d.Questions), "question")))
	} else {
		field("Why", status.Message)
	}
	if status.WaitingUntil != nil {
		field("Until", screen.Moment(status.WaitingUntil.Time, now))
	}
	if status.Phase != "" && !status.Phase.Finished() && status.ObservedGeneration != task.Generation {
		s.Field("Pending", screen.Warning.Of("The operator has not acted on the latest edit or decision yet."))
	}
	s.Field("Degraded", screen.Warning.Of(conditionMessage(status, v1alpha1.ConditionDegraded)))
	if f := status.LastFault; f != nil && status.Phase != v1alpha1.PhaseSucceeded {
		field("Last fault", describeFault(f))
	}
	field("Prompt", excerpt(d.Prompt))
	field("Answer", excerpt(status.Output))
	field("Usage", usage(status.Usage))
	var writes []string
	for _, outcome := range slices.Sorted(maps.Keys(d.Writes)) {
		writes = append(writes, fmt.Sprintf("%d %s", d.Writes[outcome], outcome))
	}
	field("Writes", strings.Join(writes, ", "))
	s.Field("No journal", screen.Warning.Of(d.JournalError))

	if rows := d.Timeline; len(rows) > 0 {
		if !all {
			rows = timeline.Fold(rows)
		}
		s.Line()
		timeline.Draw(s, rows)
		if len(rows) < len(d.Timeline) {
			s.Line(screen.Dim.Of("      --all unfolds every step."))
		}
	}
	for _, q := range d.Questions {
		drawQuestion(s, q, now)
	}
	drawAdvice(s, d.Next)
}

func excerpt(whole string) string {
	const bytesAColumn = 8 // More than any script takes; it keeps a long text from being measured.
	return screen.Clip(text.Clip(whole, excerptWidth*bytesAColumn), excerptWidth)
}
