package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// Namespace is where tasks run.
type Namespace struct {
	Name    string
	cluster *Cluster
	// waiting holds a Task for each unfinished task, by name.
	waiting sync.Map
	// broken ends if the watch of the tasks does.
	broken       context.Context
	stopWatching context.CancelCauseFunc
}

// Object is one of Holdfast's kinds. Its Spec is the inside of a YAML flow mapping.
type Object struct{ Kind, Name, Spec string }

// NewNamespace makes a namespace with the objects and a Secret named "key", and waits until an operator finds them ready.
func (c *Cluster) NewNamespace(ctx context.Context, objects ...Object) (*Namespace, error) {
	name, err := c.plane.NewNamespace(ctx)
	if err != nil {
		return nil, err
	}
	n := &Namespace{Name: name, cluster: c}
	if err := c.plane.Client.Create(ctx, &corev1.Secret{
		Namespace: name, Name: "key", Labels: map[string]string{v1alpha1.CredentialsLabel: "true"},
		StringData: map[string]string{"key": "sk-simulated-0123456789"},
	}); err != nil {
		return nil, err
	}
	for _, object := range objects {
		if err := n.create(ctx, object); err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.Kind, object.Name, err)
		}
	}
	n.broken, n.stopWatching = context.WithCancelCause(c.life)
	go func() { n.stopWatching(n.watch(n.broken)) }()
	return n, nil
}

func (n *Namespace) create(ctx context.Context, object Object) error {
	manifest := fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}",
		v1alpha1.GroupVersion, object.Kind, n.Name, object.Name, object.Spec)
	created := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), created); err != nil {
		return err
	}
	if err := n.cluster.plane.Client.Create(ctx, created); err != nil {
		return err
	}
	var ready gjson.Result
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		stored, err := n.get(ctx, strings.ToLower(object.Kind)+"s/"+object.Name)
		ready = stored.Get(`status.conditions.#(type=="Ready")`)
		return ready.Get("status").Str == string(metav1.ConditionTrue), err
	}); err != nil {
		return fmt.Errorf("not ready: %s: %w", ready.Get("message").Str, err)
	}
	return nil
}

// Await waits until a resource, such as "agenttasks/first", has the value at a GJSON path.
func (n *Namespace) Await(ctx context.Context, resource, path, value string) error {
	var found string
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		stored, err := n.get(ctx, resource)
		found = stored.Get(path).String()
		return found == value, err
	}); err != nil {
		return fmt.Errorf("%s of %s is %q, not %q: %w", path, resource, found, value, err)
	}
	return nil
}

// StopWatching gives up the outcomes of the namespace's tasks, and spares the API server the sending.
func (n *Namespace) StopWatching() { n.stopWatching(context.Canceled) }

// BreakerOpen reports whether any of the namespace's breakers is stored as open.
func (n *Namespace) BreakerOpen(ctx context.Context) (bool, error) {
	list, err := n.get(ctx, "providerhealths")
	return list.Get(`items.#(status.state=="Open")`).Exists(), err
}

func (n *Namespace) url(resource string) string {
	return n.cluster.url(fmt.Sprintf("/apis/%s/namespaces/%s/%s", v1alpha1.GroupVersion, n.Name, resource))
}

func (n *Namespace) get(ctx context.Context, resource string) (gjson.Result, error) {
	body, err := fetch(ctx, n.cluster.api, n.url(resource))
	return gjson.ParseBytes(body), err
}
