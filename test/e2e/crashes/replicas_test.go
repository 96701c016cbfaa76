package crashes_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/controller"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Replicas", func() {
	It("share tasks, and hand them over on SIGTERM without repeating a finished call", func() {
		const batch = 24
		leaving, w, release := cluster.StartProcess("--lease-duration=10s"), cluster.NewWorld(), make(chan struct{})
		staying := cluster.StartProcess("--lease-duration=10s")
		books := w.Payments(payments.Options{})
		model := w.Model("llm", llm.Script(llm.Answer{Calls: []llm.Call{{Name: "refund", Arguments: `{"order":"A-1","cents":1}`}}, Hold: release}, llm.Say("Done.")))
		w.Put("Tool", "refund", harness.Refund)
		// Until each has heard of the other, both may begin a task. Only one gets its checkpoint in, maybe the same for a whole batch.
		tasks, owners := 0, map[string]int{}
		Eventually(func() map[string]int {
			for i := range batch {
				w.Run(fmt.Sprint("task-", tasks+i), ask+refunds)
			}
			for range batch {
				owners[w.Task(fmt.Sprint("task-", tasks)).Reaches(v1alpha1.PhaseRunning).Checkpoint.Owner]++
				tasks++
			}
			return owners
		}).Should(HaveLen(2))
		Eventually(model.Count).Should(BeNumerically(">=", tasks))

		leaving.Terminate()
		Eventually(leaving.Err).Should(gbytes.Say("Handing tasks over"))
		before := model.Count()
		close(release)

		for i := range tasks {
			task := w.Task(fmt.Sprint("task-", i))
			task.Succeeds()
			Expect(task.Facts[*journal.Claimed]()).To(HaveEach(HaveField("Takeover", BeFalse())))
		}
		Expect(model.Count() - before).To(Equal(tasks))
		Expect(books.Refunds()).To(HaveLen(tasks))
		Expect(leaving.Wait(harness.Patience).ExitCode()).To(BeZero())
		staying.Stop()
	})

	It("go on at once with a task that was released while it had a question open", func() {
		stop, w, gate := cluster.RunOperator(), cluster.NewWorld(), mishap.NewGate()
		DeferCleanup(gate.Release)
		books := w.Payments(payments.Options{})
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: gate.Hold})
		w.Model("llm", llm.Script(llm.Answer{Calls: []llm.Call{
			{Name: "refund", Arguments: `{"order":"A-1"}`}, {Name: "refund", Arguments: `{"order":"A-2"}`}, {Name: "refund", Arguments: `{"order":"A-3"}`},
		}}))
		w.Put("Tool", "refund", harness.Refund+`, approvalWhen: 'args.order != "A-2"'`)
		task := w.Run("task", ask+refunds)
		task.Decide(task.Asks(journal.Approval), v1alpha1.ChoiceApprove)
		Eventually(gate.Arrived()).Should(BeClosed())

		stopped := make(chan struct{})
		go func() { stop(); close(stopped) }()
		Eventually(func() (*coordinationv1.LeaseList, error) {
			leases := &coordinationv1.LeaseList{}
			return leases, w.Client.List(context.Background(), leases, client.InNamespace("default"))
		}).Should(HaveField("Items", ContainElement(HaveField("Annotations", ContainElement("false")))), "it says that it claims no more")
		gate.Release()
		Eventually(stopped).Should(BeClosed())
		cluster.RunOperator()

		Eventually(books.Refunds).Should(HaveLen(2))
	})

	It("queues tasks past the cap as Pending, and keeps room for another namespace", func() {
		cluster.RunOperator(func(o *operator.Options) { o.MaxRunningTasks = 10 })
		crowd, other, release := cluster.NewWorld(), cluster.NewWorld(), make(chan struct{})
		model := crowd.Model("llm", llm.Always(llm.Answer{Text: "Done.", Hold: release}))
		other.Model("llm", llm.Always(llm.Say("Done.")))
		for i := range 9 {
			crowd.Run(fmt.Sprint("task-", i), ask)
		}
		Eventually(model.Count).Should(Equal(9))
		queued, cancelled := crowd.Run("queued", ask), crowd.Run("cancelled", ask)

		other.Run("single", ask).Succeeds()
		Expect(queued.Reaches(v1alpha1.PhasePending).Reason).To(Equal(controller.ReasonAtCapacity))
		cancelled.Edit("cancel: true")
		cancelled.Reaches(v1alpha1.PhaseCancelled)
		crowd.Put("Agent", "brisk", `limits: {deadline: 3s}`)
		crowd.Run("late", ask+`, agentRef: {name: brisk}`).Fails(agent.ReasonDeadlineExceeded)
		Expect(model.Count()).To(Equal(9))

		close(release)
		queued.Succeeds()
	})
})
