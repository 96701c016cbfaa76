package telemetry_test

import (
	"errors"
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/telemetry"
)

func breaker(target string, state v1alpha1.BreakerState) v1alpha1.ProviderHealth {
	health := v1alpha1.ProviderHealth{Namespace: "shop", Name: "llm." + target}
	health.Spec.ProviderRef.Name, health.Spec.Target, health.Status.State = "llm", target, state
	return health
}

func taskIn(phase v1alpha1.Phase, created time.Time, until *metav1.Time) v1alpha1.AgentTask {
	return v1alpha1.AgentTask{
		Namespace: "shop", CreationTimestamp: metav1.NewTime(created),
		Status: v1alpha1.AgentTaskStatus{Phase: phase, WaitingUntil: until},
	}
}

var _ = Describe("Metrics", func() {
	var r *rig
	BeforeEach(func() { r = newRig() })

	It("tell retries that helped from those that did not, and from a fallback's first attempt", func() {
		task := r.run("shop").add(faulted(journal.OpModel, "llm/big", fault.Overloaded), faulted(journal.OpModel, "llm/big", fault.Timeout))
		task.add(faulted(journal.OpModel, "llm/small", fault.Overloaded), replied("llm/small", 1), replied("llm/big", 0))

		Expect(r.series("attempts_total", "target=big")).To(ConsistOf(3.0))
		Expect(r.series("retries_total", "target=big")).To(ConsistOf(1.0))
		Expect(r.series("retries_total", "target=big", "helped=false")).To(ConsistOf(1.0))
		Expect(r.series("retries_total", "target=small")).To(ConsistOf(1.0))
		Expect(r.series("retries_total", "target=small", "helped=true")).To(ConsistOf(1.0))
		Expect(r.series("faults_total", "layer=model", "class=Timeout")).To(ConsistOf(1.0))
		Expect(r.series("calls_total")).To(ConsistOf(2.0))
		Expect(r.series("fallbacks_total", "level=1")).To(ConsistOf(1.0))
	})

	It("count each attempt of a write once, and its lookups only as faults", func() {
		r.run("shop").add(
			faulted(journal.Op("c1").Lookup(), "payments/get-order", fault.Timeout), intended("c1"),
			&journal.Sent{Job: "c1", Delivery: journal.Unsent},
			&journal.Sent{Job: "c1", Delivery: journal.Lost, Fault: &fault.Fault{}}, faulted("c1", "payments/refund", fault.Timeout),
			&journal.Sent{Job: "c1", Delivery: journal.Accepted},
			&journal.Concluded{Job: "c1", Outcome: journal.Applied, Basis: journal.ByReply}, &journal.Returned{Call: "c1", Job: "c1"})

		Expect(r.series("attempts_total")).To(ConsistOf(2.0))
		Expect(r.series("retries_total", "layer=write", "helped=true")).To(ConsistOf(1.0))
		Expect(r.series("faults_total", "layer=lookup")).To(ConsistOf(1.0))
		Expect(r.series("calls_total", "layer=write")).To(ConsistOf(1.0))
		Expect(r.series("side_effects_total", "outcome=Applied")).To(ConsistOf(1.0))
	})

	It("count nothing again in the next replica, which yet measures the whole recovery and wait", func() {
		next := newRig()
		task := r.run("shop").add(&journal.Started{}, replied("llm/big", 0), faulted(journal.OpModel, "llm/big", fault.Overloaded),
			&journal.Waiting{Reason: "Backoff"}).reopen(next)
		next.clock.Step(40 * time.Second)
		task.add(&journal.Claimed{}, &journal.Waiting{Reason: "Backoff"})
		next.clock.Step(20 * time.Second)
		task.add(replied("llm/big", 0))

		Expect(next.series("tasks_started_total")).To(BeEmpty())
		Expect(next.series("faults_total")).To(BeEmpty())
		Expect(next.series("tokens_total", "type=input")).To(ConsistOf(100.0))
		Expect(next.series("recovery_duration_seconds")).To(ConsistOf(60.0))
		Expect(next.series("wait_duration_seconds", "reason=Backoff")).To(ConsistOf(60.0))
	})

	It("leave out the history that a resumed task copies", func() {
		r.run("shop").add(&journal.Started{}, replied("llm/big", 1), &journal.Compacted{}, &journal.Resumed{}).add(replied("llm/big", 0))

		Expect(r.series("tasks_started_total")).To(ConsistOf(1.0))
		Expect(r.series("cost_total")).To(ConsistOf(0.5))
		Expect(r.series("compactions_total")).To(BeEmpty())
	})

	It("survive a negative count of tokens", func() {
		reply := replied("llm/big", 0)
		reply.Usage = journal.Usage{InputTokens: -1, OutputTokens: -1, Cost: -1}
		r.run("shop").add(reply)
		Expect(r.series("tokens_total")).To(ConsistOf(0.0, 0.0))
	})

	It("count a task as degraded by its child, when the reply to its last write was lost", func() {
		r.run("shop").add(&journal.Rejoined{Marks: []journal.Mark{journal.Cached}}, &journal.Finished{Phase: v1alpha1.PhaseSucceeded}).Close(true)

		Expect(r.series("tasks_finished_total", "degraded=true")).To(ConsistOf(1.0))
	})

	DescribeTable("count a task's end only if it is stored, and once", func(write error, released bool, want ...float64) {
		r.api.err = write
		r.run("shop").add(&journal.Finished{Phase: v1alpha1.PhaseSucceeded}).store(v1alpha1.PhaseSucceeded, "").Close(released)
		Expect(r.series("tasks_finished_total", "phase=Succeeded")).To(ConsistOf(want))
	},
		Entry("stored", nil, true, 1.0),
		Entry("stored, with the reply lost", errors.New("reset"), true, 1.0),
		Entry("lost to another owner", errors.New("conflict"), false),
	)

	It("count a task that fails without a journal", func() {
		r.run("shop").store(v1alpha1.PhaseFailed, "JournalDamaged").Close(true)
		Expect(r.series("tasks_finished_total", "reason=JournalDamaged")).To(ConsistOf(1.0))
	})

	It("show work that is not saved while saves fail, and its lag once one lands", func() {
		r.api.err = errors.New("unavailable")
		task := r.run("shop").add(&journal.Started{})
		r.clock.Step(time.Minute)
		task.add(&journal.Working{}).store(v1alpha1.PhaseRunning, "")
		Expect(r.series("checkpoint_unsaved_seconds")).To(ConsistOf(60.0))

		r.api.err = nil
		task.store(v1alpha1.PhaseRunning, "")
		r.clock.Step(time.Minute)
		Expect(r.series("checkpoint_unsaved_seconds")).To(ConsistOf(0.0))
		Expect(r.series("checkpoint_lag_seconds")).To(ConsistOf(60.0))
	})

	It("find stuck tasks", func() {
		now := r.clock.Now()
		old := now.Add(-time.Hour)
		r.cache.tasks = []v1alpha1.AgentTask{
			taskIn("", old, nil), taskIn(v1alpha1.PhasePending, now, nil), taskIn(v1alpha1.PhaseSuspended, old, nil),
			taskIn(v1alpha1.PhaseWaiting, old, &metav1.Time{Time: old}), taskIn(v1alpha1.PhaseWaiting, old, &metav1.Time{Time: now}),
		}
		Expect(r.series("tasks", "phase=Pending")).To(ConsistOf(2.0))
		Expect(r.series("tasks_stuck", "why=Pending")).To(ConsistOf(1.0))
		Expect(r.series("tasks_stuck", "why=Overdue")).To(ConsistOf(1.0))
	})

	It("count this replica's trips, and drop the series of a deleted breaker", func() {
		r.cache.breakers = []v1alpha1.ProviderHealth{breaker("big", "Open")}
		r.Transition("shop", resilience.Transition{Breaker: "llm.big", From: resilience.Closed, To: resilience.Open})
		r.Transition("shop", resilience.Transition{Breaker: "llm.big", From: resilience.HalfOpen, To: resilience.Open})
		r.Transition("shop", resilience.Transition{Breaker: "llm.big", From: resilience.Closed, To: resilience.Open, Followed: true})
		r.clock.Step(time.Hour)
		Expect(r.series("breaker_trips_total", "target=big")).To(ConsistOf(1.0))
		Expect(r.series("breaker_state", "target=big")).To(ConsistOf(2.0))

		r.cache.breakers = nil
		r.clock.Step(time.Hour)
		Expect(r.series("breaker_trips_total")).To(BeEmpty())
		Expect(r.series("breaker_state")).To(BeEmpty())

		r.cache.breakers = []v1alpha1.ProviderHealth{breaker("big", "Closed")}
		Expect(r.series("breaker_trips_total")).To(ConsistOf(0.0))
	})

	Describe("have bounded labels", func() {
		It("for links, without one namespace taking another's", func() {
			greedy := r.run("greedy")
			for i := range telemetry.MaxLinksPerNamespace + 5 {
				greedy.add(replied(fmt.Sprint("llm/model-", i), 0))
			}
			r.run("shop").add(replied("llm/big", 0))

			Expect(r.series("attempts_total", "namespace=greedy")).To(HaveLen(telemetry.MaxLinksPerNamespace + 1))
			Expect(r.series("attempts_total", "target="+telemetry.Other)).To(ConsistOf(5.0))
			Expect(r.series("attempts_total", "namespace=shop", "target=big")).To(ConsistOf(1.0))
		})

		It("for long names, which may then be the same", func() {
			long := strings.Repeat("é", 500)
			r.cache.breakers = []v1alpha1.ProviderHealth{breaker(long+"1", "Open"), breaker(long+"2", "Closed")}
			Expect(r.series("breaker_state")).To(ConsistOf(2.0))
		})

		It("for namespaces, and make room when some are gone", func() {
			r.run("shop").add(&journal.Started{})
			r.cache.tasks = []v1alpha1.AgentTask{taskIn(v1alpha1.PhaseRunning, r.clock.Now(), nil)}
			for i := range telemetry.MaxNamespaces + 4 {
				r.run(fmt.Sprint("preview-", i)).add(&journal.Started{}).Close(true)
			}
			Expect(r.series("tasks_started_total")).To(HaveLen(telemetry.MaxNamespaces + 1))

			r.clock.Step(2 * time.Hour)
			Expect(r.series("tasks_started_total")).To(ConsistOf(1.0, 5.0))
			r.run("late").add(&journal.Started{})
			Expect(r.series("tasks_started_total", "namespace=late")).To(ConsistOf(1.0))
		})
	})
})
