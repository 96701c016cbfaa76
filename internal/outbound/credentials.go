package outbound

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"golang.org/x/net/http/httpguts"

	"holdfast.dev/holdfast/internal/fault"
)

// credentials are a Config with its references filled in.
type credentials struct {
	url          *url.URL
	header       http.Header
	tokenURL     *url.URL
	clientSecret string
	// secrets is what must not come back.
	secrets []string
}

// same reports whether a server would see no difference.
func (c credentials) same(other credentials) bool {
	return c.url.String() == other.url.String() && maps.EqualFunc(c.header, other.header, slices.Equal)
}

// secret fails with a fault.
func (e *Endpoint) secret(ctx context.Context, key SecretKey, maxAge time.Duration) (string, error) {
	value, err := e.secrets.Value(ctx, e.config.Namespace, key, maxAge)
	if err != nil && fault.From(err) == nil {
		err = unsent(fault.Unauthorized, err.Error())
	}
	return value, err
}

// address fails with a fault.
func (e *Endpoint) address(ctx context.Context, maxAge time.Duration) (u *url.URL, err error) {
	raw, field := e.config.URL, "url"
	if from := e.config.URLFrom; from != nil {
		field = fmt.Sprintf("the URL in key %q of Secret %q", from.Key, from.Name)
		if raw, err = e.secret(ctx, *from, maxAge); err != nil {
			return nil, err
		}
	}
	if u, err = parseURL(raw, e.network.rules); err != nil {
		return nil, unsent(fault.ConnectionFailed, field+": "+err.Error())
	}
	return u, nil
}

// read fails with a fault.
func (e *Endpoint) read(ctx context.Context, maxAge time.Duration) (c credentials, err error) {
	c.header = http.Header{}
	if c.url, err = e.address(ctx, maxAge); err != nil {
		return c, err
	}
	c.secrets = secretsOfURL(c.url, e.config.URLFrom != nil)

	for _, header := range e.config.Headers {
		value := ""
		if key := header.Secret; key != nil {
			if value, err = e.secret(ctx, *key, maxAge); err != nil {
				return c, err
			}
			if !httpguts.ValidHeaderFieldValue(value) {
				return c, unsent(fault.Unauthorized, fmt.Sprintf(
					"key %q of Secret %q cannot go in a header: it has a line break or another control character inside", key.Key, key.Name))
			}
			c.secrets = append(c.secrets, secretsOfHeader(header.Value, value)...)
		}
		c.header.Set(header.Name, header.Value+value)
	}

	if oauth := e.config.OAuth2; oauth != nil {
		if c.tokenURL, err = parseURL(oauth.TokenURL, e.network.rules); err != nil {
			return c, unsent(fault.ConnectionFailed, "oauth2.tokenURL: "+err.Error())
		}
		if c.clientSecret, err = e.secret(ctx, oauth.ClientSecret, maxAge); err != nil {
			return c, err
		}
		c.secrets = append(c.secrets, c.clientSecret, url.QueryEscape(oauth.ClientID)+":"+url.QueryEscape(c.clientSecret))
	}
	return c, nil
}
