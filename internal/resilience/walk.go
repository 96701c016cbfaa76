package resilience

import (
	"context"
	"time"

	"holdfast.dev/holdfast/internal/fault"
)

// Link is a model or tool that a walk may call.
type Link struct {
	// ID names the link by identity, since chains change under running tasks.
	ID     string
	Gate   *Gate
	Policy Policy
	// ProviderPolicy is the Provider's own policy, if it has one. A timeout that is shorter than that policy's is the
	// caller's impatience, and does not count against a breaker that others share.
	ProviderPolicy Policy
	// After, if not empty, admits the link only after a fault of one of these classes.
	After []fault.Class
	// Reload reads the link's credentials afresh, and reports whether they changed since the given time.
	Reload func(ctx context.Context, since time.Time) bool
}

// Caller says who a walk is for, which decides its defaults.
type Caller int

// The callers.
const (
	// ForModel has a 10m timeout and waits when exhausted.
	ForModel Caller = iota
	// ForRead has a 30s timeout and gives up when exhausted, unless its policy says otherwise.
	ForRead
	// ForWrite has a 30s timeout that no deadline shortens, and waits when exhausted.
	ForWrite
)

// Walk is one call's way along a chain: limiter, breaker, attempt, and then a retry or the next link.
type Walk struct {
	Caller Caller
	Links  []Link
	// Cursor is where an earlier walk for the same call stopped; the zero value starts afresh.
	Cursor Cursor
	// Skip lists links that the caller has given up on for a fault of content.
	Skip []Skipped
	// Deadline, if not zero, is when the task ends.
	Deadline time.Time
	// Tokens estimates the call's size for the limiter.
	Tokens int64
	// MayRetry, if set, is asked before each retry. It is the task's own budget.
	MayRetry func() bool

	// Try makes one attempt within attempt.Timeout. An error that holds no *fault.Fault ends the walk with that error
	// and says nothing about the link.
	Try func(ctx context.Context, attempt Attempt) (Spent, error)
	// StandIn, if set, is asked when no live link is left, and reports whether it served the call.
	StandIn func(ctx context.Context, last *fault.Fault) bool
	// Beyond, if set, returns links that the caller would call itself. A walk that would move to one ends Exhausted.
	Beyond func() []Link
	// Failed is told of each failed attempt before any wait, so that the cursor can be saved.
	Failed func(Failure)
	// Queued, if set, is told of time in the limiter: when it turns out to be long, with an estimate of its end.
	Queued func(link string, until time.Time)
	// Waited, if set, is told how long each stay in a limiter took, whether or not an attempt follows.
	Waited func(time.Duration)
}

// Skipped is a link that is not to be called, and why.
type Skipped struct {
	Link  string       `json:"link"`
	Fault *fault.Fault `json:"fault"`
}

// Attempt is one call of one link.
type Attempt struct {
	// Link is an index into Walk.Links.
	Link int
	// Number counts from 1 on each link.
	Number      int
	Timeout     time.Duration
	IdleTimeout time.Duration
	// Alive tells a half-open breaker, before the attempt ends, that the provider answers.
	Alive func()
}

// Spent is what an attempt consumed, whether or not it failed.
type Spent struct {
	Tokens int64
	Cost   float64
}

// Failure is a failed attempt and what follows from it.
type Failure struct {
	// Link is an index into Walk.Links.
	Link   int
	Number int
	Fault  *fault.Fault
	// Retry is true if the same link will be tried again, after Delay.
	Retry  bool
	Delay  time.Duration
	Cursor Cursor
}

// Verdict is how a walk ended.
type Verdict int

// The verdicts.
const (
	// Served means that Try succeeded on Result.Link.
	Served Verdict = iota
	// StoodIn means that StandIn served.
	StoodIn
	// HandedBack is a fault on Result.Link that only the caller can mend: ContextOverflow, Truncated, MalformedOutput
	// or OutcomeUnknown; or, from a tool, ToolError or InvalidRequest. Failed has been told of it.
	HandedBack
	// Parked means that the caller should save Result.Cursor and walk again at Result.Until, or sooner if one of
	// Result.Breakers admits calls or the chain is edited.
	Parked
	// Escalated means that a person should decide. To go on, walk again with a zero cursor.
	Escalated
	// Exhausted means that the call has failed for good.
	Exhausted
)

// Result is the end of a walk.
type Result struct {
	Verdict Verdict
	// Link is an index into Walk.Links: the link that served, or that Fault came from.
	Link int
	// Fault is set for every verdict but Served. An open breaker gives the fault that opened it.
	Fault  *fault.Fault
	Cursor Cursor
	Until  time.Time
	// Breakers names the breakers that a parked walk waits for; it is empty for a plain backoff.
	Breakers []string
	// Reason is a CamelCase word for why a walk is parked.
	Reason string
	// Final says that a rule's action is Fail, so that no other link may take the call.
	Final bool
}

// The reasons for which a walk is parked.
const (
	// ReasonBackoff is a long wait between two attempts.
	ReasonBackoff = "Backoff"
	// ReasonRetryBudget is a retry that the provider's budget has no room for yet.
	ReasonRetryBudget = "RetryBudgetSpent"
	// ReasonRateLimited is a wait that the provider asked for.
	ReasonRateLimited = "RateLimited"
	// ReasonUnavailable is the rest between two rounds of a chain on which every link has failed.
	ReasonUnavailable = "ProviderUnavailable"
	// ReasonBreakerOpen is a breaker that is open, or half-open with its probes out.
	ReasonBreakerOpen = "BreakerOpen"
	// ReasonDrained is an override that admits no call.
	ReasonDrained = "ProviderDrained"
	// ReasonCostLimit is a provider's cost limit that is spent for this period.
	ReasonCostLimit = "ProviderCostLimit"
)

// Run walks until the call is served or there is a long wait, a decision or nothing left to try. It sleeps through
// short waits. It returns ctx's cause if ctx ends during one.
func (w Walk) Run(ctx context.Context) (Result, error) {
	wk := walker{Walk: w}
	result, err := wk.run(ctx)
	if result.Verdict != Served || err != nil {
		result.Cursor = wk.Cursor
	}
	return result, err
}
