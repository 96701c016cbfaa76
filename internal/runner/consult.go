package runner

import (
	"context"
	"time"

	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/resilience"
)

// memoWorthwhile is the slowest model for which a second, encoded copy of the history is worth its memory.
const memoWorthwhile = time.Second

// consult walks a chain of models.
func (r *run) consult(ctx context.Context, c *agent.Consult) (*journal.Waiting, error) {
	var (
		served journal.Served
		fact   journal.Fact
		reply  model.Reply
	)
	walk := resilience.Walk{Caller: resilience.ForModel, Skip: c.Skip, Tokens: int64(c.Tokens)}
	for i := range c.Models {
		walk.Links = append(walk.Links, c.Models[i].Link)
	}
	walk.Try = func(_ context.Context, attempt resilience.Attempt) (resilience.Spent, error) {
		if !c.Affordable() {
			return resilience.Spent{}, errInterrupted
		}
		m := &c.Models[attempt.Link]
		request, instead := c.Request(m)
		if instead != nil {
			r.Append(instead)
			return resilience.Spent{}, errInterrupted
		}
		request.IdleTimeout, request.FirstToken = attempt.IdleTimeout, attempt.Alive
		if c.Op == journal.OpModel {
			request.Memo = r.memo
		}
		start := r.Clock.Now()
		err := r.withinActiveTime(attempt.Timeout, func(timeout time.Duration) (err error) {
			ctx, cancel := resilience.WithTimeout(r.calls, r.Clock, timeout)
			defer cancel()
			reply, err = m.Client.Generate(ctx, request)
			return err
		})
		served.Usage, served.Took = m.Price(reply.Usage), r.Clock.Since(start)
		if served.Took > memoWorthwhile {
			r.memo = nil
		} else if r.memo == nil {
			r.memo = &model.Memo{}
		}
		fact, err = c.Receive(m, served, reply, err)
		return resilience.Spent{Tokens: served.Usage.Tokens(), Cost: served.Usage.Cost}, err
	}
	walk.StandIn = func(ctx context.Context, last *fault.Fault) bool {
		fact = r.standIn(ctx, c, last)
		return fact != nil
	}

	result, wait, err := r.walk(ctx, c.Op, walk, &served)
	if err != nil && served.Usage != (journal.Usage{}) {
		r.Append(&journal.Charged{Usage: served.Usage})
	}
	if err != nil || wait != nil {
		return wait, err
	}
	switch link := c.Models[result.Link].ID; result.Verdict {
	case resilience.Served, resilience.StoodIn:
	case resilience.HandedBack:
		fact = &journal.HandedBack{Op: c.Op, Link: link, Fault: *result.Fault, OutputTokens: reply.Usage.OutputTokens}
	default:
		fact = &journal.GaveUp{Op: c.Op, Link: link, Fault: *result.Fault, Escalate: result.Verdict == resilience.Escalated}
	}
	r.Append(fact)
	return nil, nil
}

// standIn returns what the first link that can serve without a model gives, or nil.
func (r *run) standIn(ctx context.Context, c *agent.Consult, last *fault.Fault) journal.Fact {
	for _, link := range c.StandIns {
		served := journal.Served{Link: link.ID, Level: link.Level}
		switch {
		case !link.Follows(last):
		case link.Failure != "":
			return nil
		case link.Agent != "":
			return c.StandInChild(link)
		case link.MaxAge > 0:
			if text, age, found := r.cached(ctx, c.CacheKey, link.MaxAge); found {
				return &journal.StoodIn{Served: served, Text: text, Mark: journal.Cached, Age: age}
			}
		default:
			if text, found := link.Reply(r.state.Scope(r.identity())); found {
				return &journal.StoodIn{Served: served, Text: text, Mark: journal.Fallback, Fixed: true}
			}
		}
	}
	return nil
}
