package crashes_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/sim/llm"
)

// memoryCapKiB leaves room for the race detector. Every server here would go on for ever, so a missing limit passes it.
const memoryCapKiB = 1536 << 10

// endless answers with a start, and then with one piece over and over until the client leaves.
func endless(contentType, start, piece string, compressed bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		var out io.Writer = w
		if compressed {
			w.Header().Set("Content-Encoding", "gzip")
			out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
		}
		for _, err := io.WriteString(out, start); err == nil; {
			_, err = io.WriteString(out, piece)
		}
	})
}

var _ = Describe("Input past a limit", func() {
	It("is refused with its cause, in bounded memory", func() {
		process, filler := cluster.StartProcess("--lease-duration=30s"), strings.Repeat("a", 32<<10)

		By("a model's reply, plain, compressed and streamed")
		const reply = `{"choices":[{"message":{"content":"`
		for _, each := range []struct {
			server http.Handler
			stream bool
		}{
			{endless("application/json", reply, filler, false), false},
			{endless("application/json", reply, filler, true), false},
			{endless("text/event-stream", "", `data: {"choices":[{"delta":{"content":"`+filler+"\"}}]}\n\n", false), true},
			{endless("text/event-stream", "", ": "+filler+"\n\n", false), true},
		} {
			w := cluster.NewWorld()
			w.Put("RetryPolicy", "once", `rules: [{faults: [MalformedOutput], action: Fail}]`)
			w.Provide("llm", v1alpha1.ProtocolOpenAI, each.server, fmt.Sprint("retryPolicyRef: {name: once}, stream: ", each.stream))
			Expect(w.Run("task", ask).Fails("MalformedOutput").Message).To(MatchRegexp(`\d+ (MiB|bytes)`))
		}

		By("a tool's result, a call's arguments, and the calls of a turn")
		w := cluster.NewWorld()
		w.Provide("flood", v1alpha1.ProtocolHTTP, endless("text/plain", "", filler, true))
		w.Put("Tool", "read", `providerRef: {name: flood}, http: {method: GET}, inputSchema: {type: object, additionalProperties: true}`)
		w.Model("llm", llm.Sequence(
			llm.Use("read", `{}`),
			llm.Use("read", `{"a":"`+strings.Repeat(filler, 33)+`"}`),
			llm.Use("read", `{"a":`+strings.Repeat("[", 5000)+strings.Repeat("]", 5000)+`}`),
			llm.Answer{Calls: slices.Repeat([]llm.Call{{Name: "read", Arguments: `{}`}}, 129)},
			llm.Say("Done."),
		), "stream: false")
		task := w.Run("task", ask+`, tools: [{toolRef: {name: read}}]`)
		Expect(task.Succeeds().LastFault.Message).To(ContainSubstring("at most 128"))
		Expect(task.Facts[*journal.Returned]()).To(HaveExactElements(
			HaveField("Body", ContainSubstring("over the limit of 8 MiB")),
			HaveField("Note", ContainSubstring("over the limit of 1048576 bytes")),
			HaveField("Note", ContainSubstring("100"))))

		if usage, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Command.Process.Pid)); err == nil { // Only Linux has it.
			peak := regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(usage)[1]
			GinkgoWriter.Printf("The operator's peak memory was %s KiB.\n", peak)
			Expect(strconv.Atoi(string(peak))).To(BeNumerically("<", memoryCapKiB))
		}
	})
})
