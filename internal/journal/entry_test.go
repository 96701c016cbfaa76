package journal_test

import (
	"bytes"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/schema"
)

const told = `Told 1767225600000 1500 {"topic":"Loop","text":"a <b>\nc"}` + "\n"

var _ = Describe("An entry", func() {
	It("is one line", func() {
		var line bytes.Buffer
		entry := journal.Entry{
			At: time.UnixMilli(1767225600000), Active: 1500 * time.Microsecond, Fact: &journal.Told{Topic: journal.AboutLoop, Text: "a <b>\nc"},
		}

		Expect(journal.Encode(&line, entry)).To(Succeed())

		Expect(line.String()).To(Equal(told))
		Expect(journal.Decode(line.Bytes())).To(Equal([]journal.Entry{entry}))
	})

	It("keeps any text as it is", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			var whole bytes.Buffer
			entry := journal.Entry{At: time.UnixMilli(1), Fact: &journal.Returned{Call: "c", Body: rapid.String().Draw(t, "body")}}
			g := NewWithT(t)
			g.Expect(journal.Encode(&whole, entry)).To(Succeed())
			g.Expect(journal.Encode(&whole, entry)).To(Succeed())
			g.Expect(journal.Decode(whole.Bytes())).To(Equal([]journal.Entry{entry, entry}))
		})
	})

	It("keeps the spelling of arguments, of which digests are made", func() {
		rapid.Check(GinkgoT(), func(t *rapid.T) {
			var line bytes.Buffer
			args := schema.Encode("<&>\u2028\u2029\x7f" + rapid.String().Draw(t, "text"))
			entry := journal.Entry{At: time.UnixMilli(1), Fact: &journal.Waived{Job: journal.Job{Args: args}}}
			g := NewWithT(t)
			g.Expect(journal.Encode(&line, entry)).To(Succeed())
			g.Expect(journal.Decode(line.Bytes())).To(Equal([]journal.Entry{entry}))
		})
	})

	It("of an unknown kind is never skipped", func() {
		_, err := journal.Decode([]byte(told + "Teleported 1 0 {}\n" + told))

		Expect(err).To(MatchError(journal.ErrNewer))
		Expect(err).To(MatchError(ContainSubstring(`entry 2`)))
	})

	DescribeTable("is refused if it is damaged", func(line string) {
		entries, err := journal.Decode([]byte(told + line))

		Expect(err).To(HaveOccurred())
		Expect(err).NotTo(MatchError(journal.ErrNewer))
		Expect(entries).To(BeEmpty())
	},
		Entry("cut off", told[:len(told)-1]),
		Entry("without its times", "Told {}\n"),
		Entry("with a time that is no number", "Told now 0 {}\n"),
		Entry("with null for a fact", "Told 1 0 null\n"),
		Entry("with a field of the wrong type", `Told 1 0 {"text":1}`+"\n"),
		Entry("empty", "\n"),
	)
})

// FuzzDecode checks that whatever decodes can be stored again, and then reads the same.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(told))
	f.Add([]byte(`Intended 1 0 {"job":{"id":"c","args":{"a":1}},"recipe":{"verify":{"tool":{}}},"request":{"http":{}}}` + "\n"))
	f.Add([]byte(`Waiting 1 -1 {"until":"2030-01-01T00:00:00Z"}` + "\n"))
	encode := func(entries []journal.Entry) ([]byte, error) {
		var whole bytes.Buffer
		for _, entry := range entries {
			if err := journal.Encode(&whole, entry); err != nil {
				return nil, err
			}
		}
		return whole.Bytes(), nil
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := journal.Decode(data)
		if err != nil {
			return
		}
		first, err := encode(entries)
		if err != nil {
			return // A time that parses but has no RFC 3339 form.
		}
		g := NewWithT(t)
		again, err := journal.Decode(first)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(encode(again)).To(Equal(first))
	})
}
