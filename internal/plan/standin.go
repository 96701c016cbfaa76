package plan

import (
	"slices"
	"time"

	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/expr"
	"holdfast.dev/holdfast/internal/fault"
)

// StandIn is a link that calls no provider. One of MaxAge, Agent, Replies and Failure is set.
type StandIn struct {
	ID string
	// Level is the link's place in its chain.
	Level int
	// After, if not empty, admits the link only after a fault of one of these classes.
	After   []fault.Class
	MaxAge  time.Duration
	Agent   string
	Replies []Reply
	Failure string
}

// Reply is a fixed answer, for all calls if When is empty.
type Reply struct{ When, Text string }

// Follows reports whether the link may serve after the fault.
func (s StandIn) Follows(last *fault.Fault) bool { return last.Among(s.After) }

// Reply returns the first reply whose condition holds. One whose condition fails to evaluate does not.
func (s StandIn) Reply(scope expr.Scope) (string, bool) {
	for _, reply := range s.Replies {
		if reply.When == "" {
			return reply.Text, true
		}
		if holds, err := compiled.Bool(reply.When, scope); err == nil && holds {
			return reply.Text, true
		}
	}
	return "", false
}

// StandIns are the links of a chain that call no provider, in order.
type StandIns []StandIn

// CacheFor is how long a good result is worth keeping; 0 without a cache link.
func (s StandIns) CacheFor() time.Duration {
	var longest time.Duration
	for _, link := range s {
		longest = max(longest, link.MaxAge)
	}
	return longest
}

// Delegate reports whether a link starts a child.
func (s StandIns) Delegate() bool {
	return slices.ContainsFunc(s, func(link StandIn) bool { return link.Agent != "" })
}

// Failure is the message of the first fail link that follows the fault, or else empty.
func (s StandIns) Failure(last *fault.Fault) string {
	for _, link := range s {
		if link.Failure != "" && link.Follows(last) {
			return link.Failure
		}
	}
	return ""
}
