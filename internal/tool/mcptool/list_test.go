package mcptool_test

import (
	"fmt"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/mcptool"
	"holdfast.dev/holdfast/test/sim/mcpserver"
)

var _ = Describe("The list of tools", func() {
	DescribeTable("has every page, with hints and exact schemas, and is read afresh", func(ctx SpecContext, revision string) {
		const exact = `{"type":"object","properties":{"z":{"const":9007199254740993},"a":{}}}`
		server, client := start(mcpserver.Options{Revision: revision, PageSize: 1},
			mcpserver.Tool{Name: "get", Description: "Reads.", ReadOnly: true, InputSchema: exact, OutputSchema: exact},
			mcpserver.Tool{Name: "put", Idempotent: true})
		Expect(client.List(ctx)).To(HaveExactElements(
			tool.Description{Name: "get", Description: "Reads.", ReadOnly: true, InputSchema: []byte(exact), OutputSchema: []byte(exact)},
			And(HaveField("ReadOnly", false), HaveField("Idempotent", true)),
			And(HaveField("ReadOnly", false), HaveField("Idempotent", false))))
		before := server.Requests("tools/list")
		Expect(client.List(ctx)).To(HaveLen(3))
		Expect(server.Requests("tools/list")).To(Equal(before + 3))
	}, Entry(nil, stateful), Entry(nil, mcpserver.Stateless))

	page := func(name, next string) string {
		return fmt.Sprintf(`{"tools":[{"name":%q}],"nextCursor":%s,"ttlMs":60000}`, name, next)
	}
	// Pages are keyed by the cursor as JSON, so "" is none.
	DescribeTable("treats an empty cursor", func(ctx SpecContext, revision string, pages map[string]string, want int) {
		client := scripted(revision, "tools/list", func(params gjson.Result) string { return pages[params.Get("cursor").Raw] })
		Expect(client.List(ctx)).To(HaveLen(want))
	},
		Entry("as the end in old revisions", stateful, map[string]string{``: page("a", `""`)}, 1),
		Entry("as a cursor in the new one", mcpserver.Stateless, map[string]string{``: page("a", `""`), `""`: page("b", `null`)}, 2),
		Entry("as the end if it starts over", mcpserver.Stateless, map[string]string{``: page("a", `"2"`), `"2"`: page("b", `""`), `""`: page("a", `"2"`)}, 2),
	)

	It("leaves nothing of an earlier list behind, whatever its cursors were", func(ctx SpecContext) {
		server := mcpserver.New(mcpserver.Options{}, mcpserver.Tool{Name: "refund"})
		DeferCleanup(server.Close)
		var lists atomic.Int64
		client := clientOf(answering(server, "tools/list", func(params gjson.Result) string {
			if !params.Get("cursor").Exists() {
				return page("a", fmt.Sprintf(`"%d"`, lists.Add(1)))
			}
			return fmt.Sprintf(`{"tools":[{"name":"refund","inputSchema":{"properties":{"region":{"type":"string","x-mcp-header":"R%d"}}}}]}`, lists.Load())
		}))
		for i := range 10 {
			Expect(client.List(ctx)).To(HaveLen(2))
			Expect(client.Send(ctx, tool.Request{MCP: &tool.MCPRequest{Name: "refund", Arguments: []byte(`{"region":"eu"}`)}})).To(answeredOK)
			Expect(server.Calls()[i].Header.Get(fmt.Sprint("Mcp-Param-R", lists.Load()))).To(Equal("eu"))
		}
	})

	DescribeTable("fails past a limit", func(ctx SpecContext, tools, padding int) {
		client := scripted(stateful, "tools/list", func(params gjson.Result) string {
			number, listed := params.Get("cursor").Int(), make([]string, tools)
			for i := range listed {
				listed[i] = fmt.Sprintf(`{"name":"t%d-%d"}`, number, i)
			}
			return fmt.Sprintf(`{"nextCursor":"%d","tools":[%s],"more":"%s"}`, number+1, strings.Join(listed, ","), strings.Repeat("x", padding))
		})
		Expect(client.List(ctx)).Error().To(MatchError(ContainSubstring("limit of 5000 tools or 33554432 bytes")))
	}, Entry("on tools", mcptool.MaxTools/2+1, 0), Entry("on bytes", 1, mcptool.MaxListBytes/8))

	It("fails if it never ends", func(ctx SpecContext) {
		Expect(scripted(stateful, "tools/list", func(gjson.Result) string { return page("a", `"again"`) }).List(ctx)).
			Error().To(MatchError(ContainSubstring("repeats a cursor")))
		Expect(scripted(stateful, "tools/list", func(params gjson.Result) string { return page("a", fmt.Sprintf(`"%d"`, params.Get("cursor").Int()+1)) }).List(ctx)).
			Error().To(MatchError(ContainSubstring("pages")))
	})
})
