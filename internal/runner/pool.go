package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/fair"
	"holdfast.dev/holdfast/internal/resilience"
)

// Pool runs assignments within a bound on their number and memory, and queues the rest.
type Pool struct {
	// Run is Runner.Run.
	Run   func(context.Context, *Assignment) error
	Clock resilience.Clock
	// MaxTasks and MaxBytes bound the running tasks and the sum of their journals.
	MaxTasks int
	MaxBytes int64
	// Owner returns this process's identity, or false while it must start nothing.
	Owner func() (string, bool)
	// Ended is told of a run that failed, or whose task changed while it ran. It must not block.
	Ended func(task *v1alpha1.AgentTask, err error)

	mu      sync.Mutex
	ctx     context.Context // Runs outlive the reconcile that submitted them.
	tickets map[types.NamespacedName]*ticket
	queues  [lanes]fair.Queue[*ticket]
	running map[*ticket]struct{}
	// perNamespace counts the running tasks.
	perNamespace map[string]int
	// bytes is the sum of the running journals as last measured, plus those started since.
	bytes     int64
	measuring bool
	suspects  []*ticket
	onTrial   int
	trialSize int
	draining  bool
	idle      chan struct{}
}

// The lanes, in the order that they are served.
const (
	// urgent tasks were running on a process that died, or are cancelled or past their deadline.
	urgent = iota
	woken
	fresh
	lanes
)

type ticket struct {
	*Assignment
	key     types.NamespacedName
	stop    context.CancelCauseFunc // nil while queued
	changed bool
	onTrial bool
	// yielding has been asked to release its task, and hurried has only a grace period for that.
	yielding, hurried bool
}

// Place is where a task is in the queue. It is zero for a task that runs.
type Place struct {
	// QueuedSince is set if it waits for room.
	QueuedSince time.Time
	// BehindTrial says that it waits for tasks that are suspected of crashing the process, which run alone.
	BehindTrial bool
}

// Open lets runs start. They end as in a crash when ctx does.
func (p *Pool) Open(ctx context.Context) {
	p.change(func() { p.ctx = ctx })
}

// Dispatch starts what can start now. Call it when Owner's answer may have changed.
func (p *Pool) Dispatch() { p.change(func() {}) }

func (p *Pool) change(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.tickets == nil {
		p.tickets, p.running, p.perNamespace = map[types.NamespacedName]*ticket{}, map[*ticket]struct{}{}, map[string]int{}
	}
	change()
	p.dispatch()
}

// Submit runs a task now or when there is room. The task must not be in the pool.
func (p *Pool) Submit(assignment *Assignment) (place Place) {
	assignment.since = p.Clock.Now()
	t := &ticket{Assignment: assignment, key: client.ObjectKeyFromObject(assignment.Task)}
	owner, _ := p.Owner()
	p.change(func() {
		p.tickets[t.key] = t
		switch task, stored := t.Task, t.Task.Status.Checkpoint; {
		case t.Suspect() && stored.Owner != owner:
			p.suspects = append(p.suspects, t)
		case t.Suspect():
			// This process is alive, so the task panicked, and nothing else can be to blame.
			t.Alone = true
			fallthrough
		// A task that was released while the memory is full has been shed, and must not come back through the reserve.
		case t.Takeover(), task.Spec.Cancel, stored != nil && stored.Wake != nil && stored.Wake.Now && p.bytes < p.MaxBytes:
			p.queues[urgent].Push(t.key.Namespace, t)
		case task.Status.Checkpoint != nil:
			p.queues[woken].Push(t.key.Namespace, t)
		default:
			p.queues[fresh].Push(t.key.Namespace, t)
		}
		p.dispatch()
		place = p.place(t)
	})
	return place
}

func (p *Pool) place(t *ticket) Place {
	if t.stop != nil {
		return Place{}
	}
	return Place{QueuedSince: t.since, BehindTrial: p.onTrial+len(p.suspects) > 0}
}

// Observe passes the newest version of a task to its run, and reports whether it is in the pool.
func (p *Pool) Observe(task *v1alpha1.AgentTask) (place Place, found bool) {
	p.change(func() {
		t := p.tickets[client.ObjectKeyFromObject(task)]
		switch {
		case t == nil:
			return
		case t.Task.UID != task.UID:
			p.remove(t)
		case t.stop == nil && task.Spec.Cancel:
			p.queues[urgent].Push(t.key.Namespace, t)
			fallthrough
		default:
			t.Observe(task)
		}
		t.changed = true
		place, found = p.place(t), p.tickets[t.key] == t
	})
	return place, found
}

// Hurry moves a queued task that has only to end ahead of the others.
func (p *Pool) Hurry(key types.NamespacedName) {
	p.change(func() {
		if t := p.tickets[key]; t != nil && t.stop == nil {
			p.queues[urgent].Push(key.Namespace, t)
		}
	})
}

// AgentSuspended interrupts the running tasks of an Agent. The Planner must already see the suspension.
func (p *Pool) AgentSuspended(agent types.NamespacedName) {
	p.change(func() {
		for t := range p.running {
			if ref := t.Task.Spec.AgentRef; ref != nil && ref.Name == agent.Name && t.key.Namespace == agent.Namespace {
				t.reconsider()
			}
		}
	})
}

// Remove takes a deleted task out of the queue, or stops its run.
func (p *Pool) Remove(key types.NamespacedName) {
	p.change(func() {
		if t := p.tickets[key]; t != nil {
			p.remove(t)
		}
	})
}

// Withdraw takes a task out of the queue, unless it has started.
func (p *Pool) Withdraw(key types.NamespacedName) {
	p.change(func() {
		if t := p.tickets[key]; t != nil && t.stop == nil {
			p.remove(t)
		}
	})
}

func (p *Pool) remove(t *ticket) {
	if t.stop != nil {
		t.stop(checkpoint.ErrGone)
	} else {
		delete(p.tickets, t.key)
	}
}

// Load is how many tasks run, and how many wait for room.
func (p *Pool) Load() (running, queued int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.running), len(p.tickets) - len(p.running)
}

// Drain starts nothing more, and has every run release its task. Calls in flight get the grace period to end, and
// writes as long as ctx lasts.
func (p *Pool) Drain(ctx context.Context, grace time.Duration) error {
	idle := make(chan struct{})
	p.change(func() {
		p.draining, p.idle = true, idle
		p.yieldAll(grace)
	})
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (p *Pool) yieldAll(grace time.Duration) {
	for t := range p.running {
		if !t.hurried {
			t.yielding, t.hurried = true, true
			t.Yield(false)
			p.Clock.AfterFunc(grace, func() { go t.Yield(true) })
		}
	}
}

func (p *Pool) start(t *ticket, owner string) {
	ctx, stop := context.WithCancelCause(p.ctx)
	t.Owner, t.stop = owner, stop
	p.running[t] = struct{}{}
	p.perNamespace[t.key.Namespace]++
	p.bytes += t.size()
	p.keepMeasuring()
	go func() {
		err := p.Run(ctx, t.Assignment)
		stop(nil)
		if err != nil && !errors.Is(err, checkpoint.ErrLost) && !errors.Is(err, checkpoint.ErrGone) && p.ctx.Err() == nil {
			logr.FromContextOrDiscard(ctx).Error(err, "A run has ended early", "task", t.key.String())
		}
		p.change(func() { p.end(t, err) })
	}()
}

func (p *Pool) end(t *ticket, err error) {
	delete(p.tickets, t.key)
	delete(p.running, t)
	if p.perNamespace[t.key.Namespace]--; p.perNamespace[t.key.Namespace] == 0 {
		delete(p.perNamespace, t.key.Namespace)
	}
	p.bytes = max(p.bytes-t.size(), 0)
	p.acquit(t)
	if err != nil || t.changed {
		p.Ended(t.Task, err)
	}
}
