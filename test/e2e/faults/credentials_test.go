package faults_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

// issuer is an OAuth server whose every new token is the only one that its model takes.
type issuer struct {
	model *llm.Provider

	mu     sync.Mutex
	secret string
	issued int
}

func (i *issuer) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	rw.Header().Set("Content-Type", "application/json")
	if id, secret, _ := r.BasicAuth(); id != "holdfast" || secret != i.secret || r.FormValue("scope") != "chat" {
		rw.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(rw, `{"error":"invalid_client"}`)
		return
	}
	i.issued++
	token := fmt.Sprint("issued-token-", i.issued)
	i.model.SetConfig(llm.Config{APIKey: token, Record: true})
	_, _ = fmt.Fprintf(rw, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, token)
}

// expire ends the present token early, and takes only this client secret from now on.
func (i *issuer) expire(secret string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.secret = secret
	i.model.SetConfig(llm.Config{APIKey: "none-is-good", Record: true})
}

var _ = Describe("Credentials", func() {
	const keyed = `auth: {secretKeyRef: {name: key, key: key}}`

	It("are sent as a key, as headers and in an address from a Secret", func() {
		server := llm.New(llm.Config{Record: true, APIKey: "the-api-key"}, looksUp)
		w.Secret("key", "the-api-key")
		w.Secret("team", "the-team-token")
		w.Secret("address", w.Serve(server)+"/hook/the-secret-path?sig=the-signature")
		w.Put("Provider", "llm", `protocol: OpenAI, urlFrom: {secretKeyRef: {name: address, key: key}}, headers: {X-Plain: text},
			auth: {secretKeyRef: {name: key, key: key}, headers: [{name: X-Team, prefix: "Token token=", secretKeyRef: {name: team, key: key}}]}`)
		w.Payments(payments.Options{Token: "the-api-key"}, keyed)
		w.Put("Tool", "get-order", getOrder)

		Expect(w.Run("task", ask("llm")+reads).Succeeds().Degraded).To(BeFalse())

		request := lastRequest(server)
		Expect(request.URL.String()).To(Equal("/hook/the-secret-path/chat/completions?sig=the-signature"))
		Expect(request.Header.Get("X-Team")).To(Equal("Token token=the-team-token"))
		Expect(request.Header.Get("X-Plain")).To(Equal("text"))
		Expect(request.Last().Text).To(ContainSubstring(`"paid"`))
	})

	It("that go missing under a task hold it only if no other model of its chain has any", func(ctx context.Context) {
		w.Secret("key", "the-api-key")
		primary := w.Model("primary", llm.Always(llm.Answer{Hold: make(chan struct{})}), keyed)
		w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("primary"), model("backup"))
		chain, alone := w.Run("chain", chained), w.Run("alone", ask("primary"))
		Eventually(primary.Count).Should(Equal(2))
		for _, task := range []harness.Task{chain, alone} {
			task.Edit("suspend: true")
			task.Reaches(v1alpha1.PhaseSuspended)
		}

		primary.SetConfig(llm.Config{APIKey: "another-key"})
		Expect(w.Client.Delete(ctx, &corev1.Secret{Namespace: w.Namespace, Name: "key"})).To(Succeed())
		edit("primary", &v1alpha1.Provider{}, `headers: {X-Edit: again}`) // Its Secrets are then read afresh.
		Eventually(func() ([]metav1.Condition, error) {
			provider := &v1alpha1.Provider{}
			err := w.Get("primary", provider)
			return provider.Status.Conditions, err
		}).Should(ContainElement(HaveField("Reason", plan.ReasonCredentials)))
		chain.Edit("suspend: false")
		alone.Edit("suspend: false")

		Expect(chain.Succeeds()).To(And(HaveField("ServedBy", "backup/sim"), HaveField("Degraded", true), HaveField("LastFault.Class", "Unauthorized")))
		Expect(alone.Reaches(v1alpha1.PhasePending).Reason).To(Equal(plan.ReasonCredentials))
		Expect(w.Run("new", chained).Reaches(v1alpha1.PhasePending).Reason).To(Equal(plan.ReasonCredentials))

		By("holding a started task whose Provider is gone too")
		Expect(w.Client.Delete(ctx, &v1alpha1.Provider{Namespace: w.Namespace, Name: "primary"})).To(Succeed())
		Eventually(alone.Status).Should(HaveField("Reason", plan.ReasonNotFound))
		w.Model("primary", up)
		alone.Succeeds()
	})

	It("are those of the task's own namespace, where another has the same names", func() {
		server := llm.New(llm.Config{Record: true}, up)
		url, other := w.Serve(server), cluster.NewWorld()
		for _, world := range []*harness.World{w, other} {
			world.Secret("key", "key-of-"+world.Namespace+"\n")
			world.Put("Provider", "llm", `protocol: OpenAI, url: %q, %s`, url, keyed)
		}
		for i, world := range []*harness.World{w, other, w} {
			world.Run(fmt.Sprint("task-", i), ask("llm")).Succeeds()
			Expect(lastRequest(server).Header.Get("Authorization")).To(Equal("Bearer key-of-" + world.Namespace))
		}
	})

	It("go only to a server that caBundle vouches for", func() {
		provider := llm.New(llm.Config{}, up)
		server := httptest.NewUnstartedServer(provider)
		server.Config.ErrorLog = log.New(GinkgoWriter, "", 0)
		server.StartTLS()
		DeferCleanup(server.Close)
		w.Put("Provider", "llm", `protocol: OpenAI, url: %q`, server.URL)
		w.Run("untrusted", ask("llm")).Fails("TLSFailed")
		Expect(provider.Count()).To(BeZero())

		edit("llm", &v1alpha1.Provider{}, `caBundle: %q`, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
		w.Run("trusted", ask("llm")).Succeeds()
	})

	It("that expire or are rotated are replaced, and waiting tasks go on", func() {
		w.Secret("key", "the-old-key")
		byKey := llm.New(llm.Config{APIKey: "the-new-key"}, up)
		w.Provide("by-key", v1alpha1.ProtocolOpenAI, byKey, keyed, brittle)
		first := w.Run("by-key", ask("by-key"))

		w.Secret("client", "the-old-secret")
		idp := &issuer{model: llm.New(llm.Config{}, up), secret: "the-old-secret"}
		w.Provide("by-token", v1alpha1.ProtocolOpenAI, idp.model, `breaker: {failures: 2, cooldown: 1h}`, fmt.Sprintf(
			`auth: {oauth2: {tokenURL: %q, clientID: holdfast, clientSecretRef: {name: client, key: key}, scopes: [chat]}}`, w.Serve(idp)))
		w.Run("fresh", ask("by-token")).Succeeds()

		By("a token that the server has dropped is replaced within the call")
		idp.expire("the-old-secret")
		Expect(w.Run("expired", ask("by-token")).Succeeds().Usage.Retries).To(BeEquivalentTo(1))
		Expect(lastRequest(idp.model).Header.Get("Authorization")).To(Equal("Bearer issued-token-2"))

		By("a Secret that is no longer good parks its tasks")
		idp.expire("the-new-secret")
		second := w.Run("by-token", ask("by-token"))
		Expect(parks(first, resilience.ReasonBreakerOpen).LastFault.Class).To(Equal("Unauthorized"))
		Expect(parks(second, resilience.ReasonBreakerOpen).LastFault.Message).To(ContainSubstring("invalid_client"))
		Expect(byKey.Count()).To(Equal(1), "a refused key is not sent again")

		for _, name := range []string{"by-key", "by-token"} {
			// A Secret counts as changed only against a revision that the operator has noted.
			Eventually(ready(name, &v1alpha1.Provider{})).Should(HaveField("Status", metav1.ConditionTrue))
		}
		w.Secret("key", "the-new-key")
		w.Secret("client", "the-new-secret")
		allSucceed(first, second)
	})

	Context("from a tool's token server", func() {
		grant := func(idp http.HandlerFunc) string {
			w.Secret("client", "the-client-secret")
			return fmt.Sprintf(`auth: {oauth2: {tokenURL: %q, clientID: holdfast, clientSecretRef: {name: client, key: key}}}`, w.Serve(idp))
		}
		conditionsOf := func(world *harness.World, name string) func() ([]metav1.Condition, error) {
			return func() ([]metav1.Condition, error) {
				tool := &v1alpha1.Tool{}
				err := world.Get(name, tool)
				return tool.Status.Conditions, err
			}
		}
		ready := ContainElement(HaveField("Status", metav1.ConditionTrue))

		It("that is down for a moment hold no task for good", func() {
			var back atomic.Bool
			w.Payments(payments.Options{}, grant(func(rw http.ResponseWriter, _ *http.Request) {
				if rw.Header().Set("Content-Type", "application/json"); !back.Load() {
					rw.WriteHeader(http.StatusServiceUnavailable)
					return
				}
				_, _ = io.WriteString(rw, `{"access_token":"issued-token-1","expires_in":3600}`)
			}))
			w.Model("llm", looksUp)
			w.Put("Tool", "get-order", getOrder)
			Eventually(conditionsOf(w, "get-order")).ShouldNot(BeEmpty())
			task := w.Run("task", ask("llm")+reads)
			task.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Phase != "" })

			back.Store(true)

			Eventually(conditionsOf(w, "get-order")).Should(ready)
			task.Succeeds()
		})

		It("that hangs keep no other namespace's Tool from being Ready", func() {
			var asked atomic.Int32
			w.Payments(payments.Options{}, grant(func(_ http.ResponseWriter, r *http.Request) {
				asked.Add(1)
				_, _ = io.Copy(io.Discard, r.Body)
				<-r.Context().Done()
			}))
			for i := range 4 {
				w.Put("Tool", fmt.Sprint("get-order-", i), getOrder)
			}
			Eventually(func() bool {
				conditions, _ := conditionsOf(w, "get-order-3")()
				return asked.Load() > 0 || len(conditions) > 0
			}).Should(BeTrue())

			other := cluster.NewWorld()
			other.Payments(payments.Options{})
			other.Put("Tool", "get-order", getOrder)

			Eventually(conditionsOf(other, "get-order")).Should(ready)
		})
	})

	It("that a server echoes reach no status, journal, event, log or model", func() {
		const mark = "hunter2"
		logs := gbytes.NewBuffer()
		GinkgoWriter.TeeTo(logs)
		DeferCleanup(GinkgoWriter.ClearTeeWriters)
		echo := func(statuses ...int) http.Handler {
			var calls atomic.Int64
			return http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				rw.Header().Set("Content-Type", "application/json")
				rw.Header().Set("X-Request-Id", r.Header.Get("X-Team"))
				rw.WriteHeader(statuses[int(calls.Add(1)-1)%len(statuses)])
				_ = json.NewEncoder(rw).Encode(map[string]map[string]string{
					"error": {"message": fmt.Sprint("echo ", r.URL, " ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Team"))},
				})
			})
		}
		w.Secret("key", "key-"+mark+"-0123456789")
		w.Secret("team", "team-"+mark+"-0123456789")
		provide := func(name, protocol string, handler http.Handler, more string) {
			w.Secret(name, w.Serve(handler)+"/path-"+mark+"-0123456789?sig=query-"+mark+"-0123456789")
			w.Put("Provider", name, `protocol: %s, urlFrom: {secretKeyRef: {name: %s, key: key}}, %s,
				auth: {secretKeyRef: {name: key, key: key}, headers: [{name: X-Team, secretKeyRef: {name: team, key: key}}]}`, protocol, name, more)
		}
		provide("primary", "OpenAI", echo(http.StatusUnauthorized), brittle)
		provide("checked", "Anthropic", echo(http.StatusServiceUnavailable), brittle+`, healthCheck: {path: /v1/models}`)
		provide("payments", "HTTP", echo(http.StatusOK, http.StatusBadRequest), sturdy)
		backup := w.Model("backup", llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Use("get-order", `{"order":"A-2"}`), llm.Say("Done.")))
		w.Put("Tool", "get-order", getOrder)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("primary"), model("backup"))

		task := w.Run("task", chained+reads)
		task.Succeeds()
		Eventually(health("checked")).Should(inState(v1alpha1.BreakerOpen))
		Eventually(func() string { return kubectl("get", "events", "-o", "yaml") }).Should(ContainSubstring("Unauthorized: echo"))

		for place, text := range map[string]string{
			"objects": kubectl("get", "holdfast,events", "-o", "yaml"),
			"journal": string(harness.Must(json.Marshal(task.Journal()))),
			"logs":    string(logs.Contents()),
			"model":   lastRequest(backup).Body,
		} {
			Expect(text).To(ContainSubstring("echo "), place)
			Expect(text).NotTo(ContainSubstring(mark), place)
		}
	})
})
