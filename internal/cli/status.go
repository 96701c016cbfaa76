package cli

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/cli/screen"
)

func phaseStyle(phase v1alpha1.Phase) screen.Style {
	switch phase {
	case v1alpha1.PhaseSucceeded:
		return screen.Good
	case v1alpha1.PhaseFailed, v1alpha1.PhaseCancelled:
		return screen.Bad
	case v1alpha1.PhaseRunning:
		return screen.Accent
	}
	return screen.Warning
}

// standing is a task's phase and reason.
func standing(status v1alpha1.AgentTaskStatus) string {
	switch {
	case status.Phase == "":
		return "not picked up by an operator"
	case status.Reason == "", status.Reason == string(status.Phase), status.Phase == v1alpha1.PhaseSucceeded:
		return string(status.Phase)
	}
	return fmt.Sprintf("%s (%s)", status.Phase, status.Reason)
}

// conditionMessage is the message of a condition, if that is true.
func conditionMessage(status v1alpha1.AgentTaskStatus, kind string) string {
	if meta.IsStatusConditionTrue(status.Conditions, kind) {
		return meta.FindStatusCondition(status.Conditions, kind).Message
	}
	return ""
}

func usage(u *v1alpha1.Usage) string {
	if u == nil || *u == (v1alpha1.Usage{}) {
		return ""
	}
	summary := fmt.Sprintf("%s, %s tokens in, %s out", screen.Count(int(u.Steps), "step"), screen.Tokens(u.InputTokens), screen.Tokens(u.OutputTokens))
	if u.Cost > 0 {
		summary += ", cost " + screen.Cost(u.Cost)
	}
	if u.Retries > 0 {
		summary += fmt.Sprintf(", %d retried", u.Retries)
	}
	return summary
}

func describeFault(f *v1alpha1.LastFault) string {
	described := f.Class
	if f.Provider != "" {
		described += " from " + f.Provider
	}
	if f.Message != "" {
		described += ": " + excerpt(f.Message)
	}
	return described
}
