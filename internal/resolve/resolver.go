// Package resolve turns objects into plain configuration: it follows references, applies inheritance and every
// default, and says what is wrong when it cannot. A reference never leaves its namespace.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/upstream"
)

const (
	// maxSourceBytes is the room in status for the objects that a parked task keeps an eye on.
	maxSourceBytes = 4 << 10
	// configMapFor is how long a ConfigMap is believed. They are not watched, which would take the right to list them.
	configMapFor = time.Second
)

// Gates gives the breaker and limiter for a model or tool of a Provider.
type Gates interface {
	Gate(provider *v1alpha1.Provider, target string) *resilience.Gate
}

// Resolver is safe for concurrent use.
type Resolver struct {
	cache      client.Reader
	upstreams  *upstream.Registry
	gates      Gates
	clock      resilience.Clock
	suspended  *Suspensions
	configMaps *liveReads[corev1.ConfigMap]
	agents     *liveReads[v1alpha1.Agent]
	tools      *liveReads[v1alpha1.ToolList]
}

// New reads Holdfast's kinds from an informer cache, and ConfigMaps from the API server.
func New(informers, live client.Reader, suspended *Suspensions, upstreams *upstream.Registry, gates Gates, clock resilience.Clock) *Resolver {
	return &Resolver{
		cache: informers, suspended: suspended, upstreams: upstreams, gates: gates, clock: clock,
		configMaps: newLiveReads(getter[corev1.ConfigMap](live), clock), agents: newLiveReads(getter[v1alpha1.Agent](live), clock),
		tools: newLiveReads(func(ctx context.Context, key types.NamespacedName, into *v1alpha1.ToolList) error {
			return live.List(ctx, into, client.InNamespace(key.Namespace))
		}, clock),
	}
}

// pass is one resolution. Its methods fail with a *plan.Problem.
type pass struct {
	*Resolver
	ctx       context.Context // A pass is one call, spread over many methods.
	namespace string
	// patient waits for an MCP server to list its tools, which a reconciler must not.
	patient bool
	// taskPolicy is the task's RetryPolicy, if it has one.
	taskPolicy *resilience.Policy
	// started is for a task that has begun its work.
	started bool
	// forgiving accepts a model whose credentials are missing, and anyKey says that some model has had its own.
	forgiving, anyKey bool
	// priced demands a price for every model.
	priced  bool
	sources []v1alpha1.ObjectVersion
	// imports are those of the toolbox that is being filled.
	imports []plan.Import
}

func problem(reason, format string, args ...any) error {
	return &plan.Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return problem(plan.ReasonInvalid, format, args...) }

// within says where a problem is, as in `Tool "refund": verify: ...`.
func within(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	inner := asProblem(err)
	return problem(inner.Reason, "%s: %s", fmt.Sprintf(format, args...), inner.Message)
}

func asProblem(err error) *plan.Problem {
	if p, ok := errors.AsType[*plan.Problem](err); ok || err == nil {
		return p
	}
	return &plan.Problem{Reason: plan.ReasonInvalid, Message: err.Error()}
}

type pointerTo[T any] interface {
	*T
	client.Object
}

// get reads an object without copying it, so it must not be changed.
func (p *pass) get[T any, P pointerTo[T]](name string) (P, error) {
	object, kind := P(new(T)), reflect.TypeFor[T]().Name()
	err := p.cache.Get(p.ctx, types.NamespacedName{Namespace: p.namespace, Name: name}, object, client.UnsafeDisableDeepCopy)
	if err != nil {
		p.saw(kind, name, "")
		return nil, missing(kind, name, err)
	}
	p.saw(kind, name, p.versionOf(object))
	return object, nil
}

func missing(kind, name string, err error) error {
	if apierrors.IsNotFound(err) {
		return problem(plan.ReasonNotFound, "%s %q does not exist", kind, name)
	}
	return problem(plan.ReasonNotFound, "%s %q cannot be read: %v", kind, name, err)
}

func (p *pass) saw(kind, name, version string) {
	if source := (v1alpha1.ObjectVersion{Kind: kind, Name: name, Version: version}); !slices.Contains(p.sources, source) {
		p.sources = append(p.sources, source)
	}
}

// lastSources keeps the first object that was read, which is the Agent if there is one, and as many of the last as fit:
// they are the models, or what is behind a problem.
func (p *pass) lastSources() []v1alpha1.ObjectVersion {
	const fields = 80
	room := maxSourceBytes
	for i := len(p.sources) - 1; i > 0; i-- {
		if room -= fields + len(p.sources[i].Name); room < 0 {
			return slices.Delete(p.sources, 1, i+1)
		}
	}
	return p.sources
}

func (p *pass) versionOf(object client.Object) string {
	uid := string(object.GetUID())
	version := uid[:min(len(uid), 8)] + "." + strconv.FormatInt(object.GetGeneration(), 10)
	switch o := object.(type) {
	case *corev1.ConfigMap:
		return o.ResourceVersion
	case *v1alpha1.AgentTask:
		return plan.TaskVersion(o)
	case *v1alpha1.Provider:
		// This replica may see a Secret come, or a server answer, a little before or after status says so.
		return version + "." + o.Status.Revision + p.upstreams.Of(o).Readiness(p.ctx)
	}
	return version
}

func (p *pass) configMap(name string) (*corev1.ConfigMap, error) {
	object, err := p.configMaps.get(p.ctx, types.NamespacedName{Namespace: p.namespace, Name: name}, p.clock.Now().Add(-configMapFor))
	if err != nil {
		p.saw("ConfigMap", name, "")
		return nil, missing("ConfigMap", name, err)
	}
	p.saw("ConfigMap", name, p.versionOf(object))
	return object, nil
}

// Changed reports whether any of the objects is not as a task last saw it.
func (r *Resolver) Changed(ctx context.Context, namespace string, seen []v1alpha1.ObjectVersion) bool {
	return slices.ContainsFunc(seen, func(object v1alpha1.ObjectVersion) bool {
		p := &pass{Resolver: r, ctx: ctx, namespace: namespace}
		read, known := readers[object.Kind]
		if known {
			read(p, object.Name)
		}
		return !slices.Contains(p.sources, object)
	})
}

// readers read an object only for the version that the pass notes, which is empty if there is none.
var readers = map[string]func(*pass, string){
	"Agent":         func(p *pass, name string) { _, _ = p.get[v1alpha1.Agent](name) },
	"AgentTask":     func(p *pass, name string) { _, _ = p.get[v1alpha1.AgentTask](name) },
	"FallbackChain": func(p *pass, name string) { _, _ = p.get[v1alpha1.FallbackChain](name) },
	"Provider":      func(p *pass, name string) { _, _ = p.get[v1alpha1.Provider](name) },
	"RetryPolicy":   func(p *pass, name string) { _, _ = p.get[v1alpha1.RetryPolicy](name) },
	"Tool":          func(p *pass, name string) { _, _ = p.get[v1alpha1.Tool](name) },
	"ConfigMap":     func(p *pass, name string) { _, _ = p.configMap(name) },
}

// Check says why an object cannot be used, or returns nil. It never waits for a server.
func (r *Resolver) Check(ctx context.Context, object v1alpha1.Config) *plan.Problem {
	p := &pass{Resolver: r, ctx: ctx, namespace: object.GetNamespace()}
	var err error
	switch o := object.(type) {
	case *v1alpha1.Provider:
		_, err = p.usable(o)
		if err == nil && o.Spec.Protocol == v1alpha1.ProtocolMCP {
			_, err = p.listing(o)
		}
	case *v1alpha1.RetryPolicy:
		_, err = policyOf(&o.Spec)
	case *v1alpha1.Tool:
		_, err = p.offer(o)
	case *v1alpha1.FallbackChain:
		err = p.checkChain(o)
	case *v1alpha1.Agent:
		if err = p.define(&plan.Task{}, &o.Spec.Definition); err == nil {
			err = p.checkDelegation([]string{o.Name}, &o.Spec.Definition)
		}
	}
	return asProblem(err)
}
