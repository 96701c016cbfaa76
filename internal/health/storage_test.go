package health_test

import (
	"context"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/resilience"
)

var _ = Describe("A breaker's ProviderHealth", func() {
	const model = "openai.gpt-4o"
	var (
		r        *replica
		provider *v1alpha1.Provider
		gate     *resilience.Gate
	)
	BeforeEach(func() {
		r, provider = start(), create()
		r.observe(provider)
		gate = r.Gate(provider, "gpt-4o")
		settled(model, inState(v1alpha1.BreakerClosed))
	})

	It("exists for the Provider and for each model in use, and is owned by the Provider", func() {
		owned := HaveField("OwnerReferences", ConsistOf(HaveField("UID", provider.UID)))
		settled("openai", owned, HaveField("Spec.Target", ""), has(v1alpha1.ConditionAvailable, true))
		settled(model, owned, HaveField("Spec.Target", "gpt-4o"), HaveField("Status.Failures", "0%"))
	})

	It("shows each transition, with an Event", func() {
		trip(gate)
		open := settled(model, inState(v1alpha1.BreakerOpen), has(v1alpha1.ConditionAvailable, false))
		Expect(open.Status).To(And(HaveField("Failures", "100%"), HaveField("LastFault.Class", "Overloaded")))
		Expect(open.Status.NextProbe.Time).To(BeTemporally("~", gate.Snapshot().NextProbe, time.Second))
		Eventually(recorder.Events).Should(Receive(Equal("Warning BreakerOpen Calls are stopped after Overloaded: try later")))
		Expect(call(r.Gate(provider, "o3"), nil, 0)).To(served())

		clock.Step(cooldown)
		settled(model, inState(v1alpha1.BreakerHalfOpen), HaveField("Status.NextProbe", BeNil()))
		Eventually(recorder.Events).Should(Receive(HavePrefix("Normal BreakerHalfOpen")))
		call(gate, nil, 0)
		call(gate, nil, 0)
		settled(model, inState(v1alpha1.BreakerClosed), has(v1alpha1.ConditionAvailable, true), HaveField("Status.Failures", "0%"))
		Eventually(recorder.Events).Should(Receive(HavePrefix("Normal BreakerClosed")))
	})

	It("keeps the breaker open from the first call after a restart", func() {
		trip(gate)
		before := settled(model, inState(v1alpha1.BreakerOpen))
		r.stop()

		// This Board has no reconciler that could catch up first.
		restarted := health.NewBoard(health.Options{Client: plane.Client, Clock: clock})
		Expect(call(restarted.Gate(provider, "gpt-4o"), nil, 0)).To(And(parkedFor(resilience.ReasonBreakerOpen),
			HaveField("Fault.Class", fault.Overloaded), HaveField("Breakers", ConsistOf(model))))

		start().observe(provider)
		Consistently(ticking(func() string { return settled(model).ResourceVersion })).Should(Equal(before.ResourceVersion))
	})

	It("has its figures written at most every ten seconds, and only when they change", func() {
		began, versions := clock.Now(), map[string]bool{}
		for i := range 150 {
			if i%4 == 0 {
				call(gate, overloaded, 0)
			} else {
				call(gate, nil, 0)
			}
			versions[settled(model).ResourceVersion] = true
		}
		Expect(len(versions)).To(BeNumerically("<=", 2+int(clock.Since(began)/(10*time.Second))))
		last := settled(model, HaveField("Status.Failures", "25%"), HaveField("Status.LastFault.Class", "Overloaded"))
		clock.Step(time.Minute)
		Consistently(func() string { return settled(model).ResourceVersion }).Should(Equal(last.ResourceVersion))
	})

	It("catches up after the API server has been away, which calls never notice", func() {
		r.offline.Store(true)
		trip(gate)
		Expect(call(gate, nil, 0)).To(parkedFor(resilience.ReasonBreakerOpen))
		Consistently(stored(model)).Should(inState(v1alpha1.BreakerClosed))
		r.offline.Store(false)
		settled(model, inState(v1alpha1.BreakerOpen))
	})

	It("comes back, with its state, when it is deleted", func(ctx context.Context) {
		trip(gate)
		deleted := settled(model, inState(v1alpha1.BreakerOpen))
		Expect(plane.Client.Delete(ctx, deleted)).To(Succeed())
		settled(model, Not(HaveField("UID", deleted.UID)), inState(v1alpha1.BreakerOpen))
	})

	It("stays away once its Provider is gone, whatever tasks still hold", func(ctx context.Context) {
		Expect(plane.Client.Delete(ctx, provider)).To(Succeed())
		Eventually(func() error {
			return r.cache.Get(ctx, client.ObjectKeyFromObject(provider), &v1alpha1.Provider{})
		}).Should(Satisfy(apierrors.IsNotFound))
		Expect(plane.Client.Delete(ctx, settled(model))).To(Succeed())
		Eventually(ticking(func() *resilience.Gate { return r.Gate(provider, "gpt-4o") })).ShouldNot(BeIdenticalTo(gate))
		r.Gate(provider, "o3")
		Consistently(ticking(func() error {
			_, err := stored("openai.o3")()
			return err
		})).Should(Satisfy(apierrors.IsNotFound))
	})

	It("obeys an override until it ends, its own before the Provider's", func() {
		change(settled("openai"), func(h *v1alpha1.ProviderHealth) { h.Spec.Override = &v1alpha1.Override{Mode: v1alpha1.OverrideDrain} })
		settled(model, has(v1alpha1.ConditionAvailable, false))
		Expect(call(gate, nil, 0)).To(parkedFor(resilience.ReasonDrained))

		change(settled(model), func(h *v1alpha1.ProviderHealth) {
			h.Spec.Override = &v1alpha1.Override{Mode: v1alpha1.OverrideForce, Until: new(metav1.NewTime(clock.Now().Add(time.Hour)))}
		})
		settled(model, has(v1alpha1.ConditionAvailable, true), HaveField("Status.ObservedGeneration", BeEquivalentTo(2)))
		trip(gate)
		Expect(call(gate, nil, 0)).To(served())

		clock.Step(time.Hour)
		Expect(call(gate, nil, 0)).To(parkedFor(resilience.ReasonDrained))
		settled(model, has(v1alpha1.ConditionAvailable, false))
	})

	It("runs a drill until it ends", func() {
		change(settled(model), func(h *v1alpha1.ProviderHealth) {
			h.Spec.Drill = &v1alpha1.Drill{Fault: "ServerError", Until: metav1.NewTime(clock.Now().Add(time.Hour))}
		})
		settled(model, HaveField("Status.ObservedGeneration", BeEquivalentTo(2)))
		Expect(call(gate, nil, 0).Fault).To(HaveField("Class", fault.ServerError))
		clock.Step(time.Hour)
		Expect(call(gate, nil, 0)).To(served())
	})

	It("probes at once, and holds no more, after the Provider's credentials change", func(ctx context.Context) {
		trip(gate)
		call(r.Gate(provider, "o3"), &fault.Fault{Class: fault.RateLimited, RetryAfter: time.Hour}, 0)
		settled("openai", has(v1alpha1.ConditionRateLimited, true))
		r.observe(provider)
		Expect(gate.Snapshot().State).To(Equal(resilience.Open))

		provider.Status.Revision = "rotated"
		Expect(plane.Client.Status().Update(ctx, provider)).To(Succeed())
		r.observe(provider)
		settled("openai", has(v1alpha1.ConditionRateLimited, false))
		Expect(call(gate, nil, 0)).To(served())
	})

	DescribeTable("after a restart", func(ctx context.Context, revision string, edits int, want resilience.State) {
		trip(gate)
		settled(model, inState(v1alpha1.BreakerOpen))
		r.stop()
		provider.Status.ObservedGeneration, provider.Status.Revision = provider.Generation, "first"
		Expect(plane.Client.Status().Update(ctx, provider)).To(Succeed())
		for range edits {
			change(provider, func(p *v1alpha1.Provider) { p.Spec.URL = "https://other.example.com" })
		}
		r = start()

		Expect(r.Observe(ctx, provider, revision)).To(Succeed())

		Expect(r.Gate(provider, "gpt-4o").Snapshot().State).To(Equal(want))
	},
		Entry("probes at once if the credentials have changed meanwhile", "rotated", 0, resilience.HalfOpen),
		Entry("probes at once if the Provider has", "first", 1, resilience.HalfOpen),
		Entry("stays open if neither has", "first", 0, resilience.Open),
	)

	It("follows an edit of the Provider, and no older copy", func() {
		old := provider.DeepCopy()
		change(provider, func(p *v1alpha1.Provider) { p.Spec.Breaker.Failures = new(int32(1)) })
		r.Gate(provider, "gpt-4o")
		call(r.Gate(old, "gpt-4o"), overloaded, 0)
		Expect(gate.Snapshot().State).To(Equal(resilience.Open))
	})

	It("is deleted when the Provider changes to one breaker for all", func() {
		change(provider, func(p *v1alpha1.Provider) { p.Spec.Breaker.Scope = v1alpha1.ScopeProvider })
		r.observe(provider)
		Expect(r.Gate(provider, "gpt-4o").Name()).To(Equal("openai"))
		Eventually(func() error {
			_, err := stored(model)()
			return err
		}).Should(Satisfy(apierrors.IsNotFound))
	})

	It("says so when someone has made it under the wrong name", func(ctx context.Context) {
		Expect(plane.Client.Create(ctx, &v1alpha1.ProviderHealth{
			Namespace: namespace, Name: "mine",
			Spec: v1alpha1.ProviderHealthSpec{ProviderRef: v1alpha1.Ref{Name: "openai"}, Target: "gpt-4o"},
		})).To(Succeed())
		settled("mine", HaveField("Status.Conditions", ConsistOf(HaveField("Message", HaveSuffix("is named openai.gpt-4o.")))))
	})

	It("is kept apart from that of a namesake in another namespace", func() {
		trip(gate)
		namesake := provider.DeepCopy()
		namesake.Namespace = "other"
		Expect(call(r.Gate(namesake, "gpt-4o"), nil, 0)).To(served())
	})
})

var _ = Describe("Health checks", func() {
	It("open and close a Provider's breakers without any call", func() {
		var up atomic.Bool
		r := start(func(o *health.Options) {
			o.Probe = func(_ context.Context, _ *v1alpha1.Provider, path string) error {
				if up.Load() && path == "/models" {
					return nil
				}
				return fault.New(fault.ConnectionFailed, "refused")
			}
		})
		provider := create(func(s *v1alpha1.ProviderSpec) {
			s.HealthCheck = &v1alpha1.HealthCheck{Path: "/models", Interval: v1alpha1.NewDuration(time.Second)}
		})
		r.observe(provider)
		r.Gate(provider, "gpt-4o")
		for _, name := range []string{"openai", "openai.gpt-4o"} {
			settled(name, inState(v1alpha1.BreakerOpen), HaveField("Status.LastFault.Class", "ConnectionFailed"))
		}
		up.Store(true)
		for _, name := range []string{"openai", "openai.gpt-4o"} {
			settled(name, inState(v1alpha1.BreakerClosed))
		}
	})
})
