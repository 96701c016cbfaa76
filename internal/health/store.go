package health

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/resilience"
)

const writeTimeout = 15 * time.Second

// Flush stores all spend that is not stored yet. It is for the end of the process, after the last call.
func (b *Board) Flush(ctx context.Context) error {
	var roots []*breaker
	b.mu.RLock()
	for _, p := range b.providers {
		if p.shared.Spend().Unsaved > 0 {
			roots = append(roots, p.root())
		}
	}
	b.mu.RUnlock()

	var errs []error
	for _, root := range roots {
		errs = append(errs, retry.OnError(retry.DefaultRetry, stale, func() error { return b.store(ctx, root, b.live, true) }))
	}
	return errors.Join(errs...)
}

// stale reports whether a write lost to one that we have not seen yet.
func stale(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }

// ignoreStale drops an error that needs no retry, because the write that won will bring the reconciler back.
func ignoreStale(err error) error {
	if stale(err) {
		return nil
	}
	return err
}

// store brings a breaker and its ProviderHealth into agreement. With force, figures do not wait for their interval.
func (b *Board) store(ctx context.Context, br *breaker, reader client.Reader, force bool) error {
	br.storing.Lock()
	defer br.storing.Unlock()
	stored, err := b.ensure(ctx, br, reader)
	if err != nil {
		return err
	}
	if !br.storedIn(stored) {
		return b.disown(ctx, br.key)
	}
	v, next := b.decide(br, stored, force)
	if next == nil {
		return nil
	}
	// A write that is cut off at shutdown may still land, and its spend would then be added twice.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if err := b.options.Client.Status().Update(ctx, next); err != nil {
		return fmt.Errorf("updating ProviderHealth %s: %w", br.key, err)
	}
	b.settle(br, v, next)
	b.record(stored, next)
	return nil
}

// ensure returns a breaker's ProviderHealth, which it creates or adopts if need be.
func (b *Board) ensure(ctx context.Context, br *breaker, reader client.Reader) (*v1alpha1.ProviderHealth, error) {
	b.mu.RLock()
	owner := br.provider.object
	b.mu.RUnlock()
	// Without blockOwnerDeletion, which would need leave to update the Provider's finalizers.
	owners := []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "Provider", Name: owner.Name, UID: owner.UID, Controller: new(true),
	}}

	stored := &v1alpha1.ProviderHealth{}
	err := reader.Get(ctx, br.key, stored)
	switch {
	case apierrors.IsNotFound(err):
		stored.ObjectMeta = metav1.ObjectMeta{Namespace: br.key.Namespace, Name: br.key.Name, OwnerReferences: owners}
		stored.Spec = v1alpha1.ProviderHealthSpec{ProviderRef: v1alpha1.Ref{Name: owner.Name}, Target: br.target}
		err = b.options.Client.Create(ctx, stored)
	case err == nil && br.storedIn(stored) && adoptable(stored, owner):
		stored.OwnerReferences = owners
		err = b.options.Client.Update(ctx, stored)
	}
	if err != nil {
		return nil, fmt.Errorf("ensuring ProviderHealth %s: %w", br.key, err)
	}
	return stored, nil
}

// adoptable reports whether a ProviderHealth was made by hand, or is left over from an earlier Provider of that name.
func adoptable(stored *v1alpha1.ProviderHealth, owner *v1alpha1.Provider) bool {
	controller := metav1.GetControllerOf(stored)
	return controller == nil || (controller.UID != owner.UID && !owner.CreationTimestamp.Before(&stored.CreationTimestamp))
}

// decide follows a ProviderHealth, and returns our view and what should be written in its place, if anything.
func (b *Board) decide(br *breaker, stored *v1alpha1.ProviderHealth, force bool) (view, *v1alpha1.ProviderHealth) {
	identity, now := b.options.Identity(), b.clock.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	br.follow(stored, now)
	br.queued = false
	v, next := br.view(now), stored.DeepCopy()
	v.render(next, identity, now)

	behind := stored.Status.ObservedGeneration != stored.Generation || stored.Status.Transitions < v.standing.transitions ||
		understates(stored.Status.Spend, v.spend)
	differs := func() bool { return !equality.Semantic.DeepEqual(stored.Status, next.Status) }
	if !differs() {
		br.told.standing, br.disputedAt = v.standing, time.Time{}
	} else if br.disputedAt.IsZero() {
		br.disputedAt = now
	}
	if !force && !behind && !br.due(v, now) {
		return v, nil
	}
	v.renderFigures(next, br.told.figures)
	v.renderSpend(&next.Status, br.provider.costLimit().Per)
	if !differs() {
		br.told, br.figuresAt = v, now
		return v, nil
	}
	// If the write fails the reconciler comes back by itself, at a pace that spares the API server.
	br.queued = true
	return v, next
}

// understates reports whether a total has gone backwards, as when a replica that lags brings a deleted object back.
func understates(stored *v1alpha1.Spend, known resilience.Spend) bool {
	return stored != nil && stored.Since.Time.Equal(known.Period.Truncate(time.Second)) && stored.Amount < known.Stored
}

// settle notes that a view has been written.
func (b *Board) settle(br *breaker, v view, written *v1alpha1.ProviderHealth) {
	b.mu.Lock()
	defer b.mu.Unlock()
	br.told, br.disputedAt, br.queued = v, time.Time{}, false
	br.provider.shared.FollowSpend(v.spend.Period, v.spend.Stored+v.spend.Unsaved, v.spend.Unsaved)
	br.follow(written, b.clock.Now())
}

// record emits an Event for a transition. Only the replica that wrote it gets here.
func (b *Board) record(was, is *v1alpha1.ProviderHealth) {
	if was.Status.State == "" && is.Status.State == v1alpha1.BreakerClosed || is.Status.Transitions == was.Status.Transitions {
		return
	}
	state, kind := resilience.State(is.Status.State), corev1.EventTypeNormal
	if state == resilience.Open {
		kind = corev1.EventTypeWarning
	}
	b.options.Recorder.Eventf(is, nil, kind, "Breaker"+string(state), "Transition", "%s", describe(state, is.Status.LastFault))
}
