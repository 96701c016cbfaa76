package effect

import (
	"iter"
	"maps"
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
	// makers are by run id.
	makers  map[string]*journal.Maker
	waivers map[journal.Op]*journal.Waived
	// replayedAt is the step at which the model was last given a replay, by digest.
	replayedAt map[string]int
	// pending are the records with something left to do: open, unfiled or unsettled.
	pending    []*Record
	rewound    []*Record
	unresolved *Record
	// writes counts the model's intents, and lastTouched is the place of the newest that may have changed the world.
	writes, lastTouched int
	// lostWithin is for how long a lost child's write may land. It is zero once lostSettles has passed.
	lostWithin    time.Duration
	lostSettles   time.Time
	owner         string
	needsApproval bool
	restored      bool
}

func digestOf(job journal.Job) string { return toolcall.Digest(job.Tool, string(job.Args)) }

// Record returns a job's write, or nil if it has no intent.
func (l *Ledger) Record(job journal.Op) *Record { return l.byJob[job] }

// Waiver returns why nothing was sent for a job, or nil.
func (l *Ledger) Waiver(job journal.Op) *journal.Waived { return l.waivers[job] }

// Waived returns the jobs for which nothing was sent, in no order.
func (l *Ledger) Waived() iter.Seq[*journal.Waived] { return maps.Values(l.waivers) }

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

// Latest reports whether no write has come after that of the job.
func (l *Ledger) Latest(job journal.Op) bool {
	return l.byJob[job] != nil && l.byJob[job].place == l.lastTouched
}

// WritesNeedApproval reports whether another task has gone on from the work that this one resumes.
func (l *Ledger) WritesNeedApproval() bool { return l.needsApproval }

// Settling returns the wait for a write of which a late copy could land on top of the next one, or nil.
func (l *Ledger) Settling() *journal.Waiting {
	if l.lostWithin > 0 {
		return &journal.Waiting{Reason: reasonSettling, Message: "A write of a lost child may still be on its way.", Until: l.lostSettles}
	}
	r := l.firstPending(func(r *Record) bool { return !r.settles.IsZero() && r.Job.Purpose != journal.ForNotice })
	if r == nil {
		return nil
	}
	return settlingWait(r.Recipe, r.settles)
}

// LostLandsWithin is zero unless a write of a lost child may still be on its way.
func (l *Ledger) LostLandsWithin() time.Duration { return l.lostWithin }

// Settle returns a fact for each write that has settled by now.
func (l *Ledger) Settle(now time.Time) []journal.Fact {
	var facts []journal.Fact
	if l.lostWithin > 0 && !now.Before(l.lostSettles) {
		facts = append(facts, &journal.Settled{})
	}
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
