// Package operator wires the controllers, the runners and their stores into one process, and orders its start and stop.
package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/controller"
	"holdfast.dev/holdfast/internal/health"
	"holdfast.dev/holdfast/internal/membership"
	"holdfast.dev/holdfast/internal/receipt"
	"holdfast.dev/holdfast/internal/resolve"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/internal/secret"
	"holdfast.dev/holdfast/internal/shallow"
	"holdfast.dev/holdfast/internal/telemetry"
	"holdfast.dev/holdfast/internal/upstream"
)

const (
	sweepEvery = 30 * time.Second
	joinEvery  = time.Second
	// farewell bounds each step of a shutdown that only saves others some time.
	farewell = 2 * time.Second
)

type operator struct {
	Options
	manager  manager.Manager
	members  *membership.Members
	board    *health.Board
	pool     *runner.Pool
	receipts *receipt.Store
	ready    atomic.Bool

	telemetry *telemetry.Telemetry
	traces    *sdktrace.TracerProvider
	// registered says that the telemetry is in the registry of metrics.
	registered bool
}

// Run runs an operator until ctx ends, and then hands its tasks over.
func Run(ctx context.Context, cluster *rest.Config, options Options) error {
	if err := options.check(); err != nil {
		return err
	}
	// Runs need the caches and the Lease for as long as they drain, so those do not end with ctx.
	alive, die := context.WithCancel(context.WithoutCancel(ctx))
	defer die()
	o := &operator{Options: options}
	defer o.stopTelemetry(ctx)
	if err := o.wire(alive, cluster); meta.IsNoMatchError(err) {
		return fmt.Errorf("install Holdfast's CRDs first, with kubectl apply -k config/crd: %w", err)
	} else if err != nil {
		return err
	}

	stopped := make(chan error, 1)
	go func() { stopped <- o.manager.Start(alive) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	drainErr := o.drain(alive)
	die()
	err := errors.Join(drainErr, <-stopped)
	if drainErr == nil {
		if err := briefly(ctx, o.members.Leave); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "The Lease is left to run out")
		}
	}
	return err
}

// drain claims nothing more, lets calls in flight end, and saves and releases every task. If that takes too long, the
// Lease is left to run out, as after a crash.
func (o *operator) drain(ctx context.Context) error {
	log := logr.FromContextOrDiscard(ctx)
	log.Info("Handing tasks over")
	ctx, cancel := context.WithTimeout(ctx, o.ShutdownGrace)
	defer cancel()
	drained := make(chan error, 1)
	go func() { drained <- o.pool.Drain(ctx, o.ShutdownGrace*4/5) }()
	if err := briefly(ctx, o.members.StopClaiming); err != nil {
		log.Error(err, "The other replicas could not be told")
	}
	if err := <-drained; err != nil {
		return fmt.Errorf("not every task was released within --shutdown-grace: %w", err)
	}
	if err := briefly(ctx, o.board.Flush); err != nil {
		log.Error(err, "The breakers could not be saved")
	}
	return nil
}

func briefly(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewell)
	defer cancel()
	return step(ctx)
}

func (o *operator) wire(ctx context.Context, cluster *rest.Config) (err error) {
	cluster = rest.CopyConfig(cluster)
	cluster.QPS = -1 // The API server's own priority and fairness does the limiting.
	suspended := resolve.NewSuspensions()
	if o.manager, err = o.newManager(ctx, cluster, suspended); err != nil {
		return err
	}
	if o.members, err = membership.New(cluster, membership.Options{Namespace: o.Namespace, LeaseDuration: o.LeaseDuration}); err != nil {
		return err
	}
	if err := o.startTelemetry(ctx); err != nil {
		return err
	}
	metered := rest.CopyConfig(cluster)
	metered.Wrap(o.telemetry.Checkpoints)
	tasks, segments, err := checkpoint.NewKube(metered)
	if err != nil {
		return err
	}
	bounded := rest.CopyConfig(cluster)
	bounded.Timeout = checkpoint.RequestTimeout
	live, err := client.New(bounded, client.Options{
		Scheme: o.manager.GetScheme(), Mapper: o.manager.GetRESTMapper(), FieldOwner: checkpoint.FieldManager,
	})
	if err != nil {
		return err
	}

	realClock, cached := clock.RealClock{}, o.manager.GetClient()
	upstreams := &upstream.Registry{Rules: o.Rules, Secrets: secret.NewStore(live, realClock), Clock: realClock}
	o.board = health.NewBoard(health.Options{
		Client: cached, Clock: realClock, Members: o.members.Count, Identity: o.members.Identity, OnTransition: o.telemetry.Transition,
		Probe: func(ctx context.Context, provider *v1alpha1.Provider, path string) error {
			return upstreams.Of(provider).Probe(ctx, path)
		},
	})
	resolver := resolve.New(cached, live, suspended, upstreams, o.board, realClock)
	store := &checkpoint.Store{
		Tasks: o.telemetry.Tasks(tasks), Segments: segments, DeleteSegments: segments.DeleteAll, Clock: realClock, Interval: o.CheckpointInterval,
	}
	o.receipts = receipt.NewStore(live, realClock)
	runs := &runner.Runner{
		Store: store, Planner: resolver, Receipts: o.receipts, Children: telemetry.Children(live), Clock: realClock, Observer: o.telemetry,
	}
	o.pool = &runner.Pool{
		Run: runs.Run, Clock: realClock, MaxTasks: o.MaxRunningTasks, MaxBytes: o.MaxRunningMiB << 20,
		Owner: func() (string, bool) { return o.members.Identity(), o.members.Healthy() },
	}
	agentTasks := &controller.AgentTasks{
		Client: cached, Store: store, Pool: o.pool, Resolver: resolver, Members: o.members, Board: o.board, Clock: realClock,
	}
	if o.Restored {
		agentTasks.RestoredAt = realClock.Now()
	}
	return errors.Join(
		agentTasks.SetupWithManager(ctx, o.manager),
		(&controller.Configs{Client: cached, Resolver: resolver, Upstreams: upstreams, Board: o.board}).SetupWithManager(o.manager),
		o.board.SetupWithManager(o.manager),
		o.useBuckets(ctx, store, live),
		o.manager.Add(manager.RunnableFunc(o.serve)),
		o.manager.Add(manager.RunnableFunc(o.sweepReceipts)),
		o.manager.AddHealthzCheck("ping", healthz.Ping),
		o.manager.AddReadyzCheck("caches", o.checkReady),
	)
}

func (o *operator) newManager(ctx context.Context, cluster *rest.Config, suspended *resolve.Suspensions) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	watches, err := rest.HTTPClientFor(cluster)
	if err != nil {
		return nil, err
	}
	options := manager.Options{
		Scheme: scheme, Logger: logr.FromContextOrDiscard(ctx), BaseContext: func() context.Context { return ctx },
		Client:                 client.Options{FieldOwner: checkpoint.FieldManager},
		HealthProbeBindAddress: o.ProbeAddress,
		PprofBindAddress:       o.PprofAddress,
		Metrics:                metricsserver.Options{BindAddress: o.MetricsAddress, SecureServing: o.MetricsSecure},
		// Names need only be unique within one manager, and tests run several in a process.
		Controller: config.Controller{SkipNameValidation: new(true)},
		Cache: cache.Options{
			HTTPClient:       &http.Client{Transport: shallow.Wrap(controller.LeanTasks{Next: cmp.Or(watches.Transport, http.DefaultTransport)})},
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject: map[client.Object]cache.ByObject{
				&v1alpha1.Agent{}:     {Transform: suspended.Note},
				&v1alpha1.AgentTask{}: {Transform: controller.TrimTask},
			},
		},
	}
	if o.MetricsSecure {
		options.Metrics.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	if len(o.WatchNamespaces) > 0 {
		options.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range o.WatchNamespaces {
			options.Cache.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	return manager.New(cluster, options)
}

// serve joins the other replicas only when every cache is whole, since from then on they leave it a share of the tasks.
func (o *operator) serve(ctx context.Context) error {
	for _, object := range []client.Object{
		&v1alpha1.Agent{}, &v1alpha1.AgentTask{}, &v1alpha1.FallbackChain{}, &v1alpha1.Provider{},
		&v1alpha1.ProviderHealth{}, &v1alpha1.RetryPolicy{}, &v1alpha1.Tool{},
	} {
		if _, err := o.manager.GetCache().GetInformer(ctx, object); err != nil && ctx.Err() == nil {
			return err
		}
	}
	o.pool.Open(ctx)
	if err := o.join(ctx); err != nil && ctx.Err() == nil {
		return fmt.Errorf("creating a Lease in the namespace %s: %w", o.Namespace, err)
	}
	o.ready.Store(true)
	logr.FromContextOrDiscard(ctx).Info("Ready", "identity", o.members.Identity())
	return o.members.Run(ctx)
}

// join gives up only on a refusal that someone must mend. A slow API server would not be helped by a restart.
func (o *operator) join(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, joinEvery, true, func(ctx context.Context) (bool, error) {
		err := o.members.Join(ctx)
		if err == nil || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err) {
			return true, err
		}
		logr.FromContextOrDiscard(ctx).Error(err, "Cannot join the other replicas; trying again")
		return false, nil
	})
}

func (o *operator) sweepReceipts(ctx context.Context) error {
	namespaces := o.WatchNamespaces
	if len(namespaces) == 0 {
		namespaces = []string{corev1.NamespaceAll}
	}
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		for _, namespace := range namespaces {
			if err := o.receipts.Sweep(ctx, namespace); err != nil && ctx.Err() == nil {
				logr.FromContextOrDiscard(ctx).Error(err, "Expired Receipts could not be deleted")
			}
		}
	}, sweepEvery)
	return nil
}

func (o *operator) checkReady(*http.Request) error {
	if !o.ready.Load() {
		return errors.New("the caches are not filled yet")
	}
	return nil
}
