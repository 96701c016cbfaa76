package outbound

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/singleflight"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
)

const (
	// secretAge is how long an Endpoint keeps a value, which may be as old again when it is read: 10 s in all.
	secretAge   = 5 * time.Second
	loadTimeout = 30 * time.Second
)

// Endpoint is the Source of one provider. It is safe for concurrent use.
type Endpoint struct {
	config  Config
	secrets Secrets
	clock   clock.PassiveClock
	network *network

	current atomic.Pointer[snapshot]
	// era counts the calls of Expire.
	era      atomic.Int64
	redactor *redactor
	flights  singleflight.Group

	// loading guards tokens, and orders changes of current.
	loading sync.Mutex
	tokens  *tokenSource
}

// snapshot is the outcome of the last load that worked.
type snapshot struct {
	credentials credentials
	access      *Access
	freshUntil  time.Time
	era         int64
	// changedAt is when the credentials replaced others; nil for the first.
	changedAt *time.Time
}

// NewEndpoint reads no Secret and makes no connection. It fails only for a config that can never work.
func NewEndpoint(config Config, rules Rules, secrets Secrets, clock clock.PassiveClock) (*Endpoint, error) {
	for _, header := range config.Headers {
		if !httpguts.ValidHeaderFieldName(header.Name) {
			return nil, fmt.Errorf("%q is not a valid header name", header.Name)
		}
		if !httpguts.ValidHeaderFieldValue(header.Value) {
			return nil, fmt.Errorf("the value of header %s has a line break or another control character", header.Name)
		}
	}
	network, err := newNetwork(rules, config.CABundle)
	if err != nil {
		return nil, err
	}
	e := &Endpoint{config: config, secrets: secrets, clock: clock, network: network, redactor: newRedactor(config.Redactor)}
	if config.OAuth2 != nil {
		e.tokens = newTokenSource(*config.OAuth2, network, clock, e.redactor)
	}
	return e, nil
}

// Access implements Source. It returns the same Access for as long as the credentials stay the same.
func (e *Endpoint) Access(ctx context.Context) (*Access, error) {
	if access := e.fresh(); access != nil {
		return access, nil
	}
	return e.share(ctx, nil)
}

// Destination identifies the URL that Access would give, without revealing it. Reconcilers ask, so it fetches no token.
func (e *Endpoint) Destination(ctx context.Context) (string, error) {
	if access := e.fresh(); access != nil {
		return destination(access.URL), nil
	}
	u, err := e.address(ctx, secretAge)
	if err != nil {
		return "", err
	}
	return destination(u), nil
}

func (e *Endpoint) fresh() *Access {
	if s := e.current.Load(); s != nil && s.era == e.era.Load() && e.clock.Now().Before(s.freshUntil) {
		return s.access
	}
	return nil
}

// Expire has every later call take its credentials from the Secrets as they have last been read.
func (e *Endpoint) Expire() { e.era.Add(1) }

// Reload is for a caller whose credentials were refused in a call that began at since. It reads the Secrets afresh and
// replaces an OAuth token, unless another caller has done so, and reports whether there are other credentials to try.
func (e *Endpoint) Reload(ctx context.Context, since time.Time) bool {
	if e.changedSince(since) {
		return true
	}
	_, err := e.share(ctx, &since)
	return err == nil && e.changedSince(since)
}

func (e *Endpoint) changedSince(since time.Time) bool {
	s := e.current.Load()
	return s != nil && s.changedAt != nil && !s.changedAt.Before(since)
}

// Check returns what a person must fix before calls can work, as far as that shows without making one.
// It is asked for every task, so it takes Secrets that are a moment old.
func (e *Endpoint) Check(ctx context.Context) error {
	c, err := e.read(ctx, time.Second)
	e.redactor.learn(c.secrets...) // Another provider may echo them before this one is ever called.
	if f := fault.From(err); f != nil {
		return errors.New(f.Message)
	}
	return err
}

// Close drops idle connections and leaves the shared Redactor. Calls in flight go on.
func (e *Endpoint) Close() {
	e.network.closeIdle()
	e.redactor.leave()
}

// share runs one load for all who ask at once. It outlives a caller who gives up, since others wait for it.
// refusedAt, if set, is the start of a call whose credentials were refused.
func (e *Endpoint) share(ctx context.Context, refusedAt *time.Time) (*Access, error) {
	flight := e.flights.DoChan(fmt.Sprint(refusedAt != nil, e.era.Load()), func() (any, error) {
		// Not derived from ctx, whose Delivery belongs to the caller's own request.
		detached, cancel := context.WithTimeout(context.Background(), loadTimeout)
		defer cancel()
		return e.load(detached, refusedAt != nil && !e.changedSince(*refusedAt))
	})
	select {
	case <-ctx.Done():
		return nil, unsent(fault.Timeout, "gave up waiting for the provider's credentials")
	case result := <-flight:
		if f := fault.From(result.Err); f != nil {
			own := *f
			own.NotApplied = true
			return nil, &own
		}
		access, _ := result.Val.(*Access)
		return access, result.Err
	}
}

func (e *Endpoint) load(ctx context.Context, refused bool) (*Access, error) {
	e.loading.Lock()
	defer e.loading.Unlock()

	maxAge := secretAge
	var next snapshot
	if last := e.current.Load(); last != nil {
		next = *last
	}
	if refused {
		maxAge = 0
	}
	// If the load fails, what is left is stale, and is kept only to compare with.
	next.freshUntil, next.era = time.Time{}, e.era.Load()
	defer func() { e.current.Store(&next) }()

	freshUntil := e.clock.Now().Add(secretAge)
	c, err := e.read(ctx, maxAge)
	if err != nil {
		return nil, err
	}
	e.redactor.learn(c.secrets...)
	if e.tokens != nil {
		token, err := e.tokens.get(ctx, c.tokenURL, c.clientSecret, refused)
		if err != nil {
			return nil, err
		}
		c.header.Set("Authorization", "Bearer "+token.value)
		if token.expires() && token.expiry.Before(freshUntil) {
			freshUntil = token.expiry
		}
	}

	if next.access == nil || !c.same(next.credentials) {
		if next.access != nil {
			next.changedAt = new(e.clock.Now())
		}
		next.credentials = c
		next.access = &Access{URL: c.url, Client: e.network.client(c.url, c.header), Redact: e.redactor.redact}
	}
	next.freshUntil = freshUntil
	return next.access, nil
}
