package model_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/internal/transcript"
)

// tracer writes each message with the one before it, and leaves empty ones out.
type tracer struct {
	origin string
	calls  *int
}

func (t tracer) Append(dst []byte, previous, m *transcript.Message) []byte {
	*t.calls++
	if m.Text == "" {
		return dst
	}
	if previous != nil {
		dst = append(dst, previous.Text...)
	}
	return append(dst, t.origin+m.Text+";"...)
}

var _ = Describe("A memo", func() {
	It("encodes each message of a growing history once", func() {
		var memo model.Memo
		var history []*transcript.Message
		encoder := tracer{"a", new(0)}
		for range 50 {
			history = append(history, user("x"))
			memo.Encode(encoder, history)
		}
		Expect(*encoder.calls).To(Equal(50))
	})

	It("gives what encoding afresh gives, however history and origin change", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			var memo model.Memo
			var history []*transcript.Message
			calls := 0
			for range 20 {
				from := rapid.IntRange(0, len(history)).Draw(t, "from")
				to := rapid.IntRange(from, min(from+2, len(history))).Draw(t, "to")
				history = slices.Replace(history, from, to, user(rapid.StringMatching(`[a-c]?`).Draw(t, "text")))
				encoder := tracer{rapid.SampledFrom([]string{"1", "1", "2"}).Draw(t, "origin"), &calls}

				got, gotLast := memo.Encode(encoder, history)
				want, wantLast := new(model.Memo).Encode(encoder, history)
				if string(got) != string(want) || gotLast != wantLast {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		})
	})

	It("is lent to a request that has none, and keeps nothing of the one before", func() {
		shared := user("x")
		encoder, request := tracer{"a", new(0)}, &model.Request{}
		for range 3 {
			request.Memoized(func(lent *model.Request) {
				encoded, _ := lent.Memo.Encode(encoder, []*transcript.Message{shared})
				Expect(string(encoded)).To(Equal("ax;"))
			})
		}
		Expect(*encoder.calls).To(Equal(3))
		Expect(request.Memo).To(BeNil())
	})
})
