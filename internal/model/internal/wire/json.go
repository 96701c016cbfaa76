package wire

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Append appends pieces of JSON.
func Append(dst []byte, pieces ...string) []byte {
	for _, piece := range pieces {
		dst = append(dst, piece...)
	}
	return dst
}

// AppendString appends a piece of JSON and then s as a JSON string.
func AppendString(dst []byte, before, s string) []byte {
	return gjson.AppendJSONString(append(dst, before...), s)
}

// AppendMembers appends the members of object, if it has any, to an object that has others.
func AppendMembers(dst []byte, object string) []byte {
	if len(object) <= len("{}") {
		return dst
	}
	return Append(dst, ",", object[1:len(object)-1])
}

// AppendList appends a JSON array.
func AppendList[T any](dst []byte, items []T, appendItem func([]byte, T) []byte) []byte {
	dst = append(dst, '[')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = appendItem(dst, item)
	}
	return append(dst, ']')
}

// IsObject reports whether s is one valid JSON object.
func IsObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// Object builds a JSON object in which the first value given for a key stands. A request is built from what must hold,
// then the user's parameters, then defaults.
type Object struct {
	encoded []byte
	taken   []string
	// index holds the keys past the first scannedKeys, so that a small object needs no map.
	index map[string]bool
}

const scannedKeys = 32

// SameKey reports whether a server might take two keys for one: some ignore case, and Google's accept snake case.
func SameKey(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", ""), strings.ReplaceAll(b, "_", ""))
}

// Member returns the member of object that has the SameKey.
func Member(object gjson.Result, key string) gjson.Result {
	for name, value := range object.ForEach {
		if SameKey(name.Str, key) {
			return value
		}
	}
	return gjson.Result{}
}

// Reserve keeps later values from keys.
func (o *Object) Reserve(keys ...string) {
	for _, key := range keys {
		if o.taken = append(o.taken, key); len(o.taken) > scannedKeys {
			if o.index == nil {
				o.index = map[string]bool{}
			}
			o.index[key] = true
		}
	}
}

// Raw sets a member to pieces of JSON.
func (o *Object) Raw(key string, pieces ...string) {
	if !o.index[key] && !slices.Contains(o.taken[:min(len(o.taken), scannedKeys)], key) {
		o.Reserve(key)
		o.encoded = Append(append(AppendString(o.encoded, ",", key), ':'), pieces...)
	}
}

// Text sets a member to a string.
func (o *Object) Text(key, value string) { o.Raw(key, string(AppendString(nil, "", value))) }

// Int sets a member to a whole number.
func (o *Object) Int(key string, value int) { o.Raw(key, strconv.Itoa(value)) }

// Float sets a member to a number.
func (o *Object) Float(key string, value float64) {
	o.Raw(key, strconv.FormatFloat(value, 'g', -1, 64))
}

// Merge sets the members of object whose keys are free, however they are spelt.
func (o *Object) Merge(object gjson.Result) {
	if !object.IsObject() {
		return
	}
	ours := o.taken
	for key, value := range object.ForEach {
		if !slices.ContainsFunc(ours, func(taken string) bool { return SameKey(taken, key.Str) }) {
			o.Raw(key.Str, value.Raw)
		}
	}
}

// IsEmpty reports whether nothing has been set.
func (o *Object) IsEmpty() bool { return len(o.encoded) == 0 }

// JSON returns the object.
func (o *Object) JSON() string {
	return "{" + strings.TrimPrefix(string(o.encoded), ",") + "}"
}

// Body returns the object with a last member, whose key must be reserved: the array of history followed by closing.
func (o *Object) Body(key string, history []byte, closing string) []byte {
	members := append(Append(o.encoded, `,"`, key), `":[`...)
	members[0] = '{'
	return bytes.Join([][]byte{members, history, []byte(closing + "]}")}, nil) // Join does not zero what it allocates
}
