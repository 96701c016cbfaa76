package wire

import (
	"net/url"
	"strings"
)

// OnDomain reports whether address is on one of the domains or below it.
func OnDomain(address *url.URL, domains ...string) bool {
	host := strings.ToLower(address.Hostname())
	for _, domain := range domains {
		if rest, ok := strings.CutSuffix(host, domain); ok && (rest == "" || strings.HasSuffix(rest, ".")) {
			return true
		}
	}
	return false
}

// Below returns the address of an escaped path below base, with the query of base.
func Below(base *url.URL, path string) *url.URL {
	rooted := *base
	if rooted.Path == "" {
		rooted.Path = "/"
	}
	return rooted.JoinPath(path) //nolint:gosec // Callers escape it.
}
