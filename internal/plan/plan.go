// Package plan is a task's configuration as plain values: references followed, inheritance and defaults applied.
// A plan is never changed; an edit of an object makes a new one.
package plan

import (
	"context"
	"encoding/json"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/internal/tool"
)

const (
	// RecallTool is the name of the built-in tool that reads from the journal.
	RecallTool = "holdfast_recall"
	// MaxDepth is how many levels of children a task may have.
	MaxDepth = 5
	// MaxPromptBytes is the size of a prompt, or of a child's brief.
	MaxPromptBytes = 256 << 10
)

// Task is all that a task needs to run.
type Task struct {
	// Problem, if set, is why the task cannot call its models or tools. Limits, Escalation, Suspended and Router are
	// still good, so that it can be cancelled and can clear up its writes.
	Problem *Problem

	// Start is what to record if the task has not started.
	Start        journal.Started
	Instructions string
	Models       Chain
	Tools        Toolbox
	Output       Output
	Summarizer   []Model
	// MaxToolResultBytes is how much of one result the model is shown.
	MaxToolResultBytes int
	Limits             Limits
	Escalation         Escalation
	// Suspended is the switch on the task's Agent. Once that is gone, it is set only if this process saw it so last.
	Suspended, AgentGone bool
	// Lineage has the Agent of each task from the first down to this one, or "" for a task without one.
	Lineage []string
	// FamilyWrites identify the writes of a child's ancestors, and of their earlier children, that stood when it was made.
	FamilyWrites []string
	Router       Router
	// Sources are the objects that the plan was made from. A change in one wakes the task.
	Sources []v1alpha1.ObjectVersion
}

// Problem is a reference that is missing, or an object that cannot be used.
type Problem struct {
	Reason  string
	Message string
}

func (p *Problem) Error() string { return p.Message }

// Wait is the wait for the problem to be mended in one of the given objects.
func (p *Problem) Wait(sources []v1alpha1.ObjectVersion) *journal.Waiting {
	return &journal.Waiting{
		Phase: v1alpha1.PhasePending, Reason: p.Reason, Message: p.Message, Wake: v1alpha1.Wake{Objects: sources},
	}
}

// Limits bound a task. A zero Tokens, Cost or Deadline and a nil Retries are no limit.
type Limits struct {
	Steps      int64
	Tokens     int64
	Cost       float64
	Retries    *int64
	Repeats    int
	Replans    int
	ActiveTime time.Duration
	Deadline   time.Time
}

// Escalation is how a task asks people.
type Escalation struct {
	Timeout time.Duration
	Notify  *journal.Use
}

// Output is what an answer must satisfy, and how it may be repaired.
type Output struct {
	Schema string
	Checks []Check
	// RequiredTools are named as the model sees them.
	RequiredTools  []string
	Judge          []Model
	Criteria       string
	MaxRepairs     int
	PromptVariants []string
	Sanitizer      []Model
	Escalate       bool
}

// Check is a condition on an answer.
type Check struct{ Expr, Message string }

// Model is a live link that calls a model.
type Model struct {
	resilience.Link
	Client          model.Client
	Protocol        string
	Name            string
	Temperature     *float64
	MaxOutputTokens int
	Parameters      json.RawMessage
	// Window and OutputLimit are 0 if the Provider does not say.
	Window      int
	OutputLimit int
	// InputPrice and OutputPrice are per million tokens.
	InputPrice, OutputPrice float64
}

// Price is what the model charges for a call.
func (m *Model) Price(usage model.Usage) journal.Usage {
	cost := (float64(usage.InputTokens)*m.InputPrice + float64(usage.OutputTokens)*m.OutputPrice) / 1e6
	return journal.Usage{InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens, Cost: cost}
}

// Chain is a task's models and what stands in when none is left.
type Chain struct {
	Live     []Model
	StandIns StandIns
}

// Toolbox is what the model may call.
type Toolbox struct {
	// Offered describes the tools to the model, in the order that the task lists them.
	Offered []model.Tool
	// ByName finds a tool by the name that the model sees.
	ByName map[string]*Tool
	// Imports are the MCP servers whose tools are included by pattern.
	Imports []Import
}

// Import is a Provider, with the sorted names of the tools that were left out because a Tool covers them.
type Import struct {
	Provider string
	Covered  []string
}

// LandsWithin is the longest timeout and settle of any write, that of a fallback included.
func (t Toolbox) LandsWithin() (longest time.Duration) {
	for _, each := range t.ByName {
		recipes := []*journal.Recipe{each.Recipe}
		for _, link := range each.Live {
			recipes = append(recipes, link.Tool)
		}
		for _, r := range recipes {
			if r != nil && r.Effect != journal.Read {
				longest = max(longest, r.Timeout+r.Settle)
			}
		}
	}
	return longest
}

// Writes reports whether any tool may change the world.
func (t Toolbox) Writes() bool {
	for _, each := range t.ByName {
		if each.Agent != "" || each.Recipe.Effect != journal.Read {
			return true
		}
	}
	return false
}

// Tool is one thing that the model may call: a recipe with its fallbacks, or an Agent.
type Tool struct {
	// Schema is the arguments as the model is to give them.
	Schema string
	Recipe *journal.Recipe
	// Live starts with the tool itself.
	Live     []ToolLink
	StandIns StandIns
	Agent    string
}

// ToolLink is a live link that calls a tool.
type ToolLink struct {
	Route
	journal.Use
}

// Route is the live part of calling a tool: credentials, breaker and retry policy.
type Route struct {
	resilience.Link
	Client tool.Client
}

// Router finds the route for a recipe, which may have been frozen long ago.
type Router interface {
	// Route returns a wait if the recipe's Provider is gone or unusable.
	Route(ctx context.Context, recipe *journal.Recipe) (Route, *journal.Waiting)
}
