//go:build interop

package interop_test

import (
	"encoding/json"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
)

type charge struct {
	ID, Description string
	Amount          int
	Paid            bool
	Metadata        map[string]string
}

var _ = Describe("stripe-stateful-mock", func() {
	const (
		apiKey     = "sk_test_interop"
		chargeTool = `providerRef: {name: stripe}, http: {method: POST, path: /v1/charges, encoding: Form}, settle: 1s,
			inputSchema: {type: object, properties: {cents: {type: integer}, card: {type: string}, note: {type: string}}},
			request: '{"amount": args.cents, "currency": "usd", "source": args.card, "description": args.note, "metadata": {"ref": call.key}}'`
		keyed    = `, idempotency: {header: Idempotency-Key}`
		goodCard = `{"cents":1200,"card":"tok_visa","note":"café & crème = 100%+"}`
	)
	var (
		w       *harness.World
		stripe  port
		model   *llm.Provider
		mishaps *mishap.Script
		posts   atomic.Int32
	)
	BeforeEach(func() {
		w, stripe, mishaps = cluster.NewWorld(), freePort(), &mishap.Script{}
		posts.Store(0)
		serveNode(stripe, "stripe-stateful-mock/dist/cli.js")
		proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(stripe.url())))
		w.Secret("stripe", apiKey)
		w.Provide("stripe", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				posts.Add(1)
			}
			mishaps.Serve(rw, r.Method, func(rw http.ResponseWriter) { proxy.ServeHTTP(rw, r) })
		}), `auth: {secretKeyRef: {name: stripe, key: key}}`)
	})
	run := func(arguments, safeguard string) harness.Task {
		model = w.Model("llm", llm.Script(llm.Use("charge", arguments), llm.Say("Done.")))
		w.Put("Tool", "charge", chargeTool+safeguard)
		return w.Run("task", simulatedModel+`, tools: [{toolRef: {name: charge}}]`)
	}
	loseReply := func() { mishaps.Add(mishap.Rule{Operation: http.MethodPost, After: mishap.Drop}) }
	told := func() string { return model.Requests()[1].Last().Text }
	charges := func() []charge {
		request := harness.Must(http.NewRequest(http.MethodGet, stripe.url()+"/v1/charges", nil))
		request.Header.Set("Authorization", "Bearer "+apiKey)
		response := harness.Must(http.DefaultClient.Do(request))
		defer response.Body.Close()
		var list struct{ Data []charge }
		Expect(json.NewDecoder(response.Body).Decode(&list)).To(Succeed())
		return list.Data
	}

	It("reads a form with nested fields and reserved characters", func() {
		task := run(goodCard, keyed)
		task.Succeeds()

		key := task.Facts[*journal.Intended]()[0].Key
		Expect(charges()).To(ConsistOf(And(
			HaveField("Amount", 1200), HaveField("Description", "café & crème = 100%+"), HaveField("Metadata", HaveKeyWithValue("ref", key)))))
	})

	It("charges once when a reply is lost and the key is sent again", func() {
		loseReply()

		run(goodCard, keyed).Succeeds()

		Expect(posts.Load()).To(BeEquivalentTo(2))
		Expect(charges()).To(HaveLen(1))
		Expect(told()).To(ContainSubstring(charges()[0].ID))
	})

	It("charges once when a reply is lost and a lookup finds the charge", func() {
		loseReply()
		w.Put("Tool", "list-charges", `providerRef: {name: stripe}, http: {method: GET, path: /v1/charges}, inputSchema: {type: object}`)

		run(goodCard, `, verify: {toolRef: {name: list-charges}, args: '{}', expect: 'result.data.exists(c, c.metadata.ref == call.key)'}`).Succeeds()

		Expect(posts.Load()).To(BeEquivalentTo(1))
		Expect(charges()).To(HaveLen(1))
		Expect(told()).To(ContainSubstring(charges()[0].ID))
	})

	It("asks a person when a reply is lost with no key, since sending again does charge twice", func() {
		loseReply()
		task := run(goodCard, "")

		question := task.Asks("OutcomeUnknown")
		Expect(charges()).To(HaveLen(1))

		task.Decide(question, "Resend")
		task.Succeeds()
		Expect(charges()).To(HaveLen(2))
	})

	It("tells the model of a declined card, and does not try it again", func() {
		run(`{"cents":1200,"card":"tok_chargeDeclined","note":"x"}`, keyed).Succeeds()

		Expect(told()).To(ContainSubstring("declined"))
		Expect(posts.Load()).To(BeEquivalentTo(1))
		Expect(charges()).NotTo(ContainElement(HaveField("Paid", true)))
	})
})
