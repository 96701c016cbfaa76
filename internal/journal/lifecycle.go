package journal

import (
	"encoding/json"
	"time"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// Started fixes what the task was asked to do.
type Started struct {
	fact
	Prompt string `json:"prompt"`
	// Opening is the first message of a copied history, if that is not Prompt.
	Opening string `json:"opening,omitempty"`
	// Instructions are kept for readers; the model gets those of the task's definition.
	Instructions string          `json:"instructions,omitempty"`
	Input        json.RawMessage `json:"input,omitempty"`
	// Agent is the definition of the task's Agent as it was then.
	Agent json.RawMessage `json:"agent,omitempty"`
}

// Claimed says that a process took the task.
type Claimed struct {
	fact
	Owner string `json:"owner"`
	// Takeover says that the owner before did not release it.
	Takeover bool `json:"takeover,omitempty"`
}

// Charged is an estimate for a call of a model that was given up, or lost in a crash.
type Charged struct {
	fact
	Usage Usage `json:"usage"`
}

// Restored says that the entries before it came from a backup, so more may have happened than they tell.
type Restored struct {
	fact
	How string `json:"how"`
}

// Resumed ends the history that was copied from a finished task.
type Resumed struct {
	fact
	Task string `json:"task"`
	// Heir says that this task was the first to resume from it. The others need approval to write.
	Heir bool `json:"heir,omitempty"`
	// Rivalled says that the source needed approval to write, so that its heir does too.
	Rivalled bool `json:"rivalled,omitempty"`
	// LandsWithin is for how long a write of a child that the source has lost may still be on its way.
	LandsWithin time.Duration `json:"landsWithin,omitempty"`
	// Deeds are those of the source's children that have not been undone.
	Deeds []Deed `json:"deeds,omitempty"`
}

// Deed is a brief for which a child has made writes, or may have.
type Deed struct {
	Agent string `json:"agent"`
	Brief string `json:"brief"`
	Step  int    `json:"step"`
	// Writes are the child's, as the ledger names them. Lost says that there may be others.
	Writes []Op `json:"writes,omitempty"`
	Lost   bool `json:"lost,omitempty"`
	// Result is what the model got, unless the child served an agent link.
	Result *Returned `json:"result,omitempty"`
	// Rewound says that the copied history does not show it.
	Rewound bool `json:"rewound,omitempty"`
}

// Waiting says what the task waits for. The next entry of another kind ends the wait.
type Waiting struct {
	fact
	// Phase is set only for Pending and Suspended, the waits that need no bound.
	Phase   v1alpha1.Phase `json:"phase,omitempty"`
	Reason  string         `json:"reason"`
	Message string         `json:"message,omitempty"`
	Until   time.Time      `json:"until,omitzero"`
	// Wake is stored in the checkpoint instead, where it can be read without the journal.
	Wake v1alpha1.Wake `json:"-"`
}

// Working says only that the task is at work: it ends a wait, and carries active time.
type Working struct{ fact }

// AgentSwitched is a change of suspend on the task's Agent. It outlasts the Agent.
type AgentSwitched struct {
	fact
	Suspended bool `json:"suspended,omitempty"`
}

// Ending is the decision to fail or to honour a cancel. Open writes are resolved and applied ones undone after it.
type Ending struct {
	fact
	Phase   v1alpha1.Phase `json:"phase"`
	Reason  string         `json:"reason"`
	Message string         `json:"message,omitempty"`
}

// Finished is the last entry.
type Finished struct {
	fact
	Phase   v1alpha1.Phase `json:"phase"`
	Reason  string         `json:"reason"`
	Message string         `json:"message,omitempty"`
	Output  string         `json:"output,omitempty"`
	// IsJSON says that Output is JSON that fits the task's schema.
	IsJSON bool `json:"isJSON,omitempty"`
}

// Delegated is the intent to create a child task, for a call or as a stand-in.
type Delegated struct {
	fact
	Child string `json:"child"`
	Agent string `json:"agent"`
	Brief string `json:"brief"`
	// One of Call and Link says what the child's answer is for.
	Call  string `json:"call,omitempty"`
	Link  string `json:"link,omitempty"`
	Level int    `json:"level,omitempty"`
}

// Spawned says that the child exists, so that it is not created again if someone deletes it.
type Spawned struct {
	fact
	UID string `json:"uid"`
}

// Rejoined is how the child ended. Its writes come before it, as Inherited.
type Rejoined struct {
	fact
	Usage   Usage         `json:"usage,omitzero"`
	Steps   int64         `json:"steps,omitempty"`
	Retries int64         `json:"retries,omitempty"`
	Marks   []Mark        `json:"marks,omitempty"`
	Active  time.Duration `json:"active,omitempty"`
	Child   string        `json:"child"`
	// Lost says that the child was deleted or left no readable journal, so that it may have made writes.
	Lost bool `json:"lost,omitempty"`
	// LandsWithin is for how long one of them may still be on its way.
	LandsWithin time.Duration `json:"landsWithin,omitempty"`
}
