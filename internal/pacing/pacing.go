// Package pacing sets how often Go's collector runs.
package pacing

import (
	"math"
	"os"
	"runtime/debug"
)

// Together these let garbage grow to about 50 MiB and a twelfth of the live heap. By default it grows to the whole of that,
// so a small heap is collected dozens of times a second and a large one doubles.
const (
	ballastBytes = 600 << 20
	gcPercent    = 8
)

// Start leaves things as they are if GOGC is set. The caller must keep the ballast alive; it is never touched,
// so it takes no memory.
func Start() (ballast []byte) {
	if os.Getenv("GOGC") != "" {
		return nil
	}
	debug.SetGCPercent(gcPercent)
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64-ballastBytes {
		debug.SetMemoryLimit(limit + ballastBytes)
	}
	return make([]byte, ballastBytes)
}
