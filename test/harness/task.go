package harness

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
)

// maxStatusBytes is what Holdfast promises of every status.
const maxStatusBytes = 64 << 10

// Task is a handle on an AgentTask.
type Task struct {
	World *World
	Name  string
}

// Run applies an AgentTask; see Put for the spec.
func (w *World) Run(name, spec string, args ...any) Task {
	GinkgoHelper()
	w.Put("AgentTask", name, spec, args...)
	return w.Task(name)
}

// Task returns a handle on a task that was applied in some other way.
func (w *World) Task(name string) Task { return Task{World: w, Name: name} }

// Object reads the task, and checks what must hold of every status.
func (t Task) Object() *v1alpha1.AgentTask {
	GinkgoHelper()
	task := &v1alpha1.AgentTask{}
	Expect(t.World.Get(t.Name, task)).To(Succeed())
	Expect(len(Must(json.Marshal(task.Status)))).To(BeNumerically("<", maxStatusBytes))
	phase := task.Status.Phase
	holds := func(kind string) bool { return meta.IsStatusConditionTrue(task.Status.Conditions, kind) }
	Expect(holds(v1alpha1.ConditionReady)).To(Equal(phase == v1alpha1.PhaseSucceeded))
	Expect(holds(v1alpha1.ConditionFinished)).To(Equal(phase.Finished()))
	Expect(holds(v1alpha1.ConditionDegraded)).To(Equal(task.Status.Degraded))
	if phase == v1alpha1.PhaseWaiting || phase == v1alpha1.PhaseNeedsDecision {
		Expect(task.Status.WaitingUntil).NotTo(BeNil(), "every wait has an end")
	}
	return task
}

// Status reads the task's status. Pass it to Eventually.
func (t Task) Status() v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return t.Object().Status
}

// Until waits for a status of the current spec that the condition accepts. It fails at once if the task finishes
// without one.
func (t Task) Until(condition func(v1alpha1.AgentTaskStatus) bool) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	var task *v1alpha1.AgentTask
	shown := func() string {
		status := *task.Status.DeepCopy()
		status.Checkpoint, status.Conditions = nil, nil
		return "the status is\n" + string(Must(yaml.Marshal(status)))
	}
	Eventually(func() bool {
		task = t.Object()
		return task.Status.ObservedGeneration == task.Generation && (condition(task.Status) || task.Status.Phase.Finished())
	}).Should(BeTrue(), shown)
	Expect(condition(task.Status)).To(BeTrue(), shown)
	return task.Status
}

// Reaches waits for a phase.
func (t Task) Reaches(phase v1alpha1.Phase) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return t.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Phase == phase })
}

// Parks waits for a phase in which the task has no owner. A save in the background may show the phase sooner.
func (t Task) Parks(phase v1alpha1.Phase) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return t.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Phase == phase && status.Checkpoint != nil && status.Checkpoint.Owner == ""
	})
}

// Succeeds waits for success.
func (t Task) Succeeds() v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	return t.Reaches(v1alpha1.PhaseSucceeded)
}

// Fails waits for a failure with the reason.
func (t Task) Fails(reason string) v1alpha1.AgentTaskStatus {
	GinkgoHelper()
	status := t.Reaches(v1alpha1.PhaseFailed)
	Expect(status.Reason).To(Equal(reason), status.Message)
	return status
}

// Asks waits for a question with the reason, and returns it.
func (t Task) Asks(reason journal.Reason) v1alpha1.Escalation {
	GinkgoHelper()
	return t.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Phase == v1alpha1.PhaseNeedsDecision && status.Escalations[0].Reason == string(reason)
	}).Escalations[0]
}

// Decide answers a question.
func (t Task) Decide(question v1alpha1.Escalation, choice v1alpha1.Choice) {
	GinkgoHelper()
	t.Append(v1alpha1.Decision{ID: question.ID, Choice: choice})
}

// Append adds a decision.
func (t Task) Append(decision v1alpha1.Decision) {
	GinkgoHelper()
	Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		task := t.Object()
		task.Spec.Decisions = append(task.Spec.Decisions, decision)
		return t.World.Client.Update(context.Background(), task)
	})).To(Succeed())
}

// Edit merges fields into the spec, given as the inside of a YAML flow mapping.
func (t Task) Edit(spec string) {
	GinkgoHelper()
	task := &v1alpha1.AgentTask{Namespace: t.World.Namespace, Name: t.Name}
	patch := Must(yaml.YAMLToJSON([]byte("{spec: {" + spec + "}}")))
	Expect(t.World.Client.Patch(context.Background(), task, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

// Journal reads what is durable of the task's journal.
func (t Task) Journal() []journal.Entry {
	GinkgoHelper()
	tasks, segments, err := checkpoint.NewKube(t.World.Config)
	Expect(err).NotTo(HaveOccurred())
	return Must((&checkpoint.Store{Tasks: tasks, Segments: segments}).Read(context.Background(), t.Object()))
}

// Facts returns the facts of one kind in a task's journal.
func (t Task) Facts[T journal.Fact]() []T {
	GinkgoHelper()
	var facts []T
	for _, entry := range t.Journal() {
		if fact, is := entry.Fact.(T); is {
			facts = append(facts, fact)
		}
	}
	return facts
}

// Must returns a value that came without an error.
func Must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
