package cli

import (
	"slices"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/cli/screen"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
)

// providerWaits are the reasons to wait that the health of a Provider explains.
var providerWaits = []string{
	resilience.ReasonBackoff, resilience.ReasonRetryBudget, resilience.ReasonRateLimited, resilience.ReasonUnavailable,
	resilience.ReasonBreakerOpen, resilience.ReasonDrained, resilience.ReasonCostLimit,
}

// advise says what to type next. The history is nil if the journal cannot be read.
func (p *plugin) advise(task *v1alpha1.AgentTask, h *history, questions []v1alpha1.Escalation) []advice {
	verb := func(why, verb string, flags ...string) advice {
		return advice{why, p.command(task.Namespace, append([]string{verb, task.Name}, flags...)...)}
	}
	var next []advice
	for _, q := range questions {
		if q.Reason == string(journal.Exhausted) && q.Fault == "" && q.Tool == "" {
			next = append(next, advice{"If it is at a limit, first raise that in spec.limits", "kubectl edit agenttask " + task.Name + p.where(task.Namespace)})
		}
		next = append(next, p.answers(task, q)...)
	}
	giveUp := verb("Give up, and undo what can be undone", "cancel")
	switch status := task.Status; {
	case status.Phase == "":
		return []advice{{"Check that an operator is running, and watches this namespace", "kubectl get pods -A -l app.kubernetes.io/name=holdfast"}}
	case status.Phase == v1alpha1.PhaseSucceeded:
		return []advice{verb("Print the whole answer", "result")}
	case status.Phase.Finished():
		return adviseAfterFailure(h, verb)
	case status.Phase == v1alpha1.PhaseSuspended && (task.Spec.Suspend || task.Spec.AgentRef == nil):
		return append(next, verb("Let it go on", "resume"))
	case status.Reason == agent.ReasonAgentDeleted:
		return append(next, giveUp)
	case status.Phase == v1alpha1.PhaseSuspended:
		patch := "kubectl patch agent.holdfast.dev " + task.Spec.AgentRef.Name + ` --type merge -p '{"spec":{"suspend":false}}'`
		return append(next, advice{"Let all tasks of its Agent go on", patch + p.where(task.Namespace)})
	case len(next) > 0:
		return next
	case status.Phase == v1alpha1.PhasePending:
		return []advice{{"Find what is missing or not Ready; the task goes on once that is mended",
			"kubectl get providers,tools,agents,fallbackchains,retrypolicies" + p.where(task.Namespace)}, giveUp}
	case slices.Contains(providerWaits, status.Reason):
		return []advice{{"It goes on by itself when the provider is back; see how that is", p.command(task.Namespace, "health")}, giveUp}
	}
	if child := h.child(); child != "" {
		return []advice{{"See the child that it waits for", p.command(task.Namespace, "describe", child)}}
	}
	return []advice{verb("It needs nothing from you; follow it", "logs", "-f")}
}

func adviseAfterFailure(h *history, verb func(why, verb string, flags ...string) advice) []advice {
	if h == nil || h.Started == nil {
		return nil
	}
	if h.OutcomeOpen() {
		return []advice{verb("It may have made a write of unknown outcome; check these with their servers", "effects")}
	}
	var next []advice
	if len(h.Ledger.Records) > 0 {
		next = append(next, verb("See which writes stand", "effects"))
	}
	return append(next, verb("Once the cause is mended, go on from where it stopped", "retry"))
}

// advice is a command to type next.
type advice struct {
	Why     string `json:"why"`
	Command string `json:"command"`
}

func drawAdvice(s *screen.Screen, next []advice) {
	if len(next) > 0 {
		s.Line()
		s.Line(screen.Bold.Of("Next"))
	}
	for _, each := range next {
		s.Block("  # ", screen.Dim.Of(each.Why))
		s.Line(screen.Accent.Of("  " + each.Command))
	}
}
