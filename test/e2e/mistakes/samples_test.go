package mistakes_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/controlplane"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var (
	providerURL = regexp.MustCompile(`(?m)^  url: (\S+)$`)
	secretKey   = regexp.MustCompile(`secretKeyRef: \{name: ([\w-]+), key: ([\w-]+)\}`)
)

// applySample applies a sample with each Provider's URL pointed at its simulator, and with the given waits replaced,
// old and new in turn. The value of each credential is the name of its key.
func applySample(name string, servers map[string]http.Handler, waits ...string) {
	GinkgoHelper()
	sample := string(harness.Must(os.ReadFile(filepath.Join(controlplane.Root(), "config", "samples", name+".yaml"))))
	Expect(providerURL.FindAllString(sample, -1)).To(HaveLen(strings.Count(sample, "kind: Provider\n")), "a vendor would be called")
	sample = providerURL.ReplaceAllStringFunc(sample, func(line string) string {
		url := strings.TrimPrefix(line, "  url: ")
		Expect(servers).To(HaveKey(url))
		return "  url: " + w.Serve(servers[url])
	})
	for i := 0; i < len(waits); i += 2 {
		Expect(sample).To(ContainSubstring(waits[i]))
	}
	var keys []string
	for _, ref := range secretKey.FindAllStringSubmatch(sample, -1) {
		keys = append(keys, ref[2]+": "+ref[2])
	}
	w.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s-keys, labels: {%s: "true"}}, stringData: {%s}}`,
		name, v1alpha1.CredentialsLabel, strings.Join(keys, ", ")))
	w.Apply(strings.NewReplacer(waits...).Replace(sample))
}

func vendor(key string, answer llm.Func) *llm.Provider {
	provider := llm.New(llm.Config{Record: true, APIKey: key}, answer)
	DeferCleanup(func() { Expect(provider.Rejections()).To(BeEmpty()) })
	return provider
}

// site answers with a fixed body, unless a mishap befalls the request. Its operation is the query's q.
type site struct {
	mishap.Script
	body string
	hits atomic.Int32
}

func (s *site) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	s.hits.Add(1)
	s.Serve(out, r.URL.Query().Get("q"), func(out http.ResponseWriter) { _, _ = out.Write([]byte(s.body)) })
}

// reportStore files reports by their key. While it is slow it files them and never answers.
type reportStore struct {
	slow  bool
	filed sync.Map
}

func (s *reportStore) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		var found string
		if _, ok := s.filed.Load(r.URL.Query().Get("ref")); ok {
			found = `{"id":"rep_1"}`
		}
		_, _ = fmt.Fprintf(out, `{"reports":[%s]}`, found)
		return
	}
	_, _ = io.Copy(io.Discard, r.Body) // Only a server that has read the body notices that its client has left.
	if s.filed.Store(r.Header.Get("Idempotency-Key"), true); s.slow {
		<-r.Context().Done()
	}
	_, _ = out.Write([]byte(`{"id":"rep_1"}`))
}

var _ = withOperator("The sample", func() {
	Describe("research", func() {
		const synthesis = `{"summary":"Prices fell.","sources":["a","b"],"gaps":[]}`
		var (
			search, news *site
			reports      *reportStore
			save         = llm.Use("save-report", `{"title":"Batteries","markdown":"Prices fell."}`)
		)
		BeforeEach(func() { search, news, reports = &site{body: "results"}, &site{body: "headlines"}, &reportStore{} })
		start := func(waits []string, script ...llm.Answer) (harness.Task, *llm.Provider) {
			model := vendor("anthropic", llm.Script(script...))
			applySample("research", map[string]http.Handler{
				"https://api.anthropic.com": model, "https://api.search.brave.com/res/v1": search,
				"https://newsapi.org/v2": news, "https://reports.example.com/api": reports,
			}, append(waits, "initial: 1s", "initial: 10ms")...)
			return w.Task("battery-prices"), model
		}

		It("retries search three times with full jitter, obeys Retry-After and goes on with partial results", func() {
			search.Add(mishap.Rule{Operation: "busy", Before: mishap.Fail(http.StatusTooManyRequests, "Retry-After", "1")},
				mishap.Rule{Operation: "down", Times: mishap.Always, Before: mishap.Fail(http.StatusBadGateway)})
			task, model := start(nil, llm.Use("search", `{"q":"down"}`), llm.Use("search", `{"q":"busy"}`), save, llm.Say(synthesis))

			Expect(task.Succeeds().Degraded).To(BeTrue())
			jittered := func(milliseconds int) OmegaMatcher {
				return And(HaveField("Retry", true), HaveField("Delay", BeNumerically("<", time.Duration(milliseconds)*time.Millisecond)))
			}
			Expect(task.Facts[*journal.Faulted]()).To(HaveExactElements(
				jittered(10), jittered(20), jittered(40), HaveField("Retry", false), HaveField("Delay", time.Second)))
			Expect(search.hits.Load()).To(BeEquivalentTo(6))
			Expect(lastRequest(model).Results()[:2]).To(HaveExactElements(
				HaveField("Text", ContainSubstring("unavailable")), HaveField("Text", "results")))
		})

		It("opens the breaker of news for 60 s after five 502s, and serves cached results with their age", func() {
			task, model := start(nil, llm.Use("news", `{"q":"batteries"}`), save, llm.Say(synthesis))
			Expect(task.Succeeds().Degraded).To(BeFalse())
			news.Add(mishap.Rule{Times: mishap.Always, Before: mishap.Fail(http.StatusBadGateway)})

			began := time.Now()
			for _, name := range []string{"during", "after"} {
				Expect(w.Run(name, `prompt: Again., agentRef: {name: researcher}`).Succeeds().Degraded).To(BeTrue())
				Expect(lastRequest(model).Results()[0].Text).To(MatchRegexp(`cached result, \w+ old.\nheadlines`))
				Expect(news.hits.Load()).To(BeEquivalentTo(1 + 5))
			}
			health := &v1alpha1.ProviderHealth{}
			Eventually(func() (*v1alpha1.ProviderHealth, error) { return health, w.Get("newsapi", health) }).
				Should(HaveField("Status.State", BeEquivalentTo("Open")))
			Expect(health.Status.NextProbe.Add(-time.Minute)).To(BeTemporally("~", began, time.Since(began)+time.Second))
		})

		It("writes the report under a key, and verifies it after a timeout", func() {
			reports.slow = true
			task, model := start([]string{"timeout: 20s", "timeout: 700ms", "settle: 30s", "settle: 50ms"}, save, llm.Say(synthesis))

			task.Succeeds()
			var keys []any
			for key := range reports.filed.Range {
				keys = append(keys, key)
			}
			Expect(keys).To(HaveExactElements(task.Facts[*journal.Intended]()[0].Key))
			Expect(lastRequest(model).Last().Text).To(And(ContainSubstring("a lookup has confirmed it"), ContainSubstring("rep_1")))
		})

		It("repairs a malformed synthesis twice, and no more", func() {
			broken, thin := llm.Say(`{"summary":"Prices`), llm.Say(`{"summary":"Prices fell.","sources":["a"],"gaps":[]}`)
			task, model := start(nil, save, broken, thin, llm.Say(synthesis))
			Expect(task.Succeeds().Result.Raw).To(MatchJSON(synthesis))

			model.SetAnswer(llm.Script(save, broken, thin, broken, llm.Say(synthesis)))
			status := w.Run("hopeless", `prompt: Again., agentRef: {name: researcher}`).Fails("InvalidOutput")
			Expect(status.Usage.Steps).To(BeEquivalentTo(4))
			Expect(status.Result).To(BeNil())
		})
	})

	Describe("refund", func() {
		var (
			books      *payments.Server
			accounting *site
			model      *llm.Provider
			last       llm.Answer
		)
		BeforeEach(func() {
			books, accounting = payments.New(payments.Options{Keys: true, Token: "payments"}), &site{body: `{"id":"e_1"}`}
			books.AddOrder("A-1042", 25000)
			books.AddOrder("B-7", 25000)
			last = llm.Say("You have your money back.")
		})
		start := func(order string, cents int) harness.Task {
			model = vendor("openai", llm.Script(
				llm.Use("get-order", `{}`), llm.Use("refund", fmt.Sprintf(`{"order":%q,"cents":%d}`, order, cents)),
				llm.Use("book-refund", `{"refund":"re_1","reason":"damaged"}`), last))
			applySample("refund", map[string]http.Handler{
				"https://api.openai.com/v1": model, "https://payments.example.com/v1": books, "https://accounting.example.com/v1": accounting,
			}, "maxWait: 15m", "maxWait: 50ms")
			return w.Task("ticket-5813")
		}

		It("refunds an order once, whichever task asks", func() {
			start("A-1042", 4000).Succeeds()
			w.Run("duplicate", `prompt: I want my refund., agentRef: {name: refunds}, input: {order: A-1042}`).Succeeds()

			Expect(books.Requests(payments.CreateRefund)).To(HaveLen(1))
			Expect(lastRequest(model).Results()[1].Text).To(And(ContainSubstring("replay"), ContainSubstring("re_1")))
		})

		It("refunds no order but the task's", func() {
			start("B-7", 4000).Succeeds()

			Expect(books.Refunds()).To(BeEmpty())
		})

		It("waits for approval of a large refund", func() {
			task := start("A-1042", 25000)

			question := task.Asks(journal.Approval)
			Expect(books.Refunds()).To(BeEmpty())
			task.Decide(question, v1alpha1.ChoiceApprove)

			task.Succeeds()
			Expect(books.Order("A-1042").Refunded).To(BeEquivalentTo(25000))
		})

		It("reverses a refund that cannot be booked", func() {
			accounting.Add(mishap.Rule{Times: mishap.Always, Before: mishap.Fail(http.StatusUnauthorized)})

			start("A-1042", 4000).Fails("Unauthorized")

			Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true)))
		})

		It("reverses a refund whose entry is forbidden", func() {
			accounting.Add(mishap.Rule{Times: mishap.Always, Before: mishap.Fail(http.StatusForbidden)})

			start("A-1042", 4000).Reaches(v1alpha1.PhaseFailed)

			Expect(books.Refunds()).To(HaveExactElements(HaveField("Reversed", true)))
		})

		It("does not replay the refund of another task's order", func() {
			start("A-1042", 4000).Succeeds()

			w.Run("other", `prompt: I mean order A-1042., agentRef: {name: refunds}, input: {order: B-7}`).Succeeds()

			Expect(lastRequest(model).Results()[1].Text).NotTo(ContainSubstring("re_1"))
		})

		It("voids the entry and then reverses the refund if the task fails after both", func() {
			last = llm.Fail(llm.InvalidRequest)
			task := start("A-1042", 4000)

			task.Fails("InvalidRequest")

			Expect(task.Facts[*journal.Intended]()[2:]).To(HaveExactElements(
				HaveField("Job.Tool", "void-entry"), HaveField("Job.Tool", "reverse-refund")))
			Expect(accounting.hits.Load()).To(BeEquivalentTo(2))
			Expect(books.Order("A-1042").Refunded).To(BeZero())
		})
	})

	Describe("incident", func() {
		const diagnosis = `{"severity":"major","cause":"A bad deploy.","nextSteps":["Roll back."]}`
		triage := llm.Script(llm.Answer{Calls: []llm.Call{
			{Name: "get-incident", Arguments: `{}`}, {Name: "query-metrics", Arguments: `{"query":"up"}`},
		}}, llm.Say(diagnosis))
		start := func(first, second *llm.Provider, waits ...string) harness.Task {
			applySample("incident", map[string]http.Handler{
				"https://api.openai.com/v1": first, "https://api.anthropic.com": second,
				"https://api.pagerduty.com": &site{body: "triggered"}, "https://prometheus.example.com/api/v1": &site{body: "0"},
			}, waits...)
			return w.Task("checkout-errors")
		}

		It("gives a JSON result, from the second model if the first is down", func() {
			second := vendor("anthropic", triage)

			status := start(vendor("openai", llm.Always(llm.Fail(llm.Reset))), second, "initial: 250ms", "initial: 1ms").Succeeds()

			Expect(status.Result.Raw).To(MatchJSON(diagnosis))
			Expect(lastRequest(second).Results()).To(HaveExactElements(HaveField("Text", "triggered"), HaveField("Text", "0")))
		})

		It("stops waiting for a first model that hangs", func() {
			var steps []llm.Answer
			for i := range 7 {
				steps = append(steps, llm.Use("query-metrics", fmt.Sprintf(`{"query":"up%d"}`, i)))
			}
			first := vendor("openai", llm.Always(llm.Fail(llm.Hang)))

			task := start(first, vendor("anthropic", llm.Script(append(steps, llm.Say(diagnosis))...)), "timeout: 20s", "timeout: 300ms")

			task.Succeeds()
			// An attempt can time out before its request arrives, so the server may count fewer.
			var faults []*journal.Faulted
			Expect(task.Facts[*journal.Faulted]()).To(ContainElement(HaveField("Provider()", "incident-openai"), &faults))
			Expect(faults).To(And(HaveLen(5), HaveEach(HaveField("Fault.Class", BeEquivalentTo("Timeout")))), "five timeouts open its breaker")
			Expect(first.Count()).To(BeNumerically("<=", 5))
		})

		It("fails at its deadline if no model answers", func() {
			hang := llm.Always(llm.Fail(llm.Hang))

			start(vendor("openai", hang), vendor("anthropic", hang), "deadline: 2m", "deadline: 2s").Fails(agent.ReasonDeadlineExceeded)
		})
	})
})
