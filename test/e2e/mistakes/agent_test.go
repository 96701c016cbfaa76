package mistakes_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/test/sim/llm"
)

// mailbox provides the tool send, whose one write stays in flight until proceed is closed.
func mailbox() (arrived, proceed chan struct{}) {
	arrived, proceed = make(chan struct{}), make(chan struct{})
	w.Provide("mail", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		close(arrived)
		<-proceed
		_, _ = out.Write([]byte("sent"))
	}))
	w.Put("Tool", "send", `providerRef: {name: mail}, http: {method: POST, path: /}`)
	return arrived, proceed
}

func deleteBase(ctx context.Context) {
	GinkgoHelper()
	Expect(w.Client.Delete(ctx, &v1alpha1.Agent{Namespace: w.Namespace, Name: "base"})).To(Succeed())
}

// suspendAndDelete returns once the operator has seen both, as a task of its own shows.
func suspendAndDelete(ctx context.Context, spec string) {
	GinkgoHelper()
	w.Put("Agent", "base", spec+`, suspend: true`)
	witness := w.Run("witness", `prompt: Hi., agentRef: {name: base}`)
	waitsFor(witness, agent.ReasonAgentSuspended)
	deleteBase(ctx)
	waitsFor(witness, agent.ReasonAgentDeleted)
}

var _ = withOperator("An Agent", func() {
	It("gives a task what it leaves unset, leaf by leaf", func() {
		library(numbered)
		model := w.Model("llm", llm.Always(llm.Say("no")))
		w.Put("Agent", "base", on("llm")+usePages+`, instructions: Be brief., limits: {steps: 3},
			output: {maxRepairs: 0, checks: [{expr: 'output == "yes"'}]}`)

		w.Run("task", `prompt: Hi., agentRef: {name: base}, tools: [], limits: {tokens: 100000}, output: {maxRepairs: 9}`).Fails(agent.ReasonStepLimit)

		Expect(model.Requests()).To(And(HaveLen(3), HaveEach(And(HaveField("Instructions", "Be brief."), HaveField("Tools", BeEmpty())))))
	})

	It("is fixed when a task starts, as is the prompt, but for suspend", func() {
		library(numbered)
		first, release := held(llm.Use("page", `{}`))
		model := w.Model("llm", llm.Script(first, llm.Say("Done.")))
		define := func(word string, suspend bool) {
			w.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: prompts}, data: {job: ` + word + ` prompt}}`)
			w.Put("Agent", "base", on("llm")+usePages+`, instructions: %s instructions, suspend: %t`, word, suspend)
		}
		const spec = `promptFrom: {configMapKeyRef: {name: prompts, key: job}}, agentRef: {name: base}`
		w.Put("Agent", "base", on("llm")+usePages+`, instructions: old instructions`)
		task := w.Run("task", spec)
		Eventually(task.Status).Should(HaveField("Message", ContainSubstring(`ConfigMap "prompts" does not exist`)))
		define("old", false)
		Eventually(model.Count).Should(Equal(1))

		define("new", true)
		waitsFor(w.Run("later", `prompt: Hi., agentRef: {name: base}`), agent.ReasonAgentSuspended)
		waitsFor(task, agent.ReasonAgentSuspended)
		release()
		define("new", false)

		task.Succeeds()
		w.Task("later").Succeeds()
		for _, request := range model.Requests() {
			Expect(request.Instructions + ": " + request.Prompt()).To(BeElementOf("old instructions: old prompt", "new instructions: Hi."))
		}
	})

	It("is taken with an edit made just before the task, suspend included, however late its watch is", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")))
		w.Put("Agent", "base", on("llm")+`, instructions: Old.`)
		w.Run("before", `prompt: Hi., agentRef: {name: base}`).Succeeds()
		catchUp := agentEvents.hold()

		w.Put("Agent", "base", on("llm")+`, instructions: New., suspend: true`)
		task := w.Run("task", `prompt: Hi., agentRef: {name: base}`)

		waitsFor(task, "CacheBehind")
		catchUp()
		waitsFor(task, agent.ReasonAgentSuspended)
		Expect(model.Count()).To(Equal(1))
		w.Put("Agent", "base", on("llm")+`, instructions: New.`)
		task.Succeeds()
		Expect(lastRequest(model).Instructions).To(Equal("New."))
	})

	It("gives up its tasks' calls of models when it is suspended, but no write, and no call of another's task", func() {
		arrived, proceed := mailbox()
		slow, release := held(llm.Say("Done."))
		thinker, bystander := w.Model("llm", llm.Sequence(llm.Fail(llm.Hang), llm.Say("Done."))), w.Model("other", llm.Always(slow))
		writer := w.Model("writer", llm.Script(llm.Use("send", `{}`), llm.Say("Done.")))
		spec := on("llm") + `, tools: [{toolRef: {name: send}}]`
		w.Put("Agent", "base", spec)
		w.Put("Agent", "other", on("other"))
		thinking, other := w.Run("thinking", `prompt: Hi., agentRef: {name: base}`), w.Run("other", `prompt: Hi., agentRef: {name: other}`)
		writing := w.Run("writing", `prompt: Hi., agentRef: {name: base}, `+on("writer"))
		Eventually(arrived).Should(BeClosed())
		Eventually(func() int { return thinker.Count() + bystander.Count() }).Should(Equal(2))

		w.Put("Agent", "base", spec+`, suspend: true`)

		waitsFor(thinking, agent.ReasonAgentSuspended)
		close(proceed)
		waitsFor(writing, agent.ReasonAgentSuspended)
		Expect(writer.Count()).To(Equal(1))
		release()
		other.Succeeds()
		Expect(bystander.Count()).To(Equal(1))
		w.Put("Agent", "base", spec)
		thinking.Succeeds()
		writing.Succeeds()
		Expect(lastRequest(writer).Last().Text).To(Equal("sent"))
	})

	It("holds its tasks if it is deleted while suspended, and only then", func(ctx SpecContext) {
		library(numbered)
		second, release := held(llm.Use("page", `{}`))
		model := w.Model("llm", llm.Sequence(llm.Fail(llm.Hang), second, llm.Say("Done.")))
		w.Put("Agent", "base", on("llm")+usePages)
		task := w.Run("task", `prompt: Hi., agentRef: {name: base}`)
		Eventually(model.Count).Should(Equal(1))
		w.Put("Agent", "base", on("llm")+usePages+`, suspend: true`)
		waitsFor(task, agent.ReasonAgentSuspended)

		deleteBase(ctx)
		waitsFor(task, agent.ReasonAgentDeleted)
		Expect(model.Count()).To(Equal(1))

		w.Put("Agent", "base", on("llm")+usePages)
		Eventually(model.Count).Should(Equal(2))
		deleteBase(ctx)
		task.Edit("suspend: true")
		waitsFor(task, "Suspended")
		release()
		task.Edit("suspend: false")
		task.Succeeds()
	})

	It("holds a task that was parked from its suspension to its deletion", func(ctx SpecContext) {
		books := shop()
		w.Put("Tool", "guarded", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, approval: Always, `+byOrder)
		w.Model("llm", llm.Script(llm.Use("guarded", `{"order":"A-1"}`), llm.Say("Done.")))
		spec := on("llm") + `, tools: [{toolRef: {name: guarded}}]`
		w.Put("Agent", "base", spec)
		task := w.Run("task", `prompt: Hi., agentRef: {name: base}`)
		question := task.Asks(journal.Approval)
		suspendAndDelete(ctx, spec)

		task.Decide(question, v1alpha1.ChoiceApprove)

		waitsFor(task, agent.ReasonAgentDeleted)
		Expect(books.Refunds()).To(BeEmpty())
	})

	It("holds a task that was busy with a write from its suspension to its deletion", func(ctx SpecContext) {
		arrived, proceed := mailbox()
		model := w.Model("llm", llm.Script(llm.Use("send", `{}`), llm.Say("Done.")))
		spec := on("llm") + `, tools: [{toolRef: {name: send}}]`
		w.Put("Agent", "base", spec)
		task := w.Run("task", `prompt: Hi., agentRef: {name: base}`)
		Eventually(arrived).Should(BeClosed())
		suspendAndDelete(ctx, spec)

		close(proceed)

		waitsFor(task, agent.ReasonAgentDeleted)
		Expect(model.Count()).To(Equal(1))
		waitsFor(w.Run("later", `prompt: Hi., agentRef: {name: base}`), plan.ReasonNotFound)
	})

	It("suspends its running tasks, and wakes them however many objects they use", func() {
		library(numbered)
		var tools []string
		for i := range 50 {
			w.Put("Tool", fmt.Sprint("spare-", i), `providerRef: {name: library}, http: {method: GET, path: /}`)
			tools = append(tools, fmt.Sprintf(`{toolRef: {name: spare-%d}}`, i))
		}
		model := w.Model("llm", readOn)
		spec := on("llm") + `, limits: {steps: 100000}, tools: [{toolRef: {name: page}}, ` + strings.Join(tools, ", ") + `]`
		w.Put("Agent", "base", spec)
		task := w.Run("task", `prompt: Read., agentRef: {name: base}`)
		Eventually(model.Count).ShouldNot(BeZero())

		w.Put("Agent", "base", spec+`, suspend: true`)
		Expect(waitsFor(task, agent.ReasonAgentSuspended).Phase).To(Equal(v1alpha1.PhaseSuspended))
		model.SetAnswer(llm.Always(llm.Say("Done.")))
		w.Put("Agent", "base", spec)

		task.Succeeds()
	})

	It("is not ready if it delegates in a cycle or too deep, and its tasks do not start", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")))
		delegate := func(from, to string) { w.Put("Agent", from, on("llm")+`, tools: [{agentRef: {name: %s}}]`, to) }
		delegate("ping", "pong")
		delegate("pong", "ping")
		for level := range plan.MaxDepth + 1 {
			delegate(fmt.Sprint("level-", level), fmt.Sprint("level-", level+1))
		}
		w.Put("Agent", fmt.Sprint("level-", plan.MaxDepth+1), on("llm"))

		Expect(waitsFor(w.Run("cycle", `prompt: Hi., agentRef: {name: ping}`), plan.ReasonCycle).Message).To(ContainSubstring("ping → pong → ping"))
		Expect(waitsFor(w.Run("deep", `prompt: Hi., agentRef: {name: level-0}`), plan.ReasonInvalid).Message).To(ContainSubstring("5 levels"))
		Eventually(func() (*v1alpha1.Agent, error) {
			ping := &v1alpha1.Agent{}
			return ping, w.Get("ping", ping)
		}).Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", plan.ReasonCycle))))
		Expect(model.Count()).To(BeZero())

		model.SetAnswer(func(r *llm.Request) llm.Answer {
			if len(r.Tools) == 0 || r.Turn() > 0 {
				return llm.Say("Done.")
			}
			return llm.Use(r.Tools[0].Name, `{"brief":"Pass it on."}`)
		})
		Expect(w.Run("deepest", `prompt: Hi., agentRef: {name: level-1}`).Succeeds().Usage.Steps).To(BeEquivalentTo(2*plan.MaxDepth + 1))
	})
})

var _ = withOperator("A prompt from a ConfigMap", func() {
	It("is taken with an edit made just before the task", func() {
		model := w.Model("llm", llm.Always(llm.Say("Done.")))
		for _, word := range []string{"first", "second", "third"} {
			w.Apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: prompts}, data: {job: ` + word + `}}`)
			w.Run(word, on("llm")+`, promptFrom: {configMapKeyRef: {name: prompts, key: job}}`).Succeeds()
			Expect(lastRequest(model).Prompt()).To(Equal(word))
		}
	})
})
