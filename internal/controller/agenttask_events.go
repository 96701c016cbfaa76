package controller

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"holdfast.dev/holdfast/api/v1alpha1"
)

const (
	taskWorkers = 4
	// awaitsIndex finds the parked tasks that wait for an object, by its kind and name.
	awaitsIndex = "awaits"
	// anyMember is the key in that index of every task that some member must look after.
	anyMember = "member"
)

// hint is what this process knows of a task that its status does not say.
type hint struct {
	// fresh was created while we watched.
	fresh bool
	// tried has a journal that this release has already failed to read.
	tried bool
	// woken may try the breaker that it is parked on.
	woken      bool
	restoredAt time.Time
}

type hints struct {
	mu    sync.Mutex
	byUID map[types.UID]hint
}

func (h *hints) change(uid types.UID, change func(*hint)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	value := h.byUID[uid]
	if change(&value); value == (hint{}) {
		delete(h.byUID, uid)
	} else if h.byUID == nil {
		h.byUID = map[types.UID]hint{uid: value}
	} else {
		h.byUID[uid] = value
	}
}

func (h *hints) peek(uid types.UID) (value hint) {
	h.change(uid, func(known *hint) { value = *known })
	return value
}

func (h *hints) forget(uid types.UID) {
	h.change(uid, func(known *hint) { *known = hint{} })
}

// SetupWithManager registers the reconciler, and makes it the pool's listener.
func (r *AgentTasks) SetupWithManager(ctx context.Context, mgr manager.Manager) error {
	if err := mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.AgentTask{}, awaitsIndex, awaited); err != nil {
		return err
	}
	r.Pool.Ended = r.ended
	r.Members.OnChange(func() {
		r.Pool.Dispatch()
		go r.enqueueAll(ctx)
	})
	b := builder.ControllerManagedBy(mgr).Named("agenttask").
		WithOptions(controller.Options{MaxConcurrentReconciles: taskWorkers}).
		WatchesRawSource(&r.trigger).
		WatchesRawSource(source.Kind(mgr.GetCache(), &v1alpha1.AgentTask{}, &handler.TypedEnqueueRequestForObject[*v1alpha1.AgentTask]{},
			predicate.TypedFuncs[*v1alpha1.AgentTask]{CreateFunc: r.created, UpdateFunc: r.updated, DeleteFunc: r.deleted})).
		Watches(&v1alpha1.AgentTask{}, r.waitersOf("AgentTask"), builder.WithPredicates(predicate.Funcs{
			CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList },
			UpdateFunc: func(e event.UpdateEvent) bool { return finished(e.ObjectNew) != finished(e.ObjectOld) },
		})).
		Watches(&v1alpha1.Agent{}, handler.Funcs{
			CreateFunc: func(_ context.Context, e event.CreateEvent, _ queue) { r.heedSuspend(e.Object) },
			UpdateFunc: func(_ context.Context, e event.UpdateEvent, _ queue) { r.heedSuspend(e.ObjectNew) },
		}, builder.WithPredicates(configChanged))
	for kind, object := range configKinds() {
		b = b.Watches(object, r.waitersOf(kind), builder.WithPredicates(configChanged))
	}
	return b.Complete(r)
}

func (r *AgentTasks) heedSuspend(object client.Object) {
	if agent, _ := object.(*v1alpha1.Agent); agent != nil && agent.Spec.Suspend {
		r.Pool.AgentSuspended(client.ObjectKeyFromObject(agent))
	}
}

func finished(object client.Object) bool {
	task, _ := object.(*v1alpha1.AgentTask)
	return task != nil && task.Status.Phase.Finished()
}

func awaited(object client.Object) []string {
	task, _ := object.(*v1alpha1.AgentTask)
	if task == nil || (task.Status.Phase.Finished() && !needsTidying(task)) {
		return nil
	}
	keys := []string{anyMember}
	if stored := task.Status.Checkpoint; stored != nil && stored.Wake != nil {
		for _, each := range stored.Wake.Objects {
			keys = append(keys, each.Kind+"/"+each.Name)
		}
	}
	return keys
}

func (r *AgentTasks) waitersOf(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, object client.Object) []reconcile.Request {
		return requestsFor(ctx, r.Client, &v1alpha1.AgentTaskList{},
			client.InNamespace(object.GetNamespace()), client.MatchingFields{awaitsIndex: kind + "/" + object.GetName()})
	})
}

func (r *AgentTasks) created(e event.TypedCreateEvent[*v1alpha1.AgentTask]) bool {
	task := e.Object
	if task.Status.Phase.Finished() {
		return needsTidying(task)
	}
	r.hints.change(task.UID, func(h *hint) {
		h.fresh = !e.IsInInitialList
		if e.IsInInitialList {
			h.restoredAt = r.RestoredAt
		}
	})
	return true
}

// updated ignores the checkpoints of a task that is running, which are most events.
func (r *AgentTasks) updated(e event.TypedUpdateEvent[*v1alpha1.AgentTask]) bool {
	before, after := e.ObjectOld, e.ObjectNew
	if before.UID != after.UID {
		r.hints.forget(before.UID)
		r.Pool.Remove(client.ObjectKeyFromObject(before))
		r.created(event.TypedCreateEvent[*v1alpha1.AgentTask]{Object: after, IsInInitialList: false})
		return true
	}
	was, is := before.Status.Checkpoint, after.Status.Checkpoint
	if was != nil && (is == nil || (is.RunID == was.RunID && !is.Pruned && (is.Epoch < was.Epoch || is.Size < was.Size))) {
		r.hints.change(after.UID, func(h *hint) { h.restoredAt = r.Clock.Now() })
		return true
	}
	switch {
	case after.Status.Phase.Finished():
		r.hints.forget(after.UID)
		r.Board.Forget(client.ObjectKeyFromObject(after).String())
		return needsTidying(after)
	case before.Generation != after.Generation, after.DeletionTimestamp != nil, is == nil, is.Owner == "":
		return true
	case was == nil || was.Owner != is.Owner || was.Epoch != is.Epoch:
		return is.Owner != r.Members.Identity()
	}
	return false
}

func (r *AgentTasks) deleted(e event.TypedDeleteEvent[*v1alpha1.AgentTask]) bool {
	r.hints.forget(e.Object.UID)
	return true
}

// enqueueAll looks at every task again, since who should run it may have changed.
func (r *AgentTasks) enqueueAll(ctx context.Context) {
	if !r.trigger.started() {
		return
	}
	for _, request := range requestsFor(ctx, r.Client, &v1alpha1.AgentTaskList{}, client.MatchingFields{awaitsIndex: anyMember}) {
		r.trigger.enqueue(request.NamespacedName, 0)
	}
}
