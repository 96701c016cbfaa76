// Package secret reads the Secrets that a namespace has given to Holdfast, one at a time and with only the get verb.
package secret

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
)

const (
	// MaxValueBytes is the longest value that is used.
	MaxValueBytes = outbound.MaxCredentialBytes

	maxCached   = 4096
	readTimeout = 5 * time.Second
)

// Store implements outbound.Secrets. It is safe for concurrent use.
type Store struct {
	reader  client.Reader
	clock   clock.PassiveClock
	cache   *lru.Cache
	flights singleflight.Group
}

// entry is what the API server last said about one Secret.
type entry struct {
	version string
	// values has a nil for each value that is too long. It is empty if the Secret is unusable.
	values map[string]*string
	// unusable says why the Secret cannot be used.
	unusable error
	// triedAt is when the API server was last asked, and unreachable whether it failed to answer then.
	triedAt     time.Time
	unreachable bool
}

// NewStore returns a Store. reader must read from the API server: a cached one would watch every Secret there is.
func NewStore(reader client.Reader, clock clock.PassiveClock) *Store {
	return &Store{reader: reader, clock: clock, cache: lru.New(maxCached)}
}

// Value returns a value without the white space around it. While the API server is unreachable it is the last one
// read, however old.
func (s *Store) Value(ctx context.Context, namespace string, key outbound.SecretKey, maxAge time.Duration) (string, error) {
	e, err := s.get(ctx, client.ObjectKey{Namespace: namespace, Name: key.Name}, maxAge)
	if err != nil {
		return "", err
	}
	if e.unusable != nil {
		return "", e.unusable
	}
	switch value, ok := e.values[key.Key]; {
	case !ok:
		return "", fmt.Errorf("the Secret %q has no key %q; its keys are %q", key.Name, key.Key, slices.Sorted(maps.Keys(e.values)))
	case value == nil:
		return "", fmt.Errorf("key %q of Secret %q is longer than the limit of %d bytes", key.Key, key.Name, MaxValueBytes)
	case *value == "":
		return "", fmt.Errorf("key %q of Secret %q is empty", key.Key, key.Name)
	default:
		return *value, nil
	}
}

// Version returns a Secret's resourceVersion, or "" if it is missing or has never been read.
func (s *Store) Version(ctx context.Context, namespace, name string, maxAge time.Duration) string {
	e, _ := s.get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, maxAge)
	return e.version
}

func (s *Store) cached(name client.ObjectKey) (entry, bool) {
	value, _ := s.cache.Get(name)
	e, ok := value.(entry)
	return e, ok
}

func (s *Store) get(ctx context.Context, name client.ObjectKey, maxAge time.Duration) (entry, error) {
	last, known := s.cached(name)
	if known && s.clock.Since(last.triedAt) < maxAge {
		return last, nil
	}
	flight := s.flights.DoChan(name.String(), func() (any, error) {
		if e, known := s.cached(name); known && s.clock.Since(e.triedAt) < maxAge {
			return e, nil // Another flight has just landed.
		}
		detached, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
		defer cancel()
		return s.refresh(detached, name)
	})
	if known && last.unreachable && maxAge > 0 {
		return last, nil // Calls are not held up again and again by an API server that is down.
	}
	select {
	case result := <-flight:
		e, _ := result.Val.(entry)
		return e, result.Err
	case <-ctx.Done():
		if known {
			return last, nil
		}
		return entry{}, unreachable(name, context.Cause(ctx))
	}
}

func (s *Store) refresh(ctx context.Context, name client.ObjectKey) (entry, error) {
	now := s.clock.Now()
	var secret corev1.Secret
	var e entry
	err := s.reader.Get(ctx, name, &secret)
	// A bare status may be that of a proxy in front of the API server.
	switch answered := !apierrors.IsUnexpectedServerError(err); {
	case err == nil:
		e = entryOf(&secret)
	case answered && apierrors.IsNotFound(err):
		e.unusable = fmt.Errorf("the Secret %q does not exist in namespace %q; create it with the label %s=true", name.Name, name.Namespace, v1alpha1.CredentialsLabel)
	case answered && apierrors.IsForbidden(err):
		e.unusable = fmt.Errorf("the operator may not read Secret %q; grant it get on secrets in namespace %q", name.Name, name.Namespace)
	default:
		var known bool
		if e, known = s.cached(name); !known {
			return entry{}, unreachable(name, err)
		}
		e.unreachable = true
	}
	e.triedAt = now
	s.cache.Add(name, e)
	return e, nil
}

func entryOf(secret *corev1.Secret) entry {
	e := entry{version: secret.ResourceVersion}
	if secret.Labels[v1alpha1.CredentialsLabel] != "true" {
		e.unusable = fmt.Errorf("the Secret %q lacks the label %s=true; to let Holdfast use it, run: kubectl label secret %s -n %s --overwrite %s=true",
			secret.Name, v1alpha1.CredentialsLabel, secret.Name, secret.Namespace, v1alpha1.CredentialsLabel)
		return e
	}
	e.values = make(map[string]*string, len(secret.Data))
	for key, value := range secret.Data {
		e.values[key] = nil
		if len(value) <= MaxValueBytes {
			// Some editors start a file with a byte order mark.
			e.values[key] = new(strings.TrimSpace(strings.TrimPrefix(string(value), "\uFEFF")))
		}
	}
	return e
}

func unreachable(name client.ObjectKey, err error) error {
	return fault.New(fault.ConnectionFailed, "reading Secret %q from the API server: %v", name.Name, err)
}
