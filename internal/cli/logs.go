package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/journal"
)

// utterance is one message of the conversation, or Holdfast's word between two.
type utterance struct {
	At   time.Time `json:"at"`
	Step int       `json:"step"`
	// Role is instructions, user, model, tool, holdfast or person; Name says which, or what about.
	Role    string     `json:"role"`
	Name    string     `json:"name,omitempty"`
	Text    string     `json:"text,omitempty"`
	Calls   []toolCall `json:"calls,omitempty"`
	Answers string     `json:"answers,omitempty"`
	Note    string     `json:"note,omitempty"`
	IsError bool       `json:"isError,omitempty"`
}

type toolCall struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (p *plugin) logs() *cobra.Command {
	var follow bool
	command := &cobra.Command{
		Use:   "logs TASK",
		Short: "Print a task's conversation",
		Long: `Print the whole conversation, including what was later summarised for the model.
With -o json, each message is one line.`,
		Args: takes(1, 1), ValidArgsFunction: p.completeTask(),
		RunE: p.connected(func(ctx context.Context, args []string) error {
			task, err := p.task(ctx, args[0])
			if err != nil {
				return err
			}
			c := conversation{tools: map[string]string{}}
			show := func(task *v1alpha1.AgentTask) error { return p.printNews(ctx, task, &c) }
			if !follow {
				return show(task)
			}
			_, err = p.follow(ctx, task, show)
			return err
		}),
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "Keep printing until the task finishes")
	return command
}

// conversation is how far a journal has been printed.
type conversation struct {
	seen          *history
	entries, step int
	// tools are by the id of the call.
	tools map[string]string
}

func (p *plugin) printNews(ctx context.Context, task *v1alpha1.AgentTask, c *conversation) error {
	h, err := p.historyAfter(ctx, task, c.seen)
	if c.seen = h; err != nil {
		return err
	}
	for ; c.entries < len(h.entries); c.entries++ {
		entry := h.entries[c.entries]
		for _, u := range c.hear(entry.Fact, h) {
			u.At, u.Step = entry.At, c.step
			if err := p.printUtterance(u); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *conversation) hear(fact journal.Fact, h *history) []utterance {
	var u utterance
	switch f := fact.(type) {
	case *journal.Started:
		u = utterance{Role: "user", Text: cmp.Or(f.Opening, f.Prompt)}
		if f.Instructions != "" {
			return []utterance{{Role: "instructions", Text: f.Instructions}, u}
		}
	case *journal.Replied:
		c.step++
		u = utterance{Role: "model", Name: f.Link, Text: f.Message.Text}
		for _, call := range f.Message.Calls {
			c.tools[call.ID] = call.Name
			u.Calls = append(u.Calls, toolCall{call.ID, call.Name, call.Arguments})
		}
	case *journal.Returned:
		u = utterance{Role: "tool", Name: c.tools[f.Call], Answers: f.Call, Text: f.Body, Note: f.Note, IsError: f.IsError}
		if write := h.Ledger.Record(f.Job); write != nil {
			u.Text = write.Result()
		}
		if f.Shown > 0 {
			u.Note = strings.TrimSpace(fmt.Sprintf("%s The model got the first %d bytes.", u.Note, f.Shown))
		}
	case *journal.Told:
		u = utterance{Role: "holdfast", Name: string(f.Topic), Text: f.Text}
	case *journal.Compacted:
		u = utterance{Role: "holdfast", Name: "Summary", Text: strings.TrimSpace(f.Summary + "\n" + f.Verbatim)}
	case *journal.StoodIn:
		u = utterance{Role: "holdfast", Name: f.Link, Text: f.Text, Note: fmt.Sprintf("This stands in for the model (%s).", f.Mark)}
	case *journal.Judged:
		u = utterance{Role: "holdfast", Name: "Judge", Text: f.Feedback, IsError: !f.Pass}
	case *journal.Sanitized:
		u = utterance{Role: "holdfast", Name: "Sanitizer", Text: f.Text}
	case *journal.Asked:
		u = utterance{Role: "holdfast", Name: "Question " + f.ID, Text: f.Summary}
	case *journal.Answered:
		u = utterance{Role: "person", Name: f.By, Answers: f.ID, Note: string(f.Choice), Text: f.Message}
	case *journal.Finished:
		u = utterance{Role: "holdfast", Name: string(f.Phase), Text: f.Message}
	default:
		return nil
	}
	return []utterance{u}
}

func (p *plugin) printUtterance(u utterance) error {
	switch p.format {
	case formatJSON:
		return p.out.JSON(u, "")
	case formatYAML:
		return p.out.YAML([]utterance{u})
	}
	const gutter = "  │ "
	style, suffix := screen.Bold, ""
	switch {
	case u.IsError:
		style, suffix = screen.Bad, " (failed)"
	case u.Role == "model":
		style, suffix = screen.Accent, fmt.Sprintf(" (step %d)", u.Step)
	}
	p.out.Line(screen.Dim.Of(u.At.Format("15:04:05 ")), style.Of(strings.TrimSpace(u.Role+" "+u.Name)), screen.Dim.Of(suffix))
	for _, part := range []screen.Span{screen.Warning.Of(u.Note), screen.Plain.Of(u.Text)} {
		if part.Text != "" {
			p.out.Block(gutter, part)
		}
	}
	for _, call := range u.Calls {
		p.out.Exact("  → ", screen.Plain.Of(call.Name+" "+call.Arguments))
	}
	return nil
}
