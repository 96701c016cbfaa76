package effect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"

	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/toolcall"
)

// Will says how a parent or a resumer takes over a finished task's writes.
type Will struct {
	// From and UID are that task. Its name is put before their ids.
	From *journal.Maker
	UID  string
	// The writes of steps after KeptSteps are rewound.
	KeptSteps int
	// Step, if set, is the one that they all count as.
	Step *int
	// Only an Heir may undo them, and not even that with Leave.
	Heir, Leave bool
}

// Bequeath returns the facts that put the model's writes into another ledger. One left open is unknown for good.
func (l *Ledger) Bequeath(will Will) []journal.Fact {
	var facts []journal.Fact
	named := map[*journal.Maker]bool{}
	for _, r := range l.Records {
		if r.Job.Purpose != journal.ForModel || !r.touched() {
			continue
		}
		maker := cmp.Or(r.maker, will.From)
		if !named[maker] {
			facts, named[maker] = append(facts, maker), true
		}
		write := r.bequeath(will)
		write.Maker = maker.RunID
		facts = append(facts, write)
		if will.Heir && r.OwedUndo() && (r.LeftStanding || will.Leave) {
			facts = append(facts, &journal.LeftStanding{Job: write.Intent.Job.ID})
		}
	}
	return facts
}

func (r *Record) bequeath(will Will) *journal.Inherited {
	conclusion := cmp.Or(r.Conclusion, &journal.Concluded{Outcome: journal.Unresolved, Basis: journal.ByInterruption})
	f := &journal.Inherited{
		Intent: *r.Intended, Conclusion: *conclusion, RequestID: r.RequestID, Undone: r.Undone,
		Foreign:   !will.Heir || r.foreign,
		Rewound:   r.rewound || r.Job.Step > will.KeptSteps,
		Unsettled: !r.settles.IsZero(),
	}
	f.Intent.Job.ID, f.Intent.Job.Step = journal.Op(will.From.Name)+"/"+r.Job.ID, *cmp.Or(will.Step, &r.Job.Step)
	f.Conclusion.Job, f.Conclusion.Result = f.Intent.Job.ID, new(r.Result())
	if r.Claim != nil {
		f.Intent.Claim = new(*r.Claim)
		f.Intent.Claim.Through = append(slices.Clip(r.Claim.Through), will.UID)
	}
	if r.undo != nil && (r.undo.Conclusion == nil || r.undo.Outcome() == journal.Unresolved) {
		f.Conclusion.Outcome = journal.Unresolved
	}
	return f
}

// AtOddsWith returns a write that stands, and that would have been another request under the input, or nil. It passes
// over one that a resumer with keptSteps would neither see nor have replayed.
func (l *Ledger) AtOddsWith(input json.RawMessage, holder expr.Scope, keptSteps int) *Record {
	for _, r := range l.Records {
		forgotten := r.Recipe.Repeat == journal.Run && (r.rewound || r.Job.Step > keptSteps)
		made := r.scopeIn(holder)
		if r.Job.Purpose == journal.ForModel && r.Stands() && !forgotten && r.differsUnder(made, input, made.Prompt) {
			return r
		}
	}
	return nil
}

// differsUnder reports whether an input and a prompt would have made another request of a write than its own scope did.
func (r *Record) differsUnder(scope expr.Scope, input json.RawMessage, prompt string) bool {
	if bytes.Equal(input, scope.Task.Input.JSON) && prompt == scope.Prompt {
		return false
	}
	scope.Key = r.Key
	call := toolcall.Call{Recipe: r.Recipe, Args: r.Args(), Task: scope}
	made, madeErr := call.Request(r.Key)
	call.Task.Task.Input, call.Task.Prompt = expr.Value{JSON: input}, prompt
	would, err := call.Request(r.Key)
	return cmp.Or(madeErr, err) != nil || !reflect.DeepEqual(made, would)
}

// scopeIn is what the expressions about a write see: the task that made it, whichever holds it now.
func (r *Record) scopeIn(holder expr.Scope) expr.Scope {
	if m := r.maker; m != nil {
		holder.Task.Name, holder.Task.RunID, holder.Task.Input, holder.Prompt = m.Name, m.RunID, expr.Value{JSON: m.Input}, m.Prompt
	}
	return holder
}
