// Package compiled remembers expressions and schemas by their source, so that each is compiled once, whether it comes
// from a live object or from an intent that froze it.
package compiled

import (
	"encoding/json"
	"strings"

	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/schema"
)

// Expr compiles an expression.
var Expr = remember(expr.Compile)

// Schema compiles the schema of a result or an answer.
var Schema = remember(func(source string) (*schema.Schema, error) {
	return schema.Compile(json.RawMessage(source))
})

// Arguments compiles the schema of a tool's arguments.
var Arguments = remember(func(source string) (*schema.Schema, error) {
	return schema.CompileArguments(json.RawMessage(source))
})

// Role is an expression with what its field demands: a kind of value, from the variables in Names, apart by spaces.
type Role struct {
	Source string
	Kind   expr.Kind
	Names  string
}

// Check says why the expression does not suit its field, or returns nil.
func (r Role) Check() error {
	_, err := checked(r)
	return err
}

// Bytes is the memory that remembering a Role takes.
func (r Role) Bytes() int { return 512 + len(r.Source) }

// checked keeps no program, since one that runs is compiled with every variable.
var checked = remember(func(role Role) (Role, error) {
	_, err := expr.CompileFor(role.Source, role.Kind, strings.Fields(role.Names)...)
	return role, err
})

// Bool evaluates a condition.
func Bool(source string, scope expr.Scope) (bool, error) {
	return evaluate(source, scope, (*expr.Program).Bool)
}

// Text evaluates an expression to text.
func Text(source string, scope expr.Scope) (string, error) {
	return evaluate(source, scope, (*expr.Program).Text)
}

// JSON evaluates an expression to JSON.
func JSON(source string, scope expr.Scope) (json.RawMessage, error) {
	return evaluate(source, scope, (*expr.Program).JSON)
}

func evaluate[T any](source string, scope expr.Scope, as func(*expr.Program, expr.Scope) (T, error)) (T, error) {
	program, err := Expr(source)
	if err != nil {
		var none T
		return none, err
	}
	return as(program, scope)
}
