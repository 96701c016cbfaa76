package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/common/model"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/proc"
	"holdfast.dev/holdfast/test/bench/internal/report"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

const peakName = "operator's peak MiB"

// short is a task for loads that are about the number of tasks.
var short = sim.Script{Turns: 1, ResultBytes: usual.ResultBytes}

type scaleCase struct {
	name  string
	tasks int
	run   func(*site, context.Context) ([]figure, error)
}

func (c scaleCase) String() string { return c.name }

var scaleCases = []scaleCase{
	{"running at once, a 5 s model", 2000, (*site).running},
	{"all writing at the same turn, a 5 s model", 2000, (*site).runningInStep},
	{"parked on an open breaker, beside a second namespace", 10_000, (*site).parked},
	{"finished, in the cluster", 50_000, (*site).finished},
	{"batch under a tokens-a-minute limit", 5000, (*site).batch},
	{"takeover after kill -9", 200, (*site).takeover},
	{"hand-over in a rolling restart", 200, (*site).handOver},
}

// site is one case, with a cluster of its own.
type site struct {
	*bench
	*holdfast
	name  string
	count int
	// inStep has the tasks of a crowd make their writes at the same turns.
	inStep bool
}

func scale(ctx context.Context, b *bench) error {
	chosen, err := choose(b, scaleCases)
	if err != nil {
		return err
	}
	table := report.Table{Title: "Scale", Header: []string{"Load", "Tasks", "Figure", "Holdfast", "Target", "Met"}}
	defer table.Print(os.Stdout)
	var failures []error
	for _, c := range chosen {
		began, s := time.Now(), &site{bench: b, name: c.name, count: b.scaled(c.tasks)}
		if s.holdfast, err = b.startHoldfast(ctx); err != nil {
			return errors.Join(append(failures, err)...)
		}
		figures, err := c.run(s, ctx)
		if err = errors.Join(err, b.cleanUp()); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c, err))
			continue
		}
		log.Printf("%s: done in %s", c, time.Since(began).Round(time.Second))
		for _, f := range figures {
			table.Add(append([]string{c.name, fmt.Sprint(s.count), f.name}, f.target.Judge(f.value)...)...)
		}
	}
	return errors.Join(failures...)
}

// crowd is many like tasks that were all created before any is waited for.
type crowd struct {
	script    sim.Script
	simulator sim.URL
	tasks     []cluster.Task
}

func (s *site) createCrowd(ctx context.Context, tasks *cluster.Tasks, simulator sim.URL, script sim.Script) (*crowd, error) {
	const creators = 16
	c := &crowd{script: fresh(script), simulator: simulator, tasks: make([]cluster.Task, s.count)}
	_, err := load{script: c.script, atOnce: creators, tasks: s.count}.each(ctx, func(ctx context.Context, script sim.Script) (err error) {
		place := script.Task - 1
		if s.inStep {
			script = script.InStep()
		}
		c.tasks[place], err = tasks.Create(ctx, script)
		return err
	})
	return c, err
}

// usualCrowd starts usual tasks on a model that is steered.
func (s *site) usualCrowd(ctx context.Context, script sim.Script, intercept sim.Intercept) (*crowd, error) {
	simulator := s.serve(sim.New(intercept))
	tasks, err := s.tasks(ctx, usualSpec, usualObjects(simulator))
	if err != nil {
		return nil, err
	}
	return s.createCrowd(ctx, tasks, simulator, script)
}

// succeed waits for every task's success, and returns the books and what was due.
func (c *crowd) succeed(ctx context.Context) (books, due sim.Books, err error) {
	for _, task := range c.tasks {
		if _, err := task.Succeed(ctx); err != nil {
			return books, due, err
		}
	}
	books, err = c.simulator.CloseBooks(ctx, c.script.Run)
	return books, c.script.Due(len(c.tasks)), err
}

// finish is succeed, for tasks that must do their work exactly once.
func (c *crowd) finish(ctx context.Context) error {
	books, due, err := c.succeed(ctx)
	if err != nil {
		return err
	}
	return books.Prove(due)
}

// inPhase asks the operator how many tasks it sees in a phase.
func (s *site) inPhase(ctx context.Context, phase v1alpha1.Phase) (int, error) {
	count, err := s.operator.Sum(ctx, "holdfast_tasks", model.LabelSet{"phase": model.LabelValue(phase)})
	return int(count), err
}

func (s *site) running(ctx context.Context) ([]figure, error) {
	return s.allAtOnce(ctx, report.Under(250))
}

// runningInStep has no target for the barrier: its writes come in bursts, which wait for the API server.
func (s *site) runningInStep(ctx context.Context) ([]figure, error) {
	s.inStep = true
	return s.allAtOnce(ctx, report.Target{})
}

func (s *site) allAtOnce(ctx context.Context, barrier report.Target) ([]figure, error) {
	var active, most atomic.Int64
	intercept := func(_ http.ResponseWriter, r sim.Request) bool {
		switch r.Script.Turn {
		case 0:
			active.Add(1)
		case r.Script.Turns:
			most.CompareAndSwap(0, active.Load()) // Those that have begun when the first is about to end.
		}
		// 4 to 6 s. With exactly 5, tasks that are created together would stay in step.
		return think(r.Context(), s.scaledTime(4*time.Second+rand.N(2*time.Second)))
	}
	c, err := s.measure(ctx, s.name, s.operator, func() error {
		crowd, err := s.usualCrowd(ctx, usual, intercept)
		if err != nil {
			return err
		}
		return crowd.finish(ctx)
	})
	return []figure{
		{"tasks running at once", float64(most.Load()), report.AtLeast(float64(s.count))},
		{peakName, c.peakMiB, report.Under(500)},
		{"barrier p99, ms", 1000 * c.BarrierP99(), barrier},
		noted("API writes a turn", c.Writes/float64(s.count*usual.Turns)),
		noted("seconds until all had finished", c.elapsed.Seconds()),
	}, err
}

// finished fills the cluster with copies of a usual task while no operator runs.
func (s *site) finished(ctx context.Context) ([]figure, error) {
	simulator := s.serve(sim.New(nil))
	archive, err := s.tasks(ctx, usualSpec, usualObjects(simulator))
	if err != nil {
		return nil, err
	}
	live, err := s.tasks(ctx, usualSpec, usualObjects(simulator))
	if err != nil {
		return nil, err
	}
	original, err := archive.Finish(ctx, fresh(usual))
	if err != nil {
		return nil, err
	}
	s.operator.Stop(syscall.SIGTERM)
	archive.StopWatching()
	if err := errors.Join(archive.Copy(ctx, original.Name, s.count-1), proc.Settle(ctx)); err != nil {
		return nil, err
	}

	began := time.Now()
	if err := s.restart(ctx); err != nil {
		return nil, err
	}
	ready := time.Since(began)
	if err := live.Run(ctx, fresh(usual)); err != nil {
		return nil, err
	}
	first := time.Since(began) - ready
	if err := proc.Settle(ctx); err != nil {
		return nil, err
	}
	if seen, err := s.inPhase(ctx, v1alpha1.PhaseSucceeded); err != nil || seen != s.count+1 {
		return nil, errors.Join(err, fmt.Errorf("the operator sees %d finished tasks of %d", seen, s.count+1))
	}
	peak, err := s.operator.PeakMiB()
	return []figure{
		{peakName, peak, report.Under(500)},
		{"seconds from start to ready", ready.Seconds(), report.AtMost(30)},
		noted("seconds that a new task then took", first.Seconds()),
		noted("KiB of status in each", float64(len(original.Status.Raw))/kib),
	}, err
}

// batch sets the limit so that the tasks need a minute's worth, and lists a fallback that none should use.
func (s *site) batch(ctx context.Context) ([]figure, error) {
	simulator := s.serve(sim.New(nil))
	var fallenBack atomic.Int64
	fallback := s.serve(sim.New(func(http.ResponseWriter, sim.Request) bool {
		fallenBack.Add(1)
		return false
	}))
	pilots, err := s.tasks(ctx, usualSpec, usualObjects(simulator))
	if err != nil {
		return nil, err
	}
	pilot, err := pilots.Finish(ctx, fresh(short))
	if err != nil {
		return nil, err
	}
	tokens := float64(s.count) * (pilot.Status.Get("usage.inputTokens").Num + pilot.Status.Get("usage.outputTokens").Num)
	perMinute := tokens / s.scaledTime(time.Minute).Minutes()
	tasks, err := s.tasks(ctx, chainSpec, withFallback(simulator, fallback, fmt.Sprintf("limits: {tokensPerMinute: %.0f}", perMinute)))
	if err != nil {
		return nil, err
	}

	var failed int
	var batch *crowd
	c, err := s.measure(ctx, s.name, s.operator, func() (err error) {
		if batch, err = s.createCrowd(ctx, tasks, simulator, short); err != nil {
			return err
		}
		for _, task := range batch.tasks {
			if _, err := task.Succeed(ctx); errors.Is(err, cluster.ErrUnsuccessful) {
				failed++
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	books, err := simulator.CloseBooks(ctx, batch.script.Run)
	if books.Replies += int(fallenBack.Load()); err == nil && failed == 0 {
		err = books.Prove(short.Due(s.count))
	}
	return []figure{
		{"tasks that failed", float64(failed), report.AtMost(0)},
		{"calls that fell back", float64(fallenBack.Load()), report.AtMost(0)},
		noted("% of the limit used", 100*tokens/c.elapsed.Minutes()/perMinute),
		noted("API writes a task", c.Writes/float64(s.count)),
		noted(peakName, c.peakMiB),
	}, err
}
