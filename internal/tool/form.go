package tool

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// maxBodyBytes bounds a form, which repeats a member's name for everything nested in it.
const maxBodyBytes = 4 * MaxArgumentBytes

// form writes arguments as name=value pairs, with brackets for nesting: items[0][price]=5. A null is left out.
type form struct {
	strings.Builder
	// query repeats the name for a list of plain values, as query strings usually do, instead of numbering them.
	query bool
	// name is that of the value being written. It is copied only into the output, which has a limit.
	name []byte
}

func encodeForm(args map[string]any) string {
	var f form
	f.addAll(args)
	return f.String()
}

// addQuery appends args to the query of target. They cannot override a parameter that the template set.
func addQuery(target string, args map[string]any) (string, error) {
	_, query, hasQuery := strings.Cut(target, "?")
	f := form{query: true}
	f.addAll(args)
	if name := SharedParameter(query, f.String()); name != "" {
		return "", fmt.Errorf("argument %q is set by the tool itself; remove it", name)
	}
	switch {
	case f.Len() == 0:
		return target, nil
	case hasQuery:
		return target + "&" + f.String(), nil
	}
	return target + "?" + f.String(), nil
}

// SharedParameter returns a parameter of the query added that a server might take for one of the query fixed, or "".
func SharedParameter(fixed, added string) string {
	if fixed == "" {
		return ""
	}
	// With a bracket after each, one name is another or is nested in it just if it starts with it.
	var names, outermost []string
	for pair := range strings.SplitSeq(fixed, "&") {
		names = append(names, parameterName(pair)+"[")
	}
	slices.Sort(names)
	for _, name := range names {
		if len(outermost) == 0 || !strings.HasPrefix(name, outermost[len(outermost)-1]) {
			outermost = append(outermost, name)
		}
	}
	for pair := range strings.SplitSeq(added, "&") {
		name := parameterName(pair)
		open := name + "["
		i, _ := slices.BinarySearch(outermost, open)
		if name != "" && (i > 0 && strings.HasPrefix(open, outermost[i-1]) || i < len(outermost) && strings.HasPrefix(outermost[i], open)) {
			return name
		}
	}
	return ""
}

func parameterName(pair string) string {
	escaped, _, _ := strings.Cut(pair, "=")
	name, _ := url.QueryUnescape(escaped)
	return strings.ToLower(name)
}

func (f *form) addAll(args map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		f.add(name, args[name])
	}
}

// add writes value under the name so far, followed by suffix.
func (f *form) add(suffix string, value any) {
	if f.Len() > maxBodyBytes {
		return
	}
	outer := len(f.name)
	f.name = append(f.name, suffix...)
	switch value := value.(type) {
	case nil:
	case map[string]any:
		f.addIfEmpty(len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			f.add("["+key+"]", value[key])
		}
	case []any:
		f.addIfEmpty(len(value))
		_, plain := scalars(value)
		for i, item := range value {
			if plain && f.query {
				f.add("", item)
			} else {
				f.add("["+strconv.Itoa(i)+"]", item)
			}
		}
	default:
		if f.Len() > 0 {
			f.WriteByte('&')
		}
		s, _ := scalar(value)
		f.WriteString(url.QueryEscape(string(f.name)) + "=" + url.QueryEscape(s))
	}
	f.name = f.name[:outer]
}

// addIfEmpty writes an empty list or object as an empty value, which in a body tells the server to clear it.
func (f *form) addIfEmpty(size int) {
	if size == 0 && !f.query {
		f.add("", "")
	}
}

func scalar(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case json.Number:
		return string(value), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}

func scalars(items []any) ([]string, bool) {
	texts := make([]string, len(items))
	for i, item := range items {
		var ok bool
		if texts[i], ok = scalar(item); !ok {
			return nil, false
		}
	}
	return texts, true
}
