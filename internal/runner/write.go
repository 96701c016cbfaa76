package runner

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
)

func (r *run) executor() *effect.Executor {
	return &effect.Executor{
		Journal: r, Ledger: &r.state.Ledger, Desk: &r.state.Desk, Receipts: receipts{r}, Clock: r.Clock,
		Router: r.plan.Router, Task: r.state.Scope(r.identity()), UID: string(r.task.UID), Patience: r.plan.Escalation.Timeout,
	}
}

// receipts confines a write to the Receipts and tasks of its own namespace.
type receipts struct{ r *run }

func (n receipts) Get(ctx context.Context, name string) (*v1alpha1.Receipt, error) {
	return n.r.Receipts.Get(ctx, types.NamespacedName{Namespace: n.r.task.Namespace, Name: name})
}

func (n receipts) Put(ctx context.Context, receipt *v1alpha1.Receipt) error {
	receipt.Namespace = n.r.task.Namespace
	return n.r.Receipts.Put(ctx, receipt)
}

func (n receipts) Holder(ctx context.Context, holder v1alpha1.ReceiptHolder) (effect.Holder, error) {
	task, err := n.r.peer(ctx, holder.Name)
	if err != nil || task == nil || task.UID != holder.UID {
		return effect.Holder{}, err
	}
	if !task.Status.Phase.Finished() {
		return effect.Holder{Running: true}, nil
	}
	past, err := n.r.pastOf(ctx, task)
	if err != nil || past.unreadable != "" {
		return effect.Holder{}, err
	}
	return effect.Holder{Ledger: &past.Ledger}, nil
}
