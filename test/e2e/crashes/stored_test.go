package crashes_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var freeze = flag.Bool("freeze", false, "Store the objects of the present journal format, which must have none yet.")

const (
	// An intent freezes its destination, so the server of the stored tasks has a fixed address.
	storedServer    = "127.0.0.1:18461"
	storedNamespace = "stored"
	// forever keeps the stored questions, keys and waits from expiring.
	forever = "99999h"
)

var storedResources = map[string]string{
	"AgentTask": "agenttasks", "JournalSegment": "journalsegments", "Receipt": "receipts", "ProviderHealth": "providerhealths",
	"Provider": "providers", "Tool": "tools", "RetryPolicy": "retrypolicies",
}

// storedWorld is the model and the tools of the stored tasks. While it is frozen, each task gets stuck in its phase.
type storedWorld struct {
	*harness.World
	frozen atomic.Bool
	model  *llm.Provider
	mu     sync.Mutex
	writes []string
}

func newStoredWorld(ctx context.Context, frozen bool) *storedWorld {
	s := &storedWorld{World: &harness.World{Cluster: cluster, Namespace: storedNamespace}}
	s.frozen.Store(frozen)
	Expect(s.Client.Create(ctx, &corev1.Namespace{Name: storedNamespace})).To(Succeed())
	s.model = llm.New(llm.Config{Record: true}, s.answer)
	server := &http.Server{Handler: s}
	listener := harness.Must((&net.ListenConfig{}).Listen(ctx, "tcp", storedServer))
	go func() { _ = server.Serve(listener) }()
	DeferCleanup(server.Close)
	return s
}

func (s *storedWorld) answer(r *llm.Request) llm.Answer {
	task, _, _ := strings.Cut(r.Prompt(), "\n")
	compacted := strings.Contains(r.Prompt(), "The summary.")
	switch {
	case len(r.Tools) == 0:
		return llm.Say("The summary.")
	case task == "parked" && s.frozen.Load():
		return llm.Fail(llm.QuotaExhausted)
	case task == "compacted" && !compacted && r.Turn() < 3:
		return llm.Use("read", fmt.Sprintf(`{"order":"%d"}`, r.Turn()))
	case task == "compacted" && !compacted:
		return llm.Fail(llm.ContextOverflow)
	case task == "compacted" && s.frozen.Load():
		return llm.Fail(llm.Hang)
	case task == "compensating" && r.Turn() > 0:
		return llm.Fail(llm.InvalidRequest)
	case task != "parked" && task != "compacted" && r.Turn() == 0:
		return llm.Use("refund", fmt.Sprintf(`{"order":%q}`, task))
	}
	return llm.Say("Done.")
}

func (s *storedWorld) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, "/v1/"):
		s.model.ServeHTTP(w, r)
	case r.Method == http.MethodGet:
		_, _ = io.WriteString(w, harness.Noise(int(r.URL.RawQuery[len(r.URL.RawQuery)-1]), 12_000))
	default:
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.writes = append(s.writes, fmt.Sprintf("%s %s %s", r.URL.Path, body, r.Header.Get("Idempotency-Key")))
		s.mu.Unlock()
		if s.frozen.Load() && (r.URL.Path == "/reverse" || strings.Contains(string(body), "mid-write")) {
			<-r.Context().Done()
		}
		_, _ = io.WriteString(w, `{"id":"re-1"}`)
	}
}

func (s *storedWorld) written() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return append([]string(nil), s.writes...)
}

func (s *storedWorld) freezeInto(ctx context.Context, dir string) {
	process := cluster.StartProcess()
	s.Put("RetryPolicy", "patient", `maxWait: `+forever)
	s.Put("Provider", "llm", `protocol: OpenAI, url: "http://%s/v1", retryPolicyRef: {name: patient}`, storedServer)
	s.Put("Provider", "shop", `protocol: HTTP, url: "http://%s"`, storedServer)
	s.Put("Tool", "read", `providerRef: {name: shop}, http: {method: GET, path: /read}, `+harness.ByOrder)
	s.Put("Tool", "reverse", `providerRef: {name: shop}, http: {method: POST, path: /reverse}, idempotency: {header: Idempotency-Key, serverTTL: %s}`, forever)
	s.Put("Tool", "refund", `providerRef: {name: shop}, http: {method: POST, path: /refund}, approvalWhen: 'args.order == "approval"', %s,
		idempotency: {header: Idempotency-Key, serverTTL: %[2]s, key: args.order, ttl: %[2]s},
		compensate: {toolRef: {name: reverse}, args: '{"id": result.id}'}`, harness.ByOrder, forever)
	run := func(name, model string) harness.Task {
		return s.Run(name, `prompt: %s, model: {providerRef: {name: llm}, name: %s}, escalation: {timeout: %s},
			tools: [{toolRef: {name: read}}, {toolRef: {name: refund}}]`, name, model, forever)
	}
	run("finished", "sim").Succeeds()
	run("approval", "sim").Asks(journal.Approval)
	run("parked", "spent").Reaches(v1alpha1.PhaseWaiting)
	compacted := run("compacted", "sim")
	Eventually(func() []*journal.Compacted { return compacted.Facts[*journal.Compacted]() }).ShouldNot(BeEmpty())
	run("mid-write", "sim")
	run("compensating", "sim")
	Eventually(s.written).Should(HaveLen(4))
	process.Crash()

	Expect(os.MkdirAll(filepath.Dir(dir), 0o750)).To(Succeed())
	Expect(os.Mkdir(dir, 0o750)).To(Succeed())
	for kind, resource := range storedResources {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		Expect(s.Client.List(ctx, list, client.InNamespace(storedNamespace))).To(Succeed())
		for _, object := range list.Items {
			object.SetManagedFields(nil)
			object.SetResourceVersion("")
			file := filepath.Join(dir, resource+"-"+object.GetName()+".yaml")
			Expect(os.WriteFile(file, harness.Must(yaml.Marshal(object.Object)), 0o600)).To(Succeed())
		}
	}
	Expect(os.WriteFile(filepath.Join(dir, "writes.json"), harness.Must(json.MarshalIndent(s.written(), "", "  ")), 0o600)).To(Succeed())
}

var _ = Describe("What journal format 1 stored", func() {
	It("goes on from every phase", func(ctx context.Context) {
		const dir = "testdata/format-1"
		s := newStoredWorld(ctx, *freeze)
		if *freeze {
			s.freezeInto(ctx, fmt.Sprint("testdata/format-", journal.Format))
			Skip("The objects are stored.")
		}
		for _, file := range harness.Must(filepath.Glob(dir + "/*.yaml")) {
			stored, object := harness.Must(yaml.YAMLToJSON(harness.Must(os.ReadFile(file)))), &unstructured.Unstructured{}
			Expect(object.UnmarshalJSON(stored)).To(Succeed())
			Expect(s.Plant(ctx, fmt.Sprintf("holdfast.dev/%s/%s/%s", storedResources[object.GetKind()], storedNamespace, object.GetName()), stored)).To(Succeed())
		}
		var before []string
		Expect(json.Unmarshal(harness.Must(os.ReadFile(dir+"/writes.json")), &before)).To(Succeed())
		sentBefore := func(part string) (write string) {
			GinkgoHelper()
			Expect(before).To(ContainElement(ContainSubstring(part), &write))
			return write
		}
		question := s.Task("approval").Status().Escalations[0]

		cluster.RunOperator(func(o *operator.Options) { o.WatchNamespaces = []string{storedNamespace} })

		By("sending the writes that were in flight again, byte for byte")
		s.Task("mid-write").Succeeds()
		Expect(s.Task("compensating").Fails("InvalidRequest").Message).To(HaveSuffix("Writes undone: 1."))
		Expect(s.written()).To(ConsistOf(sentBefore("mid-write"), sentBefore("/reverse")))

		By("waking a parked task, and going on from a summary")
		s.Task("parked").Succeeds()
		Expect(s.Task("compacted").Succeeds().Usage.Steps).To(BeEquivalentTo(4))
		Expect(s.model.Requests()).To(ContainElement(HaveField("Prompt()", And(HavePrefix("compacted"), ContainSubstring("The summary.")))))

		By("taking the answer to a stored question")
		s.Task("approval").Decide(question, v1alpha1.ChoiceApprove)
		s.Task("approval").Succeeds()

		By("replaying a stored Receipt, and resuming a finished task")
		const spec = `prompt: finished, model: {providerRef: {name: llm}, name: sim}` + refunds
		Expect(s.Run("again", spec).Succeeds().Degraded).To(BeTrue())
		s.Run("resumed", spec+`, resumeFrom: {taskRef: {name: finished}, step: 0}`).Succeeds()
		Expect(s.written()).To(HaveLen(3))
	})
})
