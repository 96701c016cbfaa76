package membership

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
	"uuid"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/internal/checkpoint"
)

const (
	// MemberLabel marks the Leases of members.
	MemberLabel = "holdfast.dev/member"
	// claimingAnnotation is "false" on the Lease of a member that is shutting down.
	claimingAnnotation = "holdfast.dev/claiming"

	renewalsPerLease = 5
	looksPerLease    = 10
	// maxLookInterval bounds how long it takes to notice that a member has come, gone or stopped claiming.
	maxLookInterval = time.Second
)

// Join creates our Lease under a new identity and takes a first look at the others.
func (m *Members) Join(ctx context.Context) error {
	return m.tick(ctx)
}

// Run renews our Lease, observes the others and evicts the dead, until ctx ends. If we are evicted it joins again
// under a new identity. It should outlast the tasks that this process runs.
func (m *Members) Run(ctx context.Context) error {
	ticker := m.clock.NewTicker(min(m.duration/looksPerLease, maxLookInterval))
	defer ticker.Stop()
	failing := false
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C():
		}
		err := m.tick(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot keep up membership; trying until it works")
		}
		failing = err != nil
	}
}

// StopClaiming tells the others to take new and released tasks without us. We still own the tasks that we run.
// If it fails, the next renewal tells them.
func (m *Members) StopClaiming(ctx context.Context) error {
	m.update(func() { m.claiming = false })
	defer m.announce()
	m.writing.Lock()
	defer m.writing.Unlock()
	if m.renewedAt.IsZero() {
		return nil
	}
	return m.renew(ctx)
}

// Leave deletes our Lease for good, which lets others take over any task that still names us.
func (m *Members) Leave(ctx context.Context) error {
	defer m.announce()
	m.writing.Lock()
	defer m.writing.Unlock()
	m.update(func() { m.left, m.renewedAt = true, time.Time{} })
	if m.identity == "" {
		return nil
	}
	if err := m.leases.Delete(ctx, m.identity, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting Lease %s: %w", m.identity, err)
	}
	return nil
}

func (m *Members) tick(ctx context.Context) error {
	// A lapse is told before it is mended, since whatever was put off during it needs another look afterwards.
	m.announce()
	defer m.announce()
	m.writing.Lock()
	defer m.writing.Unlock()
	if m.left {
		return nil
	}
	if !m.Healthy() {
		// Whatever kept us from renewing may have kept the others too, so each gets a whole Lease from now.
		m.pardon()
	}
	err := m.hold(ctx)
	if err == nil {
		err = m.observe(ctx)
	}
	if err != nil {
		m.watchedAt = time.Time{}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		// client-go would keep a silent connection for 45 s, far longer than a Lease. Another API server may answer.
		m.dialer.CloseAll()
	}
	return err
}

// hold makes sure that we have a Lease, and that it is fresh.
func (m *Members) hold(ctx context.Context) error {
	if !m.renewedAt.IsZero() && m.clock.Since(m.renewedAt) >= m.duration/renewalsPerLease {
		if err := m.renew(ctx); err != nil {
			return err
		}
	}
	if m.renewedAt.IsZero() {
		return m.create(ctx)
	}
	return nil
}

func (m *Members) create(ctx context.Context) error {
	if m.candidate == "" {
		m.candidate = "holdfast-" + uuid.New().String()
	}
	now := m.clock.Now()
	lease := m.renewal(now)
	lease.Name, lease.Labels = m.candidate, map[string]string{MemberLabel: "true"}
	lease.Spec.HolderIdentity = &lease.Name
	lease.Spec.AcquireTime = lease.Spec.RenewTime
	lease.Spec.LeaseDurationSeconds = new(int32(math.Ceil(m.duration.Seconds())))
	_, err := m.leases.Create(ctx, lease, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		err = m.patch(ctx, lease.Name, now)
	}
	if err != nil {
		return fmt.Errorf("creating Lease %s: %w", lease.Name, err)
	}
	m.candidate = ""
	m.update(func() { m.identity, m.renewedAt = lease.Name, now })
	return nil
}

// renew never brings a Lease back: others may already have acted on its absence.
func (m *Members) renew(ctx context.Context) error {
	now := m.clock.Now()
	err := m.patch(ctx, m.identity, now)
	if checkpoint.Absent(err) {
		log.FromContext(ctx).Info("Evicted by another member", "identity", m.identity)
		now = time.Time{}
	} else if err != nil {
		return fmt.Errorf("renewing Lease %s: %w", m.identity, err)
	}
	// A renewal may itself take long enough for a lapse.
	m.update(func() { m.news, m.renewedAt = m.news || !m.healthy(), now })
	return nil
}

func (m *Members) patch(ctx context.Context, name string, now time.Time) error {
	patch, err := json.Marshal(m.renewal(now))
	if err == nil {
		_, err = m.leases.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}

// renewal is the part of our Lease that changes.
func (m *Members) renewal(now time.Time) *coordinationv1.Lease {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return &coordinationv1.Lease{
		Annotations: map[string]string{claimingAnnotation: strconv.FormatBool(m.claiming)},
		Spec:        coordinationv1.LeaseSpec{RenewTime: new(metav1.NewMicroTime(now))},
	}
}
