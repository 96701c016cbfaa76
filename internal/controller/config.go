package controller

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resolve"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/upstream"
)

const maxConditionMessage = 2 << 10

// configKinds are the kinds that tasks are planned from.
func configKinds() map[string]client.Object {
	return map[string]client.Object{
		"Agent": &v1alpha1.Agent{}, "FallbackChain": &v1alpha1.FallbackChain{}, "Provider": &v1alpha1.Provider{},
		"RetryPolicy": &v1alpha1.RetryPolicy{}, "Tool": &v1alpha1.Tool{},
	}
}

// configChanged passes what may change a plan: an edit, or news of a Provider's Secrets or tools.
var configChanged = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	before, isProvider := e.ObjectOld.(*v1alpha1.Provider)
	after, _ := e.ObjectNew.(*v1alpha1.Provider)
	return edited(e) || (isProvider && !equality.Semantic.DeepEqual(before.Status, after.Status))
}}

func edited(e event.UpdateEvent) bool {
	return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || e.ObjectOld.GetUID() != e.ObjectNew.GetUID()
}

// ownEvents has an object looked at again a while after its status is written, since the last look may have compared
// with a copy from before that. The pause keeps replicas that disagree from overwriting each other without rest.
var ownEvents = handler.Funcs{
	CreateFunc: (&handler.EnqueueRequestForObject{}).Create,
	DeleteFunc: (&handler.EnqueueRequestForObject{}).Delete,
	UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) {
		after := unusablePoll
		if edited(e) {
			after = 0
		}
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(e.ObjectNew)}, after)
	},
}

// Configs says of each object that users write whether it can be used, and if not why.
type Configs struct {
	Client    client.Client
	Resolver  *resolve.Resolver
	Upstreams *upstream.Registry
	Board     *health.Board
}

// SetupWithManager registers a reconciler for each kind.
func (r *Configs) SetupWithManager(mgr manager.Manager) error {
	providers := &trigger{}
	r.Upstreams.Listed = func(key client.ObjectKey) { providers.enqueue(key, 0) }
	return errors.Join(
		r.watch(mgr, "Provider", &v1alpha1.ProviderList{}).WatchesRawSource(providers).Complete(reconcile.Func(r.provider)),
		r.watch(mgr, "FallbackChain", &v1alpha1.FallbackChainList{}).
			Watches(&v1alpha1.ProviderHealth{}, r.neighbours(&v1alpha1.FallbackChainList{})).
			Complete(reconcile.AsReconciler(r.Client, objectFunc[*v1alpha1.FallbackChain](r.chain))),
		r.watch(mgr, "Tool", &v1alpha1.ToolList{}).Complete(plain[*v1alpha1.Tool](r)),
		r.watch(mgr, "Agent", &v1alpha1.AgentList{}).Complete(plain[*v1alpha1.Agent](r)),
		r.watch(mgr, "RetryPolicy", &v1alpha1.RetryPolicyList{}).Complete(plain[*v1alpha1.RetryPolicy](r)),
	)
}

// watch looks at all objects of a kind in a namespace when any configuration there changes. Checks read only memory,
// and requests coalesce, so that is cheaper than keeping track of who refers to whom.
func (r *Configs) watch(mgr manager.Manager, kind string, list client.ObjectList) *builder.Builder {
	kinds := configKinds()
	b := builder.ControllerManagedBy(mgr).Named(strings.ToLower(kind)).Watches(kinds[kind], ownEvents)
	for other, object := range kinds {
		if kind != "RetryPolicy" && (kind != "Provider" || other == "RetryPolicy") {
			b = b.Watches(object, r.neighbours(list), builder.WithPredicates(configChanged, predicate.Funcs{
				CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
			}))
		}
	}
	return b
}

func (r *Configs) neighbours(list client.ObjectList) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		empty, _ := list.DeepCopyObject().(client.ObjectList)
		return requestsFor(ctx, r.Client, empty, client.InNamespace(object.GetNamespace()))
	})
}

type objectFunc[T client.Object] func(context.Context, T) (reconcile.Result, error)

func (f objectFunc[T]) Reconcile(ctx context.Context, object T) (reconcile.Result, error) {
	return f(ctx, object)
}

func plain[T v1alpha1.Config](r *Configs) reconcile.Reconciler {
	return reconcile.AsReconciler(r.Client, objectFunc[T](func(ctx context.Context, object T) (reconcile.Result, error) {
		return r.settle(ctx, object, func() {})
	}))
}

// settle sets Ready and whatever else describe sets, and writes the status if that changed it.
func (r *Configs) settle(ctx context.Context, object v1alpha1.Config, describe func()) (result reconcile.Result, err error) {
	before := object.DeepCopyObject()
	describe()
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: "Ready", ObservedGeneration: object.GetGeneration(),
	}
	if problem := r.Resolver.Check(ctx, object); problem != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, problem.Reason, text.Clip(problem.Message, maxConditionMessage)
		if problem.Reason == plan.ReasonCredentials || problem.Reason == plan.ReasonDiscovery {
			result.RequeueAfter = unusablePoll
		}
	}
	stored := object.ConfigStatus()
	stored.ObservedGeneration = object.GetGeneration()
	meta.SetStatusCondition(&stored.Conditions, ready)
	if equality.Semantic.DeepEqual(before, object) {
		return result, nil
	}
	if err = r.Client.Status().Update(ctx, object); apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: resubmitAfter}, nil // Another replica was first, or the cache lags.
	} else if err = client.IgnoreNotFound(err); err != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// How often Secrets and MCP servers, which cannot be watched, are looked at.
const (
	unusablePoll = 2 * time.Second
	usablePoll   = 10 * time.Second
)

func (r *Configs) provider(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	provider := &v1alpha1.Provider{}
	if err := r.Client.Get(ctx, request.NamespacedName, provider); apierrors.IsNotFound(err) {
		r.Upstreams.Drop(request.NamespacedName)
		r.Board.Drop(request.Namespace, request.Name)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	clients := r.Upstreams.Of(provider)
	var observeErr error
	result, err := r.settle(ctx, provider, func() {
		revision := clients.Revision(ctx)
		// Before the write, which wakes the tasks that are to find the breakers ready to probe.
		observeErr = r.Board.Observe(ctx, provider, revision)
		provider.Status.Revision = revision
	})
	if err = errors.Join(err, observeErr); err != nil {
		return reconcile.Result{}, err
	}
	if result.IsZero() && clients.Polled() {
		result.RequeueAfter = usablePoll
	}
	return result, nil
}
