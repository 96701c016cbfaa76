package main

import (
	"context"
	"fmt"
	"sync/atomic"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/cluster"
	"holdfast.dev/holdfast/test/bench/internal/sim"
)

// atOnce is how many tasks the usual load keeps running.
const atOnce = 32

// usual is the task that every case starts from.
var usual = sim.Script{Turns: 20, WriteEvery: 10, ResultBytes: 1 << 10}

// Parts of a task's spec, for the objects below.
const (
	useModel  = "model: {providerRef: {name: model}, name: " + sim.Model + "}"
	useTools  = "tools: [{toolRef: {name: " + sim.ReadTool + "}}, {toolRef: {name: " + sim.WriteTool + "}}]"
	usualSpec = useModel + ", " + useTools
	chainSpec = usualSpec + ", fallbackChainRef: {name: chain}"
)

var runs atomic.Int64

// fresh gives a script books of its own, and arguments that no earlier task had.
func fresh(script sim.Script) sim.Script {
	script.Run = int(runs.Add(1))
	return script
}

func modelProvider(name string, simulator sim.URL, protocol v1alpha1.Protocol, mode, more string) cluster.Object {
	return cluster.Object{Kind: "Provider", Name: name, Spec: fmt.Sprintf(
		"protocol: %s, url: %q, stream: %t, auth: {secretKeyRef: {name: key, key: key}}, %s",
		protocol, simulator.Model(mode), mode == sim.Streamed, more)}
}

func usualModel(simulator sim.URL, more string) cluster.Object {
	return modelProvider("model", simulator, v1alpha1.ProtocolOpenAI, sim.Whole, more)
}

// keyed is how the usual write is made safe.
const keyed = "idempotency: {header: " + sim.KeyHeader + "}"

// httpTools takes the rest of the write's spec.
func httpTools(simulator sim.URL, write string) []cluster.Object {
	const tool = "providerRef: {name: tools}, inputSchema: " + sim.InputSchema + ", http: {method: %s, path: /%s}, "
	return []cluster.Object{
		{Kind: "Provider", Name: "tools", Spec: fmt.Sprintf("protocol: HTTP, url: %q", simulator)},
		{Kind: "Tool", Name: sim.ReadTool, Spec: fmt.Sprintf(tool, "GET", sim.ReadTool)},
		{Kind: "Tool", Name: sim.WriteTool, Spec: fmt.Sprintf(tool, "POST", sim.WriteTool) + write},
	}
}

// guardedObjects is usualObjects, with a write that waits for approval.
func guardedObjects(simulator sim.URL) []cluster.Object {
	return append(httpTools(simulator, keyed+", approval: Always"), usualModel(simulator, ""))
}

func usualObjects(simulator sim.URL) []cluster.Object {
	return append(httpTools(simulator, keyed), usualModel(simulator, ""))
}

// withFallback is usualObjects, with more fields for the model's Provider and a second model behind it for chainSpec.
func withFallback(primary, fallback sim.URL, more string) []cluster.Object {
	return append(httpTools(primary, keyed), usualModel(primary, more),
		modelProvider("fallback", fallback, v1alpha1.ProtocolOpenAI, sim.Whole, ""),
		cluster.Object{Kind: "FallbackChain", Name: "chain", Spec: "links: [{model: {providerRef: {name: fallback}, name: " + sim.Model + "}}]"})
}

// tasks makes a namespace with the objects, for tasks with the spec.
func (h *holdfast) tasks(ctx context.Context, spec string, objects []cluster.Object) (*cluster.Tasks, error) {
	namespace, err := h.NewNamespace(ctx, objects...)
	if err != nil {
		return nil, err
	}
	return namespace.Tasks(spec)
}
