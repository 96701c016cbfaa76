package schema

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	// One validation may apply baseSteps subschemas, and stepsPerByte more for each byte of the document.
	baseSteps    = 100_000
	stepsPerByte = 8
	// requiredPerStep is how many required names count as one subschema: each may be a problem to report.
	requiredPerStep = 4
	// maxBacktracking is the time that one validation may spend on patterns that need backtracking.
	maxBacktracking = 2 * time.Second
	// maxInstructions bounds the memory of a schema's patterns. Those past it go to the other engine, which is compact.
	maxInstructions = 200_000
)

var errTooMuchWork = errors.New("too much work")

// meter bounds what can make validation take far longer than reading the document: references, many subschemas for one
// value, and patterns that backtrack. The validator carries no state for a call, so a meter serves one at a time.
type meter struct {
	backtracks bool
	// instructions adds up the linear patterns until the schema has been compiled.
	instructions int
	compiled     bool

	// busy is set through a run.
	busy         atomic.Bool
	steps        int
	backtracking time.Duration
}

// run returns what validate finds in a document of the given size, unless it goes out of bounds.
func (m *meter) run(size int, validate func() []Problem) []Problem {
	m.steps, m.backtracking = baseSteps+stepsPerByte*size, 0
	if problems := validate(); m.steps >= 0 {
		return problems
	}
	return []Problem{{Path: rootPath, Message: "takes too much work to check against the schema; make it smaller or less nested"}}
}

// attach makes each of nodes count its work, if they need it, and reports whether they do.
func (m *meter) attach(root *jsonschema.Schema, nodes []*jsonschema.Schema) bool {
	m.compiled = true
	needed := m.backtracks
	for _, node := range nodes {
		needed = needed || node.Ref != nil || node.DynamicRef != nil || node.RecursiveRef != nil
	}
	// A value takes at least two bytes, with its comma.
	if !needed && breadth(root) <= 2*stepsPerByte {
		return false
	}
	for _, node := range nodes {
		steps := stepsOf(node)
		checkFirst(node, func(value any) error {
			if m.steps -= steps(value); m.steps < 0 {
				return errTooMuchWork
			}
			return nil
		})
	}
	return true
}

// stepsOf counts the subschemas that node may apply to a value and its members. They cannot count themselves, because
// one that fails on type or const never reaches its format check.
func stepsOf(node *jsonschema.Schema) func(value any) int {
	own := present(append(alongside(node), node.Not)...)
	perItem := 1 + present(node.Contains, node.UnevaluatedItems)
	perMember := 1 + len(node.PatternProperties) + present(node.PropertyNames, node.UnevaluatedProperties)
	return func(value any) int {
		switch value := value.(type) {
		case []any:
			return own + perItem*len(value)
		case map[string]any:
			return own + perMember*len(value) + len(node.Required)/requiredPerStep
		}
		return own
	}
}

func present(nodes ...*jsonschema.Schema) int {
	return len(slices.DeleteFunc(nodes, func(node *jsonschema.Schema) bool { return node == nil }))
}

// breadth is at least the steps that any one value takes under a schema without references.
func breadth(node *jsonschema.Schema) int {
	if node == nil {
		return 0
	}
	named := map[*jsonschema.Schema]bool{}
	for _, property := range node.Properties {
		named[property] = true
	}
	sum, widest := 1+len(node.Required)/requiredPerStep, 0
	for _, child := range children(node) {
		if named[child] {
			widest = max(widest, breadth(child)) // A value has only one name.
		} else {
			sum += breadth(child)
		}
	}
	return sum + widest
}

// compilePattern prefers Go's linear-time engine. JSON Schema's patterns are ECMAScript's, though, and generated
// schemas do use lookahead, which only a backtracking engine has.
func (m *meter) compilePattern(source string) (jsonschema.Regexp, error) {
	if parsed, err := syntax.Parse(source, syntax.Perl); err == nil && m.instructions+expanded(parsed) <= maxInstructions {
		if !m.compiled {
			m.instructions += expanded(parsed)
		}
		return regexp.Compile(source)
	}
	pattern, err := regexp2.Compile(source, regexp2.ECMAScript)
	if err != nil {
		return nil, err
	}
	pattern.MatchTimeout = maxBacktracking
	if !m.compiled {
		m.backtracks = true
	}
	return backtrackingPattern{pattern, m}, nil
}

// expanded is about the number of instructions for a pattern in Go's engine, which writes every repeat out.
func expanded(pattern *syntax.Regexp) int {
	size := 1 + len(pattern.Rune)
	if pattern.Op == syntax.OpCharClass {
		size = 1 + len(pattern.Rune)/8
	}
	for _, part := range pattern.Sub {
		size += expanded(part)
	}
	return size * max(pattern.Min, pattern.Max, 1)
}

type backtrackingPattern struct {
	*regexp2.Regexp
	meter *meter
}

func (p backtrackingPattern) MatchString(s string) bool {
	if p.meter.steps < 0 {
		return false
	}
	start := time.Now()
	matched, err := p.Regexp.MatchString(s)
	if p.meter.backtracking += time.Since(start); err != nil || p.meter.backtracking > maxBacktracking {
		p.meter.steps = -1
	}
	return matched
}
