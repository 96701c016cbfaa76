package cli

import (
	"context"
	"strings"

	"github.com/spf13/pflag"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/cli/timeline"
	"holdfast.dev/holdfast/internal/text"
)

// maxStem leaves a generated name room for its suffix.
const maxStem = 48

// launch is how run and retry start their task.
type launch struct {
	name   string
	detach bool
}

func (l *launch) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&l.name, "name", "", "The new task's name (default: generated)")
	flags.BoolVarP(&l.detach, "detach", "d", false, "Print the task's name and do not follow it")
}

// start creates a task, and unless it is detached follows it to its answer.
func (p *plugin) start(ctx context.Context, task *v1alpha1.AgentTask, stem string, l launch) error {
	if task.Namespace, task.Name = p.namespace, l.name; l.name == "" {
		task.GenerateName = generateName(stem)
	}
	if err := p.client.Create(ctx, task); err != nil {
		return err
	}
	if l.detach {
		return p.changed(task, "%s", task.Name)
	}
	say(p.progress, screen.Bold, "Started %s.", task.Name)
	r := reporter{plugin: p, asked: map[string]bool{}}
	finished, err := p.follow(ctx, task, func(live *v1alpha1.AgentTask) error { return r.report(ctx, live) })
	if err != nil {
		return err
	}
	if status := finished.Status; status.Phase == v1alpha1.PhaseSucceeded {
		say(p.progress, screen.Good, "Succeeded: %s.", usage(status.Usage))
	}
	return p.printResult(ctx, finished)
}

// reporter prints what is new in each version of a task.
type reporter struct {
	*plugin
	seen     *history
	rows     int
	asked    map[string]bool
	standing string
}

func (r *reporter) report(ctx context.Context, task *v1alpha1.AgentTask) error {
	now := r.clock.Now()
	h, err := r.historyAfter(ctx, task, r.seen)
	if r.seen = h; err != nil && !barred(err) && !task.Status.Phase.Finished() {
		return err
	}
	if h != nil {
		rows := timeline.Of(h.entries, now)
		for _, row := range rows[min(r.rows, len(rows)):] {
			timeline.Report(r.progress, row)
		}
		r.rows = len(rows)
	}

	var next []advice
	for _, q := range unanswered(task, h, now) {
		if !r.asked[q.ID] {
			r.asked[q.ID] = true
			drawQuestion(r.progress, q, now)
			next = append(next, r.answers(task, q)...)
		}
	}
	if drawAdvice(r.progress, next); len(next) > 0 {
		r.progress.Line()
	}

	status := task.Status
	if standing(status) != r.standing && status.Message != "" && !status.Phase.Finished() && status.Phase != v1alpha1.PhaseNeedsDecision {
		say(r.progress, screen.Warning, "%s: %s", standing(status), status.Message)
	}
	r.standing = standing(status)
	return nil
}

func generateName(stem string) string {
	return strings.TrimRight(text.Prefix(stem, maxStem), "-.") + "-"
}
