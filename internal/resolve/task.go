package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
)

// The defaults of a task.
const (
	defaultSteps           = 100
	defaultRepeats         = 3
	defaultReplans         = 2
	defaultActiveTime      = time.Hour
	defaultPatience        = 24 * time.Hour
	defaultMaxRepairs      = 2
	defaultToolResultBytes = 64 << 10
)

// Task plans a task. Once it has started, its Agent and prompt are those in the journal.
func (r *Resolver) Task(ctx context.Context, task *v1alpha1.AgentTask, started *journal.Started) *plan.Task {
	p := &pass{Resolver: r, ctx: ctx, namespace: task.Namespace, patient: true, started: started != nil}
	planned := &plan.Task{FamilyWrites: strings.Fields(task.Annotations[plan.FamilyWritesAnnotation])}
	if ancestors, isChild := task.Annotations[plan.LineageAnnotation]; isChild {
		planned.Lineage = strings.Split(ancestors, ",")
	}
	planned.Lineage = append(planned.Lineage, ptr.Deref(task.Spec.AgentRef, v1alpha1.Ref{}).Name)

	inherited, agentErr := p.agentOf(planned, task, started)
	ownAgent := slices.Clone(p.sources)
	definition := merge(task.Spec.Definition, inherited)
	planned.Limits = limitsOf(definition.Limits, task.CreationTimestamp.Time)
	planned.Escalation.Timeout = definition.Escalation.Timeout.Or(defaultPatience)
	err := cmp.Or(agentErr, p.define(planned, &definition))
	if err == nil {
		err = needsModel(planned)
	}
	if err == nil {
		err = p.checkDelegation(planned.Lineage, &definition)
	}
	if err == nil && started == nil {
		err = p.start(&planned.Start, task, definition.Instructions)
	}
	planned.Problem, planned.Sources = asProblem(err), p.lastSources()
	copy(planned.Sources, ownAgent) // It was read first, and must be watched for suspend however many came after it.
	planned.Router = router{Resolver: r, namespace: p.namespace, taskPolicy: p.taskPolicy}
	return planned
}

func needsModel(planned *plan.Task) error {
	if len(planned.Models.Live) == 0 {
		return invalid("neither the task nor its Agent names a model, or a FallbackChain that starts with one")
	}
	return nil
}

// agentOf returns the definition that a task inherits. Of a live Agent, a started task heeds only suspend.
func (p *pass) agentOf(planned *plan.Task, task *v1alpha1.AgentTask, started *journal.Started) (definition v1alpha1.Definition, err error) {
	if task.Spec.AgentRef == nil {
		return definition, nil
	}
	agent, err := p.get[v1alpha1.Agent](task.Spec.AgentRef.Name)
	planned.Suspended, planned.AgentGone = err == nil && agent.Spec.Suspend, err != nil
	if started != nil {
		if planned.AgentGone {
			planned.Suspended = p.suspended.has(types.NamespacedName{Namespace: p.namespace, Name: task.Spec.AgentRef.Name})
		}
		return definition, json.Unmarshal(started.Agent, &definition)
	} else if err != nil {
		return definition, err
	}
	planned.Start.Agent, err = json.Marshal(agent.Spec.Definition)
	return agent.Spec.Definition, err
}

func (p *pass) start(start *journal.Started, task *v1alpha1.AgentTask, instructions string) error {
	start.Prompt, start.Instructions, start.Input = task.Spec.Prompt, instructions, raw(task.Spec.Input)
	if err := checkJSON(task.Spec.Input); err != nil {
		return within(err, "input")
	}
	if task.Spec.PromptFrom == nil {
		return nil
	}
	ref := task.Spec.PromptFrom.ConfigMapKeyRef
	configMap, err := p.configMap(ref.Name)
	if err != nil {
		return err
	}
	prompt, found := configMap.Data[ref.Key]
	switch _, binary := configMap.BinaryData[ref.Key]; {
	case binary || !utf8.ValidString(prompt):
		return invalid("the key %q of ConfigMap %q is not UTF-8 text", ref.Key, ref.Name)
	case !found:
		return problem(plan.ReasonNotFound, "ConfigMap %q has no key %q", ref.Name, ref.Key)
	case strings.TrimSpace(prompt) == "":
		return invalid("the key %q of ConfigMap %q is empty", ref.Key, ref.Name)
	}
	start.Prompt = strings.TrimPrefix(prompt, "\uFEFF")
	return nil
}

func raw(document *apiextensionsv1.JSON) json.RawMessage {
	if document == nil {
		return nil
	}
	return document.Raw
}

// define plans all that an Agent can hold. It goes on after a problem with notify or the policy, so that a task with
// one can still tell people about the write that it is clearing up.
func (p *pass) define(planned *plan.Task, own *v1alpha1.Definition) (err error) {
	definition := merge(*own, v1alpha1.Definition{})
	p.priced = p.priced || definition.Limits.Cost != nil
	planned.Instructions = definition.Instructions
	planned.MaxToolResultBytes = int(ptr.Deref(definition.Context.MaxToolResultBytes, defaultToolResultBytes))

	var policyErr, notifyErr error
	p.taskPolicy, policyErr = p.policy(definition.RetryPolicyRef)
	planned.Escalation.Notify, notifyErr = p.notify(definition.Escalation.Notify)
	if err := cmp.Or(policyErr, within(notifyErr, "escalation.notify")); err != nil {
		return err
	}
	if cost := definition.Limits.Cost; cost != nil && *cost == 0 {
		return invalid("limits.cost is 0, which allows no call: leave it out for no limit")
	}
	if planned.Tools, err = p.toolbox(definition.Tools); err != nil {
		return err
	}
	if planned.Output, err = p.output(definition.Output, planned.Tools, len(definition.Tools) > 0 || p.patient); err != nil {
		return within(err, "output")
	}
	if planned.Models, err = p.models(definition.Model, definition.FallbackChainRef); err != nil {
		return err
	}
	planned.Summarizer = planned.Models.Live
	if helper := definition.Context.Summarizer; helper != nil {
		planned.Summarizer, err = p.helper(&helper.Model)
	}
	return within(err, "context.summarizer")
}

func limitsOf(limits *v1alpha1.Limits, created time.Time) plan.Limits {
	planned := plan.Limits{
		Steps:      int64(ptr.Deref(limits.Steps, defaultSteps)),
		Tokens:     ptr.Deref(limits.Tokens, 0),
		Cost:       ptr.Deref(limits.Cost, 0),
		Repeats:    int(ptr.Deref(limits.Repeats, defaultRepeats)),
		Replans:    int(ptr.Deref(limits.Replans, defaultReplans)),
		ActiveTime: limits.ActiveTime.Or(defaultActiveTime),
	}
	if limits.Retries != nil {
		planned.Retries = new(int64(*limits.Retries))
	}
	if limits.Deadline != nil {
		planned.Deadline = created.Add(limits.Deadline.Duration)
	}
	return planned
}

// definitionOf is empty for an Agent that does not exist.
func (r *Resolver) definitionOf(ctx context.Context, namespace, agent string) v1alpha1.Definition {
	p := &pass{Resolver: r, ctx: ctx, namespace: namespace}
	if object, err := p.get[v1alpha1.Agent](agent); err == nil {
		return object.Spec.Definition
	}
	return v1alpha1.Definition{}
}

// Deadline is a task's deadline under its Agent as that is now, or zero. It does without the journal.
func (r *Resolver) Deadline(ctx context.Context, task *v1alpha1.AgentTask) time.Time {
	inherited := r.definitionOf(ctx, task.Namespace, ptr.Deref(task.Spec.AgentRef, v1alpha1.Ref{}).Name)
	return limitsOf(merge(task.Spec.Definition, inherited).Limits, task.CreationTimestamp.Time).Deadline
}

// ChildLimits are an Agent's own limits, lowered to what its parent has left. The deadline is the Agent's alone,
// since the parent's must be counted from the child's creation.
func (r *Resolver) ChildLimits(ctx context.Context, namespace, agent string, left plan.Limits) *v1alpha1.Limits {
	own := merge(r.definitionOf(ctx, namespace, agent), v1alpha1.Definition{}).Limits
	limits := &v1alpha1.Limits{
		Steps:      lower(cmp.Or(own.Steps, new(int32(defaultSteps))), int32(left.Steps)),
		ActiveTime: v1alpha1.NewDuration(min(own.ActiveTime.Or(defaultActiveTime), left.ActiveTime.Truncate(time.Millisecond))),
		Deadline:   own.Deadline.DeepCopy(),
	}
	if left.Tokens > 0 {
		limits.Tokens = lower(own.Tokens, left.Tokens)
	}
	if left.Cost > 0 {
		limits.Cost = lower(own.Cost, left.Cost)
	}
	if left.Retries != nil {
		limits.Retries = lower(own.Retries, int32(*left.Retries))
	}
	return limits
}

func lower[T cmp.Ordered](own *T, ceiling T) *T { return new(min(ptr.Deref(own, ceiling), ceiling)) }
