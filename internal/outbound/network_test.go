package outbound

import (
	"context"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fault"
)

// overslept is a context as a process sees it on waking from a long pause.
type overslept struct{ context.Context }

func (overslept) Deadline() (time.Time, bool) { return time.Now().Add(-time.Minute), true }

var _ = Describe("The network", func() {
	It("applies the rules to the address that it dials", func(ctx SpecContext) {
		address := serve(echoAuthorization).Listener.Addr().String()
		n, err := newNetwork(Rules{}, "")
		Expect(err).NotTo(HaveOccurred())
		_, err = n.dial(ctx, "tcp", address)
		Expect(fault.From(err)).To(And(HaveField("NotApplied", true), HaveField("Message", ContainSubstring("--allow-loopback"))))
	})

	It("refuses a response whose headers are past the limit", func(ctx SpecContext) {
		server := serve(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Long", strings.Repeat("x", 256<<10)) })
		Expect(get(ctx, endpoint(Config{URL: server.URL}), "")).Error().To(MatchError(ContainSubstring("headers exceeded 262144 bytes")))
	})

	It("takes its proxy from the standard variables", func() {
		GinkgoT().Setenv("HTTPS_PROXY", "proxy.example:3128")
		GinkgoT().Setenv("NO_PROXY", ".svc")
		GinkgoT().Setenv("https_proxy", "")
		GinkgoT().Setenv("no_proxy", "")
		n, err := newNetwork(Rules{}, "")
		Expect(err).NotTo(HaveOccurred())
		Expect(n.proxy(&url.URL{Scheme: "https", Host: "api.example.com"})).To(HaveField("Host", "proxy.example:3128"))
		Expect(n.proxy(&url.URL{Scheme: "https", Host: "payments.svc"})).To(BeNil())
	})

	It("may reach a proxy on loopback, and still judges the target", func(ctx SpecContext) {
		proxy := serve(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) })
		through := func(resolved string) (string, error) {
			e, err := NewEndpoint(Config{URL: "http://api.example.test"}, Rules{}, secrets, now)
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(e.Close)
			e.network.proxy = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
			e.network.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
				return []netip.Addr{netip.MustParseAddr(resolved)}, nil
			}
			return get(ctx, e, "/x")
		}
		Expect(through("203.0.113.7")).To(Equal("http://api.example.test/x"))
		Expect(through("127.0.0.1")).Error().To(MatchError(ContainSubstring("loopback")))
	})

	It("does not let a Host header name another server to a proxy", func(ctx SpecContext) {
		proxy := serve(echoAuthorization)
		e := endpoint(Config{URL: "http://api.example.test", Headers: []Header{{Name: "host", Value: "other.example.test"}}})
		e.network.proxy = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
		e.network.lookup = func(context.Context, string, string) ([]netip.Addr, error) { return nil, nil }

		Expect(get(ctx, e, "/x")).Error().To(MatchError(ContainSubstring("a Host header cannot name another server")))
	})

	It("checks a host's address although another host has a connection to the proxy", func(ctx SpecContext) {
		proxy := serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"access_token":"token-0001"}`)
		})
		e := endpoint(Config{URL: "http://api.example.test", OAuth2: &OAuth2{TokenURL: "http://idp.example.test", ClientSecret: *bearer[0].Secret}})
		e.network.rules = Rules{}
		e.network.proxy = func(*url.URL) (*url.URL, error) { return url.Parse(proxy.URL) }
		e.network.lookup = func(_ context.Context, _, host string) ([]netip.Addr, error) {
			return map[string][]netip.Addr{"api.example.test": {netip.MustParseAddr("127.0.0.1")}}[host], nil
		}

		Expect(get(ctx, e, "/x")).Error().To(MatchError(ContainSubstring("loopback")))
	})

	It("trusts a caBundle, and uses HTTP/2 except for a request that must go once", func(ctx SpecContext) {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Proto) }))
		server.EnableHTTP2 = true
		server.StartTLS()
		DeferCleanup(server.Close)
		once, delivery := Once(ctx)
		Expect(get(once, endpoint(Config{URL: server.URL}), "")).Error().To(MatchError(ContainSubstring("certificate")))
		Expect(delivery.Unsent()).To(BeTrue())

		e := endpoint(Config{URL: server.URL, CABundle: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))})
		Expect(get(ctx, e, "")).To(Equal("HTTP/2.0"))
		once, delivery = Once(ctx)
		Expect(get(once, e, "")).To(Equal("HTTP/1.1"))
		Expect(delivery.Unsent()).To(BeFalse())
	})

	It("takes credentials along a redirect only within the origin", func(ctx SpecContext) {
		var strays atomic.Int32
		other := serve(func(http.ResponseWriter, *http.Request) { strays.Add(1) })
		server := serve(func(w http.ResponseWriter, r *http.Request) {
			if to, ok := map[string]string{"/here": "/", "/away": other.URL, "/loop": "/loop"}[r.URL.Path]; ok {
				http.Redirect(w, r, to, http.StatusFound)
				return
			}
			echoAuthorization(w, r)
		})
		e := endpoint(Config{URL: server.URL, Headers: bearer})
		Expect(get(ctx, e, "/here")).To(Equal("Bearer sk-first-0001"))
		Expect(get(ctx, e, "/away")).To(ContainSubstring("Found"))
		Expect(get(ctx, e, "/loop")).To(ContainSubstring("Found"))

		access, err := e.Access(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(access.Client.Get(other.URL)).Error().To(MatchError(ContainSubstring("another origin")))
		Expect(strays.Load()).To(BeZero())
	})

	It("writes no byte of a request that goes once after its deadline, even if no timer has fired", func(ctx SpecContext) {
		var hits atomic.Int32
		e := endpoint(Config{URL: serve(func(http.ResponseWriter, *http.Request) { hits.Add(1) }).URL})
		warm, _ := Once(ctx)
		Expect(get(warm, e, "")).Error().NotTo(HaveOccurred())
		once, delivery := Once(overslept{ctx})

		Expect(get(once, e, "")).Error().To(HaveOccurred())

		Expect(delivery.Unsent()).To(BeTrue())
		Expect(hits.Load()).To(BeEquivalentTo(1))
	})

	It("sends a request on a fresh connection if none of it was written to the first", func(ctx SpecContext) {
		var hits atomic.Int32
		e := endpoint(Config{URL: serve(func(http.ResponseWriter, *http.Request) { hits.Add(1) }).URL})
		once, first := Once(ctx)
		Expect(get(once, e, "")).Error().NotTo(HaveOccurred())

		Expect(first.conn.Conn.SetWriteDeadline(now.Now().AddDate(-1, 0, 0))).To(Succeed())
		once, _ = Once(ctx)
		Expect(get(once, e, "")).Error().NotTo(HaveOccurred())
		Expect(hits.Load()).To(BeEquivalentTo(2))
	})
})
