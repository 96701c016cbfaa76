package schema

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// reachable returns, once each, the given schemas and all that next leads to.
func reachable(from []*jsonschema.Schema, next func(*jsonschema.Schema) []*jsonschema.Schema) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if node := queue[0]; !seen[node] {
			seen[node] = true
			found = append(found, node)
			queue = append(queue, next(node)...)
		}
	}
	return found
}

// alongside returns the schemas that describe the same value as node. Some may be nil.
func alongside(node *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat([]*jsonschema.Schema{node.Ref, node.RecursiveRef, node.If, node.Then, node.Else},
		node.AllOf, node.AnyOf, node.OneOf)
	if node.DynamicRef != nil {
		all = append(all, node.DynamicRef.Ref)
	}
	for _, dependency := range node.Dependencies {
		all = append(all, schemasIn(dependency)...)
	}
	return slices.AppendSeq(all, maps.Values(node.DependentSchemas))
}

// children returns every schema that node applies. Some may be nil.
func children(node *jsonschema.Schema) []*jsonschema.Schema {
	all := slices.Concat(alongside(node), node.PrefixItems,
		schemasIn(node.AdditionalProperties), schemasIn(node.Items), schemasIn(node.AdditionalItems),
		[]*jsonschema.Schema{
			node.Not, node.PropertyNames, node.UnevaluatedProperties, node.Contains, node.Items2020, node.UnevaluatedItems,
		})
	all = slices.AppendSeq(all, maps.Values(node.Properties))
	return slices.AppendSeq(all, maps.Values(node.PatternProperties))
}

// schemasIn unpacks a keyword whose value may be a schema, a list of them or something else.
func schemasIn(keyword any) []*jsonschema.Schema {
	switch keyword := keyword.(type) {
	case *jsonschema.Schema:
		return []*jsonschema.Schema{keyword}
	case []*jsonschema.Schema:
		return keyword
	}
	return nil
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// dynamicAnchors returns the schemas that a $dynamicRef may jump to, to which no exported field leads.
func dynamicAnchors(compiler *jsonschema.Compiler, value any, at string) []*jsonschema.Schema {
	var found []*jsonschema.Schema
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			found = append(found, dynamicAnchors(compiler, item, at+"/"+strconv.Itoa(i))...)
		}
	case map[string]any:
		if _, anchored := value["$dynamicAnchor"].(string); anchored {
			// What does not compile is an example or a default, and is never applied.
			node, _ := compiler.Compile(at)
			found = append(found, node)
		}
		for key, member := range value {
			found = append(found, dynamicAnchors(compiler, member, at+"/"+url.PathEscape(pointerEscaper.Replace(key)))...)
		}
	}
	return found
}

func hasType(node *jsonschema.Schema, name string) bool {
	return node.Types != nil && slices.Contains(node.Types.ToStrings(), name)
}

// checkFirst adds a check to a schema. It rides on the format check, the only hook that runs before a schema descends.
func checkFirst(node *jsonschema.Schema, check func(value any) error) {
	format := jsonschema.Format{Validate: func(any) error { return nil }}
	if node.Format != nil {
		format = *node.Format
	}
	node.Format = &jsonschema.Format{Name: format.Name, Validate: func(value any) error {
		if err := check(value); err != nil {
			return err
		}
		return format.Validate(value)
	}}
}
