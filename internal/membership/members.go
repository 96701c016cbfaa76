// Package membership knows which operator processes are alive, from one Lease each.
//
// It says who should try to run a task. It never decides who does: the conditional write of a task's owner does that,
// so a wrong view here costs time and nothing else.
package membership

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"

	"holdfast.dev/holdfast/internal/checkpoint"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=system,resources=leases,verbs=get;list;create;patch;delete

const (
	// DefaultLeaseDuration is how long a member may be silent before others evict it.
	DefaultLeaseDuration = 10 * time.Second
	// departedMemory is how many members are remembered as gone, to save a read for each of their tasks.
	departedMemory = 1024
)

// Options configure Members.
type Options struct {
	// Namespace holds the Leases of all members.
	Namespace string
	// LeaseDuration is at least a second. It defaults to DefaultLeaseDuration.
	LeaseDuration time.Duration
	// Clock defaults to the real one.
	Clock clock.WithTicker
}

// Members is one process's Lease and its view of the others'. It is safe for concurrent use.
type Members struct {
	leases   coordinationclient.LeaseInterface
	dialer   *connrotation.Dialer
	duration time.Duration
	clock    clock.WithTicker
	departed *lru.Cache

	// writing orders all changes to our own Lease, and guards the fields down to mu.
	writing sync.Mutex
	// candidate is the identity of a Lease whose creation may or may not have succeeded.
	candidate string
	peers     map[string]*peer
	// watchedAt is the last time that the peers were observed with our own Lease in order.
	watchedAt time.Time

	mu       sync.RWMutex
	identity string
	// renewedAt is when the last renewal that succeeded was sent. It is zero while we hold no Lease.
	renewedAt time.Time
	claiming  bool
	left      bool
	// others lists the other members by identity.
	others []member
	told   view
	// news is set when there is a change to tell that a comparison with told might miss.
	news      bool
	listeners []func()
}

type member struct {
	identity string
	claiming bool
}

// view is everything whose change is worth telling.
type view struct {
	self    member
	healthy bool
	others  []member
}

// New returns a process that has not joined yet. It talks to the API server over a connection of its own, so that
// checkpoint writes cannot hold up a renewal.
func New(config *rest.Config, options Options) (*Members, error) {
	duration := cmp.Or(options.LeaseDuration, DefaultLeaseDuration)
	if duration < time.Second {
		return nil, fmt.Errorf("the Lease duration must be at least 1s, not %s", duration)
	}
	if problems := validation.IsDNS1123Label(options.Namespace); len(problems) > 0 {
		return nil, fmt.Errorf("invalid namespace %q for Leases: %s", options.Namespace, problems[0])
	}
	config = rest.CopyConfig(config)
	config.QPS, config.RateLimiter = -1, nil
	config.Timeout = duration / 2
	if config.Dial == nil {
		config.Dial = (&net.Dialer{}).DialContext
	}
	// client-go shares a connection among configs unless their dialers differ.
	dialer := connrotation.NewDialer(config.Dial)
	config.Dial = dialer.DialContext
	client, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("creating the Lease client: %w", err)
	}
	return &Members{
		leases:   client.Leases(options.Namespace),
		dialer:   dialer,
		duration: duration,
		clock:    cmp.Or[clock.WithTicker](options.Clock, clock.RealClock{}),
		departed: lru.New(departedMemory),
		claiming: true,
	}, nil
}

// Identity is the name of our Lease. It is empty before Join, and changes if we are evicted and rejoin.
func (m *Members) Identity() string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.identity
}

// Healthy reports whether our Lease was renewed lately enough that nobody can be about to evict us.
func (m *Members) Healthy() bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.healthy()
}

func (m *Members) healthy() bool {
	return !m.renewedAt.IsZero() && m.clock.Since(m.renewedAt) < m.duration*2/3
}

// Count is the number of members that may be making calls, ourselves included.
func (m *Members) Count() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return len(m.others) + 1
}

// Assigned reports whether we are the member that should claim a task. A member that is not Healthy, or has stopped
// claiming, is assigned nothing.
func (m *Members) Assigned(uid types.UID) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if !m.claiming || !m.healthy() {
		return false
	}
	ours := weight(m.identity, uid)
	return !slices.ContainsFunc(m.others, func(other member) bool {
		return other.claiming && bytes.Compare(weight(other.identity, uid), ours) > 0
	})
}

// weight is a member's score for a task in rendezvous hashing. Members of different releases must agree on it.
func weight(identity string, uid types.UID) []byte {
	sum := sha256.Sum256([]byte(identity + "/" + string(uid)))
	return sum[:]
}

// Gone reports whether a member's Lease no longer exists, so that its tasks may be taken over. A member that is merely
// missing from our view may have joined a moment ago, so that takes a live read.
func (m *Members) Gone(ctx context.Context, identity string) (bool, error) {
	if m.present(identity) {
		return false, nil
	}
	if _, known := m.departed.Get(identity); known || len(validation.IsDNS1123Subdomain(identity)) > 0 {
		return true, nil
	}
	lease, err := m.leases.Get(ctx, identity, metav1.GetOptions{})
	if checkpoint.Absent(err) {
		m.departed.Add(identity, nil)
		return true, nil
	}
	if err != nil {
		return false, fmt.Errorf("reading Lease %s: %w", identity, err)
	}
	// The caller now waits to hear that this member has gone, which may be before our next look.
	m.update(func() {
		if !slices.Contains(m.others, memberOf(lease)) && identity != m.identity {
			m.others = append(slices.Clip(m.others), memberOf(lease))
			m.news = true
		}
	})
	return false, nil
}

func (m *Members) present(identity string) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return (identity == m.identity && !m.renewedAt.IsZero()) ||
		slices.ContainsFunc(m.others, func(other member) bool { return other.identity == identity })
}

// OnChange has changed called whenever the members, our identity or our health have changed. It must not block.
func (m *Members) OnChange(changed func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.listeners = append(m.listeners, changed)
}

// announce calls the listeners if there is news.
func (m *Members) announce() {
	m.mu.Lock()
	was, news, listeners := m.told, m.news, m.listeners
	is := view{self: member{m.identity, m.claiming}, healthy: m.healthy(), others: m.others}
	m.told, m.news = is, false
	m.mu.Unlock()

	if news || is.self != was.self || is.healthy != was.healthy || !slices.Equal(is.others, was.others) {
		for _, changed := range listeners {
			changed()
		}
	}
}

func (m *Members) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}
