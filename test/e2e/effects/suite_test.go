package effects_test

import (
	"net"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

func TestEffects(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Side effects")
}

var (
	cluster *harness.Cluster
	w       *harness.World
	books   *payments.Server
	model   *llm.Provider
)

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	cluster.RunOperator()
})

const (
	ask     = `prompt: Refund., model: {providerRef: {name: llm}, name: sim}`
	refunds = ask + `, tools: [{toolRef: {name: refund}}]`

	keyed    = `idempotency: {header: Idempotency-Key}`
	perOrder = `idempotency: {header: Idempotency-Key, key: args.order}`
	undone   = `compensate: {toolRef: {name: reverse}, args: '{"id": result.id}'}`
	verified = `request: '{"order": args.order, "ref": call.key}', verify: {toolRef: {name: find}, args: '{"order": args.order}',
		expect: 'result.data.exists(r, r.ref == call.key)', result: 'result.data.filter(r, r.ref == call.key)[0]'`
)

var (
	done      = llm.Say("Done.")
	loseReply = mishap.Rule{Operation: payments.CreateRefund, After: mishap.Drop}
)

func refundOf(order string) llm.Answer { return llm.Use("refund", `{"order":"`+order+`"}`) }

var _ = BeforeEach(func() {
	w = cluster.NewWorld()
	w.Put("RetryPolicy", "quick", `backoff: {initial: 1ms, max: 5ms}`)
	books = w.Payments(payments.Options{Keys: true}, `retryPolicyRef: {name: quick}, breaker: {failures: 100}`)
	model = w.Model("llm", llm.Script(refundOf("A-1"), done))
	w.Put("Tool", "find", `providerRef: {name: payments}, http: {method: GET, path: /refunds}`)
	w.Put("Tool", "get-order", harness.GetOrder)
	w.Put("Tool", "reverse", `providerRef: {name: payments}, http: {method: POST, path: "/refunds/{id}/reverse"}, settle: 10ms, `+keyed)
})

// refundTool applies the Tool under test.
func refundTool(guards string) {
	GinkgoHelper()
	w.Put("Tool", "refund", harness.Refund+", settle: 10ms, "+guards)
}

// pendsOn waits until a task is Pending for the given cause. At first it may lack an object that a watch has yet to bring.
func pendsOn(task harness.Task, cause string) {
	GinkgoHelper()
	task.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Phase == v1alpha1.PhasePending && strings.Contains(status.Message, cause)
	})
}

// asksAfter waits for the one question that takes the place of an earlier one.
func asksAfter(task harness.Task, earlier v1alpha1.Escalation, reason journal.Reason) v1alpha1.Escalation {
	GinkgoHelper()
	return task.Until(func(status v1alpha1.AgentTaskStatus) bool {
		open := status.Escalations
		return status.Phase == v1alpha1.PhaseNeedsDecision && len(open) == 1 && open[0].ID != earlier.ID && open[0].Reason == string(reason)
	}).Escalations[0]
}

// nobody is a URL that refuses connections. Its port is the near end of a connection, so no other server can take it.
func nobody() string {
	GinkgoHelper()
	far := harness.Must(net.Listen("tcp", "127.0.0.1:0"))
	DeferCleanup(far.Close)
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	near := harness.Must(dialer.Dial("tcp", far.Addr().String()))
	DeferCleanup(near.Close)
	return "http://" + near.LocalAddr().String()
}

// told is the newest result that the model was given.
func told() string {
	requests := model.Requests()
	results := requests[len(requests)-1].Results()
	return results[len(results)-1].Text
}

func sends() []payments.Request { return books.Requests(payments.CreateRefund) }
