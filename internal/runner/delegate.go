package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/plan"
)

// ParentRunLabel marks a child with its parent's run id, which a restore keeps.
const ParentRunLabel = "holdfast.dev/parent-run"

// The annotations of a child that say what its parent has passed on.
const (
	// suspendedByParent marks a suspension that is the parent's to lift.
	suspendedByParent = "holdfast.dev/suspended-by-parent"
	// parentLimits is the parent's spec.limits. Until they change, a person's edit of the child's stands.
	parentLimits = "holdfast.dev/parent-limits"
)

// childRecheck is how long a parent waits before it looks at its child unprompted. The child's status tells its own waits.
const childRecheck = time.Hour

func (r *run) delegate(ctx context.Context, d agent.Delegate) (*journal.Waiting, error) {
	child, err := r.peer(ctx, d.Child)
	switch {
	case err != nil:
		return nil, err
	case d.UID != "" && (child == nil || child.Labels[ParentRunLabel] != r.log.RunID()):
		r.lose(ctx, d, "was deleted before it finished")
	case child == nil && d.Suspended != nil:
		return d.Suspended, nil
	case child == nil && d.Cancel:
		r.Append(d.Unborn("its parent is ending.")...)
	case child == nil:
		return nil, r.createChild(ctx, d)
	case child.Labels[ParentRunLabel] != r.log.RunID():
		r.Append(d.Unborn("another task has its name.")...)
	case d.UID == "":
		r.Append(&journal.Spawned{UID: string(child.UID)})
	case child.Status.Phase.Finished() && d.Suspended != nil:
		return d.Suspended, nil
	case child.Status.Phase.Finished():
		return nil, r.rejoin(ctx, d, child)
	default:
		return r.awaitChild(ctx, d, child)
	}
	return nil, nil
}

func (r *run) lose(ctx context.Context, d agent.Delegate, why string) {
	r.Append(d.Lost(why, r.Planner.LandsWithin(ctx, r.task.Namespace, d.Agent))...)
}

func (r *run) createChild(ctx context.Context, d agent.Delegate) error {
	// A child acts on the world, so the call that asks for it must not be lost and worded anew.
	if err := r.Barrier(); err != nil || ctx.Err() != nil {
		return err
	}
	child := &v1alpha1.AgentTask{
		Namespace: r.task.Namespace, Name: d.Child, OwnerReferences: checkpoint.OwnedBy(r.task),
		Labels:      map[string]string{ParentRunLabel: r.log.RunID()},
		Annotations: map[string]string{plan.LineageAnnotation: strings.Join(r.plan.Lineage, ",")},
		Spec:        v1alpha1.AgentTaskSpec{Prompt: d.Brief, AgentRef: &v1alpha1.Ref{Name: d.Agent}},
	}
	if writes := d.FamilyWrites(); len(writes) > 0 {
		child.Annotations[plan.FamilyWritesAnnotation] = strings.Join(writes, " ")
	}
	r.passOnLimits(ctx, d, child, r.Clock.Now().Truncate(time.Second))
	if input := r.state.Started.Input; input != nil {
		child.Spec.Input = &apiextensionsv1.JSON{Raw: input}
	}
	switch err := r.Children.Create(ctx, child); {
	case err == nil:
		r.Append(&journal.Spawned{UID: string(child.UID)})
	case apierrors.IsInvalid(err):
		r.Append(d.Unborn(err.Error())...)
	case !apierrors.IsAlreadyExists(err):
		return fmt.Errorf("creating the child task %s: %w", d.Child, err)
	}
	return nil
}

// passOnLimits gives a child what its parent has left, at first and after each edit of the parent's limits.
func (r *run) passOnLimits(ctx context.Context, d agent.Delegate, child *v1alpha1.AgentTask, created time.Time) {
	own, _ := json.Marshal(r.task.Spec.Limits) // It was decoded from JSON.
	if child.Annotations[parentLimits] == string(own) {
		return
	}
	metav1.SetMetaDataAnnotation(&child.ObjectMeta, parentLimits, string(own))
	limits := r.Planner.ChildLimits(ctx, r.task.Namespace, d.Agent, d.Limits)
	if deadline := d.Limits.Deadline; !deadline.IsZero() {
		left := max(deadline.Sub(created), time.Second)
		limits.Deadline = v1alpha1.NewDuration(min(limits.Deadline.Or(left), left))
	}
	child.Spec.Limits = limits
}

func (r *run) awaitChild(ctx context.Context, d agent.Delegate, child *v1alpha1.AgentTask) (*journal.Waiting, error) {
	steered := child.DeepCopy()
	steered.Spec.Cancel = child.Spec.Cancel || d.Cancel
	if _, ours := child.Annotations[suspendedByParent]; d.Suspended != nil && !child.Spec.Suspend {
		steered.Spec.Suspend = true
		metav1.SetMetaDataAnnotation(&steered.ObjectMeta, suspendedByParent, "true")
	} else if d.Suspended == nil && ours {
		steered.Spec.Suspend = false
		delete(steered.Annotations, suspendedByParent)
	}
	r.passOnLimits(ctx, d, steered, child.CreationTimestamp.Time)
	if !equality.Semantic.DeepEqual(steered.Spec, child.Spec) || !maps.Equal(steered.Annotations, child.Annotations) {
		if err := r.Children.Patch(ctx, steered, client.MergeFrom(child)); err != nil {
			return nil, fmt.Errorf("steering the child task %s: %w", d.Child, err)
		}
	}
	if d.Suspended != nil {
		return d.Suspended, nil
	}
	return &journal.Waiting{
		Reason: "WaitingForChild", Message: fmt.Sprintf("The task waits for its child %s.", d.Child),
		Until: r.Clock.Now().Add(childRecheck), Wake: endOf(d.Child, child),
	}, nil
}

func (r *run) rejoin(ctx context.Context, d agent.Delegate, child *v1alpha1.AgentTask) error {
	past, err := r.pastOf(ctx, child)
	if err != nil {
		return err
	}
	if past.unreadable != "" {
		r.lose(ctx, d, fmt.Sprintf("ended as %s (%s)", child.Status.Phase, child.Status.Reason))
		return nil
	}
	if past.Finished == nil {
		// It was abandoned. Each write had its barrier, so the ledger is whole all the same.
		past.Finished = &journal.Finished{Phase: v1alpha1.PhaseFailed, Reason: child.Status.Reason, Message: child.Status.Message}
	}
	heir := true
	if past.Ledger.Touched() {
		if heir, err = r.Store.Inherit(ctx, child, r.task.UID); err != nil {
			return err
		}
	}
	r.Append(d.Rejoin(past.Past, heir)...)
	r.Hasten()
	return nil
}
