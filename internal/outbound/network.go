package outbound

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"holdfast.dev/holdfast/internal/fault"
)

const (
	dialTimeout      = 10 * time.Second
	handshakeTimeout = 10 * time.Second
	// proxyLookupTimeout is short because a network with a proxy often has no DNS for outside names.
	proxyLookupTimeout = time.Second

	maxIdleConnections = 4096
	maxHeaderBytes     = 256 << 10

	// sharedIdleTimeout is below the minute after which many load balancers drop a connection.
	sharedIdleTimeout = 50 * time.Second
	// onceIdleTimeout is below the shortest common keep-alive: Gunicorn's 2 s; Node, Apache and Uvicorn have 5 s.
	// A write that meets a connection as it closes has an unknown outcome, which costs far more than a handshake.
	onceIdleTimeout = time.Second
	pingAfter       = 30 * time.Second
)

// network is one endpoint's connections, dialled within the rules.
type network struct {
	rules  Rules
	proxy  func(*url.URL) (*url.URL, error)
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)

	shared *http.Transport
	// once speaks only HTTP/1.1. There a connection carries one request at a time, so its bytes can be counted.
	once *http.Transport
}

func newNetwork(rules Rules, caBundle string) (*network, error) {
	var roots *x509.CertPool
	if caBundle != "" {
		var err error
		if roots, err = x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("loading the system's certificates: %w", err)
		}
		if !roots.AppendCertsFromPEM([]byte(caBundle)) {
			return nil, errors.New("caBundle holds no certificate; it must be PEM text that starts with -----BEGIN CERTIFICATE-----, not base64")
		}
	}
	n := &network{rules: rules, proxy: httpproxy.FromEnvironment().ProxyFunc(), lookup: net.DefaultResolver.LookupNetIP}
	transport := func(idleTimeout time.Duration, http2 bool) *http.Transport {
		protocols := &http.Protocols{}
		protocols.SetHTTP1(true)
		protocols.SetHTTP2(http2)
		return &http.Transport{
			Proxy:       n.beforeAttempt,
			DialContext: n.dial,
			TLSClientConfig: &tls.Config{
				RootCAs: roots, MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(0),
			},
			TLSHandshakeTimeout:    handshakeTimeout,
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        idleTimeout,
			MaxResponseHeaderBytes: maxHeaderBytes,
			Protocols:              protocols,
			HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter},
		}
	}
	n.shared, n.once = transport(sharedIdleTimeout, true), transport(onceIdleTimeout, false)
	return n, nil
}

// route is how one request leaves.
type route struct {
	host  string
	proxy *url.URL
}

type routeKey struct{}

// send makes the request, whose host has passed the rules, with the given headers added.
func (n *network) send(request *http.Request, header http.Header) (*http.Response, error) {
	proxy, err := n.proxy(request.URL)
	if err != nil {
		return nil, abandon(request, "the operator's proxy setting cannot be used")
	}
	if proxy != nil {
		// A host is checked as a connection is dialled, and Go would share one to a proxy among all http hosts. It
		// pools them by the proxy's URL, whose fragment is never sent.
		proxy = new(*proxy)
		proxy.Fragment = request.URL.Hostname()
	}
	ctx := context.WithValue(request.Context(), routeKey{}, route{host: request.URL.Hostname(), proxy: proxy})
	transport := n.shared
	if delivery := deliveryOf(ctx); delivery != nil {
		ctx, transport = delivery.watch(ctx), n.once
	}
	// Only this copy has the credentials, so none travels with a redirect or an error.
	out := request.WithContext(ctx)
	out.Header = make(http.Header, len(request.Header)+len(header)+1)
	out.Header["User-Agent"] = userAgent
	maps.Copy(out.Header, request.Header)
	maps.Copy(out.Header, header)
	if host := header.Get("Host"); host != "" {
		// Without a tunnel, it is this name that the proxy is asked for.
		if proxy != nil && request.URL.Scheme == "http" && host != request.URL.Host {
			return nil, abandon(request, "behind a proxy, a Host header cannot name another server than an http URL does; remove it or use https")
		}
		out.Host = host
	}
	response, err := transport.RoundTrip(out)
	if err == nil {
		response.Request = request
	}
	return response, err
}

var userAgent = []string{"holdfast"}

// beforeAttempt is the transports' Proxy function. They call it before each try at a request, which makes it the one
// place where a silent second try can be stopped whatever the method, headers and body.
func (*network) beforeAttempt(request *http.Request) (*url.URL, error) {
	if delivery := deliveryOf(request.Context()); delivery != nil && !delivery.Unsent() {
		return nil, errClosedBeforeReply
	}
	way, _ := request.Context().Value(routeKey{}).(route)
	return way.proxy, nil
}

var errClosedBeforeReply = errors.New("the server closed the connection without a reply")

func (n *network) dial(ctx context.Context, kind, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	if way, _ := ctx.Value(routeKey{}).(route); way.proxy == nil {
		// Control sees the very address that is connected to, so DNS cannot answer differently in between.
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			target, err := netip.ParseAddrPort(resolved)
			if err != nil {
				return err
			}
			return refusal(n.rules.checkAddress(target.Addr()))
		}
	} else if err := n.checkProxied(ctx, way.host); err != nil {
		return nil, err
	}
	conn, err := dialer.DialContext(ctx, kind, address)
	if err != nil {
		return nil, err
	}
	return &countingConn{Conn: conn}, nil
}

// checkProxied applies the rules to what a host resolves to here. The proxy does its own lookup, so a name that only
// it knows is let through.
func (n *network) checkProxied(ctx context.Context, host string) error {
	ctx, cancel := context.WithTimeout(ctx, proxyLookupTimeout)
	defer cancel()
	addresses, _ := n.lookup(ctx, "ip", host)
	for _, addr := range addresses {
		if err := n.rules.checkAddress(addr); err != nil {
			return refusal(err)
		}
	}
	return nil
}

func (n *network) closeIdle() {
	n.shared.CloseIdleConnections()
	n.once.CloseIdleConnections()
}

func refusal(reason error) error {
	if reason == nil {
		return nil
	}
	return unsent(fault.ConnectionFailed, "the host's address: "+reason.Error())
}

func unsent(class fault.Class, message string) *fault.Fault {
	return &fault.Fault{Class: class, Message: message, NotApplied: true}
}

// abandon fails a request without sending it, and closes its body as a RoundTripper must.
func abandon(request *http.Request, message string) error {
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return unsent(fault.ConnectionFailed, message)
}
