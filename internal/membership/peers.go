package membership

import (
	"context"
	"errors"
	"fmt"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/internal/checkpoint"
)

// peer is what we have seen of another member's Lease. The times in it are never read, since its clock is not ours.
type peer struct {
	resourceVersion string
	// silence is how long we have watched the Lease stay the same.
	silence time.Duration
}

// observe lists the Leases, and evicts the members that have been silent for the whole of theirs.
func (m *Members) observe(ctx context.Context) error {
	list, err := m.leases.List(ctx, metav1.ListOptions{LabelSelector: MemberLabel})
	if err != nil {
		return fmt.Errorf("listing Leases: %w", err)
	}
	watched := m.timeWatched()

	peers := map[string]*peer{}
	var others []member
	for i := range list.Items {
		lease := &list.Items[i]
		if lease.Name == m.identity {
			continue
		}
		p := &peer{resourceVersion: lease.ResourceVersion}
		if seen := m.peers[lease.Name]; seen != nil && seen.resourceVersion == p.resourceVersion {
			p.silence = seen.silence + watched
		}
		if p.silence >= m.durationOf(lease) {
			evicted, evictErr := m.evict(ctx, lease)
			if evicted {
				continue
			}
			err = errors.Join(err, evictErr)
		}
		m.departed.Remove(lease.Name)
		peers[lease.Name] = p
		others = append(others, memberOf(lease))
	}
	m.peers = peers
	m.update(func() { m.others = others })
	return err
}

func memberOf(lease *coordinationv1.Lease) member {
	return member{identity: lease.Name, claiming: lease.Annotations[claimingAnnotation] != "false"}
}

// timeWatched is the time since the last look, if nothing has failed in between. It is capped, because a long gap
// means that we or the API server stood still.
func (m *Members) timeWatched() time.Duration {
	last := m.watchedAt
	m.watchedAt = m.clock.Now()
	if last.IsZero() {
		return 0
	}
	return min(m.watchedAt.Sub(last), m.duration/renewalsPerLease)
}

func (m *Members) pardon() {
	m.peers, m.watchedAt = nil, time.Time{}
}

func (m *Members) durationOf(lease *coordinationv1.Lease) time.Duration {
	if seconds := lease.Spec.LeaseDurationSeconds; seconds != nil {
		return time.Duration(*seconds) * time.Second
	}
	return m.duration
}

// evict deletes a Lease unless it has been renewed since it was read.
func (m *Members) evict(ctx context.Context, lease *coordinationv1.Lease) (bool, error) {
	unchanged := &metav1.Preconditions{UID: &lease.UID, ResourceVersion: &lease.ResourceVersion}
	err := m.leases.Delete(ctx, lease.Name, metav1.DeleteOptions{Preconditions: unchanged})
	switch {
	case apierrors.IsConflict(err):
		return false, nil
	case err != nil && !checkpoint.Absent(err):
		return false, fmt.Errorf("evicting %s: %w", lease.Name, err)
	}
	log.FromContext(ctx).Info("Evicted a member that stopped renewing its Lease", "identity", lease.Name)
	m.departed.Add(lease.Name, nil)
	return true, nil
}
