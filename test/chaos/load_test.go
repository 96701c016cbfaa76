//go:build chaos

package chaos_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
)

const (
	tasksAtOnce = 24
	tick        = 150 * time.Millisecond
	callTimeout = 5 * time.Second
)

// load keeps tasks running, and is the person who answers their questions truthfully from the books.
type load struct {
	w        *harness.World
	books    *books
	answered atomic.Int64
	stop     func()

	mu       sync.Mutex
	creating bool
	serial   int
	// prompts has the prompt of every task that must exist, by its name, and unborn those that are yet to be created.
	prompts map[string]string
	unborn  []string
	// backedUpAt is when the etcd that was restored had been saved.
	backedUpAt time.Time
}

func startLoad(w *harness.World, b *books) *load {
	l := &load{w: w, books: b, creating: true, prompts: map[string]string{}}
	ctx, cancel := context.WithCancel(context.Background())
	var group wait.Group
	group.Start(func() {
		defer GinkgoRecover()
		wait.UntilWithContext(ctx, l.tend, tick)
	})
	l.stop = func() {
		cancel()
		group.Wait()
	}
	DeferCleanup(l.stop)
	return l
}

func (l *load) locked(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

func (l *load) setCreating(creating bool) { l.locked(func() { l.creating = creating }) }

func (l *load) active(ctx context.Context) ([]v1alpha1.AgentTask, error) {
	var tasks v1alpha1.AgentTaskList
	selector := fields.ParseSelectorOrDie("status.phase!=Succeeded,status.phase!=Failed")
	err := l.w.Client.List(ctx, &tasks, client.InNamespace(l.w.Namespace), client.MatchingFieldsSelector{Selector: selector})
	return tasks.Items, err
}

func (l *load) unfinished(ctx context.Context) ([]string, error) {
	var stuck []string
	l.locked(func() { stuck = slices.Clone(l.unborn) })
	tasks, err := l.active(ctx)
	for _, task := range tasks {
		stuck = append(stuck, fmt.Sprintf("%s: %s %s %s", task.Name, task.Status.Phase, task.Status.Reason, task.Status.Message))
	}
	return stuck, err
}

// tend ignores errors: the API server is often down, and the next tick tries again.
func (l *load) tend(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	tasks, err := l.active(ctx)
	if err != nil {
		return
	}
	for i := range tasks {
		l.answer(ctx, &tasks[i])
	}
	for l.creating && len(tasks)+len(l.unborn) < tasksAtOnce {
		l.serial++
		l.expect(fmt.Sprint("task-", l.serial))
	}
	l.unborn = slices.DeleteFunc(l.unborn, func(name string) bool {
		err := l.w.Client.Create(ctx, &v1alpha1.AgentTask{
			Namespace: l.w.Namespace, Name: name,
			Spec: v1alpha1.AgentTaskSpec{Prompt: l.prompts[name], AgentRef: &v1alpha1.Ref{Name: "clerk"}},
		})
		return err == nil || apierrors.IsAlreadyExists(err)
	})
}

func (l *load) expect(name string) {
	l.prompts[name], l.unborn = fmt.Sprintf("%s:%d", name, l.serial), append(l.unborn, name)
}

func (l *load) answer(ctx context.Context, task *v1alpha1.AgentTask) {
	if len(task.Status.Escalations) == 0 {
		return
	}
	question := task.Status.Escalations[0]
	if slices.ContainsFunc(task.Spec.Decisions, func(d v1alpha1.Decision) bool { return d.ID == question.ID }) {
		return
	}
	var choice v1alpha1.Choice
	switch journal.Reason(question.Reason) {
	case journal.OutcomeUnknown:
		var args operation
		_ = json.Unmarshal([]byte(question.Args), &args)
		if count, _ := l.books.count(args.Op); count > 0 {
			choice = v1alpha1.ChoiceMarkDone
		} else {
			choice = v1alpha1.ChoiceResend
		}
	case journal.WasRestored:
		choice = v1alpha1.ChoiceContinue
		for turn := range writesPerTask {
			_, op := opOf(task.Spec.Prompt, turn)
			if _, at := l.books.count(op); at.After(l.backedUpAt) {
				choice = v1alpha1.ChoiceAbort
			}
		}
	default:
		Fail(fmt.Sprintf("%s asks what it should not have to: %+v", task.Name, question))
	}
	task.Spec.Decisions = append(task.Spec.Decisions, v1alpha1.Decision{ID: question.ID, Choice: choice})
	if l.w.Client.Update(ctx, task) == nil {
		l.answered.Add(1)
	}
}

// recreate deletes running tasks, enough to reach most replicas, and creates others of the same names once any call
// of the first has landed.
func (l *load) recreate(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	tasks, err := l.active(ctx)
	if err != nil || len(tasks) == 0 {
		return err
	}
	tasks = tasks[:min(len(tasks), 2*replicas)]
	for i := range tasks {
		if err := l.w.Client.Delete(ctx, &tasks[i]); err != nil {
			return err
		}
	}
	time.Sleep(time.Second) // What a person would do: the books are true only when no call is in flight.
	for _, task := range tasks {
		l.serial++
		l.expect(task.Name)
	}
	return nil
}

// backUp saves etcd with the tasks that it then holds, and returns how to go back to that.
func (l *load) backUp(save, restore func()) (goBack func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	at, prompts, unborn := time.Now(), maps.Clone(l.prompts), slices.Clone(l.unborn)
	save()
	return func() {
		l.locked(func() {
			restore()
			l.backedUpAt, l.prompts, l.unborn = at, prompts, nil
			for _, name := range unborn {
				delete(l.prompts, name)
			}
		})
	}
}
