package expr

import (
	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// optionalMacro stands in for CEL's optMap or optFlatMap, which in our version copy their target, so that a chain of them
// doubles with each step as it is parsed. This one binds the target to a variable. The result passes through the function wrap.
func optionalMacro(name, wrap string) cel.Macro {
	const held = "@optional"
	return cel.ReceiverMacro(name, 2, func(f cel.MacroExprFactory, target ast.Expr, args []ast.Expr) (ast.Expr, *cel.Error) {
		if args[0].Kind() != ast.IdentKind {
			return nil, f.NewError(args[0].ID(), name+"() variable name must be a simple identifier")
		}
		bind := func(variable string, value, body ast.Expr) ast.Expr {
			return f.NewComprehension(f.NewList(), "#unused", variable, value, f.NewLiteral(types.False), f.NewIdent(variable), body)
		}
		return bind(held, target, f.NewCall(operators.Conditional,
			f.NewMemberCall("hasValue", f.NewIdent(held)),
			f.NewCall(wrap, bind(args[0].AsIdent(), f.NewMemberCall("value", f.NewIdent(held)), args[1])),
			f.NewCall("optional.none"))), nil
	})
}
