// Package health keeps each Provider's breakers, holds and spend in ProviderHealth objects, so that they survive a
// restart and act as one across replicas, and wakes the tasks that wait for them.
//
// Calls only ever touch memory. Storage follows behind: a replica writes when its own view changes, and follows what
// the others have written.
package health

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
)

// MaxTargets is the most models or tools of one Provider that get a breaker each. Any more share the Provider's own.
const MaxTargets = 1024

// Options configure a Board. Only Client is required.
type Options struct {
	// Client must read from the manager's cache.
	Client client.Client
	Clock  resilience.Clock
	// Members is how many replicas divide each Provider's limits.
	Members func() int
	// Identity names this replica in the transitions that it writes.
	Identity func() string
	// Recorder defaults to the manager's.
	Recorder events.EventRecorder
	// Probe sends a Provider's health check. An error that holds no *fault.Fault says nothing about the Provider.
	Probe func(ctx context.Context, provider *v1alpha1.Provider, path string) error
	// OnTransition is told of each transition in this replica. It must not block, or call the Board.
	OnTransition func(namespace string, transition resilience.Transition)
}

// Board holds the breakers of every Provider. It is safe for concurrent use.
type Board struct {
	options Options
	clock   resilience.Clock
	// live reads past the cache.
	live  client.Reader
	queue atomic.Pointer[workqueue.TypedRateLimitingInterface[reconcile.Request]]
	lot   lot

	// mu guards these maps and all that they hold.
	mu        sync.RWMutex
	providers map[types.NamespacedName]*provider
	// breakers is keyed by ProviderHealth.
	breakers map[types.NamespacedName]*breaker
}

// NewBoard returns a Board that stores nothing and wakes nobody until it is set up with a manager.
func NewBoard(options Options) *Board {
	if options.Members == nil {
		options.Members = func() int { return 1 }
	}
	if options.Identity == nil {
		options.Identity = func() string { return "" }
	}
	return &Board{
		options:   options,
		clock:     cmp.Or[resilience.Clock](options.Clock, clock.RealClock{}),
		live:      options.Client,
		lot:       lot{lines: map[types.NamespacedName]*line{}, tasks: map[string]*parked{}},
		providers: map[types.NamespacedName]*provider{},
		breakers:  map[types.NamespacedName]*breaker{},
	}
}

// Gate returns the gate for calls to a model or tool. It reads only memory and the informer cache.
func (b *Board) Gate(object *v1alpha1.Provider, target string) *resilience.Gate {
	if gate := b.knownGate(object, target); gate != nil {
		return gate
	}
	return b.load(context.Background(), object, target).gate
}

func (b *Board) knownGate(object *v1alpha1.Provider, target string) *resilience.Gate {
	b.mu.RLock()
	defer b.mu.RUnlock()
	if p := b.providers[client.ObjectKeyFromObject(object)]; p != nil && !p.outdatedBy(object) {
		if br := p.breakerFor(target); br != nil {
			return br.gate
		}
	}
	return nil
}

// Observe takes in a Provider and its present revision, and makes sure that it has a ProviderHealth. After a change to
// its spec or its revision, open breakers probe at once. Its status tells of a change made while no operator ran.
func (b *Board) Observe(ctx context.Context, object *v1alpha1.Provider, revision string) error {
	if object.DeletionTimestamp != nil {
		return nil
	}
	root := b.load(ctx, object, "")
	b.mu.RLock()
	last := root.provider.revision
	b.mu.RUnlock()
	changed := last != nil && *last != revision
	if seen := &object.Status; last == nil && seen.ObservedGeneration > 0 {
		if changed = seen.ObservedGeneration != object.Generation || seen.Revision != revision; changed {
			if err := b.loadAll(ctx, object); err != nil {
				return err
			}
		}
	}
	b.mu.Lock()
	if root.provider.revision = &revision; changed {
		root.provider.reconsider()
	}
	b.mu.Unlock()
	return ignoreStale(b.store(ctx, root, b.options.Client, false))
}

// Drop forgets a Provider that has been deleted. The tasks that wait for its breakers are woken.
func (b *Board) Drop(namespace, name string) {
	key := types.NamespacedName{Namespace: namespace, Name: name}
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.providers[key]; p != nil {
		for _, br := range p.breakers {
			delete(b.breakers, br.key)
		}
		delete(b.providers, key)
	}
}

// loadAll loads the stored breakers that the reconciler has not come to yet.
func (b *Board) loadAll(ctx context.Context, object *v1alpha1.Provider) error {
	var stored v1alpha1.ProviderHealthList
	err := b.options.Client.List(ctx, &stored, client.InNamespace(object.Namespace), client.UnsafeDisableDeepCopy)
	for i := range stored.Items {
		if spec := &stored.Items[i].Spec; spec.ProviderRef.Name == object.Name {
			b.load(ctx, object, spec.Target)
		}
	}
	return err
}

// load returns the breaker for a target. One that is new to this process starts from what is stored.
func (b *Board) load(ctx context.Context, object *v1alpha1.Provider, target string) *breaker {
	// The cache is read before the lock is taken. Without an object there, the reconciler catches up.
	storedRoot, stored := b.cached(ctx, object, ""), b.cached(ctx, object, scoped(object, target))
	members, key := b.options.Members(), client.ObjectKeyFromObject(object)

	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.providers[key]
	if p == nil {
		p = newProvider(b.clock, object, members, b.listenerFor(key.Namespace))
		b.providers[key] = p
		b.add(p, "", storedRoot)
	}
	if p.outdatedBy(object) {
		p.configure(object.DeepCopy(), members)
		p.reconsider()
		b.retire(p)
	}
	if br := p.breakerFor(target); br != nil {
		return br
	}
	return b.add(p, scoped(p.object, target), stored)
}

func (b *Board) cached(ctx context.Context, object *v1alpha1.Provider, target string) *v1alpha1.ProviderHealth {
	var stored v1alpha1.ProviderHealth
	key := types.NamespacedName{Namespace: object.Namespace, Name: objectName(object.Name, target)}
	if err := b.options.Client.Get(ctx, key, &stored); err != nil {
		return nil
	}
	return &stored
}

func (b *Board) add(p *provider, target string, stored *v1alpha1.ProviderHealth) *breaker {
	br := p.add(target)
	b.breakers[br.key] = br
	if stored != nil && br.storedIn(stored) {
		br.follow(stored, b.clock.Now())
	}
	br.catchUp()
	return br
}

// retire drops the breakers that a change of scope has left without a purpose.
func (b *Board) retire(p *provider) {
	for target, br := range p.breakers {
		if scoped(p.object, target) != target {
			delete(p.breakers, target)
			delete(b.breakers, br.key)
			b.enqueue(br.key)
		}
	}
}

func (b *Board) listenerFor(namespace string) func(resilience.Transition) {
	return func(t resilience.Transition) {
		if !t.Followed {
			b.enqueue(types.NamespacedName{Namespace: namespace, Name: t.Breaker})
		}
		if b.options.OnTransition != nil {
			b.options.OnTransition(namespace, t)
		}
	}
}

// enqueue has a ProviderHealth reconciled. It reports false if the reconciler has not started yet.
func (b *Board) enqueue(key types.NamespacedName) bool {
	queue := b.queue.Load()
	if queue != nil {
		(*queue).Add(reconcile.Request{NamespacedName: key})
	}
	return queue != nil
}
