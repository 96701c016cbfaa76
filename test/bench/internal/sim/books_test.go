package sim

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
)

func TestSim(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The lean simulator")
}

var _ = It("has tasks in step write at the same turns, and keeps them apart", func() {
	numbers := map[int]bool{}
	for task := range 5 {
		script := Script{Task: task, Turns: 6, WriteEvery: 3}.InStep()
		numbers[script.Task] = true
		var tools []string
		for ; script.Turn < script.Turns; script.Turn++ {
			tools = append(tools, script.nextTool())
		}
		Expect(tools).To(HaveExactElements(ReadTool, ReadTool, WriteTool, ReadTool, ReadTool, WriteTool))
	}
	Expect(numbers).To(HaveLen(5))
})

var _ = Describe("The books", func() {
	script := Script{Run: 1, Task: 1, Turns: 4, WriteEvery: 2, ResultBytes: 1 << 10}

	// play runs the task, calling the tool of each turn that many times. It stops when they run out.
	play := func(ctx context.Context, times ...int) Books {
		simulator := New(nil)
		server := httptest.NewServer(simulator)
		DeferCleanup(server.Close)
		history := script.Prompt()
		for turn := 0; ; turn++ {
			reply := httptest.NewRecorder()
			simulator.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, URL("").Model(Whole)+"/chat/completions", strings.NewReader(history)))
			call := gjson.Get(reply.Body.String(), "choices.0.message.tool_calls.0.function")
			if turn == len(times) {
				break
			}
			var result string
			for range times[turn] {
				var err error
				result, err = simulator.call(call.Get("name").Str, gjson.Get(call.Get("arguments").Str, "cursor").Str)
				Expect(err).NotTo(HaveOccurred())
			}
			Expect(result).To(HaveLen(script.ResultBytes))
			Expect(history).NotTo(ContainSubstring(result[:100]))
			history += result
		}
		books, err := URL(server.URL).CloseBooks(ctx, script.Run)
		Expect(err).NotTo(HaveOccurred())
		return books
	}

	It("prove work that was done once", func(ctx context.Context) {
		books := play(ctx, 1, 1, 1, 1)
		Expect(books).To(And(HaveField("Replies", 5), HaveField("Reads", 2), HaveField("Writes", 2)))
		Expect(books.Prove(script.Due(1))).To(Succeed())
	})

	DescribeTable("refuse", func(ctx context.Context, times []int) {
		Expect(play(ctx, times...).Prove(script.Due(1))).NotTo(Succeed())
	},
		Entry("a task that stopped early", []int{1, 1, 1}),
		Entry("a write that was sent twice", []int{1, 2, 1, 1}),
	)
})
