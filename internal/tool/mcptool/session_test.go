package mcptool_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/test/sim/mcpserver"
	"holdfast.dev/holdfast/test/sim/mishap"
)

var _ = Describe("A session", func() {
	for _, revision := range mcpserver.Revisions {
		DescribeTable("of revision "+revision+" carries arguments, key, credentials and trace", func(spec SpecContext, json bool) {
			const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
			otel.SetTextMapPropagator(propagation.TraceContext{})
			ctx := propagation.TraceContext{}.Extract(spec, propagation.MapCarrier{"traceparent": parent})
			server, client := start(mcpserver.Options{Revision: revision, JSON: json})

			Expect(client.Send(ctx, tool.Request{MCP: &tool.MCPRequest{
				Name: "refund", Arguments: []byte(`{"id":9007199254740993}`), KeyMeta: "example.com/key", Key: "k1",
			}})).To(Equal(tool.Response{StatusCode: 200, Body: "ok"}))
			Expect(client.Send(ctx, tool.Request{MCP: &tool.MCPRequest{
				Name: "refund", Arguments: []byte(`{}`), KeyHeader: "Idempotency-Key", Key: "k2",
			}})).To(answeredOK)

			calls := server.Calls()
			Expect(calls[0].Arguments).To(BeEquivalentTo(`{"id":9007199254740993}`))
			Expect(calls[0].Meta).To(And(HaveKeyWithValue("example.com/key", "k1"), HaveKeyWithValue("traceparent", parent)))
			for name, want := range map[string]string{
				"Idempotency-Key": "k2", "Authorization": "Bearer " + token, "Traceparent": parent, "Mcp-Protocol-Version": revision,
			} {
				Expect(calls[1].Header.Get(name)).To(Equal(want))
			}
		}, Entry("in a stream", false), Entry("in JSON", true))
	}

	DescribeTable("is shared, and replaced once after a restart", func(ctx SpecContext, before, after mcpserver.Options, handshakes int) {
		server, client := start(before)
		burst := func() {
			var wg sync.WaitGroup
			for range 20 {
				wg.Go(func() {
					defer GinkgoRecover()
					Expect(client.Send(ctx, call("refund"))).To(answeredOK)
				})
			}
			wg.Wait()
		}
		burst()
		server.RestartAs(after)
		burst()
		Expect(server.Calls()).To(HaveLen(40))
		Expect(server.Requests("initialize")).To(Equal(handshakes))
	},
		Entry("with 404", mcpserver.Options{Revision: stateful}, mcpserver.Options{Revision: stateful}, 2),
		Entry("with 400", mcpserver.Options{Revision: stateful}, mcpserver.Options{Revision: stateful, StaleIs400: true}, 2),
		Entry("as a newer server", mcpserver.Options{Revision: stateful}, mcpserver.Options{}, 1),
		Entry("as an older server", mcpserver.Options{}, mcpserver.Options{Revision: stateful}, 1),
	)

	It("is not replaced again and again", func(ctx SpecContext) {
		server, client := start(mcpserver.Options{Revision: stateful})
		server.Mishaps.Add(mishap.Rule{Operation: "refund", Times: mishap.Always, Before: mishap.Fail(404)})
		Expect(client.Send(ctx, call("refund"))).Error().To(And(HaveField("Class", fault.ConnectionFailed), HaveField("NotApplied", true)))
		Expect(server.Requests("refund")).To(Equal(2))
	})

	DescribeTable("never sends a call twice, and outlives its failure with the other calls", func(ctx SpecContext, action mishap.Action, want OmegaMatcher) {
		server, client := start(mcpserver.Options{Revision: stateful}, mcpserver.Tool{Name: "bystander"})
		gate := mishap.NewGate()
		DeferCleanup(gate.Release)
		server.Mishaps.Add(mishap.Rule{Operation: "bystander", After: gate.Hold}, mishap.Rule{Operation: "refund", After: action})
		bystander := make(chan error, 1)
		go func() {
			_, err := client.Send(ctx, call("bystander"))
			bystander <- err
		}()
		Eventually(gate.Arrived()).Should(BeClosed())
		Expect(client.List(ctx)).To(HaveLen(2)) // It leaves a connection to reuse.

		keyed := call("refund")
		keyed.MCP.KeyHeader, keyed.MCP.Key = "Idempotency-Key", "k"
		Expect(client.Send(ctx, keyed)).Error().To(want)
		Expect(server.Requests("refund")).To(Equal(1))
		gate.Release()
		Eventually(bystander).Should(Receive(BeNil()))
		Expect(client.Send(ctx, call("refund"))).To(answeredOK)
		Expect(server.Requests("initialize")).To(Equal(1))
	},
		Entry("a lost reply", mishap.Action(mishap.Drop), unknown(fault.ConnectionFailed)),
		Entry("a 503", mishap.Fail(503, "Retry-After", "3"), And(unknown(fault.ServerError), HaveField("RetryAfter", 3*time.Second))),
		Entry("a 429", mishap.Fail(429, "Retry-After", "3"), And(refused(fault.RateLimited), HaveField("RetryAfter", 3*time.Second))),
		Entry("a 401", mishap.Fail(401), refused(fault.Unauthorized)),
		Entry("a 400", mishap.Fail(400), refused(fault.InvalidRequest)),
		Entry("a redirect", mishap.Fail(307, "Location", "/"), unknown(fault.ToolError)),
		Entry("a page of HTML", reply("text/html", "<html>"), unknown(fault.ServerError)),
		Entry("half of the JSON", reply("application/json", `{"jsonrpc":"2.0","res`), unknown(fault.ServerError)),
		Entry("half of a stream", reply("text/event-stream", "id: 1\ndata: {\"jsonrpc\":"), unknown(fault.ConnectionFailed)),
	)

	It("times out with an unknown outcome", func(spec SpecContext) {
		ctx, cancel := context.WithCancelCause(spec)
		done := make(chan struct{})
		defer close(done)
		_, client := start(mcpserver.Options{Revision: stateful}, mcpserver.Tool{Name: "slow", Run: func(context.Context, mcpserver.Call) (*mcp.CallToolResult, error) {
			cancel(context.DeadlineExceeded)
			<-done
			return mcpserver.Text("late"), nil
		}})
		Expect(client.Send(ctx, call("slow"))).Error().To(unknown(fault.Timeout))
		Expect(client.Send(spec, call("refund"))).To(answeredOK)
	})

	DescribeTable("that cannot begin is the provider's fault, with nothing applied", func(ctx SpecContext, status int, class fault.Class) {
		server, client := start(mcpserver.Options{})
		server.Mishaps.Add(mishap.Rule{Times: mishap.Always, Before: mishap.Fail(status)})
		Expect(client.Send(ctx, call("refund"))).Error().To(refused(class))
		server.Mishaps.Clear()
		Expect(client.Send(ctx, call("refund"))).To(answeredOK)
	}, Entry(nil, 500, fault.ServerError), Entry(nil, 403, fault.Unauthorized), Entry(nil, 404, fault.ConnectionFailed))

	It("answers a ping in the middle of a call", func(ctx SpecContext) {
		_, client := start(mcpserver.Options{Revision: stateful}, mcpserver.Tool{Name: "pings", Run: func(ctx context.Context, c mcpserver.Call) (*mcp.CallToolResult, error) {
			return mcpserver.Text("ok"), c.Session.Ping(ctx, nil)
		}})
		Expect(client.Send(ctx, call("pings"))).To(answeredOK)
	}, SpecTimeout(time.Minute))

	It("repeats in a header the argument that a tool wants there", func(ctx SpecContext) {
		server, client := start(mcpserver.Options{},
			mcpserver.Tool{Name: "routed", InputSchema: `{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`})
		Expect(client.Send(ctx, tool.Request{MCP: &tool.MCPRequest{Name: "routed", Arguments: []byte(`{"region":"eu"}`)}})).To(answeredOK)
		Expect(server.Calls()[0].Header.Get("Mcp-Param-Region")).To(Equal("eu"))
	})

	It("ends on Close, and a later call leaves none behind", func(ctx SpecContext) {
		server, client := start(mcpserver.Options{Revision: stateful})
		Expect(client.Send(ctx, call("refund"))).To(answeredOK)
		Expect(server.Sessions()).To(Equal(1))
		client.Close()
		Expect(client.Send(ctx, call("refund"))).To(answeredOK)
		Eventually(server.Sessions).Should(BeZero())
	})
})

func unknown(class fault.Class) OmegaMatcher {
	return And(HaveField("Class", class), HaveField("NotApplied", false))
}

func refused(class fault.Class) OmegaMatcher {
	return And(HaveField("Class", class), HaveField("NotApplied", true))
}

func reply(contentType, body string) mishap.Action {
	return func(w http.ResponseWriter) bool {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
		return false
	}
}

// The SDK, left to itself, lists the tools and calls again after this error.
var _ = It("A call that fails for its headers in a 200, so perhaps after its tool ran, is sent once", func(ctx SpecContext) {
	server := mcpserver.New(mcpserver.Options{Revision: "2026-07-28"}, mcpserver.Tool{Name: "refund"})
	DeferCleanup(server.Close)
	var calls atomic.Int64
	client := clientOf(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); gjson.GetBytes(body, "method").Str != "tools/call" {
			server.ServeHTTP(w, r)
			return
		}
		calls.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32020,"message":"header mismatch"}}`, gjson.GetBytes(body, "id").Raw)
	}))

	Expect(client.Send(ctx, call("refund"))).Error().To(HaveOccurred())

	Expect(calls.Load()).To(BeEquivalentTo(1))
})
