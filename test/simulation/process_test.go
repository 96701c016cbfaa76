package simulation

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/receipt"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/runner"
)

// lease is how long a process may be silent before another takes its task.
const lease = 10 * time.Second

// process is an operator with one task. Nothing tells it that it has been given up for dead.
type process struct {
	*world
	task     *task
	identity string
	runner   *runner.Runner
	provider *resilience.Provider
	life     context.Context // Its end is the crash.
	kill     context.CancelFunc
	// evicted is closed when its lease has run out.
	evicted chan struct{}

	// These are guarded by the world's lock.
	silent       bool
	stalledUntil time.Time
}

func (t *task) spawn() *process {
	w := t.world
	w.processes++
	p := &process{world: w, task: t, identity: fmt.Sprintf("p%d", w.processes), evicted: make(chan struct{})}
	t.lineage = append(t.lineage, p)
	p.life, p.kill = context.WithCancel(w.ctx)
	jitter := rand.New(rand.NewPCG(w.seed, uint64(w.processes)))
	p.provider = resilience.NewProvider(clock.RealClock{}, "shop", resilience.Limits{}, resilience.WithRandom(jitter.Float64))
	p.runner = &runner.Runner{
		Store: &checkpoint.Store{
			Tasks: taskAPI{p}, Segments: segmentAPI{storedSegments{api: &w.api}, p}, Clock: clock.RealClock{}, Interval: time.Second,
		},
		Planner: planner{planned: p.makePlan()}, Receipts: receipt.NewStore(receiptAPI{process: p}, clock.RealClock{}), Clock: clock.RealClock{},
	}
	return p
}

type planner struct {
	runner.Planner
	planned *plan.Task
}

func (p planner) Task(context.Context, *v1alpha1.AgentTask, *journal.Started) *plan.Task {
	return p.planned
}

func (p *process) link(id string) resilience.Link {
	return resilience.Link{ID: "shop/" + id, Gate: p.provider.Gate(id)}
}

// Route implements plan.Router.
func (p *process) Route(_ context.Context, recipe *journal.Recipe) (plan.Route, *journal.Waiting) {
	return plan.Route{Link: p.link(recipe.Name), Client: toolClient{p}}, nil
}

func (p *process) makePlan() *plan.Task {
	planned := &plan.Task{
		Start:              journal.Started{Prompt: "See to the orders."},
		Models:             plan.Chain{Live: []plan.Model{{Link: p.link("model"), Client: modelClient{p}, Name: "model"}}},
		Tools:              plan.Toolbox{ByName: map[string]*plan.Tool{}},
		MaxToolResultBytes: 64 << 10,
		Limits:             plan.Limits{Steps: 100, Repeats: 10, Replans: 10, ActiveTime: horizon},
		Escalation:         plan.Escalation{Timeout: patience},
		Router:             p,
	}
	if p.task.deadline > 0 {
		planned.Limits.Deadline = p.began.Add(p.task.deadline)
	}
	for _, recipe := range p.tools {
		route, _ := p.Route(p.life, recipe)
		planned.Tools.ByName[recipe.Name] = &plan.Tool{
			Schema: argumentSchema, Recipe: recipe, Live: []plan.ToolLink{{Route: route, Tool: recipe}},
		}
	}
	return planned
}

func (p *process) crash() {
	p.kill()
	p.fallSilent()
}

func (p *process) stall(length time.Duration) {
	if p.stalledUntil = time.Now().Add(length); length > lease {
		p.fallSilent()
	}
}

func (p *process) fallSilent() {
	if !p.silent {
		p.silent = true
		p.later(lease, func() { close(p.evicted) })
	}
}

var (
	errUnsent   = errors.New("the request never left")
	errRefused  = errors.New("the server turned the request away")
	errNoAnswer = errors.New("the connection was lost")
)

// transmit carries a request to a server, where it runs with the world's lock held, and carries the reply back.
func transmit[Reply any](ctx context.Context, p *process, what string, land func() (Reply, error)) (reply Reply, err error) {
	var none Reply
	m := p.cross("before ", what)
	if p.life.Err() != nil || ctx.Err() != nil {
		return none, errUnsent
	}
	var latency time.Duration
	p.locked(func() {
		latency = p.between(time.Millisecond, 5*time.Millisecond)
		if m.fate == lingers {
			p.later(m.delay, func() { _, _ = land() })
		}
		if m.fatal {
			p.crash()
		}
	})
	time.Sleep(latency)
	switch m.fate {
	case refused:
		return none, errRefused
	case lost, lingers:
		return none, errNoAnswer
	case arrives:
	}
	p.locked(func() { reply, err = land() })
	if m = p.cross("after ", what); m.fate != arrives || p.life.Err() != nil || ctx.Err() != nil {
		return none, errNoAnswer
	}
	return reply, err
}

// cross lets fortune strike, and holds up a process that is stalled.
func (p *process) cross(side, what string) (m mishap) {
	var until time.Time
	p.locked(func() {
		if p.life.Err() != nil {
			return
		}
		b := boundary{task: p.task.name, name: side + what, number: len(p.boundaries)}
		if p.boundaries = append(p.boundaries, b); b.number == maxBoundaries {
			p.end()
		}
		if p.fortune != nil {
			m = p.fortune(p.world, b)
		}
		if m.name != "" {
			p.note("%s, %s: %s", p.identity, b.name, m.name)
		}
		if m.strike != nil {
			m.strike(p)
		}
		until = p.stalledUntil
	})
	_ = resilience.Sleep(p.life, clock.RealClock{}, time.Until(until)) // The caller looks for a crash.
	return m
}
