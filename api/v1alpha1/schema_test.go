package v1alpha1_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/controlplane"
)

type schema = apiextensionsv1.JSONSchemaProps

func crds() []apiextensionsv1.CustomResourceDefinition {
	GinkgoHelper()
	files, err := filepath.Glob(filepath.Join(controlplane.Root(), "config", "crd", "bases", "*.yaml"))
	Expect(err).NotTo(HaveOccurred())
	Expect(files).NotTo(BeEmpty())
	all := make([]apiextensionsv1.CustomResourceDefinition, len(files))
	for i, file := range files {
		data, err := os.ReadFile(file)
		Expect(err).NotTo(HaveOccurred())
		Expect(yaml.Unmarshal(data, &all[i])).To(Succeed())
	}
	return all
}

// specSchemas returns the schema of everything in every spec, under a path such as Tool.spec.http.method. The items of
// a list and the values of a map add [] to the path.
func specSchemas() map[string]schema {
	GinkgoHelper()
	all := map[string]schema{}
	var walk func(path string, s schema)
	walk = func(path string, s schema) {
		all[path] = s
		for name, property := range s.Properties {
			walk(path+"."+name, property)
		}
		if s.Items != nil {
			walk(path+"[]", *s.Items.Schema)
		}
		if s.AdditionalProperties != nil {
			walk(path+"[]", *s.AdditionalProperties.Schema)
		}
	}
	for _, crd := range crds() {
		walk(crd.Spec.Names.Kind+".spec", crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"])
	}
	return all
}

// eachValue visits everything in an object's spec, in a fixed order, with a function that replaces it.
func eachValue(obj *unstructured.Unstructured, visit func(path string, value any, set func(any))) {
	var walk func(path string, value any, set func(any))
	walk = func(path string, value any, set func(any)) {
		visit(path, value, set)
		switch parent := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(parent)) {
				walk(path+"."+name, parent[name], func(v any) { parent[name] = v })
			}
		case []any:
			for i := range parent {
				walk(path+"[]", parent[i], func(v any) { parent[i] = v })
			}
		}
	}
	walk(obj.GetKind()+".spec", obj.Object["spec"], func(v any) { obj.Object["spec"] = v })
}

var _ = Describe("The CRDs", func() {
	It("fit in the annotation of a client-side apply, and are all in the kustomization", func(ctx SpecContext) {
		built, err := cp.Kubectl(ctx, "kustomize", filepath.Join(controlplane.Root(), "config", "crd")).Output()
		Expect(err).NotTo(HaveOccurred())
		for _, crd := range crds() {
			Expect(len(toJSON(crd))).To(BeNumerically("<", 256<<10), crd.Name)
			Expect(crd.Spec.Names.Categories).To(ConsistOf("holdfast"), crd.Name)
			Expect(strings.Count(string(built), "name: "+crd.Name)).To(Equal(1), crd.Name)
		}
	})

	It("explain and bound every field of a spec, and default none", func() {
		for path, s := range specSchemas() {
			if !strings.HasSuffix(path, "[]") {
				Expect(s.Description).To(HavePrefix(path[strings.LastIndex(path, ".")+1:]+" "), path)
			}
			Expect(s.Default).To(BeNil(), path)
			switch {
			case s.Type == "array":
				Expect(s.MaxItems).NotTo(BeNil(), path)
			case s.AdditionalProperties != nil:
				Expect(s.MaxProperties).NotTo(BeNil(), path)
			case s.Type == "string" && s.Enum == nil && s.Format != "date-time":
				Expect(s.MaxLength).NotTo(BeNil(), path)
			}
		}
	})

	It("have an example of every field", func() {
		shown := sets.New[string]()
		for _, obj := range everyField() {
			eachValue(obj, func(path string, _ any, _ func(any)) { shown.Insert(path) })
		}
		for path := range specSchemas() {
			Expect(strings.HasSuffix(path, "[]") || shown.Has(path)).To(BeTrue(), "testdata/every-field.yaml lacks "+path)
		}
	})

	It("accept every field, and lose none on the way through the Go types", func(ctx SpecContext) {
		for _, obj := range everyField() {
			written := obj.DeepCopy().Object["spec"]
			Expect(admin.Create(ctx, obj)).To(Succeed())
			typed, err := decode(obj)
			Expect(err).NotTo(HaveOccurred())
			Expect(parse(toJSON(typed.DeepCopyObject())).Object["spec"]).To(BeComparableTo(written))
		}
	})

	It("keep a new object from looking reconciled", func(ctx SpecContext) {
		for _, obj := range everyField() {
			if obj.GetKind() == "Receipt" || obj.GetKind() == "JournalSegment" {
				continue
			}
			Expect(admin.Create(ctx, obj)).To(Succeed())
			Expect(obj.Object).To(HaveKeyWithValue("status", HaveKeyWithValue("observedGeneration", int64(-1))), obj.GetKind())
		}
	})

	It("let tasks be selected by phase", func(ctx SpecContext) {
		create(ctx, "AgentTask", task)
		waiting := create(ctx, "AgentTask", task)
		waiting.Object["status"] = map[string]any{"phase": "Waiting"}
		Expect(admin.Status().Update(ctx, waiting)).To(Succeed())

		var tasks v1alpha1.AgentTaskList
		Expect(admin.List(ctx, &tasks, client.MatchingFields{"status.phase": "Waiting"})).To(Succeed())
		Expect(tasks.Items).To(ConsistOf(HaveField("Name", waiting.GetName())))
	})
})
