package schema

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("A metered validation does not wait for another of the same schema", func() {
	s, err := CompileArguments([]byte(`{"$defs":{"n":{"type":"integer"}},"properties":{"a":{"$ref":"#/$defs/n"}}}`))
	Expect(err).NotTo(HaveOccurred())
	doc, found := []byte(`{"a":"1","b":2}`), make(chan []Problem)
	want := s.Validate(doc)
	// The validation of "slow" stalls in the midst of its run.
	stalled, release, format := make(chan struct{}), make(chan struct{}), s.root.Properties["a"].Format
	defer close(release)
	count := format.Validate
	format.Validate = func(value any) error {
		if value == "slow" {
			close(stalled)
			<-release
		}
		return count(value)
	}
	go s.Validate([]byte(`{"a":"slow"}`))
	<-stalled

	for range 4 {
		go func() { found <- s.Validate(doc) }()
	}

	for range 4 {
		Eventually(found, "10s").Should(Receive(Equal(want)))
	}
})
