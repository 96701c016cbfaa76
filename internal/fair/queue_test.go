package fair_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fair"
)

var _ = Describe("A queue", func() {
	var q *fair.Queue[string]
	BeforeEach(func() {
		q = &fair.Queue[string]{}
		for _, item := range []string{"a1", "a2", "a3", "b1", "c1", "c2"} {
			q.Push(item[:1], item)
		}
	})
	drain := func(standing fair.Standing) (items []string) {
		for item, found := q.Pop(standing); found; item, found = q.Pop(standing) {
			items = append(items, item)
		}
		return items
	}

	It("takes namespaces in turn, and each in order", func() {
		Expect(drain(nil)).To(Equal([]string{"a1", "b1", "c1", "a2", "c2", "a3"}))
	})

	It("passes over a namespace that is not eligible, and keeps its items", func() {
		Expect(drain(func(namespace string) (int, bool) { return 0, namespace != "a" })).To(Equal([]string{"b1", "c1", "c2"}))
		Expect(drain(nil)).To(Equal([]string{"a1", "a2", "a3"}))
	})
})
