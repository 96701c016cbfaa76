package controller

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// trigger is a source of requests from inside the process. It never blocks, and drops what comes before the
// controller starts, which looks at every object anyway.
type trigger struct{ queue atomic.Pointer[queue] }

// Start implements source.Source.
func (t *trigger) Start(_ context.Context, q queue) error {
	t.queue.Store(&q)
	return nil
}

func (t *trigger) String() string { return "internal triggers" }

func (t *trigger) started() bool { return t.queue.Load() != nil }

func (t *trigger) enqueue(key types.NamespacedName, after time.Duration) {
	if q := t.queue.Load(); q != nil {
		(*q).AddAfter(reconcile.Request{NamespacedName: key}, after)
	}
}

// later requeues housekeeping behind any real work.
func later(after time.Duration) reconcile.Result {
	return reconcile.Result{RequeueAfter: after, Priority: new(handler.LowPriority)}
}

// requestsFor lists objects from the cache as requests.
func requestsFor(ctx context.Context, cache client.Reader, list client.ObjectList, options ...client.ListOption) []reconcile.Request {
	var requests []reconcile.Request
	err := cache.List(ctx, list, append(options, client.UnsafeDisableDeepCopy)...)
	if err == nil {
		err = meta.EachListItem(list, func(item runtime.Object) error {
			object, err := meta.Accessor(item)
			if err == nil {
				requests = append(requests, reconcile.Request{Namespace: object.GetNamespace(), Name: object.GetName()})
			}
			return err
		})
	}
	if err != nil && ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Error(err, "The cache could not be listed")
	}
	return requests
}
