package receipt

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
)

// refreshShare is the part of its lifetime for which a result that has not changed is not written again.
const refreshShare = 20

func cacheKey(namespace, key string) types.NamespacedName {
	return types.NamespacedName{Namespace: namespace, Name: "cache-" + key}
}

// Cached returns the last good result under a key, if it is no older than maxAge.
func (s *Store) Cached(ctx context.Context, namespace, key string, maxAge time.Duration) (result string, age time.Duration, found bool, err error) {
	receipt, err := s.Get(ctx, cacheKey(namespace, key))
	if err != nil || receipt == nil {
		return "", 0, false, err
	}
	age = max(s.clock.Since(receipt.Spec.RecordedAt.Time), 0)
	return receipt.Spec.Result, age, age <= maxAge, nil
}

// Cache keeps a good result. One that is too long for a Receipt is not kept, since part of it would mislead.
func (s *Store) Cache(ctx context.Context, namespace, key, result string, keep time.Duration) error {
	if len(result) > effect.MaxReceiptResult {
		return nil
	}
	name, now := cacheKey(namespace, key), s.clock.Now()
	receipt := s.remembered(name)
	if receipt != nil && receipt.Spec.Result == result && now.Sub(receipt.Spec.RecordedAt.Time) < keep/refreshShare {
		return nil
	}
	receipt, err := s.Get(ctx, name)
	if err != nil {
		return err
	}
	if receipt == nil {
		receipt = &v1alpha1.Receipt{Namespace: name.Namespace, Name: name.Name}
	}
	expires := metav1.NewTime(now.Add(keep))
	if expires.Before(&receipt.Spec.Expires) {
		expires = receipt.Spec.Expires // A chain with a longer maxAge counts on it.
	}
	receipt.Spec = v1alpha1.ReceiptSpec{State: v1alpha1.ReceiptCached, Result: result, RecordedAt: metav1.NewTime(now), Expires: expires}
	if err := s.Put(ctx, receipt); !errors.Is(err, effect.ErrConflict) {
		return err
	}
	return nil // Another task has just stored a result as good as ours.
}
