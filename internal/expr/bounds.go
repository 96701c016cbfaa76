package expr

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// CEL charges for a call once it has returned, and a value that was cheap to build may hold the same part billions of
// times. So the calls that walk or copy all of a value have their operands measured first.
//
// Nor does CEL limit the checker, whose work grows with the size of a type, and a type can double with each step of a
// chain. So what goes into a list, a map, an optional or a type is checked as dyn.

const (
	// maxPairwiseItems is the longest list for a function that compares every item with every other.
	maxPairwiseItems = 2000

	// No expression can name these functions.
	whole    = "@whole"
	pairwise = "@pairwise"
	untyped  = "@untyped"
	ordered  = "@ordered"
	sorted   = "@sorted"

	// canonicalJSON is the overload of our json.encode. CEL's own spells a map in any order.
	canonicalJSON = "json_encode_canonical"
)

var guards = map[string]string{
	operators.Equals: whole, operators.NotEquals: whole, operators.In: whole,
	operators.Less: ordered, operators.LessEquals: ordered, operators.Greater: ordered, operators.GreaterEquals: ordered,
	"flatten": whole, "format": whole, "reverse": whole, "slice": whole, "sort": whole,
	"@sortByAssociatedKeys": whole, "unwrapOpt": whole, "optional.unwrap": whole, "math.@max": whole, "math.@min": whole,
	"distinct": pairwise, "sets.contains": pairwise, "sets.equivalent": pairwise, "sets.intersects": pairwise,
	"optional.of": untyped, "optional.ofNonZeroValue": untyped, "type": untyped, "cel.@mapInsert": untyped,
}

var errTooLarge = fmt.Errorf("a value is larger than the limit of %d bytes", MaxValueBytes)

// boundedFunctions must come after the extensions, since it replaces those whose result can dwarf their operands.
func boundedFunctions() []cel.EnvOption {
	same := cel.TypeParamType("T")
	str, strs := cel.StringType, cel.ListType(cel.StringType)
	return []cel.EnvOption{
		cel.Function(whole, cel.Overload(whole, []*cel.Type{same}, same, cel.UnaryBinding(checkWhole))),
		cel.Function(pairwise, cel.Overload(pairwise, []*cel.Type{same}, same, cel.UnaryBinding(checkPairwise))),
		cel.Function(ordered, cel.Overload(ordered, []*cel.Type{same}, same, cel.UnaryBinding(checkOrdered))),
		cel.Function(sorted, cel.Overload(sorted, []*cel.Type{same}, same, cel.UnaryBinding(inKeyOrder))),
		cel.Function("json.encode", cel.Overload(canonicalJSON, []*cel.Type{cel.DynType}, str, cel.UnaryBinding(encodeAsText))),
		// Unlike dyn it has no type parameter, of which the checker copies all at each call.
		cel.Function(untyped, cel.Overload(untyped, []*cel.Type{cel.DynType}, cel.DynType,
			cel.UnaryBinding(func(value ref.Val) ref.Val { return value }))),
		cel.Macros(optionalMacro("optMap", "optional.of"), optionalMacro("optFlatMap", untyped)),
		cel.Function("replace",
			cel.MemberOverload("string_replace_string_string", []*cel.Type{str, str, str}, str, cel.FunctionBinding(replace)),
			cel.MemberOverload("string_replace_string_string_int", []*cel.Type{str, str, str, cel.IntType}, str, cel.FunctionBinding(replace))),
		cel.Function("join",
			cel.MemberOverload("list_join", []*cel.Type{strs}, str, cel.FunctionBinding(join)),
			cel.MemberOverload("list_join_string", []*cel.Type{strs, str}, str, cel.FunctionBinding(join))),
	}
}

// guardOperands wraps, in place, the members of lists and maps, the ranges of loops and the operands of the calls in guards.
func guardOperands(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	wrap := func(guard string, operands ...ast.Expr) {
		for _, operand := range operands {
			if guard == "" || operand.Kind() == ast.LiteralKind {
				continue
			}
			id++
			inner := factory.NewUnspecifiedExpr(id)
			inner.SetKindCase(operand)
			if at, ok := tree.SourceInfo().GetOffsetRange(operand.ID()); ok {
				tree.SourceInfo().SetOffsetRange(id, at)
			}
			operand.SetKindCase(factory.NewCall(operand.ID(), guard, inner))
		}
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		switch kind := e.Kind(); {
		case kind == ast.CallKind:
			name, operands := operandsOf(e.AsCall())
			wrap(guards[name], operands...)
		case kind == ast.ComprehensionKind && e.AsComprehension().IterRange().Kind() != ast.ListKind:
			wrap(sorted, e.AsComprehension().IterRange())
		case kind == ast.ListKind:
			wrap(untyped, e.AsList().Elements()...)
		case kind == ast.MapKind && e.AsMap().Size() == 0:
			wrap(untyped, e) // Its keys and values would take their types from its uses.
		case kind == ast.MapKind:
			for _, entry := range e.AsMap().Entries() {
				wrap(untyped, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
			}
		}
	}))
}

func operandsOf(call ast.CallExpr) (name string, operands []ast.Expr) {
	if !call.IsMemberFunction() {
		return call.FunctionName(), call.Args()
	}
	// Before checking, sets.contains(a, b) looks like a method of a variable named sets.
	if qualified := call.Target().AsIdent() + "." + call.FunctionName(); guards[qualified] != "" {
		return qualified, call.Args()
	}
	return call.FunctionName(), append([]ast.Expr{call.Target()}, call.Args()...)
}

// untypedCost charges for the text that a call gives if it is ours or its overload is chosen at run time. CEL would
// count 1, and a + a could double a string without end.
type untypedCost struct{}

func (untypedCost) CallCost(_, overload string, _ []ref.Val, result ref.Val) *uint64 {
	if kind := result.Type(); overload != "" && overload != canonicalJSON || kind != types.StringType && kind != types.BytesType {
		return nil
	}
	return new(1 + uint64(float64(MaxValueBytes-roomAfter(result, MaxValueBytes))*cost.StringTraversalCostFactor))
}

// stop ends an evaluation as CEL's own cost limit does. An error value could be absorbed by || or &&.
func stop(reason error) {
	panic(interpreter.EvalCancelledError{Message: reason.Error(), Cause: interpreter.ContextCancelled})
}

func checkWhole(value ref.Val) ref.Val {
	if roomAfter(value, MaxValueBytes) < 0 {
		stop(errTooLarge)
	}
	return value
}

func checkPairwise(value ref.Val) ref.Val {
	if list, ok := value.(traits.Lister); ok && list.Size().(types.Int) > maxPairwiseItems {
		stop(fmt.Errorf("distinct and the set functions take lists of at most %d items", maxPairwiseItems))
	}
	return checkWhole(value)
}

// roomAfter takes about the length of value as JSON from room, and stops early once that is negative.
func roomAfter(value ref.Val, room int) int {
	room -= len("0,")
	switch value := present(value).(type) {
	case types.String:
		room -= len(value)
	case types.Bytes:
		room -= len(value)
	case hugeNumber:
		room -= len(value)
	case traits.Iterable:
		members, isMap := value.(traits.Mapper)
		for each := value.Iterator(); room >= 0 && each.HasNext() == types.True; {
			item := each.Next()
			if room = roomAfter(item, room); isMap {
				room = roomAfter(members.Get(item), room)
			}
		}
	}
	return room
}

func replace(args ...ref.Val) ref.Val {
	s, from, to := string(args[0].(types.String)), string(args[1].(types.String)), string(args[2].(types.String))
	count := strings.Count(s, from)
	if len(args) > 3 && args[3].(types.Int) >= 0 {
		count = min(count, int(args[3].(types.Int)))
	}
	if len(s)+count*(len(to)-len(from)) > MaxValueBytes {
		stop(errTooLarge)
	}
	return types.String(strings.Replace(s, from, to, count))
}

func join(args ...ref.Val) ref.Val {
	var separator types.String
	if len(args) > 1 {
		separator = args[1].(types.String)
	}
	var parts []string
	room := MaxValueBytes
	for each := args[0].(traits.Lister).Iterator(); each.HasNext() == types.True; {
		item := each.Next()
		part, ok := item.(types.String)
		if !ok {
			return types.NewErr("join takes a list of strings, and found %s", item.Type().TypeName())
		}
		if room = roomAfter(part, room-len(separator)); room < 0 {
			stop(errTooLarge)
		}
		parts = append(parts, string(part))
	}
	return types.String(strings.Join(parts, string(separator)))
}
