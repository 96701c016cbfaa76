package model_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// openObject is a JSON object without its closing brace.
func openObject(members int) string {
	var object strings.Builder
	for i := range members {
		fmt.Fprintf(&object, `,"k%d":1`, i)
	}
	return `{"a":1` + object.String()
}

// Past the first few, keys are looked up in an index.
var _ = It("An object of very many members keeps the first value of each", func() {
	first := openObject(2000)

	var object wire.Object
	object.Merge(gjson.Parse(first + `,"a":2,"k30":2,"k31":2,"k1999":2}`))

	Expect(object.JSON()).To(HaveLen(len(first + "}")))
})

func BenchmarkMerge(b *testing.B) {
	for _, count := range []int{2000, 200_000} {
		document := gjson.Parse(openObject(count) + "}")
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			for b.Loop() {
				new(wire.Object).Merge(document)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*count), "ns/member")
		})
	}
}
