package mcptool_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/mcptool"
	"holdfast.dev/holdfast/test/sim/mcpserver"
)

// scripted answers one method with the result that answer gives for its parameters, as the SDK would not.
func scripted(revision, method string, answer func(params gjson.Result) string) *mcptool.Client {
	server := mcpserver.New(mcpserver.Options{Revision: revision}, mcpserver.Tool{Name: "refund"})
	DeferCleanup(server.Close)
	return clientOf(answering(server, method, answer))
}

// answering takes one method over from a server.
func answering(server http.Handler, method string, answer func(params gjson.Result) string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if request := gjson.ParseBytes(body); request.Get("method").Str == method {
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
			fmt.Fprintf(w, ": hello\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/progress\"}\r\n\r\n"+
				"event: message\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,\r\ndata: \"result\":%s}\r\n\r\n", request.Get("id").Raw, answer(request.Get("params")))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	})
}

var _ = Describe("A result", func() {
	send := func(ctx context.Context, result string) (tool.Response, error) {
		return scripted(mcpserver.Stateless, "tools/call", func(gjson.Result) string { return result }).Send(ctx, call("refund"))
	}

	DescribeTable("becomes text", func(ctx SpecContext, result, body string, isError bool) {
		Expect(send(ctx, result)).To(Equal(tool.Response{StatusCode: 200, Body: body, IsError: isError}))
	},
		Entry("structured, exactly", `{"content":[{"type":"text","text":"done"}],"structuredContent":{"id":9007199254740993}}`, `{"id":9007199254740993}`, false),
		Entry("a failure, in its own words", `{"isError":true,"content":[{"type":"text","text":"no funds"}],"structuredContent":{}}`, "no funds", true),
		Entry("empty", `{"content":[],"structuredContent":null}`, "", false),
		Entry("without the credential", `{"content":[{"type":"text","text":"`+strings.Replace(token, "s", `\u0073`, 1)+`"}]}`, "[redacted]", false),
		Entry("whatever it holds", `{"content":[{"type":"image","mimeType":"image/png","data":"AAAAAA=="},{"type":"resource_link","uri":"demo://a","name":"A"},`+
			`{"type":"resource","resource":{"uri":"demo://b","text":"B"}},{"type":"resource","resource":{"uri":"demo://c","blob":"AAAA"}},{"type":"hologram"}]}`,
			"[image, image/png, 4 bytes, not shown]\n[link, demo://a, A]\n[resource, demo://b]\nB\n[resource, demo://c, 3 bytes, not shown]\n[hologram, not shown]", false),
	)

	DescribeTable("is no success", func(ctx SpecContext, result string, class fault.Class) {
		Expect(send(ctx, result)).Error().To(unknown(class))
	},
		Entry("if it asks for input", `{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create"}}}`, fault.ToolError),
		Entry("if it asks for another try", `{"resultType":"input_required","requestState":"s"}`, fault.Overloaded),
		Entry("if it is not an object", `null`, fault.ConnectionFailed),
		Entry("if it is oversized", `{"content":[{"type":"text","text":"`+strings.Repeat("x", tool.MaxResultBytes)+`"}]}`, fault.ToolError),
	)

	for _, revision := range []string{stateful, mcpserver.Stateless} {
		DescribeTable("that is an error of revision "+revision+" is not applied only where that is certain", func(ctx SpecContext, code int, message string, want OmegaMatcher) {
			server, client := start(mcpserver.Options{Revision: revision}, mcpserver.Tool{Name: "fails", Run: func(context.Context, mcpserver.Call) (*mcp.CallToolResult, error) {
				return nil, &jsonrpc.Error{Code: int64(code), Message: message}
			}})
			Expect(client.Send(ctx, call("fails"))).Error().To(And(want, HaveField("Message", ContainSubstring(message))))
			Expect(server.Calls()).To(HaveLen(1))
			Expect(client.Send(ctx, call("unheard-of"))).Error().To(refused(fault.InvalidRequest))
		},
			Entry(nil, -32602, "MCP error -32602: Invalid arguments for tool fails", refused(fault.InvalidRequest)),
			Entry(nil, -32602, "MCP error -32602: Output validation error", unknown(fault.InvalidRequest)),
			Entry(nil, -32602, "no such checkout session id", unknown(fault.InvalidRequest)),
			Entry(nil, -32603, "database is down", unknown(fault.ServerError)),
			Entry(nil, 42, "session not found", unknown(fault.ToolError)),
		)
	}
})
