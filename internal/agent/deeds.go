package agent

import (
	"fmt"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/transcript"
)

const topicRepeat = "repeat"

// deed guards a brief against a second child, which would know nothing of the first one's writes and make them again.
type deed struct {
	journal.Deed
	// by is nil if the child was that of a task that this one resumes.
	by *journal.Delegated
}

func (s *State) applyDeeds(fact journal.Fact) {
	switch f := fact.(type) {
	case *journal.Inherited:
		if s.child != nil && !f.Undone {
			d := s.childsDeed()
			d.Writes = append(d.Writes, f.Intent.Job.ID)
		}
	case *journal.Rejoined:
		if s.child != nil && f.Lost {
			s.childsDeed().Lost = true
		}
	case *journal.Returned:
		if n := len(s.deeds); n > 0 && s.deeds[n-1].by != nil && s.deeds[n-1].by.Call == f.Call {
			s.deeds[n-1].Result = f
		}
	case *journal.Resumed:
		for _, d := range f.Deeds {
			s.deeds, s.lostWrites = append(s.deeds, deed{Deed: d}), s.lostWrites || d.Lost
		}
	}
}

func (s *State) childsDeed() *deed {
	if n := len(s.deeds); n == 0 || s.deeds[n-1].by != s.child {
		s.deeds = append(s.deeds, deed{journal.Deed{Agent: s.child.Agent, Brief: s.child.Brief, Step: len(s.turns)}, s.child})
	}
	return &s.deeds[len(s.deeds)-1]
}

// bequeathDeeds returns the deeds that still stand, with their writes named as Ledger.Bequeath names them.
func (s *State) bequeathDeeds(prefix string, keptSteps int, heir, sameInput bool) []journal.Deed {
	var standing []journal.Deed
	for _, own := range s.deeds {
		d := own.Deed
		d.Writes, d.Rewound = nil, d.Rewound || d.Step > keptSteps
		if s.spoilt(own, heir) || !sameInput {
			d.Result, d.Rewound = nil, true // Its answer is no longer true, so a person decides on the rest.
		}
		for _, job := range own.Writes {
			if r := s.Ledger.Record(job); r != nil && !r.Undone {
				d.Writes = append(d.Writes, journal.Op(prefix)+"/"+job)
			}
		}
		if d.Lost || len(d.Writes) > 0 {
			standing = append(standing, d)
		}
	}
	return standing
}

// spoilt reports whether a resumer must reckon with one of a deed's writes having been undone.
func (s *State) spoilt(d deed, heir bool) bool {
	return slices.ContainsFunc(d.Writes, func(job journal.Op) bool {
		r := s.Ledger.Record(job)
		return r != nil && (r.Undone || r.MayBeUndone() || (!heir && r.OwedUndo()))
	})
}

// spoiltAgents have such a deed. The names are those that the model sees.
func (s *State) spoiltAgents(heir bool) (names []string) {
	for _, d := range s.deeds {
		if s.spoilt(d, heir) {
			names = append(names, transcript.SafeName(d.Agent))
		}
	}
	return names
}

// allWrites reports whether a deed's writes are known, and all as wanted.
func (s *State) allWrites(d *deed, wanted func(*effect.Record) bool) bool {
	return !d.Lost && !slices.ContainsFunc(d.Writes, func(job journal.Op) bool { return !wanted(s.Ledger.Record(job)) })
}

// replayable is false if later writes may have overturned what a deed's answer reports.
func (s *State) replayable(d *deed) bool {
	return d.Result.IsError || slices.ContainsFunc(d.Writes, s.Ledger.Latest) ||
		s.allWrites(d, func(r *effect.Record) bool { return r.Claim != nil })
}

// answered returns the newest deed that has an answer to the brief, or nil.
func (s *State) answered(agent, brief string) *deed {
	for i, d := range slices.Backward(s.deeds) {
		if d.Agent == agent && d.Brief == brief && d.Result != nil {
			return &s.deeds[i]
		}
	}
	return nil
}

// doubtAbout says why a brief that is not replayed may be a repeat, or returns "".
func (s *State) doubtAbout(agent string, earlier *deed) string {
	if earlier != nil && !s.allWrites(earlier, func(r *effect.Record) bool { return r.Recipe.Repeat == journal.Run }) {
		return "it has acted on the same one, and other writes came after that"
	}
	switch i := slices.IndexFunc(s.deeds, func(d deed) bool { return d.Agent == agent && (d.Rewound || d.Lost) }); {
	case i < 0:
		return ""
	case s.deeds[i].Lost:
		return "nothing shows which writes it made for an earlier one"
	}
	return "it acted on an earlier one, which the task was rewound past, has partly undone or gave with another input"
}

// holdRepeat replays a brief that has been acted on. After a rewind or the loss of a child, any other brief for that
// Agent may be the same in other words, so a person decides.
func (s situation) holdRepeat(p pending, brief string) Action {
	agent := p.tool.Agent
	earlier := s.answered(agent, brief)
	if earlier != nil && s.replayable(earlier) {
		return Record{s.fit(&journal.Returned{
			Call: p.ID, Body: earlier.Result.Body, IsError: earlier.Result.IsError, Marks: []journal.Mark{journal.Replayed},
			Note: strings.TrimSpace("This is a replay: the agent has acted on this brief, so it was not started again. " +
				"If there is more to do, say what in a new brief. " + earlier.Result.Note),
		})}
	}
	why := s.doubtAbout(agent, earlier)
	switch q := s.Desk.Find(p.op(), topicRepeat); {
	case why == "", q.Is(journal.Approve):
		return nil
	case q.Open():
		return Wait{s.Desk.Wait()}
	case q != nil:
		return Record(append(s.Desk.Close(p.op()), &journal.Returned{Call: p.ID, Note: declined(q.Verdict()), IsError: true}))
	}
	return s.askAboutRepeat(p, topicRepeat,
		fmt.Sprintf("The brief for the agent %s may be a repeat: %s. Approve starts it; Deny does not.", agent, why))
}

func (s situation) askAboutRepeat(p pending, topic, summary string) Action {
	if wait := s.Ledger.Settling(); wait != nil {
		return Wait{wait} // A person who checked the server now might not find a write that is on its way.
	}
	return s.ask(journal.Asked{
		Subject: journal.Subject{Op: p.op(), Topic: topic}, Reason: journal.Repeat, Tool: p.Name, Args: p.args,
		Choices: []journal.Choice{journal.Approve, journal.Deny}, Summary: summary,
	})
}
