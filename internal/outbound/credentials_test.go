package outbound

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fault"
)

func reloadTogether(ctx SpecContext, e *Endpoint, since time.Time) (changed int32) {
	var count atomic.Int32
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			if e.Reload(ctx, since) {
				count.Add(1)
			}
		})
	}
	wg.Wait()
	return count.Load()
}

var _ = Describe("Credentials", func() {
	var e *Endpoint
	BeforeEach(func(ctx SpecContext) {
		e = endpoint(Config{URL: serve(echoAuthorization).URL, Headers: bearer})
		Expect(get(ctx, e, "")).To(Equal("Bearer sk-first-0001"))
	})

	It("follow a rotation by themselves, and both values stay redacted", func(ctx SpecContext) {
		before, _ := e.Access(ctx)
		now.Step(secretAge)
		Expect(e.Access(ctx)).To(BeIdenticalTo(before))

		secrets.Store("key", "sk-second-0002")
		Expect(get(ctx, e, "")).To(Equal("Bearer sk-first-0001"))
		now.Step(secretAge)
		Expect(get(ctx, e, "")).To(Equal("Bearer sk-second-0002"))
		Expect(before.Redact("sk-first-0001 sk-second-0002")).To(Equal("[redacted] [redacted]"))
	})

	It("tell every refused caller of a change, and no later one", func(ctx SpecContext) {
		began := now.Now()
		Expect(reloadTogether(ctx, e, began)).To(BeZero())
		secrets.Store("key", "sk-second-0002")
		Expect(reloadTogether(ctx, e, began)).To(BeEquivalentTo(50))
		Expect(get(ctx, e, "")).To(Equal("Bearer sk-second-0002"))
		now.Step(time.Millisecond)
		Expect(reloadTogether(ctx, e, now.Now())).To(BeZero())
	})

	It("stop working when the Secret goes", func(ctx SpecContext) {
		secrets.Delete("key")
		Expect(e.Reload(ctx, now.Now())).To(BeFalse())
		Expect(e.Access(ctx)).Error().To(MatchError(&fault.Fault{Class: fault.Unauthorized, Message: "no Secret key", NotApplied: true}))
	})

	DescribeTable("are checked without being quoted", func(ctx SpecContext, config Config, value, why string) {
		secrets.Store("key", value)
		e, err := NewEndpoint(config, Rules{}, secrets, now)
		if err == nil {
			err = e.Check(ctx)
		}
		Expect(err).To(MatchError(And(ContainSubstring(why), Not(ContainSubstring("hush")))))
	},
		Entry("no scheme", Config{URL: "api.example.com"}, "", "url: it must be a URL such as"),
		Entry("loopback", Config{URL: "http://localhost:11434"}, "", "--allow-loopback"),
		Entry("a secret URL", Config{URLFrom: bearer[0].Secret}, "https://hush/%zz", `key "k" of Secret "key"`),
		Entry("a line break", Config{URL: "https://example.com", Headers: bearer}, "hush\nhush", "line break"),
		Entry("a token URL", Config{URL: "https://example.com", OAuth2: &OAuth2{TokenURL: "http://[::1]"}}, "", "oauth2.tokenURL: loopback"),
		Entry("a header name", Config{Headers: []Header{{Name: "a b"}}}, "", "header name"),
		Entry("a caBundle", Config{CABundle: "LS0t"}, "", "PEM"),
	)
})

var _ = Describe("OAuth2", func() {
	var (
		e              *Endpoint
		issued, status atomic.Int32
	)
	BeforeEach(func() {
		issued.Store(0)
		status.Store(http.StatusOK)
		idp := serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(int(status.Load()))
			if id, secret, _ := r.BasicAuth(); status.Load() != http.StatusOK || id != "app" || r.FormValue("scope") != "a b" {
				fmt.Fprintf(w, `{"error":"invalid_client","error_description":"bad %s%s"}`, secret, r.FormValue("client_secret"))
				return
			}
			fmt.Fprintf(w, `{"access_token":"token-%04d","token_type":"bearer","expires_in":3600}`, issued.Add(1))
		})
		e = endpoint(Config{URL: serve(echoAuthorization).URL,
			OAuth2: &OAuth2{TokenURL: idp.URL, ClientID: "app", ClientSecret: *bearer[0].Secret, Scopes: []string{"a", "b"}}})
	})

	It("keeps a token until shortly before it expires, and through an outage until it does", func(ctx SpecContext) {
		Expect(get(ctx, e, "")).To(Equal("Bearer token-0001"))
		now.Step(50 * time.Minute)
		Expect(get(ctx, e, "")).To(Equal("Bearer token-0001"))
		now.Step(9*time.Minute + time.Second)
		Expect(get(ctx, e, "")).To(Equal("Bearer token-0002"))

		status.Store(http.StatusServiceUnavailable)
		now.Step(59*time.Minute + time.Second)
		Expect(get(ctx, e, "")).To(Equal("Bearer token-0002"))
		now.Step(time.Minute)
		Expect(e.Access(ctx)).Error().To(And(HaveField("Class", fault.ServerError), HaveField("NotApplied", true)))
	})

	It("replaces a refused token once for all its callers", func(ctx SpecContext) {
		access, err := e.Access(ctx)
		Expect(err).NotTo(HaveOccurred())
		Expect(reloadTogether(ctx, e, now.Now())).To(BeEquivalentTo(50))
		Expect(get(ctx, e, "")).To(Equal("Bearer token-0002"))
		Expect(access.Redact("token-0001 token-0002")).To(Equal("[redacted] [redacted]"))
	})

	It("refuses a token that is larger than a Secret may be", func(ctx SpecContext) {
		idp := serve(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":%q}`, strings.Repeat("a", 16<<10+1))
		})
		e := endpoint(Config{URL: idp.URL, OAuth2: &OAuth2{TokenURL: idp.URL, ClientID: "app", ClientSecret: *bearer[0].Secret}})

		Expect(e.Access(ctx)).Error().To(MatchError(ContainSubstring("the token has 16385 bytes; the limit is 16384")))
	})

	It("reports a refused client without its secret", func(ctx SpecContext) {
		status.Store(http.StatusUnauthorized)
		Expect(e.Access(ctx)).Error().To(MatchError(&fault.Fault{
			Class: fault.Unauthorized, Message: "getting an OAuth2 token: HTTP 401: invalid_client bad [redacted]", NotApplied: true,
		}))
	})
})
