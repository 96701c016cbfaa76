package schema_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/schema"
)

func arguments(raw string) *schema.Schema {
	GinkgoHelper()
	s, err := schema.CompileArguments([]byte(raw))
	Expect(err).NotTo(HaveOccurred())
	return s
}

var _ = Describe("Arguments", func() {
	DescribeTable("are refused unless declared", func(raw string) {
		Expect(problems(arguments(raw), `{"a":1}`)).To(BeEmpty())
		Expect(problems(arguments(raw), `{"a":1,"b":2}`)).To(HaveExactElements(
			"$: takes only these arguments: a", "$.b: is not a known property; remove it"))
	},
		Entry("directly", `{"type":"object","properties":{"a":{}}}`),
		Entry("in a closed schema", `{"properties":{"a":{}},"additionalProperties":false}`),
		Entry("as required", `{"required":["a"]}`),
		Entry("in allOf", `{"allOf":[{"properties":{"a":{}}}]}`),
		Entry("in oneOf", `{"oneOf":[{"properties":{"a":{}}},false]}`),
		Entry("by reference in draft 7", `{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/x","definitions":{"x":{"properties":{"a":{}}}}}`),
	)

	DescribeTable("are allowed by", func(raw string) {
		Expect(problems(arguments(raw), `{"b":2}`)).To(BeEmpty())
	},
		Entry("additionalProperties", `{"additionalProperties":true}`),
		Entry("a schema for the rest", `{"allOf":[{"additionalProperties":{"type":"integer"}}]}`),
		Entry("a pattern", `{"patternProperties":{"^b":{}}}`),
	)

	It("are none without a schema", func() {
		for _, raw := range []string{"", "{}", "null"} {
			Expect(problems(arguments(raw), `{}`)).To(BeEmpty())
			Expect(problems(arguments(raw), `{"a":1}`)).To(ContainElement("$: takes no arguments"))
		}
	})

	It("are an object", func() {
		Expect(schema.CompileArguments([]byte(`{"type":"array"}`))).Error().To(MatchError(ContainSubstring(`"type": "object"`)))
		Expect(schema.CompileArguments([]byte(`true`))).Error().To(HaveOccurred())
		Expect(problems(arguments(`{"required":["a"]}`), `[]`)).To(HaveExactElements("$: expected object, got array"))
	})

	It("can hide one, wherever the top level declares it", func() {
		Expect(schema.Without([]byte(`{"$ref":"#/$defs/a~1b","required":["key"],"allOf":[{"properties":{"key":{},"n":{"required":["key"]}}}],
			"$defs":{"a/b":{"$ref":"#/$defs/a~1b","required":["key","n"]}}}`), "key")).To(MatchJSON(
			`{"$ref":"#/$defs/a~1b","allOf":[{"properties":{"n":{"required":["key"]}}}],"$defs":{"a/b":{"$ref":"#/$defs/a~1b","required":["n"]}}}`))
	})
})
