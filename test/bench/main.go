// Bench measures the built operator through a real kube-apiserver and etcd with fsync on, from creating a task to
// seeing it finish. It needs Linux.
//
//	make bench
//	make bench SUITE=race ARGS='-engines=holdfast,dbos -case=reads'
//	make bench ARGS='-duration=10s -rounds=1 -profile=operator,kube-apiserver'
//	make bench SUITE=scale ARGS='-scale=0.1 -case=parked'
//
// Tables go to standard output, and progress to standard error. A missed target shows in its row. The program fails
// only if a case could not be measured, or if the simulator's count of calls is not what the work called for.
//
// The model and the tools are simulated; see internal/sim. Where speed is measured they are a process of their own,
// so that every engine pays the same to reach them. internal/peer says how the other engines are set up.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/internal/pacing"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/controlplane"
)

// home holds the programs that "make bench" builds and installs, and what a run writes. Unlike /tmp, it is sure to be
// on a disk, where fsync has a cost.
var home = filepath.Join(controlplane.Root(), "bin", "bench")

type suite struct {
	name string
	run  func(context.Context, *bench) error
}

var suites = []suite{{"spine", spine}, {"race", race}, {"faults", faults}, {"scale", scale}, {"wide", wide}}

type options struct {
	suite         string
	cases         *regexp.Regexp
	engines       []string
	scale         float64
	rounds        int
	duration      time.Duration
	binary        string
	operatorFlags []string
	operatorEnv   []string
	profile       []string
	plot, keep    bool
}

func parseFlags() options {
	o := options{cases: regexp.MustCompile("")}
	flag.StringVar(&o.suite, "suite", "spine", "spine, race, faults, scale, wide or all.")
	flag.Func("case", "Run only the cases whose names match this `regexp`.", func(value string) (err error) {
		o.cases, err = regexp.Compile("(?i)" + value)
		return err
	})
	listFlag(&o.engines, "engines", "Run only these engines", engineNames())
	flag.Float64Var(&o.scale, "scale", 1, "Multiply the size and length of every load. Targets are set for 1.")
	flag.IntVar(&o.rounds, "rounds", 3, "How often to run a case whose medians are reported.")
	flag.DurationVar(&o.duration, "duration", 1500*time.Millisecond, "How long a timed run keeps starting tasks.")
	flag.StringVar(&o.binary, "operator", filepath.Join(home, "holdfast-operator"), "The operator's binary.")
	flag.Func("operator-flag", "Give the operator this `flag` too. It may be repeated.", func(value string) error {
		o.operatorFlags = append(o.operatorFlags, value)
		return nil
	})
	flag.Func("operator-env", "Set this `NAME=value` for the operator. It may be repeated.", func(value string) error {
		o.operatorEnv = append(o.operatorEnv, value)
		return nil
	})
	listFlag(&o.profile, "profile", "Save CPU profiles of each case in bin/bench/profiles", []string{cluster.OperatorName, cluster.APIServerName})
	flag.BoolVar(&o.plot, "plot", false, "Draw the race in docs/performance.svg.")
	flag.BoolVar(&o.keep, "keep", false, "Keep the logs and data of a run that succeeds.")
	flag.Parse()
	return o
}

func listFlag(list *[]string, name, usage string, choices []string) {
	flag.Func(name, usage+": a `list` from "+strings.Join(choices, ",")+".", func(value string) error {
		*list = strings.Split(value, ",")
		for _, each := range *list {
			if !slices.Contains(choices, each) {
				return fmt.Errorf("%q is none of %s", each, strings.Join(choices, ", "))
			}
		}
		return nil
	})
}

func main() {
	log.SetFlags(log.Ltime)
	ctrllog.SetLogger(logr.Discard())
	var err error
	if filepath.Base(os.Args[0]) == simulatorName {
		err = serveSimulator()
	} else {
		err = run(parseFlags())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(o options) error {
	chosen := slices.DeleteFunc(suites, func(s suite) bool { return o.suite != "all" && o.suite != s.name })
	switch {
	case len(chosen) == 0:
		return fmt.Errorf("there is no suite %q", o.suite)
	case flag.NArg() > 0:
		return fmt.Errorf("%q is not a flag", flag.Arg(0))
	case o.scale <= 0, o.rounds < 1, o.duration <= 0:
		return errors.New("-scale, -rounds and -duration must be positive")
	}
	// The other engines' workers run in this process. They get the same room as the operator.
	defer runtime.KeepAlive(pacing.Start())
	// The servers must be stopped whatever ends the run, a closed pipe included.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	fmt.Printf("%d cores, load average %s at the start, %s, scale %g.\n", runtime.NumCPU(), strings.Fields(string(load))[0], runtime.Version(), o.scale)
	var failures []error
	matched := false
	for _, s := range chosen {
		began := time.Now()
		switch err := runSuite(ctx, o, s); {
		case errors.Is(err, errNoCase):
			continue
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
		matched = true
		log.Printf("%s took %s", s.name, time.Since(began).Round(time.Second))
	}
	if !matched {
		return errNoCase
	}
	return errors.Join(failures...)
}
