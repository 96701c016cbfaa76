// Package wire is what every model adapter shares: one bounded exchange with a provider, and the means to write its
// request and to assemble its reply.
package wire

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/classify"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/outbound"
)

// Protocol is the part of an adapter that differs between vendors.
type Protocol interface {
	// Encode returns the address and the body of a request to the provider at base.
	Encode(request *model.Request, base *url.URL) (*url.URL, []byte)
	// Post sends a request through via, which supplies the address and the body.
	Post(ctx context.Context, request *model.Request, via Doer) (*http.Response, error)
	// NewDecoder starts on the reply to a request.
	NewDecoder(request *model.Request, draft *Draft) Decoder
}

// Doer is an HTTP client as the vendors' SDKs take it.
type Doer interface {
	Do(*http.Request) (*http.Response, error)
}

// Decoder reads a reply into its Draft. Every document that it is given is valid JSON and holds no top-level error.
type Decoder interface {
	// Whole reads a reply that came in one piece. If it leaves the draft unfinished, the document was no reply.
	Whole(document gjson.Result)
	// Event reads the data of one event of a stream.
	Event(document gjson.Result)
}

type client struct {
	protocol Protocol
	source   outbound.Source
	options  model.Options
}

// NewClient makes a model.Client of a protocol.
func NewClient(protocol Protocol, source outbound.Source, options model.Options) model.Client {
	if options.Clock == nil {
		options.Clock = clock.RealClock{}
	}
	return &client{protocol: protocol, source: source, options: options}
}

func (c *client) Generate(ctx context.Context, request *model.Request) (model.Reply, error) {
	reply, err := c.generateAsAuthor(ctx, *request)
	if err == nil || ctx.Err() == nil {
		return reply, err
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, context.DeadlineExceeded) {
		return reply, fault.New(fault.Timeout, "the model did not finish its reply in time")
	}
	return reply, cause
}

func (c *client) generate(ctx context.Context, request *model.Request) (model.Reply, error) {
	if p := string(request.Parameters); p != "" && p != "null" && !IsObject(p) {
		return model.Reply{}, &fault.Fault{
			Class: fault.InvalidRequest, Message: "the model's parameters are not a JSON object", NotApplied: true,
		}
	}
	access, err := c.source.Access(ctx)
	if err != nil {
		return model.Reply{}, err
	}
	address, body := c.encode(request, access.URL)
	x := &exchange{client: c, request: request, access: access, address: address, body: bytes.NewReader(body), size: len(body)}

	err = x.run(ctx)
	reply := model.Reply{Usage: x.draft.usage(x.size)}
	if err == nil {
		reply.Message, err = x.draft.message(request.Origin, access.Redact)
	}
	if err != nil {
		// The fault may be one that the source shares among its callers.
		f := *classify.Transport(err)
		if f.RequestID == "" {
			f.RequestID = classify.RequestID(x.header)
		}
		f.Message, f.RequestID = access.Redact(f.Message), access.Redact(f.RequestID)
		return reply, &f
	}
	return reply, nil
}

func (c *client) encode(request *model.Request, base *url.URL) (address *url.URL, body []byte) {
	request.Memoized(func(request *model.Request) { address, body = c.protocol.Encode(request, base) })
	return address, body
}
