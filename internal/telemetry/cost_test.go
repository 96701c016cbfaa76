package telemetry_test

import (
	"context"
	"io"
	"log/slog"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/internal/telemetry"
)

// turn returns what tells a watch of one agent turn, as the runner would.
func turn(write bool) func(runner.Watch) {
	type step struct {
		action  agent.Action
		entries []journal.Entry
	}
	of := func(action agent.Action, fact journal.Fact) step {
		return step{action, []journal.Entry{{At: time.Now(), Fact: fact}}}
	}
	steps := []step{of(&agent.Consult{}, replied("llm/big", 0)), of(agent.Read{}, &journal.Returned{Served: served("crm/find", 0), Call: "c1"})}
	if write {
		order := agent.Write{Job: journal.Job{ID: "c1"}}
		steps = append(steps[:1],
			of(order, intended("c1")), of(order, &journal.Sending{Job: "c1"}), of(order, &journal.Sent{Job: "c1", Delivery: journal.Accepted}),
			of(order, &journal.Concluded{Job: "c1", Outcome: journal.Applied, Basis: journal.ByReply}),
			of(agent.Record{}, &journal.Returned{Call: "c1", Job: "c1"}))
	}
	return func(watch runner.Watch) {
		for _, each := range steps {
			watch.Acting(each.action)
			watch.Within(watch.Within(context.Background()))
			watch.Appended(each.entries, 1)
		}
		if write {
			watch.Synced(time.Millisecond)
		}
	}
}

var _ = DescribeTable("A turn in which nothing goes wrong allocates nothing", func(write bool) {
	task, play := newRig().run("shop"), turn(write)
	Expect(testing.AllocsPerRun(100, func() { play(task.Watch) })).To(BeZero())
}, Entry("with a read", false), Entry("with a write", true))

// BenchmarkTask is all the telemetry of a task of 20 turns, one in ten a write, but for sending spans.
func BenchmarkTask(b *testing.B) {
	const turns = 20
	read, write := turn(false), turn(true)
	for _, name := range []string{"default", "traced"} {
		b.Run(name, func(b *testing.B) {
			r := newRig(func(o *telemetry.Options) {
				o.Log, o.Clock, o.Recorder = logr.FromSlogHandler(slog.NewJSONHandler(io.Discard, nil)), clock.RealClock{}, &events.FakeRecorder{}
				if name == "traced" {
					var err error
					if o.Traces, err = telemetry.NewTracerProvider(b.Context(), tracetest.NewNoopExporter()); err != nil {
						b.Fatal(err)
					}
					b.Cleanup(func() { _ = o.Traces.Shutdown(context.Background()) })
				}
			})
			b.ReportAllocs()
			for b.Loop() {
				task := r.run("shop").add(&journal.Claimed{}, &journal.Started{})
				for i := range turns {
					if i%10 == 0 {
						write(task.Watch)
					} else {
						read(task.Watch)
					}
				}
				task.store(v1alpha1.PhaseSucceeded, "Completed").Close(true)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*turns), "ns/turn")
		})
	}
}
