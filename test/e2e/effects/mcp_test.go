package effects_test

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mcpserver"
	"holdfast.dev/holdfast/test/sim/mishap"
)

var _ = Describe("MCP tools", func() {
	const titled = `{"type":"object","properties":{"title":{"type":"string"}}}`
	var server *mcpserver.Server
	serve := func(revision string) {
		server = mcpserver.New(mcpserver.Options{Revision: revision, PageSize: 2},
			mcpserver.Tool{Name: "issues.list", ReadOnly: true},
			mcpserver.Tool{Name: "issues.open", Description: "Opens an issue.", InputSchema: titled},
			mcpserver.Tool{Name: "issues.label", Idempotent: true},
			mcpserver.Tool{Name: "issues.close", Run: func(context.Context, mcpserver.Call) (*mcp.CallToolResult, error) {
				result := mcpserver.Text("it is locked")
				result.IsError = true
				return result, nil
			}},
			mcpserver.Tool{Name: "repo.delete"},
		)
		DeferCleanup(server.Close)
		w.Provide("git", v1alpha1.ProtocolMCP, server, `retryPolicyRef: {name: quick}`)
	}
	const imports = ask + `, tools: [{providerRef: {name: git}, include: ["issues.*"]}]`
	open := llm.Use("issues_open", `{"title":"Bug"}`)

	DescribeTable("are imported by pattern, follow their hints, and outlast a restart", func(revision string) {
		serve(revision)
		server.Mishaps.Add(mishap.Rule{Operation: "issues.list", After: mishap.Drop}, mishap.Rule{Operation: "issues.label", After: mishap.Drop})
		script := llm.Script(llm.Use("issues_list", `{}`), open, llm.Use("issues_close", `{}`), llm.Use("issues_label", `{}`), done)
		model.SetAnswer(func(r *llm.Request) llm.Answer {
			if r.Turn() == 1 {
				server.Restart()
			}
			return script(r)
		})

		w.Run("task", imports).Succeeds()

		Expect(model.Requests()[0].Tools).To(ConsistOf(HaveField("Name", "issues_list"), HaveField("Name", "issues_label"),
			HaveField("Name", "issues_close"), HaveField("Description", "Opens an issue.")))
		Expect(server.Calls()).To(HaveExactElements(
			HaveField("Tool", "issues.list"), HaveField("Tool", "issues.list"), HaveField("Tool", "issues.open"),
			HaveField("Tool", "issues.close"), HaveField("Tool", "issues.label"), HaveField("Tool", "issues.label")))
		Expect(model.Requests()[3].Last().Text).To(And(ContainSubstring("may have had partial effect"), ContainSubstring("it is locked")))
	}, Entry("with sessions", "2025-06-18"), Entry("without", mcpserver.Stateless))

	It("replay a repeated write, and run it if the model insists", func() {
		serve("")
		model.SetAnswer(llm.Script(open, open, open, done))

		w.Run("task", imports).Succeeds()

		Expect(model.Requests()[2].Last().Text).To(ContainSubstring("make the same call again"))
		Expect(server.Calls()).To(HaveLen(2))
	})

	It("are not imported around a Tool that covers them, which takes its description from the server", func() {
		serve("")
		server.Mishaps.Add(mishap.Rule{Operation: "issues.open", After: mishap.Drop})
		w.Put("Tool", "open", `providerRef: {name: git}, mcp: {name: issues.open}, approval: Always, idempotency: {meta: example.com/key}`)
		model.SetAnswer(llm.Script(llm.Use("open", `{"title":"Bug"}`), done))
		task := w.Run("task", ask+`, tools: [{providerRef: {name: git}, include: ["*"]}, {toolRef: {name: open}}]`)

		task.Decide(task.Asks(journal.Approval), v1alpha1.ChoiceApprove)

		task.Succeeds()
		offered := model.Requests()[0].Tools
		Expect(offered).NotTo(ContainElement(HaveField("Name", "issues_open")))
		Expect(offered).To(ContainElement(And(HaveField("Name", "open"), HaveField("Description", "Opens an issue."))))
		calls := server.Calls()
		Expect(calls).To(HaveLen(2))
		Expect(calls[1].Meta["example.com/key"]).To(And(HavePrefix("hf-"), Equal(calls[0].Meta["example.com/key"])))
	})

	It("hold a task whose pattern matches nothing", func() {
		serve("")

		pendsOn(w.Run("task", ask+`, tools: [{providerRef: {name: git}, include: ["pulls.*"]}]`), "no tool that matches pulls.*")
	})
})
