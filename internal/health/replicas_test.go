package health_test

import (
	"context"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/resilience"
)

var _ = Describe("Two replicas", func() {
	const model = "openai.gpt-4o"
	var (
		a, b         *replica
		provider     *v1alpha1.Provider
		gateA, gateB *resilience.Gate
	)
	BeforeEach(func() {
		a, b = start(func(o *health.Options) { o.Identity = func() string { return "a" } }), start()
		provider = create(func(s *v1alpha1.ProviderSpec) {
			s.Limits = &v1alpha1.ProviderLimits{Cost: &v1alpha1.CostLimit{Max: 100, Per: *v1alpha1.NewDuration(cooldown)}}
		})
		a.observe(provider)
		b.observe(provider)
		gateA, gateB = a.Gate(provider, "gpt-4o"), b.Gate(provider, "gpt-4o")
		settled(model, inState(v1alpha1.BreakerClosed))
	})

	It("follow each other's transitions, with one Event each", func() {
		for range 10 {
			call(gateB, nil, 0)
		}
		trip(gateA)
		settled(model, inState(v1alpha1.BreakerOpen), HaveField("Status.DecidedBy", "a"))
		Eventually(gateB.Snapshot).Should(HaveField("State", resilience.Open))

		clock.Step(cooldown)
		settled(model, inState(v1alpha1.BreakerHalfOpen))
		call(gateB, nil, 0)
		call(gateB, nil, 0)
		Eventually(gateA.Snapshot).Should(HaveField("State", resilience.Closed))
		Eventually(recorder.Events).Should(HaveLen(3))
		Consistently(func() int64 { return settled(model).Status.Transitions }).Should(BeEquivalentTo(3))
		Expect(recorder.Events).To(HaveLen(3))
	})

	It("settle on the first verdict that was stored, when their probes disagree", func() {
		trip(gateA)
		Eventually(gateB.Snapshot).Should(HaveField("State", resilience.Open))
		clock.Step(cooldown)
		settled(model, inState(v1alpha1.BreakerHalfOpen))

		a.offline.Store(true)
		call(gateA, overloaded, 0)
		call(gateB, nil, 0)
		call(gateB, nil, 0)
		settled(model, inState(v1alpha1.BreakerClosed))
		a.offline.Store(false)
		Eventually(gateA.Snapshot).Should(HaveField("State", resilience.Closed))
		Consistently(func() *v1alpha1.ProviderHealth { return settled(model) }).Should(inState(v1alpha1.BreakerClosed))
	})

	It("do not overwrite each other while their clocks disagree about an override", func() {
		until := metav1.NewTime(clock.Now().Add(time.Hour))
		ahead := start(func(o *health.Options) { o.Clock = clocktesting.NewFakeClock(until.Add(time.Second)) })
		ahead.observe(provider)
		writes := func() int64 { return a.writes.Load() + b.writes.Load() + ahead.writes.Load() }
		before := writes()
		change(settled(model), func(h *v1alpha1.ProviderHealth) {
			h.Spec.Override = &v1alpha1.Override{Mode: v1alpha1.OverrideDrain, Until: &until}
		})
		Eventually(stored(model)).Should(HaveField("Status.ObservedGeneration", BeEquivalentTo(2)))
		Consistently(writes).WithTimeout(time.Second).Should(BeNumerically("<=", before+12))
	})

	It("share a hold", func() {
		call(gateA, &fault.Fault{Class: fault.RateLimited, RetryAfter: time.Hour}, 0)
		until := clock.Now().Add(time.Hour)
		settled(model, has(v1alpha1.ConditionRateLimited, true), inState(v1alpha1.BreakerClosed))
		Eventually(gateB.Snapshot).Should(HaveField("Room", 0))
		Expect(call(b.Gate(provider, "o3"), nil, 0)).To(parkedFor(resilience.ReasonRateLimited))

		clock.SetTime(until)
		Expect(call(gateB, nil, 0)).To(served())
		settled("openai", has(v1alpha1.ConditionRateLimited, false), HaveField("Status.HeldUntil", BeNil()))
		settled(model, has(v1alpha1.ConditionRateLimited, false))
	})

	It("add up their spend, which holds across a restart and ends with its period", func(ctx context.Context) {
		spent := func(amount float64) OmegaMatcher {
			return HaveField("Status.Spend", And(Not(BeNil()), HaveField("Amount", amount)))
		}
		for range 30 {
			call(gateA, nil, 1)
			call(gateB, nil, 2)
			clock.Step(tick)
		}
		root := settled("openai", spent(90))
		Expect(plane.Client.Delete(ctx, root)).To(Succeed())
		root = settled("openai", Not(HaveField("UID", root.UID)), spent(90))
		lowered := root.DeepCopy()
		lowered.Status.Spend.Amount = 30
		Expect(plane.Client.Status().Patch(ctx, lowered, client.MergeFrom(root))).To(Succeed())
		settled("openai", spent(90))

		call(gateB, nil, 1)
		b.stop()
		Expect(stored("openai")()).To(spent(91))
		call(gateA, nil, 9)
		settled("openai", spent(100), has(v1alpha1.ConditionAvailable, false))
		gate := start().Gate(provider, "o3")
		Expect(call(gate, nil, 0)).To(parkedFor(resilience.ReasonCostLimit))

		clock.Step(cooldown)
		Expect(call(gate, nil, 7)).To(served())
		settled("openai", spent(7), has(v1alpha1.ConditionAvailable, true))
	})
})

var _ = Describe("A change of members", func() {
	It("divides limits anew", func(ctx context.Context) {
		var members, inFlight atomic.Int64
		members.Store(2)
		r := start(func(o *health.Options) { o.Members = func() int { return int(members.Load()) } })
		provider := create(func(s *v1alpha1.ProviderSpec) { s.Limits = &v1alpha1.ProviderLimits{Concurrency: 6} })
		r.observe(provider)
		walk := resilience.Walk{
			Links: []resilience.Link{{Gate: r.Gate(provider, "gpt-4o")}},
			Try: func(ctx context.Context, _ resilience.Attempt) (resilience.Spent, error) {
				inFlight.Add(1)
				<-ctx.Done()
				return resilience.Spent{}, ctx.Err()
			},
		}
		for range 10 {
			go func() { _, _ = walk.Run(ctx) }()
		}
		Eventually(inFlight.Load).Should(BeEquivalentTo(3))
		Consistently(ticking(inFlight.Load)).Should(BeEquivalentTo(3))
		members.Store(1)
		Eventually(ticking(inFlight.Load)).Should(BeEquivalentTo(6))
	})
})
