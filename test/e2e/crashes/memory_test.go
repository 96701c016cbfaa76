package crashes_test

import (
	"fmt"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("Journals that outgrow the operator's memory", func() {
	It("send tasks back to the queue in good order, but none of a namespace that holds little", func() {
		cluster.RunOperator(func(o *operator.Options) { o.MaxRunningMiB = 1 })
		var enough atomic.Bool
		// Each task reads one page once it is served, and then polls until it is told to stop.
		start := func(w *harness.World, count, pageBytes int) (tasks []harness.Task, serve func()) {
			var polls atomic.Int64
			all := make(chan struct{})
			w.Provide("library", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Has("page") {
					<-all
					_, _ = fmt.Fprint(out, harness.Noise(1, pageBytes))
				}
				_, _ = fmt.Fprint(out, polls.Add(1))
			}))
			w.Put("Tool", "read", `providerRef: {name: library}, http: {method: GET}, inputSchema: {type: object, properties: {page: {type: integer}}}`)
			model := w.Model("llm", func(r *llm.Request) llm.Answer {
				switch {
				case r.Turn() == 0:
					return llm.Use("read", `{"page":1}`)
				case enough.Load():
					return llm.Say("Done.")
				}
				return llm.Use("read", `{}`)
			})
			w.AwaitConfig()
			for i := range count {
				tasks = append(tasks, w.Run(fmt.Sprint("task-", i), ask+`, tools: [{toolRef: {name: read}}], limits: {steps: 100000},
					context: {maxToolResultBytes: 1024}`))
				Eventually(model.Count).Should(Equal(i + 1))
			}
			return tasks, func() { close(all) }
		}
		small, serveSmall := start(cluster.NewWorld(), 2, 10)
		large, serveLarge := start(cluster.NewWorld(), 3, 700_000)
		serveLarge()

		Eventually(large).Should(ContainElement(Satisfy(func(task harness.Task) bool {
			stored := task.Status().Checkpoint
			return stored != nil && stored.Owner == ""
		})))
		enough.Store(true)
		serveSmall() // Had they polled all this time, they might no longer hold little.

		for _, task := range large {
			task.Succeeds()
			Expect(task.Facts[*journal.Claimed]()).To(HaveEach(HaveField("Takeover", false)))
		}
		for _, task := range small {
			task.Succeeds()
			Expect(task.Facts[*journal.Claimed]()).To(HaveLen(1))
		}
	})
})
