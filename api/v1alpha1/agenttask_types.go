package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API server runs every rule in this file on every checkpoint, and pays for each field that one reads. Keep them few.
// A field of any JSON has no CEL type, and is reached through dyn.

// AgentTaskSpec is one job for an agent.
// +kubebuilder:validation:XValidation:rule="has(self.prompt) ? !has(self.promptFrom) : has(self.promptFrom) || has(self.resumeFrom)",fieldPath=".prompt",message="exactly one of prompt and promptFrom is required, or neither with resumeFrom"
// +kubebuilder:validation:XValidation:rule="has(self.model) || has(self.agentRef) || has(self.fallbackChainRef)",fieldPath=".model",reason=FieldValueRequired,message="one of model, fallbackChainRef and agentRef is required"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.cancel) || !oldSelf.cancel || has(self.cancel) && self.cancel",fieldPath=".cancel",reason=FieldValueForbidden,message="cancel cannot be unset"
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.decisions) || oldSelf.decisions.all(i, d, has(self.decisions) && i < size(self.decisions) && self.decisions[i] == d)",fieldPath=".decisions",reason=FieldValueForbidden,message="decisions are append-only"
type AgentTaskSpec struct {
	// prompt is what the agent is asked to do.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=262144
	Prompt string `json:"prompt,omitempty"`
	// promptFrom takes the prompt from a ConfigMap, once, when the task starts.
	// +optional
	PromptFrom *PromptSource `json:"promptFrom,omitempty"`
	// input is any JSON, which expressions read as task.input. The model cannot change it, so it is the place for
	// facts that a tool must be able to trust, such as the customer's id.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Input *apiextensionsv1.JSON `json:"input,omitempty"`
	// agentRef is an Agent that supplies whatever the task leaves unset, from instructions to escalation. Lists,
	// schemas and models replace the Agent's whole.
	// +optional
	AgentRef *Ref `json:"agentRef,omitempty"`

	Definition `json:",inline"`

	// resumeFrom goes on from a finished task, with its history and its record of writes.
	// +optional
	ResumeFrom *ResumeFrom `json:"resumeFrom,omitempty"`
	// suspend pauses the task until it is unset. A write in flight finishes first.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// cancel ends the task, and undoes those of its writes that declare compensate. It cannot be unset.
	// +optional
	Cancel bool `json:"cancel,omitempty"`
	// decisions answer the questions in status.escalations. They can only be appended. The first with a choice on
	// offer counts.
	// +optional
	// +listType=map
	// +listMapKey=id
	// +listMapKey=choice
	// +kubebuilder:validation:MaxItems=1024
	// +kubebuilder:validation:XValidation:rule="self.all(d, d.choice == 'MarkDone' || !has(dyn(d).result))",message="result goes only with the choice MarkDone"
	Decisions []Decision `json:"decisions,omitempty"`
	// ttlSecondsAfterFinished is how long a finished task is kept. Default: until it is deleted.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2147483647
	TTLSecondsAfterFinished *int32 `json:"ttlSecondsAfterFinished,omitempty"`
}

// PromptSource is where a prompt is kept.
// +structType=atomic
type PromptSource struct {
	// configMapKeyRef is the ConfigMap and key that hold the prompt.
	ConfigMapKeyRef KeyRef `json:"configMapKeyRef"`
}

// ResumeFrom is a point in a finished task.
// +structType=atomic
type ResumeFrom struct {
	// taskRef is the AgentTask to go on from. It must have finished, with the outcome of every write known.
	TaskRef Ref `json:"taskRef"`
	// step is the last reply of the model to keep. Writes made after it are still remembered. Default: all of them.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Step *int32 `json:"step,omitempty"`
}

// Choice is an answer to a question.
// +kubebuilder:validation:Enum=Approve;Deny;Resend;MarkDone;Continue;Abort
type Choice string

// The values of Choice.
const (
	ChoiceApprove  Choice = "Approve"
	ChoiceDeny     Choice = "Deny"
	ChoiceResend   Choice = "Resend"
	ChoiceMarkDone Choice = "MarkDone"
	ChoiceContinue Choice = "Continue"
	ChoiceAbort    Choice = "Abort"
)

// Decision is a person's answer to one question. It is used once.
// +structType=atomic
type Decision struct {
	// id is the question's id in status.escalations.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=64
	ID string `json:"id"`
	// choice is one of those that the question offers: Approve or Deny a call, Resend a write, MarkDone a write that
	// took effect, Continue the task or Abort it.
	Choice Choice `json:"choice"`
	// by is who decided. Holdfast's admission policy requires the caller's own user name.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	By string `json:"by,omitempty"`
	// message says why.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Message string `json:"message,omitempty"`
	// result is any JSON that stands in for the tool's reply. It goes only with MarkDone.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Result *apiextensionsv1.JSON `json:"result,omitempty"`
}

// The rule that fixes the spec is the dearest, so it sits at the root, where it can tell a checkpoint and skip it: one
// request never changes both status and spec. It compares optional values inside lists, whose size the cost estimator
// can see. It compares instructions and the timeout by meaning, because a Go client drops an empty string and writes
// 24h back as 24h0m0s.

// AgentTask is one run of an agent, from a prompt to an answer. It survives provider outages, bad model output and
// restarts of the operator. Deleting it stops it and undoes nothing; spec.cancel also undoes its writes.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=holdfast,shortName=at;atask
// +kubebuilder:validation:XValidation:rule=`[self.?status.?checkpoint.?size] != [oldSelf.?status.?checkpoint.?size] || ["prompt", "promptFrom", "input", "agentRef", "model", "fallbackChainRef", "retryPolicyRef", "tools", "output", "context", "resumeFrom"].all(f, [dyn(self.spec)[?f]] == [dyn(oldSelf.spec)[?f]]) && [self.spec.?instructions.orValue("")] == [oldSelf.spec.?instructions.orValue("")] && [self.spec.?escalation.?notify] == [oldSelf.spec.?escalation.?notify] && [self.spec.?escalation.?timeout.optMap(d, duration(d))] == [oldSelf.spec.?escalation.?timeout.optMap(d, duration(d))]`,fieldPath=".spec",reason=FieldValueForbidden,messageExpression=`"%s is immutable: only suspend, cancel, decisions, limits and ttlSecondsAfterFinished may change".format([["prompt", "promptFrom", "input", "agentRef", "model", "fallbackChainRef", "retryPolicyRef", "tools", "output", "context", "resumeFrom", "instructions", "escalation"].filter(f, [dyn(self.spec)[?f]] != [dyn(oldSelf.spec)[?f]])[0]])`
// +kubebuilder:selectablefield:JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.reason`
// +kubebuilder:printcolumn:name=Steps,type=integer,JSONPath=`.status.usage.steps`
// +kubebuilder:printcolumn:name="Served By",type=string,JSONPath=`.status.servedBy`
// +kubebuilder:printcolumn:name=Degraded,type=boolean,JSONPath=`.status.degraded`,priority=1
// +kubebuilder:printcolumn:name=Retries,type=integer,JSONPath=`.status.usage.retries`,priority=1
// +kubebuilder:printcolumn:name=Cost,type=number,JSONPath=`.status.usage.cost`,priority=1
// +kubebuilder:printcolumn:name="Last Fault",type=string,JSONPath=`.status.lastFault.class`,priority=1
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.message`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type AgentTask struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// spec is the job. Only suspend, cancel, decisions, limits and ttlSecondsAfterFinished may change.
	Spec AgentTaskSpec `json:"spec"`
	// status is the task's progress, its answer and its checkpoint.
	// +optional
	// +kubebuilder:default={}
	Status AgentTaskStatus `json:"status,omitzero"`
}

// AgentTaskList is a list of AgentTask objects.
// +kubebuilder:object:root=true
type AgentTaskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AgentTask `json:"items"`
}
