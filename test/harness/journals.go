package harness

import (
	"encoding/hex"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"

	. "github.com/onsi/ginkgo/v2"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/llm"
)

// Noise is text that compresses only to half, and differs with the seed.
func Noise(seed, size int) string {
	data := make([]byte, size/2)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return hex.EncodeToString(data)
}

// LongReader provides the model "llm" and a tool "read" whose results have the given size. The model reads so many
// times, and then answers with last. It returns the model and the spec of a task that uses both.
func (w *World) LongReader(reads, size int, last llm.Func) (*llm.Provider, string) {
	GinkgoHelper()
	w.Provide("library", v1alpha1.ProtocolHTTP, http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		_, _ = io.WriteString(out, Noise(page, size))
	}))
	w.Put("Tool", "read", `providerRef: {name: library}, http: {method: GET}, inputSchema: {type: object, properties: {page: {type: integer}}}`)
	model := w.Model("llm", func(r *llm.Request) llm.Answer {
		if r.Turn() < reads {
			return llm.Use("read", fmt.Sprintf(`{"page":%d}`, r.Turn()))
		}
		return last(r)
	}, "stream: false")
	return model, `prompt: Read., model: {providerRef: {name: llm}, name: sim}, tools: [{toolRef: {name: read}}], context: {maxToolResultBytes: 1024}`
}

// ParkWithSegments runs a task until part of its journal is sealed, and suspends it. Resumed, it succeeds with 4 steps.
func (w *World) ParkWithSegments(name string) Task {
	GinkgoHelper()
	release := make(chan struct{})
	_, spec := w.LongReader(3, 40_000, llm.Always(llm.Answer{Text: "Done.", Hold: release}))
	task := w.Run(name, spec)
	task.Until(func(status v1alpha1.AgentTaskStatus) bool {
		return status.Usage != nil && status.Usage.Steps == 3 && status.Checkpoint.Head != ""
	})
	task.Edit("suspend: true")
	task.Parks(v1alpha1.PhaseSuspended)
	close(release)
	return task
}
