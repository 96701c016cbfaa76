package crashes_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/harness"
)

func TestCrashes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Crashes, takeovers and restores of the built operator")
}

var cluster *harness.Cluster

var _ = BeforeSuite(func() { cluster = harness.Start() })

const (
	ask     = `prompt: Refund order A-1., model: {providerRef: {name: llm}, name: sim}`
	keyed   = `, idempotency: {header: Idempotency-Key}`
	refunds = `, tools: [{toolRef: {name: refund}}]`
)
