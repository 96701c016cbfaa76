package simulation

import (
	"encoding/json"
	"slices"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/journal"
)

// inquiry is a question that has shown in a task's status.
type inquiry struct {
	v1alpha1.Escalation
	task   *task
	order  string
	at     time.Duration
	choice journal.Choice
	// found is the effect that the person saw on the server.
	found *delivery
}

func (q *inquiry) is(reason journal.Reason) bool { return q.Reason == string(reason) }

func (q *inquiry) offers(choice journal.Choice) bool {
	return slices.Contains(q.Choices, string(choice))
}

// page tells the person of new questions. They look at the server at once, which is the worst time.
func (w *world) page(t *task) {
	for _, escalation := range t.object().Status.Escalations {
		if slices.ContainsFunc(w.inquiries, func(q *inquiry) bool { return q.ID == escalation.ID && q.task == t }) {
			continue
		}
		var args arguments
		_ = json.Unmarshal([]byte(escalation.Args), &args) // A question about the whole task has none.
		q := &inquiry{Escalation: escalation, task: t, order: args.Order, at: w.now()}
		w.inquiries = append(w.inquiries, q)
		w.note("%s asks %s: %s", t.name, q.ID, q.Summary)

		delay := w.between(100*time.Millisecond, time.Second)
		if w.whimsical && w.random.IntN(6) == 0 {
			delay = w.between(time.Second, 2*patience)
		}
		if q.is(journal.WasRestored) {
			// No journal says when the last write of a lost history left, so it is for the person to let it land.
			delay += maxStall + timeout + settle
		}
		w.later(delay, func() { w.answer(q) })
	}
}

func (w *world) answer(q *inquiry) {
	object := q.task.object()
	if object == nil || !slices.ContainsFunc(object.Status.Escalations, func(e v1alpha1.Escalation) bool { return e.ID == q.ID }) {
		return
	}
	if q.choice = truthful(q); w.person != nil {
		q.choice = w.person(q)
	}
	if q.choice == "" {
		return
	}
	decision := v1alpha1.Decision{ID: q.ID, Choice: v1alpha1.Choice(q.choice)}
	if q.choice == journal.MarkDone && q.found != nil {
		decision.Result = &apiextensionsv1.JSON{Raw: []byte(resultOf(q.found.Ref))}
	}
	w.note("the person answers %s with %s", q.ID, q.choice)
	q.task.edit(func(spec *v1alpha1.AgentTaskSpec) { spec.Decisions = append(spec.Decisions, decision) })
}

// saying is a person who gives one answer to questions of one reason, and is otherwise truthful.
func saying(reason journal.Reason, choice journal.Choice) func(*inquiry) journal.Choice {
	return func(q *inquiry) journal.Choice {
		if q.is(reason) {
			return choice
		}
		return q.choice
	}
}

// truthful answers from the server's books as they are now.
func truthful(q *inquiry) journal.Choice {
	w := q.task.world
	mostly := func(usual journal.Choice, rare ...journal.Choice) journal.Choice {
		if w.whimsical && w.random.IntN(5) == 0 {
			return oneOf(w.random, rare...)
		}
		return usual
	}
	q.found = w.books.standing(q.order)
	switch {
	case q.is(journal.WasRestored):
		if !q.task.read() || w.outran(q.task) {
			return journal.Abort
		}
		return journal.Continue
	case q.is(journal.Repeat):
		return journal.Deny
	case q.offers(journal.Approve):
		return mostly(journal.Approve, journal.Deny)
	case !q.offers(journal.MarkDone):
		return mostly(journal.Continue, journal.Abort)
	}
	// A write of the task's own is known by its ref; another's, by its order.
	taken := q.found != nil
	if own := q.write(); own != nil && q.is(journal.OutcomeUnknown) {
		q.found = w.books.byRef(own.Key)
	}
	switch {
	case q.found != nil:
		return mostly(journal.MarkDone, journal.Abort)
	case q.offers(journal.Deny):
		return mostly(journal.Deny, journal.Abort)
	case taken || !q.offers(journal.Resend):
		return journal.Abort
	case q.offers(journal.Continue):
		return mostly(journal.Resend, journal.Continue, journal.Abort)
	}
	return mostly(journal.Resend, journal.Abort)
}

// write is what the task's journal has on the call in question.
func (q *inquiry) write() *effect.Record {
	if q.task.read() {
		for _, live := range q.task.state.Desk.Live() {
			if live.ID == q.ID {
				return q.task.state.Ledger.Record(live.Subject.Op)
			}
		}
	}
	return nil
}

// outran reports whether the server has an effect from the task that its journal does not allow for.
func (w *world) outran(t *task) bool {
	return w.books.find(func(d *delivery) bool { return d.task == t && !t.accountsFor(d) }) != nil
}

// answers counts the times that the person made a choice about an order.
func (w *world) answers(reason journal.Reason, choice journal.Choice, order string) (count int) {
	for _, q := range w.inquiries {
		if q.is(reason) && q.choice == choice && q.order == order {
			count++
		}
	}
	return count
}
