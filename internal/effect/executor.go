package effect

import (
	"cmp"
	"context"
	"time"

	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/escalation"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/toolcall"
)

// Journal is the task's journal as a write needs it.
type Journal interface {
	// Append records facts, which become durable together or not at all.
	Append(facts ...journal.Fact)
	// Barrier returns once all that was appended is durable, with this process still the task's owner.
	Barrier() error
	// Hasten saves in the background without waiting for the checkpoint interval.
	Hasten()
	// Walk runs a walk from where the journal says that the call stopped, and records its faults. A walk that parks
	// comes with the wait.
	Walk(ctx context.Context, op journal.Op, walk resilience.Walk) (resilience.Result, *journal.Waiting, error)
}

// Order is a job with what it takes to carry it out.
type Order struct {
	Job journal.Job
	// Call is the tool that serves the job. It is ignored once the job has an intent.
	Call toolcall.Call
	// StandIn says that Call is a fallback for the tool that was asked for.
	StandIn bool
	// Fallbacks are the tool links that are left. A provider is not waited for while one of them could take the job.
	Fallbacks []resilience.Link
	// Halting says that the task is ending, so the job is to be cleared up and not sent.
	Halting bool
	// AskWith are the approvals that later calls of the turn will need. They are asked for together with this one's.
	AskWith func() []journal.Asked
}

// Executor carries out the writes of one task.
type Executor struct {
	Journal  Journal
	Ledger   *Ledger
	Desk     *escalation.Desk
	Receipts Receipts
	Clock    clock.WithTickerAndDelayedExecution
	Router   plan.Router
	// Task is what expressions see of the task, and UID what its Receipts name.
	Task expr.Scope
	UID  string
	// Patience is how long a person has to answer.
	Patience time.Duration
}

// Advance takes the job one step, or returns what it waits for. The end of ctx stops waits and lookups, but never a
// write in flight.
func (x *Executor) Advance(ctx context.Context, order Order) (*journal.Waiting, error) {
	if x.Desk.Blocks(order.Job.ID) && !order.Halting {
		return x.Desk.Wait(), nil
	}
	r := x.Ledger.Record(order.Job.ID)
	switch {
	case r == nil:
		return x.admit(ctx, order)
	case r.Conclusion == nil:
		return x.pursue(ctx, order, r)
	default:
		return nil, x.file(ctx, r)
	}
}

func (x *Executor) ask(questions ...journal.Asked) {
	for _, question := range questions {
		x.Journal.Append(x.Desk.Ask(question, x.Clock.Now(), x.Patience))
	}
}

// record appends facts that use up every answer given about the job.
func (x *Executor) record(job journal.Op, facts ...journal.Fact) {
	x.Journal.Append(append(x.Desk.Close(job), facts...)...)
}

// callOf is a write as its intent froze it.
func (x *Executor) callOf(r *Record) toolcall.Call {
	scope := cmp.Or(x.Ledger.Record(r.Job.Undoes), r).scopeIn(x.Task)
	scope.Key = r.Key
	return toolcall.Call{Recipe: r.Recipe, Args: r.Args(), Task: scope}
}
