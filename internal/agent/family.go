package agent

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

// topicFamilyRepeat differs from the ledger's own topic, so that an answer to one does not pass for the other.
const topicFamilyRepeat = "family-repeat"

// anyWrite is the fingerprint of what a lost child has done.
const anyWrite = "*"

func fingerprint(job journal.Job) string { return toolcall.Digest(job.Tool, string(job.Args))[:16] }

// anyCallOf goes before the fingerprint of a write that the family was rewound past, and may ask for in other words.
func anyCallOf(tool string) string { return fingerprint(journal.Job{Tool: tool}) + "-" }

// needsGuard is false for a write that may be repeated, and for one whose Receipt guards it across tasks.
func needsGuard(recipe *journal.Recipe) bool {
	return recipe.Repeat != journal.Run && recipe.BusinessKey == ""
}

// standingWrites are the fingerprints of the writes that only this task's ledger guards against a repeat.
func (s *State) standingWrites() []string {
	var prints []string
	for _, r := range s.Ledger.Records {
		if r.Job.Purpose == journal.ForModel && r.Stands() && needsGuard(r.Recipe) {
			prints = append(prints, fingerprint(r.Job))
		}
	}
	return prints
}

// unlistedWrites are the fingerprints of the family's writes that this task's ledger does not have.
func (s situation) unlistedWrites() []string {
	prints := slices.Clone(s.Plan.FamilyWrites)
	if len(prints) > 0 {
		// As in the ledger, a rewound write no longer holds up its tool once the model has met it again.
		met := sets.New[string]()
		for waiver := range s.Ledger.Waived() {
			met.Insert(anyCallOf(waiver.Job.Tool) + fingerprint(waiver.Job))
		}
		prints = slices.DeleteFunc(prints, met.Has)
	}
	if s.lostWrites {
		prints = append(prints, anyWrite)
	}
	return prints
}

// FamilyWrites are the writes that the child must not repeat unasked, although its ledger will not have them.
func (d Delegate) FamilyWrites() []string {
	prints := append(d.s.standingWrites(), d.s.unlistedWrites()...)
	for _, r := range d.s.Ledger.Rewound() {
		prints = append(prints, fingerprint(r.Job), anyCallOf(r.Job.Tool)+fingerprint(r.Job))
	}
	slices.Sort(prints)
	return slices.Compact(prints)
}

// holdFamilyRepeat asks before a task makes a write that an ancestor, or an earlier or lost child, may have made. The
// ledger acts on the answer, and on any repeat of the task's own write.
func (s situation) holdFamilyRepeat(p pending, job journal.Job) Action {
	unlisted := s.unlistedWrites()
	if len(unlisted) == 0 || p.tool.Recipe.Repeat == journal.Run {
		return nil
	}
	var why string
	switch own, rewound, guarded := fingerprint(job), anyCallOf(job.Tool), needsGuard(p.tool.Recipe); {
	case s.Ledger.Standing(job) != nil, slices.Contains(unlisted, own) && !guarded:
		return nil
	case slices.Contains(unlisted, own):
		why = "a task above this one, or an earlier child, made it with the same arguments"
	case slices.ContainsFunc(unlisted, func(each string) bool { return strings.HasPrefix(each, rewound) }):
		why = "a task above this one was rewound past a call of it with other arguments"
	case slices.Contains(unlisted, anyWrite) && guarded:
		why = "a child was lost, and nothing shows which writes it made"
	default:
		return nil
	}
	switch q := s.Desk.Find(job.ID, topicFamilyRepeat); {
	case q.Open():
		return Wait{s.Desk.Wait()}
	case q != nil:
		return nil
	}
	return s.askAboutRepeat(p, topicFamilyRepeat,
		fmt.Sprintf("The call of %s may be a repeat: %s. Approve sends it as a new operation; Deny does not.", job.Tool, why))
}
