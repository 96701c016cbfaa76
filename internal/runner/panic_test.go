package runner_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/test/controlplane"
)

// brokenPlanner stands for any bug that a task runs into each time.
type brokenPlanner struct{ runner.Planner }

func (brokenPlanner) Task(context.Context, *v1alpha1.AgentTask, *journal.Started) *plan.Task {
	panic("a bug")
}

var _ = Describe("A task that panics each time", func() {
	It("ends only its own run, and fails in the end", func(ctx context.Context) {
		plane, err := controlplane.Start(ctx, controlplane.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(plane.Stop)
		tasks, segments, err := checkpoint.NewKube(plane.Config)
		Expect(err).NotTo(HaveOccurred())
		store := &checkpoint.Store{Tasks: tasks, Segments: segments, Clock: clock.RealClock{}, Interval: time.Hour}
		runs := &runner.Runner{Store: store, Planner: brokenPlanner{}, Clock: clock.RealClock{}}
		task := &v1alpha1.AgentTask{
			Namespace: "default", Name: "poison",
			Spec: v1alpha1.AgentTaskSpec{Prompt: "Go.", AgentRef: &v1alpha1.Ref{Name: "agent"}},
		}
		Expect(plane.Client.Create(ctx, task)).To(Succeed())

		for tries := 1; !task.Status.Phase.Finished(); tries++ {
			Expect(tries).To(BeNumerically("<=", 7), "three crashes at work, and three more while it ends")
			assignment := &runner.Assignment{Task: task, Owner: "me"}
			assignment.Alone = assignment.Suspect()
			Expect(runs.Run(ctx, assignment)).To(Or(Succeed(), MatchError(runner.ErrPanic)))
			task, err = store.Live(ctx, task)
			Expect(err).NotTo(HaveOccurred())
		}

		Expect(task.Status.Reason).To(Equal(agent.ReasonCrashLoop))
	})
})
