package plugin_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("suspend, resume, cancel and retry", func() {
	It("steer a task, and go on from it without what was said to it or claimed it", func() {
		books := shop(needsApproval)
		model := w.Model("llm", llm.Script(llm.Use("refund", refundA1), llm.Use("refund", `{"order":"A-2"}`), llm.Say("Done.")))
		w.Apply(`{kind: AgentTask, spec: {` + ask + useTools + `}, metadata: {name: task,
 labels: {team: shop, kustomize.toolkit.fluxcd.io/name: apps, app.kubernetes.io/instance: apps, velero.io/backup-name: nightly},
 annotations: {argocd.argoproj.io/tracking-id: apps}, ownerReferences: [{apiVersion: batch/v1, kind: Job, name: job, uid: "1"}]}}`)
		task := w.Task("task")
		first := task.Asks(journal.Approval)
		holdfast("approve", "task").succeeds()
		task.Until(func(s v1alpha1.AgentTaskStatus) bool {
			return len(s.Escalations) == 1 && s.Escalations[0].ID != first.ID
		})

		holdfast("suspend", "task").succeeds()
		task.Reaches(v1alpha1.PhaseSuspended)
		holdfast(advised("task", "resume")...).succeeds()
		task.Reaches(v1alpha1.PhaseNeedsDecision)
		Expect(holdfast("retry", "task").fails(4)).To(ContainSubstring("has not finished"))
		holdfast("suspend", "task").succeeds()
		holdfast("cancel", "task").succeeds()
		task.Reaches(v1alpha1.PhaseCancelled)
		Expect(holdfast("resume", "task").fails(1)).To(ContainSubstring("holdfast retry task"))
		Expect(holdfast("retry", "task", "--step", "3").fails(2)).To(ContainSubstring("from 0 to 2"))

		model.SetAnswer(llm.Always(llm.Say("Stopped.")))
		Expect(holdfast("retry", "task", "--step", "0", "--name", "again").succeeds()).To(Equal("Stopped."))

		again := w.Task("again").Object()
		Expect(again.Spec.ResumeFrom).To(Equal(&v1alpha1.ResumeFrom{TaskRef: v1alpha1.Ref{Name: "task"}, Step: new(int32(0))}))
		Expect(again.Spec.Decisions).To(BeEmpty())
		Expect(again.Labels).To(Equal(map[string]string{"team": "shop"}))
		Expect(again.Annotations).To(BeEmpty())
		Expect(again.OwnerReferences).To(BeEmpty())
		Expect(model.Requests()[model.Count()-1].Prompt()).To(HavePrefix("Refund order A-1."))
		Expect(holdfast("effects", "again").succeeds()).To(MatchRegexp(`refund +Applied +Reply +inherited`))
		Expect(books.Refunds()).To(HaveLen(1))
	})
})
