package resolve

import (
	"context"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
)

const (
	// readGap is the least time between two reads of one object, and so the most that a start waits for its turn.
	readGap     = 20 * time.Millisecond
	liveEntries = 64
)

// Current reports whether the Agents and ConfigMaps among a plan's sources are as the API server had them at some
// moment after since. A task keeps what it takes from them for good, and their caches may be behind that of tasks.
func (r *Resolver) Current(ctx context.Context, namespace string, sources []v1alpha1.ObjectVersion, since time.Time) (bool, error) {
	p := &pass{Resolver: r, ctx: ctx, namespace: namespace}
	for _, source := range sources {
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

// liveReads reads one kind from the API server, at a cost that does not grow with the number of callers.
type liveReads[T any, P pointerTo[T]] struct {
	reader client.Reader
	clock  resilience.Clock

	mu     sync.Mutex
	newest *lru.Cache
}

type reading[P any] struct {
	// began is zero while the read waits its turn.
	began  time.Time
	done   chan struct{}
	object P
	err    error
}

func newLiveReads[T any, P pointerTo[T]](reader client.Reader, clock resilience.Clock) *liveReads[T, P] {
	return &liveReads[T, P]{reader: reader, clock: clock, newest: lru.New(liveEntries)}
}

// get returns what a read found that began no earlier than since. The object is shared, so it must not be changed.
func (l *liveReads[T, P]) get(ctx context.Context, key types.NamespacedName, since time.Time) (P, error) {
	read := l.join(ctx, key, since)
	select {
	case <-read.done:
		return read.object, read.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (l *liveReads[T, P]) join(ctx context.Context, key types.NamespacedName, since time.Time) *reading[P] {
	l.mu.Lock()
	defer l.mu.Unlock()
	cached, _ := l.newest.Get(key)
	last, _ := cached.(*reading[P])
	if last != nil && (last.began.IsZero() || !last.began.Before(since)) {
		return last
	}
	next := &reading[P]{done: make(chan struct{}), object: new(T)}
	l.newest.Add(key, next)
	go l.read(context.WithoutCancel(ctx), key, last, next)
	return next
}

func (l *liveReads[T, P]) read(ctx context.Context, key types.NamespacedName, last, next *reading[P]) {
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
	next.err = l.reader.Get(ctx, key, next.object)
}
