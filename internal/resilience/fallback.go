package resilience

import (
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// worthLeaving reports whether a later link is a better bet than a wait for link i.
func (w *walker) worthLeaving(i int, f *fault.Fault, wait time.Duration) bool {
	return wait > w.Links[i].Policy.fallbackAfter() && w.hasFallback(i, f)
}

// hasFallback reports whether a link after i could be called about now, if link i were left for f.
func (w *walker) hasFallback(i int, f *fault.Fault) bool {
	for j := i + 1; j < len(w.Links); j++ {
		link := &w.Links[j]
		if skipped := w.skipped(link); skipped != nil {
			f = skipped.Fault
			continue
		}
		if !f.Among(link.After) {
			continue
		}
		if left := w.Cursor.departure(link.ID); left != nil && !w.due(j, left) {
			f = left.Fault
			continue
		}
		if f = w.hindrance(i, link); f == nil {
			return true
		}
	}
	return w.servedBeyond(i, f)
}

// servedBeyond reports whether one of the caller's own links could be called about now, after f on link i.
func (w *walker) servedBeyond(i int, f *fault.Fault) bool {
	if w.Beyond == nil {
		return false
	}
	for _, link := range w.Beyond() {
		if !f.Among(link.After) {
			continue
		}
		if f = w.hindrance(i, &link); f == nil {
			return true
		}
	}
	return false
}

// hindrance is why a fallback for link i could not be called about now, or nil.
func (w *walker) hindrance(i int, fallback *Link) *fault.Fault {
	o := fallback.Gate.refusal()
	if o == nil || (o.held() && o.until.Sub(w.clock.Now()) <= w.Links[i].Policy.fallbackAfter()) {
		return nil
	}
	return o.fault
}
