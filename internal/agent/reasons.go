package agent

// The reasons that a task ends with. One that ends on a fault has the fault's class as its reason, and one that ends
// on a question has the question's.
const (
	ReasonCompleted          = "Completed"
	ReasonCancelled          = "Cancelled"
	ReasonStepLimit          = "StepLimit"
	ReasonTokenLimit         = "TokenLimit"
	ReasonCostLimit          = "CostLimit"
	ReasonRetryLimit         = "RetryLimit"
	ReasonReplanLimit        = "ReplanLimit"
	ReasonActiveTimeLimit    = "ActiveTimeLimit"
	ReasonDeadlineExceeded   = "DeadlineExceeded"
	ReasonJournalFull        = "JournalFull"
	ReasonLoop               = "Loop"
	ReasonOutcomeUnknown     = "OutcomeUnknown"
	ReasonCompensationFailed = "CompensationFailed"
	ReasonRestored           = "Restored"
	ReasonCannotResume       = "CannotResume"
	ReasonCrashLoop          = "CrashLoop"
)

// The reasons of a task that its Agent holds.
const (
	ReasonAgentSuspended = "AgentSuspended"
	ReasonAgentDeleted   = "AgentDeleted"
)
