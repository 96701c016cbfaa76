package main

import (
	"context"
	"errors"
	"log"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/report"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

// parked also times single tasks in a second namespace, while the crowd arrives and while it runs.
func (s *site) parked(ctx context.Context) ([]figure, error) {
	var up atomic.Bool
	var refused atomic.Int64
	down := func(w http.ResponseWriter, _ sim.Request) bool {
		if up.Load() {
			return false
		}
		refused.Add(1)
		return refuse(w, http.StatusServiceUnavailable)
	}
	other, err := s.newNeighbour(ctx)
	if err != nil {
		return nil, err
	}

	var all *crowd
	var whileArriving, whileRunning float64
	arrival, err := s.measure(ctx, "parking", s.operator, func() (err error) {
		whileArriving, err = other.longestDelay(ctx, func(ctx context.Context) (err error) {
			if all, err = s.usualCrowd(ctx, short, down); err != nil {
				return err
			}
			return until(ctx, time.Second, func(ctx context.Context) (bool, error) {
				waiting, err := s.inPhase(ctx, v1alpha1.PhaseWaiting)
				running, runningErr := s.operator.Sum(ctx, "holdfast_replica_tasks", nil)
				return waiting == s.count && running == 0, errors.Join(err, runningErr)
			})
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	log.Printf("All are parked after %s", arrival.elapsed.Round(time.Second))

	// A probe wakes a task, which writes. The quiet is measured between one probe and the next.
	probed := refused.Load()
	if err := until(ctx, 100*time.Millisecond, func(context.Context) (bool, error) { return refused.Load() > probed, nil }); err != nil {
		return nil, err
	}
	if err := pause(ctx, defaultCooldown/6); err != nil {
		return nil, err
	}
	idle, err := s.measure(ctx, "parked", s.operator, func() error { return pause(ctx, min(s.scaledTime(defaultCooldown/2), defaultCooldown/2)) })
	if err != nil {
		return nil, err
	}

	inbox, err := s.runPlugin(ctx, s.Cluster, "inbox", "--all-namespaces")
	if err != nil {
		return nil, err
	}

	up.Store(true)
	recovery, err := s.measure(ctx, "unparking", s.operator, func() (err error) {
		whileRunning, err = other.longestDelay(ctx, all.finish)
		return err
	})
	return []figure{
		{peakName + " until the provider was back", max(arrival.peakMiB, idle.peakMiB), report.Under(300)},
		{"operator's % of a core between two probes", 100 * idle.cpu[cluster.OperatorName] / idle.elapsed.Seconds(), report.Under(2)},
		{"API writes between two probes", idle.Writes, report.AtMost(0)},
		{"seconds for kubectl holdfast inbox", inbox.elapsed.Seconds(), aboutASecond},
		noted("seconds from the provider's return until all had succeeded", recovery.elapsed.Seconds()),
		noted(peakName+" meanwhile", recovery.peakMiB),
		{"second namespace: longest delay while they arrived, s", whileArriving, report.AtMost(2)},
		{"second namespace: longest delay while they ran, s", whileRunning, report.AtMost(2)},
	}, err
}

// neighbour is a namespace that runs one usual task at a time.
type neighbour struct {
	subject
	// undisturbed is what a task takes on an idle cluster.
	undisturbed time.Duration
}

func (s *site) newNeighbour(ctx context.Context) (*neighbour, error) {
	simulator := s.serve(sim.New(nil))
	tasks, err := s.tasks(ctx, usualSpec, usualObjects(simulator))
	if err != nil {
		return nil, err
	}
	n := &neighbour{engine: tasks, simulator: simulator}
	times := make([]time.Duration, 3)
	for i := range times {
		if times[i], err = n.timeOne(ctx); err != nil {
			return nil, err
		}
	}
	n.undisturbed = slices.Min(times)
	return n, nil
}

func (n *neighbour) timeOne(ctx context.Context) (time.Duration, error) {
	script, began := fresh(usual), time.Now()
	if err := n.Run(ctx, script); err != nil {
		return 0, err
	}
	took := time.Since(began)
	books, err := n.simulator.CloseBooks(ctx, script.Run)
	return took, errors.Join(err, books.Prove(script.Due(1)))
}

// longestDelay runs a task every second during some work, and returns the most seconds that one lost.
func (n *neighbour) longestDelay(ctx context.Context, work func(context.Context) error) (float64, error) {
	group, ctx := errgroup.WithContext(ctx)
	var done atomic.Bool
	var longest time.Duration
	group.Go(func() error {
		defer done.Store(true)
		return work(ctx)
	})
	group.Go(func() error {
		return until(ctx, time.Second, func(ctx context.Context) (bool, error) {
			took, err := n.timeOne(ctx)
			longest = max(longest, took-n.undisturbed)
			return done.Load(), err
		})
	})
	err := group.Wait()
	return longest.Seconds(), err
}
