package effect

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/journal"
)

// Apply folds one entry. It fails on an entry about a write that the journal never intended.
func (l *Ledger) Apply(entry journal.Entry) error {
	if l.byJob == nil {
		l.byJob, l.byDigest = map[journal.Op]*Record{}, map[string][]*Record{}
		l.waivers, l.replayedAt = map[journal.Op]*journal.Waived{}, map[string]int{}
		l.makers = map[string]*journal.Maker{}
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
		l.needsApproval = !f.Heir || f.Rivalled
		l.countLost(slices.ContainsFunc(f.Deeds, func(d journal.Deed) bool { return d.Lost }))
		l.settleLost(entry.At, f.LandsWithin)
	case *journal.Rejoined:
		l.countLost(f.Lost)
		l.settleLost(entry.At, max(l.lostWithin, f.LandsWithin))
	case *journal.Settled:
		if f.Job != "" {
			return l.applyToRecord(entry)
		}
		l.lostWithin = 0
	case *journal.Intended:
		r := l.add(entry.At, f)
		if original := l.byJob[f.Job.Undoes]; original != nil {
			original.undo = r
		}
	case *journal.Maker:
		l.makers[f.RunID] = f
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

func (l *Ledger) settleLost(from time.Time, within time.Duration) {
	l.lostWithin, l.lostSettles = within, from.Add(within)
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
	if f.Owner != l.owner {
		l.settleLost(at, l.lostWithin)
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
	r.maker = l.makers[f.Maker]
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
