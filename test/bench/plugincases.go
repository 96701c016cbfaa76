package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

func phaseOf(task string, phase v1alpha1.Phase) state {
	return state{"agenttasks/" + task, "status.phase", string(phase)}
}

// pluginAlone times version, which has no size. Every other verb pays as much to start.
func (w *survey) pluginAlone(ctx context.Context, _ int) ([]sample, error) {
	empty, err := w.NewNamespace(ctx)
	if err != nil {
		return nil, err
	}
	ran, err := w.runVerb(ctx, empty, verb{line: "version", prints: "journal format"})
	if err != nil {
		return nil, err
	}
	w.note(figure{"seconds for kubectl holdfast version", ran.elapsed.Seconds(), aboutASecond})
	w.note(noted("CPU ms for kubectl holdfast version", 1000*ran.cpu.Seconds()))
	return nil, nil
}

// pluginOnCourse runs a long task, reads it, and goes on from it for one reply.
func (w *survey) pluginOnCourse(ctx context.Context, times int) ([]sample, error) {
	script, sequel := fresh(withTurns(w.scaled(20)*usual.WriteEvery*times)), fresh(sim.Script{})
	in, err := w.NewNamespace(ctx, append(usualObjects(w.simulator), cluster.Object{Kind: "Agent", Name: "clerk", Spec: usualSpec + manySteps})...)
	if err != nil {
		return nil, err
	}
	samples, err := w.timeVerbs(ctx, in, script.Turns, "turn",
		verb{line: "run --agent=clerk --name=long", prompt: script.Prompt(), prints: sim.Answer, follows: true},
		verb{line: "describe long", prints: fmt.Sprintf(" %d Applied", script.Writes())},
		verb{line: "logs long", prints: "→ ", times: script.Turns},
		verb{line: "effects long", prints: "Applied", times: script.Writes()},
		verb{line: "result long", prints: sim.Answer},
		verb{line: "retry long --prompt", prompt: sequel.Prompt(), prints: sim.Answer, follows: true})
	if err != nil {
		return nil, err
	}
	return samples, errors.Join(w.prove(ctx, script, script.Due(1)), w.prove(ctx, sequel, sequel.Due(1)))
}

// asking starts tasks whose last call needs approval, and returns their names once all have asked for it.
func (w *survey) asking(ctx context.Context, script sim.Script, count int) (*cluster.Namespace, []string, error) {
	tasks, err := w.roomy(ctx, usualSpec, "", guardedObjects(w.simulator))
	if err != nil {
		return nil, nil, err
	}
	names := make([]string, count)
	_, err = load{script: script, atOnce: atOnce, tasks: count}.each(ctx, func(ctx context.Context, script sim.Script) error {
		task, err := tasks.Create(ctx, script.InStep())
		if err != nil {
			return err
		}
		names[script.Task-1] = task.Name
		_, err = task.Wait(ctx)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return tasks.Namespace, names, w.prove(ctx, script, untilApproval(script, count))
}

// pluginOnWaiting answers and steers tasks that have long journals.
func (w *survey) pluginOnWaiting(ctx context.Context, times int) ([]sample, error) {
	script := endingInWrite(w.scaled(200) * times)
	in, names, err := w.asking(ctx, script, 3)
	if err != nil {
		return nil, err
	}
	approved, resolved, denied := names[0], names[1], names[2]
	samples, err := w.timeVerbs(ctx, in, script.Turns, "turn",
		verb{line: "approve " + approved, prints: "Approve recorded", leadsTo: phaseOf(approved, v1alpha1.PhaseSucceeded)},
		verb{line: "resolve " + resolved + " Approve", prints: "Approve recorded", leadsTo: phaseOf(resolved, v1alpha1.PhaseSucceeded)},
		verb{line: "suspend " + denied, prints: "being suspended", leadsTo: phaseOf(denied, v1alpha1.PhaseSuspended)},
		verb{line: "resume " + denied, prints: "is resumed", leadsTo: phaseOf(denied, v1alpha1.PhaseNeedsDecision)},
		// The simulated model answers a refusal with the same call, so the task goes on to ask again.
		verb{line: "deny " + denied, prints: "Deny recorded", leadsTo: state{"agenttasks/" + denied, "status.usage.steps", strconv.Itoa(script.Turns + 1)}},
		verb{line: "cancel " + denied, prints: "being cancelled", leadsTo: phaseOf(denied, v1alpha1.PhaseCancelled)})
	if err != nil {
		return nil, err
	}
	return samples, w.prove(ctx, script, sim.Books{Replies: 3, Writes: 2})
}

func (w *survey) pluginOnQuestions(ctx context.Context, times int) ([]sample, error) {
	count := w.scaled(100) * times
	in, _, err := w.asking(ctx, endingInWrite(1), count)
	if err != nil {
		return nil, err
	}
	return w.timeVerbs(ctx, in, count, "task", verb{line: "inbox", prints: sim.WriteTool + " {", times: count})
}

func (w *survey) pluginOnProviders(ctx context.Context, times int) ([]sample, error) {
	providers := make([]cluster.Object, w.scaled(20)*times)
	for i := range providers {
		providers[i] = modelProvider(fmt.Sprint("model-", i), w.simulator, v1alpha1.ProtocolOpenAI, sim.Whole, "")
	}
	in, err := w.NewNamespace(ctx, providers...)
	if err != nil {
		return nil, err
	}
	const breakers = "providerhealths"
	if err := in.Await(ctx, breakers, "items.#", strconv.Itoa(len(providers))); err != nil {
		return nil, err
	}
	firstHas := func(condition string) state {
		return state{breakers, "items.#(" + condition + ").spec.providerRef.name", "model-0"}
	}
	return w.timeVerbs(ctx, in, len(providers), "provider",
		verb{line: "health", prints: "model-", times: len(providers)},
		verb{line: "drain model-0", prints: "drained", leadsTo: firstHas(`spec.override.mode=="Drain"`)},
		verb{line: "drill model-0", prints: "calls fail", leadsTo: firstHas("spec.drill.percent==100")})
}
