package controlplane_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/controlplane"
)

func TestControlPlane(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Control plane")
}

var _ = It("keeps its objects through an outage and, with a directory, through a new start", func(ctx SpecContext) {
	opts := controlplane.Options{Fsync: true, Dir: GinkgoT().TempDir()}
	cp, err := controlplane.Start(ctx, opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(cp.Stop)

	policy := &v1alpha1.RetryPolicy{Namespace: "default", Name: "kept"}
	get := func(user *controlplane.User) error {
		return user.Client.Get(ctx, client.ObjectKeyFromObject(policy), &v1alpha1.RetryPolicy{})
	}
	Expect(cp.Client.Create(ctx, policy)).To(Succeed())
	stranger, err := cp.AddUser("stranger")
	Expect(err).NotTo(HaveOccurred())
	Expect(get(stranger)).To(MatchError(apierrors.IsForbidden, "IsForbidden"))

	Expect(cp.StopAPIServer()).To(Succeed())
	Expect(get(cp.User)).NotTo(Succeed())
	Expect(cp.StartAPIServer()).To(Succeed())
	Eventually(get, "1m").WithArguments(cp.User).Should(Succeed())

	Expect(cp.Stop()).To(Succeed())
	next, err := controlplane.Start(ctx, opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(next.Stop)
	Expect(next.Kubectl(ctx, "get", "holdfast", "--output=name").Output()).
		To(BeEquivalentTo("retrypolicy.holdfast.dev/kept\n"))
})
