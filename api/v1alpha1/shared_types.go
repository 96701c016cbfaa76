package v1alpha1

import (
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// CredentialsLabel must be "true" on a Secret before Holdfast uses it.
const CredentialsLabel = "holdfast.dev/credentials" //nolint:gosec // A label's name, not a credential.

// ConditionReady is true when a configuration object can be used, and when a task has succeeded.
const ConditionReady = "Ready"

// Ref names an object in the same namespace.
// +structType=atomic
type Ref struct {
	// name is the object's name. The object need not exist yet.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
}

// KeyRef names one value of a Secret or ConfigMap in the same namespace.
// +structType=atomic
type KeyRef struct {
	// name is the object's name. The object need not exist yet.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	Name string `json:"name"`
	// key is the key in the object's data.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// Expression is written in CEL. Quote it in YAML, where a leading ! or { has a meaning of its own.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=8192
type Expression string

// HeaderName is the name of an HTTP header.
// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
type HeaderName string

// HeaderValue is one line of text.
// +kubebuilder:validation:MaxLength=4096
// +kubebuilder:validation:Pattern=`^[^\x00-\x08\x0a-\x1f\x7f]*$`
type HeaderValue string

// FaultClass is a kind of failure.
// +kubebuilder:validation:Enum=ConnectionFailed;DNSFailed;TLSFailed;Timeout;ServerError;Overloaded;RateLimited;Unauthorized;QuotaExhausted;ModelUnavailable;Unknown;ContentPolicy;InvalidRequest;ContextOverflow;Truncated;MalformedOutput;InvalidOutput;InvalidArguments;ToolError;InvalidResult;Loop;OutcomeUnknown
type FaultClass string

// WhenExhausted is what a task does when nothing is left to try.
type WhenExhausted string

// The values of WhenExhausted.
const (
	ExhaustedWait     WhenExhausted = "Wait"
	ExhaustedFail     WhenExhausted = "Fail"
	ExhaustedEscalate WhenExhausted = "Escalate"
)

// Model is a model at a Provider, and how to call it.
// +structType=atomic
type Model struct {
	// providerRef is the Provider that serves the model.
	ProviderRef Ref `json:"providerRef"`
	// name is the model's name as the provider spells it, such as gpt-4o.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// temperature is the sampling temperature. Default: the provider's.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=2
	Temperature *float64 `json:"temperature,omitempty"`
	// maxOutputTokens is the budget for one reply. It doubles when a reply is cut off, up to the model's own limit.
	// +optional
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=100000000
	MaxOutputTokens *int32 `json:"maxOutputTokens,omitempty"`
	// parameters are further fields of the request's body, passed to the provider as they are.
	// +optional
	// +kubebuilder:validation:Type=object
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Parameters *apiextensionsv1.JSON `json:"parameters,omitempty"`
}

// ToolCall is a call that Holdfast makes itself, rather than a model.
// +structType=atomic
type ToolCall struct {
	// toolRef is the Tool to call.
	ToolRef Ref `json:"toolRef"`
	// args is a CEL expression that gives the call's arguments, such as '{"id": result.id}'. Default: the arguments of
	// the call that led to this one.
	// +optional
	Args Expression `json:"args,omitempty"`
}

// Status says whether a configuration object can be used.
type Status struct {
	// conditions holds Ready, whose message names what is missing or wrong.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// observedGeneration is the generation of the spec that this status reflects.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
}

// Config is an object that tasks refer to: an Agent, FallbackChain, Provider, RetryPolicy or Tool.
// +kubebuilder:object:generate=false
type Config interface {
	metav1.Object
	runtime.Object
	// ConfigStatus points into the object, at the part of its status that these kinds share.
	ConfigStatus() *Status
}
