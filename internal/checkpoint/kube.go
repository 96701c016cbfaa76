package checkpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// FieldManager is the name under which the operator writes.
const FieldManager = "holdfast-operator"

const (
	// RequestTimeout bounds one request to the API server.
	RequestTimeout = 15 * time.Second
	// onlyMetadata spares both sides a copy of what was just sent.
	onlyMetadata = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json"
)

// KubeTasks reads and writes tasks in the API server.
type KubeTasks struct{ kube }

// KubeSegments keeps segments as JournalSegments.
type KubeSegments struct{ kube }

type kube struct{ client rest.Interface }

// NewKube connects to an API server.
func NewKube(config *rest.Config) (KubeTasks, KubeSegments, error) {
	scheme := runtime.NewScheme()
	if err := v1alpha1.AddToScheme(scheme); err != nil {
		return KubeTasks{}, KubeSegments{}, err
	}
	config = rest.CopyConfig(config)
	config.APIPath, config.GroupVersion, config.Timeout = "/apis", &v1alpha1.GroupVersion, RequestTimeout
	config.ContentType, config.NegotiatedSerializer = runtime.ContentTypeJSON, serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	return KubeTasks{kube{client}}, KubeSegments{kube{client}}, err
}

// write sends an object with strict validation, so that an outdated CRD refuses a checkpoint instead of pruning it.
func write[T any](ctx context.Context, request *rest.Request, object *T) (resourceVersion string, err error) {
	body, err := json.Marshal(object)
	if err != nil {
		return "", err
	}
	result := request.Param("fieldValidation", metav1.FieldValidationStrict).Param("fieldManager", FieldManager).
		SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", onlyMetadata).Body(body).Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	raw, _ := result.Raw() // Its error is the one above.
	var reply struct {
		Metadata struct {
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
	}
	err = json.Unmarshal(raw, &reply)
	return reply.Metadata.ResourceVersion, err
}

func typeMeta(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: kind}
}

// Get implements Tasks.
func (k KubeTasks) Get(ctx context.Context, key types.NamespacedName) (*v1alpha1.AgentTask, error) {
	task := &v1alpha1.AgentTask{}
	err := k.client.Get().Namespace(key.Namespace).Resource("agenttasks").Name(key.Name).Do(ctx).Into(task)
	task.ManagedFields = nil
	return task, err
}

// statusOnly leaves out the spec, which the status subresource ignores and which may be large.
type statusOnly struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            *v1alpha1.AgentTaskStatus `json:"status"`
}

// UpdateStatus implements Tasks.
func (k KubeTasks) UpdateStatus(ctx context.Context, task *v1alpha1.AgentTask) (string, error) {
	request := k.client.Put().Namespace(task.Namespace).Resource("agenttasks").Name(task.Name).SubResource("status")
	return write(ctx, request, &statusOnly{
		TypeMeta:  typeMeta("AgentTask"),
		Namespace: task.Namespace, Name: task.Name, UID: task.UID, ResourceVersion: task.ResourceVersion,
		Status: &task.Status,
	})
}

// OwnedBy makes the garbage collector delete an object with the task. It does not block the task's deletion, which
// would take the permission to set finalizers.
func OwnedBy(task *v1alpha1.AgentTask) []metav1.OwnerReference {
	return []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: "AgentTask", Name: task.Name, UID: task.UID, Controller: new(true),
	}}
}

// Put implements Segments.
func (k KubeSegments) Put(ctx context.Context, task *v1alpha1.AgentTask, digest string, segment v1alpha1.JournalSegmentSpec) error {
	_, err := write(ctx, k.client.Post().Namespace(task.Namespace).Resource("journalsegments"), &v1alpha1.JournalSegment{
		TypeMeta: typeMeta("JournalSegment"),
		Name:     digest, Labels: map[string]string{v1alpha1.TaskUIDLabel: string(task.UID)}, OwnerReferences: OwnedBy(task),
		Spec: segment,
	})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// Get implements Segments. Reading by name costs the same however many tasks the namespace has, unlike a list.
func (k KubeSegments) Get(ctx context.Context, task *v1alpha1.AgentTask, digest string) (v1alpha1.JournalSegmentSpec, error) {
	var segment v1alpha1.JournalSegment
	err := k.client.Get().Namespace(task.Namespace).Resource("journalsegments").Name(digest).Do(ctx).Into(&segment)
	if Absent(err) {
		err = fmt.Errorf("%w: the JournalSegment %s is missing", ErrCorrupt, digest)
	}
	return segment.Spec, err
}

// DeleteAll deletes a task's segments.
func (k KubeSegments) DeleteAll(ctx context.Context, task *v1alpha1.AgentTask) error {
	return k.client.Delete().Namespace(task.Namespace).Resource("journalsegments").
		Param("labelSelector", v1alpha1.TaskUIDLabel+"="+string(task.UID)).Do(ctx).Error()
}
