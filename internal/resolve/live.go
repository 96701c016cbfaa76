package resolve

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
)

const (
	// readGap is the least time between two reads of one object, and so the most that a start waits for its turn.
	readGap     = 20 * time.Millisecond
	liveEntries = 64
)

// Current reports whether a plan's Agents and ConfigMaps, and the Tools that cover its imports, are as the API server had
// them at some moment after since. Their caches may be behind that of tasks.
func (r *Resolver) Current(ctx context.Context, namespace string, planned *plan.Task, since time.Time) (bool, error) {
	for _, imported := range planned.Tools.Imports {
		tools, err := r.tools.get(ctx, types.NamespacedName{Namespace: namespace}, since)
		if err != nil {
			return false, fmt.Errorf("listing Tools: %w", err)
		}
		if !slices.Equal(coveredBy(tools, imported.Provider), imported.Covered) {
			return false, nil
		}
	}
	p := &pass{Resolver: r, ctx: ctx, namespace: namespace}
	for _, source := range planned.Sources {
		var object client.Object
		var err error
		switch key := (types.NamespacedName{Namespace: namespace, Name: source.Name}); source.Kind {
		case "Agent":
			object, err = r.agents.get(ctx, key, since)
		case "ConfigMap":
			object, err = r.configMaps.get(ctx, key, since)
		default:
			continue
		}
		switch {
		case apierrors.IsNotFound(err):
			return false, nil
		case err != nil:
			return false, fmt.Errorf("reading %s %q: %w", source.Kind, source.Name, err)
		case p.versionOf(object) != source.Version:
			return false, nil
		}
	}
	return true, nil
}

type fetcher[T any] func(ctx context.Context, key types.NamespacedName, into *T) error

func getter[T any, P pointerTo[T]](reader client.Reader) fetcher[T] {
	return func(ctx context.Context, key types.NamespacedName, into *T) error {
		return reader.Get(ctx, key, P(into))
	}
}

// liveReads reads one kind from the API server, at a cost that does not grow with the number of callers.
type liveReads[T any] struct {
	fetch fetcher[T]
	clock resilience.Clock

	mu     sync.Mutex
	newest *lru.Cache
}

type reading[T any] struct {
	// began is zero while the read waits its turn.
	began  time.Time
	done   chan struct{}
	object *T
	err    error
}

func newLiveReads[T any](fetch fetcher[T], clock resilience.Clock) *liveReads[T] {
	return &liveReads[T]{fetch: fetch, clock: clock, newest: lru.New(liveEntries)}
}

// get returns what a read found that began no earlier than since. The object is shared, so it must not be changed.
func (l *liveReads[T]) get(ctx context.Context, key types.NamespacedName, since time.Time) (*T, error) {
	read := l.join(ctx, key, since)
	select {
	case <-read.done:
		return read.object, read.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *liveReads[T]) join(ctx context.Context, key types.NamespacedName, since time.Time) *reading[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	cached, _ := l.newest.Get(key)
	last, _ := cached.(*reading[T])
	if last != nil && (last.began.IsZero() || !last.began.Before(since)) {
		return last
	}
	next := &reading[T]{done: make(chan struct{}), object: new(T)}
	l.newest.Add(key, next)
	go l.read(context.WithoutCancel(ctx), key, last, next)
	return next
}

func (l *liveReads[T]) read(ctx context.Context, key types.NamespacedName, last, next *reading[T]) {
	defer close(next.done)
	if last != nil {
		<-last.done
		if wait := readGap - l.clock.Since(last.began); wait > 0 {
			<-l.clock.After(wait)
		}
	}
	l.mu.Lock()
	next.began = l.clock.Now()
	l.mu.Unlock()
	next.err = l.fetch(ctx, key, next.object)
}
