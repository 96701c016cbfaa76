package runner

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/tool"
)

// maxParallelReads is how many calls of one turn are in flight at once.
const maxParallelReads = 16

// read makes the calls in parallel. If some must wait, so does the task, until the first of them is due.
func (r *run) read(ctx context.Context, readings agent.Read) (*journal.Waiting, error) {
	if len(readings) == 1 {
		return r.readOne(ctx, readings[0])
	}
	waits := make([]*journal.Waiting, len(readings))
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for i, reading := range readings {
		group.Go(func() (err error) {
			defer contain(&err)
			// One turn's results can be many times the limit. The next step fails the task.
			if r.size.Load() < journal.MaxBytes {
				waits[i], err = r.readOne(ctx, reading)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var first *journal.Waiting
	var breakers []string
	for _, wait := range waits {
		if wait == nil {
			continue
		}
		if breakers = append(breakers, wait.Wake.Breakers...); first == nil || wait.Until.Before(first.Until) {
			first = wait
		}
	}
	if first != nil {
		slices.Sort(breakers)
		first.Wake.Breakers = slices.Compact(breakers)
	}
	return first, nil
}

func (r *run) readOne(ctx context.Context, reading agent.Reading) (*journal.Waiting, error) {
	var (
		served   journal.Served
		response tool.Response
		facts    []journal.Fact
	)
	walk := resilience.Walk{Caller: resilience.ForRead}
	for i := range reading.Links {
		walk.Links = append(walk.Links, reading.Links[i].Link)
	}
	walk.Try = func(_ context.Context, attempt resilience.Attempt) (resilience.Spent, error) {
		return resilience.Spent{}, r.withinActiveTime(attempt.Timeout, func(timeout time.Duration) (err error) {
			response, err = reading.Calls[attempt.Link].Read(r.calls, r.Clock, reading.Links[attempt.Link].Client, timeout)
			return err
		})
	}
	walk.StandIn = func(ctx context.Context, last *fault.Fault) bool {
		facts = r.standInForTool(ctx, reading, last)
		return facts != nil
	}

	result, wait, err := r.walk(ctx, reading.Op, walk, &served)
	switch {
	case err != nil || wait != nil:
		return wait, err
	case result.Verdict == resilience.Served:
		if facts = reading.Served(served, response.Body); result.Link == 0 {
			r.cache(ctx, reading.CacheKey, response.Body, reading.StandIns)
		}
	case result.Verdict != resilience.StoodIn:
		facts = reading.Unserved(result)
	}
	r.Append(facts...)
	return nil, nil
}

func (r *run) standInForTool(ctx context.Context, reading agent.Reading, last *fault.Fault) []journal.Fact {
	for _, link := range reading.StandIns {
		switch {
		case !link.Follows(last):
		case link.Failure != "":
			return nil
		case link.MaxAge > 0:
			if body, age, found := r.cached(ctx, reading.CacheKey, link.MaxAge); found {
				return reading.Cached(link, body, age)
			}
		default:
			if body, found := link.Reply(reading.Calls[0].Scope()); found {
				return reading.Replied(link, body)
			}
		}
	}
	return nil
}
