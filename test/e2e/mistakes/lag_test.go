package mistakes_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mcpserver"
)

var _ = withOperator("A late watch of Tools", func() {
	It("does not let an import go around a Tool that was made before the task", func() {
		server := mcpserver.New(mcpserver.Options{}, mcpserver.Tool{Name: "open"}, mcpserver.Tool{Name: "list", ReadOnly: true})
		DeferCleanup(server.Close)
		w.Provide("git", v1alpha1.ProtocolMCP, server)
		model := w.Model("llm", llm.Always(llm.Say("Done.")))
		w.Run("before", ask).Succeeds()
		catchUp := toolEvents.hold()
		w.Put("Tool", "guarded", `providerRef: {name: git}, mcp: {name: open}, approval: Always`)

		task := w.Run("task", ask+`, tools: [{providerRef: {name: git}, include: ["*"]}]`)

		waitsFor(task, "CacheBehind")
		catchUp()
		task.Succeeds()
		Expect(lastRequest(model).Tools).To(HaveExactElements(HaveField("Name", "list")))
	})

	It("does not leave a Tool with the status of a fault that has passed", func(ctx context.Context) {
		conditions := func(object v1alpha1.Config, name string) func() ([]metav1.Condition, error) {
			return func() ([]metav1.Condition, error) {
				err := w.Get(name, object)
				return object.ConfigStatus().Conditions, err
			}
		}
		tool, ready := conditions(&v1alpha1.Tool{}, "page"), ContainElement(HaveField("Status", metav1.ConditionTrue))
		provide := func() {
			w.Put("Provider", "library", `protocol: HTTP, url: "http://127.0.0.1"`)
			Eventually(conditions(&v1alpha1.Provider{}, "library")).Should(ready)
		}
		provide()
		w.Put("Tool", "page", `providerRef: {name: library}, http: {method: GET, path: /}`)
		Eventually(tool).Should(ready)
		w.Put("Tool", "after", `providerRef: {name: library}, http: {method: GET, path: /}`)
		w.AwaitConfig() // The watch has passed the first Tool's status.
		catchUp := toolEvents.hold()

		Expect(w.Client.Delete(ctx, &v1alpha1.Provider{Namespace: w.Namespace, Name: "library"})).To(Succeed())
		Eventually(tool).ShouldNot(ready)
		provide()
		Consistently(tool, "1s").ShouldNot(ready)
		catchUp()

		Eventually(tool).Should(ready)
	})
})

// These sit in the watches of every operator in this process.
var agentEvents, toolEvents = &lag{resource: "agents"}, &lag{resource: "tools"}

type lag struct {
	resource string
	gate     sync.RWMutex
}

// hold keeps events back until the returned function is called, or the spec ends.
func (l *lag) hold() (catchUp func()) {
	l.gate.Lock()
	catchUp = sync.OnceFunc(l.gate.Unlock)
	DeferCleanup(catchUp)
	return catchUp
}

func (l *lag) wrap(next http.RoundTripper) http.RoundTripper { return laggingTransport{next, l} }

type laggingTransport struct {
	next http.RoundTripper
	*lag
}

func (t laggingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil && strings.HasSuffix(request.URL.Path, "/"+t.resource) && request.URL.Query().Has("watch") {
		response.Body = laggingBody{response.Body, t.lag}
	}
	return response, err
}

type laggingBody struct {
	io.ReadCloser
	*lag
}

func (b laggingBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.gate.RLock()
	defer b.gate.RUnlock()
	return n, err
}
