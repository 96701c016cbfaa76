package v1alpha1

import (
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// DefaultServerTTL is that of idempotency.serverTTL.
const DefaultServerTTL = 24 * time.Hour

// Effect is what a call does to the world.
// +kubebuilder:validation:Enum=Read;Idempotent;Write
type Effect string

// The values of Effect.
const (
	EffectRead       Effect = "Read"
	EffectIdempotent Effect = "Idempotent"
	EffectWrite      Effect = "Write"
)

// Repeat is what happens when a model asks again for a write that is done.
// +kubebuilder:validation:Enum=Replay;Confirm;Run
type Repeat string

// The values of Repeat.
const (
	RepeatReplay  Repeat = "Replay"
	RepeatConfirm Repeat = "Confirm"
	RepeatRun     Repeat = "Run"
)

// Approval is when a person must allow a call.
// +kubebuilder:validation:Enum=Always
type Approval string

// ApprovalAlways asks before every call.
const ApprovalAlways Approval = "Always"

// Encoding is the format of a request's body.
// +kubebuilder:validation:Enum=JSON;Form
type Encoding string

// The values of Encoding.
const (
	EncodingJSON Encoding = "JSON"
	EncodingForm Encoding = "Form"
)

// ToolSpec is an operation, and what makes it safe to run.
// +kubebuilder:validation:XValidation:rule="has(self.http) != has(self.mcp)",message="exactly one of http and mcp is required"
// +kubebuilder:validation:XValidation:rule="!has(self.approval) || !has(self.approvalWhen)",fieldPath=".approvalWhen",message="only one of approval and approvalWhen may be set"
// +kubebuilder:validation:XValidation:rule="has(self.mcp) || !self.?idempotency.?meta.hasValue()",fieldPath=".idempotency.meta",message="only for mcp"
// +kubebuilder:validation:XValidation:rule="!(has(self.effect) ? self.effect == 'Read' : has(self.http) && self.http.method in ['GET', 'HEAD']) || !has(self.idempotency) && !has(self.precondition) && !has(self.verify) && !has(self.compensate)",fieldPath=".effect",message="must be Write or Idempotent for idempotency, precondition, verify and compensate to apply"
type ToolSpec struct {
	// providerRef is the HTTP or MCP Provider that serves the tool.
	ProviderRef Ref `json:"providerRef"`
	// description tells the model what the tool does. Default for mcp: the server's.
	// +optional
	// +kubebuilder:validation:MaxLength=16384
	Description string `json:"description,omitempty"`
	// inputSchema is a JSON Schema (2020-12) for the model's arguments. Arguments that it does not declare are refused
	// unless it sets additionalProperties. Default: the server's for mcp, no arguments for http.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	InputSchema *apiextensionsv1.JSON `json:"inputSchema,omitempty"`
	// outputSchema is a JSON Schema for the result. One that does not fit is the fault InvalidResult.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	OutputSchema *apiextensionsv1.JSON `json:"outputSchema,omitempty"`
	// http makes the tool a request to an HTTP Provider.
	// +optional
	HTTP *HTTPTool `json:"http,omitempty"`
	// mcp makes the tool a call to an MCP Provider.
	// +optional
	MCP *MCPTool `json:"mcp,omitempty"`
	// request is a CEL expression over args, task and call.key that gives what is sent, such as
	// '{"amount": args.cents, "customer": task.input.customer}'. If it errors, nothing is. Default: args.
	// +optional
	Request Expression `json:"request,omitempty"`
	// expect is a CEL expression over result, statusCode and args that is true if the call worked, such as 'result.ok'.
	// It is for servers that report failure inside a 200.
	// +optional
	Expect Expression `json:"expect,omitempty"`
	// effect is Read if the call changes nothing, Idempotent if making it twice is the same as once, or else Write.
	// Default: Read for GET and HEAD, what an MCP server's hints say, and otherwise Write.
	// +optional
	Effect Effect `json:"effect,omitempty"`
	// settle is how long after its timeout a write may still take effect. Holdfast waits that long before it acts on
	// an unknown outcome. Default: 30s.
	// +optional
	Settle *Duration `json:"settle,omitempty"`
	// repeat is what happens when the model asks again for a write that is done: Replay the recorded result, replay it
	// but run the call if the model insists (Confirm), or Run it. Default: Replay for Write, Run for Idempotent.
	// +optional
	Repeat Repeat `json:"repeat,omitempty"`
	// idempotency gives each write a key, so that it can be sent again safely or be made once across tasks.
	// +optional
	Idempotency *Idempotency `json:"idempotency,omitempty"`
	// precondition is a lookup before the write, and again after an approval.
	// +optional
	Precondition *Precondition `json:"precondition,omitempty"`
	// verify is a lookup that finds out whether a write took effect when its reply was lost.
	// +optional
	Verify *Verify `json:"verify,omitempty"`
	// compensate undoes the write when its task fails or is cancelled. Its args see the write's args and result.
	// +optional
	Compensate *ToolCall `json:"compensate,omitempty"`
	// approval set to Always has a person allow every call.
	// +optional
	Approval Approval `json:"approval,omitempty"`
	// approvalWhen is a CEL expression over args and task, such as 'args.cents > 10000'. If it is true or errors, a
	// person must allow the call.
	// +optional
	ApprovalWhen Expression `json:"approvalWhen,omitempty"`
	// retryPolicyRef is the RetryPolicy for this tool. It wins over the task's and the Provider's.
	// +optional
	RetryPolicyRef *Ref `json:"retryPolicyRef,omitempty"`
	// fallbackChainRef is the FallbackChain of what stands in for this tool. A write whose outcome is unknown never
	// falls back.
	// +optional
	FallbackChainRef *Ref `json:"fallbackChainRef,omitempty"`
}

// HTTPTool is an HTTP request.
type HTTPTool struct {
	// method is the request's method.
	// +kubebuilder:validation:Enum=GET;HEAD;POST;PUT;PATCH;DELETE
	Method string `json:"method"`
	// path is an RFC 6570 template that is added to the Provider's address, such as /orders/{order}. Arguments that it
	// does not use go in the body, or in the query for GET. Default: the address itself.
	// +optional
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^[^\x00-\x20\x7f#]*$`
	Path string `json:"path,omitempty"`
	// encoding is the body's format. Default: JSON.
	// +optional
	Encoding Encoding `json:"encoding,omitempty"`
}

// MCPTool is a tool of an MCP server.
type MCPTool struct {
	// name is the server's name for the tool. Default: this object's name.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`
}

// Idempotency is how a write is keyed. Set header, argument or meta only if the server honours a key there: Holdfast
// then sends a write again when its outcome is unknown.
// +kubebuilder:validation:XValidation:rule="[has(self.header), has(self.argument), has(self.meta)].filter(set, set).size() <= 1",message="only one of header, argument and meta may be set"
// +kubebuilder:validation:XValidation:rule="has(self.header) || has(self.argument) || has(self.meta) || has(self.key)",message="one of header, argument, meta and key is required"
// +kubebuilder:validation:XValidation:rule="!has(self.serverTTL) || has(self.header) || has(self.argument) || has(self.meta)",fieldPath=".serverTTL",message="needs header, argument or meta"
// +kubebuilder:validation:XValidation:rule="!has(self.ttl) || has(self.key)",fieldPath=".ttl",message="needs key"
type Idempotency struct {
	// header is the header in which the server takes a key, such as Idempotency-Key.
	// +optional
	Header HeaderName `json:"header,omitempty"`
	// argument is the argument in which the server takes a key. The model does not see it.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Argument string `json:"argument,omitempty"`
	// meta is the field of an MCP request's _meta in which the server takes a key.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Meta string `json:"meta,omitempty"`
	// serverTTL is how long the server remembers a key. No write is sent again later than that. Default: 24h.
	// +optional
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be more than 0s"
	ServerTTL *Duration `json:"serverTTL,omitempty"`
	// key is a CEL expression over args and task that names the operation, such as 'args.order'. All tasks in the
	// namespace then make one write for each value. If it errors, nothing is sent.
	// +optional
	Key Expression `json:"key,omitempty"`
	// ttl is how long Holdfast remembers a value of key, in a Receipt. Default: 720h.
	// +optional
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be more than 0s"
	TTL *Duration `json:"ttl,omitempty"`
}

// Precondition is a lookup before a write. If one of its expressions errors, nothing is sent.
// +structType=atomic
// +kubebuilder:validation:XValidation:rule="has(self.skipWhen) || has(self.expect)",message="skipWhen or expect is required"
type Precondition struct {
	ToolCall `json:",inline"`
	// skipWhen is a CEL expression over the lookup's result that is true if the write is not needed.
	// +optional
	SkipWhen Expression `json:"skipWhen,omitempty"`
	// expect is a CEL expression over the lookup's result that must be true for the write to be sent.
	// +optional
	Expect Expression `json:"expect,omitempty"`
}

// Verify is a lookup after a write.
// +structType=atomic
type Verify struct {
	ToolCall `json:",inline"`
	// expect is a CEL expression over the lookup's result, args and call.key. True means that the write took effect;
	// false or a 404, that it did not. Anything else leaves the outcome unknown.
	Expect Expression `json:"expect"`
	// result is a CEL expression whose value stands in for the lost reply. Default: the lookup's result.
	// +optional
	Result Expression `json:"result,omitempty"`
	// always also checks writes that reported success. After a mismatch the model plans again.
	// +optional
	Always bool `json:"always,omitempty"`
}

// Tool is one operation that a model may call, under this object's name. An edit reaches running tasks, but not a
// write that has begun.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:categories=holdfast,shortName=hftool
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Provider,type=string,JSONPath=`.spec.providerRef.name`
// +kubebuilder:printcolumn:name=Method,type=string,JSONPath=`.spec.http.method`
// +kubebuilder:printcolumn:name=Path,type=string,JSONPath=`.spec.http.path`
// +kubebuilder:printcolumn:name=Effect,type=string,JSONPath=`.spec.effect`,priority=1
// +kubebuilder:printcolumn:name=Message,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`,priority=1
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Tool struct {
	metav1.TypeMeta `json:",inline"`
	// metadata is the standard object metadata.
	// +optional
	metav1.ObjectMeta `json:"metadata,omitempty"`
	// spec is the operation, and what makes it safe to run.
	Spec ToolSpec `json:"spec"`
	// status says whether the Tool can be used.
	// +optional
	// +kubebuilder:default={}
	Status Status `json:"status,omitzero"`
}

// ConfigStatus implements Config.
func (t *Tool) ConfigStatus() *Status { return &t.Status }

// ToolList is a list of Tool objects.
// +kubebuilder:object:root=true
type ToolList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tool `json:"items"`
}
