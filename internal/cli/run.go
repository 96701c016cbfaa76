package cli

import (
	"cmp"
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// maxPromptLength is what spec.prompt takes, in characters.
const maxPromptLength = 262144

type runOptions struct {
	launch
	agent, model, chain, instructions string
	tools                             []string
	input                             jsonFlag
}

func (p *plugin) run() *cobra.Command {
	var o runOptions
	command := &cobra.Command{
		Use:   "run PROMPT",
		Short: "Start a task, follow it and print its answer",
		Long: `Start a task and follow it. Progress goes to stderr and the answer to stdout.
A PROMPT of "-" is read from stdin. Ctrl-C stops following, not the task.`,
		Example: `  kubectl holdfast run --model openai/gpt-4o "Explain a circuit breaker."
  kubectl holdfast run --agent support --input '{"customer": 7}' - < ticket.txt`,
		Args:              takes(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: p.connected(func(ctx context.Context, args []string) error {
			prompt, err := p.prompt(args[0])
			if err != nil {
				return err
			}
			task, err := p.compose(ctx, o, prompt)
			if err != nil {
				return err
			}
			return p.start(ctx, task, cmp.Or(o.agent, "task"), o.launch)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&o.agent, "agent", "", "The Agent to run")
	flags.StringVar(&o.model, "model", "", "The model, as PROVIDER/NAME")
	flags.StringVar(&o.chain, "chain", "", "The FallbackChain, after --model or alone")
	flags.StringVar(&o.instructions, "instructions", "", "The system prompt")
	flags.StringSliceVar(&o.tools, "tool", nil, "A Tool to offer; replaces the Agent's tools")
	flags.Var(&o.input, "input", "What expressions read as task.input")
	o.addFlags(flags)
	command.MarkFlagsOneRequired("agent", "model", "chain")
	completeFlag(command, "agent", p.completing(p.namesOf("Agent")))
	completeFlag(command, "chain", p.completing(p.namesOf("FallbackChain")))
	completeFlag(command, "tool", p.completing(p.namesOf("Tool")))
	return command
}

func (p *plugin) prompt(argument string) (string, error) {
	if argument == "-" {
		read, err := io.ReadAll(io.LimitReader(p.streams.In, maxPromptLength*utf8.UTFMax+1))
		if err != nil {
			return "", err
		}
		argument = strings.TrimPrefix(string(read), "\uFEFF")
	}
	switch {
	case strings.TrimSpace(argument) == "":
		return "", usagef("the prompt is empty; say what the agent is to do")
	case utf8.RuneCountInString(argument) > maxPromptLength:
		return "", usagef("the prompt is over %d characters; put it in a ConfigMap and use spec.promptFrom", maxPromptLength)
	case !utf8.ValidString(argument):
		return "", usagef("the prompt is not UTF-8 text; convert it with iconv")
	}
	return argument, nil
}

// compose checks each name, because a task with a mistyped one would wait for ever for that object.
func (p *plugin) compose(ctx context.Context, o runOptions, prompt string) (*v1alpha1.AgentTask, error) {
	var failure error
	ref := func(name string, kind client.Object) *v1alpha1.Ref {
		if name == "" {
			return nil
		}
		// Starting tasks does not take the permission to read what they use.
		if err := p.get(ctx, name, kind); failure == nil && !apierrors.IsForbidden(err) {
			failure = err
		}
		return &v1alpha1.Ref{Name: name}
	}
	spec := v1alpha1.AgentTaskSpec{Prompt: prompt, Input: o.input.value, AgentRef: ref(o.agent, &v1alpha1.Agent{})}
	spec.Instructions, spec.FallbackChainRef = o.instructions, ref(o.chain, &v1alpha1.FallbackChain{})
	if o.model != "" {
		provider, name, _ := strings.Cut(o.model, "/")
		if provider == "" || name == "" {
			return nil, usagef("--model takes PROVIDER/NAME, such as openai/gpt-4o")
		}
		spec.Model = &v1alpha1.Model{ProviderRef: *ref(provider, &v1alpha1.Provider{}), Name: name}
	}
	for _, tool := range o.tools {
		spec.Tools = append(spec.Tools, v1alpha1.ToolSource{ToolRef: ref(tool, &v1alpha1.Tool{})})
	}
	return &v1alpha1.AgentTask{Spec: spec}, failure
}
