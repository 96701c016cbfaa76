// Package mcptool calls and lists the tools of an MCP server over Streamable HTTP.
//
// The SDK negotiates the revision, keeps the session and writes the requests. Their replies are read here, beneath it,
// because it drops a refusal's status and headers, rounds large integers, and sends a call again after some errors. Before
// revision 2026-07-28, one broken reply also fails every call of the session, other tasks' writes included.
package mcptool

import (
	"context"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/sync/singleflight"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/wire"
	"holdfast.dev/holdfast/internal/version"
)

// Client is the tool.Client of one provider. All its calls share one session.
type Client struct {
	source *outbound.Endpoint
	clock  clock.PassiveClock
	sdk    *mcp.Client

	connecting singleflight.Group
	mu         sync.Mutex
	current    *session
	closed     bool
}

// New returns a client that connects when it is first used.
func New(source *outbound.Endpoint, clock clock.PassiveClock) *Client {
	sdk := mcp.NewClient(&mcp.Implementation{Name: "holdfast", Version: version.String()}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true},
	})
	return &Client{source: source, clock: clock, sdk: sdk}
}

// Destination implements tool.Client.
func (c *Client) Destination(ctx context.Context) (string, error) {
	return c.source.Destination(ctx)
}

// Send implements tool.Client. A reply that is cut off or oversized is a fault, since only its end says whether the
// tool succeeded.
func (c *Client) Send(ctx context.Context, request tool.Request) (tool.Response, error) {
	call := request.MCP
	if call == nil {
		return tool.Response{}, unsent(fault.InvalidRequest, "the Provider speaks MCP, and the Tool is not an MCP tool")
	}
	var response tool.Response
	err := c.withSession(ctx, func(s *session, access *outbound.Access) error {
		x := &exchange{access: access, keyHeader: call.KeyHeader, key: call.Key}
		err := x.run(ctx, func(ctx context.Context) error {
			_, err := s.CallTool(ctx, &mcp.CallToolParams{Meta: metaOf(ctx, call), Name: call.Name, Arguments: call.Arguments})
			return err
		})
		if err == nil {
			response, err = x.toolResponse()
		}
		return err
	})
	return response, err
}

func metaOf(ctx context.Context, call *tool.MCPRequest) mcp.Meta {
	trace := propagation.MapCarrier{}
	otel.GetTextMapPropagator().Inject(ctx, trace)
	meta := mcp.Meta{}
	for name, value := range trace {
		meta[name] = value
	}
	if call.KeyMeta != "" {
		meta[call.KeyMeta] = call.Key
	}
	return meta
}

// withSession runs use, and once more on a new session if the first was turned away with nothing run.
func (c *Client) withSession(ctx context.Context, use func(*session, *outbound.Access) error) error {
	access, err := c.source.Access(ctx)
	if err != nil {
		return wire.Outcome(ctx, err)
	}
	for range 2 {
		var s *session
		if s, err = c.acquire(ctx, access); err != nil {
			break
		}
		err = use(s, access)
		stale, isStale := errors.AsType[staleSessionError](err)
		c.release(s, isStale)
		if !isStale {
			break
		}
		err = stale.Fault
	}
	if err != nil {
		return wire.Outcome(ctx, err)
	}
	return nil
}

// staleSessionError is a refusal of the session itself, which a server gives before it looks at the call.
type staleSessionError struct{ *fault.Fault }

func (s staleSessionError) Unwrap() error {
	return s.Fault
}

func unsent(class fault.Class, message string) *fault.Fault {
	return &fault.Fault{Class: class, Message: message, NotApplied: true}
}
