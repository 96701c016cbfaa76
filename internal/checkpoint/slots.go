package checkpoint

import (
	"context"
	"sync"

	"holdfast.dev/holdfast/internal/fair"
)

// maxWrites is how many checkpoints may be in flight when one of each urgency starts. More only queue inside the API
// server, in no useful order, and the fewer of them can wait, the less a barrier does.
var maxWrites = [...]int{barrier: 32, hastened: 16, background: 8}

type urgency int

const (
	// barrier holds up a runner.
	barrier urgency = iota
	// hastened is the outcome of a write that cannot be sent again.
	hastened
	background
)

// slots lets the most urgent write go first, and shares the rest among namespaces.
type slots struct {
	mu      sync.Mutex
	taken   int
	waiting [background + 1]fair.Queue[chan struct{}]
}

func (s *slots) acquire(ctx context.Context, namespace string, u urgency) error {
	s.mu.Lock()
	if s.taken < maxWrites[u] {
		s.taken++
		s.mu.Unlock()
		return nil
	}
	granted := make(chan struct{})
	s.waiting[u].Push(namespace, granted)
	s.mu.Unlock()
	select {
	case <-granted:
		return nil
	case <-ctx.Done():
		go func() { <-granted; s.release() }()
		return context.Cause(ctx)
	}
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken--
	for u := range s.waiting {
		if s.taken >= maxWrites[u] {
			return
		}
		if next, found := s.waiting[u].Pop(nil); found {
			s.taken++
			close(next)
			return
		}
	}
}

// lend frees a slot that the caller holds. Taking it back never waits, even if that makes one too many for a moment.
func (s *slots) lend() (takeBack func()) {
	s.release()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.taken++
	}
}
