package harness

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/sim/llm"
)

// World is a namespace and the servers that its Providers point to. It is cleaned up with the calling node.
type World struct {
	*Cluster
	Namespace string
}

// NewWorld makes an empty namespace.
func (c *Cluster) NewWorld() *World {
	GinkgoHelper()
	namespace, err := c.NewNamespace(context.Background())
	Expect(err).NotTo(HaveOccurred())
	// Tasks left running would call servers that are gone, or a later spec's on the same port.
	DeferCleanup(func(ctx context.Context) error {
		return errors.Join(
			c.Client.DeleteAllOf(ctx, &v1alpha1.AgentTask{}, client.InNamespace(namespace)),
			c.Client.DeleteAllOf(ctx, &v1alpha1.Provider{}, client.InNamespace(namespace)))
	})
	return &World{Cluster: c, Namespace: namespace}
}

// Apply applies YAML documents, server-side. Holdfast's kinds need no apiVersion.
func (w *World) Apply(manifests string) {
	GinkgoHelper()
	documents := utilyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(manifests)))
	for {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		object := &unstructured.Unstructured{}
		Expect(errors.Join(err, utilyaml.Unmarshal(document, &object.Object))).To(Succeed(), "%s", document)
		if object.Object == nil {
			continue
		}
		if object.SetNamespace(w.Namespace); object.GetAPIVersion() == "" {
			object.SetAPIVersion(v1alpha1.GroupVersion.String())
		}
		Expect(w.Client.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(object),
			client.FieldOwner("test"), client.ForceOwnership)).To(Succeed())
	}
}

// Put applies one of Holdfast's kinds. The spec is the inside of a YAML flow mapping, such as `prompt: Hi`, and may
// span lines that end in commas.
func (w *World) Put(kind, name, spec string, args ...any) {
	GinkgoHelper()
	if len(args) > 0 {
		spec = fmt.Sprintf(spec, args...)
	}
	w.Apply(fmt.Sprintf("{kind: %s, metadata: {name: %q}, spec: {%s}}", kind, name, strings.ReplaceAll(spec, "\t", " ")))
}

// Secret applies a labelled Secret with the value under the key "key".
func (w *World) Secret(name, value string) {
	GinkgoHelper()
	w.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %q, labels: {%s: "true"}}, stringData: {key: %q}}`,
		name, v1alpha1.CredentialsLabel, value))
}

// Serve starts a server on loopback, and returns its URL.
func (w *World) Serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	DeferCleanup(func() {
		Expect(server.Config.Close()).To(Succeed()) // Unlike server.Close, it does not wait for a held request.
	})
	return server.URL
}

// Provide serves a handler and applies a Provider for it, with any more fields of its spec. It returns the URL.
func (w *World) Provide(name string, protocol v1alpha1.Protocol, handler http.Handler, more ...string) string {
	GinkgoHelper()
	url := w.Serve(handler)
	w.Put("Provider", name, strings.Join(append([]string{fmt.Sprintf("protocol: %s, url: %q", protocol, url)}, more...), ", "))
	return url
}

// Model provides a simulated OpenAI that records its requests. The spec fails if it has to reject one as invalid.
func (w *World) Model(name string, answer llm.Func, more ...string) *llm.Provider {
	GinkgoHelper()
	provider := llm.New(llm.Config{Record: true}, answer)
	w.Provide(name, v1alpha1.ProtocolOpenAI, provider, more...)
	DeferCleanup(func() { Expect(provider.Rejections()).To(BeEmpty()) })
	return provider
}

// AwaitConfig waits until the operator has seen the namespace's configuration. Each kind has a watch of its own, so a
// task that is made sooner may be Pending at first, which costs it a claim and an Event.
func (w *World) AwaitConfig() {
	GinkgoHelper()
	for _, list := range []client.ObjectList{
		&v1alpha1.AgentList{}, &v1alpha1.FallbackChainList{}, &v1alpha1.ProviderList{}, &v1alpha1.RetryPolicyList{}, &v1alpha1.ToolList{},
	} {
		Eventually(func() error {
			Expect(w.Client.List(context.Background(), list, client.InNamespace(w.Namespace))).To(Succeed())
			return meta.EachListItem(list, func(item runtime.Object) error {
				if config, _ := item.(v1alpha1.Config); config.ConfigStatus().ObservedGeneration != config.GetGeneration() {
					return fmt.Errorf("the operator has not seen %T %s", config, config.GetName())
				}
				return nil
			})
		}).Should(Succeed())
	}
}

// Get reads an object of the namespace into the given one.
func (w *World) Get(name string, into client.Object) error {
	return w.Client.Get(context.Background(), client.ObjectKey{Namespace: w.Namespace, Name: name}, into)
}
