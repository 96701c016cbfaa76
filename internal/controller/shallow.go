package controller

import (
	"io"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
)

// maxCachedDepth is far above what a schema or an expression may read, so what is cut stays invalid.
const maxCachedDepth = 1000

// Shallow empties the JSON that lies too deep in the cache's lists and watches. The API server admits an object of
// 10,000 levels, the most that Go decodes, and a list or an event adds to that. One such object would stop the cache
// for every namespace.
type Shallow struct{ Next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (s Shallow) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.Next.RoundTrip(request)
	if err == nil && response.Header.Get("Content-Type") == runtime.ContentTypeJSON {
		response.Body, response.ContentLength = &shallowBody{ReadCloser: response.Body}, -1
	}
	return response, err
}

type shallowBody struct {
	io.ReadCloser
	depth           int
	quoted, escaped bool
}

func (b *shallowBody) Read(buffer []byte) (kept int, err error) {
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

func (b *shallowBody) keeps(c byte) bool {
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
	return min(before, b.depth) < maxCachedDepth
}
