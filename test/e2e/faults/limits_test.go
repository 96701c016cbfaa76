package faults_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/resolve"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mcpserver"
)

var _ = Describe("A Provider's limits", func() {
	It("queue the calls that are over them, and follow an edit", func() {
		hold := make(chan struct{})
		var held atomic.Int64
		w.Model("narrow", func(*llm.Request) llm.Answer {
			held.Add(1)
			return llm.Answer{Text: "Done.", Hold: hold}
		}, `limits: {concurrency: 2}`)
		tasks := runMany(3, ask("narrow"))
		metered := map[string]*llm.Provider{
			"requests": w.Model("requests", up, `limits: {requestsPerMinute: 1}`),
			"tokens":   w.Model("tokens", up, `limits: {tokensPerMinute: 1}`),
		}
		for name := range metered {
			w.Run(name+"-first", ask(name)).Succeeds()
			tasks = append(tasks, w.Run(name, ask(name)))
		}

		Eventually(func() (reasons []string) {
			for _, task := range tasks {
				reasons = append(reasons, task.Status().Reason)
			}
			return reasons
		}).Should(ConsistOf("", "", "Queued", "Queued", "Queued"))
		Eventually(held.Load).Should(BeEquivalentTo(2))
		for name, provider := range metered {
			Expect(provider.Count()).To(Equal(1))
			Expect(w.Task(name).Status().WaitingUntil.Time).To(BeTemporally(">", time.Now()))
			edit(name, &v1alpha1.Provider{}, `limits: null`)
		}
		close(hold)
		allSucceed(tasks...)
	})

	It("on cost park its tasks until the limit is raised, and send those with a fallback on", func() {
		provider := w.Model("llm", up, costly, policy("give-up", giveUp))
		w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("llm"), model("backup"))
		cost := w.Run("spends", ask("llm")).Succeeds().Usage.Cost
		Eventually(health("llm")).Should(And(HaveField("Spend.Amount", cost), withCondition("Available", metav1.ConditionFalse, "CostLimitSpent")))

		task := w.Run("waits", ask("llm"))
		parks(task, resilience.ReasonCostLimit)
		Expect(w.Run("moves-on", chained).Succeeds().ServedBy).To(Equal("backup/sim"))
		Eventually(chainStatus).Should(shows("backup/sim", "CostLimitSpent", "Closed"))
		Expect(provider.Count()).To(Equal(1))

		edit("llm", &v1alpha1.Provider{}, `limits: {cost: {max: 1000}}`)
		task.Succeeds()
	})

	It("on cost leave a task Pending while its model has no price", func() {
		w.Model("llm", up, `limits: {cost: {max: 1, per: 24h}}`)
		task := w.Run("task", ask("llm"))
		status := task.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Reason == "PriceUnknown" })
		Expect(status.Phase).To(Equal(v1alpha1.PhasePending))
		edit("llm", &v1alpha1.Provider{}, costly)
		Expect(task.Succeeds().Usage.Cost).To(BeNumerically(">", 1))
	})
})

// costly is spent by any call, in a period that is too long for a test to see the end of.
const costly = `models: [{name: sim, price: {input: 1000000, output: 1000000}}], limits: {cost: {max: 1, per: 87600h}}`

var _ = It("A task with more tools than the limit is Pending, and says so", func() {
	tools := make([]mcpserver.Tool, resolve.MaxTools+1)
	for i := range tools {
		tools[i].Name = fmt.Sprint("tool", i)
	}
	server := mcpserver.New(mcpserver.Options{}, tools...)
	DeferCleanup(server.Close)
	w.Provide("many", v1alpha1.ProtocolMCP, server)
	w.Model("llm", up)

	status := w.Run("task", ask("llm")+`, tools: [{providerRef: {name: many}, include: ["*"]}]`).
		Until(func(status v1alpha1.AgentTaskStatus) bool {
			return strings.Contains(status.Message, "513 tools, and the limit is 512")
		})

	Expect(status.Phase).To(Equal(v1alpha1.PhasePending))
})
