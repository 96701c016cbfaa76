package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/utils/lru"
)

const (
	cachedSchemas        = 1024
	maxCachedSchemaBytes = 64 << 10
)

// Cached remembers the results of a pure function of a schema, since the same schemas are sent on every turn.
func Cached[T any](rewrite func(schema gjson.Result) T) func(schema []byte) T {
	cache := lru.New(cachedSchemas)
	return func(schema []byte) T {
		key := string(schema)
		if result, ok := cache.Get(key); ok {
			return result.(T)
		}
		result := rewrite(gjson.Parse(key))
		if len(key) <= maxCachedSchemaBytes {
			cache.Add(key, result)
		}
		return result
	}
}

// ToolSchema fits a tool's schema to what OpenAI and Anthropic demand of its root: an object with properties and no
// combinator. What is removed goes into the description, where the model still sees it.
var ToolSchema = Cached(func(schema gjson.Result) string {
	schema = gjson.Parse(withItems(schema))
	var root, removed Object
	root.Raw("type", `"object"`)
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "not", "enum"} {
		if value := schema.Get(keyword); value.Exists() {
			root.Reserve(keyword)
			removed.Raw(keyword, value.Raw)
		}
	}
	if !removed.IsEmpty() {
		root.Text("description", strings.TrimSpace(schema.Get("description").Str+" Must also satisfy: "+removed.JSON()))
	}
	root.Merge(schema)
	root.Raw("properties", "{}")
	return root.JSON()
})

// withItems gives every array its items, without which OpenAI refuses the whole request.
func withItems(schema gjson.Result) string {
	if !schema.IsObject() || !strings.Contains(schema.Raw, `"array"`) {
		return schema.Raw
	}
	var out Object
	for key, value := range schema.ForEach {
		out.Raw(key.Str, Subschemas(key.Str, value, withItems))
	}
	if slices.ContainsFunc(schema.Get("type").Array(), func(name gjson.Result) bool { return name.Str == "array" }) {
		out.Raw("items", "{}")
	}
	return out.JSON()
}

// Subschemas returns the value of a keyword, with the schemas in it rewritten.
func Subschemas(keyword string, value gjson.Result, rewrite func(schema gjson.Result) string) string {
	switch keyword {
	case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not":
		if !value.IsArray() {
			return rewrite(value)
		}
		return string(AppendList(nil, value.Array(), func(dst []byte, item gjson.Result) []byte { return Append(dst, rewrite(item)) }))
	case "properties", "$defs", "definitions":
		var named Object
		for name, member := range value.ForEach {
			named.Raw(name.Str, rewrite(member))
		}
		return named.JSON()
	}
	return value.Raw
}

// Every vendor's constrained decoding takes a schema within these limits.
const (
	maxOutputDepth      = 5
	maxOutputProperties = 100
	maxOutputOptional   = 24
	maxOutputUnions     = 16
	maxOutputBytes      = 15000
)

// Constraint is an output schema in the subset that vendors can enforce.
type Constraint struct {
	// Schema is empty if the subset cannot express the shape of the original.
	Schema string
	// HasOptional says that some property is not required.
	HasOptional bool
}

// OutputConstraint closes a schema's objects and drops the keywords that only restrict values. The answer is still
// validated against the original.
var OutputConstraint = Cached(func(schema gjson.Result) Constraint {
	var n narrowing
	narrowed := n.schema(schema, 0)
	if n.failed || schema.Get("type").Str != "object" || schema.Get("anyOf").Exists() || len(narrowed) > maxOutputBytes ||
		n.properties > maxOutputProperties || n.optional > maxOutputOptional || n.unions > maxOutputUnions {
		return Constraint{}
	}
	return Constraint{Schema: narrowed, HasOptional: n.optional > 0}
})

// shapeKeywords give a value a shape that the subset lacks.
var shapeKeywords = []string{
	"$ref", "$dynamicRef", "oneOf", "allOf", "if", "patternProperties", "prefixItems", "dependentSchemas",
	"unevaluatedProperties", "minProperties",
}

type narrowing struct {
	properties, optional, unions int
	failed                       bool
}

func (n *narrowing) require(condition bool) { n.failed = n.failed || !condition }

func (n *narrowing) schema(schema gjson.Result, depth int) string {
	if n.require(schema.IsObject() && depth <= maxOutputDepth); n.failed {
		return ""
	}
	var out Object
	for key, value := range schema.ForEach {
		n.require(!slices.Contains(shapeKeywords, key.Str))
		switch key.Str {
		case "type", "description":
			out.Raw(key.Str, value.Raw)
		case "enum", "const":
			if schema.Get("type").IsArray() {
				break // Anthropic refuses the two together.
			}
			list := value.Raw
			if key.Str == "const" {
				list = "[" + list + "]"
			}
			n.require(!strings.ContainsAny(list[1:], `{[\`)) // only plain scalars are taken
			out.Raw("enum", list)
		case "anyOf":
			n.unions++
			out.Raw("anyOf", string(AppendList(nil, value.Array(), func(dst []byte, branch gjson.Result) []byte {
				return Append(dst, n.schema(branch, depth+1))
			})))
		}
	}
	types := schema.Get("type")
	n.require(types.Exists() != schema.Get("anyOf").Exists())
	if types.IsArray() {
		n.unions++
	}
	for _, name := range types.Array() {
		switch name.Str {
		case "object":
			n.object(&out, schema, depth)
		case "array":
			out.Raw("items", n.schema(schema.Get("items"), depth+1))
		}
	}
	return out.JSON()
}

func (n *narrowing) object(out *Object, schema gjson.Result, depth int) {
	extra, required := schema.Get("additionalProperties"), schema.Get("required")
	n.require(!extra.Exists() || extra.Type == gjson.False)
	names := required.Array()
	var properties Object
	declared := 0
	for name, property := range schema.Get("properties").ForEach {
		if n.properties++; n.properties > maxOutputProperties {
			break
		}
		if slices.ContainsFunc(names, func(r gjson.Result) bool { return r.Str == name.Str }) {
			declared++
		} else {
			n.optional++
		}
		properties.Raw(name.Str, n.schema(property, depth+1))
	}
	n.require(!properties.IsEmpty() && declared == len(names))
	out.Raw("properties", properties.JSON())
	out.Raw("required", cmp.Or(required.Raw, "[]"))
	out.Raw("additionalProperties", "false")
}
