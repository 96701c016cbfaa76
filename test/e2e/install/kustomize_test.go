package install_test

import (
	"os"
	"os/exec"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"

	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
)

var _ = Describe("config/default", func() {
	It("has two restricted pods", func() {
		Expect(install.Deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		install.ExpectSoundPod()
	})

	It("gives the operator every permission that it uses", func() { install.UseEveryPermission(cluster.NewWorld()) })

	It("does not let the operator list Secrets, decide, or touch others' Leases", func() {
		for _, action := range []authorizationv1.ResourceAttributes{
			{Verb: "list", Resource: "secrets"},
			{Verb: "watch", Resource: "secrets"},
			{Verb: "decide", Group: "holdfast.dev", Resource: "agenttasks"},
			{Verb: "delete", Group: "coordination.k8s.io", Resource: "leases"},
		} {
			action.Namespace = "kube-system"
			Expect(install.Can(action)).To(BeFalse(), "%+v", action)
		}
	})

	It("can be applied again", func() {
		cluster.MustKubectl("apply", "--kustomize", deployed.Path("config/default"))
		Expect(deployed.Find(cluster, install.Namespace).Deployment.Spec).To(Equal(install.Deployment.Spec))
	})

	It("has each of the operator's flags in its manual", func() {
		help, _ := exec.Command(harness.Build("holdfast-operator"), "--help").CombinedOutput() // Help is not a success.
		flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)`).FindAllSubmatch(help, -1)
		Expect(flags).NotTo(BeEmpty())
		manual := string(harness.Must(os.ReadFile(deployed.Path("docs/install.md"))))
		for _, flag := range flags {
			Expect(manual).To(ContainSubstring("| `%s` |", flag[1]))
		}
	})
})
