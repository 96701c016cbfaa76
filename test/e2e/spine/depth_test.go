package spine_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = It("The deepest JSON that admission accepts stops no watch", func(ctx SpecContext) {
	const levels = 10_000 - 3 // Under the object, its spec and this one.
	deep := &apiextensionsv1.JSON{Raw: []byte(`{"default":` + strings.Repeat("[", levels) + `"]\"}\\"` + strings.Repeat("]", levels) + `}`)}
	w := cluster.NewWorld()
	w.Model("llm", llm.Always(llm.Say("Hello.")))
	meta, provider := metav1.ObjectMeta{Namespace: w.Namespace, Name: "deep"}, v1alpha1.Ref{Name: "llm"}
	task := &v1alpha1.AgentTask{ObjectMeta: meta, Spec: v1alpha1.AgentTaskSpec{Prompt: "Hi.", Input: deep}}
	task.Spec.Model = &v1alpha1.Model{ProviderRef: provider, Name: "sim"}
	w.Provide("payments", v1alpha1.ProtocolHTTP, nil)

	Expect(w.Client.Create(ctx, task)).To(Succeed())
	Expect(w.Client.Create(ctx, &v1alpha1.Tool{ObjectMeta: meta, Spec: v1alpha1.ToolSpec{
		ProviderRef: v1alpha1.Ref{Name: "payments"}, HTTP: &v1alpha1.HTTPTool{Method: "GET"}, InputSchema: deep,
	}})).To(Succeed())

	pendingOn(w.Task("deep"), "input: ")
	pendingOn(w.Run("later", ask+`, tools: [{toolRef: {name: deep}}]`), "inputSchema")
})
