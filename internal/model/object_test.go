package model_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"

	"holdfast.dev/holdfast/internal/model/internal/wire"
)

// Scanning for each key would take minutes.
var _ = It("An object of very many members keeps the first value of each", func(SpecContext) {
	var members strings.Builder
	for i := range 200_000 {
		fmt.Fprintf(&members, `,"k%d":1`, i)
	}
	first := `{"a":1` + members.String()

	var object wire.Object
	object.Merge(gjson.Parse(first + `,"a":2,"k30":2,"k31":2,"k199999":2}`))

	Expect(object.JSON()).To(HaveLen(len(first + "}")))
}, SpecTimeout(20*time.Second), GracePeriod(time.Second))
