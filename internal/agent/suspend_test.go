package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/journal"
)

var _ = DescribeTable("A task remembers the suspension of a deleted Agent, after a restart too, although it was waiting",
	func(hold, release func(*stage)) {
		s := newStage(script(say("Done.")))
		s.forgetful = true
		s.append(&s.Plan.Start)
		hold(s)
		s.Plan.Suspended = true
		s.play()

		s.Plan.Suspended, s.Plan.AgentGone = false, true
		release(s)
		s.play()

		Expect(s.next()).To(HaveField("Reason", agent.ReasonAgentDeleted))
		s.Plan.AgentGone = false
		Expect(s.play()).To(HaveExactElements(succeeded))
	},
	Entry("for its own suspension to end", func(s *stage) { s.Spec.Suspend = true }, func(s *stage) { s.Spec.Suspend = false }),
	Entry("for a person to check a restore",
		func(s *stage) { s.append(&journal.Restored{How: "the cluster's state was rolled back"}) },
		func(s *stage) { s.append(&journal.Closed{ID: s.state.Desk.Open()[0].ID}, &journal.Renewed{}) }),
)
