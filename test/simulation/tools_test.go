package simulation

import (
	"net/http"
	"time"

	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/tool"
)

const (
	timeout = 30 * time.Second
	settle  = 20 * time.Second
	// briefTTL leaves a few seconds in which to send again.
	briefTTL = timeout + settle + 5*time.Second

	address        = "https://shop.test"
	argumentSchema = `{"type":"object","properties":{"order":{"type":"string"},"cents":{"type":"integer"}}}`
	undoSuffix     = "-undo"
)

// arguments are those of every tool. The server keeps Ref, the call's key, only so that a write can be looked up.
type arguments struct {
	Order string `json:"order"`
	Cents int    `json:"cents"`
	Ref   string `json:"ref"`
}

// trait is something that a write tool has.
type trait func(*journal.Recipe)

func recipe(name, method string, effect journal.Effect) *journal.Recipe {
	return &journal.Recipe{
		Name: name, Provider: "shop", Destination: address, Effect: effect,
		Binding: tool.Binding{HTTP: &tool.HTTPBinding{Method: method, Path: "/" + name}, Once: effect != journal.Read},
	}
}

// write is a tool whose server does nothing to make a second copy harmless, unless a trait says so.
func write(name string, traits ...trait) *journal.Recipe {
	r := recipe(name, http.MethodPost, journal.Write)
	r.Request = `{"order": args.order, "cents": args.cents, "ref": call.key}`
	r.Timeout, r.Settle, r.Repeat = timeout, settle, journal.Replay
	for _, apply := range traits {
		apply(r)
	}
	return r
}

func idempotent(r *journal.Recipe) { r.Effect, r.Repeat = journal.Idempotent, journal.Run }

func keyed(r *journal.Recipe) { r.Binding.KeyHeader, r.ServerTTL = "Idempotency-Key", 2*horizon }

func brieflyKeyed(r *journal.Recipe) {
	keyed(r)
	r.ServerTTL = briefTTL
}

func verified(r *journal.Recipe) {
	r.Verify = &journal.Verify{Tool: recipe("find", http.MethodGet, journal.Read), Args: `{"ref": call.key}`}
}

func alwaysVerified(r *journal.Recipe) {
	verified(r)
	r.Verify.Always = true
}

func businessKeyed(r *journal.Recipe) { r.BusinessKey, r.KeyTTL = "args.order", 2*horizon }

func approved(r *journal.Recipe) { r.ApprovalWhen = "true" }

func confirmed(r *journal.Recipe) { r.Repeat = journal.Confirm }

func preconditioned(r *journal.Recipe) {
	r.Precondition = &journal.Precondition{
		Tool: recipe("check", http.MethodGet, journal.Read), Args: `{"order": args.order}`,
		SkipWhen: "result.done",
	}
}

// undoable gives a tool a compensation with the given traits. To the server, that is a write for the order undoOf(id).
func undoable(traits ...trait) trait {
	return func(r *journal.Recipe) {
		r.Compensate = &journal.Use{Tool: write(r.Name+undoSuffix, traits...), Args: `{"order": "undo " + result.id, "cents": 0}`}
	}
}

func undoOf(ref string) string { return "undo " + ref }

// kind is a way for a server to help, or not.
type kind struct {
	name   string
	traits []trait
}

var (
	serverKinds = []kind{
		{"Idempotent", []trait{idempotent}},
		{"keyed", []trait{keyed}},
		{"keyed briefly", []trait{brieflyKeyed}},
		{"keyed briefly, with verify", []trait{brieflyKeyed, verified}},
		{"verify only", []trait{verified}},
		{"verify always", []trait{alwaysVerified}},
		{"neither", nil},
	}
	furtherKinds = []kind{
		{"business key with a server key", []trait{businessKeyed, keyed}},
		{"business key alone", []trait{businessKeyed}},
		{"approval", []trait{approved}},
		{"precondition", []trait{preconditioned, verified}},
		{"compensation", []trait{businessKeyed, verified, undoable()}},
	}
)

func (w *world) recipe(name string) *journal.Recipe {
	for _, r := range w.tools {
		if r.Name == name {
			return r
		} else if r.Name+undoSuffix == name {
			return r.Compensate.Tool
		}
	}
	return nil
}
