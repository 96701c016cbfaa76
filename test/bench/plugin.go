package main

import (
	"context"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/report"
)

var aboutASecond = report.AtMost(1.5)

// invocation is one run of the plugin.
type invocation struct {
	elapsed, cpu time.Duration
	output       string
}

func (b *bench) runPlugin(ctx context.Context, c *cluster.Cluster, args ...string) (invocation, error) {
	command := exec.CommandContext(ctx, filepath.Join(home, "kubectl-holdfast"), args...)
	command.Env = []string{"KUBECONFIG=" + c.Kubeconfig(), "HOME=" + b.dir}
	began := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		return invocation{}, fmt.Errorf("kubectl holdfast %s: %w: %s", args[0], err, ending(string(output)))
	}
	return invocation{time.Since(began), command.ProcessState.UserTime() + command.ProcessState.SystemTime(), string(output)}, nil
}

func ending(output string) string { return output[max(0, len(output)-500):] }

// verb is a command line of the plugin, and what proves that it did its work.
type verb struct {
	// line is split at spaces, and prompt, if any, follows it as one argument.
	line, prompt string
	// prints must be in the output, and at least that many times if times is set.
	prints string
	times  int
	// leadsTo, if set, is what the cluster must come to hold.
	leadsTo state
	// follows says that it lasts as long as a task does, so that its time has no target.
	follows bool
}

// state is a value at a GJSON path of a resource.
type state struct{ resource, path, value string }

func (w *survey) runVerb(ctx context.Context, in *cluster.Namespace, v verb) (invocation, error) {
	args := strings.Fields(v.line)
	if v.prompt != "" {
		args = append(args, v.prompt)
	}
	ran, err := w.runPlugin(ctx, w.Cluster, append(args, "--namespace="+in.Name)...)
	if err != nil {
		return ran, err
	}
	if found, due := strings.Count(ran.output, v.prints), max(v.times, 1); found < due {
		return ran, fmt.Errorf("%s printed %q %d times, where %d were due: %s", v.line, v.prints, found, due, ending(ran.output))
	}
	if v.leadsTo == (state{}) {
		return ran, nil
	}
	return ran, in.Await(ctx, v.leadsTo.resource, v.leadsTo.path, v.leadsTo.value)
}

// timeVerbs runs verbs in order, in a namespace whose size is that many units.
func (w *survey) timeVerbs(ctx context.Context, in *cluster.Namespace, units int, unit string, verbs ...verb) (samples []sample, err error) {
	size := fmt.Sprintf("%d %ss", units, unit)
	for _, v := range verbs {
		ran, err := w.runVerb(ctx, in, v)
		if err != nil {
			return nil, err
		}
		name, _, _ := strings.Cut(v.line, " ")
		took := noted(fmt.Sprintf("seconds for kubectl holdfast %s, %s", name, size), ran.elapsed.Seconds())
		if !v.follows {
			took.target = aboutASecond
		}
		w.note(took)
		samples = append(samples, sample{
			part: ": " + name, size: size, unit: unit, units: float64(units), cpuSeconds: ran.cpu.Seconds(), peakMiB: math.NaN(),
		})
	}
	return samples, nil
}
