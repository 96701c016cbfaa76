package resilience

import (
	"math"
	"time"
)

// As a deadline nears, a wait takes at most this part of the time left, and so does an attempt that has a fallback.
const (
	waitShare    = 4
	attemptShare = 2
)

// minShrunkWait keeps the last moments before a deadline from turning into a burst of calls.
const minShrunkWait = 100 * time.Millisecond

func (w *walker) shrink(wait time.Duration) time.Duration {
	return min(wait, max(w.timeLeft()/waitShare, minShrunkWait))
}

// timeLeft is the time until the deadline. A write that is made after it, such as an undo, is not hurried.
func (w *walker) timeLeft() time.Duration {
	if !w.Deadline.IsZero() {
		if left := w.Deadline.Sub(w.clock.Now()); left > 0 || w.Caller != ForWrite {
			return left
		}
	}
	return math.MaxInt64
}
