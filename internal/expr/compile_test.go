package expr_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/expr"
)

var _ = Describe("Compiling", func() {
	DescribeTable("fails with one line and a position", func(source, want string) {
		Expect(expr.CompileFor(source, expr.Bool, "args", "task", "call.key")).Error().To(MatchError(MatchRegexp(`^` + want + `[^\n]*$`)))
	},
		Entry("syntax", "args.a &&\n  )", `2:3: Syntax error`),
		Entry("nothing", "", `1:1: Syntax error`),
		Entry("a variable out of scope", `1 == result`, `1:6: undeclared reference to 'result' \(variables here: args, call.key, task.name`),
		Entry("a misspelt field", `task.runId == ""`, `1:1: undeclared reference.*task.runID`),
		Entry("types", `task.name == 1`, `1:11: found no matching overload`),
		Entry("no condition", `call.key`, `1:1: must give true or false, but gives string`),
		Entry("a broken pattern", `call.key.matches("(")`, `1:18: invalid matches`),
		Entry("length", strings.Repeat(" ", expr.MaxSourceLength)+"true", `1:1: .*limit`),
	)

	It("lets a loop's variable take the name of one out of scope", func() {
		program, err := expr.CompileFor(`args.exists(result, result > 1)`, expr.Bool, "args")
		Expect(err).NotTo(HaveOccurred())
		Expect(program.Bool(withArgs(`[2]`))).To(BeTrue())
	})
})
