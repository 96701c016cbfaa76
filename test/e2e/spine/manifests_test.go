package spine_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

// typed takes a server's address, and what follows the path in each URL.
const typed = `# 订单
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: llm}
spec:
  protocol: OpenAI
  url: %[1]s/v1%[2]s
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: payments}
spec:
  protocol: HTTP
  url: %[1]s/shop%[2]s
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: get-order}
spec: {` + harness.GetOrder + `}
---
apiVersion: holdfast.dev/v1alpha1
kind: AgentTask
metadata: {name: task}
spec:
  prompt: |
    订单 A-1 坏了 🙏
    Look it up.
  model: {providerRef: {name: llm}, name: sim, maxOutputTokens: 1e3}
  limits: {steps: 2.0}
  tools: [{toolRef: {name: get-order}}]
`

var _ = DescribeTable("A manifest that was saved on Windows reaches the servers as it was meant", func(ctx SpecContext, end, query string) {
	w, targets := cluster.NewWorld(), make(chan string, 3)
	model := llm.New(llm.Config{Record: true}, llm.Script(llm.Use("get-order", `{"order":"A-1"}`), llm.Say("好的 👍")))
	address := w.Serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if targets <- r.RequestURI; r.Method == http.MethodGet {
			_, _ = io.WriteString(out, "paid")
		} else {
			model.ServeHTTP(out, r)
		}
	}))
	apply := w.Kubectl(ctx, "apply", "--namespace", w.Namespace, "--filename", "-")
	apply.Stdin = strings.NewReader("\uFEFF" + strings.ReplaceAll(fmt.Sprintf(typed, address, end+query), "\n", "\r\n"))

	harness.Output(apply)

	Expect(w.Task("task").Succeeds().Output).To(Equal("好的 👍"))
	Expect(model.Requests()[0].Prompt()).To(Equal("订单 A-1 坏了 🙏\nLook it up.\n"))
	Expect(targets).To(Receive(Equal("/v1/chat/completions" + query)))
	Expect(targets).To(Receive(Equal("/shop/orders/A-1" + query)))
},
	Entry("with plain URLs", "", ""),
	Entry("with a last slash", "/", ""),
	Entry("with a query", "", "?api-version=2024-10-21"),
	Entry("with both", "/", "?api-version=2024-10-21"),
)
