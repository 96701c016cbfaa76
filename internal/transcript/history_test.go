package transcript_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/transcript"
)

// converse appends a step with one call for each size of result, or an answer and a rejection if there are none.
func converse(h *transcript.History, step int, sizes ...int) {
	reply := &transcript.Message{Role: transcript.Assistant, Text: fmt.Sprintf("<%d>", step)}
	for i := range sizes {
		reply.Calls = append(reply.Calls, transcript.Call{ID: transcript.CallID(step, i), Name: "read", Arguments: "{}"})
	}
	h.Append(reply)
	for i, size := range sizes {
		h.Append(&transcript.Message{Role: transcript.Tool, Text: strings.Repeat("é", size/2), Answers: reply, Index: i})
	}
	if len(sizes) == 0 {
		h.Append(&transcript.Message{Role: transcript.User, Text: "Again."})
	}
}

var _ = Describe("A history", func() {
	prompt := &transcript.Message{Role: transcript.User, Text: "The prompt."}
	begin := func() *transcript.History {
		h := &transcript.History{}
		h.Append(prompt)
		return h
	}

	It("is compacted in whole groups, shows all of each to the summarizer once, and comes to an end", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			g, h := NewWithT(t), begin()
			steps := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 3000), 0, 4), 1, 12).Draw(t, "steps")
			for step, sizes := range steps {
				converse(h, step, sizes...)
			}
			var summarised strings.Builder
			for done := 0; h.Compactable() > 0; {
				through := h.Cut(rapid.IntRange(0, 20000).Draw(t, "keep"))
				g.Expect(through).To(BeNumerically(">", done))
				for done < through {
					piece, reach := h.Piece(through, rapid.IntRange(512, 8000).Draw(t, "limit"))
					g.Expect(piece).NotTo(BeEmpty())
					g.Expect(reach.Through).To(And(BeNumerically(">=", done), BeNumerically("<=", through)))
					summarised.WriteString(strings.TrimPrefix(piece, "(goes on from the end of the earlier summary) "))
					h.Compact(reach, "A summary.", "The writes.")
					done = reach.Through

					view := h.View()
					g.Expect(view[0]).To(BeIdenticalTo(prompt))
					g.Expect(view[1].Text).To(HaveSuffix("A summary.\n\nThe writes."))
					for i, m := range view {
						g.Expect(m.Role != transcript.Tool || slices.Index(view, m.Answers) == i-1-m.Index).To(BeTrue(), "a result without its call")
						g.Expect(len(view)).To(BeNumerically(">", i+len(m.Calls)), "a call without its result")
					}
				}
			}
			characters := 0
			for _, size := range slices.Concat(steps...) {
				characters += size / 2
			}
			g.Expect(strings.Count(summarised.String(), "é")).To(Equal(characters))
			for step := range steps {
				g.Expect(strings.Count(summarised.String(), fmt.Sprintf("<%d>", step))).To(Equal(1))
			}
		})
	})

	It("keeps the newest group for as long as an older one can go", func() {
		h := begin()
		converse(h, 1, 100)
		converse(h, 2, 5000, 5000)

		Expect(h.Cut(1000)).To(Equal(2))
		h.Compact(transcript.Reach{Through: 2}, "A summary.", "")
		Expect(h.Cut(1000)).To(Equal(5))
	})

	It("estimates tokens from the provider's last count", func() {
		h := begin()
		converse(h, 1, 3000)
		Expect(h.Tokens(0)).To(BeNumerically("~", 1000, 50))

		h.Measure(2000)
		converse(h, 2, 3000)
		Expect(h.Tokens(0)).To(BeNumerically("~", 3000, 50))

		h.Compact(transcript.Reach{Through: 4}, "A summary.", "")
		Expect(h.Tokens(0)).To(BeNumerically("<", 100))
	})
})

var _ = Describe("Names", func() {
	It("of calls have nine letters and digits, and tell their place", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			step, index := rapid.IntRange(1, 1_000_000).Draw(t, "step"), rapid.IntRange(0, 1023).Draw(t, "index")
			id := transcript.CallID(step, index)
			gotStep, gotIndex, ok := transcript.PlaceOf(id)
			NewWithT(t).Expect([]any{id, gotStep, gotIndex, ok}).To(HaveExactElements(MatchRegexp(`^[a-z0-9]{9}$`), step, index, true))
		})
	})

	It("of tools are legal in every protocol", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			safe := transcript.SafeName(rapid.StringN(0, 100, -1).Draw(t, "name"))
			NewWithT(t).Expect(safe).To(And(MatchRegexp(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`), Equal(transcript.SafeName(safe))))
		})
	})
})
