package journal

import (
	"encoding/json"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/tool"
)

// Purpose says whose write it is.
type Purpose string

// The purposes.
const (
	ForModel  Purpose = "Call"
	ForUndo   Purpose = "Undo"
	ForNotice Purpose = "Notify"
)

// Job is a write that the task wants made.
type Job struct {
	// ID is unique in the task.
	ID      Op      `json:"id"`
	Purpose Purpose `json:"purpose"`
	Step    int     `json:"step"`
	// Tool and Args are what was asked for; Args are canonical.
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args"`
	// Undoes is the write that an undo reverses.
	Undoes Op `json:"undoes,omitempty"`
}

// Intended freezes a write. Nothing is sent before it is durable.
type Intended struct {
	fact
	Job    Job     `json:"job"`
	Recipe *Recipe `json:"recipe"`
	// StandInArgs are the recipe's arguments, if it is not that of the tool that was asked for.
	StandInArgs json.RawMessage `json:"standInArgs,omitempty"`
	Key         string          `json:"key"`
	Request     tool.Request    `json:"request"`
	Claim       *Claim          `json:"claim,omitempty"`
}

// Claim is a write's hold on a business key.
type Claim struct {
	Receipt string `json:"receipt"`
	Round   int64  `json:"round,omitempty"`
	// Holder is the UID of the task that claimed it.
	Holder string `json:"holder"`
	// Through are the UIDs of the tasks that the write was inherited from. Each may have become the Receipt's holder.
	Through []string `json:"through,omitempty"`
}

// Sending comes before each attempt, and is durable before the attempt leaves.
type Sending struct {
	fact
	Job Op `json:"job"`
}

// Delivery is how one attempt ended.
type Delivery string

// The deliveries.
const (
	// Unsent never left, because the task was interrupted or the barrier used up the timeout.
	Unsent Delivery = "Unsent"
	// Refused provably did nothing.
	Refused Delivery = "Refused"
	// Accepted is the server's word that it acted, and Denied the tool's own word that it failed.
	Accepted Delivery = "Accepted"
	Denied   Delivery = "Failed"
	// Lost may or may not have acted.
	Lost Delivery = "Unknown"
)

// Sent is the end of one attempt.
type Sent struct {
	fact
	Job        Op            `json:"job"`
	Delivery   Delivery      `json:"delivery"`
	Took       time.Duration `json:"took,omitempty"`
	StatusCode int           `json:"statusCode,omitempty"`
	RequestID  string        `json:"requestID,omitempty"`
	Body       string        `json:"body,omitempty"`
	Incomplete bool          `json:"incomplete,omitempty"`
	// Fault is why the attempt was refused or lost, or how an accepted result drifts from its schema.
	Fault *fault.Fault `json:"fault,omitempty"`
}

// ResendsSpent says that sending again has not cleared up an unknown outcome.
type ResendsSpent struct {
	fact
	Job Op `json:"job"`
	// Final says that a rule's action was Fail.
	Final bool `json:"final,omitempty"`
}

// Settled says that no copy of the write can still be on its way. Without a job, it speaks of a lost child's writes.
type Settled struct {
	fact
	Job Op `json:"job"`
}

// Finding is what a lookup showed.
type Finding string

// The findings.
const (
	Present Finding = "Present"
	Absent  Finding = "Absent"
	Unclear Finding = "Unclear"
)

// Looked is the result of a write's verify.
type Looked struct {
	fact
	Job     Op      `json:"job"`
	Finding Finding `json:"finding"`
	// Detail stands in for a lost reply if the write is present, and says what went wrong if that is unclear.
	Detail string `json:"detail,omitempty"`
}

// Outcome is what finally became of a write.
type Outcome string

// The outcomes. A write without one is open.
const (
	Applied    Outcome = "Applied"
	NotApplied Outcome = "NotApplied"
	// Failed may have had partial effect.
	Failed Outcome = "Failed"
	// Unresolved is an unknown outcome that nobody cleared up.
	Unresolved Outcome = "Unknown"
)

// Basis is how an outcome is known.
type Basis string

// The bases.
const (
	ByReply   Basis = "Reply"
	ByLookup  Basis = "Lookup"
	ByPerson  Basis = "Person"
	ByReceipt Basis = "Receipt"
	// ByMismatch is a reported success that verify does not find.
	ByMismatch Basis = "Mismatch"
	// ByExhaustion is a provider that stayed down, and ByInterruption a task that ended first.
	ByExhaustion   Basis = "Exhaustion"
	ByInterruption Basis = "Interruption"
)

// Concluded closes a write.
type Concluded struct {
	fact
	Job     Op      `json:"job"`
	Outcome Outcome `json:"outcome"`
	Basis   Basis   `json:"basis"`
	// Result is set if it is not the body of the last reply.
	Result *string `json:"result,omitempty"`
	// Undo is the arguments of the write's compensation, or UndoError why they cannot be worked out.
	Undo      json.RawMessage `json:"undo,omitempty"`
	UndoError string          `json:"undoError,omitempty"`
	// Fault is why the write was given up, which an open breaker or a drill can say without any attempt.
	Fault *fault.Fault `json:"fault,omitempty"`
	// Final says that a rule's action was Fail.
	Final bool `json:"final,omitempty"`
}

// Filed says that a write's Receipt has been brought to this state.
type Filed struct {
	fact
	Job   Op                    `json:"job"`
	State v1alpha1.ReceiptState `json:"state"`
}

// Ground is why a write was not made.
type Ground string

// The grounds.
const (
	// AlreadyDone is a replay of a recorded result, and Needless a precondition's skipWhen.
	AlreadyDone Ground = "AlreadyDone"
	Needless    Ground = "Needless"
	// Declined is a person's no.
	Declined Ground = "Declined"
	// Barred is a precondition that does not hold, or an expression that fails.
	Barred Ground = "Barred"
	// Unchecked is a precondition whose tool is down.
	Unchecked Ground = "Unchecked"
)

// Waived closes a job for which nothing was ever sent.
type Waived struct {
	fact
	Job    Job    `json:"job"`
	Ground Ground `json:"ground"`
	Why    string `json:"why,omitempty"`
	Result string `json:"result,omitempty"`
}

// Rerouted moves a call whose write was provably not applied to a tool link of its chain.
type Rerouted struct {
	fact
	Call string `json:"call"`
	Link string `json:"link"`
}

// Maker is what expressions saw of a task whose writes this one inherits. It comes before them.
type Maker struct {
	fact
	Name   string          `json:"name"`
	RunID  string          `json:"runID"`
	Prompt string          `json:"prompt,omitempty"`
	Input  json.RawMessage `json:"input,omitempty"`
}

// Inherited is a closed write from the ledger of a child or of a task that this one resumes.
type Inherited struct {
	fact
	Intent     Intended  `json:"intent"`
	Conclusion Concluded `json:"conclusion"`
	RequestID  string    `json:"requestID,omitempty"`
	Undone     bool      `json:"undone,omitempty"`
	// Maker is the run id of the task that made it.
	Maker string `json:"maker,omitempty"`
	// Foreign says that undoing it is not this task's duty.
	Foreign bool `json:"foreign,omitempty"`
	// Rewound says that the copied history stops before it.
	Rewound   bool `json:"rewound,omitempty"`
	Unsettled bool `json:"unsettled,omitempty"`
}

// LeftStanding gives up on undoing a write.
type LeftStanding struct {
	fact
	Job Op `json:"job"`
}
