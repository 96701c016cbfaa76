package checkpoint_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/controlplane"
)

var plane *controlplane.ControlPlane

var _ = BeforeSuite(func() {
	SetDefaultEventuallyTimeout(time.Minute)
	var err error
	plane, err = controlplane.Start(context.Background(), controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
})

// wire counts the writes of status, and can lose the reply to one.
type wire struct {
	checkpoint.Tasks
	writes, bytes atomic.Int64
	loseReply     atomic.Bool
}

func (w *wire) UpdateStatus(ctx context.Context, task *v1alpha1.AgentTask) (string, error) {
	version, err := w.Tasks.UpdateStatus(ctx, task)
	w.writes.Add(1)
	w.bytes.Add(int64(len(task.Status.Checkpoint.Tail)))
	if w.loseReply.Swap(false) {
		return "", errors.New("connection reset")
	}
	return version, err
}

// stalledBucket takes segments, and answers only once it is released.
type stalledBucket struct {
	checkpoint.Segments
	puts    atomic.Int64
	release chan struct{}
}

func (b *stalledBucket) Put(context.Context, *v1alpha1.AgentTask, string, v1alpha1.JournalSegmentSpec) error {
	b.puts.Add(1)
	<-b.release
	return checkpoint.ErrRefused
}

// notes is a projection that keeps what it is told.
type notes struct {
	texts     []string
	cancelled bool
}

func (n *notes) Apply(entry journal.Entry) error {
	if told, is := entry.Fact.(*journal.Told); is {
		n.texts = append(n.texts, told.Text)
	}
	return nil
}

func (n *notes) Status(v1alpha1.AgentTaskStatus) v1alpha1.AgentTaskStatus {
	return v1alpha1.AgentTaskStatus{Phase: v1alpha1.PhaseRunning}
}

func (n *notes) Edited(_, after *v1alpha1.AgentTask) { n.cancelled = after.Spec.Cancel }

func note(text string) journal.Entry { return journal.Entry{Fact: &journal.Told{Text: text}} }

var _ = Describe("A log", func() {
	var (
		api   *wire
		clock *clocktesting.FakeClock
		store *checkpoint.Store
		task  *v1alpha1.AgentTask
		log   *checkpoint.Log
		seen  *notes
	)
	live := func() *v1alpha1.AgentTask {
		GinkgoHelper()
		object, err := store.Live(context.Background(), task)
		Expect(err).NotTo(HaveOccurred())
		return object
	}
	open := func(claim checkpoint.Claim) (*checkpoint.Log, *notes) {
		GinkgoHelper()
		opened, err := store.Claim(context.Background(), claim)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(opened.Close)
		projection := &notes{}
		Expect(opened.Open(projection)).To(BeFalse())
		return opened, projection
	}
	stored := func() []string {
		GinkgoHelper()
		entries, err := store.Read(context.Background(), live())
		Expect(err).NotTo(HaveOccurred())
		var folded notes
		for _, entry := range entries {
			Expect(folded.Apply(entry)).To(Succeed())
		}
		return folded.texts
	}
	BeforeEach(func(ctx context.Context) {
		tasks, segments, err := checkpoint.NewKube(plane.Config)
		Expect(err).NotTo(HaveOccurred())
		api, clock = &wire{Tasks: tasks}, clocktesting.NewFakeClock(time.Now())
		store = &checkpoint.Store{Tasks: api, Segments: segments, Clock: clock, Interval: time.Second}
		task = &v1alpha1.AgentTask{
			Namespace: "default", GenerateName: "task-",
			Spec: v1alpha1.AgentTaskSpec{Prompt: "Go.", AgentRef: &v1alpha1.Ref{Name: "agent"}},
		}
		Expect(plane.Client.Create(ctx, task)).To(Succeed())
		log, seen = open(checkpoint.Claim{Task: task, Owner: "first", Fresh: true})
	})

	It("saves what is pending in one write when the interval has passed, with a fresh task's claim", func() {
		log.Append(note("a"))
		clock.Step(time.Second - time.Millisecond)
		log.Append(note("b"))
		Expect(api.writes.Load()).To(BeZero())

		clock.Step(time.Millisecond)

		Eventually(stored).Should(Equal([]string{"a", "b"}))
		Expect(log.Barrier()).To(Succeed())
		Expect(api.writes.Load()).To(BeEquivalentTo(1))
		Expect(live().Status.Checkpoint).To(And(HaveField("Owner", "first"), HaveField("Epoch", int64(1)), HaveField("TaskUID", task.UID)))
	})

	It("does not wait for the interval when it is hastened", func() {
		log.Append(note("a"))

		log.Hasten()

		Eventually(stored).Should(Equal([]string{"a"}))
	})

	It("is overdue after every entry if the interval is 0", func() {
		store.Interval = 0
		log.Append(note("a"))
		Expect(log.Overdue()).To(BeTrue())

		Expect(log.Barrier()).To(Succeed())

		Expect(log.Overdue()).To(BeFalse())
		log.Append(note("in mid-action"))
		clock.Step(time.Second)
		Eventually(stored).Should(HaveLen(2))
	})

	It("knows its own write when the reply is lost", func() {
		log.Append(note("a"))
		api.loseReply.Store(true)

		Expect(log.Barrier()).To(Succeed())

		Expect(api.writes.Load()).To(BeEquivalentTo(1))
		log.Append(note("b"))
		Expect(log.Barrier()).To(Succeed())
		Expect(stored()).To(Equal([]string{"a", "b"}))
	})

	It("takes in an edit of the spec before a barrier returns", func(ctx context.Context) {
		Expect(plane.Client.Patch(ctx, task.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(`{"spec":{"cancel":true}}`)))).To(Succeed())
		log.Append(note("a"))

		Expect(log.Barrier()).To(Succeed())

		Expect(seen.cancelled).To(BeTrue())
		Expect(stored()).To(Equal([]string{"a"}))
	})

	It("is fenced off by a new owner's claim, which counts the crash", func() {
		log.Append(note("saved"))
		Expect(log.Barrier()).To(Succeed())
		log.Append(note("too late"))

		_, inherited := open(checkpoint.Claim{Task: live(), Owner: "second"})

		Expect(log.Barrier()).To(MatchError(checkpoint.ErrLost))
		Expect(context.Cause(log.Context())).To(MatchError(checkpoint.ErrLost))
		Expect(inherited.texts).To(Equal([]string{"saved"}))
		Expect(stored()).To(Equal([]string{"saved"}))
		Expect(live().Status.Checkpoint).To(And(HaveField("Owner", "second"), HaveField("Epoch", int64(2)), HaveField("Crashes", int32(1))))
	})

	It("lets only one of two bids for the same task win", func(ctx context.Context) {
		log.Append(note("a"))
		Expect(log.Release(nil)).To(Succeed())
		judged := live()
		open(checkpoint.Claim{Task: judged, Owner: "second"})

		for _, owner := range []string{"third", "second"} {
			_, err := store.Claim(ctx, checkpoint.Claim{Task: judged, Owner: owner})
			Expect(err).To(MatchError(checkpoint.ErrLost))
		}
		Expect(live().Status.Checkpoint.Crashes).To(BeZero())
	})

	It("never writes to a new task of the same name", func(ctx context.Context) {
		Expect(plane.Client.Delete(ctx, task)).To(Succeed())
		successor := &v1alpha1.AgentTask{Namespace: task.Namespace, Name: task.Name, Spec: task.Spec}
		Expect(plane.Client.Create(ctx, successor)).To(Succeed())
		log.Append(note("a"))

		Expect(log.Barrier()).To(MatchError(checkpoint.ErrGone))
	})

	It("notices a checkpoint that has gone back in time", func(ctx context.Context) {
		log.Append(note("a"))
		Expect(log.Barrier()).To(Succeed())
		backup := live()
		log.Append(note("b"))
		Expect(log.Barrier()).To(Succeed())
		backup.ResourceVersion = live().ResourceVersion
		Expect(plane.Client.Status().Update(ctx, backup)).To(Succeed())
		log.Append(note("c"))

		Expect(log.Barrier()).To(MatchError(checkpoint.ErrRolledBack))
	})

	It("can be followed from any size that it has had", func(ctx context.Context) {
		random := rand.NewChaCha8([32]byte{})
		var want []journal.Fact
		sizes := []int64{0}
		for _, size := range []int{10, 5000, 10, 20_000, 10, 300_000, 10} {
			data := make([]byte, size)
			_, _ = random.Read(data)
			entry := note(fmt.Sprintf("%x", data))
			log.Append(entry)
			Expect(log.Barrier()).To(Succeed())
			want, sizes = append(want, entry.Fact), append(sizes, log.Size())

			for seen, from := range sizes {
				entries, err := store.ReadFrom(ctx, live(), from)
				Expect(err).NotTo(HaveOccurred())
				Expect(entries).To(HaveLen(len(want) - seen))
				for i, entry := range entries {
					Expect(entry.Fact).To(Equal(want[seen+i]))
				}
			}
		}
	})

	It("is not held up by other tasks that wait for a bucket", func(ctx context.Context) {
		slow := &stalledBucket{release: make(chan struct{})}
		store.Bucket, store.OpenBucket = "slow://", func(context.Context, string) (checkpoint.Segments, error) { return slow, nil }
		const crowd = 40
		for range crowd {
			other := &v1alpha1.AgentTask{Namespace: "default", GenerateName: "task-", Spec: task.Spec}
			Expect(plane.Client.Create(ctx, other)).To(Succeed())
			sealing, _ := open(checkpoint.Claim{Task: other, Owner: "first", Fresh: true})
			sealing.Append(note(strings.Repeat("a", 600<<10)))
			sealing.Hasten()
			go func() { _ = sealing.Barrier() }()
		}
		defer close(slow.release)
		Eventually(slow.puts.Load).Should(BeEquivalentTo(crowd))

		log.Append(note("a"))

		Expect(log.Barrier()).To(Succeed())
	})

	It("keeps the tail short for a task that saves after every small step", func() {
		random := rand.NewChaCha8([32]byte{})
		for range 60 {
			data := make([]byte, 500)
			_, _ = random.Read(data)
			log.Append(note(fmt.Sprintf("%x", data)))
			Expect(log.Barrier()).To(Succeed())
		}

		Expect(api.bytes.Load() / api.writes.Load()).To(BeNumerically("<", 4<<10))
		Expect(stored()).To(HaveLen(60))
	})

	It("writes a bounded status however long the journal grows, and loses nothing across owners", func() {
		random := rand.New(rand.NewPCG(1, 2))
		var want []string
		for i := range 60 {
			data := make([]byte, []int{100, 100, 3000, 3000, 9000, 50, 50, 50, 50, 400_000}[i%10])
			for j := range data {
				data[j] = byte(random.Uint32())
			}
			want = append(want, fmt.Sprintf("%x", data))
			log.Append(note(want[i]))
			Expect(log.Barrier()).To(Succeed())
			if i%25 == 24 {
				log, _ = open(checkpoint.Claim{Task: live(), Owner: fmt.Sprint("owner-", i)})
			}
		}

		Expect(api.bytes.Load() / api.writes.Load()).To(BeNumerically("<", 16<<10))
		Expect(slices.Equal(stored(), want)).To(BeTrue())
	})
})
