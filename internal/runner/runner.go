// Package runner gives each active task a goroutine that asks the agent what is next, performs it and appends what
// happened. A task that must wait long is parked: it gives up its goroutine, its memory and its claim.
//
// The runner never looks at the class of a fault.
package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

// Planner turns objects into plain configuration.
type Planner interface {
	// Task plans a task; started is nil if it has not started.
	Task(ctx context.Context, task *v1alpha1.AgentTask, started *journal.Started) *plan.Task
	// Current reports whether a plan has every edit made before since to an Agent, a prompt, or the Tools that cover its imports.
	Current(ctx context.Context, namespace string, planned *plan.Task, since time.Time) (bool, error)
	// LandsWithin is the longest timeout and settle of the writes of an Agent and of its children.
	LandsWithin(ctx context.Context, namespace, agent string) time.Duration
	// ChildLimits are an Agent's own limits, lowered to what its parent has left.
	ChildLimits(ctx context.Context, namespace, agent string, left plan.Limits) *v1alpha1.Limits
}

// Receipts keeps business keys and cached results.
type Receipts interface {
	Get(ctx context.Context, key types.NamespacedName) (*v1alpha1.Receipt, error)
	Put(ctx context.Context, receipt *v1alpha1.Receipt) error
	Cached(ctx context.Context, namespace, key string, maxAge time.Duration) (result string, age time.Duration, found bool, err error)
	Cache(ctx context.Context, namespace, key, result string, keep time.Duration) error
}

// Runner is what the runs of all tasks share.
type Runner struct {
	Store    *checkpoint.Store
	Planner  Planner
	Receipts Receipts
	// Children creates and steers child tasks.
	Children client.Writer
	Clock    resilience.Clock
	// Observer is optional.
	Observer Observer
}

// Assignment is one stretch of a task's life in this process, from a claim to a release.
type Assignment struct {
	checkpoint.Claim
	// RestoredAt, if set, is when the API server is known to have been rolled back under the task.
	RestoredAt time.Time
	// Progressed, if set, is called when the task first gets somewhere.
	Progressed func()
	// Released, if set, is called when a run that has opened the journal has saved it and given the task up.
	Released func()
	// since is when the pool got the task.
	since time.Time

	mu  sync.Mutex
	run *run
	// edit and yielding keep what arrived before there was a run.
	edit     *v1alpha1.AgentTask
	yielding bool
}

// Suspect reports whether one more crash would be too many.
func (a *Assignment) Suspect() bool { return a.Takeover() && a.Crashes() >= maxCrashes-1 }

// Observe tells the run of the task's newest spec.
func (a *Assignment) Observe(task *v1alpha1.AgentTask) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.edit = task; a.run != nil {
		a.run.log.Observe(task)
	}
}

// Yield asks the run to release the task once its calls in flight have ended. With abort, only a write is waited for.
func (a *Assignment) Yield(abort bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.yielding = true; a.run != nil {
		a.run.signals.yield(abort)
	}
}

// reconsider has the run give up its calls in flight, but for a write, and plan anew.
func (a *Assignment) reconsider() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run != nil {
		a.run.outdated.Store(true)
		a.run.signals.interrupt(true)
	}
}

// size is about how much memory the task needs, as the length of its journal.
func (a *Assignment) size() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run != nil {
		return a.run.size.Load()
	}
	if stored := a.Task.Status.Checkpoint; stored != nil {
		return stored.Size
	}
	return 0
}

func (a *Assignment) attach(r *run) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.run = r; a.edit != nil {
		r.log.Observe(a.edit)
	}
	if a.yielding {
		r.signals.yield(false)
	}
}

// ErrPanic ends a run that panicked. The task stays claimed, so that its next run counts the crash.
var ErrPanic = errors.New("the runner panicked")

// Run claims a task and runs it until it is finished, parked or yielded, and then returns nil. The end of ctx stops
// it as a crash would.
func (r *Runner) Run(ctx context.Context, assignment *Assignment) (err error) {
	ctx = logr.NewContext(ctx, logr.FromContextOrDiscard(ctx).WithValues("task", client.ObjectKeyFromObject(assignment.Task).String()))
	log, err := r.Store.Claim(ctx, assignment.Claim)
	if err != nil {
		return err
	}
	run := newRun(r, assignment, log)
	defer func() {
		log.Close()
		run.watch.Close(err == nil)
	}()
	defer contain(&err)
	assignment.attach(run)
	return run.run()
}

// contain makes a panic end one task and not the process. It must be deferred.
func contain(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%w: %v\n%s", ErrPanic, cause, debug.Stack())
	}
}
