package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// claimingLabels start the labels by which another program takes an object for its own. With them, a GitOps tool
// would prune the new task for not being in Git, and Holdfast would take it for a child or a restored task.
var claimingLabels = []string{
	"app.kubernetes.io/instance", "app.kubernetes.io/managed-by", "applyset.kubernetes.io/", "argocd.argoproj.io/",
	"helm.sh/", "helm.toolkit.fluxcd.io/", "holdfast.dev/", "kustomize.toolkit.fluxcd.io/", "velero.io/", "workflows.argoproj.io/",
}

func (p *plugin) retry() *cobra.Command {
	var (
		l       launch
		step    int32
		prompt  string
		command *cobra.Command
	)
	command = &cobra.Command{
		Use:   "retry TASK",
		Short: "Go on from a finished task, as a new one",
		Long: `Start a new task with the history of a finished one, and follow it as "run"
does. The new task knows every write that was made, also those after --step.`,
		Args: takes(1, 1), ValidArgsFunction: p.completeTask(),
		RunE: p.connected(func(ctx context.Context, args []string) error {
			source, err := p.task(ctx, args[0])
			if err != nil {
				return err
			}
			from := v1alpha1.ResumeFrom{TaskRef: v1alpha1.Ref{Name: source.Name}}
			if command.Flags().Changed("step") {
				from.Step = &step
			}
			if err := p.checkResumable(ctx, source, from.Step); err != nil {
				return err
			}
			stem, _, _ := strings.Cut(source.Name, "-retry-")
			return p.start(ctx, successor(source, from, prompt), stem+"-retry", l)
		}),
	}
	command.Flags().Int32Var(&step, "step", 0, "The last step to keep (default: all)")
	command.Flags().StringVar(&prompt, "prompt", "", "What to do now (default: the same)")
	l.addFlags(command.Flags())
	return command
}

func (p *plugin) checkResumable(ctx context.Context, source *v1alpha1.AgentTask, step *int32) error {
	if !source.Status.Phase.Finished() {
		return p.unfinished(source)
	}
	h, err := p.history(ctx, source)
	switch {
	case err != nil:
		return err
	case h.Started == nil:
		return fmt.Errorf("the task %s never started, so there is nothing to go on from; create it again", source.Name)
	case h.OutcomeOpen():
		return fmt.Errorf("the task %s may have made a write whose outcome is not known, which a retry could repeat; see: %s",
			source.Name, p.command(source.Namespace, "effects", source.Name))
	case step != nil && (*step < 0 || int(*step) > h.steps()):
		return usagef("--step must be from 0 to %d, the last step of %s", h.steps(), source.Name)
	}
	return nil
}

// successor has the source's definition, and nothing that was said to or about the source itself.
func successor(source *v1alpha1.AgentTask, from v1alpha1.ResumeFrom, prompt string) *v1alpha1.AgentTask {
	task := &v1alpha1.AgentTask{Spec: *source.Spec.DeepCopy()}
	spec := &task.Spec
	spec.ResumeFrom, spec.Decisions, spec.Cancel, spec.Suspend = &from, nil, false, false
	// Without a prompt, the task takes the one in the source's journal. A ConfigMap may have changed since.
	spec.Prompt, spec.PromptFrom = prompt, nil
	task.Labels = maps.Clone(source.Labels)
	maps.DeleteFunc(task.Labels, func(key, _ string) bool {
		return slices.ContainsFunc(claimingLabels, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return task
}
