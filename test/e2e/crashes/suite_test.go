package crashes_test

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/test/harness"
)

func TestCrashes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Crashes, takeovers and restores of the built operator")
}

var cluster *harness.Cluster

var _ = BeforeSuite(func() { cluster = harness.Start() })

// The Lease of an earlier spec's killed operator would hold up its share of tasks, for as long as 30 s.
var _ = BeforeEach(func(ctx context.Context) {
	Expect(cluster.Client.DeleteAllOf(ctx, &coordinationv1.Lease{}, client.InNamespace("default"))).To(Succeed())
})

const (
	ask     = `prompt: Refund order A-1., model: {providerRef: {name: llm}, name: sim}`
	keyed   = `, idempotency: {header: Idempotency-Key}`
	refunds = `, tools: [{toolRef: {name: refund}}]`
)
