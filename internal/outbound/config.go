// Package outbound is the only way out of the operator: it dials within the address rules, adds a provider's
// credentials to requests and removes them from whatever comes back.
package outbound

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// MaxCredentialBytes bounds a Secret's value and a token. The redactor keeps each in many spellings.
const MaxCredentialBytes = 16 << 10

// SecretKey names one value of a Secret in the endpoint's namespace.
type SecretKey struct{ Name, Key string }

// Secrets reads the values that a namespace has been given.
type Secrets interface {
	// Value may serve a value that was read up to maxAge ago.
	Value(ctx context.Context, namespace string, key SecretKey, maxAge time.Duration) (string, error)
}

// Config is a provider's address and credentials, by reference.
type Config struct {
	Namespace string
	URL       string
	URLFrom   *SecretKey
	Headers   []Header
	OAuth2    *OAuth2
	CABundle  string
	// Redactor, if set, is shared with the other endpoints of the namespace.
	Redactor *Redactor
}

// Header is sent with every request: Value, followed by the secret if there is one.
type Header struct {
	Name   string
	Value  string
	Secret *SecretKey
}

// OAuth2 is a client-credentials grant.
type OAuth2 struct {
	TokenURL     string
	ClientID     string
	ClientSecret SecretKey
	Scopes       []string
}

// Access is a provider's address and credentials as they are now.
type Access struct {
	// URL is the base address. It may be secret, and may have a query.
	URL *url.URL
	// Client adds the credentials, and sends only to the origin of URL. It follows no redirect of a request that is
	// not a GET or HEAD. It never sends a request twice, or redirects it, if its context comes from Once.
	Client *http.Client
	// Redact removes the credentials from text, and those of the endpoints that share its Redactor.
	Redact func(string) string
}

// destination is stored in journals. A password or a last slash makes no difference.
func destination(u *url.URL) string {
	digest := sha256.Sum256([]byte(origin(u) + strings.TrimSuffix(u.EscapedPath(), "/") + "?" + u.RawQuery))
	return hex.EncodeToString(digest[:8])
}

// Source gives adapters their Access. A failure is a *fault.Fault marked NotApplied.
type Source interface {
	Access(ctx context.Context) (*Access, error)
}
