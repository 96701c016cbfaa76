// Package shallow keeps one object of very deep JSON from spoiling a list or a watch. The API server admits an object
// of 10,000 levels, the most that Go decodes, and a list or an event adds to that.
package shallow

import (
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
)

// maxDepth is far above what a schema or an expression may read, so what is cut stays invalid.
const maxDepth = 1000

// Wrap empties the JSON that lies too deep in the API server's replies.
func Wrap(next http.RoundTripper) http.RoundTripper { return transport{next} }

type transport struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil && response.Header.Get("Content-Type") == runtime.ContentTypeJSON {
		response.Body, response.ContentLength = &body{ReadCloser: response.Body}, -1
	}
	return response, err
}

type body struct {
	io.ReadCloser
	depth           int
	quoted, escaped bool
}

func (b *body) Read(buffer []byte) (kept int, err error) {
	for kept == 0 && err == nil && len(buffer) > 0 {
		var n int
		n, err = b.ReadCloser.Read(buffer)
		for _, c := range buffer[:n] {
			if b.keeps(c) {
				buffer[kept] = c
				kept++
			}
		}
	}
	return kept, err
}

func (b *body) keeps(c byte) bool {
	before := b.depth
	switch {
	case b.escaped:
		b.escaped = false
	case c == '"':
		b.quoted = !b.quoted
	case b.quoted:
		b.escaped = c == '\\'
	case c == '[', c == '{':
		b.depth++
	case c == ']', c == '}':
		b.depth--
	}
	return min(before, b.depth) < maxDepth
}
