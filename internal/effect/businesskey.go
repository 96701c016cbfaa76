package effect

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/compiled"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
	"holdfast.dev/holdfast/internal/toolcall"
)

const maxShownKey = 256

// pendingClaim is a Receipt as it was read, or a new one, and the round in which the job will hold it.
type pendingClaim struct {
	receipt *v1alpha1.Receipt
	round   int64
}

// keyIsFree passes a job whose business key it can claim, and replays one that another write has finished.
func (a *admission) keyIsFree(ctx context.Context) (bool, error) {
	recipe := a.Call.Recipe
	if recipe.BusinessKey == "" || a.fork {
		return true, nil
	}
	key, err := compiled.Text(recipe.BusinessKey, a.Call.Scope())
	if err == nil && key == "" {
		err = errors.New("it is empty")
	}
	if err != nil {
		return a.waive(journal.Barred, "", fmt.Sprintf("the business key of %s: %v", recipe.Name, err))
	}
	name := "key-" + toolcall.Digest(a.Task.Task.Namespace, recipe.Name, key)
	receipt, err := a.Receipts.Get(ctx, name)
	switch {
	case err != nil:
		return false, err
	case receipt == nil:
		return a.willClaim(&v1alpha1.Receipt{
			Name: name,
			Spec: v1alpha1.ReceiptSpec{Tool: recipe.Name, Key: text.Clip(key, maxShownKey)},
		}, 0)
	case receipt.Spec.State.Open():
		return a.meetHolder(ctx, receipt)
	case receipt.Spec.State == v1alpha1.ReceiptReleased:
		return a.willClaim(receipt, receipt.Spec.Round+1)
	case !a.Clock.Now().Before(receipt.Spec.Expires.Time):
		return a.willClaim(receipt, receipt.Spec.Round)
	}
	return a.replay(ctx, receipt)
}

func (a *admission) willClaim(receipt *v1alpha1.Receipt, round int64) (bool, error) {
	a.claim = &pendingClaim{receipt: receipt, round: round}
	a.key = fmt.Sprintf("hf-%s-%d", receipt.Name, round)
	return true, nil
}

func (a *admission) takeKey(ctx context.Context) (*journal.Claim, error) {
	receipt, recipe := a.claim.receipt, a.Call.Recipe
	receipt.Spec = v1alpha1.ReceiptSpec{
		Tool: receipt.Spec.Tool, Key: receipt.Spec.Key, Round: a.claim.round,
		Holder: a.holder(), ArgsDigest: digestOf(a.Job),
	}
	claim := &journal.Claim{Receipt: receipt.Name, Round: a.claim.round, Holder: a.UID}
	return claim, a.put(ctx, receipt, v1alpha1.ReceiptClaimed, recipe)
}

func (x *Executor) holder() *v1alpha1.ReceiptHolder {
	return &v1alpha1.ReceiptHolder{Name: x.Task.Task.Name, UID: types.UID(x.UID)}
}

func (a *admission) replay(ctx context.Context, receipt *v1alpha1.Receipt) (bool, error) {
	holder := "another task"
	if receipt.Spec.Holder != nil {
		holder = "the task " + receipt.Spec.Holder.Name
	}
	switch {
	case a.Call.Recipe.Repeat == journal.Run:
		return true, nil
	case receipt.Spec.ArgsDigest != digestOf(a.Job):
		return a.newOperation(fmt.Sprintf("%s used the business key %q with other arguments", holder, receipt.Spec.Key))
	case a.Job.Purpose == journal.ForUndo:
		// The Receipt may be older than the write that is to be undone, which would then still stand.
		return a.newOperation(fmt.Sprintf("%s made the same undo under the business key %q, perhaps of an earlier write", holder, receipt.Spec.Key))
	case a.insists():
		return true, nil
	}
	if receipt.Spec.Undoable && !receipt.Spec.Replayed && !a.holds(receipt) && !a.Ledger.owesUndo(receipt) {
		receipt.Spec.Replayed = true
		if err := a.Receipts.Put(ctx, receipt); err != nil {
			return false, err
		}
	}
	return a.waive(journal.AlreadyDone, receipt.Spec.Result, holder+" made the same call")
}

func (x *Executor) holds(receipt *v1alpha1.Receipt) bool {
	return receipt.Spec.Holder != nil && string(receipt.Spec.Holder.UID) == x.UID
}

// owesUndo reports whether undoing the write under a Receipt is this task's duty.
func (l *Ledger) owesUndo(receipt *v1alpha1.Receipt) bool {
	_, r := l.claimOn(receipt)
	return r != nil && !r.foreign
}
