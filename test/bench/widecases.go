package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/report"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

const kib = 1 << 10

func wideCases() (cases []wideCase) {
	for _, protocol := range []v1alpha1.Protocol{
		v1alpha1.ProtocolOpenAI, v1alpha1.ProtocolOpenAIResponses, v1alpha1.ProtocolAnthropic, v1alpha1.ProtocolGemini,
	} {
		for _, mode := range []string{sim.Whole, sim.Streamed} {
			cases = append(cases, wideCase{fmt.Sprintf("protocol %s, %s", protocol, mode), func(w *survey, ctx context.Context, times int) ([]sample, error) {
				return w.usualWith(ctx, times, append(httpTools(w.simulator, keyed), modelProvider("model", w.simulator, protocol, mode, "")))
			}})
		}
	}
	return append(cases,
		wideCase{"MCP tools", (*survey).mcp},
		wideCase{"large results", (*survey).largeResults},
		wideCase{"long tasks", (*survey).longTasks},
		wideCase{"long tasks in a 32k window", (*survey).longTasksInWindow},
		wideCase{"compaction", (*survey).compaction},
		wideCase{"receipts", (*survey).receipts},
		wideCase{"validation", (*survey).validation},
		wideCase{"agentRef", (*survey).agentRef},
		wideCase{"telemetry", (*survey).telemetry},
		wideCase{"status of a large transcript", (*survey).largeTranscript},
		wideCase{"resuming a journal", (*survey).resume},
		// These come last, since they leave many objects behind.
		wideCase{"plugin, no cluster", (*survey).pluginAlone},
		wideCase{"plugin, a task's course", (*survey).pluginOnCourse},
		wideCase{"plugin, a waiting task", (*survey).pluginOnWaiting},
		wideCase{"plugin, many questions", (*survey).pluginOnQuestions},
		wideCase{"plugin, many providers", (*survey).pluginOnProviders})
}

func withTurns(turns int) sim.Script {
	script := usual
	script.Turns = turns
	return script
}

// endingInWrite is a fresh task whose only write is its last call.
func endingInWrite(turns int) sim.Script {
	script := fresh(withTurns(turns))
	script.WriteEvery = turns
	return script.InStep()
}

// untilApproval is the books of such tasks while that write waits.
func untilApproval(script sim.Script, tasks int) sim.Books {
	return sim.Books{Replies: tasks * script.Turns, Reads: tasks * (script.Turns - 1)}
}

func alone(script sim.Script) load { return load{script: script, atOnce: 1, tasks: 1} }

func (w *survey) timeLoad(ctx context.Context, spec string, objects []cluster.Object, l load) (timing, error) {
	tasks, err := w.roomy(ctx, spec, "", objects)
	if err != nil {
		return timing{}, err
	}
	return w.drive(ctx, w.name, w.subject(tasks), l)
}

func (w *survey) usualWith(ctx context.Context, times int, objects []cluster.Object) ([]sample, error) {
	t, err := w.timeLoad(ctx, usualSpec, objects, w.alike(withTurns(usual.Turns*times), 6, times))
	return []sample{t.byTurn()}, err
}

func (w *survey) mcp(ctx context.Context, times int) ([]sample, error) {
	const tool = "providerRef: {name: tools}, mcp: {name: %s}, "
	return w.usualWith(ctx, times, []cluster.Object{
		usualModel(w.simulator, ""),
		{Kind: "Provider", Name: "tools", Spec: fmt.Sprintf("protocol: MCP, url: %q", w.simulator.MCP())},
		{Kind: "Tool", Name: sim.ReadTool, Spec: fmt.Sprintf(tool, sim.ReadTool) + "effect: Read"},
		{Kind: "Tool", Name: sim.WriteTool, Spec: fmt.Sprintf(tool, sim.WriteTool) + "effect: Write, idempotency: {meta: key}"},
	})
}

func (w *survey) largeResults(ctx context.Context, times int) ([]sample, error) {
	script := usual
	script.ResultBytes = 64 * kib * times
	t, err := w.timeLoad(ctx, usualSpec, usualObjects(w.simulator), w.alike(script, 2, times))
	return []sample{t.sample(fmt.Sprintf("%d KiB", script.ResultBytes/kib), "KiB of result", t.turns*float64(script.ResultBytes/kib))}, err
}

// longTasks ends at 2,000 turns, since ten times as many would send the model 250 GB.
func (w *survey) longTasks(ctx context.Context, times int) ([]sample, error) {
	t, err := w.timeLoad(ctx, usualSpec, usualObjects(w.simulator), w.alike(withTurns(w.scaled(200)*times), 1, times))
	return []sample{t.byTurn()}, err
}

func (w *survey) longTasksInWindow(ctx context.Context, times int) ([]sample, error) {
	const fillsTheWindow = 120
	return w.inWindow(ctx, 32_768, alone(withTurns(max(w.scaled(2000), fillsTheWindow)*times)))
}

func (w *survey) compaction(ctx context.Context, times int) ([]sample, error) {
	return w.inWindow(ctx, 4096, w.alike(withTurns(usual.Turns*times), 6, times))
}

// inWindow gives the model a window of that many tokens, which the load must overflow.
func (w *survey) inWindow(ctx context.Context, tokens int, l load) ([]sample, error) {
	l.script.WriteEvery = 0 // A summary lists every write, and that list cannot be compacted.
	model := usualModel(w.simulator, fmt.Sprintf("models: [{name: %s, contextWindow: %d}]", sim.Model, tokens))
	tasks, err := w.roomy(ctx, usualSpec, "summarizer: {model: {providerRef: {name: model}, name: "+sim.Summarizer+"}}",
		append(httpTools(w.simulator, keyed), model))
	if err != nil {
		return nil, err
	}
	t, err := w.drive(ctx, w.name, w.subject(tasks), l)
	if err == nil && t.books.Summaries == 0 {
		err = errors.New("no history was compacted")
	}
	return []sample{t.byTurn()}, err
}

// receipts makes writes under business keys, and then has other tasks ask for the same ones.
func (w *survey) receipts(ctx context.Context, times int) ([]sample, error) {
	l := w.alike(fresh(withTurns(usual.Turns*times)), 2, times)
	l.script.WriteEvery = 1
	objects := append(httpTools(w.simulator, "idempotency: {header: "+sim.KeyHeader+", key: args.cursor}"), usualModel(w.simulator, ""))
	tasks, err := w.roomy(ctx, usualSpec, "", objects)
	if err != nil {
		return nil, err
	}
	claims, err := w.driveDue(ctx, w.name+" claim", w.subject(tasks), l, l.script.Due)
	if err != nil {
		return nil, err
	}
	replays, err := w.driveDue(ctx, w.name+" replay", w.subject(tasks), l, func(tasks int) sim.Books {
		return sim.Books{Replies: l.script.Due(tasks).Replies}
	})
	claim, replay := claims.byTurn(), replays.byTurn()
	claim.part, replay.part = ": claim", ": replay"
	return []sample{claim, replay}, err
}

func (w *survey) validation(ctx context.Context, times int) ([]sample, error) {
	const output = `, output: {checks: [{expr: "output.items.all(i, i.id >= 0 && size(i.note) > 0)"}],
 schema: {type: object, required: [items], properties: {items: {type: array, items: {
 type: object, required: [id, note], additionalProperties: false,
 properties: {id: {type: integer, minimum: 0}, note: {type: string, pattern: "^[a-z ]+$"}}}}}}}`
	script := sim.Script{AnswerItems: 1000 * times}
	t, err := w.timeLoad(ctx, useModel+output, usualObjects(w.simulator), w.alike(script, 4, times))
	return []sample{t.sample(fmt.Sprintf("%d items", script.AnswerItems), "item", t.tasks*float64(script.AnswerItems))}, err
}

// finishOne measures one task, and returns its outcome too.
func (w *survey) finishOne(ctx context.Context, script sim.Script) (cluster.Outcome, timing, error) {
	tasks, err := w.roomy(ctx, usualSpec, "", usualObjects(w.simulator))
	if err != nil {
		return cluster.Outcome{}, timing{}, err
	}
	kept := &keeper{Tasks: tasks}
	t, err := w.drive(ctx, w.name, w.subject(kept), alone(script))
	return kept.outcome, t, err
}

// keeper is an engine for one task.
type keeper struct {
	*cluster.Tasks
	outcome cluster.Outcome
}

func (k *keeper) Run(ctx context.Context, script sim.Script) (err error) {
	k.outcome, err = k.Finish(ctx, script)
	return err
}

func mebibytes(script sim.Script) float64 {
	return float64(script.Turns*script.ResultBytes) / (kib * kib)
}

func mebibyteSample(c cost, script sim.Script) []sample {
	return []sample{c.sample(report.Number(mebibytes(script))+" MiB", "MiB", mebibytes(script))}
}

func (w *survey) largeTranscript(ctx context.Context, times int) ([]sample, error) {
	script := withTurns(w.scaled(40))
	script.ResultBytes = 128 * kib * times
	outcome, t, err := w.finishOne(ctx, script)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("KiB of status after a transcript of %s MiB", report.Number(mebibytes(script)))
	w.note(figure{name, float64(len(outcome.Status.Raw)) / kib, report.Under(64)})
	return mebibyteSample(t.cost, script), nil
}

// resume has a task wait for the approval of its last call, and times a new operator from that approval to the end.
func (w *survey) resume(ctx context.Context, times int) ([]sample, error) {
	script := endingInWrite(max(w.scaled(40), 2))
	script.ResultBytes = 256 * kib * times
	tasks, err := w.roomy(ctx, usualSpec, "", guardedObjects(w.simulator))
	if err != nil {
		return nil, err
	}
	task, err := tasks.Create(ctx, script)
	if err != nil {
		return nil, err
	}
	asked, err := task.Wait(ctx)
	if err != nil {
		return nil, err
	}
	if err := w.prove(ctx, script, untilApproval(script, 1)); err != nil {
		return nil, err
	}
	if err := w.restart(ctx); err != nil {
		return nil, err
	}
	c, err := w.measure(ctx, w.name, w.operator, func() error {
		if task, err = tasks.Approve(ctx, asked); err == nil {
			_, err = task.Succeed(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	w.note(noted(fmt.Sprintf("seconds to resume and finish a journal of %s MiB", report.Number(mebibytes(script))), c.elapsed.Seconds()))
	return mebibyteSample(c, script), w.prove(ctx, script, sim.Books{Replies: 1, Writes: 1})
}

// agentRef alternates tasks that name an Agent with tasks that spell out the same. The former start only after a live
// read of the Agent, which they share. It has only one size.
func (w *survey) agentRef(ctx context.Context, _ int) ([]sample, error) {
	inline, err := w.tasks(ctx, usualSpec, append(usualObjects(w.simulator), cluster.Object{Kind: "Agent", Name: "clerk", Spec: usualSpec}))
	if err != nil {
		return nil, err
	}
	named, err := inline.Tasks("agentRef: {name: clerk}")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(w.warmUp(ctx, named), w.warmUp(ctx, inline)); err != nil {
		return nil, err
	}
	for _, workers := range []int{1, atOnce} {
		l, rounds := w.timed(usual, workers), make([][2]timing, w.rounds)
		for round := range rounds {
			for place := range 2 {
				i := (place + round) % 2 // Each round, the other goes first.
				name := fmt.Sprintf("%s, %d at once", [...]string{"agentRef", "inline"}[i], l.atOnce)
				if rounds[round][i], err = w.drive(ctx, name, w.subject([...]engine{named, inline}[i]), l); err != nil {
					return nil, err
				}
			}
		}
		name := fmt.Sprintf("ms a task, %d at once, back to back: agentRef", l.atOnce)
		w.note(noted(name, report.Median(rounds, func(pair [2]timing) float64 { return pair[0].msATask() })))
		w.note(noted(name+" over inline", firstOverSecond(rounds, timing.msATask)))
	}
	return nil, nil
}

// firstOverSecond is the median of the rounds' ratios.
func firstOverSecond(rounds [][2]timing, figure func(timing) float64) float64 {
	return report.Median(rounds, func(pair [2]timing) float64 { return figure(pair[0]) / figure(pair[1]) })
}

// telemetry alternates operators that export every span over OTLP with ones that do not. It has only one size.
func (w *survey) telemetry(ctx context.Context, _ int) ([]sample, error) {
	var exported atomic.Int64
	sink := w.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		size, _ := io.Copy(io.Discard, r.Body)
		exported.Add(size)
	}))
	tasks, err := w.tasks(ctx, usualSpec, usualObjects(w.simulator))
	if err != nil {
		return nil, err
	}
	// Tracing goes first, so that the last operator is one without it.
	settings := [2][]string{{"OTEL_EXPORTER_OTLP_ENDPOINT=" + string(sink)}, nil}
	rounds := make([][2]timing, w.rounds)
	for round := range rounds {
		for i, env := range settings {
			if err := errors.Join(w.restart(ctx, env...), w.warmUp(ctx, tasks)); err != nil {
				return nil, err
			}
			name := "telemetry " + [...]string{"on", "off"}[i]
			if rounds[round][i], err = w.drive(ctx, name, w.subject(tasks), w.timed(usual, atOnce)); err != nil {
				return nil, err
			}
		}
	}
	if exported.Load() == 0 {
		return nil, errors.New("no span reached the sink")
	}
	w.note(figure{"turns a second, tracing on over off", firstOverSecond(rounds, timing.turnsASecond), report.Over(0.95)})
	w.note(noted("operator's CPU a turn, tracing on over off", firstOverSecond(rounds, func(t timing) float64 { return t.cpu[cluster.OperatorName] / t.turns })))
	return nil, nil
}
