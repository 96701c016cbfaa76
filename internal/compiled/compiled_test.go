package compiled

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestCompiled(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Compiled")
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

var _ = Describe("The cache", func() {
	const room = 8 << 20
	BeforeEach(func() { cache = newWeighedCache(room) })

	It("compiles a source once for each purpose", func() {
		first, err := Schema(`{}`)
		Expect(err).NotTo(HaveOccurred())

		Expect(Schema(`{}`)).To(BeIdenticalTo(first))
		Expect(Arguments(`{}`)).NotTo(BeIdenticalTo(first))
	})

	DescribeTable("stays within its memory through many edits of", func(edits int, compile func(edit int) error) {
		Expect(compile(-1)).To(Succeed())
		before := liveBytes()

		for edit := range edits {
			Expect(compile(edit)).To(Succeed())
		}

		Expect(liveBytes() - before).To(BeNumerically("<", room))
	},
		Entry("a schema with many parts", 40, func(edit int) error {
			_, err := Schema(fmt.Sprintf(`{"title":"%d","allOf":[%s{}]}`, edit, strings.Repeat(`{},`, 500)))
			return err
		}),
		Entry("a schema whose patterns expand", 5, func(edit int) error {
			_, err := Schema(fmt.Sprintf(`{"pattern":"%d%s"}`, edit, strings.Repeat(`a{1000}`, 1000)))
			return err
		}),
		Entry("a schema with several patterns that expand a little", 40, func(edit int) error {
			_, err := Schema(fmt.Sprintf(`{"pattern":"%d%s"}`, edit, strings.Repeat(`a{1000}`, 10)))
			return err
		}),
		Entry("a short expression", 300, func(edit int) error {
			_, err := Expr(fmt.Sprint("args.cents > ", edit))
			return err
		}),
		Entry("a long expression", 60, func(edit int) error {
			_, err := Expr(fmt.Sprintf(`[%s%d]`, strings.Repeat(`args.a,`, 500), edit))
			return err
		}),
	)
})
