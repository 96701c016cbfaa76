package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/receipt"
)

const (
	// resolvedAnnotation says who last settled a Receipt by hand.
	resolvedAnnotation = "holdfast.dev/resolved"
	parallelLookups    = 16
)

var settledStates = []v1alpha1.ReceiptState{v1alpha1.ReceiptApplied, v1alpha1.ReceiptReleased}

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
	task, err = c.store.Live(ctx, &v1alpha1.AgentTask{ObjectMeta: metav1.ObjectMeta{Namespace: r.Namespace, Name: holder.Name, UID: holder.UID}})
	switch {
	case errors.Is(err, checkpoint.ErrGone):
		return nil, fmt.Sprintf("its task %s is gone", holder.Name), nil
	case err == nil && task.Status.Phase.Finished():
		why = fmt.Sprintf("its task %s ended as %s", holder.Name, standing(task.Status))
	}
	return task, why, err
}

// settle records a person's word on an orphaned Receipt.
func (p *plugin) settle(ctx context.Context, name string, state v1alpha1.ReceiptState, result, message string) error {
	switch {
	case result != "" && state != v1alpha1.ReceiptApplied:
		return usagef("--result goes only with Applied")
	case len(result) > effect.MaxReceiptResult:
		return usagef("--result is over %d KiB; keep what the model needs", effect.MaxReceiptResult>>10)
	}
	r := &v1alpha1.Receipt{}
	if err := p.get(ctx, name, r); err != nil {
		return err
	}
	if err := p.checkOrphaned(ctx, r, state); err != nil {
		return err
	}
	serverTTL, err := p.serverTTL(ctx, r.Spec.Tool)
	if err != nil {
		return err
	}
	switch {
	case state == v1alpha1.ReceiptReleased || result != "":
		r.Spec.Result = result
	case r.Spec.Result == "":
		return usagef("Applied needs --result: the reply that later tasks get in place of the tool's")
	}
	who, err := p.whoami(ctx)
	if err != nil {
		return err
	}
	now := p.clock.Now()
	effect.Stamp(r, state, now, r.Spec.Expires.Sub(r.Spec.RecordedAt.Time), serverTTL)
	record := fmt.Sprintf("%s by %s at %s: %s", state, who, now.UTC().Format(time.RFC3339), message)
	metav1.SetMetaDataAnnotation(&r.ObjectMeta, resolvedAnnotation, strings.TrimSuffix(record, ": "))
	if err := receipt.NewStore(p.client, p.clock).Put(ctx, r); errors.Is(err, effect.ErrConflict) {
		return fmt.Errorf("%w meanwhile, and nothing was recorded; look again with: %s", err, p.command(r.Namespace, "inbox"))
	} else if err != nil {
		return err
	}
	return p.changed(r, "The key %q of %s is %s.", r.Spec.Key, r.Spec.Tool, state)
}

func (p *plugin) checkOrphaned(ctx context.Context, r *v1alpha1.Receipt, state v1alpha1.ReceiptState) error {
	if !r.Spec.State.Open() {
		return fmt.Errorf("the Receipt %s is %s, so there is nothing to settle", r.Name, r.Spec.State)
	}
	task, why, err := p.holder(ctx, r)
	switch {
	case err != nil || task == nil:
		return err
	case why == "":
		return fmt.Errorf("the task %s still holds this Receipt, and may be sending the write; see: %s",
			task.Name, p.command(task.Namespace, "describe", task.Name))
	}
	h, err := p.history(ctx, task)
	if errors.Is(err, checkpoint.ErrCorrupt) || errors.Is(err, errPruned) {
		return nil
	} else if err != nil {
		return err
	}
	if proven := h.Ledger.Proves(r); proven != "" && proven != state {
		return fmt.Errorf("the journal of %s shows that this Receipt should be %s; see: %s",
			task.Name, proven, p.command(task.Namespace, "effects", task.Name))
	}
	return nil
}

// serverTTL is how long the server of a Tool remembers a key. A Tool that is gone gets the default.
func (c *cluster) serverTTL(ctx context.Context, name string) (time.Duration, error) {
	var tool v1alpha1.Tool
	err := client.IgnoreNotFound(c.get(ctx, name, &tool))
	return ptr.Deref(tool.Spec.Idempotency, v1alpha1.Idempotency{}).ServerTTL.Or(v1alpha1.DefaultServerTTL), err
}
