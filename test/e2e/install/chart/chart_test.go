//go:build install

package chart_test

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

func TestChart(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The Helm chart")
}

var (
	cluster *harness.Cluster
	chart   = deployed.Path("charts/holdfast")
)

var _ = BeforeSuite(func() { cluster = deployed.EmptyCluster() })

func helm(args ...string) *exec.Cmd {
	return exec.Command("helm", append(args, "--kubeconfig", cluster.Kubeconfig)...)
}

func restrictedNamespace() string {
	namespace := harness.Must(cluster.NewNamespace(context.Background()))
	deployed.Restrict(cluster, namespace)
	return namespace
}

// objects indexes manifests by kind and name, without what only Helm adds.
func objects(manifests string) map[string]map[string]any {
	found := map[string]map[string]any{}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object unstructured.Unstructured
		if Expect(yaml.Unmarshal([]byte(document), &object.Object)).To(Succeed()); object.Object == nil {
			continue
		}
		labels, annotations := object.GetLabels(), object.GetAnnotations()
		delete(annotations, "helm.sh/resource-policy")
		for key := range labels {
			if strings.HasPrefix(key, "app.kubernetes.io/") || strings.HasPrefix(key, "helm.sh/") {
				delete(labels, key)
			}
		}
		object.Object["metadata"] = []any{object.GetNamespace(), object.GetName(), fmt.Sprint(labels), fmt.Sprint(annotations)}
		found[object.GetKind()+fmt.Sprint(object.Object["metadata"])] = object.Object
	}
	return found
}

var _ = Describe("The chart", func() {
	It("passes helm lint", func() { harness.Output(helm("lint", "--strict", chart)) })

	It("has the same objects as config/default, but for the namespace", func() {
		rendered := objects(harness.Output(helm("template", "holdfast", chart, "--namespace=holdfast-system")))
		expected := objects(cluster.MustKubectl("kustomize", deployed.Path("config/default")))
		maps.DeleteFunc(expected, func(_ string, object map[string]any) bool { return object["kind"] == "Namespace" })
		Expect(rendered).To(BeComparableTo(expected))
	})

	DescribeTable("refuses a mistaken value", func(value, naming string) {
		output, err := helm("template", "holdfast", chart, "--set", value).CombinedOutput()
		Expect(err).To(HaveOccurred())
		Expect(string(output)).To(ContainSubstring(naming))
	},
		Entry("a misspelt key, which would have granted every namespace", "watchNamespace={a}", "watchNamespace"),
		Entry("an empty namespace, likewise", "watchNamespaces[0]=", "watchNamespaces"),
		Entry("no time to stop", "shutdownGraceSeconds=0", "shutdownGraceSeconds"),
	)

	Context("installed", Ordered, func() {
		var namespace string
		BeforeAll(func() {
			namespace = restrictedNamespace()
			harness.Output(helm("install", "holdfast", chart, "--namespace", namespace))
		})
		secretsIn := func(namespace string) authorizationv1.ResourceAttributes {
			return authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: "secrets"}
		}

		It("gives the operator every permission that it uses", func() {
			install := deployed.Find(cluster, namespace)
			install.ExpectSoundPod()
			install.UseEveryPermission(cluster.NewWorld())
		})

		It("grants only the watched namespaces, which is enough", func() {
			watched, other := cluster.NewWorld(), cluster.NewWorld()
			harness.Output(helm("upgrade", "holdfast", chart, "--namespace", namespace, "--set", "watchNamespaces={"+watched.Namespace+","+namespace+"}"))
			install := deployed.Find(cluster, namespace)
			Eventually(install.Can).WithArguments(secretsIn(other.Namespace)).Should(BeFalse())
			model := other.Model("llm", llm.Always(llm.Say("Hello.")))
			ignored := other.Run("task", "prompt: Hi., model: {providerRef: {name: llm}, name: sim}")

			install.UseEveryPermission(watched)

			Expect(ignored.Status().ObservedGeneration).To(BeEquivalentTo(-1))
			Expect(model.Count()).To(BeZero())
		})

		It("takes a second release, with every value set", func() {
			second, watched := restrictedNamespace(), cluster.NewWorld()
			harness.Output(helm("install", "second", chart, "--namespace", second, "--values", "testdata/every-value.yaml",
				"--set", "watchNamespaces={"+watched.Namespace+"}"))
			install := deployed.Find(cluster, second)
			install.ExpectSoundPod()
			Eventually(install.Can).WithArguments(secretsIn(watched.Namespace)).Should(BeTrue())
			Expect(cluster.MustKubectl("get", "deployment,serviceaccount", "--namespace", second, "-o", "yaml")).To(SatisfyAll(
				ContainSubstring("image: own/operator:v9"), ContainSubstring("replicas: 3"), ContainSubstring("--shutdown-grace=120s"),
				ContainSubstring("memory: 4Gi"), ContainSubstring("cpu: 250m"), ContainSubstring("--max-running-tasks=7"),
				WithTransform(func(all string) []string { return regexp.MustCompile(`own-[a-z]+`).FindAllString(all, -1) }, ContainElements(
					"own-pull", "own-keys", "own-bucket", "own-env", "own-account", "own-annotation", "own-label", "own-node", "own-taint", "own-zone")),
				ContainSubstring("priorityClassName: system-cluster-critical")))
		})

		It("leaves tasks and their admission policies when it is uninstalled, and takes them up again", func() {
			task := cluster.NewWorld().Run("task", "prompt: Hi., agentRef: {name: none}")
			uid := task.Object().UID
			harness.Output(helm("uninstall", "holdfast", "--namespace", namespace))
			Expect(cluster.MustKubectl("get", "deployments", "--namespace", namespace, "-o", "name")).To(BeEmpty())
			cluster.MustKubectl("get", "validatingadmissionpolicy,validatingadmissionpolicybinding", "holdfast-decisions")

			harness.Output(helm("install", "holdfast", chart, "--namespace", namespace))
			Expect(task.Object().UID).To(Equal(uid))
		})
	})
})
