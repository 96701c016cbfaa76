package wire

import (
	"context"
	"slices"
	"strings"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/transcript"
)

// disowned is added to an origin each time that its server refuses what it gave earlier.
const disowned = "+"

// generateAsAuthor hands a model its own reasoning back. That is sealed for one account, and a Provider's key or URL
// may have moved to another. So a request that is refused goes once more, with the history as another model's. The reply
// carries the new origin, and with it that lesson, into the journal.
func (c *client) generateAsAuthor(ctx context.Context, request model.Request) (model.Reply, error) {
	for _, m := range slices.Backward(request.Messages) {
		if strings.TrimRight(m.Origin, disowned) == request.Origin && m.Role == transcript.Assistant {
			request.Origin = m.Origin
			break
		}
	}
	reply, err := c.generate(ctx, &request)
	sealed := func(m *transcript.Message) bool { return m.Origin == request.Origin && len(m.Native) > 0 }
	if f := fault.From(err); f == nil || f.Class != fault.InvalidRequest || !slices.ContainsFunc(request.Messages, sealed) {
		return reply, err
	}
	request.Origin += disowned
	return c.generate(ctx, &request)
}
