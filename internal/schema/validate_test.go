package schema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/schema"
	"holdfast.dev/holdfast/test/footprint"
)

func compile(raw string) *schema.Schema {
	GinkgoHelper()
	s, err := schema.Compile([]byte(raw))
	Expect(err).NotTo(HaveOccurred())
	return s
}

func problems(s *schema.Schema, doc string) []string {
	var lines []string
	for _, problem := range s.Validate([]byte(doc)) {
		lines = append(lines, problem.String())
	}
	return lines
}

var _ = Describe("Validate", func() {
	DescribeTable("says where and what", func(raw, doc string, want ...string) {
		Expect(problems(compile(raw), doc)).To(HaveExactElements(want))
	},
		Entry("valid", `{"type":"integer"}`, `1.0`),
		Entry("broken JSON", `true`, `{"a":}`, "$: invalid JSON at byte 6: invalid character '}' looking for beginning of value"),
		Entry("in order", `{"required":["z","a"],"properties":{"m":{"type":"integer"}},"additionalProperties":false}`, `{"m":"1","x y":1}`,
			"$.a: is required but missing", "$.m: expected integer, got string", "$.z: is required but missing",
			`$["x y"]: is not a known property; remove it`),
		Entry("indexes and keys", `{"items":{"additionalProperties":{"enum":["a",1]}}}`, `[{},{"0":"b"}]`,
			`$[1]["0"]: got "b", but must be one of ["a",1]`),
		Entry("exact bounds", `{"maximum":9007199254740992}`, `9007199254740993`, "$: must be at most 9007199254740992, got 9007199254740993"),
		Entry("exact multiples", `{"multipleOf":0.01}`, `19.99`),
		Entry("characters", `{"minLength":3}`, `"中文"`, "$: must have at least 3 characters, has 2"),
		Entry("alternatives", `{"anyOf":[{"type":"null"},{"required":["id"]}]}`, `{}`,
			"$: fits none of the allowed forms; fix one of: (1) $: expected null, got object (2) $.id: is required but missing"),
		Entry("references", `{"$defs":{"n":{"minimum":0.5}},"prefixItems":[{"$ref":"#/$defs/n"}]}`, `[0]`, "$[0]: must be at least 0.5, got 0"),
		Entry("draft 7's formats beside a reference",
			`{"$schema":"http://json-schema.org/draft-07/schema#","definitions":{"d":{"format":"date"}},"items":{"$ref":"#/definitions/d"}}`,
			`["soon"]`, `$[0]: got "soon", but must be a valid date`),
		Entry("lookahead", `{"items":{"pattern":"^(?!\\.)[a-z.]+$"}}`, `["a.b",".a"]`, `$[1]: got ".a", but must match the pattern ^(?!\.)[a-z.]+$`),
	)

	It("bounds the number of problems", func() {
		found := problems(compile(`{"items":{"type":"string"}}`), "["+strings.Repeat("1,", 99)+"1]")
		Expect(found).To(HaveLen(schema.MaxProblems))
		Expect(found[schema.MaxProblems-1]).To(Equal("$: has 81 more problems"))
	})

	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	names := make([]string, 2000)
	for i := range names {
		names[i] = fmt.Sprintf(`"n%d"`, i)
	}
	manyNames := "[" + strings.Join(names, ",") + "]"

	DescribeTable("counts subschemas without references too", func(raw, item string) {
		s := compile(raw)
		Expect(problems(s, list(item, 300))).To(HaveExactElements(ContainSubstring("too much work")))
		Expect(problems(s, list(item, 3))).NotTo(ContainElement(ContainSubstring("too much work")))
	},
		Entry("for each item", `{"items":{"anyOf":`+list(`{"type":"null"}`, 500)+`}}`, "1"),
		Entry("for each pass over a list", `{"allOf":`+list(`{"items":false}`, 500)+`}`, "1"),
		Entry("and required names", `{"items":{"required":`+manyNames+`}}`, "{}"),
	)

	long := `"` + strings.Repeat("k", 32<<10) + `"`
	DescribeTable("does not spell out anew for each problem", func(raw, doc string) {
		s := compile(raw)
		Expect(footprint.Allocated(func() { Expect(problems(s, doc)).NotTo(BeEmpty()) })).To(BeNumerically("<", 16<<20))
	},
		Entry("a long key", `{"additionalProperties":{"items":false}}`, `{`+long+`:`+list("1", 500)+`}`),
		Entry("a long path", `{"additionalProperties":{"$ref":"#"},"items":false}`,
			strings.Repeat(`{"`+strings.Repeat("k", 80)+`":`, 90)+list("1", 500)+strings.Repeat("}", 90)),
		Entry("a long value", `{"allOf":`+list(`{"const":1}`, 500)+`}`, `{"a":[`+long+`]}`),
		Entry("a long enum", `{"items":{"enum":`+manyNames+`}}`, list("1", 500)),
	)

	It("looks a value up in a long enum", func() {
		numbers := make([]string, 2000)
		for i := range numbers {
			numbers[i] = strconv.Itoa(i)
		}
		s := compile(`{"items":{"enum":[` + strings.Join(numbers, ",") + `]}}`)
		Expect(footprint.Allocated(func() { Expect(problems(s, list("1999", 500))).To(BeEmpty()) })).To(BeNumerically("<", 1<<20))
	})

	DescribeTable("compares a value with an enum by what it means", func(doc string, found int) {
		s := compile(`{"enum":[10, 0.5, "1", null, false, [1, []], {"a": 1, "b": "é"}]}`)
		Expect(problems(s, doc)).To(HaveLen(found))
	},
		Entry(nil, `1e1`, 0), Entry(nil, `0.50`, 0), Entry(nil, `null`, 0), Entry(nil, `[1.0,[]]`, 0),
		Entry(nil, `{"b":"\u00e9","a":1}`, 0),
		Entry(nil, `1`, 1), Entry(nil, `"10"`, 1), Entry(nil, `"null"`, 1), Entry(nil, `0`, 1),
		Entry(nil, `[1,[],2]`, 1), Entry(nil, `{"a":1,"b":"é","c":0}`, 1), Entry(nil, `{"a":1}`, 1),
	)

	It("quotes a short value in full", func() {
		Expect(problems(compile(`{"const":[]}`), `{"b":[1,",",{}],"a":null}`)).To(HaveExactElements(`$: got {"a":null,"b":[1,",",{}]}, but must be []`))
	})

	Describe("gives up on exponential work", func() {
		tooMuch := HaveExactElements(ContainSubstring("too much work"))
		doubling := `"d60":{"type":"integer"}`
		for i := range 60 {
			doubling += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
		}

		It("in references", func() {
			Expect(problems(compile(`{"$ref":"#/$defs/d0","$defs":{`+doubling+`}}`), `1`)).To(tooMuch)
		})
		It("behind a dynamic reference", func() {
			s := compile(`{"$ref":"inner","$defs":{"inner":{"$id":"inner","$dynamicRef":"#x","$defs":{"x":{"$dynamicAnchor":"x"}}},
				"outer":{"$dynamicAnchor":"x","$ref":"#/$defs/d0"},` + doubling + `}}`)
			Expect(problems(s, `1`)).To(tooMuch)
		})
		It("in a deep document, and still checks the next", func() {
			s := compile(`{"allOf":[{"items":{"$ref":"#"}},{"items":{"$ref":"#"}}]}`)
			Expect(problems(s, strings.Repeat("[", 80)+strings.Repeat("]", 80))).To(tooMuch)
			Expect(problems(s, `[[[]]]`)).To(BeEmpty())
		})
		It("in a pattern", func() {
			Expect(problems(compile(`{"not":{"pattern":"^(?=a)(a|aa|a?a)+\\1$"}}`), `"`+strings.Repeat("a", 200)+`!"`)).To(tooMuch)
		})
	})
})

var _ = Describe("Compile", func() {
	DescribeTable("explains", func(raw, why string) {
		Expect(schema.Compile([]byte(raw))).Error().To(MatchError(And(ContainSubstring(why), Not(ContainSubstring("\n")), Not(ContainSubstring("holdfast:")))))
	},
		Entry("a wrong type", `{"properties":{"a":{"type":"int"}}}`, "$.properties.a.type"),
		Entry("a dangling reference", `{"$ref":"#/$defs/gone"}`, "#/$defs/gone"),
		Entry("a relative reference", `{"$ref":"other.json"}`, `"other.json"`),
		Entry("a broken pattern", `{"pattern":"("}`, "$.pattern"),
		Entry("size", `{"title":"`+strings.Repeat("x", schema.MaxBytes)+`"}`, "the limit is"),
		Entry("parts", `{"allOf":[`+strings.Repeat("{},", schema.MaxObjects)+`{}]}`, "parts"),
		Entry("depth", strings.Repeat(`{"not":`, schema.MaxDepth)+"{}"+strings.Repeat("}", schema.MaxDepth), "deeper"),
	)

	It("loads no URL and no file", func() {
		var hits atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { hits.Add(1) }))
		DeferCleanup(server.Close)
		file := filepath.Join(GinkgoT().TempDir(), "schema.json")
		Expect(os.WriteFile(file, []byte("{}"), 0o600)).To(Succeed())

		for _, keyword := range []string{"$ref", "$dynamicRef", "$schema"} {
			for _, address := range []string{server.URL, "file://" + file} {
				Expect(schema.Compile(fmt.Appendf(nil, `{%q:%q}`, keyword, address))).Error().To(MatchError(ContainSubstring("never loaded")))
			}
		}
		Expect(hits.Load()).To(BeZero())
	})
})

func BenchmarkValidate(b *testing.B) {
	s, err := schema.CompileArguments([]byte(`{"properties":{"order":{"type":"string"},"cents":{"type":"integer"}},"required":["order"]}`))
	if err != nil {
		b.Fatal(err)
	}
	doc := []byte(`{"order": "ord_12345", "cents": 1999}`)
	for b.Loop() {
		s.Validate(doc)
	}
}
