package telemetry_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/internal/telemetry"
	"holdfast.dev/holdfast/internal/transcript"
)

func TestTelemetry(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Telemetry")
}

// rig is a Telemetry with everything around it in memory. test/e2e/telemetry has the real things.
type rig struct {
	*telemetry.Telemetry
	clock    *testingclock.FakeClock
	log      *gbytes.Buffer
	recorder *events.FakeRecorder
	cache    *cache
	api      *api
	runs     int
}

func newRig(adjust ...func(*telemetry.Options)) *rig {
	r := &rig{
		clock: testingclock.NewFakeClock(time.Unix(1_800_000_000, 0)), log: gbytes.NewBuffer(),
		recorder: events.NewFakeRecorder(10_000), cache: &cache{}, api: &api{},
	}
	options := telemetry.Options{
		Log: logr.FromSlogHandler(slog.NewJSONHandler(r.log, nil)), Recorder: r.recorder, Cache: r.cache, Clock: r.clock,
		Load: func() (int, int) { return 3, 1 },
	}
	for _, each := range adjust {
		each(&options)
	}
	r.Telemetry = telemetry.New(options)
	return r
}

type cache struct {
	client.Reader
	tasks    []v1alpha1.AgentTask
	breakers []v1alpha1.ProviderHealth
}

func (c *cache) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch l := list.(type) {
	case *v1alpha1.AgentTaskList:
		l.Items = c.tasks
	case *v1alpha1.ProviderHealthList:
		l.Items = c.breakers
	}
	return nil
}

// api answers every write with err.
type api struct {
	checkpoint.Tasks
	err error
}

func (a *api) UpdateStatus(context.Context, *v1alpha1.AgentTask) (string, error) { return "", a.err }

// run plays the runner's part.
type run struct {
	runner.Watch
	rig     *rig
	task    *v1alpha1.AgentTask
	entries []journal.Entry
}

func (r *rig) run(namespace string) *run {
	r.runs++
	name := fmt.Sprint("task-", r.runs)
	task := &v1alpha1.AgentTask{
		Namespace: namespace, Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(r.clock.Now())}
	return &run{Watch: r.Watch(task, name), rig: r, task: task}
}

// reopen ends the run, and goes on with its task and journal in another.
func (r *run) reopen(in *rig) *run {
	r.Close(true)
	next := &run{Watch: in.Watch(r.task, r.task.Name), rig: in, task: r.task, entries: r.entries}
	for _, entry := range r.entries {
		next.Recalled(entry)
	}
	return next
}

func (r *run) add(facts ...journal.Fact) *run {
	before := len(r.entries)
	for _, fact := range facts {
		r.entries = append(r.entries, journal.Entry{At: r.rig.clock.Now(), Fact: fact})
	}
	r.Appended(r.entries[before:], int64(len(r.entries)))
	return r
}

func (r *run) store(phase v1alpha1.Phase, reason string) *run {
	next := *r.task
	next.Status = v1alpha1.AgentTaskStatus{Phase: phase, Reason: reason, Checkpoint: &v1alpha1.Checkpoint{Size: int64(len(r.entries))}}
	if _, err := r.rig.Tasks(r.rig.api).UpdateStatus(context.Background(), &next); err == nil {
		r.task = &next
	}
	return r
}

func served(link string, level int) journal.Served {
	return journal.Served{Link: link, Level: level, Took: time.Second, Usage: journal.Usage{InputTokens: 100, OutputTokens: 10, Cost: 0.5}}
}

func replied(link string, level int) *journal.Replied {
	return &journal.Replied{Served: served(link, level), Message: transcript.Message{Text: "Done."}}
}

func faulted(op journal.Op, link string, class fault.Class) *journal.Faulted {
	return &journal.Faulted{
		Link: link, Took: time.Second, Op: op, Attempt: 1, Retry: true, Delay: 2 * time.Second,
		Fault: fault.Fault{Class: class, Message: "the server's words"},
	}
}

func intended(job journal.Op) *journal.Intended {
	return &journal.Intended{
		Job: journal.Job{ID: job, Purpose: journal.ForModel}, Recipe: &journal.Recipe{Provider: "payments", Name: "refund"}, Key: "hf-key",
	}
}

func (r *rig) gather() []*dto.MetricFamily {
	GinkgoHelper()
	registry := prometheus.NewPedanticRegistry()
	Expect(registry.Register(r.Telemetry)).To(Succeed())
	families, err := registry.Gather()
	Expect(err).NotTo(HaveOccurred())
	return families
}

// series returns the values of a metric's series that have the labels, given as name=value. That of a histogram is its sum.
func (r *rig) series(name string, labels ...string) (values []float64) {
	GinkgoHelper()
	for _, family := range r.gather() {
		if family.GetName() != "holdfast_"+name {
			continue
		}
		for _, metric := range family.GetMetric() {
			missing := slices.Clone(labels)
			for _, label := range metric.GetLabel() {
				missing = slices.DeleteFunc(missing, func(want string) bool { return want == label.GetName()+"="+label.GetValue() })
			}
			if len(missing) == 0 {
				values = append(values, metric.GetCounter().GetValue()+metric.GetGauge().GetValue()+metric.GetHistogram().GetSampleSum())
			}
		}
	}
	return values
}

func (r *rig) lines(message string) (lines []map[string]any) {
	GinkgoHelper()
	for text := range strings.Lines(string(r.log.Contents())) {
		var line map[string]any
		Expect(json.Unmarshal([]byte(text), &line)).To(Succeed())
		if line["msg"] == message {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *rig) events() (all []string) {
	for len(r.recorder.Events) > 0 {
		all = append(all, <-r.recorder.Events)
	}
	return all
}
