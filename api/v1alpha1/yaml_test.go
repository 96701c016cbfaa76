package v1alpha1_test

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// throughKubectl returns what kubectl prints for a spec of the given lines: the object as JSON, or why it was refused.
func throughKubectl(ctx context.Context, kind string, lines ...string) (string, error) {
	cmd := cp.Kubectl(ctx, "create", "--dry-run=server", "--output=json", "--filename=-")
	cmd.Stdin = strings.NewReader("apiVersion: holdfast.dev/v1alpha1\nkind: " + kind +
		"\nmetadata: {name: typed}\nspec:\n  " + strings.Join(lines, "\n  ") + "\n")
	out, err := cmd.CombinedOutput()
	return string(out), err
}

var _ = Describe("YAML as people type it", func() {
	const provider, post, agent = "providerRef: {name: p}", "http: {method: POST}", "agentRef: {name: a}"

	DescribeTable("is refused where YAML would change its meaning",
		func(ctx SpecContext, want, kind string, lines ...string) {
			out, err := throughKubectl(ctx, kind, lines...)
			Expect(err).To(HaveOccurred(), out)
			Expect(out).To(ContainSubstring(want))
		},
		Entry("a negation that is read as a tag", "spec.approvalWhen", "Tool", provider, post, "approvalWhen: !args.small"),
		Entry("a negation that starts a longer expression", "error converting YAML", "Tool", provider, post, "approvalWhen: !args.small || args.rush"),
		Entry("an expression that is read as a map", "spec.request", "Tool", provider, post, `request: {"id": args.id}`),
		Entry("a word that is read as a boolean", "spec.prompt", "AgentTask", agent, "prompt: no"),
		Entry("an id that is read as a number", "spec.decisions[0].id", "AgentTask", agent, "prompt: hi", "decisions: [{id: 1234e56, choice: Deny}]"),
		Entry("a bare key that is dropped", "exactly one of http and mcp", "Tool", provider, "mcp:"),
		Entry("a misspelt field", `unknown field "spec.approve"`, "Tool", provider, post, "approve: Always"),
	)

	It("keeps text, numbers and durations", func(ctx SpecContext) {
		out, err := throughKubectl(ctx, "AgentTask",
			`prompt: "退款 🙏\r\n<b>&"`,
			"input: {order: 9007199254740993}",
			"model: {providerRef: {name: p}, name: gpt-4.1, temperature: 1}",
			"limits: {steps: 20.0, tokens: 1e6, cost: .5, activeTime: 1.5h, deadline: 1h30m}")
		Expect(err).NotTo(HaveOccurred(), out)

		var got v1alpha1.AgentTask
		Expect(json.Unmarshal([]byte(out), &got)).To(Succeed())
		Expect(got.Spec.Prompt).To(Equal("退款 🙏\r\n<b>&"))
		Expect(string(got.Spec.Input.Raw)).To(ContainSubstring("9007199254740993"))
		Expect(got.Spec.Model.Temperature).To(HaveValue(Equal(1.0)))
		Expect(got.Spec.Limits).To(Equal(&v1alpha1.Limits{
			Steps:      new(int32(20)),
			Tokens:     new(int64(1_000_000)),
			Cost:       new(0.5),
			ActiveTime: v1alpha1.NewDuration(90 * time.Minute),
			Deadline:   v1alpha1.NewDuration(90 * time.Minute),
		}))
	})

	It("has no field whose name YAML reads as a boolean", func() {
		for path := range specSchemas() {
			Expect(path).NotTo(MatchRegexp(`(?i)\.(y|n|yes|no|on|off|true|false)$`))
		}
	})
})
