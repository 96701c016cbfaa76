package agent_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
)

var _ = Describe("Delegation", func() {
	const delegated = "delegated to clerk"
	brief := use("clerk", `{"brief":"File it."}`)
	open := func(s *stage) agent.Delegate {
		GinkgoHelper()
		d, is := s.next().(agent.Delegate)
		Expect(is).To(BeTrue())
		return d
	}
	// rejoin plays a child to its end, and takes it in.
	rejoin := func(parent, child *stage) {
		child.play()
		parent.append(open(parent).Rejoin(child.past(open(parent).Child), true)...)
	}

	undoable := func(model speaker) *stage {
		s := newStage(model)
		s.Plan.Tools.ByName["write"].Recipe.Compensate = &journal.Use{Tool: &journal.Recipe{Name: "reverse", Effect: journal.Write}}
		return s
	}

	DescribeTable("is refused when it happens, too", func(lineage []string, why string) {
		s := newStage(script(brief, say("Done.")))
		s.Plan.Lineage = lineage

		Expect(s.play()).To(HaveExactElements(succeeded))
		Expect(s.heard()).To(ContainSubstring(why))
	},
		Entry("in a cycle", []string{"", "clerk", "boss"}, "cycle: clerk → boss → clerk"),
		Entry("too deep", make([]string, plan.MaxDepth+1), "limited to 5 levels"),
	)

	It("names a child by its parent's run and its call", func() {
		nameIn := func(run string) string {
			s := newStage(script(brief))
			s.Task.RunID = run
			s.play()
			return open(s).Child
		}
		Expect(nameIn("one")).To(And(HavePrefix("task-"), Equal(nameIn("one")), Not(Equal(nameIn("two")))))
	})

	It("runs a brief again only if it has left no write standing", func() {
		s := newStage(script(brief, brief, brief, say("Done.")))
		s.Plan.Limits.Repeats = 10
		s.play()
		rejoin(s, newStage(script(page(1), say("Read."))))
		Expect(s.play()).To(HaveExactElements(delegated))
		rejoin(s, newStage(script(use("write", "{}"), fail(fault.InvalidRequest))))

		Expect(s.play()).To(HaveExactElements(succeeded))
		Expect(s.heard()).To(And(ContainSubstring("replay"), ContainSubstring("write {} (done; do not repeat it)")))
	})

	DescribeTable("does not replay a brief whose writes others have followed", func(repeat journal.OnRepeat, then string) {
		s := newStage(script(brief, use("clerk", `{"brief":"Take it back."}`), brief))
		for range 2 {
			s.play()
			child := newStage(script(use("write", "{}"), say("Done.")))
			child.Plan.Tools.ByName["write"].Recipe.Repeat = repeat
			rejoin(s, child)
		}

		Expect(s.play()).To(HaveExactElements(then))
	}, Entry(nil, journal.Replay, "asked Repeat"), Entry(nil, journal.Run, delegated))

	It("does not run the brief of a lost child again", func() {
		s := newStage(script(brief, brief, say("Done.")))
		s.play()
		s.append(open(s).Lost("was deleted", 0)...)

		Expect(s.play()).To(HaveExactElements(succeeded))
		Expect(s.heard()).To(And(ContainSubstring("replay"), ContainSubstring("may have had partial effect")))
	})

	It("asks about a reworded brief once a child is lost", func() {
		s := newStage(script(brief, use("clerk", `{"brief":"Do file it."}`)))
		s.play()
		s.append(open(s).Lost("was deleted", 0)...)

		Expect(s.play()).To(HaveExactElements("asked Repeat"))
	})

	DescribeTable("lets a lost child's write land before it", func(repeat journal.OnRepeat, then string) {
		parent, child := newStage(script(brief, use("write", "{}"), say("Done."))), newStage(script(brief, say("Done.")))
		parent.Plan.Tools.ByName["write"].Recipe.Repeat = repeat
		parent.forgetful = true
		parent.play()
		child.play()
		child.append(open(child).Lost("was deleted", time.Minute)...)
		rejoin(parent, child)
		parent.Now = parent.Now.Add(30 * time.Second)
		parent.append(&journal.Claimed{Owner: "another"})

		parent.Now = parent.Now.Add(time.Minute - time.Millisecond)
		Expect(parent.play()).To(BeEmpty())
		parent.Now = parent.Now.Add(time.Millisecond)
		Expect(parent.play()).To(HaveExactElements(then))
	}, Entry("asks", journal.Replay, "asked Repeat"), Entry("writes", journal.Run, succeeded))

	It("has a resumer wait for a lost child's write too", func() {
		source := newStage(script(brief, say("Done.")))
		source.play()
		source.append(open(source).Lost("was deleted", time.Minute)...)
		source.play()
		s := newStage(script(use("write", "{}"))).resume(source, nil, true)

		Expect(s.play()).To(BeEmpty())
		s.Now = s.Now.Add(time.Minute)
		Expect(s.play()).To(HaveExactElements("asked Repeat"))
	})

	DescribeTable("guards a write of the parent's in a grandchild", func(recipe journal.Recipe, again, want string) {
		cast := func(above *stage, lines ...line) *stage {
			s := newStage(script(lines...))
			recipe.Name, recipe.Effect = "write", journal.Write
			if s.Plan.Tools.ByName["write"].Recipe = &recipe; above != nil {
				above.play()
				s.Plan.FamilyWrites = open(above).FamilyWrites()
			}
			return s
		}
		parent := cast(nil, use("write", `{"page":1}`), brief)

		Expect(cast(cast(parent, brief), use("write", again), say("Done.")).play()).To(HaveExactElements(want))
	},
		Entry("by asking about the same arguments", journal.Recipe{Repeat: journal.Replay}, `{ "page": 1 }`, "asked Repeat"),
		Entry("but not about others", journal.Recipe{Repeat: journal.Replay}, `{"page":2}`, succeeded),
		Entry("unless it may be repeated", journal.Recipe{Repeat: journal.Run}, `{"page":1}`, succeeded),
		Entry("unless a business key does", journal.Recipe{Repeat: journal.Replay, BusinessKey: "args.page"}, `{"page":1}`, succeeded),
	)

	Context("after a rewind", func() {
		var source *stage
		rewind := func(from *stage, lines ...line) *stage {
			return newStage(script(append(lines, say("Done."))...)).resume(from, new(int32), true)
		}
		BeforeEach(func() {
			source = newStage(script(brief, say("Done.")))
			source.play()
			rejoin(source, undoable(script(use("write", "{}"), say("Filed."))))
			source.play()
		})

		It("replays the same brief, however often the task is resumed", func() {
			s := rewind(rewind(source), brief)

			Expect(s.play()).To(HaveExactElements(succeeded))
			Expect(s.heard()).To(And(ContainSubstring("replay"), ContainSubstring("Filed.")))
		})

		DescribeTable("asks about another brief", func(choice v1alpha1.Choice, then string) {
			s := rewind(source, use("clerk", `{"brief":"Do file it."}`))
			Expect(s.play()).To(HaveExactElements("asked Repeat"))
			s.Spec.Decisions = []v1alpha1.Decision{{ID: s.state.Desk.Open()[0].ID, Choice: choice}}

			Expect(s.play()).To(HaveExactElements(then))
			Expect(s.state.Desk.Live()).To(BeEmpty())
		}, Entry(nil, v1alpha1.ChoiceApprove, delegated), Entry(nil, v1alpha1.ChoiceDeny, succeeded))

		DescribeTable("has another Agent's child guard a write", func(key, args, want string) {
			s := rewind(source, use("deputy", `{"brief":"File it."}`))
			s.Plan.Tools.ByName["deputy"] = &plan.Tool{Schema: s.Plan.Tools.ByName["clerk"].Schema, Agent: "deputy"}
			s.play()
			child := newStage(script(use("write", args), say("Done.")))
			child.Plan.FamilyWrites, child.Plan.Tools.ByName["write"].Recipe.BusinessKey = open(s).FamilyWrites(), key

			Expect(child.play()).To(HaveExactElements(want))
		},
			Entry("in other words", "", `{"page":1}`, "asked Repeat"),
			Entry("in other words, which may make another business key", "string(args)", `{"page":1}`, "asked Repeat"),
			Entry("but leaves the same words to a business key", "string(args)", `{}`, succeeded),
		)

		It("lifts that guard once the child has had the write replayed", func() {
			s := rewind(source, use("deputy", `{"brief":"File it."}`))
			s.Plan.Tools.ByName["deputy"] = &plan.Tool{Schema: s.Plan.Tools.ByName["clerk"].Schema, Agent: "deputy"}
			s.play()
			child := newStage(script(use("write", `{"page":1}`), say("Done.")))
			child.Plan.FamilyWrites = open(s).FamilyWrites()
			child.append(&child.Plan.Start, &journal.Waived{Job: source.state.Ledger.Records[0].Job, Ground: journal.AlreadyDone})

			Expect(child.play()).To(HaveExactElements(succeeded))
		})

		It("asks about the same brief under another input", func() {
			s := newStage(script(brief))
			s.Plan.Start.Input = []byte(`{"order":"B-2"}`)

			Expect(s.resume(source, new(int32), true).play()).To(HaveExactElements("asked Repeat"))
		})

		It("requires an Agent again whose writes were undone", func() {
			undo := journal.Job{ID: "undo", Undoes: source.state.Ledger.Records[0].Job.ID}
			source.append(&journal.Waived{Job: undo, Ground: journal.Needless})
			s := newStage(script(say("Done.")))
			s.Plan.Output.RequiredTools = []string{"clerk"}
			s.resume(source, nil, true)

			Expect(s.play()).To(ContainElement("Failed InvalidOutput"))
			Expect(s.heard()).To(ContainSubstring("clerk"))
		})

		It("does not count, for a later resumer, an Agent whose writes the first may have undone", func() {
			s := newStage(script(say("Done.")))
			s.Plan.Output.RequiredTools = []string{"clerk"}

			Expect(s.resume(source, nil, false).play()).To(ContainElement("Failed InvalidOutput"))
		})

		It("runs a brief again whose writes were undone", func() {
			undo := journal.Job{ID: "undo", Undoes: source.state.Ledger.Records[0].Job.ID}
			source.append(&journal.Waived{Job: undo, Ground: journal.Needless})

			Expect(rewind(source, brief).play()).To(HaveExactElements(delegated))
		})
	})

	It("undoes nothing for a restored child that a person has aborted", func() {
		parent, child := newStage(script(brief, fail(fault.InvalidRequest))), undoable(script(use("write", "{}"), brief))
		parent.play()
		child.play()
		child.append(open(child).Unborn("as scripted")...)
		child.append(&journal.Restored{How: "the cluster's state was rolled back"})
		Expect(child.play()).To(HaveExactElements("asked Restored"))
		child.Spec.Decisions = []v1alpha1.Decision{{ID: child.state.Desk.Open()[0].ID, Choice: v1alpha1.ChoiceAbort}}
		rejoin(parent, child)

		Expect(parent.play()).To(HaveExactElements("Failed CompensationFailed"))
		Expect(parent.state.Ledger.Records).To(HaveExactElements(HaveField("Undone", false)))
	})

	It("passes a cancel on from a restored parent", func() {
		s := newStage(script(brief))
		s.play()
		s.append(&journal.Spawned{UID: "child"}, &journal.Restored{How: "the cluster's state was rolled back"})
		s.Spec.Cancel = true

		Expect(s.play()).To(BeEmpty())
		Expect(open(s).Cancel).To(BeTrue())
	})

	It("passes no cancel on from a restored parent that a person has aborted, since the child would undo its writes", func() {
		s := newStage(script(brief))
		s.play()
		s.append(&journal.Spawned{UID: "child"}, &journal.Restored{How: "the cluster's state was rolled back"})
		Expect(s.play()).To(HaveExactElements("asked Restored"))
		s.Spec.Decisions = []v1alpha1.Decision{{ID: s.state.Desk.Open()[0].ID, Choice: v1alpha1.ChoiceAbort}}

		Expect(s.play()).To(HaveExactElements("Failed Restored"))
		Expect(s.state.Finished.Message).To(MatchRegexp(`Its child task-\w+ is left as it is`))
	})

	It("does not go on after a restored child was aborted with a write in flight", func() {
		parent, child := newStage(script(brief, say("Done."))), newStage(nil)
		parent.play()
		job := journal.Job{ID: "pay", Purpose: journal.ForModel, Tool: "write", Args: []byte("{}")}
		child.append(&child.Plan.Start, &journal.Intended{Job: job, Recipe: child.Plan.Tools.ByName["write"].Recipe},
			&journal.Sending{Job: job.ID}, &journal.Restored{How: "the cluster's state was rolled back"})
		Expect(child.play()).To(HaveExactElements("asked Restored"))
		child.Spec.Decisions = []v1alpha1.Decision{{ID: child.state.Desk.Open()[0].ID, Choice: v1alpha1.ChoiceAbort}}
		rejoin(parent, child)

		Expect(parent.play()).To(HaveExactElements("Failed OutcomeUnknown"))
	})

	It("stays held by its deleted Agent through an error of the API server", func() {
		s := newStage(script(brief))
		s.play()
		s.append(&journal.Spawned{UID: "child"})
		s.Plan.Suspended = true
		s.append(&journal.AgentSwitched{Suspended: true})
		s.append(open(s).Suspended)
		s.Plan.Suspended, s.Plan.AgentGone = false, true
		Expect(open(s).Suspended).To(HaveField("Reason", agent.ReasonAgentDeleted))

		s.append(&journal.Waiting{Reason: "APIError"}, &journal.Working{})

		Expect(open(s).Suspended).NotTo(BeNil())
	})

	It("passes up that a grandchild may have made writes", func() {
		parent, child := newStage(script(brief)), newStage(script(brief, say("Done.")))
		parent.play()
		child.play()
		child.append(open(child).Lost("was deleted", 0)...)
		rejoin(parent, child)

		Expect(parent.state.Ledger.Touched()).To(BeTrue())
	})

	It("passes up the age of a cached result", func() {
		parent, child := newStage(script(brief)), newStage(nil)
		parent.play()
		child.append(&child.Plan.Start, &journal.StoodIn{Text: "Old news.", Mark: journal.Cached, Age: time.Hour})
		rejoin(parent, child)

		Expect(parent.state).To(And(HaveField("Marks", ContainElement(journal.Cached)), HaveField("CacheAge", time.Hour)))
	})

	It("tells a model that takes over from an agent link what that has written", func() {
		s := newStage(script(say("Done.")))
		s.append(&s.Plan.Start, &journal.Delegated{Child: "child", Agent: "clerk", Link: "agent/clerk"})
		rejoin(s, newStage(script(use("write", "{}"), fail(fault.InvalidRequest))))

		s.play()
		Expect(s.heard()).To(ContainSubstring("write {} (done; do not repeat it)"))
	})

	It("waits until a late copy of the parent's own write can no longer land", func() {
		s := newStage(script(brief))
		recipe := &journal.Recipe{Name: "set", Effect: journal.Idempotent, Settle: time.Minute}
		s.append(&s.Plan.Start, &journal.Intended{Job: journal.Job{ID: "set", Purpose: journal.ForModel}, Recipe: recipe},
			&journal.Sending{Job: "set"}, &journal.Sent{Job: "set", Delivery: journal.Lost},
			&journal.Concluded{Job: "set", Outcome: journal.Applied})

		Expect(s.play()).To(BeEmpty())
		s.Now = s.Now.Add(time.Minute)
		Expect(s.play()).To(HaveExactElements(delegated))
	})
})
