package mcptool

import (
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool/wire"
)

const (
	connectTimeout = 30 * time.Second
	// statelessRevision is the first revision without a handshake. Revisions are dates, and order as strings.
	statelessRevision = "2026-07-28"
)

type session struct {
	*mcp.ClientSession
	url string
	// users counts the calls that hold the session. The Client's mutex guards it.
	users int
}

func (s *session) stateless() bool {
	return s.InitializeResult().ProtocolVersion >= statelessRevision
}

// Close ends the session once the calls in flight have ended. A later call still works, on a session of its own: a
// task may hold the client of a Provider that has since been edited.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.replace(nil)
}

// acquire returns a session that stays open until it is released.
func (c *Client) acquire(ctx context.Context, access *outbound.Access) (*session, error) {
	url := access.URL.String()
	for {
		if s := c.hold(url); s != nil {
			return s, nil
		}
		flight := c.connecting.DoChan(url, func() (any, error) { return nil, c.connect(access) })
		select {
		case <-ctx.Done():
			// If the client is closed meanwhile, someone must still end the session.
			go func() {
				<-flight
				c.touch(url)
			}()
			return nil, unsent(fault.Timeout, "the MCP server did not finish its handshake in time")
		case result := <-flight:
			if f := fault.From(result.Err); f != nil {
				return nil, new(*f)
			}
		}
	}
}

func (c *Client) hold(url string) *session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil || c.current.url != url {
		return nil
	}
	c.current.users++
	return c.current
}

// touch holds and releases the current session, and reports whether there was one.
func (c *Client) touch(url string) bool {
	s := c.hold(url)
	if s != nil {
		c.release(s, false)
	}
	return s != nil
}

func (c *Client) release(s *session, stale bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s.users--
	if s != c.current {
		s.closeIfUnused()
	} else if stale || c.closed {
		c.replace(nil)
	}
}

func (c *Client) replace(next *session) {
	if c.current != nil {
		c.current.closeIfUnused()
	}
	c.current = next
}

func (s *session) closeIfUnused() {
	if s.users == 0 {
		// Closing tells the server, which may take the SDK's five seconds to fail.
		go func() { _ = s.Close() }()
	}
}

// connect makes a session the current one. It belongs to no caller, since all who wait share it.
func (c *Client) connect(access *outbound.Access) error {
	url := access.URL.String()
	if c.touch(url) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()

	x := &exchange{access: access}
	sdkSession, err := c.sdk.Connect(x.attach(ctx), &mcp.StreamableClientTransport{
		Endpoint:             url,
		HTTPClient:           &http.Client{Transport: transport{clock: c.clock}},
		MaxRetries:           -1,
		DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		return handshakeFault(x, err)
	}
	s := &session{ClientSession: sdkSession, url: url}
	if s.stateless() {
		// For the sake of headerPage. If the list fails, the calls that needed it say so.
		_, _ = s.list(ctx, access)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(s)
	return nil
}

func handshakeFault(x *exchange, err error) *fault.Fault {
	f := fault.From(x.failure)
	if f == nil {
		if f = fault.From(err); f == nil {
			f = fault.New(fault.ServerError, "%s", excerpt(wire.Clean(x.access, err.Error())))
		}
	}
	// What is wrong with a handshake is wrong with the provider, and is nothing that a model could fix.
	if f.StatusCode == http.StatusForbidden && f.Class == fault.ToolError {
		f.Class = fault.Unauthorized
	} else if f.Class == fault.ToolError || f.Class == fault.InvalidRequest {
		f.Class = fault.ConnectionFailed
	}
	f.Message, f.NotApplied = "connecting to the MCP server: "+f.Message, true
	return f
}
