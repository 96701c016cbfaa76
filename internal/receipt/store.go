// Package receipt keeps Receipts in the API server, with a memory tier for results that can no longer change.
package receipt

import (
	"context"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/effect"
)

const (
	// memoryFor bounds how long a Receipt that someone has deleted or edited is still believed.
	memoryFor     = time.Minute
	memoryEntries = 4096
	// maxRemembered keeps the memory tier within about 64 MiB.
	maxRemembered = 16 << 10
)

// Store is safe for concurrent use.
type Store struct {
	client client.Client
	clock  clock.PassiveClock
	memory *cache.LRUExpireCache
}

// NewStore takes a client that reads from the API server, not from a cache.
func NewStore(c client.Client, clock clock.PassiveClock) *Store {
	return &Store{client: c, clock: clock, memory: cache.NewLRUExpireCacheWithClock(memoryEntries, clock)}
}

// Get returns a copy of a Receipt, or nil if there is none.
func (s *Store) Get(ctx context.Context, key types.NamespacedName) (*v1alpha1.Receipt, error) {
	if receipt := s.remembered(key); receipt != nil && receipt.Spec.State == v1alpha1.ReceiptApplied {
		return receipt, nil
	}
	receipt := &v1alpha1.Receipt{}
	if err := s.client.Get(ctx, key, receipt); checkpoint.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s.remember(receipt)
	return receipt, nil
}

// Put creates a Receipt, or replaces exactly the one that was read. Otherwise it fails with effect.ErrConflict.
func (s *Store) Put(ctx context.Context, receipt *v1alpha1.Receipt) error {
	metav1.SetMetaDataLabel(&receipt.ObjectMeta, v1alpha1.ReceiptStateLabel, string(receipt.Spec.State))
	metav1.SetMetaDataLabel(&receipt.ObjectMeta, v1alpha1.ReceiptExpiresLabel, strconv.FormatInt(receipt.Spec.Expires.Unix(), 10))
	s.memory.Remove(client.ObjectKeyFromObject(receipt))
	var err error
	if receipt.ResourceVersion == "" {
		if err = s.client.Create(ctx, receipt); apierrors.IsAlreadyExists(err) {
			return effect.ErrConflict
		}
	} else if err = s.client.Update(ctx, receipt); apierrors.IsConflict(err) || checkpoint.Absent(err) {
		return effect.ErrConflict
	}
	if err == nil {
		s.remember(receipt)
	}
	return err
}

func (s *Store) remembered(key types.NamespacedName) *v1alpha1.Receipt {
	value, _ := s.memory.Get(key)
	receipt, _ := value.(*v1alpha1.Receipt)
	return receipt.DeepCopy()
}

// remember keeps a write that nobody can undo, and a cached result.
func (s *Store) remember(receipt *v1alpha1.Receipt) {
	spec := receipt.Spec
	final := spec.State == v1alpha1.ReceiptApplied && !spec.Undoable
	if (final || spec.State == v1alpha1.ReceiptCached) && len(spec.Result) <= maxRemembered {
		kept := receipt.DeepCopy()
		kept.ManagedFields = nil
		s.memory.Add(client.ObjectKeyFromObject(kept), kept, min(memoryFor, spec.Expires.Sub(s.clock.Now())))
	}
}
