package membership

import (
	"context"
	"net/http"
	"strconv"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clocktesting "k8s.io/utils/clock/testing"
)

var _ = Describe("Members", func() {
	var a, b *process
	BeforeEach(func(ctx context.Context) {
		a, b = join(ctx), join(ctx)
		live(ctx, 1, a, b)
	})

	// assignees gives the one process that each of 300 tasks is assigned to.
	assignees := func(processes ...*process) []string {
		GinkgoHelper()
		var all []string
		for i := range 300 {
			for _, p := range processes {
				if p.Assigned(types.UID(strconv.Itoa(i))) {
					all = append(all, p.Identity())
				}
			}
			Expect(all).To(HaveLen(i + 1))
		}
		return all
	}

	It("assign each task to one of them, and move tasks only to a newcomer", func(ctx context.Context) {
		before := assignees(a, b)
		c := join(ctx)
		live(ctx, 1, a, b, c)
		Expect(a.Count()).To(Equal(3))
		shares := map[string]int{}
		for i, identity := range assignees(a, b, c) {
			Expect(identity).To(BeElementOf(before[i], c.Identity()))
			shares[identity]++
		}
		Expect(shares).To(And(HaveLen(3), HaveEach(BeNumerically(">", 50))))
	})

	It("tell of nothing while nothing changes", func(ctx context.Context) {
		changes := a.changes.Load()
		live(ctx, 25, a, b)
		Expect(a.changes.Load()).To(Equal(changes))
		Expect(a.Gone(ctx, b.Identity())).To(BeFalse())
	})

	It("evict a crashed member after its Lease, and well within 15 seconds", func(ctx context.Context) {
		live(ctx, 1, a, b)
		changes := a.changes.Load()
		live(ctx, 10, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeFalse())
		live(ctx, 1, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeTrue())
		Expect(a.changes.Load()).To(Equal(changes + 1))
		Expect(assignees(a)).To(HaveEach(a.Identity()))
	})

	It("do not evict a member that renews at the last moment", func(ctx context.Context) {
		identity, raced := b.Identity(), false
		a.intercept = func(request *http.Request, _ func()) error {
			if request.Method == http.MethodDelete {
				raced = true
				return b.tick(ctx)
			}
			return nil
		}
		live(ctx, 13, a)
		Expect(raced).To(BeTrue())
		live(ctx, 2, b)
		Expect(b.Identity()).To(Equal(identity))
	})

	It("do not go by another member's clock", func(ctx context.Context) {
		late := clocktesting.NewFakeClock(fakeClock.Now().Add(-time.Hour))
		c := newProcess()
		c.clock = late
		Expect(c.Join(ctx)).To(Succeed())
		identity := c.Identity()
		for range 15 {
			late.Step(time.Second)
			live(ctx, 1, a, c)
		}
		Expect(a.Gone(ctx, identity)).To(BeFalse())
	})

	DescribeTable("evict nobody for an outage longer than the Lease, even if one of them is slow to get back",
		func(ctx context.Context, outage func(*http.Request, func()) error) {
			identity := b.Identity()
			a.intercept, b.intercept = outage, outage
			live(ctx, 30, a, b)
			Expect(a.Healthy()).To(BeFalse())
			Expect(a.Assigned("task") || b.Assigned("task")).To(BeFalse())

			changes := a.changes.Load()
			a.intercept = nil
			live(ctx, 9, a, b)
			Expect(a.Healthy()).To(BeTrue())
			Expect(a.changes.Load()).To(Equal(changes + 1))
			b.intercept = nil
			live(ctx, 3, b, a)
			Expect(b.Identity()).To(Equal(identity))
		},
		Entry("of all requests", unreachable),
		Entry("of renewals only", func(request *http.Request, _ func()) error {
			if request.Method == http.MethodPatch {
				return errUnreachable
			}
			return nil
		}),
	)

	DescribeTable("do not count silence while they are cut off themselves", func(ctx context.Context, outage, left int) {
		live(ctx, 1, a, b)
		live(ctx, 6, a)
		a.intercept = unreachable
		live(ctx, outage, a)
		a.intercept = nil
		live(ctx, left, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeFalse())
		live(ctx, 1, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeTrue())
	},
		Entry("the count pauses for a short failure", 3, 5),
		Entry("it starts again after a long one", 20, 10),
	)

	It("evict nobody for a pause of their own", func(ctx context.Context) {
		fakeClock.Step(time.Minute)
		changes := a.changes.Load()
		live(ctx, 3, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeFalse())
		Expect(a.changes.Load()).To(Equal(changes+2), "the lapse and its end")
	})

	It("rejoin under a new identity when they have been evicted", func(ctx context.Context) {
		old := b.Identity()
		live(ctx, 13, a)
		Expect(b.Healthy()).To(BeFalse())
		live(ctx, 1, b, a)
		Expect(b.Identity()).NotTo(Equal(old))
		Expect(b.Healthy()).To(BeTrue())
		Expect(b.Gone(ctx, old)).To(BeTrue())
		Expect(a.Count()).To(Equal(2))
	})

	It("take a bare 404 neither for their eviction nor for another's end", func(ctx context.Context) {
		identity, unseen := a.Identity(), join(ctx)
		a.astray = true
		fakeClock.Step(2 * time.Second)
		Expect(a.tick(ctx)).NotTo(Succeed())
		Expect(a.Gone(ctx, unseen.Identity())).Error().To(HaveOccurred())
		a.astray = false
		live(ctx, 1, a)
		Expect(a.Identity()).To(Equal(identity))
	})

	It("give up a connection on which a request has timed out", func(ctx context.Context) {
		dials := a.dials.Load()
		a.intercept = func(*http.Request, func()) error { return context.DeadlineExceeded }
		Expect(a.tick(ctx)).To(MatchError(context.DeadlineExceeded))
		a.intercept = nil
		Eventually(a.tick).WithContext(ctx).Should(Succeed())
		Expect(a.dials.Load()).To(BeNumerically(">", dials))
	})

	It("leave no second Lease behind when the reply to a join is lost", func(ctx context.Context) {
		c := newProcess()
		c.intercept = func(_ *http.Request, send func()) error {
			send()
			return errUnreachable
		}
		Expect(c.Join(ctx)).To(MatchError(errUnreachable))
		c.intercept = nil
		Expect(c.Join(ctx)).To(Succeed())
		Expect(c.Count()).To(Equal(3))
	})

	It("hand over within a second of a graceful stop", func(ctx context.Context) {
		Expect(b.StopClaiming(ctx)).To(Succeed())
		live(ctx, 1, a)
		Expect(assignees(a, b)).To(HaveEach(a.Identity()))
		live(ctx, 15, a, b)
		Expect(a.Gone(ctx, b.Identity())).To(BeFalse(), "it still owns what it runs")
		Expect(a.Count()).To(Equal(2))

		Expect(b.Leave(ctx)).To(Succeed())
		live(ctx, 1, b, a)
		Expect(a.Gone(ctx, b.Identity())).To(BeTrue())
		Expect(a.Count()).To(Equal(1))
	})

	It("never take a member that they have not seen for gone without asking", func(ctx context.Context) {
		c, d := join(ctx), join(ctx)
		Expect(a.Gone(ctx, d.Identity())).To(BeFalse())
		Expect(a.Gone(ctx, "holdfast-unknown")).To(BeTrue())
		a.intercept = unreachable
		Expect(a.Gone(ctx, c.Identity())).Error().To(MatchError(errUnreachable))
		Expect(a.Gone(ctx, "holdfast-unknown")).To(BeTrue())
	})

	It("tell of the end of a member that came and went between two looks, if it was asked about", func(ctx context.Context) {
		c, changes := join(ctx), a.changes.Load()
		Expect(a.Gone(ctx, c.Identity())).To(BeFalse())
		Expect(c.Leave(ctx)).To(Succeed())
		live(ctx, 1, a)
		Expect(a.changes.Load()).To(BeNumerically(">", changes))
		Expect(a.Gone(ctx, c.Identity())).To(BeTrue())
	})

	It("look after their Lease while they run", func(ctx context.Context) {
		identity := a.Identity()
		running, stop := context.WithCancel(ctx)
		done := make(chan error)
		go func() { done <- a.Run(running) }()
		Expect(b.leases.Delete(ctx, identity, metav1.DeleteOptions{})).To(Succeed())
		Eventually(func() string {
			fakeClock.Step(time.Second)
			return a.Identity()
		}).ShouldNot(Equal(identity))
		stop()
		Expect(<-done).To(Succeed())
	})

	It("refuse settings that cannot work", func() {
		Expect(New(plane.Config, Options{})).Error().To(MatchError(ContainSubstring("namespace")))
		Expect(New(plane.Config, Options{Namespace: "a", LeaseDuration: time.Millisecond})).Error().To(MatchError(ContainSubstring("at least 1s")))
	})
})
