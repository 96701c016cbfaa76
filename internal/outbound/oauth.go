package outbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"k8s.io/utils/clock"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/text"
)

const (
	// renewEarly is how long before its expiry a token is replaced, unless that is more than half of its life.
	renewEarly         = time.Minute
	maxTokenErrorBytes = 500
)

type token struct {
	value string
	// Both are zero for a token that lasts until it is refused.
	renewAt, expiry time.Time
}

func (t token) expires() bool {
	return !t.expiry.IsZero()
}

// tokenSource keeps one token of a client-credentials grant. The library's own cache cannot drop a refused token.
type tokenSource struct {
	grant    *clientcredentials.Config
	network  *network
	clock    clock.PassiveClock
	redactor *redactor
	token    token
}

func newTokenSource(config OAuth2, network *network, clock clock.PassiveClock, redactor *redactor) *tokenSource {
	grant := &clientcredentials.Config{ClientID: config.ClientID, Scopes: config.Scopes}
	return &tokenSource{grant: grant, network: network, clock: clock, redactor: redactor}
}

// get fails with a fault.
func (s *tokenSource) get(ctx context.Context, tokenURL *url.URL, clientSecret string, refused bool) (token, error) {
	now := s.clock.Now()
	if refused || clientSecret != s.grant.ClientSecret || s.token.expires() && !now.Before(s.token.expiry) {
		s.token = token{}
	}
	if s.token.value != "" && (!s.token.expires() || now.Before(s.token.renewAt)) {
		return s.token, nil
	}

	s.grant.TokenURL, s.grant.ClientSecret = tokenURL.String(), clientSecret
	issued, err := s.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, s.network.client(tokenURL, nil)))
	if err == nil && len(issued.AccessToken) > MaxCredentialBytes {
		err = fmt.Errorf("the token has %d bytes; the limit is %d", len(issued.AccessToken), MaxCredentialBytes)
	}
	if err == nil && !httpguts.ValidHeaderFieldValue(issued.AccessToken) {
		err = errors.New("the token cannot go in a header")
	}
	if err != nil {
		if s.token.value != "" {
			return s.token, nil // It is due for renewal, but still good.
		}
		return token{}, s.failure(err)
	}
	s.redactor.learn(issued.AccessToken)
	s.token = token{value: issued.AccessToken}
	if !issued.Expiry.IsZero() {
		life := time.Until(issued.Expiry) // The library reads the wall clock.
		s.token.expiry, s.token.renewAt = now.Add(life), now.Add(life-min(renewEarly, life/2))
	}
	return s.token, nil
}

func (s *tokenSource) failure(err error) *fault.Fault {
	class, message := fault.ConnectionFailed, err.Error()
	if f := fault.From(err); f != nil {
		message = f.Message
	} else if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		switch status := answer.Response.StatusCode; {
		case status == http.StatusTooManyRequests:
			class = fault.RateLimited
		case status >= http.StatusInternalServerError:
			class = fault.ServerError
		default:
			class = fault.Unauthorized
		}
		message = fmt.Sprintf("HTTP %d: %s", answer.Response.StatusCode,
			cmp.Or(strings.TrimSpace(answer.ErrorCode+" "+answer.ErrorDescription), string(answer.Body)))
	}
	message = strings.ToValidUTF8(text.Clip(s.redactor.redact(message), maxTokenErrorBytes), "\uFFFD")
	return unsent(class, "getting an OAuth2 token: "+message)
}
