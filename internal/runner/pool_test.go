package runner_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/runner"
)

var _ = Describe("A pool", func() {
	var (
		pool    *runner.Pool
		started chan *runner.Assignment
		healthy atomic.Bool
	)
	BeforeEach(func() {
		SetDefaultEventuallyTimeout(time.Minute)
		runs := make(chan *runner.Assignment, 100)
		started = runs
		healthy.Store(true)
		pool = &runner.Pool{
			Run: func(ctx context.Context, assignment *runner.Assignment) error {
				runs <- assignment
				<-ctx.Done()
				return nil
			},
			Clock: clocktesting.NewFakeClock(time.Now()), MaxTasks: 1, MaxBytes: 1000,
			Owner: func() (string, bool) { return "me", healthy.Load() },
			Ended: func(*v1alpha1.AgentTask, error) {},
		}
		ctx, cancel := context.WithCancel(context.Background())
		DeferCleanup(cancel)
		pool.Open(ctx)
	})
	submit := func(namespace, name string, stored *v1alpha1.Checkpoint) runner.Place {
		return pool.Submit(&runner.Assignment{Task: &v1alpha1.AgentTask{
			Namespace: namespace, Name: name, UID: types.UID(name),
			Status: v1alpha1.AgentTaskStatus{Checkpoint: stored},
		}})
	}
	next := func() (assignment *runner.Assignment) {
		GinkgoHelper()
		Eventually(started).Should(Receive(&assignment))
		return assignment
	}
	end := func(assignment *runner.Assignment) { pool.Remove(client.ObjectKeyFromObject(assignment.Task)) }
	running := func() int {
		count, _ := pool.Load()
		return count
	}

	It("serves takeovers, then woken tasks, then new ones with namespaces in turn", func() {
		submit("a", "running", nil)
		submit("a", "new-1", nil)
		submit("a", "new-2", nil)
		submit("b", "other", nil)
		submit("a", "woken", &v1alpha1.Checkpoint{})
		submit("a", "orphan", &v1alpha1.Checkpoint{Owner: "dead"})

		var order []string
		for range 6 {
			assignment := next()
			order = append(order, assignment.Task.Name)
			end(assignment)
		}

		Expect(order).To(Equal([]string{"running", "orphan", "woken", "new-1", "other", "new-2"}))
	})

	It("gives a free place to the namespace that runs least, so that long tasks do not gather them all", func() {
		pool.MaxTasks = 3
		submit("quick", "first", nil)
		first := next()
		for i := range 3 {
			submit("slow", fmt.Sprint("slow-", i), nil)
		}
		submit("quick", "second", nil)
		next()
		next()

		end(first)

		Expect(next().Task.Name).To(Equal("second"))
	})

	It("starts nothing more once the running journals fill its memory, but for a namespace that has nothing running", func() {
		pool.MaxTasks = 100
		Expect(submit("a", "large", &v1alpha1.Checkpoint{Size: 1000})).To(BeZero())

		Expect(submit("a", "next", nil)).To(And(Not(BeZero()), HaveField("BehindTrial", false)))
		Expect(submit("b", "other", nil)).To(BeZero())
	})

	It("does not serve a task that was shed ahead of those that were woken before it", func() {
		submit("a", "large", &v1alpha1.Checkpoint{Size: 1000})
		submit("a", "woken", &v1alpha1.Checkpoint{})
		submit("a", "shed", &v1alpha1.Checkpoint{Wake: &v1alpha1.Wake{Now: true}})

		end(next())

		Expect(next().Task.Name).To(Equal("woken"))
	})

	It("keeps room for another namespace while one has more handed over than fits", func() {
		pool.MaxTasks = 50
		for i := range 90 {
			submit("a", fmt.Sprint("handed-over-", i), &v1alpha1.Checkpoint{Wake: &v1alpha1.Wake{Now: true}})
		}

		Expect(submit("b", "other", nil)).To(BeZero())
	})

	It("starts nothing while the process is overdue on its Lease", func() {
		healthy.Store(false)
		Expect(submit("a", "task", nil)).NotTo(BeZero())

		healthy.Store(true)
		pool.Dispatch()

		Expect(next().Owner).To(Equal("me"))
	})

	It("runs a task alone after two crashes, until it makes progress", func() {
		pool.MaxTasks = 100
		submit("a", "bystander", nil)
		bystander := next()
		Expect(submit("a", "suspect", &v1alpha1.Checkpoint{Owner: "dead", Crashes: 1})).NotTo(BeZero())
		Expect(submit("b", "new", nil)).To(And(Not(BeZero()), HaveField("BehindTrial", true)))

		end(bystander)

		suspect := next()
		Expect(suspect.Task.Name).To(Equal("suspect"))
		Expect(suspect.Alone).To(BeTrue())
		Expect(running()).To(Equal(1))
		suspect.Progressed()
		Expect(next().Task.Name).To(Equal("new"))
	})

	It("stops nothing else for a task that has only panicked in this process", func() {
		pool.MaxTasks = 100
		submit("a", "bystander", nil)
		next()

		Expect(submit("a", "suspect", &v1alpha1.Checkpoint{Owner: "me", Crashes: 1})).To(BeZero())

		Expect(next().Alone).To(BeTrue())
		Expect(running()).To(Equal(2))
	})

	It("tries a crowd of suspects in groups, in which none can be convicted", func() {
		pool.MaxTasks = 100
		healthy.Store(false)
		for i := range 40 {
			submit("a", fmt.Sprint("suspect-", i), &v1alpha1.Checkpoint{Owner: "dead", Crashes: 1})
		}

		healthy.Store(true)
		pool.Dispatch()

		Expect(running()).To(Equal(5))
		Expect(next().Alone).To(BeFalse())
	})
})
