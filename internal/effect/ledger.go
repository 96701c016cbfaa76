package effect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

// Ledger is a task's writes, folded from its journal. Its zero value is empty.
type Ledger struct {
	// Records are oldest first.
	Records []*Record
	// Mismatches counts reported successes that verify did not find.
	Mismatches int

	byJob    map[journal.Op]*Record
	byDigest map[string][]*Record
	waivers  map[journal.Op]*journal.Waived
	// replayedAt is the step at which the model was last given a replay, by digest.
	replayedAt map[string]int
	// pending are the records with something left to do: open, unfiled or unsettled.
	pending    []*Record
	rewound    []*Record
	unresolved *Record
	// writes counts the model's intents, and lastTouched is the place of the newest that may have changed the world.
	writes, lastTouched int
	owner               string
	needsApproval       bool
	restored            bool
}

func digestOf(job journal.Job) string { return toolcall.Digest(job.Tool, string(job.Args)) }

// Apply folds one entry. It fails on an entry about a write that the journal never intended.
func (l *Ledger) Apply(entry journal.Entry) error {
	if l.byJob == nil {
		l.byJob, l.byDigest = map[journal.Op]*Record{}, map[string][]*Record{}
		l.waivers, l.replayedAt = map[journal.Op]*journal.Waived{}, map[string]int{}
	}
	switch f := entry.Fact.(type) {
	case *journal.Claimed:
		l.claimed(entry.At, f)
	case *journal.Restored:
		l.restored = true
		for _, r := range l.pending {
			if r.Conclusion == nil && r.Reply == nil {
				r.doubt(entry.At.Add(r.Recipe.Timeout))
			}
		}
	case *journal.Resumed:
		l.needsApproval = !f.Heir
		l.countLost(slices.ContainsFunc(f.Deeds, func(d journal.Deed) bool { return d.Lost }))
	case *journal.Rejoined:
		l.countLost(f.Lost)
	case *journal.Intended:
		r := l.add(entry.At, f)
		if original := l.byJob[f.Job.Undoes]; original != nil {
			original.undo = r
		}
	case *journal.Inherited:
		l.inherit(entry.At, f)
	case *journal.Waived:
		l.waive(f)
	case *journal.Renewed:
		if r := l.byJob[f.Op]; r != nil && r.Stands() {
			r.undoTries++
		}
	default:
		return l.applyToRecord(entry)
	}
	return nil
}

// countLost takes a child that cannot say what it did for one write.
func (l *Ledger) countLost(lost bool) {
	if lost {
		l.writes++
		l.lastTouched = l.writes
	}
}

func (l *Ledger) applyToRecord(entry journal.Entry) error {
	var job journal.Op
	var change func(*Record)
	switch f := entry.Fact.(type) {
	case *journal.Sending:
		job, change = f.Job, func(r *Record) { r.inFlight = true; r.Attempts++ }
	case *journal.Sent:
		job, change = f.Job, func(r *Record) { r.sent(entry.At, f) }
	case *journal.ResendsSpent:
		job, change = f.Job, func(r *Record) { r.resendsSpent, r.Final = true, f.Final }
	case *journal.Settled:
		job, change = f.Job, func(r *Record) { r.settles = time.Time{} }
	case *journal.Looked:
		job, change = f.Job, func(r *Record) { r.looked(entry.At, f) }
	case *journal.Concluded:
		job, change = f.Job, func(r *Record) { l.conclude(entry.At, r, f) }
	case *journal.Filed:
		job, change = f.Job, func(r *Record) { r.filed = f.State }
	case *journal.LeftStanding:
		job, change = f.Job, func(r *Record) { r.LeftStanding = true }
	default:
		return nil
	}
	r := l.byJob[job]
	if r == nil {
		return fmt.Errorf("%s of %q, which was never intended", journal.Kind(entry.Fact), job)
	}
	change(r)
	l.review(r)
	return nil
}

// claimed starts settling anew on this owner's clock. An owner that lost the task may be stalled, not dead, and may
// still send for as long as the timeout that began before its barrier.
func (l *Ledger) claimed(at time.Time, f *journal.Claimed) {
	for _, r := range l.pending {
		switch {
		case r.inFlight:
			r.last = ""
			r.doubt(at.Add(r.Recipe.Timeout))
		case !r.settles.IsZero() && f.Owner != l.owner:
			r.settles = at.Add(r.Recipe.Timeout + r.Recipe.Settle)
		}
	}
	l.owner = f.Owner
}

func (l *Ledger) add(at time.Time, intent *journal.Intended) *Record {
	r := &Record{Intended: intent, intendedAt: at}
	digest := digestOf(intent.Job)
	if intent.Job.Purpose == journal.ForModel {
		l.writes++
		r.place = l.writes
		delete(l.replayedAt, digest)
	}
	l.Records = append(l.Records, r)
	l.byJob[intent.Job.ID] = r
	l.byDigest[digest] = append(l.byDigest[digest], r)
	l.review(r)
	return r
}

func (l *Ledger) review(r *Record) {
	pending := r.Conclusion == nil || r.unfiled() || !r.settles.IsZero()
	if i := slices.Index(l.pending, r); i >= 0 && !pending {
		l.pending = slices.Delete(l.pending, i, i+1)
	} else if i < 0 && pending {
		l.pending = append(l.pending, r)
	}
}

func (l *Ledger) conclude(at time.Time, r *Record, f *journal.Concluded) {
	r.Conclusion, r.ConcludedAt, r.Fault, r.Final = f, at, cmp.Or(f.Fault, r.Fault), r.Final || f.Final
	if r.Recipe.Effect != journal.Idempotent || r.Job.Purpose == journal.ForNotice {
		// Only a late copy of an Idempotent write can overwrite a later one.
		r.settles = time.Time{}
	}
	if r.Job.Purpose == journal.ForModel && r.touched() {
		l.lastTouched = r.place
	}
	if f.Outcome == journal.Unresolved && r.Job.Purpose != journal.ForNotice {
		l.unresolved = r
	}
	if f.Basis == journal.ByMismatch && !r.Inherited {
		l.Mismatches++
	}
	if original := l.byJob[r.Job.Undoes]; original != nil {
		original.Undone = f.Outcome == journal.Applied
		l.review(original)
	}
}

func (l *Ledger) inherit(at time.Time, f *journal.Inherited) {
	r := l.add(at, &f.Intent)
	r.Inherited, r.RequestID, r.Undone, r.foreign, r.rewound = true, f.RequestID, f.Undone, f.Foreign, f.Rewound
	if f.Unsettled {
		r.settleFrom(at.Add(r.Recipe.Timeout))
	}
	l.conclude(at, r, &f.Conclusion)
	r.filed = r.receiptState()
	if r.rewound && r.Stands() {
		l.rewound = append(l.rewound, r)
	}
	l.review(r)
}

func (l *Ledger) waive(f *journal.Waived) {
	l.waivers[f.Job.ID] = f
	done := f.Ground == journal.AlreadyDone || f.Ground == journal.Needless
	if original := l.byJob[f.Job.Undoes]; original != nil && done {
		original.Undone = true
		l.review(original)
	}
	if f.Ground == journal.AlreadyDone {
		l.replayedAt[digestOf(f.Job)] = f.Job.Step
	}
}

// Record returns a job's write, or nil if it has no intent.
func (l *Ledger) Record(job journal.Op) *Record { return l.byJob[job] }

// Waiver returns why nothing was sent for a job, or nil.
func (l *Ledger) Waiver(job journal.Op) *journal.Waived { return l.waivers[job] }

// Done reports whether a job has been waived or has an outcome.
func (l *Ledger) Done(job journal.Op) bool {
	r := l.byJob[job]
	return l.waivers[job] != nil || (r != nil && r.Conclusion != nil)
}

// Unfinished returns the write that must be advanced before any other: an open one, or one whose Receipt is behind.
// Notices are left out, as they go out while another write waits for a person.
func (l *Ledger) Unfinished() *Record {
	return l.firstPending(func(r *Record) bool {
		return r.unfiled() || (r.Conclusion == nil && r.Job.Purpose != journal.ForNotice)
	})
}

// OpenNotice returns a notification that has no outcome yet.
func (l *Ledger) OpenNotice() *Record {
	return l.firstPending(func(r *Record) bool { return r.Conclusion == nil && r.Job.Purpose == journal.ForNotice })
}

func (l *Ledger) firstPending(match func(*Record) bool) *Record {
	if i := slices.IndexFunc(l.pending, match); i >= 0 {
		return l.pending[i]
	}
	return nil
}

// Unresolved returns a write whose outcome is unknown for good, or nil.
func (l *Ledger) Unresolved() *Record { return l.unresolved }

// Touched reports whether the task, with its children and the tasks that it resumes, may have changed the world.
func (l *Ledger) Touched() bool { return l.lastTouched > 0 }

// WritesNeedApproval reports whether another task resumed from the same source first.
func (l *Ledger) WritesNeedApproval() bool { return l.needsApproval }

// Settling returns the wait for a write of which a late copy could land on top of the next one, or nil.
func (l *Ledger) Settling() *journal.Waiting {
	r := l.firstPending(func(r *Record) bool { return !r.settles.IsZero() && r.Job.Purpose != journal.ForNotice })
	if r == nil {
		return nil
	}
	return settlingWait(r.Recipe, r.settles)
}

// Settle returns a fact for each write that has settled by now.
func (l *Ledger) Settle(now time.Time) []journal.Fact {
	var facts []journal.Fact
	for _, r := range l.pending {
		if !r.settles.IsZero() && !now.Before(r.settles) {
			facts = append(facts, &journal.Settled{Job: r.Job.ID})
		}
	}
	return facts
}

// claimOn finds the write that was made under a Receipt's present round, if any, and the state that follows from it.
func (l *Ledger) claimOn(receipt *v1alpha1.Receipt) (v1alpha1.ReceiptState, *Record) {
	for _, r := range slices.Backward(l.Records) {
		if r.Claim != nil && r.Claim.Receipt == receipt.Name && r.Claim.Round == receipt.Spec.Round {
			return r.receiptState(), r
		}
	}
	if l.restored {
		return "", nil
	}
	// Without a durable intent nothing was sent.
	return v1alpha1.ReceiptReleased, nil
}

// Proves is the state that a finished holder's ledger shows its Receipt to be in, or "" if that is not certain.
func (l *Ledger) Proves(receipt *v1alpha1.Receipt) v1alpha1.ReceiptState {
	state, _ := l.claimOn(receipt)
	return state
}

// Bequeath returns the model's writes for the ledger of a parent or of a resumer. Their ids get the prefix; those of
// steps after keptSteps are rewound. Only an heir may undo them.
func (l *Ledger) Bequeath(prefix string, keptSteps int, heir bool) []*journal.Inherited {
	var facts []*journal.Inherited
	for _, r := range l.Records {
		if r.Job.Purpose != journal.ForModel || r.Conclusion == nil || !r.touched() {
			continue
		}
		f := &journal.Inherited{
			Intent: *r.Intended, Conclusion: *r.Conclusion, RequestID: r.RequestID, Undone: r.Undone,
			Foreign:   !heir || r.foreign || r.LeftStanding,
			Rewound:   r.rewound || r.Job.Step > keptSteps,
			Unsettled: !r.settles.IsZero(),
		}
		f.Intent.Job.ID = journal.Op(prefix) + "/" + r.Job.ID
		f.Conclusion.Job, f.Conclusion.Result = f.Intent.Job.ID, new(r.Result())
		if r.undo != nil && r.undo.Outcome() == journal.Unresolved {
			f.Conclusion.Outcome = journal.Unresolved
		}
		facts = append(facts, f)
	}
	return facts
}
