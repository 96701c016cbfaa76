package agent_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/expr"
)

func (s *stage) past(name string) agent.Past {
	return agent.Past{State: s.state, Entries: s.entries, Task: expr.Task{Name: name, RunID: name + "-run"}}
}

// resume starts a stage from another's journal, as its first resumer or a later one.
func (s *stage) resume(source *stage, step *int32, heir bool) *stage {
	s.forgetful, s.Spec.ResumeFrom = true, &v1alpha1.ResumeFrom{TaskRef: v1alpha1.Ref{Name: "source"}, Step: step}
	s.append(s.next().(agent.Resume).Copy(source.past("source"), heir)...)
	return s
}

var _ = It("A resumer is told its prompt, although it is rewound to before its source was given that", func() {
	played := func(source *stage, step *int32) *stage {
		s := newStage(script(say("Done.")))
		s.Plan.Start.Prompt = "The new prompt."
		Expect(s.resume(source, step, true).play()).To(HaveExactElements(succeeded))
		return s
	}
	first := newStage(script(page(1), say("Done.")))
	first.play()

	third := played(played(first, nil), new(int32(1)))

	Expect(third.heard()).To(ContainSubstring("The new prompt."))
})
