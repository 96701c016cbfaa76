// Package footprint measures work by its memory, which unlike its time does not depend on the machine.
package footprint

import "runtime"

// Allocated is the bytes that the process asks for while work runs.
func Allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
