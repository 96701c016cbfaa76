package plan

import "holdfast.dev/holdfast/api/v1alpha1"

// LineageAnnotation lists the Agents of a child's ancestors, apart by commas.
const LineageAnnotation = "holdfast.dev/lineage"

// FamilyWritesAnnotation lists a child's FamilyWrites, apart by spaces.
const FamilyWritesAnnotation = "holdfast.dev/family-writes"

// The reasons of a Problem.
const (
	ReasonNotFound    = "ReferenceNotFound"
	ReasonInvalid     = "InvalidConfiguration"
	ReasonCycle       = "ReferenceCycle"
	ReasonCredentials = "ProviderUnusable"
	ReasonDiscovery   = "ToolsNotListed"
	ReasonNoPrice     = "PriceUnknown"
)

// TaskVersion changes only when a task appears, finishes or goes, which is all that another task waits for.
func TaskVersion(task *v1alpha1.AgentTask) string {
	switch {
	case task == nil:
		return ""
	case task.Status.Phase.Finished():
		return "finished"
	}
	return "unfinished"
}
