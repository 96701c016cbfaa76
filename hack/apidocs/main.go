// Apidocs prints the API reference in Markdown, from the CRDs that are named as its arguments.
package main

import (
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

const preface = `# API reference

Generated from the types in [api/v1alpha1](../api/v1alpha1) by "make generate"; ` + "`kubectl explain`" + ` shows the same text.
Every kind is namespaced, in ` + "`holdfast.dev/v1alpha1`" + `, and listed by ` + "`kubectl get holdfast`" + `. A duration is written as in Go,
such as 90s or 1h30m. Fields in bold are required.
`

type schema = apiextensionsv1.JSONSchemaProps

func main() {
	fmt.Print(preface)
	// described remembers where each nested object was first described, so that the next place can point there.
	described := map[string]string{}
	for _, file := range os.Args[1:] {
		data, err := os.ReadFile(file)
		var crd apiextensionsv1.CustomResourceDefinition
		if err == nil {
			err = yaml.Unmarshal(data, &crd)
		}
		if err != nil {
			log.Fatal(err)
		}
		names, root := crd.Spec.Names, crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		fmt.Printf("\n## %s\n\n%s Short names: %s.\n\n| Field | Type | Meaning |\n|---|---|---|\n",
			names.Kind, oneLine(root.Description), strings.Join(names.ShortNames, ", "))
		for _, part := range []string{"spec", "status"} {
			printFields(names.Kind, part, root.Properties[part], described)
		}
	}
}

func printFields(kind, path string, object schema, described map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field, at := object.Properties[name], path+"."+name
		shown := "`" + at + "`"
		if slices.Contains(object.Required, name) {
			shown = "**" + shown + "**"
		}
		meaning, inner := oneLine(field.Description), field
		if field.Items != nil {
			inner, at = *field.Items.Schema, at+"[]"
		}
		shape := fmt.Sprint(shapeOf(inner))
		first, seen := described[shape]
		nested := len(inner.Properties) > 2 && name != "conditions"
		if nested && seen {
			meaning += " Fields as in " + first + "."
		}
		fmt.Printf("| %s | %s | %s |\n", shown, typeOf(field), meaning)
		if (nested && !seen) || (len(inner.Properties) <= 2 && !strings.HasSuffix(name, "Ref")) {
			described[shape] = fmt.Sprintf("[%s](#%s) `%s`", kind, strings.ToLower(kind), at)
			printFields(kind, at, inner, described)
		}
	}
}

func shapeOf(object schema) map[string]string {
	shape := map[string]string{}
	for name, field := range object.Properties {
		shape[name] = field.Description
	}
	return shape
}

func typeOf(field schema) string {
	var values []string
	for _, value := range field.Enum {
		values = append(values, strings.Trim(string(value.Raw), `"`))
	}
	switch {
	case len(values) > 8:
		return "[fault class](faults.md)"
	case len(values) > 0:
		return strings.Join(values, ", ")
	case strings.Contains(field.Pattern, "|ms|"):
		return "duration"
	case field.Format == "date-time":
		return "time"
	case field.Items != nil:
		return "list of " + typeOf(*field.Items.Schema)
	case field.XPreserveUnknownFields != nil:
		return "JSON"
	case field.Type == "object" && len(field.Properties) > 0 && len(field.Properties) <= 2:
		return "{" + strings.Join(slices.Sorted(maps.Keys(field.Properties)), ", ") + "}"
	}
	return field.Type
}

func oneLine(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;").Replace(strings.Join(strings.Fields(text), " "))
}
