package agent

import (
	"cmp"
	"slices"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
)

const (
	// maxAskedAgain is how often a link may answer nonsense to one request.
	maxAskedAgain = 2
	// maxInvalidTurns is how many turns in a row may have no call that makes sense.
	maxInvalidTurns = 5
	// assumedOutputLimit bounds the budget of a model whose Provider gives no limit.
	assumedOutputLimit = 128_000
)

// budget is a link's output budget; 0 leaves it to the provider.
func (s situation) budget(op journal.Op, m *plan.Model) int {
	budget := cmp.Or(s.troubles.budgets[budgetKey{op, m.ID}], m.MaxOutputTokens)
	if m.OutputLimit > 0 && (budget > m.OutputLimit || (budget == 0 && m.OutputLimit < model.DefaultOutputTokens)) {
		return m.OutputLimit
	}
	return budget
}

// mend chooses the remedy for a fault of content. When there is none, the next link gets the call.
func (s situation) mend(c *Consult, trouble trouble) Action {
	back := trouble.handedBack
	mended := &journal.Mended{Op: back.Op, Link: back.Link, Fault: back.Fault, Remedy: journal.SkipLink}
	i := slices.IndexFunc(c.Models, func(m plan.Model) bool { return m.ID == back.Link })
	if i < 0 {
		return Record{mended}
	}
	switch m := &c.Models[i]; back.Fault.Class {
	case fault.Truncated:
		// A model that only thought may have stopped far short of a budget that its provider chose.
		budget, written := s.budget(c.Op, m), int(back.OutputTokens)
		raised := min(2*cmp.Or(budget, max(written, model.DefaultOutputTokens/2)), cmp.Or(m.OutputLimit, assumedOutputLimit))
		if m.Window > 0 {
			raised = min(raised, m.Window/2) // Some servers count the budget against the window.
		}
		if raised > cmp.Or(budget, written) && back.Fault.Cause == "" {
			mended.Remedy, mended.Amount = journal.RaiseBudget, raised
		}
	case fault.ContextOverflow:
		s.mendOverflow(mended, m)
	case fault.MalformedOutput:
		if trouble.askedAgain >= maxAskedAgain {
			break
		}
		if mended.Remedy = journal.AskAgain; c.Op == journal.OpModel {
			return Record{mended, &journal.Told{
				Topic: journal.AboutMalformed,
				Text:  "[Holdfast] Your last reply could not be used: " + back.Fault.Message + ". Reply again.",
			}}
		}
	default:
	}
	return Record{mended}
}

// watchModel steps in when a model is getting nowhere.
func (s situation) watchModel() Action {
	if s.invalidTurns < maxInvalidTurns {
		return s.breakLoop()
	}
	last := s.turns[len(s.turns)-1]
	invalid := fault.New(fault.InvalidArguments, "%d turns in a row had no valid call", s.invalidTurns)
	return Record{&journal.Mended{Op: journal.OpModel, Link: last.reply.Link, Fault: *invalid, Remedy: journal.DropLink}}
}
