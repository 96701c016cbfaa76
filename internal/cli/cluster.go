package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/shallow"
)

// fieldManager does not start with "kubectl", because Flux reverts the edits of managers that do.
const fieldManager = "holdfast"

// cluster is the way to the API server.
type cluster struct {
	client    client.Client
	store     *checkpoint.Store
	namespace string
}

func (p *plugin) connect() error {
	config, err := p.kubeconfig.ToRESTConfig()
	if err == nil {
		p.namespace, _, err = p.kubeconfig.ToRawKubeConfigLoader().Namespace()
	}
	if err != nil {
		return fmt.Errorf("%w; check --kubeconfig and --context", err)
	}
	config.QPS = -1 // A long journal is hundreds of requests, one after another.
	config.Wrap(shallow.Wrap)
	config.WarningHandler = rest.NewWarningWriter(p.streams.ErrOut, rest.WarningWriterOptions{Deduplicate: true})

	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), authenticationv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		return err
	}
	direct, err := client.New(config, client.Options{Scheme: scheme, Mapper: knownKinds()})
	if err != nil {
		return err
	}
	p.client = client.WithFieldOwner(direct, fieldManager)
	p.store, err = newStore(config)
	return err
}

// knownKinds spares every command the round trips of discovery.
func knownKinds() meta.RESTMapper {
	mapper := meta.NewDefaultRESTMapper(nil)
	for _, kind := range []string{"Agent", "AgentTask", "FallbackChain", "Provider", "ProviderHealth", "Receipt", "Tool"} {
		mapper.Add(v1alpha1.GroupVersion.WithKind(kind), meta.RESTScopeNamespace)
	}
	mapper.Add(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"), meta.RESTScopeRoot)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Namespace"), meta.RESTScopeRoot)
	return mapper
}

func (c *cluster) get(ctx context.Context, name string, into client.Object) error {
	return c.client.Get(ctx, client.ObjectKey{Namespace: c.namespace, Name: name}, into)
}

// task reads a task by its name, or as "kubectl get -o name" prints it.
func (c *cluster) task(ctx context.Context, name string) (*v1alpha1.AgentTask, error) {
	if bare, is := nameOfKind(name, "agenttask"); is {
		name = bare
	}
	task := &v1alpha1.AgentTask{}
	return task, c.get(ctx, name, task)
}

// nameOfKind reads kind/name, where the kind may be plural and have its group.
func nameOfKind(argument, kind string) (name string, is bool) {
	given, name, found := strings.Cut(argument, "/")
	given = strings.TrimSuffix(strings.ToLower(given), "."+v1alpha1.GroupVersion.Group)
	return name, found && strings.TrimSuffix(given, "s") == kind
}

// setSpec sets one field of the spec of this very object, not of a later one with its name. A nil value removes it.
func (c *cluster) setSpec(ctx context.Context, object client.Object, field string, value any) error {
	patch, err := json.Marshal(map[string]map[string]any{"metadata": {"uid": object.GetUID()}, "spec": {field: value}})
	if err != nil {
		return err
	}
	return c.client.Patch(ctx, object, client.RawPatch(types.MergePatchType, patch))
}

// whoami is the caller's name as admission policies see it.
func (c *cluster) whoami(ctx context.Context) (string, error) {
	review := &authenticationv1.SelfSubjectReview{}
	if err := c.client.Create(ctx, review); err != nil {
		return "", fmt.Errorf("asking the cluster who you are: %w", err)
	}
	return review.Status.UserInfo.Username, nil
}

// scope is the namespace to list, or all of them.
func (c *cluster) scope(everywhere bool) client.InNamespace {
	if everywhere {
		return ""
	}
	return client.InNamespace(c.namespace)
}

// fromCache lets the API server select from its memory, where it may otherwise decode every object in etcd. The list
// can be a moment old, so whatever acts on it reads again.
func fromCache() client.ListOption {
	return &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
}
