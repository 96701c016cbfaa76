package schema

import (
	"errors"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"k8s.io/apimachinery/pkg/util/sets"
)

// unlisted is a value that an enum does not have.
type unlisted struct{ kind.Enum }

func (*unlisted) Error() string { return "not in the enum" }

// indexEnum has values looked up. The validator would compare each with every entry, and parse both numbers each time.
func indexEnum(node *jsonschema.Schema) {
	if node.Enum == nil {
		return
	}
	values, listed, longest := node.Enum.Values, sets.New[string](), 0
	for _, value := range values {
		canonical := string(Encode(value))
		listed.Insert(canonical)
		longest = max(longest, len(canonical))
	}
	node.Enum = nil
	checkFirst(node, func(value any) error {
		if !listed.Has(string(appendStart(nil, value, longest))) {
			return &unlisted{kind.Enum{Got: value, Want: values}}
		}
		return nil
	})
}

// underlying is what a failed format check stands for.
func underlying(failure jsonschema.ErrorKind) jsonschema.ErrorKind {
	if format, is := failure.(*kind.Format); is {
		if enum, is := errors.AsType[*unlisted](format.Err); is {
			return &enum.Enum
		}
	}
	return failure
}
