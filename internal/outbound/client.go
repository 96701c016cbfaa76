package outbound

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const maxRedirects = 5

// client returns a client that adds header to its requests, and so talks to the origin of base alone.
func (n *network) client(base *url.URL, header http.Header) *http.Client {
	t := &originTransport{network: n, origin: origin(base), header: header}
	return &http.Client{Transport: t, CheckRedirect: t.checkRedirect}
}

type originTransport struct {
	network *network
	origin  string
	header  http.Header
}

func (t *originTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if origin(request.URL) != t.origin {
		return nil, abandon(request, "the request is for another origin than the provider's")
	}
	return t.network.send(request, t.header)
}

func (t *originTransport) checkRedirect(next *http.Request, via []*http.Request) error {
	first := via[0]
	if first.Method != http.MethodGet && first.Method != http.MethodHead || deliveryOf(first.Context()) != nil ||
		origin(next.URL) != t.origin || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

func origin(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return u.Scheme + "://" + strings.ToLower(u.Hostname()) + ":" + cmp.Or(u.Port(), port)
}

// parseURL reads a provider's address and holds it to the rules. An error does not quote it.
func parseURL(raw string, rules Rules) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return nil, errors.New("it must be a URL such as https://api.example.com/v1")
	}
	u.RawPath, u.Fragment, u.RawFragment = Escape(u.RawPath), "", ""
	return u, rules.checkHost(u.Hostname())
}

var unescaped = regexp.MustCompile(`[^\w.~!$&'()*+,;=:@\[\]/?%-]+`)

// Escape escapes what a path or query cannot hold as it is. Given any of that in a path, net/url decodes the whole
// path and encodes it anew, which turns %2F into a slash.
func Escape(target string) string { return unescaped.ReplaceAllStringFunc(target, url.PathEscape) }
