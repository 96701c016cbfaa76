// Package expr compiles and evaluates the CEL expressions that users write in Tools, chains and tasks.
package expr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/ext"
	"cel.dev/cel-go/interpreter"

	"holdfast.dev/holdfast/internal/text"
)

const (
	// MaxSourceLength is the most characters in one expression, as at admission.
	MaxSourceLength = 8192
	// MaxCost is the CEL cost that one evaluation may spend: the same as for a validation rule of Kubernetes.
	MaxCost = 1_000_000
	// MaxDuration stops a loop whose steps are cheap by CEL's count and slow in fact.
	MaxDuration = 10 * time.Second
	// MaxValueBytes is the largest value that an expression may give, compare or copy: twice a tool's largest result.
	MaxValueBytes = 16 << 20

	maxRange      = 100_000
	maxErrorBytes = 400
)

// Kind is what an expression must give.
type Kind int

// The kinds of expression.
const (
	Any Kind = iota
	Bool
)

// Program is a compiled expression. It is safe for concurrent use.
type Program struct {
	program cel.Program
	bytes   int
}

// Bytes is a little more than the memory that the program keeps.
func (p *Program) Bytes() int { return p.bytes }

// library leaves out the later versions of three extensions, whose new functions nothing here bounds.
var library = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(append([]cel.EnvOption{
		cel.ParserExpressionSizeLimit(MaxSourceLength),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(cel.OptionalTypesVersion(2)),
		cel.ASTValidators(cel.ValidateDurationLiterals(), cel.ValidateTimestampLiterals(), cel.ValidateRegexLiterals()),
		ext.Bindings(), ext.Encoders(ext.EncodersVersion(0)), ext.Lists(ext.ListsVersion(4), ext.ListsMaxRangeSize(maxRange)),
		ext.Math(), ext.Sets(), ext.Strings(), ext.TwoVarComprehensions(),
	}, boundedFunctions()...)...)
})

// Compile compiles an expression that may use every variable. An error is one line that starts with line:column.
func Compile(source string) (*Program, error) {
	return compile(source, Any, variables)
}

// CompileFor compiles an expression that must give want and may use only the named variables. The name "task" stands
// for all of task's fields, and "call" for call.key.
func CompileFor(source string, want Kind, names ...string) (*Program, error) {
	return compile(source, want, slices.DeleteFunc(slices.Clone(variables), func(v variable) bool {
		root, _, _ := strings.Cut(v.name, ".")
		return !slices.Contains(names, v.name) && !slices.Contains(names, root)
	}))
}

func compile(source string, want Kind, inScope []variable) (*Program, error) {
	env, err := library()
	if err != nil {
		return nil, err
	}
	declarations := make([]cel.EnvOption, len(inScope))
	for i, v := range inScope {
		declarations[i] = cel.Variable(v.name, v.celType)
	}
	if env, err = env.Extend(declarations...); err != nil {
		return nil, err
	}
	ast, issues := env.Parse(source)
	if issues.Err() == nil {
		guardOperands(ast.NativeRep())
		ast, issues = env.Check(ast)
	}
	if issues.Err() != nil {
		return nil, compileError(issues.Errors()[0], inScope)
	}
	if gives := ast.OutputType(); want == Bool && gives.Kind() != types.BoolKind && gives.Kind() != types.DynKind {
		return nil, fmt.Errorf("1:1: must give true or false, but gives %s", gives)
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost), cel.CostTracking(untypedCost{}), cel.InterruptCheckFrequency(1))
	if err != nil {
		return nil, fmt.Errorf("1:1: %s", oneLine(err.Error()))
	}
	return &Program{program: program, bytes: 64<<10 + 256*len(source)}, nil
}

func compileError(issue *cel.Error, inScope []variable) error {
	message := oneLine(strings.TrimSuffix(issue.Message, " (in container '')"))
	if strings.HasPrefix(message, "undeclared reference") {
		names := make([]string, len(inScope))
		for i, v := range inScope {
			names[i] = v.name
		}
		message += fmt.Sprintf(" (variables here: %s)", strings.Join(names, ", "))
	}
	return fmt.Errorf("%d:%d: %s", max(issue.Location.Line(), 1), max(issue.Location.Column(), 0)+1, message)
}

func oneLine(message string) string {
	return strings.Join(strings.Fields(text.Clip(message, maxErrorBytes)), " ")
}

// Bool evaluates a condition.
func (p *Program) Bool(scope Scope) (bool, error) {
	value, err := p.eval(scope)
	if err != nil {
		return false, err
	}
	verdict, ok := value.(types.Bool)
	if !ok {
		return false, fmt.Errorf("must give true or false, but gave %s", value.Type().TypeName())
	}
	return bool(verdict), nil
}

// JSON evaluates the expression to canonical JSON.
func (p *Program) JSON(scope Scope) (json.RawMessage, error) {
	value, err := p.eval(scope)
	if err != nil {
		return nil, err
	}
	return encode(value)
}

// Text evaluates the expression to a string as it is, or to any other value as canonical JSON. Null is an error, so
// that a missing value never becomes a key.
func (p *Program) Text(scope Scope) (string, error) {
	value, err := p.eval(scope)
	if err != nil {
		return "", err
	}
	if s, ok := present(value).(types.String); ok {
		return string(s), nil
	}
	doc, err := encode(value)
	if string(doc) == "null" {
		return "", errors.New("must give a value, but gave null")
	}
	return string(doc), err
}

func (p *Program) eval(scope Scope) (ref.Val, error) {
	ctx, cancel := context.WithTimeout(context.Background(), MaxDuration)
	defer cancel()
	value, _, err := p.program.ContextEval(ctx, &activation{scope: scope})
	// An interrupted loop is an error that || and && may absorb, so the value is not to be trusted either.
	if ctx.Err() != nil {
		return nil, fmt.Errorf("the expression takes longer than the limit of %s", MaxDuration)
	}
	if cancelled, ok := errors.AsType[interpreter.EvalCancelledError](err); ok && cancelled.Cause == interpreter.CostLimitExceeded {
		return nil, fmt.Errorf("the expression costs more than the limit of %d", MaxCost)
	}
	if err != nil {
		return nil, errors.New(oneLine(err.Error()))
	}
	return value, nil
}
