package install_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
)

func TestInstall(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The install and GitOps")
}

var (
	cluster *harness.Cluster
	install *deployed.Install
)

var _ = BeforeSuite(func() {
	cluster = deployed.EmptyCluster()
	cluster.MustKubectl("apply", "--kustomize", deployed.Path("config/default"))
	install = deployed.Find(cluster, "holdfast-system")
})

const hello = "prompt: Hi., model: {providerRef: {name: llm}, name: sim}"

// runOperator runs the installed operator until the end of the calling node. It cannot reach the vendors that samples name.
func runOperator() { DeferCleanup(install.Start("--allowed-hosts=127.0.0.1").Stop) }

// runControllers runs some of Kubernetes' own controllers until the end of the calling node.
func runControllers(names string) {
	path := filepath.Join(filepath.Dir(cluster.KubectlPath), "kube-controller-manager")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		Skip("There is no " + path + ". With micromamba on the PATH, hack/assets.sh fetches a control plane that has it.")
	}
	command := exec.Command(path, "--kubeconfig", cluster.Kubeconfig, "--controllers", names, "--leader-elect=false", "--secure-port=0")
	session := harness.Must(gexec.Start(command, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait(harness.Patience) })
}

// read returns an object as tools that do not know its type see it.
func read(w *harness.World, kind, name string) *unstructured.Unstructured {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind))
	Expect(w.Get(name, object)).To(Succeed())
	return object
}

// settled waits until the operator has seen an object's latest spec.
func settled(w *harness.World, kind, name string) (object *unstructured.Unstructured) {
	GinkgoHelper()
	Eventually(func() bool {
		object = read(w, kind, name)
		observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration")
		return observed == object.GetGeneration()
	}).Should(BeTrue())
	return object
}
