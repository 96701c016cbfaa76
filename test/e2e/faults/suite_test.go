package faults_test

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Provider faults")
}

var (
	cluster *harness.Cluster
	w       *harness.World
)

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	stop := cluster.RunOperator()
	prepareForRestart()
	stop()
	cluster.RunOperator()
})

var _ = BeforeEach(func() { w = cluster.NewWorld() })

const (
	// quick retries at once, and giveUp does not wait when that is over.
	quick  = `backoff: {initial: 1ms, max: 5ms}`
	giveUp = quick + `, whenExhausted: Fail`

	// brittle opens on the first failure, and stays open.
	brittle = `breaker: {failures: 1, cooldown: 1h}`
	sturdy  = `breaker: {failures: 1000, minCalls: 100, failurePercent: 100}`

	getOrder = `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"}, ` + byOrder
	byOrder  = `inputSchema: {type: object, properties: {order: {type: string}}, required: [order]}`
	reads    = `, tools: [{toolRef: {name: get-order}}]`
	chained  = `prompt: Hello., fallbackChainRef: {name: chain}`
)

var (
	up       = llm.Always(llm.Say("Done."))
	down     = llm.Always(llm.Fail(llm.Overloaded))
	looksUp  = llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Say("Done."))
	throttle = func(wait time.Duration) llm.Answer { return llm.Answer{Failure: llm.RateLimited, RetryAfter: wait} }
)

func model(provider string) string {
	return `model: {providerRef: {name: ` + provider + `}, name: sim}`
}

func ask(provider string) string { return `prompt: Hello., ` + model(provider) }

// policy applies a RetryPolicy, and returns the field that refers to it.
func policy(name, spec string) string {
	GinkgoHelper()
	w.Put("RetryPolicy", name, spec)
	return `retryPolicyRef: {name: ` + name + `}`
}

// edit merges fields into an object's spec once it exists, and waits until the operator has seen them.
func edit(name string, object client.Object, spec string, args ...any) {
	GinkgoHelper()
	object.SetNamespace(w.Namespace)
	object.SetName(name)
	patch := client.RawPatch(types.MergePatchType, harness.Must(yaml.YAMLToJSON(fmt.Appendf(nil, "{spec: {"+spec+"}}", args...))))
	Eventually(func() error { return w.Client.Patch(context.Background(), object, patch) }).Should(Succeed())
	Eventually(func() (client.Object, error) { return object, w.Get(name, object) }).
		Should(HaveField("Status.ObservedGeneration", object.GetGeneration()))
}

func steer(breaker, spec string, args ...any) {
	GinkgoHelper()
	edit(breaker, &v1alpha1.ProviderHealth{}, spec, args...)
}

func health(name string) func() (v1alpha1.ProviderHealthStatus, error) {
	return func() (v1alpha1.ProviderHealthStatus, error) {
		var object v1alpha1.ProviderHealth
		err := w.Get(name, &object)
		return object.Status, err
	}
}

func inState(state v1alpha1.BreakerState) OmegaMatcher { return HaveField("State", state) }

func withCondition(kind string, status metav1.ConditionStatus, reason string) OmegaMatcher {
	return HaveField("Conditions", ContainElement(And(HaveField("Type", kind), HaveField("Status", status), HaveField("Reason", reason))))
}

// parks waits until a task has given up its runner for the reason.
func parks(task harness.Task, reason string) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return task.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Phase == v1alpha1.PhaseWaiting && status.Reason == reason && status.Checkpoint.Owner == ""
	})
}

func degradation(status v1alpha1.AgentTaskStatus) metav1.Condition {
	GinkgoHelper()
	Expect(status.Degraded).To(BeTrue())
	return *meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDegraded)
}

func faults(task harness.Task) []*journal.Faulted {
	GinkgoHelper()
	return task.Facts[*journal.Faulted]()
}

// runMany starts n tasks with one spec.
func runMany(n int, spec string) []harness.Task {
	GinkgoHelper()
	tasks := make([]harness.Task, n)
	for i := range tasks {
		tasks[i] = w.Run(fmt.Sprint("task-", i), spec)
	}
	return tasks
}

func allSucceed(tasks ...harness.Task) {
	GinkgoHelper()
	for _, task := range tasks {
		task.Succeeds()
	}
}

func lastRequest(provider *llm.Provider) *llm.Request {
	GinkgoHelper()
	requests := provider.Requests()
	Expect(requests).NotTo(BeEmpty())
	return requests[len(requests)-1]
}

// timed notes the time between one request and the next. The journal would not do: an entry is stamped only after the
// wait that follows it has begun.
func timed(answer llm.Func) (_ llm.Func, gaps func() []time.Duration) {
	var (
		mu      sync.Mutex
		last    time.Time
		between []time.Duration
	)
	gaps = func() []time.Duration {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(between)
	}
	return func(r *llm.Request) llm.Answer {
		mu.Lock()
		defer mu.Unlock()
		if !last.IsZero() {
			between = append(between, time.Since(last))
		}
		last = time.Now()
		return answer(r)
	}, gaps
}

func receipts() []v1alpha1.Receipt {
	GinkgoHelper()
	var list v1alpha1.ReceiptList
	Expect(w.Client.List(context.Background(), &list, client.InNamespace(w.Namespace))).To(Succeed())
	return list.Items
}

func kubectl(args ...string) string {
	GinkgoHelper()
	output, err := w.Kubectl(context.Background(), append(args, "--namespace", w.Namespace)...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return string(output)
}

func in(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }
