package effect

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
)

const (
	// landsWithinAnnotation is the timeout and the settle of an open Receipt's call, which outlast its holder's journal.
	landsWithinAnnotation = "holdfast.dev/lands-within"
	// abandonedAnnotation is when somebody first found that nobody would close an open Receipt.
	abandonedAnnotation = "holdfast.dev/abandoned-at"
)

// Abandon returns when the last attempt of a Receipt's vanished holder has had time to land, and gives it at least the
// given time. The first call starts that time and reports it; the Receipt must then be saved.
func Abandon(receipt *v1alpha1.Receipt, now time.Time, atLeast time.Duration) (settles time.Time, started bool) {
	since, err := time.Parse(time.RFC3339Nano, receipt.Annotations[abandonedAnnotation])
	if started = err != nil; started {
		since = now
		metav1.SetMetaDataAnnotation(&receipt.ObjectMeta, abandonedAnnotation, now.UTC().Format(time.RFC3339Nano))
	}
	within, _ := time.ParseDuration(receipt.Annotations[landsWithinAnnotation])
	return since.Add(max(within, atLeast)), started
}

// MayBeSending reports whether the ledger of a finished task leaves room for an attempt that has not settled.
func (l *Ledger) MayBeSending() bool { return l.restored || l.Unfinished() != nil }
