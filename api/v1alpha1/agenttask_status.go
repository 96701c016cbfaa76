package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Phase is where a task is in its life.
// +kubebuilder:validation:Enum=Pending;Running;Waiting;NeedsDecision;Suspended;Compensating;Succeeded;Failed;Cancelled
type Phase string

// The phases of a task.
const (
	PhasePending       Phase = "Pending"
	PhaseRunning       Phase = "Running"
	PhaseWaiting       Phase = "Waiting"
	PhaseNeedsDecision Phase = "NeedsDecision"
	PhaseSuspended     Phase = "Suspended"
	PhaseCompensating  Phase = "Compensating"
	PhaseSucceeded     Phase = "Succeeded"
	PhaseFailed        Phase = "Failed"
	PhaseCancelled     Phase = "Cancelled"
)

// Finished reports whether the phase is one that a task never leaves.
func (p Phase) Finished() bool {
	return p == PhaseSucceeded || p == PhaseFailed || p == PhaseCancelled
}

// The conditions of a task, beside Ready.
const (
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	ConditionFinished    = "Finished"
	ConditionDegraded    = "Degraded"
	// ConditionDecisionIgnored is present while the newest decision has changed nothing.
	ConditionDecisionIgnored = "DecisionIgnored"
)

// AgentTaskStatus is a summary of the task's journal, and the checkpoint that holds it. It stays under 64 KiB.
// +structType=atomic
type AgentTaskStatus struct {
	// phase is where the task is in its life. Succeeded, Failed and Cancelled are final.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// reason says in one word why the task waits or ended.
	// +optional
	Reason string `json:"reason,omitempty"`
	// message says the same in a sentence.
	// +optional
	Message string `json:"message,omitempty"`
	// waitingUntil is when the present wait ends at the latest.
	// +optional
	WaitingUntil *metav1.Time `json:"waitingUntil,omitempty"`
	// output is the final answer as text, up to 16 KiB.
	// +optional
	Output string `json:"output,omitempty"`
	// outputTruncated says that the journal has more of the answer; "kubectl holdfast result" prints all of it.
	// +optional
	OutputTruncated bool `json:"outputTruncated,omitempty"`
	// result is the final answer as JSON, when the task has an output schema and the answer fits in output.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Result *apiextensionsv1.JSON `json:"result,omitempty"`
	// degraded says that a fallback, cached, truncated or replayed result went into the answer, or that a tool stayed
	// down or a child failed. The Degraded condition says which.
	// +optional
	Degraded bool `json:"degraded,omitempty"`
	// servedBy is the link that gave the latest reply, such as openai/gpt-4o.
	// +optional
	ServedBy string `json:"servedBy,omitempty"`
	// usage is what the task has consumed, with its summarizer, judge and children.
	// +optional
	Usage *Usage `json:"usage,omitempty"`
	// lastFault is the latest failure, whether or not the task recovered from it.
	// +optional
	LastFault *LastFault `json:"lastFault,omitempty"`
	// escalations are the open questions to people. Answer them in spec.decisions.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Escalations []Escalation `json:"escalations,omitempty"`
	// checkpoint is the task's durable state. Only the operator may write it.
	// +optional
	Checkpoint *Checkpoint `json:"checkpoint,omitempty"`
	// conditions are Ready, Reconciling and Stalled as kstatus reads them, Finished and Degraded.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// observedGeneration is the generation of the spec that this status reflects.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// Usage is what a task has consumed.
// +structType=atomic
type Usage struct {
	// steps counts the model's replies.
	Steps int64 `json:"steps"`
	// inputTokens counts tokens sent to models, cached ones included.
	InputTokens int64 `json:"inputTokens"`
	// outputTokens counts tokens written by models, reasoning included.
	OutputTokens int64 `json:"outputTokens"`
	// cost is the tokens at the prices that the Providers list.
	Cost float64 `json:"cost"`
	// retries counts calls that were made again after a fault.
	Retries int64 `json:"retries"`
}

// LastFault is a classified failure.
// +structType=atomic
type LastFault struct {
	// class is the kind of failure, such as RateLimited.
	Class string `json:"class"`
	// provider is the Provider that failed.
	// +optional
	Provider string `json:"provider,omitempty"`
	// message is the start of what the provider said.
	// +optional
	Message string `json:"message,omitempty"`
	// retryAfter is the wait that the provider asked for.
	// +optional
	RetryAfter *metav1.Duration `json:"retryAfter,omitempty"`
}

// Escalation is an open question to a person.
type Escalation struct {
	// id is what a decision must name. It is never used again.
	ID string `json:"id"`
	// reason is Approval, Repeat, OutcomeUnknown, Loop, Exhausted, Restored or CompensationFailed.
	Reason string `json:"reason"`
	// summary says what happened and what each choice does.
	Summary string `json:"summary"`
	// tool is the tool whose call is in question.
	// +optional
	Tool string `json:"tool,omitempty"`
	// args are the call's exact arguments, as JSON.
	// +optional
	Args string `json:"args,omitempty"`
	// argsTruncated says that the journal has more of the arguments; "kubectl holdfast describe" prints all of them.
	// +optional
	ArgsTruncated bool `json:"argsTruncated,omitempty"`
	// fault is the failure that led to the question.
	// +optional
	Fault string `json:"fault,omitempty"`
	// tried lists what Holdfast did before it asked.
	// +optional
	// +listType=atomic
	Tried []string `json:"tried,omitempty"`
	// choices are the answers on offer.
	// +listType=atomic
	Choices []string `json:"choices"`
	// expires is when an approval counts as denied, and any other question fails the task.
	Expires metav1.Time `json:"expires"`
}

// Checkpoint is a task's journal: its latest entries, and a pointer to the sealed ones.
// +structType=atomic
type Checkpoint struct {
	// format is the version of the journal's encoding.
	Format int32 `json:"format"`
	// taskUID is the task that the checkpoint was written for. Another value means that it was restored.
	TaskUID types.UID `json:"taskUID"`
	// runID is what the task's idempotency keys derive from.
	RunID string `json:"runID"`
	// owner is the operator process that runs the task. It is empty while the task is parked or finished.
	// +optional
	Owner string `json:"owner,omitempty"`
	// epoch counts claims. A process stops as soon as it sees an epoch other than its own.
	Epoch int64 `json:"epoch"`
	// crashes counts the takeovers since the task last made progress.
	// +optional
	Crashes int32 `json:"crashes,omitempty"`
	// alone says that the owner runs no other task, so that one more crash is this task's doing.
	// +optional
	Alone bool `json:"alone,omitempty"`
	// size is the length of the whole journal in bytes, before compression.
	// +optional
	Size int64 `json:"size,omitempty"`
	// head is the digest of the newest sealed segment, which names the one before it.
	// +optional
	Head string `json:"head,omitempty"`
	// bucket is the URL of the bucket that holds the segments. It is empty if they are JournalSegments.
	// +optional
	Bucket string `json:"bucket,omitempty"`
	// tail is the rest of the journal.
	// +optional
	Tail Frame `json:"tail,omitempty"`
	// wake is what a parked task waits for, beside status.waitingUntil and an edit of its spec.
	// +optional
	Wake *Wake `json:"wake,omitempty"`
	// heir is the first task that resumed from this one. It alone may undo this task's writes.
	// +optional
	Heir types.UID `json:"heir,omitempty"`
	// pruned says that the journal was deleted when the task's TTL ran out.
	// +optional
	Pruned bool `json:"pruned,omitempty"`
}

// Wake lets any operator process tell when a parked task is due, without opening its journal.
type Wake struct {
	// now says that the task was released in mid-run, and waits for nothing.
	// +optional
	Now bool `json:"now,omitempty"`
	// breakers are the ProviderHealths of which one must admit calls.
	// +optional
	// +listType=atomic
	Breakers []string `json:"breakers,omitempty"`
	// objects are those of which one must change.
	// +optional
	// +listType=atomic
	Objects []ObjectVersion `json:"objects,omitempty"`
}

// ObjectVersion is an object in the task's namespace as the task last saw it.
type ObjectVersion struct {
	// kind is the object's kind.
	Kind string `json:"kind"`
	// name is the object's name.
	Name string `json:"name"`
	// version changes when the object does in a way that matters to a task. It is empty if there was no such object.
	// +optional
	Version string `json:"version,omitempty"`
}
