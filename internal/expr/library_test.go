package expr

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("The library has exactly the overloads on record", func() {
	env, err := library()
	Expect(err).NotTo(HaveOccurred())
	recorded, err := os.ReadFile("testdata/functions.txt")
	Expect(err).NotTo(HaveOccurred())

	var present []string
	for _, name := range slices.Sorted(maps.Keys(env.Functions())) {
		present = append(present, fmt.Sprint(name, " ", len(env.Functions()[name].OverloadDecls())))
	}

	Expect(present).To(ConsistOf(strings.Split(strings.TrimSpace(string(recorded)), "\n")),
		"CEL charges for a call only once it has returned: bound a new one in bounds.go before it goes on record")
})
