package gemini

import (
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// toolSchema leaves out the keywords that Gemini stumbles over. Arguments are validated against the original.
var toolSchema = wire.Cached(func(schema gjson.Result) string {
	return simplify(gjson.Parse(wire.ToolSchema([]byte(schema.Raw))))
})

func simplify(schema gjson.Result) string {
	if !schema.IsObject() {
		return schema.Raw
	}
	var out wire.Object
	for key, value := range schema.ForEach {
		switch key.Str {
		case "$schema", "discriminator", "examples", "title", "exclusiveMinimum", "exclusiveMaximum":
		case "const":
			out.Raw("enum", "[", value.Raw, "]")
		default:
			out.Raw(key.Str, wire.Subschemas(key.Str, value, simplify))
		}
	}
	return out.JSON()
}
