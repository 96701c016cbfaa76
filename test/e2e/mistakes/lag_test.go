package mistakes_test

import (
	"io"
	"net/http"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
)

// agentEvents sits in the watch of Agents of every operator in this process.
var agentEvents lag

type lag struct{ gate sync.RWMutex }

// hold keeps events back until the returned function is called, or the spec ends.
func (l *lag) hold() (catchUp func()) {
	l.gate.Lock()
	catchUp = sync.OnceFunc(l.gate.Unlock)
	DeferCleanup(catchUp)
	return catchUp
}

func (l *lag) wrap(next http.RoundTripper) http.RoundTripper { return laggingTransport{next, l} }

type laggingTransport struct {
	next http.RoundTripper
	*lag
}

func (t laggingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil && strings.HasSuffix(request.URL.Path, "/agents") {
		response.Body = laggingBody{response.Body, t.lag}
	}
	return response, err
}

type laggingBody struct {
	io.ReadCloser
	*lag
}

func (b laggingBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	b.gate.RLock()
	defer b.gate.RUnlock()
	return n, err
}
