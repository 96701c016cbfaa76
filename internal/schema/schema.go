// Package schema holds JSON to a standard: it reads documents strictly, gives them a canonical form, and checks them
// against JSON Schemas with messages that a model can act on.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// MaxBytes is the largest schema.
	MaxBytes = 256 << 10
	// MaxObjects is the most JSON objects and booleans in one schema. Compiling takes time in their square.
	MaxObjects = 10_000

	// location is the base address of every schema. Nothing is ever loaded from it or beside it.
	location = "holdfast:///schema"
)

// Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct {
	root *jsonschema.Schema
	// meter is set if the work of validation could pass its limit.
	meter *meter
	// source and spares give a validation a copy of its own while the meter is busy.
	source string
	spares sync.Pool
	// declared is set if undeclared properties of the top level are refused.
	declared   *declarations
	hasNumbers bool

	booleanAmongStrings bool
	bytes               int
}

// Compile compiles a schema, as draft 2020-12 unless its $schema says otherwise. It never loads a URL or a file.
func Compile(raw json.RawMessage) (*Schema, error) {
	if len(raw) > MaxBytes {
		return nil, fmt.Errorf("the schema has %d bytes; the limit is %d", len(raw), MaxBytes)
	}
	doc, err := Decode(raw)
	if err != nil {
		return nil, err
	}
	count := countObjects(doc)
	if count > MaxObjects {
		return nil, fmt.Errorf("the schema has %d parts; the limit is %d", count, MaxObjects)
	}

	work := &meter{}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(work.compilePattern)
	if err := compiler.AddResource(location, doc); err != nil {
		return nil, compileError(err, doc)
	}
	root, err := compiler.Compile(location)
	if err != nil {
		return nil, compileError(err, doc)
	}

	s := &Schema{root: root, bytes: 2<<10*(count+1) + 64*len(raw) + 48*work.instructions}
	nodes := reachable(append(dynamicAnchors(compiler, doc, location+"#"), root), children)
	for _, node := range nodes {
		s.booleanAmongStrings = s.booleanAmongStrings || hasBooleanForString(node)
		s.hasNumbers = s.hasNumbers || hasType(node, "number")
		indexEnum(node)
	}
	if work.attach(root, nodes) {
		s.meter, s.source = work, string(raw)
	}
	return s, nil
}

// Bytes is a little more than the memory that the schema keeps.
func (s *Schema) Bytes() int { return s.bytes }

// BooleanAmongStrings reports whether an enum of strings lists true or false, which no value can match.
func (s *Schema) BooleanAmongStrings() bool { return s.booleanAmongStrings }

func hasBooleanForString(node *jsonschema.Schema) bool {
	return node.Enum != nil && hasType(node, "string") && !hasType(node, "boolean") &&
		(slices.Contains(node.Enum.Values, any(true)) || slices.Contains(node.Enum.Values, any(false)))
}

// Validate returns what is wrong with doc, ordered by path, or nothing if it is valid.
func (s *Schema) Validate(doc []byte) []Problem {
	value, err := Decode(doc)
	if err != nil {
		return []Problem{{Path: rootPath, Message: err.Error()}}
	}
	return s.validate(value, len(doc))
}

// validate never waits for another validation, which may be slow and another tenant's.
func (s *Schema) validate(value any, size int) []Problem {
	if s.meter == nil {
		return s.check(value)
	}
	if s.meter.busy.CompareAndSwap(false, true) {
		defer s.meter.busy.Store(false)
		return s.meter.run(size, func() []Problem { return s.check(value) })
	}
	spare, _ := s.spares.Get().(*Schema)
	if spare == nil {
		var err error
		if spare, err = Compile(json.RawMessage(s.source)); err != nil {
			return []Problem{{Path: rootPath, Message: err.Error()}}
		}
		if s.declared != nil {
			spare.declared = declarationsOf(spare.root)
		}
	}
	defer s.spares.Put(spare)
	return spare.validate(value, size)
}

func (s *Schema) check(value any) []Problem {
	var problems []Problem
	if failure, ok := errors.AsType[*jsonschema.ValidationError](s.root.Validate(value)); ok {
		problems = describe(failure, value)
	}
	if s.declared != nil {
		problems = append(problems, s.declared.check(value)...)
	}
	return shortlist(problems, MaxProblems)
}

func countObjects(value any) int {
	count := 0
	switch value := value.(type) {
	case bool:
		count = 1
	case map[string]any:
		count = 1
		for _, member := range value {
			count += countObjects(member)
		}
	case []any:
		for _, item := range value {
			count += countObjects(item)
		}
	}
	return count
}

// compileError puts the library's error on one line, without the made-up location.
func compileError(err error, doc any) error {
	hide := strings.NewReplacer(location, "", "holdfast:///", "", "\n", " ")
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("the schema refers to %q, and other documents are never loaded: copy it into $defs", hide.Replace(load.URL))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return errors.New("not a valid JSON Schema: " + join(shortlist(describe(failure, doc), maxNestedProblems)))
		}
	}
	return errors.New("not a valid JSON Schema: " + hide.Replace(err.Error()))
}
