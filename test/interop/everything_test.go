//go:build interop

package interop_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("MCP's server-everything", func() {
	const useTools = simulatedModel + `, tools: [{providerRef: {name: everything}, include: [echo, "get-s*", get-tiny-image]}]`
	var (
		w      *harness.World
		p      port
		server *gexec.Session
	)
	start := func() {
		server = serveNode(p, "@modelcontextprotocol/server-everything/dist/index.js", "streamableHttp")
	}
	BeforeEach(func() {
		w, p = cluster.NewWorld(), freePort()
		start()
		w.Put("Provider", "everything", `protocol: MCP, url: %q`, p.url()+"/mcp")
	})

	It("offers the included tools, reads them by their hints, and renders each kind of result", func() {
		model := w.Model("llm", llm.Script(llm.Answer{Calls: []llm.Call{
			{Name: "echo", Arguments: `{"message":"naïve\n世界"}`},
			{Name: "get-sum", Arguments: `{"a":2,"b":0.5}`},
			{Name: "get-structured-content", Arguments: `{"location":"Chicago"}`},
			{Name: "get-tiny-image", Arguments: `{}`},
			{Name: "get-structured-content", Arguments: `{"location":"Atlantis"}`},
		}}, llm.Say("Done.")))
		task := w.Run("task", useTools)

		Expect(task.Succeeds().Degraded).To(BeFalse())

		Expect(model.Requests()[0].Tools).To(ConsistOf(
			And(HaveField("Name", "echo"), HaveField("Description", "Echoes back the input string"), HaveField("Schema", ContainSubstring(`"message"`))),
			HaveField("Name", "get-sum"), HaveField("Name", "get-structured-content"), HaveField("Name", "get-tiny-image")))
		Expect(model.Requests()[1].Results()).To(HaveExactElements(
			HaveField("Text", "Echo: naïve\n世界"),
			HaveField("Text", "The sum of 2 and 0.5 is 2.5."),
			HaveField("Text", MatchJSON(`{"temperature":36,"conditions":"Light rain / drizzle","humidity":82}`)),
			HaveField("Text", MatchRegexp(`requested:\n\[image, image/png, \d+ bytes, not shown\]\nThe image`)),
			HaveField("Text", And(ContainSubstring("location"), ContainSubstring("Los Angeles")))))
		Expect(task.Facts[*journal.Intended]()).To(BeEmpty(), "read-only tools are no writes")
	})

	DescribeTable("goes on in a new session after the server restarts", func(effect string, writes int) {
		restarted := make(chan struct{})
		second := llm.Use("echo", `{"message":"after"}`)
		second.Hold = restarted
		model := w.Model("llm", llm.Script(llm.Use("echo", `{"message":"before"}`), second, llm.Say("Done.")))
		w.Put("Tool", "echo", `providerRef: {name: everything}, mcp: {name: echo}, effect: %s`, effect)
		task := w.Run("task", simulatedModel+`, tools: [{toolRef: {name: echo}}]`)
		Eventually(model.Count).Should(Equal(2))

		server.Kill().Wait(harness.Patience)
		start()
		close(restarted)

		Expect(task.Succeeds().Degraded).To(BeFalse())
		Expect(model.Requests()[2].Results()).To(HaveExactElements(HaveField("Text", "Echo: before"), HaveField("Text", "Echo: after")))
		Expect(task.Facts[*journal.Intended]()).To(HaveLen(writes))
	},
		Entry("for a read", "Read", 0),
		Entry("for a write, which a stale session has certainly not run", "Write", 2),
	)

	It("leaves a task Pending that includes no tool of the server's", func() {
		w.Model("llm", llm.Always(llm.Say("Done.")))

		task := w.Run("task", simulatedModel+`, tools: [{providerRef: {name: everything}, include: ["nothing-*"]}]`)

		Eventually(task.Status).Should(And(
			HaveField("Phase", v1alpha1.PhasePending), HaveField("Message", ContainSubstring("no tool that matches nothing-*"))))
	})
})
