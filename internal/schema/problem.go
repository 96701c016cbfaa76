package schema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"holdfast.dev/holdfast/internal/text"
)

const (
	// MaxProblems is the most problems that Validate returns. The last one then counts the rest.
	MaxProblems = 20

	maxNestedProblems = 4
	maxMessageBytes   = 600
	maxQuotedBytes    = 80

	rootPath   = "$"
	undeclared = "is not a known property; remove it"
)

// Problem is one way in which a document breaks its schema.
type Problem struct {
	// Path is the place in the document, as in $.items[0].name.
	Path    string
	Message string
}

func (p Problem) String() string {
	return p.Path + ": " + p.Message
}

// shortlist orders problems and keeps at most limit of them.
func shortlist(problems []Problem, limit int) []Problem {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	problems = slices.Compact(problems)
	if len(problems) <= limit {
		return problems
	}
	rest := Problem{Path: rootPath, Message: fmt.Sprintf("has %d more problems", len(problems)-limit+1)}
	return append(problems[:limit-1], rest)
}

func join(problems []Problem) string {
	parts := make([]string, len(problems))
	for i, problem := range problems {
		parts[i] = problem.String()
	}
	return strings.Join(parts, "; ")
}

// describe flattens the validator's tree of errors about doc.
func describe(failure *jsonschema.ValidationError, doc any) []Problem {
	path := pathOf(failure.InstanceLocation, doc)
	members := func(names []string, message string) []Problem {
		problems := make([]Problem, len(names))
		for i, name := range names {
			problems[i] = Problem{Path: memberPath(path, name), Message: message}
		}
		return problems
	}
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		var problems []Problem
		for _, cause := range failure.Causes {
			problems = append(problems, describe(cause, doc)...)
		}
		return problems
	case *kind.Required:
		return members(k.Missing, "is required but missing")
	case *kind.AdditionalProperties:
		return members(k.Properties, undeclared)
	case *kind.AnyOf, *kind.OneOf:
		if len(failure.Causes) > 0 {
			return []Problem{{Path: path, Message: alternatives(failure.Causes, doc)}}
		}
	}
	return []Problem{{Path: path, Message: text.Clip(expectation(failure.ErrorKind), maxMessageBytes)}}
}

func alternatives(causes []*jsonschema.ValidationError, doc any) string {
	parts := make([]string, len(causes))
	for i, cause := range causes {
		parts[i] = fmt.Sprintf("(%d) %s", i+1, join(shortlist(describe(cause, doc), maxNestedProblems)))
	}
	return text.Clip("fits none of the allowed forms; fix one of: "+strings.Join(parts, " "), maxMessageBytes)
}

func expectation(failure jsonschema.ErrorKind) string {
	bound := func(relation string, want, got *big.Rat) string {
		return fmt.Sprintf("must be %s %s, got %s", relation, decimal(want), decimal(got))
	}
	count := func(relation string, want int, unit string, got int) string {
		return fmt.Sprintf("must have %s %d %s, has %d", relation, want, unit, got)
	}
	switch k := underlying(failure).(type) {
	case *kind.Type:
		return fmt.Sprintf("expected %s, got %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Enum:
		return fmt.Sprintf("got %s, but must be one of %s", quote(k.Got), excerpt(k.Want, maxMessageBytes))
	case *kind.Const:
		return fmt.Sprintf("got %s, but must be %s", quote(k.Got), excerpt(k.Want, maxMessageBytes))
	case *kind.Pattern:
		return fmt.Sprintf("got %s, but must match the pattern %s", quote(k.Got), text.Clip(k.Want, maxMessageBytes))
	case *kind.Format:
		return fmt.Sprintf("got %s, but must be a valid %s", quote(k.Got), k.Want)
	case *kind.FalseSchema:
		return "is not allowed here; remove it"
	case *kind.Not:
		return `has a form that the schema forbids with "not"`
	case *kind.OneOf:
		return "fits more than one of the allowed forms, and must fit exactly one"
	case *kind.RefCycle:
		return "cannot be checked: the schema refers to itself without end"
	case *kind.Minimum:
		return bound("at least", k.Want, k.Got)
	case *kind.Maximum:
		return bound("at most", k.Want, k.Got)
	case *kind.ExclusiveMinimum:
		return bound("more than", k.Want, k.Got)
	case *kind.ExclusiveMaximum:
		return bound("less than", k.Want, k.Got)
	case *kind.MultipleOf:
		return bound("a multiple of", k.Want, k.Got)
	case *kind.MinLength:
		return count("at least", k.Want, "characters", k.Got)
	case *kind.MaxLength:
		return count("at most", k.Want, "characters", k.Got)
	case *kind.MinItems:
		return count("at least", k.Want, "items", k.Got)
	case *kind.MaxItems:
		return count("at most", k.Want, "items", k.Got)
	case *kind.MinProperties:
		return count("at least", k.Want, "properties", k.Got)
	case *kind.MaxProperties:
		return count("at most", k.Want, "properties", k.Got)
	}
	return failure.LocalizedString(message.NewPrinter(language.English))
}

func quote(value any) string { return excerpt(value, maxQuotedBytes) }

// excerpt is value as JSON, clipped to limit. It encodes little more than it shows, since one long value may be
// quoted in each of many problems.
func excerpt(value any, limit int) string {
	return text.Clip(string(appendStart(nil, value, limit)), limit)
}

// appendStart appends value as JSON that is right until dst is longer than limit.
func appendStart(dst []byte, value any, limit int) []byte {
	if len(dst) > limit {
		return dst
	}
	switch value := value.(type) {
	case string:
		return append(dst, Encode(text.Prefix(value, limit+utf8.UTFMax))...)
	case []any:
		dst = append(dst, '[')
		for _, item := range value[:min(len(value), limit)] {
			dst = append(appendStart(dst, item, limit), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case map[string]any:
		if len(value) > limit {
			return append(dst, "{…}"...) // Finding the first keys would mean reading them all.
		}
		dst = append(dst, '{')
		for _, key := range slices.Sorted(maps.Keys(value)) {
			dst = append(appendStart(append(appendStart(dst, key, limit), ':'), value[key], limit), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	}
	return append(dst, Encode(value)...)
}

func decimal(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return text.Clip(number.FloatString(places), maxQuotedBytes)
}

func typeName(value any) string {
	switch value.(type) {
	case bool:
		return "boolean"
	case json.Number:
		return "number"
	case string:
		return "string"
	case []any:
		return "array"
	}
	return "null"
}

// pathOf spells a location. It needs the document to tell an index from a key that is made of digits.
func pathOf(tokens []string, value any) string {
	path := []byte(rootPath)
	for _, token := range tokens {
		if len(path) > maxMessageBytes {
			break
		}
		if items, ok := value.([]any); ok {
			if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(items) {
				path, value = append(path, "["+token+"]"...), items[index]
				continue
			}
		}
		members, _ := value.(map[string]any)
		path, value = append(path, memberPath("", token)...), members[token]
	}
	return text.Clip(string(path), maxMessageBytes)
}

var plainName = regexp.MustCompile(`^[\pL_$][\pL\pN_-]*$`)

func memberPath(path, name string) string {
	if len(name) <= maxQuotedBytes && plainName.MatchString(name) {
		return path + "." + name
	}
	return path + "[" + quote(name) + "]"
}
