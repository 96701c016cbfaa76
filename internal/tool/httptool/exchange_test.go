package httptool_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/propagation"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/tool"
)

var _ = Describe("An exchange", func() {
	echoTarget := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }

	DescribeTable("goes below the provider's URL", func(ctx SpecContext, base, target, want string) {
		Expect(clientOf(serve(echoTarget).URL+base).Send(ctx, call("GET", target))).To(HaveField("Body", want))
	},
		Entry(nil, "", "", "/"),
		Entry(nil, "/v1", "/o/a%2Fb", "/v1/o/a%2Fb"),
		Entry(nil, "/v1/", "/o/", "/v1/o/"),
		Entry(nil, "/hook/?v=1", "", "/hook/?v=1"),
		Entry(nil, "/a%2Fb?v=1#x", "/o?q=2", "/a%2Fb/o?v=1&q=2"),
		Entry(nil, "/é", "/订单/a%2Fb?é=1", "/%C3%A9/%E8%AE%A2%E5%8D%95/a%2Fb?%C3%A9=1"),
	)

	It("keeps an argument in its segment, whatever the literals around it", func(ctx SpecContext) {
		const inTemplate = "aZ0-._~!$&'()*+,;=:@[]é订😀\u00a0"
		server, random := serve(echoTarget), rand.New(rand.NewPCG(1, 2))
		literal := func(alphabet string) string {
			letters, s := []rune(alphabet), "x"
			for range 3 {
				s += string(letters[random.IntN(len(letters))])
			}
			return s + "x"
		}
		for range 100 {
			base, before, after := literal(inTemplate+" \"<>\\^`{|}"), literal(inTemplate), literal(inTemplate)
			binding := tool.Binding{HTTP: &tool.HTTPBinding{Method: "GET", Path: "/" + before + "/{id}/" + after}}
			request, err := binding.Request([]byte(`{"id":"a/b"}`), "")
			Expect(err).NotTo(HaveOccurred())

			response, err := clientOf(server.URL+"/"+base).Send(ctx, request)

			Expect(err).NotTo(HaveOccurred())
			Expect(response.Body).To(ContainSubstring("/a%2Fb/"))
			Expect(url.PathUnescape(response.Body)).To(Equal("/" + base + "/" + before + "/a/b/" + after))
		}
	})

	It("cannot override the provider's query", func(ctx SpecContext) {
		Expect(clientOf(serve(echoTarget).URL+"?tenant=a").Send(ctx, call("GET", "/o?tenant=b"))).Error().To(
			And(HaveField("Class", fault.InvalidRequest), HaveField("NotApplied", true)))
	})

	It("has a destination that changes with the URL and does not show it", func(ctx SpecContext) {
		first, err := clientOf("https://example.com/hush").Destination(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(first).NotTo(ContainSubstring("hush"))
		Expect(clientOf("https://EXAMPLE.com:443/hush/").Destination(ctx)).To(Equal(first))
		Expect(clientOf("https://example.com/other").Destination(ctx)).NotTo(Equal(first))
	})

	It("carries the key, the body and the trace", func(spec SpecContext) {
		const parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
		otel.SetTextMapPropagator(propagation.TraceContext{})
		ctx := propagation.TraceContext{}.Extract(spec, propagation.MapCarrier{"traceparent": parent})
		client := clientOf(serve(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			w.Header().Set("X-Request-Id", "req_1")
			w.WriteHeader(http.StatusCreated)
			fmt.Fprint(w, r.Header["Traceparent"], r.Header["Idempotency-Key"], r.Header["Content-Type"], r.Header["Authorization"], string(body))
		}).URL)
		Expect(client.Send(ctx, tool.Request{HTTP: &tool.HTTPRequest{
			Method: "POST", ContentType: "application/json", Body: "{}", KeyHeader: "Idempotency-Key", Key: "k",
		}})).To(Equal(tool.Response{StatusCode: 201, RequestID: "req_1", Body: "[" + parent + "] [k] [application/json] [Bearer [redacted]]{}"}))
	})

	It("classifies a refusal, without the credential that it echoes", func(ctx SpecContext) {
		client := clientOf(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.Header().Set("X-Request-Id", token)
			http.Error(w, "slow down, "+token, http.StatusTooManyRequests)
		}).URL)
		Expect(client.Send(ctx, call("POST", "/"))).Error().To(MatchError(&fault.Fault{
			Class: fault.RateLimited, Message: "slow down, [redacted]", StatusCode: 429, RetryAfter: 7 * time.Second,
			RequestID: "[redacted]", NotApplied: true,
		}))
	})

	DescribeTable("succeeds with a body that is cut off, less any start of a credential", func(ctx SpecContext, start string) {
		client := clientOf(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000000")
			_, _ = io.WriteString(w, `{"key":"`+start)
		}).URL)
		Expect(client.Send(ctx, call("POST", "/"))).To(Equal(tool.Response{StatusCode: 200, Body: `{"key":"`, Incomplete: true}))
	},
		Entry("of the usual length", token[:12]),
		Entry("of the greatest length, with each byte escaped", strings.Repeat(`\u0041`, 16<<10-1)),
	)

	It("caps a body after decompression", func(ctx SpecContext) {
		client := clientOf(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
			_, _ = io.WriteString(packer, strings.Repeat(" ", tool.MaxResultBytes+1))
			_ = packer.Close()
		}).URL)
		response, err := client.Send(ctx, call("GET", "/"))
		Expect(err).NotTo(HaveOccurred())
		Expect([]any{len(response.Body), response.Incomplete}).To(HaveExactElements(tool.MaxResultBytes, true))
	})

	DescribeTable("gives UTF-8", func(ctx SpecContext, contentType, body, want string) {
		client := clientOf(serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			_, _ = io.WriteString(w, body)
		}).URL)
		Expect(client.Send(ctx, call("GET", "/"))).To(HaveField("Body", want))
	},
		Entry("after a byte order mark", "application/json", "\uFEFF{}", "{}"),
		Entry("for GBK", "text/plain; charset=GBK", "\xd6\xd0\xce\xc4", "中文"),
		Entry("for broken text", "text/plain", "a\xffb", "a\uFFFDb"),
		Entry("for an image", "image/png", "\x89PNG\x00\x00", "[image/png, 6 bytes, not shown]"),
	)
})
