package resolve

import (
	"cmp"
	"net/http"
	"time"

	"k8s.io/utils/ptr"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/tool"
)

// The defaults of a Tool.
const (
	defaultSettle = 30 * time.Second
	defaultKeyTTL = 720 * time.Hour
)

// The variables of a Tool's expressions: before there is a key, with one, and with a result too.
const (
	argsNames   = "args task prompt"
	callNames   = argsNames + " call"
	resultNames = callNames + " result statusCode"
)

// role is what a Tool is resolved for. Each leaves out what it cannot use, so Tools may refer to each other freely.
type role int

const (
	asCalled role = iota
	asUndo
	asLookup
	asNotice
)

// cooked is a Tool ready to be called.
type cooked struct {
	recipe      *journal.Recipe
	route       plan.Route
	description string
}

func (p *pass) cookNamed(name string, as role, linkPolicy *resilience.Policy) (cooked, error) {
	object, err := p.get[v1alpha1.Tool](name)
	if err != nil {
		return cooked{}, err
	}
	c, err := p.cook(object, as, linkPolicy)
	return c, within(err, "Tool %q", name)
}

func (p *pass) cook(object *v1alpha1.Tool, as role, linkPolicy *resilience.Policy) (cooked, error) {
	spec := &object.Spec
	s, err := p.server(spec.ProviderRef.Name)
	if err != nil {
		return cooked{}, err
	}
	own, err := p.policy(spec.RetryPolicyRef)
	if err != nil {
		return cooked{}, err
	}
	binding, served, err := p.bind(object, s)
	if err != nil {
		return cooked{}, err
	}
	recipe := &journal.Recipe{
		Name: object.Name, Provider: s.object.Name, Binding: binding, Effect: effectOf(spec, served),
		InputSchema:  cmp.Or(string(raw(spec.InputSchema)), string(served.InputSchema)),
		OutputSchema: string(raw(spec.OutputSchema)),
		Request:      string(spec.Request), Expect: string(spec.Expect), ApprovalWhen: string(spec.ApprovalWhen),
	}
	if spec.Approval == v1alpha1.ApprovalAlways {
		recipe.ApprovalWhen = "true"
	}
	switch reads := recipe.Effect == journal.Read; {
	case as == asLookup && !reads:
		return cooked{}, invalid("a lookup must have the effect Read, and this has %s", recipe.Effect)
	case as == asUndo && reads:
		return cooked{}, invalid("a compensation must be a write, and this has the effect Read")
	case as == asNotice && reads:
		recipe.Effect = journal.Write // Even a GET is sent only once for each question.
	}
	c := cooked{
		recipe: recipe, description: cmp.Or(spec.Description, served.Description),
		route: p.route(s, object.Name, recipe.Effect, cmp.Or(linkPolicy, own)),
	}
	if err := cmp.Or(checkCall(spec, recipe), p.finish(c)); err != nil {
		return cooked{}, err
	}
	if recipe.Effect != journal.Read {
		err = p.safeguard(recipe, spec, as)
	}
	return c, err
}

// bind also returns what an MCP server says of the tool, if the Tool leaves anything to the server.
func (p *pass) bind(object *v1alpha1.Tool, s server) (binding tool.Binding, served tool.Description, err error) {
	spec := &object.Spec
	if keys := spec.Idempotency; keys != nil {
		binding = tool.Binding{KeyHeader: string(keys.Header), KeyArgument: keys.Argument, KeyMeta: keys.Meta}
	}
	want := v1alpha1.ProtocolMCP
	if spec.HTTP != nil {
		want = v1alpha1.ProtocolHTTP
		binding.HTTP = &tool.HTTPBinding{Method: spec.HTTP.Method, Path: spec.HTTP.Path, Form: spec.HTTP.Encoding == v1alpha1.EncodingForm}
	} else {
		binding.MCP = &tool.MCPBinding{Name: mcpName(object)}
	}
	if protocol := s.object.Spec.Protocol; protocol != want {
		return binding, served, invalid("it needs a Provider with the protocol %s, and %q has %s", want, s.object.Name, protocol)
	}
	if binding.MCP != nil && (spec.Description == "" || spec.InputSchema == nil || spec.Effect == "") {
		served, err = p.described(s.object, binding.MCP.Name)
	}
	return binding, served, cmp.Or(err, binding.Check())
}

func mcpName(object *v1alpha1.Tool) string { return cmp.Or(object.Spec.MCP.Name, object.Name) }

func effectOf(spec *v1alpha1.ToolSpec, served tool.Description) journal.Effect {
	// Whoever guards a tool like a write knows better than its server's hint.
	guarded := spec.Idempotency != nil || spec.Precondition != nil || spec.Verify != nil || spec.Compensate != nil
	switch {
	case spec.Effect != "":
		return journal.Effect(spec.Effect)
	case spec.HTTP != nil && (spec.HTTP.Method == http.MethodGet || spec.HTTP.Method == http.MethodHead):
		return journal.Read
	case served.ReadOnly && !guarded:
		return journal.Read
	case served.Idempotent:
		return journal.Idempotent
	}
	return journal.Write
}

func checkCall(spec *v1alpha1.ToolSpec, recipe *journal.Recipe) error {
	_, argumentsErr := compiled.Arguments(recipe.InputSchema)
	return cmp.Or(
		within(cmp.Or(checkWritten(spec.InputSchema, compiled.Arguments), argumentsErr), "inputSchema"),
		within(checkWritten(spec.OutputSchema, compiled.Schema), "outputSchema"),
		within(checkExpr(spec.Request, expr.Any, callNames), "request"),
		within(checkExpr(spec.Expect, expr.Bool, resultNames), "expect"),
		within(checkExpr(spec.ApprovalWhen, expr.Bool, argsNames), "approvalWhen"),
	)
}

// finish fills in what a recipe takes from its route, and a write's defaults.
func (p *pass) finish(c cooked) (err error) {
	recipe := c.recipe
	if recipe.Effect != journal.Read {
		recipe.Binding.Once, recipe.Settle, recipe.Repeat = true, defaultSettle, journal.Replay
		recipe.Timeout = c.route.Policy.AttemptTimeout(resilience.ForWrite)
	}
	if recipe.Effect == journal.Idempotent {
		recipe.Repeat = journal.Run
	}
	if recipe.Destination, err = c.route.Client.Destination(p.ctx); err != nil {
		return problem(plan.ReasonCredentials, "Provider %q: %v", recipe.Provider, err)
	}
	return nil
}

// safeguard adds what makes a write safe.
func (p *pass) safeguard(recipe *journal.Recipe, spec *v1alpha1.ToolSpec, as role) error {
	keys := ptr.Deref(spec.Idempotency, v1alpha1.Idempotency{})
	if recipe.Binding.Keyed() {
		recipe.ServerTTL = keys.ServerTTL.Or(v1alpha1.DefaultServerTTL)
	}
	if keys.Key != "" {
		// Under Run, the default for Idempotent, a business key would stop nothing.
		recipe.BusinessKey, recipe.KeyTTL, recipe.Repeat = string(keys.Key), keys.TTL.Or(defaultKeyTTL), journal.Replay
	}
	recipe.Settle, recipe.Repeat = spec.Settle.Or(defaultSettle), cmp.Or(journal.OnRepeat(spec.Repeat), recipe.Repeat)
	if as == asNotice {
		return nil
	}
	errs := []error{within(checkExpr(keys.Key, expr.Any, argsNames), "idempotency.key")}
	if pre := spec.Precondition; pre != nil {
		use, err := p.use(&pre.ToolCall, asLookup, callNames)
		recipe.Precondition = &journal.Precondition{Use: use, SkipWhen: string(pre.SkipWhen), Expect: string(pre.Expect)}
		errs = append(errs, within(err, "precondition"),
			within(checkExpr(pre.SkipWhen, expr.Bool, resultNames), "precondition.skipWhen"),
			within(checkExpr(pre.Expect, expr.Bool, resultNames), "precondition.expect"))
	}
	if verify := spec.Verify; verify != nil {
		use, err := p.use(&verify.ToolCall, asLookup, resultNames)
		recipe.Verify = &journal.Verify{Use: use, Expect: string(verify.Expect), Result: string(verify.Result), Always: verify.Always}
		errs = append(errs, within(err, "verify"),
			within(checkExpr(verify.Expect, expr.Bool, resultNames), "verify.expect"),
			within(checkExpr(verify.Result, expr.Any, resultNames), "verify.result"))
	}
	if spec.Compensate != nil && as == asCalled {
		use, err := p.use(spec.Compensate, asUndo, resultNames)
		recipe.Compensate = &use
		errs = append(errs, within(err, "compensate"))
	}
	return cmp.Or(errs...)
}

func (p *pass) use(call *v1alpha1.ToolCall, as role, names string) (journal.Use, error) {
	c, err := p.cookNamed(call.ToolRef.Name, as, nil)
	return journal.Use{Tool: c.recipe, Args: string(call.Args)}, cmp.Or(within(checkExpr(call.Args, expr.Any, names), "args"), err)
}

func (p *pass) notify(call *v1alpha1.ToolCall) (*journal.Use, error) {
	if call == nil {
		return nil, nil
	}
	use, err := p.use(call, asNotice, "escalation task prompt")
	if err != nil {
		return nil, err
	}
	return &use, nil
}
