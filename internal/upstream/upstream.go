package upstream

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/classify"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/model/anthropic"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/tool"
	"holdfast.dev/holdfast/internal/tool/mcptool"
)

const (
	// freshSecret is the age of a Secret that is as good as reading it again.
	freshSecret  = time.Second
	maxProbeBody = 64 << 10
)

// Upstream is the clients of one Provider. If Check passes, one of Models and Tools is set.
type Upstream struct {
	Models model.Client
	Tools  tool.Client

	registry   *Registry
	key        types.NamespacedName
	connection connection
	endpoint   *outbound.Endpoint
	// broken is why there is no endpoint.
	broken    error
	mcp       *mcptool.Client
	discovery discovery
}

// Check says what is wrong with the Provider's address or Secrets.
func (u *Upstream) Check(ctx context.Context) error {
	if u.broken != nil {
		return u.broken
	}
	return u.endpoint.Check(ctx)
}

// Reload reads the credentials afresh, and reports whether they have changed since the given time.
func (u *Upstream) Reload(ctx context.Context, since time.Time) bool {
	return u.endpoint.Reload(ctx, since)
}

// Readiness is empty if the Provider can be used, and else a mark for the way in which it cannot.
func (u *Upstream) Readiness(ctx context.Context) string {
	if u.Check(ctx) != nil {
		return "!"
	}
	if u.mcp != nil && u.discovery.unlisted() {
		return "?"
	}
	return ""
}

// Polled reports whether the Provider depends on anything that is not watched.
func (u *Upstream) Polled() bool { return u.mcp != nil || len(u.connection.secretNames()) > 0 }

// Revision reads the Provider's Secrets afresh. It changes when one of them does, or an MCP server's tools, and
// reveals nothing of either.
func (u *Upstream) Revision(ctx context.Context) string {
	if !u.Polled() {
		return ""
	}
	var parts []string
	for _, name := range u.connection.secretNames() {
		parts = append(parts, u.registry.Secrets.Version(ctx, u.key.Namespace, name, freshSecret))
	}
	u.endpoint.Expire() // A new revision lets the breakers probe, and a probe with the old key would open them again.
	if u.mcp != nil {
		parts = append(parts, u.discovery.version())
	}
	sum := sha256.Sum256(fmt.Append(nil, parts))
	return fmt.Sprintf("%x", sum[:6])
}

// Probe sends a health check to a path below the Provider's address.
func (u *Upstream) Probe(ctx context.Context, path string) error {
	if err := u.Check(ctx); err != nil {
		return err
	}
	access, err := u.endpoint.Access(ctx)
	if err != nil {
		return err
	}
	below, err := url.Parse(outbound.Escape(path))
	if err != nil {
		return err
	}
	target := access.URL.JoinPath(below.EscapedPath()) //nolint:gosec // It comes from the same Provider as the URL.
	if below.RawQuery != "" {
		target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+below.RawQuery, "&")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return errors.New("healthCheck.path makes no valid address") // The error itself would quote a secret URL.
	}
	if u.connection.Protocol == v1alpha1.ProtocolAnthropic {
		request.Header.Set("Anthropic-Version", anthropic.Version)
	}
	response, err := access.Client.Do(request)
	if err != nil {
		f := classify.Transport(err)
		f.Message = access.Redact(f.Message)
		return f
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxProbeBody)) // The status is the verdict.
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	classifier := classify.Tool
	if u.Models != nil {
		classifier = classify.Model
	}
	f := classifier(response.StatusCode, response.Header, []byte(access.Redact(string(body))), u.registry.Clock.Now())
	f.RequestID = access.Redact(f.RequestID)
	return f
}

func (u *Upstream) close() {
	if u.mcp != nil {
		u.mcp.Close()
	}
	if u.endpoint != nil {
		u.endpoint.Close()
	}
}
