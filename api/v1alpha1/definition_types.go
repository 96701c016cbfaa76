package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

// Definition is how an agent works. An Agent holds one for reuse, and a task's own values win over it leaf by leaf.
// Lists, schemas and models replace whole, so an empty list is not the same as none.
type Definition struct {
	// instructions are the system prompt.
	// +optional
	// +kubebuilder:validation:MaxLength=262144
	Instructions string `json:"instructions,omitempty"`
	// model is the first model to try.
	// +optional
	Model *Model `json:"model,omitempty"`
	// fallbackChainRef is the FallbackChain to try after model. Without model, the chain must start with one.
	// +optional
	FallbackChainRef *Ref `json:"fallbackChainRef,omitempty"`
	// retryPolicyRef is the RetryPolicy for calls whose chain link or Tool names none. It wins over the Provider's.
	// +optional
	RetryPolicyRef *Ref `json:"retryPolicyRef,omitempty"`
	// tools are what the model may call.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:XValidation:rule="self.all(t, has(t.toolRef) ? !has(t.providerRef) && !has(t.agentRef) : has(t.providerRef) != has(t.agentRef))",message="each entry needs exactly one of toolRef, providerRef and agentRef"
	// +kubebuilder:validation:XValidation:rule="self.all(t, has(t.providerRef) == has(t.include))",message="providerRef and include go together"
	Tools []ToolSource `json:"tools,omitzero"`
	// output says what counts as an answer, and how to repair one that falls short.
	// +optional
	Output *Output `json:"output,omitempty"`
	// context says how the history is kept within the model's window.
	// +optional
	Context *Context `json:"context,omitempty"`
	// limits bound the work. A task at a limit fails and keeps its work for resumeFrom; if failing would undo writes,
	// it asks first. They may be changed while the task runs.
	// +optional
	Limits *Limits `json:"limits,omitempty"`
	// escalation says how people are asked.
	// +optional
	Escalation *EscalationPolicy `json:"escalation,omitempty"`
}

// ToolSource offers the model a Tool, tools of an MCP server, or another Agent.
type ToolSource struct {
	// toolRef is a Tool.
	// +optional
	ToolRef *Ref `json:"toolRef,omitempty"`
	// providerRef is an MCP Provider whose tools are imported. A tool that a Tool object covers is never imported.
	// +optional
	ProviderRef *Ref `json:"providerRef,omitempty"`
	// include lists the names to import from providerRef, in which * matches any text.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	Include []string `json:"include,omitempty"`
	// agentRef is an Agent that the model may delegate to. Each call runs as a child AgentTask.
	// +optional
	AgentRef *Ref `json:"agentRef,omitempty"`
}

// Output is what an answer must satisfy.
// +structType=atomic
type Output struct {
	// schema is a JSON Schema (2020-12) for the answer. With one, the answer also appears as JSON in status.result.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Schema *apiextensionsv1.JSON `json:"schema,omitempty"`
	// checks must all hold for the answer.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Checks []Check `json:"checks,omitzero"`
	// requiredTools names the tools that must have succeeded before the task may finish.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=128
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=256
	RequiredTools []string `json:"requiredTools,omitzero"`
	// judge has a second model accept or reject the answer.
	// +optional
	Judge *Judge `json:"judge,omitempty"`
	// maxRepairs is how often the model is told what is wrong and asked again. Default: 2.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	MaxRepairs *int32 `json:"maxRepairs,omitempty"`
	// promptVariants are other instructions, tried in order when repairs fail.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MinLength=1
	// +kubebuilder:validation:items:MaxLength=262144
	PromptVariants []string `json:"promptVariants,omitzero"`
	// sanitizer reformats the answer as a last resort.
	// +optional
	Sanitizer *Helper `json:"sanitizer,omitempty"`
	// whenExhausted is what happens when no answer passes: Fail the task, or Escalate to a person. Default: Fail.
	// +optional
	// +kubebuilder:validation:Enum=Fail;Escalate
	WhenExhausted WhenExhausted `json:"whenExhausted,omitempty"`
}

// Check is a rule for the answer.
type Check struct {
	// expr is a CEL expression over output, prompt and task that must be true, such as 'size(output.sources) >= 2'.
	Expr Expression `json:"expr"`
	// message is what the model is told when expr is false.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=4096
	Message string `json:"message,omitempty"`
}

// Judge is a model that gives a verdict on the answer.
type Judge struct {
	// model is the judge.
	Model Model `json:"model"`
	// criteria say what a good answer is.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=65536
	Criteria string `json:"criteria"`
}

// Helper is a model with a side job.
type Helper struct {
	// model does the job. Its tokens count towards the task's usage.
	Model Model `json:"model"`
}

// Context is how the history is kept short.
// +structType=atomic
type Context struct {
	// summarizer condenses older turns when the history outgrows the window. Default: the task's own model.
	// +optional
	Summarizer *Helper `json:"summarizer,omitempty"`
	// maxToolResultBytes is how much of one tool result the model sees. It is told when there was more. Default: 65536.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=16777216
	MaxToolResultBytes *int32 `json:"maxToolResultBytes,omitempty"`
}

// Limits bound a task.
// +structType=atomic
type Limits struct {
	// steps is the most replies that the model may give. Default: 100.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Steps *int32 `json:"steps,omitempty"`
	// repeats is how often the model may repeat itself before that counts as a loop. Default: 3.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000
	Repeats *int32 `json:"repeats,omitempty"`
	// replans is how often the model may plan again after a write fails its verification. Default: 2.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Replans *int32 `json:"replans,omitempty"`
	// activeTime is the most time spent working. Queueing, parking and waiting for people do not count. Default: 1h.
	// +optional
	ActiveTime *Duration `json:"activeTime,omitempty"`
	// tokens is the most input and output tokens together. Default: no limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=1000000000000
	Tokens *int64 `json:"tokens,omitempty"`
	// cost is the most that the task may spend, at the prices that its Providers list. The task stays Pending while
	// one of its models has no price. Default: no limit.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000000
	Cost *float64 `json:"cost,omitempty"`
	// retries is the most calls that the whole task may make again after faults. Default: no limit.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000000
	Retries *int32 `json:"retries,omitempty"`
	// deadline is the most wall-clock time from the task's creation, such as 30m. Default: no limit.
	// +optional
	Deadline *Duration `json:"deadline,omitempty"`
}

// EscalationPolicy is how people are asked.
// +structType=atomic
type EscalationPolicy struct {
	// timeout is how long a question stays open. After it, an approval counts as denied and any other question fails
	// the task. 0s means never ask. Default: 24h.
	// +optional
	Timeout *Duration `json:"timeout,omitempty"`
	// notify is a Tool to call once for each question. Its args see escalation and task, as in
	// '{"text": escalation.summary}'.
	// +optional
	Notify *ToolCall `json:"notify,omitempty"`
}
