package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
)

// previewWidth fits a line of a preview into 80 columns.
const previewWidth = 76

var needsDecision = client.MatchingFields{"status.phase": string(v1alpha1.PhaseNeedsDecision)}

type inbox struct {
	// Questions are in the order in which they expire.
	Questions []question `json:"questions"`
	Receipts  []orphan   `json:"receipts"`
}

type question struct {
	Namespace string `json:"namespace"`
	Task      string `json:"task"`
	v1alpha1.Escalation
}

func (p *plugin) inbox() *cobra.Command {
	var everywhere bool
	command := &cobra.Command{
		Use: "inbox", Short: "List the questions and Receipts that wait for a person",
		Args: takes(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: p.connected(func(ctx context.Context, _ []string) error {
			var tasks v1alpha1.AgentTaskList
			if err := p.client.List(ctx, &tasks, fromCache(), p.scope(everywhere), needsDecision); err != nil {
				return err
			}
			in := inbox{Questions: []question{}, Receipts: []orphan{}}
			for i := range tasks.Items {
				task := &tasks.Items[i]
				for _, q := range unanswered(task, nil, p.clock.Now()) {
					in.Questions = append(in.Questions, question{task.Namespace, task.Name, q})
				}
			}
			slices.SortStableFunc(in.Questions, func(a, b question) int {
				return cmp.Or(a.Expires.Compare(b.Expires.Time), cmp.Compare(a.Task, b.Task))
			})
			orphans, err := p.orphans(ctx, everywhere)
			if apierrors.IsForbidden(err) {
				say(p.progress, screen.Warning, "Receipts are left out: %s.", p.explain(err))
			} else if err != nil {
				return err
			}
			in.Receipts = append(in.Receipts, orphans...)
			return p.print(in, func() { p.drawInbox(in, everywhere) })
		}),
	}
	addEverywhere(command, &everywhere)
	return command
}

func addEverywhere(command *cobra.Command, everywhere *bool) {
	command.Flags().BoolVarP(everywhere, "all-namespaces", "A", false, "List every namespace")
}

func (p *plugin) drawInbox(in inbox, everywhere bool) {
	now := p.clock.Now()
	var next []advice
	var rows []screen.Row
	for _, q := range in.Questions {
		preview := q.Summary
		if q.Tool != "" {
			preview = q.Tool + " " + q.Args
		}
		rows = append(rows, screen.Row{
			Cells: screen.Cells(q.Namespace, q.Task, q.ID, q.Reason, screen.Relative(q.Expires.Time, now)),
			Notes: []screen.Span{screen.Dim.Of(screen.Clip(preview, previewWidth))},
		})
	}
	if len(rows) > 0 {
		p.table(everywhere, []string{"TASK", "QUESTION", "REASON", "EXPIRES"}, rows)
		first := in.Questions[0]
		next = append(next, advice{"Read the question that expires first", p.command(first.Namespace, "describe", first.Task)})
	}

	rows = nil
	for _, o := range in.Receipts {
		rows = append(rows, screen.Row{
			Cells: screen.Cells(o.Namespace, o.Receipt, string(o.State), screen.Relative(o.Since.Time, now)),
			Notes: []screen.Span{screen.Dim.Of(screen.OneLine(fmt.Sprintf("%s with the key %q: %s", o.Tool, o.Key, o.Why)))},
		})
	}
	if len(rows) > 0 {
		if len(in.Questions) > 0 {
			p.out.Line()
		}
		p.table(everywhere, []string{"ORPHANED RECEIPT", "STATE", "SINCE"}, rows)
		first := in.Receipts[0]
		resolve := func(state v1alpha1.ReceiptState) string {
			return p.command(first.Namespace, "resolve", "receipt/"+first.Receipt, string(state))
		}
		next = append(next,
			advice{fmt.Sprintf("The server of %s shows the write: add its reply as --result", first.Tool), resolve(v1alpha1.ReceiptApplied)},
			advice{"It does not: free the key", resolve(v1alpha1.ReceiptReleased)})
	}

	switch {
	case len(next) > 0:
		drawAdvice(p.out, next)
	case everywhere:
		say(p.out, screen.Plain, "Nothing waits for a person.")
	default:
		say(p.out, screen.Plain, "Nothing waits for a person in the namespace %s.", p.namespace)
	}
}
