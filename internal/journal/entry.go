// Package journal is the stored format of a task's history: an append-only list of facts.
//
// An entry records something that happened, never a position in the program, so that a later release can open it.
// docs/journal.md describes the bytes.
package journal

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	jsonv2 "encoding/json/v2"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"time"
)

// Format is the version of the encoding.
const Format = 1

// MaxBytes is the size, before compression, at which a task may not take another step.
const MaxBytes = 128 << 20

// ErrNewer means that a later release wrote the journal. Skipping what we cannot read could repeat a side effect.
var ErrNewer = errors.New("the journal was written by a newer release of Holdfast")

// Entry is a fact and when it was recorded.
type Entry struct {
	// At is on the recording process's clock, in whole milliseconds.
	At time.Time
	// Active is the time spent working, not waiting, since the entry before.
	Active time.Duration
	Fact   Fact
}

// Fact is a pointer to one of the types in kinds. The type's name is stored, so renaming one changes the format.
type Fact interface{ isFact() }

type fact struct{}

func (fact) isFact() {}

var kinds = index(
	&Started{}, &Claimed{}, &Charged{}, &Restored{}, &Resumed{}, &Waiting{}, &Working{}, &AgentSwitched{}, &Ending{}, &Finished{},
	&Replied{}, &Returned{}, &Told{}, &Compacted{}, &StoodIn{}, &Judged{}, &Sanitized{}, &Rejected{},
	&Faulted{}, &Deferred{}, &HandedBack{}, &Mended{}, &GaveUp{}, &Renewed{},
	&Asked{}, &Answered{}, &Closed{},
	&Intended{}, &Sending{}, &Sent{}, &ResendsSpent{}, &Settled{}, &Looked{}, &Concluded{}, &Filed{}, &Waived{},
	&Rerouted{}, &Maker{}, &Inherited{}, &LeftStanding{},
	&Delegated{}, &Spawned{}, &Rejoined{},
)

func index(facts ...Fact) map[string]reflect.Type {
	types := make(map[string]reflect.Type, len(facts))
	for _, f := range facts {
		types[Kind(f)] = reflect.TypeOf(f).Elem()
	}
	return types
}

// Kind is the name that a fact is stored under.
func Kind(f Fact) string { return reflect.TypeOf(f).Elem().Name() }

// verbatim leaves raw JSON as it is spelt, since keys and the guards against repeats are digests of it.
var verbatim = jsonv2.JoinOptions(json.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.EscapeForJS(false))

// Encode appends the entry to a journal, as one line: kind, Unix milliseconds, active microseconds and JSON.
func Encode(journal *bytes.Buffer, e Entry) error {
	start := journal.Len()
	fmt.Fprintf(journal, "%s %d %d ", Kind(e.Fact), e.At.UnixMilli(), e.Active.Microseconds())
	if err := jsonv2.MarshalWrite(journal, e.Fact, verbatim); err != nil {
		journal.Truncate(start)
		return fmt.Errorf("encoding %s: %w", Kind(e.Fact), err)
	}
	return journal.WriteByte('\n')
}

// Decode reads a whole journal.
func Decode(journal []byte) ([]Entry, error) {
	var entries []Entry
	for line := range bytes.Lines(journal) {
		entry, err := decodeLine(line)
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", len(entries)+1, err)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func decodeLine(line []byte) (Entry, error) {
	fields := bytes.SplitN(line, []byte(" "), 4)
	if len(fields) != 4 || !bytes.HasPrefix(fields[3], []byte("{")) || !bytes.HasSuffix(line, []byte("}\n")) {
		return Entry{}, errors.New("not a whole line")
	}
	kind, known := kinds[string(fields[0])]
	if !known {
		return Entry{}, fmt.Errorf("%w: unknown kind %.40q", ErrNewer, fields[0])
	}
	at, atErr := strconv.ParseInt(string(fields[1]), 10, 64)
	active, activeErr := strconv.ParseInt(string(fields[2]), 10, 53)
	f, _ := reflect.TypeAssert[Fact](reflect.New(kind))
	if err := errors.Join(atErr, activeErr, json.Unmarshal(fields[3], f)); err != nil {
		return Entry{}, err
	}
	return Entry{At: time.UnixMilli(at), Active: time.Duration(active) * time.Microsecond, Fact: f}, nil
}
