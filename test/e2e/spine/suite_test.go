package spine_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/harness"
)

func TestSpine(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The loop, checkpoints and ownership")
}

var cluster *harness.Cluster

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	cluster.RunOperator()
})

const (
	ask = `prompt: Refund order A-1., model: {providerRef: {name: llm}, name: sim}`

	keyed    = `, idempotency: {header: Idempotency-Key}`
	useTools = `, tools: [{toolRef: {name: get-order}}, {toolRef: {name: refund}}]`
)
