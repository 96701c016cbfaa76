package main

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/proc"
	"holdfast.dev/holdfast/test/bench/internal/report"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

// figure is one thing that a case found.
type figure struct {
	name   string
	value  float64
	target report.Target
}

func noted(name string, value float64) figure { return figure{name: name, value: value} }

// An engine runs a task from start to finish.
type engine interface {
	Run(context.Context, sim.Script) error
}

// load is a stream of like tasks.
type load struct {
	script sim.Script
	atOnce int
	// Tasks are started until there have been that many, and for that long.
	tasks    int
	duration time.Duration
}

// each does the work for every task of the load, and returns their number.
func (l load) each(ctx context.Context, work func(context.Context, sim.Script) error) (int, error) {
	group, ctx := errgroup.WithContext(ctx)
	var numbered, started atomic.Int64
	began := time.Now()
	for range l.atOnce {
		group.Go(func() error {
			for script := l.script; ctx.Err() == nil; {
				if script.Task = int(numbered.Add(1)); script.Task > l.tasks && time.Since(began) >= l.duration {
					return nil
				}
				started.Add(1)
				if err := work(ctx, script); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	err := group.Wait()
	return int(started.Load()), err
}

// cost is what some work took.
type cost struct {
	elapsed time.Duration
	cpu     proc.Usage
	// The rest is known only for Holdfast, and NaN for other engines.
	cluster.Counters
	peakMiB float64
}

// measure times some work, and reads everything else outside that time. The operator is nil for another engine.
func (b *bench) measure(ctx context.Context, name string, operator *cluster.Operator, work func() error) (c cost, err error) {
	c = cost{Writes: math.NaN(), Bytes: math.NaN(), peakMiB: math.NaN()}
	if operator == nil {
		err = errors.Join(proc.Settle(ctx), c.clock(work))
		return c, err
	}
	before, err := operator.Counters(ctx)
	if err := errors.Join(err, proc.Settle(ctx), operator.ResetPeak()); err != nil {
		return c, err
	}
	stopProfiling := b.startProfiling(ctx, name, operator)
	if err := errors.Join(c.clock(work), stopProfiling()); err != nil {
		return c, err
	}
	if c.peakMiB, err = operator.PeakMiB(); err != nil {
		return c, err
	}
	after, err := operator.Counters(ctx)
	c.Counters = after.Since(before)
	return c, err
}

func (c *cost) clock(work func() error) error {
	before, err := proc.Now()
	if err != nil {
		return err
	}
	began := time.Now()
	if err := work(); err != nil {
		return err
	}
	c.elapsed = time.Since(began)
	c.cpu, err = proc.Since(before)
	return err
}

// subject is an engine that is ready to be measured.
type subject struct {
	engine
	// operator is nil for an engine other than Holdfast.
	operator  *cluster.Operator
	simulator sim.URL
}

// timing is the cost of a load whose calls were all counted.
type timing struct {
	cost
	tasks, atOnce, turns float64
	books                sim.Books
}

func (t timing) turnsASecond() float64 { return t.turns / t.elapsed.Seconds() }

// drive runs a load, and proves by the simulator's books that the work was done.
func (b *bench) drive(ctx context.Context, name string, s subject, l load) (timing, error) {
	l.script = fresh(l.script)
	return b.driveDue(ctx, name, s, l, l.script.Due)
}

// driveDue takes the script as it is, and the books that are due for a number of tasks.
func (b *bench) driveDue(ctx context.Context, name string, s subject, l load, due func(int) sim.Books) (t timing, err error) {
	var tasks int
	if t.cost, err = b.measure(ctx, name, s.operator, func() (err error) {
		tasks, err = l.each(ctx, s.Run)
		return err
	}); err != nil {
		return t, err
	}
	t.tasks, t.atOnce, t.turns = float64(tasks), float64(l.atOnce), float64(tasks*l.script.Turns)
	if t.books, err = s.simulator.CloseBooks(ctx, l.script.Run); err != nil {
		return t, err
	}
	return t, t.books.Prove(due(tasks))
}

// timed is a load that lasts for -duration, and gives every worker at least one task.
func (b *bench) timed(script sim.Script, workers int) load {
	workers = min(workers, b.scaled(workers))
	return load{script: script, atOnce: workers, tasks: workers, duration: b.scaledTime(b.duration)}
}

// warmUp opens connections and fills caches.
func (b *bench) warmUp(ctx context.Context, e engine) error {
	_, err := b.timed(fresh(usual), atOnce).each(ctx, e.Run)
	return err
}
