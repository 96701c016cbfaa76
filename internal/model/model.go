// Package model is the one interface to language models. Each subpackage adapts one protocol to it.
package model

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/transcript"
)

// Client makes single attempts: it never retries.
type Client interface {
	// Generate asks for the next assistant message. A failure is a *fault.Fault, unless ctx was cancelled: then it
	// is ctx's cause. A cause of context.DeadlineExceeded is a Timeout. A reply that is cut off, refused, empty or
	// unreadable is a fault, and comes with whatever usage was reported.
	Generate(ctx context.Context, request *Request) (Reply, error)
}

// Options configure an adapter.
type Options struct {
	// Stream asks for replies as server-sent events.
	Stream bool
	// MaxTokensField names the output budget in Chat Completions. If empty, it is chosen by host and model.
	MaxTokensField string
	// Clock times the silence in a stream. If nil, it is the real clock.
	Clock clock.WithDelayedExecution
}

// A reply past one of these limits is MalformedOutput.
const (
	// MaxReplyBytes bounds a decompressed body, one event of a stream, and the content that a stream adds up to.
	MaxReplyBytes = 8 << 20
	// MaxStreamBytes bounds a whole stream, in which each token comes in a few hundred bytes of envelope.
	MaxStreamBytes = 128 << 20
	// MaxReplyParts bounds the calls and the blocks of text and reasoning in one reply.
	MaxReplyParts = 1024
)

// Request is everything that a model is told.
type Request struct {
	// Model is the provider's name for the model.
	Model string
	// Origin identifies provider, protocol and model. It is stamped on the reply, and compared with that of earlier messages.
	Origin       string
	Instructions string
	Messages     []*transcript.Message
	Tools        []Tool
	// OutputSchema, if set, asks for the vendor's structured output where that can serve this schema and these tools.
	OutputSchema json.RawMessage
	Temperature  *float64
	// MaxOutputTokens is 0 to leave the budget to the provider, or DefaultOutputTokens where the protocol needs one.
	MaxOutputTokens int
	// Parameters is a JSON object whose members are passed through in the request's body.
	Parameters json.RawMessage
	// IdleTimeout is the longest silence in a stream.
	IdleTimeout time.Duration
	// FirstToken, if set, is called once when a stream delivers its first content.
	FirstToken func()
	// Memo, if set, saves encoding the same messages on every turn.
	Memo *Memo
}

// DefaultOutputTokens is the output budget for protocols that demand one.
const DefaultOutputTokens = 8192

// Tool describes a tool to a model.
type Tool struct {
	// Name is already legal in every protocol.
	Name        string
	Description string
	Schema      json.RawMessage
}

// Reply is a model's answer. The caller assigns the ID of each call.
type Reply struct {
	Message *transcript.Message
	Usage   Usage
}

// Usage is what a call consumed. Input includes cached tokens and output includes reasoning.
type Usage struct {
	InputTokens  int64
	OutputTokens int64
}
