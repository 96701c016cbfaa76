package expr_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/test/footprint"
)

var _ = Describe("Compiling", func() {
	DescribeTable("fails with one line and a position", func(source, want string) {
		Expect(expr.CompileFor(source, expr.Bool, "args", "task", "call.key")).Error().To(MatchError(MatchRegexp(`^` + want + `[^\n]*$`)))
	},
		Entry("syntax", "args.a &&\n  )", `2:3: Syntax error`),
		Entry("nothing", "", `1:1: Syntax error`),
		Entry("a variable out of scope", `1 == result`, `1:6: undeclared reference to 'result' \(variables here: args, call.key, task.name`),
		Entry("a misspelt field", `task.runId == ""`, `1:5: undeclared reference.*task.runID`),
		Entry("types", `task.name == 1`, `1:11: found no matching overload`),
		Entry("no condition", `call.key`, `1:1: must give true or false, but gives string`),
		Entry("a broken pattern", `call.key.matches("(")`, `1:18: invalid matches`),
		Entry("length", strings.Repeat(" ", expr.MaxSourceLength)+"true", `1:1: .*limit`),
	)

	nest := func(open, core, end string, depth int) string {
		return strings.Repeat(open, depth) + core + strings.Repeat(end, depth)
	}
	DescribeTable("takes little memory for a type that grows at each step", func(source string) {
		Expect(footprint.Allocated(func() { compile(source) })).To(BeNumerically("<", 16<<20))
	},
		Entry("of a loop", "[1]"+strings.Repeat(".map(a,{a:a})", 11)),
		Entry("of a loop with two variables", "{1:1}"+strings.Repeat(".transformMapEntry(k,v,{v:{v:v}})", 11)),
		Entry("of bindings", "cel.bind(a,1,"+nest("cel.bind(a,{a:a},", "a", ")", 12)+")"),
		Entry("of an empty map's uses", "cel.bind(a,1,"+nest("cel.bind(a,cel.bind(m,{},m[a]==a?m:m),", "a", ")", 11)+")"),
		Entry("of an unknown type's uses",
			"cel.bind(a,1,"+nest("cel.bind(a,cel.bind(m,[][0],[args.transformMapEntry(k,v,m),m[a]==a]==[]?m:m),", "a", ")", 11)+")"),
		Entry("of optMap", "optional.of(1)"+strings.Repeat(".optMap(a,{a:a})", 8)),
		Entry("of optFlatMap", "args.?a"+strings.Repeat(".optFlatMap(a,a.?a)", 8)),
		Entry("in lists", "[1]"+strings.Repeat(".map(a,"+nest("[", "a", "]", 20)+")", 8)),
		Entry("in optionals", "optional.of(1)"+strings.Repeat(".optMap(a,"+nest("optional.of(", "a", ")", 20)+")", 8)),
		Entry("in types", "optional.of(1)"+strings.Repeat(".optMap(a,"+nest("type(", "a", ")", 20)+")", 8)),
	)

	It("lets a loop's variable take the name of one out of scope", func() {
		program, err := expr.CompileFor(`args.exists(result, result > 1)`, expr.Bool, "args")
		Expect(err).NotTo(HaveOccurred())
		Expect(program.Bool(withArgs(`[2]`))).To(BeTrue())
	})
})
