package install_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/labels"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

func sample(name string) string { return deployed.Path("config/samples/gitops/" + name) }

// documents reads a file's objects, which need not be of kinds that the API server knows.
func documents(path string) (objects []gjson.Result) {
	GinkgoHelper()
	for document := range strings.SplitSeq(string(harness.Must(os.ReadFile(path))), "\n---\n") {
		objects = append(objects, gjson.ParseBytes(harness.Must(yaml.YAMLToJSONStrict([]byte(document)))))
	}
	return objects
}

// starter returns the environment of a ServiceAccount's pod, once its new right to create tasks holds.
func starter(w *harness.World, name string) []string {
	GinkgoHelper()
	account := deployed.Account{Cluster: cluster, Namespace: w.Namespace, Name: name}
	Eventually(account.Can).WithArguments(authorizationv1.ResourceAttributes{
		Namespace: w.Namespace, Verb: "create", Group: v1alpha1.GroupVersion.Group, Resource: "agenttasks",
	}).Should(BeTrue())
	return account.Env()
}

var _ = Describe("The sample", Ordered, ContinueOnFailure, func() {
	BeforeAll(runOperator)

	reports := func() (*harness.World, *llm.Provider) {
		w := cluster.NewWorld()
		w.Put("Agent", "reporter", "model: {providerRef: {name: llm}, name: sim}")
		return w, w.Model("llm", llm.Always(llm.Say("All is well.")))
	}

	It("for Flux applies in the order of its dependencies, and becomes ready", func() {
		w := &harness.World{Cluster: cluster, Namespace: "reports"}
		model := llm.New(llm.Config{}, llm.Always(llm.Say("Version 2 is out.")))
		roots, applied := map[string]string{"flux-system": sample("flux")}, []string{}
		for _, file := range harness.Must(filepath.Glob(sample("flux/clusters/production/*.yaml"))) {
			for _, object := range documents(file) {
				name := object.Get("metadata.name").Str
				if object.Get("kind").Str == "GitRepository" {
					roots[name] = deployed.Path(".")
					continue
				}
				for _, dependency := range object.Get("spec.dependsOn.#.name").Array() {
					Expect(applied).To(ContainElement(dependency.Str))
				}
				Expect(roots).To(HaveKey(object.Get("spec.sourceRef.name").Str))
				path := filepath.Join(roots[object.Get("spec.sourceRef.name").Str], object.Get("spec.path").Str)
				cluster.MustKubectl("apply", "--server-side", "--force-conflicts", "--field-manager=kustomize-controller", "--kustomize", path)
				for _, image := range object.Get("spec.images.#.name").Array() {
					Expect(install.Container().Image).To(HavePrefix(image.Str + ":"))
				}
				applied = append(applied, name)
			}
		}
		// Without its Secret the Provider is never called, so it can be pointed at the simulator first.
		cluster.MustKubectl("patch", "provider/openai", "--namespace=reports", "--type=merge", "--patch", `{"spec":{"url":"`+w.Serve(model)+`"}}`)
		settled(w, "Provider", "openai")
		w.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: openai, labels: {holdfast.dev/credentials: "true"}}, stringData: {api-key: sk-example}}`)

		Expect(w.Task("announce-v2").Succeeds().Output).To(Equal("Version 2 is out."))
		for kind, name := range map[string]string{"Provider": "openai", "Agent": "reporter", "AgentTask": "announce-v2"} {
			Eventually(func() (*kstatus.Result, error) { return kstatus.Compute(read(w, kind, name)) }).Should(HaveField("Status", kstatus.CurrentStatus))
		}
	})

	It("CronJob runs one task a Job, and ends as the task does", func(ctx SpecContext) {
		w, model := reports()
		deployed.Restrict(cluster, w.Namespace)
		cluster.MustKubectl("apply", "--namespace", w.Namespace, "--filename", sample("cronjob.yaml"))
		cronJob := &batchv1.CronJob{}
		Expect(w.Get("nightly-report", cronJob)).To(Succeed())
		template := cronJob.Spec.JobTemplate.Spec.Template
		deployed.ExpectAdmitted(cluster, w.Namespace, template)
		container := template.Spec.Containers[0]
		Expect(container.Env[0].ValueFrom.FieldRef.FieldPath).To(ContainSubstring(batchv1.JobNameLabel))
		env := starter(w, template.Spec.ServiceAccountName)
		pod := func(job string) *exec.Cmd {
			command := exec.CommandContext(ctx, container.Command[0], container.Command[1:]...)
			command.Env = append([]string{container.Env[0].Name + "=" + job, "PATH=" + filepath.Dir(cluster.KubectlPath)}, env...)
			return command
		}

		Expect(harness.Output(pod("nightly-report-1"))).To(ContainSubstring("Succeeded"))
		harness.Output(pod("nightly-report-1"))
		Expect(model.Count()).To(Equal(1))

		model.SetAnswer(llm.Always(llm.Fail(llm.InvalidRequest)))
		output, err := pod("nightly-report-2").Output()
		Expect(err).To(HaveOccurred())
		Expect(string(output)).To(ContainSubstring("Failed"))
	})

	It("step for Argo Workflows runs one task a workflow, and ends as the task does", func(ctx SpecContext) {
		w, model := reports()
		objects := documents(sample("argo-workflows.yaml"))
		for _, object := range objects[:len(objects)-1] {
			w.Apply(object.Raw)
		}
		workflow := objects[len(objects)-1].Get("spec")
		step := workflow.Get(`templates.#(name=="` + workflow.Get("entrypoint").Str + `")`)
		env := starter(w, workflow.Get("serviceAccountName").Str)
		const prompt = "Report on \"this\".\ncancel: true"
		run := func(uid string) harness.Task {
			command := exec.CommandContext(ctx, cluster.KubectlPath, step.Get("resource.action").Str, "--filename", "-")
			command.Env, command.Stdin = env, strings.NewReader(strings.NewReplacer(
				"{{workflow.uid}}", uid, "{{=toJson(inputs.parameters.prompt)}}", string(harness.Must(json.Marshal(prompt))),
			).Replace(step.Get("resource.manifest").Str))
			harness.Output(command)
			return w.Task("ask-" + uid)
		}
		// Argo's conditions are label selectors over the object's fields.
		met := func(condition string, phase v1alpha1.Phase) bool {
			return harness.Must(labels.Parse(step.Get("resource." + condition).Str)).Matches(labels.Set{"status.phase": string(phase)})
		}

		phase := run("1").Succeeds().Phase
		Expect([]bool{met("successCondition", phase), met("failureCondition", phase)}).To(HaveExactElements(true, false))
		run("1").Succeeds()
		Expect(model.Requests()).To(ConsistOf(HaveField("Prompt()", prompt)))
		Expect(cluster.MustKubectl("get", "agenttask/ask-1", "--namespace", w.Namespace, "-o", "jsonpath="+step.Get("outputs.parameters.0.valueFrom.jsonPath").Str)).
			To(Equal("All is well."))
		for phase, fails := range map[v1alpha1.Phase]bool{v1alpha1.PhaseFailed: true, v1alpha1.PhaseCancelled: true, v1alpha1.PhaseWaiting: false, "": false} {
			Expect([]bool{met("successCondition", phase), met("failureCondition", phase)}).To(HaveExactElements(false, fails))
		}
	})
})
