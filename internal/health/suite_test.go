package health_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/events"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/test/controlplane"
)

const (
	tick     = 200 * time.Millisecond
	cooldown = 24 * time.Hour
)

var (
	plane     *controlplane.ControlPlane
	namespace string
	clock     *clocktesting.FakeClock
	recorder  *events.FakeRecorder

	overloaded = fault.New(fault.Overloaded, "try later")
)

func TestHealth(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultConsistentlyDuration(200 * time.Millisecond)
	log.SetLogger(GinkgoLogr)
	RunSpecs(t, "Health")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	plane, err = controlplane.Start(ctx, controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
})

var _ = BeforeEach(func(ctx context.Context) {
	var err error
	namespace, err = plane.NewNamespace(ctx)
	Expect(err).NotTo(HaveOccurred())
	clock = clocktesting.NewFakeClock(time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC))
	recorder = events.NewFakeRecorder(100)
})

// replica is a Board with a manager and a cache of its own.
type replica struct {
	*health.Board
	cache client.Client
	// writes counts status updates, and offline fails them.
	writes  atomic.Int64
	offline atomic.Bool
	stop    func()
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func start(edits ...func(*health.Options)) *replica {
	GinkgoHelper()
	r := &replica{}
	counted := rest.CopyConfig(plane.Config)
	counted.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if strings.HasSuffix(request.URL.Path, "/status") {
				if r.offline.Load() {
					return nil, errors.New("offline")
				}
				r.writes.Add(1)
			}
			return next.RoundTrip(request)
		})
	})
	mgr, err := manager.New(counted, manager.Options{
		Scheme:     plane.Scheme,
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}},
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	Expect(err).NotTo(HaveOccurred())
	options := health.Options{Client: mgr.GetClient(), Clock: clock, Recorder: recorder}
	for _, edit := range edits {
		edit(&options)
	}
	r.Board, r.cache = health.NewBoard(options), mgr.GetClient()
	Expect(r.SetupWithManager(mgr)).To(Succeed())

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- mgr.Start(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		Expect(<-done).To(Succeed())
	})
	DeferCleanup(r.stop)
	Expect(mgr.GetCache().WaitForCacheSync(ctx)).To(BeTrue())
	return r
}

// create makes a Provider whose breakers stay open until a test moves the clock on purpose.
func create(edits ...func(*v1alpha1.ProviderSpec)) *v1alpha1.Provider {
	GinkgoHelper()
	provider := &v1alpha1.Provider{
		Namespace: namespace, Name: "openai",
		Spec: v1alpha1.ProviderSpec{
			Protocol: v1alpha1.ProtocolOpenAI,
			Breaker:  &v1alpha1.Breaker{Cooldown: v1alpha1.NewDuration(cooldown), Window: v1alpha1.NewDuration(cooldown)},
		},
	}
	for _, edit := range edits {
		edit(&provider.Spec)
	}
	Expect(plane.Client.Create(context.Background(), provider)).To(Succeed())
	return provider
}

// observe does as the Provider reconciler does, once the replica's cache has this edition of the Provider.
func (r *replica) observe(provider *v1alpha1.Provider) {
	GinkgoHelper()
	Eventually(func() (string, error) {
		var cached v1alpha1.Provider
		err := r.cache.Get(context.Background(), client.ObjectKeyFromObject(provider), &cached)
		return cached.ResourceVersion, err
	}).Should(Equal(provider.ResourceVersion))
	Expect(r.Observe(context.Background(), provider, provider.Status.Revision)).To(Succeed())
}

func change[T client.Object](object T, edit func(T)) {
	GinkgoHelper()
	before, _ := object.DeepCopyObject().(T)
	edit(object)
	Expect(plane.Client.Patch(context.Background(), object, client.MergeFrom(before))).To(Succeed())
}

// call makes one attempt that ends in f, if the gate admits it.
func call(gate *resilience.Gate, f *fault.Fault, cost float64) resilience.Result {
	GinkgoHelper()
	result, err := resilience.Walk{
		Links: []resilience.Link{{ID: "link", Gate: gate, Policy: resilience.Policy{MaxAttempts: 1}}},
		Try: func(context.Context, resilience.Attempt) (resilience.Spent, error) {
			if f != nil {
				return resilience.Spent{}, f
			}
			return resilience.Spent{Cost: cost}, nil
		},
	}.Run(context.Background())
	Expect(err).NotTo(HaveOccurred())
	return result
}

func trip(gate *resilience.Gate) {
	for range 5 {
		call(gate, overloaded, 0)
	}
}

func stored(name string) func() (*v1alpha1.ProviderHealth, error) {
	return func() (*v1alpha1.ProviderHealth, error) {
		object := &v1alpha1.ProviderHealth{}
		return object, plane.Client.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: name}, object)
	}
}

// ticking moves the clock by one of the Board's ticks each time that it is polled.
func ticking[T any](poll func() T) func() T {
	return func() T {
		clock.Step(tick)
		return poll()
	}
}

// settled ticks until a ProviderHealth matches, and returns it.
func settled(name string, matchers ...OmegaMatcher) (object *v1alpha1.ProviderHealth) {
	GinkgoHelper()
	Eventually(func() (_ *v1alpha1.ProviderHealth, err error) {
		clock.Step(tick)
		object, err = stored(name)()
		return object, err
	}).Should(And(matchers...))
	return object
}

// inState checks the state and that the conditions agree with it.
func inState(state v1alpha1.BreakerState) OmegaMatcher {
	return And(HaveField("Status.State", state),
		has(v1alpha1.ConditionBreakerOpen, state == v1alpha1.BreakerOpen),
		has(v1alpha1.ConditionBreakerHalfOpen, state == v1alpha1.BreakerHalfOpen))
}

func has(condition string, holds bool) OmegaMatcher {
	return HaveField("Status.Conditions", Satisfy(func(conditions []metav1.Condition) bool {
		c := meta.FindStatusCondition(conditions, condition)
		return c != nil && (c.Status == metav1.ConditionTrue) == holds
	}))
}

func parkedFor(reason string) OmegaMatcher {
	return And(HaveField("Verdict", resilience.Parked), HaveField("Reason", reason))
}

func served() OmegaMatcher { return HaveField("Verdict", resilience.Served) }
