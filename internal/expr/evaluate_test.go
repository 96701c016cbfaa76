package expr_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/schema"
)

func compile(source string) *expr.Program {
	GinkgoHelper()
	program, err := expr.Compile(source)
	Expect(err).NotTo(HaveOccurred())
	return program
}

func withArgs(doc string) expr.Scope {
	return expr.Scope{Args: expr.Parse(doc, nil)}
}

var _ = Describe("Evaluation", func() {
	scope := expr.Scope{
		Args:       expr.Parse(`{"order":"o1","cents":1e3,"rate":0.5,"none":null,"tags":["b","a","b"]}`, nil),
		Result:     expr.Parse(`{"data":[{"ref":"other"},{"ref":"k1","id":7}]}`, nil),
		Output:     expr.Parse("plain text", nil),
		Escalation: expr.Parse("", nil),
		StatusCode: 201, Key: "k1", Prompt: "a refund, please",
		Task: expr.Task{Name: "t", Namespace: "ns", RunID: "r"},
	}

	DescribeTable("gives canonical JSON", func(source, want string) {
		Expect(compile(source).JSON(scope)).To(BeEquivalentTo(want))
	},
		Entry(nil, `{"order": args.order, "amount": args.cents + 1, "ref": call.key}`, `{"amount":1001,"order":"o1","ref":"k1"}`),
		Entry(nil, `result.data.filter(r, r.ref == call.key)[0]`, `{"id":7,"ref":"k1"}`),
		Entry(nil, `[task.name, task.namespace, task.runID, task.input, statusCode, output, escalation]`, `["t","ns","r",{},201,"plain text",""]`),
		Entry(nil, `[has(task.input.x), task.input.?x.orValue(1), args.?gone, args.none]`, `[false,1,null,null]`),
		Entry(nil, `[args.cents > 999.5, args.rate < 1, args.cents == 1000.0, 1 < 1.5, "a" in args.tags]`, `[true,true,true,true,true]`),
		Entry(nil, `args.map(k, k)`, `["cents","none","order","rate","tags"]`),
		Entry(nil, `{"z": 1, "a": 2, "m": 3, "q": 4, 7: 5, 2: 6}.map(k, k)`, `[2,7,"a","m","q","z"]`),
		Entry(nil, `args.transformMap(k, v, 1).transformList(k, v, k)`, `["cents","none","order","rate","tags"]`),
		Entry(nil, `json.encode({"z": 9007199254740993, "a": [args.order]})`, `"{\"a\":[\"o1\"],\"z\":9007199254740993}"`),
		Entry(nil, `args.transformList(k, v, k)`, `["cents","none","order","rate","tags"]`),
		Entry(nil, `[args.tags.sort().join("<").upperAscii(), args.tags.distinct()]`, `["A<B<B",["b","a"]]`),
		Entry(nil, `[args.tags.join(), "aaa".replace("a", "b", 2), prompt.replace("a ", ""), "%d¢".format([args.cents])]`, `["bab","bba","refund, please","1000¢"]`),
		Entry(nil, `[math.greatest(args.cents, 2), sets.contains(args.tags, ["a"]), 0.1 + 0.2, 2.0, []]`, `[1000,true,0.30000000000000004,2,[]]`),
		Entry(nil, `[{?"a": args.?gone, ?"b": args.?order}, [?args.?gone], {}, type(prompt) == string]`, `[{"b":"o1"},[],{},true]`),
		Entry(nil, `[[2, 1].map(n, n * 2).sort(), {"a": 1}.transformMap(k, v, v + 1), args.?cents.optMap(n, n + 1)]`, `[[2,4],{"a":2},1001]`),
		Entry(nil, `[args.?gone.optMap(a, 1), args.?cents.optFlatMap(a, args.?rate.optMap(b, [a, b])).orValue(0)]`, `[null,[1000,0.5]]`),
		Entry(nil, `[b"hi", duration("90s"), timestamp("2026-01-02T03:04:05Z")]`, `["aGk=","90s","2026-01-02T03:04:05Z"]`),
	)

	DescribeTable("fails rather than guess", func(source, why string) {
		Expect(compile(source).JSON(withArgs(`{"n":123456789012345678901234567890}`))).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry(nil, `result.ok`, "result has no value"),
		Entry(nil, `"" == call.key`, "call.key has no value"),
		Entry(nil, `double("NaN") > 100.0`, "NaN cannot be ordered"),
		Entry(nil, `100 <= dyn(0.0 / 0.0)`, "NaN cannot be ordered"),
		Entry(nil, `args.gone`, "no such key: gone"),
		Entry(nil, `args.n > 5`, "no such overload"),
		Entry(nil, `5 < args.n`, "no such overload"),
		Entry(nil, `1.0 / 0.0`, "cannot hold"),
		Entry(nil, `{1: 2}`, "are strings"),
	)

	It("passes whole numbers on without loss", func() {
		doc := `[9007199254740993,-9223372036854775808,18446744073709551615,123456789012345678901234567890,1e300,1e399]`
		Expect(compile(`args`).JSON(withArgs(doc))).To(BeEquivalentTo(doc))
		Expect(compile(`args[0] - 1`).Text(withArgs(doc))).To(Equal("9007199254740992"))
	})

	It("makes a whole number a double where the schema says number", func() {
		s, err := schema.Compile([]byte(`{"$defs":{"n":{"type":["number","null"]}},"additionalProperties":{"type":"number"},
			"properties":{"count":{"type":"integer"},"prices":{"items":{"$ref":"#/$defs/n"}}}}`))
		Expect(err).NotTo(HaveOccurred())
		args := expr.Parse(`{"count":3,"prices":[3],"other":3,"id":9007199254740993}`, s)
		Expect(compile(`[args.count / 2, args.prices[0] / 2.0, args.other * 0.5, args.id]`).JSON(expr.Scope{Args: args})).
			To(BeEquivalentTo(`[1,1.5,1.5,9007199254740993]`))
	})

	It("gives text, and never null", func() {
		Expect(compile(`args.order`).Text(scope)).To(Equal("o1"))
		Expect(compile(`[args.order, args.cents]`).Text(scope)).To(Equal(`["o1",1000]`))
		Expect(compile(`args.none`).Text(scope)).Error().To(MatchError(ContainSubstring("null")))
		Expect(compile(`args.?gone`).Text(scope)).Error().To(MatchError(ContainSubstring("null")))
	})

	It("takes only a boolean for a condition", func() {
		Expect(compile(`prompt.contains("refund")`).Bool(scope)).To(BeTrue())
		Expect(compile(`args.order`).Bool(scope)).Error().To(MatchError(ContainSubstring("gave string")))
	})

	It("decodes only what it uses", func() {
		ambiguous := withArgs(`{"ok":false,"ok":true}`)
		Expect(compile(`statusCode == 0`).Bool(ambiguous)).To(BeTrue())
		Expect(compile(`args.ok`).Bool(ambiguous)).Error().To(MatchError(ContainSubstring("appears twice")))
	})

	It("searches a long result", func() {
		Expect(compile(`args.exists(r, r.ref == "k")`).Bool(withArgs("[" + strings.Repeat(`{"ref":"x"},`, 5000) + `{"ref":"k"}]`))).To(BeTrue())
	})

	nested := "[args]" + strings.Repeat(".map(a, [a, a])", 50)
	DescribeTable("stops at its limits", func(source, why string) {
		Expect(compile(source).JSON(withArgs(`"` + strings.Repeat("x", 1<<20) + `"`))).Error().To(MatchError(ContainSubstring(why)))
	},
		Entry("cost", `lists.range(1000).map(i, args.lowerAscii())`, "costs more"),
		Entry("a text that doubles", "[args]"+strings.Repeat(".map(a, a + a)", 6)+".size()", "costs more"),
		Entry("a value that repeats itself", nested, "larger than"),
		Entry("comparing one", nested+" == "+nested, "larger than"),
		Entry("formatting one", `"%s".format([`+nested+`])`, "larger than"),
		Entry("replace", `args.replace("x", args)`, "larger than"),
		Entry("join", `lists.range(1000).map(i, "").join(args)`, "larger than"),
		Entry("pairs", `lists.range(50000).distinct()`, "at most"),
	)
})

func BenchmarkCondition(b *testing.B) {
	program, err := expr.Compile(`args.cents > 10000`)
	if err != nil {
		b.Fatal(err)
	}
	scope := withArgs(`{"order": "ord_12345", "cents": 1999}`)
	for b.Loop() {
		_, _ = program.Bool(scope)
	}
}
