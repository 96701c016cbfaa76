package controller

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"k8s.io/apimachinery/pkg/runtime"
)

// bulk is most of the bytes of a task, and TrimTask would drop it anyway.
var bulk = []string{"status.checkpoint.tail", "metadata.managedFields", "status.output", "status.result", "status.usage"}

// LeanTasks cuts the bulk out of the cache's lists and watches of tasks as they arrive. Otherwise client-go takes
// several passes over every checkpoint of every replica, and at start holds all of them in memory at once.
type LeanTasks struct{ Next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (l LeanTasks) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.Next.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusOK || !strings.HasSuffix(request.URL.Path, "/agenttasks") ||
		response.Header.Get("Content-Type") != runtime.ContentTypeJSON {
		return response, err
	}
	filter := leanList
	if request.URL.Query().Get("watch") == "true" {
		filter = leanEvents
	}
	full := response.Body
	lean, into := io.Pipe()
	go func() { into.CloseWithError(filter(full, into)) }()
	response.Body, response.ContentLength = leanBody{lean, full}, -1
	return response, nil
}

type leanBody struct {
	*io.PipeReader
	full io.Closer
}

func (b leanBody) Close() error { return errors.Join(b.PipeReader.Close(), b.full.Close()) }

// leanEvents relies on the API server writing one event a line.
func leanEvents(from io.Reader, into io.Writer) error {
	for lines := bufio.NewReaderSize(from, 64<<10); ; {
		event, err := lines.ReadBytes('\n')
		if err != nil {
			return err // Half an event is of no use.
		}
		if _, err := into.Write(withoutBulk(event, "object.")); err != nil {
			return err
		}
	}
}

func leanList(from io.Reader, into io.Writer) error {
	list, out := json.NewDecoder(from), bufio.NewWriterSize(into, 64<<10)
	var value json.RawMessage
	copyValue := func() error {
		err := list.Decode(&value)
		_, _ = out.Write(withoutBulk(value, "")) // Flush reports a failure to write.
		return err
	}
	err := copyMembers(list, out, func() error {
		key, err := list.Token()
		if err != nil {
			return err
		}
		if _, _ = fmt.Fprintf(out, "%q:", key); key == "items" {
			return copyMembers(list, out, copyValue)
		}
		return copyValue()
	})
	return errors.Join(err, out.Flush())
}

// copyMembers copies the brackets and commas of the next object or array, and leaves each member to copyOne.
func copyMembers(from *json.Decoder, out io.Writer, copyOne func() error) error {
	copyBracket := func() error {
		token, err := from.Token()
		bracket, isBracket := token.(json.Delim)
		if !isBracket {
			return errors.Join(err, io.ErrUnexpectedEOF)
		}
		_, err = io.WriteString(out, bracket.String())
		return err
	}
	err := copyBracket()
	for separator := ""; err == nil && from.More(); separator = "," {
		if _, err = io.WriteString(out, separator); err == nil {
			err = copyOne()
		}
	}
	if err != nil {
		return err
	}
	return copyBracket()
}

func withoutBulk(document []byte, task string) []byte {
	for _, path := range bulk {
		if value := gjson.GetBytes(document, task+path); value.Index > 0 {
			document = slices.Replace(document, value.Index, value.Index+len(value.Raw), []byte("null")...)
		}
	}
	return document
}
