package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/receipt"
)

// resolvedAnnotation says who last settled a Receipt by hand.
const resolvedAnnotation = "holdfast.dev/resolved"

var settledStates = []v1alpha1.ReceiptState{v1alpha1.ReceiptApplied, v1alpha1.ReceiptReleased}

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
	// The holder may come back from a backup, or be resumed, and must then see that others rely on its write.
	r.Spec.Undoable = state == v1alpha1.ReceiptApplied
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
	case err != nil:
		return err
	case task == nil:
		return p.checkLanded(ctx, r, state)
	case why == "":
		return fmt.Errorf("the task %s still holds this Receipt, and may be sending the write; see: %s",
			task.Name, p.command(task.Namespace, "describe", task.Name))
	}
	h, err := p.history(ctx, task)
	if errors.Is(err, checkpoint.ErrCorrupt) || errors.Is(err, errPruned) {
		return p.checkLanded(ctx, r, state)
	} else if err != nil {
		return err
	}
	switch proven := h.Ledger.Proves(r); {
	case proven == "" && h.Ledger.MayBeSending():
		return p.checkLanded(ctx, r, state)
	case proven != "" && proven != state:
		return fmt.Errorf("the journal of %s shows that this Receipt should be %s; see: %s",
			task.Name, proven, p.command(task.Namespace, "effects", task.Name))
	}
	return nil
}

// checkLanded refuses the word that a call did not happen for as long as it may still be on its way.
func (p *plugin) checkLanded(ctx context.Context, r *v1alpha1.Receipt, state v1alpha1.ReceiptState) error {
	if happened := (state == v1alpha1.ReceiptApplied) == (r.Spec.State == v1alpha1.ReceiptClaimed); happened {
		return nil
	}
	now := p.clock.Now()
	settles, started := effect.Abandon(r, now, 0)
	if !now.Before(settles) {
		return nil
	}
	if started {
		if err := receipt.NewStore(p.client, p.clock).Put(ctx, r); err != nil {
			return err
		}
	}
	return fmt.Errorf("the holder's last call may still reach the server; look there again in %s, and then repeat this command",
		settles.Sub(now).Truncate(time.Second)+time.Second)
}

// serverTTL is how long the server of a Tool remembers a key. A Tool that is gone gets the default.
func (c *cluster) serverTTL(ctx context.Context, name string) (time.Duration, error) {
	var tool v1alpha1.Tool
	err := client.IgnoreNotFound(c.get(ctx, name, &tool))
	return ptr.Deref(tool.Spec.Idempotency, v1alpha1.Idempotency{}).ServerTTL.Or(v1alpha1.DefaultServerTTL), err
}
