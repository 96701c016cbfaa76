package operator

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/bucket"
	"holdfast.dev/holdfast/internal/checkpoint"
)

// +kubebuilder:rbac:groups="",namespace=system,resources=namespaces,verbs=get

// Listing a bucket costs money, so it is swept soon after a deletion and otherwise seldom.
const (
	sweepBucketsSoon   = 5 * time.Second
	sweepBucketsAnyway = time.Hour
)

// buckets are those that the flags name. A URL that is only in a task's status is never opened, as it would be with
// the operator's own credentials.
type buckets struct {
	byURL      map[string]*bucket.Bucket
	manager    manager.Manager
	tasks      checkpoint.Tasks
	namespaces []string
}

// useBuckets gives the store its buckets, and starts sweeping them.
func (o *operator) useBuckets(ctx context.Context, store *checkpoint.Store, live client.Reader) error {
	b := &buckets{byURL: map[string]*bucket.Bucket{}, manager: o.manager, tasks: store.Tasks, namespaces: o.WatchNamespaces}
	store.Bucket, store.OpenBucket = o.JournalURL, b.open
	urls := slices.DeleteFunc(append([]string{o.JournalURL}, o.OldJournalURLs...), func(each string) bool { return each == "" })
	if len(urls) == 0 {
		return nil
	}
	var home corev1.Namespace
	if err := live.Get(ctx, client.ObjectKey{Name: o.Namespace}, &home); err != nil {
		return fmt.Errorf("reading the namespace %s, whose UID marks this installation's journals: %w", o.Namespace, err)
	}
	for _, each := range urls {
		if parsed, err := url.Parse(each); err != nil || parsed.User != nil {
			return errors.New("a journal URL must be a valid URL without credentials, since tasks show it in their status")
		}
		opened, err := bucket.Open(ctx, each, string(home.UID))
		if err != nil {
			return fmt.Errorf("opening %s: %w", each, err)
		}
		b.byURL[each] = opened
	}
	return o.manager.Add(manager.RunnableFunc(b.keepSwept))
}

func (b *buckets) open(_ context.Context, url string) (checkpoint.Segments, error) {
	if opened := b.byURL[url]; opened != nil {
		return opened, nil
	}
	return nil, fmt.Errorf("%w: its segments are in %s, which neither --journal-url nor --old-journal-url names", checkpoint.ErrRefused, url)
}

func (b *buckets) keepSwept(ctx context.Context) error {
	var deleted atomic.Bool
	informer, err := b.manager.GetCache().GetInformer(ctx, &v1alpha1.AgentTask{})
	if err == nil {
		_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			// A task may be deleted before its status tells of its first segment, which the hourly sweep finds.
			DeleteFunc: func(object any) {
				if task, known := object.(*v1alpha1.AgentTask); !known || inBucket(task) {
					deleted.Store(true)
				}
			},
			UpdateFunc: func(_, object any) {
				if task, known := object.(*v1alpha1.AgentTask); known && inBucket(task) && task.Status.Checkpoint.Pruned {
					deleted.Store(true)
				}
			},
		})
	}
	if err != nil && ctx.Err() == nil {
		return err
	}
	var next time.Time
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		start := time.Now()
		if !deleted.Load() && start.Before(next) {
			return
		}
		deleted.Store(false)
		for url, each := range b.byURL {
			if err := each.Sweep(ctx, b.gone); err != nil && ctx.Err() == nil {
				logr.FromContextOrDiscard(ctx).Error(err, "The journals of deleted tasks could not be swept", "bucket", url)
			}
		}
		next = start.Add(sweepBucketsAnyway)
		// A large bucket is swept less often, so that sweeping takes a bounded share of the time.
		const rest = 20
		select {
		case <-ctx.Done():
		case <-time.After(rest * time.Since(start)):
		}
	}, sweepBucketsSoon)
	return nil
}

func inBucket(task *v1alpha1.AgentTask) bool {
	return task.Status.Checkpoint != nil && task.Status.Checkpoint.Bucket != ""
}

// gone believes the cache that a task exists, but only the API server that it does not.
func (b *buckets) gone(ctx context.Context, key types.NamespacedName, uid types.UID) (bool, error) {
	if len(b.namespaces) > 0 && !slices.Contains(b.namespaces, key.Namespace) {
		return false, nil
	}
	needs := func(task *v1alpha1.AgentTask) bool {
		stored := task.Status.Checkpoint
		// A restored task has another UID, and until it has a checkpoint it may yet get the old one.
		return stored == nil || (!stored.Pruned && (task.UID == uid || stored.TaskUID == uid))
	}
	task := &v1alpha1.AgentTask{}
	if err := b.manager.GetCache().Get(ctx, key, task, client.UnsafeDisableDeepCopy); err == nil && needs(task) {
		return false, nil
	} else if err != nil && !apierrors.IsNotFound(err) {
		return false, err
	}
	task, err := b.tasks.Get(ctx, key)
	if checkpoint.Absent(err) {
		return true, nil
	}
	return err == nil && !needs(task), err
}
