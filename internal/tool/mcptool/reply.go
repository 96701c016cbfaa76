package mcptool

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/tool"
)

// drainTimeout is how long the end of a stream is awaited after its reply, so that the connection can be used again.
const drainTimeout = 50 * time.Millisecond

var (
	errNoReply     = errors.New("the response is not a JSON-RPC reply to the call")
	errStreamEnded = errors.New("the stream ended before the reply")
)

// readReply returns the JSON-RPC reply to the call id, from a JSON body or a stream of events, and closes the body.
// Requests that the server makes on the way go to asked.
func readReply(response *http.Response, id string, asked func(gjson.Result)) (gjson.Result, error) {
	defer func() { _ = response.Body.Close() }()
	if mediaType, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); mediaType != "text/event-stream" {
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return gjson.Result{}, err
		}
		if reply := parse(body); answers(reply, id) {
			return reply, nil
		}
		return gjson.Result{}, errNoReply
	}

	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, tool.MaxResultBytes+1)
	var data []byte
	for more := true; more; {
		more = lines.Scan()
		if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(append(data, value...), '\n')
		}
		if len(lines.Bytes()) > 0 && more {
			continue
		}
		message := parse(data)
		data = data[:0]
		if answers(message, id) {
			drain(response.Body)
			return message, nil
		}
		if message.Get("method").Exists() && message.Get("id").Exists() {
			asked(message)
		}
	}
	if err := lines.Err(); err != nil {
		return gjson.Result{}, err
	}
	return gjson.Result{}, errStreamEnded
}

func drain(body io.ReadCloser) {
	defer time.AfterFunc(drainTimeout, func() { _ = body.Close() }).Stop()
	_, _ = io.Copy(io.Discard, body)
}

// parse returns nothing for what is not JSON.
func parse(message []byte) gjson.Result {
	if !json.Valid(message) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(message)
}

// answers reports whether message is the reply to the call id. An error has no id if the server could not read one.
func answers(message gjson.Result, id string) bool {
	own := message.Get("id")
	if message.Get("error").IsObject() {
		return own.Raw == id || own.Type == gjson.Null
	}
	return own.Raw == id && message.Get("result").IsObject()
}
