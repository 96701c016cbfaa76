package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
)

const parallelLookups = 16

// orphan is a Receipt whose outcome is open, and that no running task will settle.
type orphan struct {
	Namespace string                `json:"namespace"`
	Receipt   string                `json:"receipt"`
	State     v1alpha1.ReceiptState `json:"state"`
	Tool      string                `json:"tool"`
	Key       string                `json:"key"`
	Since     metav1.Time           `json:"since"`
	Why       string                `json:"why"`
}

func (c *cluster) orphans(ctx context.Context, everywhere bool) ([]orphan, error) {
	open, err := labels.Parse(fmt.Sprintf("%s in (%s,%s)", v1alpha1.ReceiptStateLabel, v1alpha1.ReceiptClaimed, v1alpha1.ReceiptUndoing))
	if err != nil {
		return nil, err
	}
	var list v1alpha1.ReceiptList
	if err := c.client.List(ctx, &list, fromCache(), c.scope(everywhere), client.MatchingLabelsSelector{Selector: open}); err != nil {
		return nil, err
	}
	orphans := make([]orphan, len(list.Items))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLookups)
	for i, r := range list.Items {
		group.Go(func() error {
			_, why, err := c.holder(ctx, &r)
			orphans[i] = orphan{r.Namespace, r.Name, r.Spec.State, r.Spec.Tool, r.Spec.Key, r.Spec.RecordedAt, why}
			return err
		})
	}
	err = group.Wait()
	return slices.DeleteFunc(orphans, func(o orphan) bool { return o.Why == "" }), err
}

// holder returns the task that holds a Receipt if it is there, and unless it is still at work why it is not.
func (c *cluster) holder(ctx context.Context, r *v1alpha1.Receipt) (task *v1alpha1.AgentTask, why string, err error) {
	holder := r.Spec.Holder
	if holder == nil {
		return nil, "it names no task", nil
	}
	task, err = c.store.Live(ctx, &v1alpha1.AgentTask{Namespace: r.Namespace, Name: holder.Name, UID: holder.UID})
	switch {
	case errors.Is(err, checkpoint.ErrGone):
		return nil, fmt.Sprintf("its task %s is gone", holder.Name), nil
	case err == nil && task.Status.Phase.Finished():
		why = fmt.Sprintf("its task %s ended as %s", holder.Name, standing(task.Status))
	}
	return task, why, err
}
