package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"

	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/report"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

const (
	// larger is how many times the usual size each case is run at too.
	larger = 10
	// maxGrowth is how much more a unit of work may cost at the larger size. It leaves room for noise.
	maxGrowth = 1.5
)

// wideCase measures something at a number of times its usual size.
type wideCase struct {
	name string
	run  func(w *survey, ctx context.Context, times int) ([]sample, error)
}

func (c wideCase) String() string { return c.name }

// sample is the cost of some units of work.
type sample struct {
	// part tells apart the samples of one case.
	part, size, unit string
	units            float64
	cpuSeconds       float64
	// requestBytes went to the model. Every turn sends the whole history, so they grow faster than the turns do.
	requestBytes float64
	peakMiB      float64
}

// survey is the cluster that all cases share.
type survey struct {
	*bench
	*holdfast
	simulator sim.URL
	// name is that of the case and size at hand.
	name string
	// others takes the figures that are not costs.
	others report.Table
}

func wide(ctx context.Context, b *bench) error {
	chosen, err := choose(b, wideCases())
	if err != nil {
		return err
	}
	w := &survey{bench: b, others: report.Table{Title: "Other figures", Header: []string{"Figure", "Holdfast", "Target", "Met"}}}
	if w.simulator, err = b.startSimulator(); err != nil {
		return err
	}
	if w.holdfast, err = b.startHoldfast(ctx); err != nil {
		return err
	}
	tasks, err := w.tasks(ctx, usualSpec, usualObjects(w.simulator))
	if err != nil {
		return err
	}
	if err := b.warmUp(ctx, tasks); err != nil {
		return err
	}
	table := report.Table{
		Title: "CPU ms for a unit of work (operator, API server and etcd; or the plugin). " +
			"Each turn sends the whole history, so the ratio for a byte sent to the model is shown too",
		Header: []string{"Case", "Sizes", "Unit", "Usual", "Tenfold", "Peak MiB", "Ratio a byte sent", "Ratio a unit", "Target", "Met"},
	}
	var failures []error
	for _, c := range chosen {
		if err := w.compare(ctx, c, &table); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", w.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	table.Print(os.Stdout)
	w.others.Print(os.Stdout)
	return errors.Join(failures...)
}

func (w *survey) compare(ctx context.Context, c wideCase, table *report.Table) (err error) {
	var samples [2][]sample
	for i, times := range []int{1, larger} {
		w.name = fmt.Sprintf("%s x%d", c, times)
		log.Print(w.name)
		if samples[i], err = c.run(w, ctx, times); err != nil || samples[i] == nil {
			return err
		}
	}
	for i, small := range samples[0] {
		large := samples[1][i]
		perByte := math.NaN()
		if small.requestBytes > 0 {
			perByte = (large.cpuSeconds / large.requestBytes) / (small.cpuSeconds / small.requestBytes)
		}
		row := []string{c.name + small.part, small.size + "; " + large.size, small.unit}
		for _, value := range []float64{small.msAUnit(), large.msAUnit(), large.peakMiB, perByte} {
			row = append(row, report.Number(value))
		}
		table.Add(append(row, report.AtMost(maxGrowth).Judge(large.msAUnit()/small.msAUnit())...)...)
	}
	return nil
}

func (s sample) msAUnit() float64 { return 1000 * s.cpuSeconds / s.units }

func (c cost) sample(size, unit string, units float64) sample {
	cpu := c.cpu[cluster.OperatorName] + c.cpu[cluster.APIServerName] + c.cpu[cluster.EtcdName]
	return sample{size: size, unit: unit, units: units, cpuSeconds: cpu, peakMiB: c.peakMiB}
}

// byTurn is the sample of a load whose size is its number of turns.
func (t timing) byTurn() sample {
	s := t.sample(fmt.Sprintf("%.0f turns", t.turns/t.tasks), "turn", t.turns)
	s.requestBytes = float64(t.books.RequestBytes)
	return s
}

func (w *survey) note(f figure) {
	w.others.Add(append([]string{f.name}, f.target.Judge(f.value)...)...)
}

// prove closes a script's books, and holds them against what is due.
func (w *survey) prove(ctx context.Context, script sim.Script, due sim.Books) error {
	books, err := w.simulator.CloseBooks(ctx, script.Run)
	return errors.Join(err, books.Prove(due))
}

// manySteps is more of a spec, for a task that may be long.
const manySteps = ", limits: {steps: 1000000}"

// roomy makes a namespace for tasks that no limit of size stops. contextSpec has more fields for spec.context.
func (w *survey) roomy(ctx context.Context, spec, contextSpec string, objects []cluster.Object) (*cluster.Tasks, error) {
	return w.tasks(ctx, spec+manySteps+", context: {maxToolResultBytes: 8388608, "+contextSpec+"}", objects)
}

func (w *survey) subject(e engine) subject { return subject{e, w.operator, w.simulator} }

// alike is a load with the same units of work and tasks at once at either size: as tasks grow, there are fewer.
func (w *survey) alike(script sim.Script, workers, times int) load {
	workers = w.scaled(workers)
	return load{script: script, atOnce: workers, tasks: workers * larger / times}
}
