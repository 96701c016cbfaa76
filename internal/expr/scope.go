package expr

import (
	"encoding/json"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"holdfast.dev/holdfast/internal/schema"
)

// Scope is what an expression can see. Using a Value or a Key that is not set is an evaluation error.
type Scope struct {
	Args, Result, Output, Escalation Value
	StatusCode                       int
	// Key is call.key.
	Key    string
	Task   Task
	Prompt string
}

// Task is the task that an expression is evaluated for.
type Task struct {
	Name, Namespace, RunID string
	// Input is an empty map if it is not set.
	Input Value
}

// Value is JSON, or else text. It is decoded only if an expression uses it.
type Value struct {
	JSON json.RawMessage
	Text string
	// Schema, if there is one, says which whole numbers are not integers.
	Schema *schema.Schema

	// blank tells an empty text from no value.
	blank bool
}

// Parse returns body as JSON if it is JSON, and otherwise as text.
func Parse(body string, s *schema.Schema) Value {
	if doc := []byte(body); json.Valid(doc) {
		return Value{JSON: doc, Schema: s}
	}
	return Value{Text: body, blank: body == ""}
}

func (v Value) isSet() bool {
	return len(v.JSON) > 0 || v.Text != "" || v.blank
}

func (v Value) decode(name string) ref.Val {
	if !v.isSet() {
		return types.NewErr("%s has no value here", name)
	}
	if len(v.JSON) == 0 {
		return types.String(v.Text)
	}
	doc, err := schema.Decode(v.JSON)
	if err != nil {
		return types.NewErr("%s: %v", name, err)
	}
	return fromJSON(doc, v.Schema.Shape())
}

type variable struct {
	name    string
	celType *cel.Type
	value   func(*Scope) ref.Val
}

// The fields of call and task are variables of their own, so that a misspelt one does not compile.
var variables = []variable{
	{"args", cel.DynType, func(s *Scope) ref.Val { return s.Args.decode("args") }},
	{"result", cel.DynType, func(s *Scope) ref.Val { return s.Result.decode("result") }},
	{"statusCode", cel.IntType, func(s *Scope) ref.Val { return types.Int(s.StatusCode) }},
	{"call.key", cel.StringType, func(s *Scope) ref.Val { return Value{Text: s.Key}.decode("call.key") }},
	{"task.name", cel.StringType, func(s *Scope) ref.Val { return types.String(s.Task.Name) }},
	{"task.namespace", cel.StringType, func(s *Scope) ref.Val { return types.String(s.Task.Namespace) }},
	{"task.runID", cel.StringType, func(s *Scope) ref.Val { return types.String(s.Task.RunID) }},
	{"task.input", cel.DynType, func(s *Scope) ref.Val {
		if !s.Task.Input.isSet() {
			return newObject(map[string]any{})
		}
		return s.Task.Input.decode("task.input")
	}},
	{"prompt", cel.StringType, func(s *Scope) ref.Val { return types.String(s.Prompt) }},
	{"output", cel.DynType, func(s *Scope) ref.Val { return s.Output.decode("output") }},
	{"escalation", cel.DynType, func(s *Scope) ref.Val { return s.Escalation.decode("escalation") }},
}

// activation decodes each variable of one evaluation when it is first used.
type activation struct {
	scope   Scope
	decoded []ref.Val
}

func (a *activation) ResolveName(name string) (any, bool) {
	for i, v := range variables {
		if v.name != name {
			continue
		}
		if a.decoded == nil {
			a.decoded = make([]ref.Val, len(variables))
		}
		if a.decoded[i] == nil {
			a.decoded[i] = v.value(&a.scope)
		}
		return a.decoded[i], true
	}
	return nil, false
}

func (*activation) Parent() interpreter.Activation {
	return nil
}
