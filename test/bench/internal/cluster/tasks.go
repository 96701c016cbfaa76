package cluster

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

// Outcome is how a task ended, or stopped to ask a person.
type Outcome struct {
	Name   string
	Status gjson.Result
}

// ErrUnsuccessful marks a task that stopped short of success, as against trouble in running it.
var ErrUnsuccessful = errors.New("a task did not succeed")

func (o Outcome) phase() v1alpha1.Phase { return v1alpha1.Phase(o.Status.Get("phase").Str) }

// Err is nil for a success.
func (o Outcome) Err() error {
	if o.phase() == v1alpha1.PhaseSucceeded {
		return nil
	}
	return fmt.Errorf("%w: %s is %s: %s: %s", ErrUnsuccessful, o.Name, o.phase(), o.Status.Get("reason"), o.Status.Get("message"))
}

// Tasks creates AgentTasks that differ only in their prompts. It handles them as text, since it shares the machine
// with what it measures.
type Tasks struct {
	*Namespace
	// members is the spec, less the prompt and the braces.
	members string
}

// Tasks takes the spec as the inside of a YAML flow mapping.
func (n *Namespace) Tasks(spec string) (*Tasks, error) {
	object, err := yaml.YAMLToJSON([]byte("{" + spec + "}"))
	if err != nil {
		return nil, err
	}
	return &Tasks{Namespace: n, members: string(object[1 : len(object)-1])}, nil
}

var tasksCreated atomic.Int64

// Task is a task that has been created.
type Task struct {
	Name      string
	namespace *Namespace
	outcome   chan Outcome
	// answered says that the question in its status is no reason to stop waiting.
	answered bool
}

// Create starts a task.
func (t *Tasks) Create(ctx context.Context, script sim.Script) (Task, error) {
	task := Task{Name: fmt.Sprintf("task-%d", tasksCreated.Add(1)), namespace: t.Namespace, outcome: make(chan Outcome, 1)}
	t.waiting.Store(task.Name, task)
	manifest := fmt.Sprintf(`{"apiVersion":%q,"kind":"AgentTask","metadata":{"name":%q},"spec":{"prompt":%q,%s}}`,
		v1alpha1.GroupVersion, task.Name, script.Prompt(), t.members)
	return task, post(ctx, t.cluster.api, t.url("agenttasks"), []byte(manifest))
}

// Wait returns the task's outcome, once.
func (t Task) Wait(ctx context.Context) (Outcome, error) {
	select {
	case outcome := <-t.outcome:
		return outcome, nil
	case <-t.namespace.broken.Done():
		return Outcome{}, fmt.Errorf("watching tasks: %w", context.Cause(t.namespace.broken))
	case <-ctx.Done():
		stored, _ := t.namespace.get(t.namespace.broken, "agenttasks/"+t.Name)
		return Outcome{}, fmt.Errorf("waiting for the task %s, which is %s: %w",
			t.Name, stored.Get("status.[phase,reason,message]"), context.Cause(ctx))
	}
}

// Succeed waits for the task's success.
func (t Task) Succeed(ctx context.Context) (Outcome, error) {
	outcome, err := t.Wait(ctx)
	if err != nil {
		return outcome, err
	}
	return outcome, outcome.Err()
}

// Finish creates a task, and waits for its success.
func (t *Tasks) Finish(ctx context.Context, script sim.Script) (Outcome, error) {
	task, err := t.Create(ctx, script)
	if err != nil {
		return Outcome{}, err
	}
	return task.Succeed(ctx)
}

// Run is Finish without the outcome.
func (t *Tasks) Run(ctx context.Context, script sim.Script) error {
	_, err := t.Finish(ctx, script)
	return err
}

// Approve answers the question of an outcome, and returns the task to Wait for once more.
func (n *Namespace) Approve(ctx context.Context, asked Outcome) (Task, error) {
	task := Task{Name: asked.Name, namespace: n, outcome: make(chan Outcome, 1), answered: true}
	if asked.phase() != v1alpha1.PhaseNeedsDecision {
		return task, fmt.Errorf("%s is %s, and has no question: %s", asked.Name, asked.phase(), asked.Status.Get("message"))
	}
	n.waiting.Store(task.Name, task)
	patch := fmt.Appendf(nil, `{"spec":{"decisions":[{"id":%s,"choice":"Approve","by":"admin"}]}}`, asked.Status.Get("escalations.0.id").Raw)
	object := &v1alpha1.AgentTask{Namespace: n.Name, Name: task.Name}
	return task, n.cluster.plane.Client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

func (n *Namespace) deliver(outcome Outcome) {
	waiter, _ := n.waiting.Load(outcome.Name)
	if task, found := waiter.(Task); found && (outcome.phase().Finished() || !task.answered) {
		n.waiting.Delete(outcome.Name)
		task.outcome <- outcome
	}
}

// watch asks for one event a task: the one with which it stops. The API server ends a watch as it likes, and a new
// one begins with all that match.
func (n *Namespace) watch(ctx context.Context) error {
	const maxEventBytes = 2 << 20
	query := url.Values{
		"watch": {"true"}, "resourceVersion": {"0"},
		"fieldSelector": {"status.phase!=,status.phase!=Pending,status.phase!=Running,status.phase!=Waiting"},
	}
	for {
		body, err := send(ctx, n.cluster.api, http.MethodGet, n.url("agenttasks?"+query.Encode()), nil)
		if err != nil {
			return err
		}
		events := bufio.NewScanner(body)
		events.Buffer(nil, maxEventBytes)
		for events.Scan() {
			task := gjson.GetBytes(events.Bytes(), "object")
			n.deliver(Outcome{Name: task.Get("metadata.name").Str, Status: task.Get("status")})
		}
		if err := errors.Join(events.Err(), body.Close()); err != nil {
			return err
		}
	}
}
