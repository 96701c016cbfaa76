package agent_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/transcript"
)

func recall(id string, offset int) line {
	return use(plan.RecallTool, fmt.Sprintf(`{"id":%q,"offset":%d}`, id, offset))
}

var _ = Describe("Compaction", func() {
	It("always ends, and never drops the instructions, the prompt or a write", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, lines := NewWithT(t), []line{use("write", `{"page":0}`)}
			for number := range rapid.IntRange(1, 20).Draw(t, "pages") {
				lines = append(lines, page(number))
			}
			window := rapid.IntRange(2000, 20000).Draw(t, "window")
			s := newStage(within(window, script(append(lines, say("Done."))...)))
			s.models["summarizer"] = within(rapid.IntRange(1500, 20000).Draw(t, "summarizer's window"), s.models["summarizer"])
			s.result = func(string) string { return strings.Repeat("x", rapid.IntRange(0, 30000).Draw(t, "result")) }
			if rapid.Bool().Draw(t, "known") {
				s.main().Window = window / transcript.BytesPerToken
			}

			g.Expect(s.play()).To(ContainElement(succeeded))
			for _, request := range s.requests[1:] {
				if request.Model == "main" {
					g.Expect(request.Instructions).To(Equal("The instructions."))
					g.Expect(request.Messages[0].Text).To(Equal("The prompt."))
					g.Expect(transcript.Render(request.Messages)).To(Or(
						ContainSubstring(`write {"page":0} (done`), ContainSubstring(`calls write (c00001000) with {"page":0}`)))
				}
			}
		})
	})

	It("lists a long write in short, and says how to recall it", func() {
		args := `{"text":"` + strings.Repeat("x", 20000) + `"}`
		s := newStage(script(use("write", args), page(1), fail(fault.ContextOverflow)))
		s.Plan.Tools.ByName["write"].Schema = `{"properties":{"text":{"type":"string"}}}`
		s.addFallback(func(request *model.Request) line {
			id := regexp.MustCompile(`args-\w+`).FindString(textOf(request))
			Expect(textOf(request)).To(MatchRegexp(`write {"text":"x+… .*\(done; do not repeat it\)`))
			Expect(len(textOf(request))).To(BeNumerically("<", 2000))
			s.models["main"] = script(say("Done."))
			return recall(id, 0)
		})

		Expect(s.play()).To(ContainElement(succeeded))
		Expect(s.heard()).To(Equal(args))
	})

	It("gives way to the next link when nothing is left to compact", func() {
		s := newStage(script(page(1), fail(fault.ContextOverflow)))
		s.addFallback(script(say("Done.")))

		Expect(s.play()).To(HaveExactElements("main: ContextOverflow, Compact", "main: ContextOverflow, SkipLink", succeeded))
	})

	DescribeTable("fails, and says why, once the list of writes alone fills the window", func(known int) {
		var s *stage
		s = newStage(within(3000, func(*model.Request) line { return use("write", fmt.Sprintf(`{"page":%d}`, s.state.Steps)) }))
		s.main().Window, s.Plan.Limits.Steps = known, 1000

		Expect(s.play()).To(ContainElement("Failed ContextOverflow"))
		Expect(s.state.Finished.Message).To(MatchRegexp(`nothing is left to compact .* the list of writes \(2\d{3}\)`))
		Expect(len(s.requests)).To(BeNumerically("<", 3*s.state.Steps))
	}, Entry("if that is known", 3000/transcript.BytesPerToken), Entry("if it is not", 0))

	It("shows a summarizer with a small window all of a turn's results, over several pieces", func() {
		s := newStage(script(line{calls: slices.Concat(page(1).calls, page(2).calls, page(3).calls)}, fail(fault.ContextOverflow), say("Done.")))
		s.forgetful, s.Plan.Summarizer[0].Window = true, 2000
		s.result = func(string) string { return strings.Repeat("€", 2000) }

		Expect(s.play()).To(HaveExactElements("main: ContextOverflow, Compact", succeeded))
		shown := 0
		for _, request := range s.requests {
			if request.Model == "summarizer" {
				Expect(len(textOf(request))).To(BeNumerically("<", 2000*transcript.BytesPerToken))
				shown += strings.Count(textOf(request), "€")
			}
		}
		Expect(shown).To(Equal(3 * 2000))
	})

	It("keeps its pieces large although the summary has grown", func() {
		var turn line
		for i := range 20 {
			turn.calls = append(turn.calls, page(i).calls...)
		}
		s := newStage(script(turn, fail(fault.ContextOverflow), say("Done.")))
		s.Plan.Summarizer[0].Window, s.models["summarizer"] = 8000, script(say(strings.Repeat("s", 12000)))
		s.result = func(string) string { return strings.Repeat("x", 6000) }

		Expect(s.play()).To(ContainElement(succeeded))
		Expect(len(s.requests)).To(BeNumerically("<", 25))
		Expect(s.requests[2].Instructions).To(HaveSuffix("under 3600 characters."))
	})

	It("leaves a recalled result its note", func() {
		s := newStage(script(page(1), fail(fault.ContextOverflow), recall("c00001000", 0), say("Done.")))
		for s.state.Steps == 0 {
			s.act()
		}
		s.append(&journal.Returned{Call: "c00001000", Note: "A person said no.", IsError: true})

		Expect(s.play()).To(ContainElement(succeeded))
		Expect(s.lastRequest().Messages).To(ContainElement(And(HaveField("Text", "[Holdfast] A person said no."), HaveField("IsError", true))))
	})

	It("says so when the summarizer fails", func() {
		s := newStage(script(page(1), fail(fault.ContextOverflow)))
		s.models["summarizer"] = script(fail(fault.InvalidRequest))

		Expect(s.play()).To(ContainElement("Failed ContextOverflow"))
		Expect(s.state.Finished.Message).To(ContainSubstring("the summarizer failed with InvalidRequest"))
	})
})

var _ = Describe("A long result", func() {
	It("is cut to fit a small window, so that the model gets to read it", func() {
		s := newStage(script(page(1), say("Done.")))
		s.main().Window, s.result = 4000, func(string) string { return strings.Repeat("x", 30000) }

		Expect(s.play()).To(HaveExactElements(succeeded))
		Expect(s.heard()).To(ContainSubstring("Truncated at byte 6000 of 30000"))
		Expect(s.lastRequest().Tools).To(ContainElement(HaveField("Name", plan.RecallTool)))
	})

	It("is cut to fit beside the output budget, and not summarised unread", func() {
		s := newStage(script(page(1), say("Done.")))
		s.main().Window, s.main().OutputLimit, s.result = 8192, 4096, func(string) string { return strings.Repeat("x", 30000) }

		Expect(s.play()).To(HaveExactElements(succeeded))
		Expect(s.heard()).To(ContainSubstring("Truncated at byte"))
	})

	DescribeTable("is recalled", func(call line, want string) {
		sameID := func(l line) line {
			l.calls[0].NativeID = "call_0"
			return l
		}
		s := newStage(script(sameID(page(1)), sameID(page(2)), call, say("Done.")))
		s.Plan.MaxToolResultBytes, s.result = 1, func(args string) string { return "€€" + args }

		s.play()
		Expect(s.heard()).To(ContainSubstring(want))
	},
		Entry("a character at least, however low the limit", recall("c00001000", 3), "€{\n[Holdfast] Truncated at byte 7"),
		Entry("to its end", recall("c00001000", 14), "1}"),
		Entry("from the newest call, by an id that the provider gives to all", recall("call_0", 14), "2}"),
		Entry("as a step", recall("step-1", 0), "assi"),
		Entry("not past its end", recall("c00001000", 99), "past the end"),
		Entry("not before it is there", recall("c00003000", 0), "no finished call"),
	)
})
