package resolve

import (
	"bytes"
	"cmp"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/schema"
	"holdfast.dev/holdfast/internal/transcript"
)

// output plans what an answer must satisfy. Required tools are checked only if the tools are known: an Agent may
// leave them to its tasks.
func (p *pass) output(spec *v1alpha1.Output, tools plan.Toolbox, toolsKnown bool) (want plan.Output, err error) {
	want = plan.Output{
		Schema: string(raw(spec.Schema)), MaxRepairs: int(ptr.Deref(spec.MaxRepairs, defaultMaxRepairs)),
		PromptVariants: spec.PromptVariants, Escalate: spec.WhenExhausted == v1alpha1.ExhaustedEscalate,
	}
	if want.Schema == "{}" {
		want.Schema = "" // It asks for nothing, not even JSON. The API server stores every spelling of it as this one.
	}
	if err := checkWritten(spec.Schema, compiled.Schema); err != nil {
		return want, within(err, "schema")
	}
	for i, check := range spec.Checks {
		if err := checkExpr(check.Expr, expr.Bool, "output prompt task"); err != nil {
			return want, within(err, "checks[%d].expr", i)
		}
		want.Checks = append(want.Checks, plan.Check{Expr: string(check.Expr), Message: check.Message})
	}
	for _, required := range spec.RequiredTools {
		name := transcript.SafeName(required)
		if toolsKnown && tools.ByName[name] == nil {
			return want, invalid("requiredTools: %q is not one of the tools", required)
		}
		want.RequiredTools = append(want.RequiredTools, name)
	}
	if spec.Judge != nil {
		want.Criteria = spec.Judge.Criteria
		if want.Judge, err = p.helper(&spec.Judge.Model); err != nil {
			return want, within(err, "judge")
		}
	}
	if spec.Sanitizer != nil {
		want.Sanitizer, err = p.helper(&spec.Sanitizer.Model)
	}
	return want, within(err, "sanitizer")
}

// checkExpr passes an empty expression, and one that compiles to the kind from the named variables.
func checkExpr(source v1alpha1.Expression, kind expr.Kind, names string) error {
	if source == "" {
		return nil
	}
	return compiled.Role{Source: string(source), Kind: kind, Names: names}.Check()
}

func checkSchema(source string) error {
	if source == "" {
		return nil
	}
	_, err := compiled.Schema(source)
	return err
}

// checkWritten checks a schema from a manifest, which unlike an MCP server's has been through YAML.
func checkWritten(document *apiextensionsv1.JSON, compile func(string) (*schema.Schema, error)) error {
	if document == nil {
		return nil
	}
	written, err := compile(string(document.Raw))
	if err == nil && written.BooleanAmongStrings() {
		err = invalid("an enum of strings has true or false in it: YAML reads n, y, no, yes, on and off that way, so put them in quotes")
	}
	return cmp.Or(checkKeys(document), err)
}

// checkJSON is for a document that is no schema, which compiling would hold to the limits.
func checkJSON(document *apiextensionsv1.JSON) error {
	if document == nil {
		return nil
	}
	_, err := schema.Decode(document.Raw)
	return cmp.Or(err, checkKeys(document))
}

// checkKeys catches what YAML makes of the keys n, y, no, yes, on and off. The API server stores JSON without spaces.
func checkKeys(document *apiextensionsv1.JSON) error {
	if stored := raw(document); bytes.Contains(stored, []byte(`"true":`)) || bytes.Contains(stored, []byte(`"false":`)) {
		return invalid("it has a key named true or false: YAML reads n, y, no, yes, on and off that way, so put such a key in quotes, or rename it if it is meant")
	}
	return nil
}
