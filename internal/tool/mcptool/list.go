package mcptool

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/wire"
)

const (
	// MaxPages is the most pages in a server's list of tools.
	MaxPages = 1000
	// MaxTools is the most tools in it.
	MaxTools = 5000
	// MaxListBytes is the most bytes in all its pages.
	MaxListBytes = 32 << 20
)

// The SDK leaves an empty cursor out, and keeps every page under its cursor for as long as the session lasts. So it is
// shown only these two, and no tool on the server's pages.
const (
	// nextPage stands for the server's cursor.
	nextPage = "holdfast.dev/next-page"
	// headerPage is a page that is never sent for. It has the tools that want arguments repeated in headers, which
	// the SDK does for the tools that it has seen listed.
	headerPage = "holdfast.dev/header-page"
)

// List returns all the tools, in the server's order, or fails.
func (c *Client) List(ctx context.Context) ([]tool.Description, error) {
	var tools []tool.Description
	err := c.withSession(ctx, func(s *session, access *outbound.Access) (err error) {
		tools, err = s.list(ctx, access)
		return err
	})
	return tools, err
}

func (s *session) list(ctx context.Context, access *outbound.Access) ([]tool.Description, error) {
	var tools []tool.Description
	var wantHeaders []string
	names, cursors := map[string]bool{}, map[string]bool{}
	for page, cursor, size := "", "", 0; len(cursors) < MaxPages; {
		x := &exchange{access: access, cursor: cursor}
		if err := s.listPage(ctx, x, page); err != nil {
			return nil, err
		}
		before := len(tools)
		for _, listed := range toolsOf(x.result).Array() {
			if description := describe(access, listed); description.Name != "" && !names[description.Name] {
				names[description.Name] = true
				tools = append(tools, description)
				if schema := listed.Get("inputSchema").Raw; strings.Contains(schema, `"x-mcp-header"`) {
					wantHeaders = append(wantHeaders, `{"name":`+listed.Get("name").Raw+`,"inputSchema":`+schema+`}`)
				}
			}
		}
		if size += len(x.result.Raw); size > MaxListBytes || len(tools) > MaxTools {
			return nil, fault.New(fault.InvalidResult, "the server's list is longer than the limit of %d tools or %d bytes", MaxTools, MaxListBytes)
		}

		// An empty cursor is a real one in the stateless revision, unless following it only starts the list again.
		next := x.result.Get("nextCursor")
		if next.Type != gjson.String || next.Str == "" && !s.stateless() || cursor == `""` && len(tools) == before {
			return tools, s.listPage(ctx, &exchange{access: access, ownTools: "[" + strings.Join(wantHeaders, ",") + "]"}, headerPage)
		}
		if page, cursor = nextPage, next.Raw; cursors[cursor] {
			return nil, fault.New(fault.InvalidResult, "the server's list of tools never ends: it repeats a cursor")
		}
		cursors[cursor] = true
	}
	return nil, fault.New(fault.InvalidResult, "the server's list of tools has more than the limit of %d pages", MaxPages)
}

func (s *session) listPage(ctx context.Context, x *exchange, page string) error {
	return x.run(ctx, func(ctx context.Context) error {
		_, err := s.ListTools(ctx, &mcp.ListToolsParams{Cursor: page})
		return err
	})
}

func toolsOf(result gjson.Result) gjson.Result {
	if tools := result.Get("tools"); tools.IsArray() {
		return tools
	}
	return gjson.Parse("[]")
}

func describe(access *outbound.Access, listed gjson.Result) tool.Description {
	schema := func(name string) json.RawMessage {
		if value := listed.Get(name); value.IsObject() {
			return json.RawMessage(wire.Clean(access, value.Raw))
		}
		return nil
	}
	return tool.Description{
		Name:         wire.Clean(access, listed.Get("name").Str),
		Description:  wire.Clean(access, listed.Get("description").Str),
		InputSchema:  schema("inputSchema"),
		OutputSchema: schema("outputSchema"),
		ReadOnly:     listed.Get("annotations.readOnlyHint").Type == gjson.True,
		Idempotent:   listed.Get("annotations.idempotentHint").Type == gjson.True,
	}
}
