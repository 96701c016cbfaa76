package plugin_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("run and result", func() {
	It("follow a task through a question, and keep stdout for the answer", func() {
		shop(needsApproval)
		model := w.Model("llm", refunder())
		w.Put("Agent", "support", `model: {providerRef: {name: llm}, name: sim}`+useTools)

		run := launch(cluster.Kubeconfig, "\uFEFF退款 A-1", "run", "-", "--agent", "support", "--name", "task", "--input", `{"customer":7}`)
		Eventually(run.stderr).Should(gbytes.Say(`(?s)llm/sim.*kubectl holdfast approve task q-`))
		holdfast("approve", "task").succeeds()

		Expect(run.succeeds()).To(Equal("Refunded."))
		Expect(run.stderr).To(gbytes.Say(`(?s)write: refund.*Succeeded: 2 steps`))
		Expect(model.Requests()[0].Prompt()).To(Equal("退款 A-1"))
		task := w.Task("task").Object()
		Expect(task.Spec.Input.Raw).To(MatchJSON(`{"customer":7}`))
		Expect(task.ManagedFields).To(HaveEach(HaveField("Manager", BeElementOf("holdfast", "holdfast-operator"))))
	})

	It("give a pipe every byte of an answer that status cannot hold", func() {
		answer := "<" + strings.Repeat(hostile+"\r\n\t", 2000) + ">"
		w.Model("llm", llm.Always(llm.Say(answer)))
		name := strings.TrimSpace(holdfast("run", "Hi", "--model", "llm/sim", "--detach").succeeds())

		Expect(holdfast("result", name, "--wait").succeeds()).To(Equal(answer))
		Expect(w.Task(name).Status().OutputTruncated).To(BeTrue())
		Expect(decoded[struct{ Output string }](holdfast("result", "agenttask.holdfast.dev/"+name, "-o", "json").succeeds()).Output).To(Equal(answer))
	})

	It("exit with 3 for a task that failed", func() {
		w.Model("llm", llm.Always(llm.Fail(llm.InvalidRequest)))
		run := holdfast("run", "Hi", "--model", "llm/sim")
		Expect(run.fails(3)).To(ContainSubstring("ended as Failed (InvalidRequest)"))
		Expect(run.stdout.Contents()).To(BeEmpty())
	})

	It("leave the task alone on Ctrl-C, and exit with 4 while it is unfinished", func() {
		shop(needsApproval)
		w.Model("llm", refunder())
		run := holdfast("run", "Hi", "--model", "llm/sim", "--tool", "refund", "--name", "task")
		Eventually(run.stderr).Should(gbytes.Say("Started task"))
		w.Task("task").Asks(journal.Approval)
		run.interrupt()

		Expect(run.fails(130)).To(ContainSubstring("the task goes on"))
		Expect(holdfast("result", "task").fails(4)).To(ContainSubstring(string(v1alpha1.PhaseNeedsDecision)))
	})
})
