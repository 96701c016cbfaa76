// Package tool is the one interface to tool servers. Each subpackage adapts one protocol to it.
package tool

import (
	"context"
	"encoding/json"
)

// MaxResultBytes is the most of a server's answer that is read, after decompression.
const MaxResultBytes = 8 << 20

// Client makes single attempts: neither it nor anything under it sends a write twice.
type Client interface {
	// Destination identifies where requests go, without revealing a secret URL.
	Destination(ctx context.Context) (string, error)
	// Send makes one attempt. A failure is a *fault.Fault, unless ctx was cancelled: then it is ctx's cause. A cause
	// of context.DeadlineExceeded is a Timeout. A 2xx whose body is cut off or oversized is an Incomplete response,
	// not a failure, because the server acted.
	Send(ctx context.Context, request Request) (Response, error)
}

// Request is a call down to its bytes, without credentials. It is stored in the journal. One of HTTP and MCP is set.
type Request struct {
	HTTP *HTTPRequest `json:"http,omitempty"`
	MCP  *MCPRequest  `json:"mcp,omitempty"`
}

// HTTPRequest is a call of an HTTP tool.
type HTTPRequest struct {
	Method string `json:"method"`
	// Target is the escaped path and query, below the provider's URL.
	Target      string `json:"target"`
	ContentType string `json:"contentType,omitempty"`
	Body        string `json:"body,omitempty"`
	// KeyHeader is the header that carries Key.
	KeyHeader string `json:"keyHeader,omitempty"`
	Key       string `json:"key,omitempty"`
	// Once marks a write. Only a GET or HEAD that is not one may follow a redirect, or be repeated when an idle
	// connection turns out to be dead.
	Once bool `json:"once,omitempty"`
}

// MCPRequest is a call of an MCP tool.
type MCPRequest struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	// KeyHeader is the HTTP header, or KeyMeta the member of _meta, that carries Key.
	KeyHeader string `json:"keyHeader,omitempty"`
	KeyMeta   string `json:"keyMeta,omitempty"`
	Key       string `json:"key,omitempty"`
}

// Response is a server's answer to a call that it carried out.
type Response struct {
	StatusCode int
	// Body is valid UTF-8, free of credentials.
	Body string
	// IsError is the tool's own word that it failed.
	IsError bool
	// Incomplete says that Body is only the start of what the server meant to send.
	Incomplete bool
	RequestID  string
}

// Binding says how a tool's arguments become a Request. It is plain data, so that an intent can freeze it.
// One of HTTP and MCP is set.
type Binding struct {
	HTTP *HTTPBinding `json:"http,omitempty"`
	MCP  *MCPBinding  `json:"mcp,omitempty"`
	// At most one of these says where the server takes an idempotency key.
	KeyHeader   string `json:"keyHeader,omitempty"`
	KeyArgument string `json:"keyArgument,omitempty"`
	KeyMeta     string `json:"keyMeta,omitempty"`
	// Once marks a write, whatever its method.
	Once bool `json:"once,omitempty"`
}

// HTTPBinding is the route of an HTTP tool.
type HTTPBinding struct {
	Method string `json:"method"`
	// Path is an RFC 6570 template.
	Path string `json:"path"`
	// Form encodes the body as a form instead of as JSON.
	Form bool `json:"form,omitempty"`
}

// MCPBinding names a tool of an MCP server.
type MCPBinding struct {
	Name string `json:"name"`
}

// Keyed reports whether the server honours an idempotency key.
func (b Binding) Keyed() bool {
	return b.KeyHeader != "" || b.KeyArgument != "" || b.KeyMeta != ""
}

// Description is a tool as its server describes it.
type Description struct {
	Name         string
	Description  string
	InputSchema  json.RawMessage
	OutputSchema json.RawMessage
	ReadOnly     bool
	Idempotent   bool
}
