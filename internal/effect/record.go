package effect

import (
	"encoding/json"
	"fmt"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
)

// Record is all that is known of one write.
type Record struct {
	*journal.Intended
	// Conclusion is nil while the write is open.
	Conclusion  *journal.Concluded
	ConcludedAt time.Time
	// Reply is the server's own word, Accepted or Denied, since the last attempt began.
	Reply *journal.Sent
	// Fault is the latest failure.
	Fault     *fault.Fault
	RequestID string
	Attempts  int
	// Undone says that a compensation took effect, and LeftStanding that a person gave up on one.
	Undone, LeftStanding bool
	// Inherited came from another task's ledger.
	Inherited bool
	// Final says that a rule has failed the write, so that neither another attempt nor another tool may make it.
	Final bool

	foreign, rewound bool
	// maker is nil for the task's own write.
	maker *journal.Maker
	// place counts the model's writes before this one.
	place      int
	intendedAt time.Time
	inFlight   bool
	// uncertain says that some attempt may have landed. Only a lookup or a person takes that back.
	uncertain bool
	// settles is when no copy can be on its way any more; it is zero once that has passed.
	settles      time.Time
	last         journal.Delivery
	resendsSpent bool
	look         *journal.Looked
	absences     int
	// doubted is a reported success that a first lookup did not find.
	doubted   *journal.Sent
	lapses    int
	filed     v1alpha1.ReceiptState
	undo      *Record
	undoTries int
}

// Outcome is empty while the write is open.
func (r *Record) Outcome() journal.Outcome {
	if r.Conclusion == nil {
		return ""
	}
	return r.Conclusion.Outcome
}

// Result is the server's reply, or what stands in for it.
func (r *Record) Result() string {
	switch {
	case r.Conclusion != nil && r.Conclusion.Result != nil:
		return *r.Conclusion.Result
	case r.Reply != nil:
		return r.Reply.Body
	}
	return ""
}

// Args are the arguments of the tool that was really called.
func (r *Record) Args() json.RawMessage {
	if r.StandInArgs != nil {
		return r.StandInArgs
	}
	return r.Job.Args
}

// Stands reports whether the write took effect and has not been undone.
func (r *Record) Stands() bool { return r.Outcome() == journal.Applied && !r.Undone }

// touched reports whether the write may have changed the world.
func (r *Record) touched() bool { return r.Outcome() != journal.NotApplied }

// resendable reports whether the tool makes a second copy harmless.
func (r *Record) resendable() bool {
	return r.Recipe.Effect == journal.Idempotent || r.Recipe.Binding.Keyed()
}

// lastSafeResend is the last moment at which another copy would land while the server still has the key.
func (r *Record) lastSafeResend() time.Time {
	return r.intendedAt.Add(r.Recipe.ServerTTL - r.Recipe.Timeout - r.Recipe.Settle)
}

func (r *Record) mayResend(now time.Time) bool {
	if !r.resendable() || r.resendsSpent {
		return false
	}
	return r.Recipe.Effect == journal.Idempotent || now.Before(r.lastSafeResend())
}

// doubt makes the outcome unknown, given the last moment at which an attempt could leave.
func (r *Record) doubt(lastDeparture time.Time) {
	r.uncertain, r.inFlight, r.look = true, false, nil
	r.settleFrom(lastDeparture)
}

func (r *Record) settleFrom(lastDeparture time.Time) {
	if settles := lastDeparture.Add(r.Recipe.Settle); settles.After(r.settles) {
		r.settles = settles
	}
}

func (r *Record) sent(at time.Time, f *journal.Sent) {
	r.inFlight, r.last = false, f.Delivery
	if f.RequestID != "" {
		r.RequestID = f.RequestID
	}
	if f.Fault != nil || f.Delivery == journal.Accepted {
		r.Fault = f.Fault
	}
	if f.Delivery == journal.Unsent {
		r.Attempts--
		r.lapses++
		return
	}
	r.lapses = 0
	switch {
	case f.Delivery == journal.Lost:
		r.doubt(at)
	case f.Delivery == journal.Denied && r.uncertain:
		// "Already done" is a failure too, so this says nothing of the earlier attempt.
		r.resendsSpent, r.look = true, nil
	case f.Delivery == journal.Denied, f.Delivery == journal.Accepted:
		r.Reply, r.look = f, nil
	}
}

func (r *Record) looked(at time.Time, f *journal.Looked) {
	r.look = f
	if f.Finding != journal.Absent {
		return
	}
	r.absences++
	switch {
	case r.Reply == nil:
		r.uncertain, r.resendsSpent, r.look = false, false, nil
	case r.Reply.Delivery == journal.Accepted && r.Reply != r.doubted:
		// The lookup may lag behind the write, and a model that plans again would repeat it.
		r.doubted, r.look = r.Reply, nil
		r.settleFrom(at)
	}
}

// receiptState is what the write's Receipt should say, or "" if that is not certain.
func (r *Record) receiptState() v1alpha1.ReceiptState {
	switch {
	case r.Undone, r.Outcome() == journal.NotApplied:
		return v1alpha1.ReceiptReleased
	case r.Outcome() == journal.Applied && (r.undo == nil || !r.undo.touched()):
		return v1alpha1.ReceiptApplied
	}
	return ""
}

func (r *Record) unfiled() bool {
	want := r.receiptState()
	return r.Claim != nil && want != "" && want != r.filed
}

// tried tells a person what has been done about the write.
func (r *Record) tried() []string {
	tried := []string{fmt.Sprintf("attempts: %d", r.Attempts)}
	if r.Recipe.Binding.Keyed() {
		tried[0] += ", with the key " + r.Key
	}
	if r.RequestID != "" {
		tried = append(tried, "the server's request id: "+r.RequestID)
	}
	if r.uncertain && r.settles.IsZero() {
		tried = append(tried, fmt.Sprintf("let it settle for %s", r.Recipe.Settle))
	}
	if r.look != nil && r.look.Finding == journal.Unclear {
		tried = append(tried, fmt.Sprintf("looked it up with %s: %s", r.Recipe.Verify.Tool.Name, r.look.Detail))
	}
	return tried
}
