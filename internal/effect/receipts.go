package effect

import (
	"context"
	"errors"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/text"
)

// MaxReceiptResult is how much of a result a Receipt keeps.
const MaxReceiptResult = 256 << 10

// ErrConflict means that a Receipt is not as it was read.
var ErrConflict = errors.New("the Receipt has changed")

// Receipts are those of the task's namespace.
type Receipts interface {
	// Get returns a copy that the caller may change, or nil if there is no such Receipt.
	Get(ctx context.Context, name string) (*v1alpha1.Receipt, error)
	// Put creates a Receipt, or replaces exactly the one that was read.
	Put(ctx context.Context, receipt *v1alpha1.Receipt) error
	// Holder looks at the task that a Receipt names.
	Holder(ctx context.Context, holder v1alpha1.ReceiptHolder) (Holder, error)
}

// Holder is a task that claimed a key. If it is not running and has no ledger, it is gone.
type Holder struct {
	Running bool
	Ledger  *Ledger
}

// Stamp moves a Receipt to a state, which lasts for ttl. The server remembers a key for serverTTL.
func Stamp(receipt *v1alpha1.Receipt, state v1alpha1.ReceiptState, now time.Time, ttl, serverTTL time.Duration) {
	if state == v1alpha1.ReceiptReleased || receipt.Spec.Round > 0 {
		// Forgetting the round would bring back a key under which the server remembers a refused or undone write.
		ttl = max(ttl, serverTTL)
	}
	delete(receipt.Annotations, abandonedAnnotation)
	delete(receipt.Annotations, landsWithinAnnotation)
	receipt.Spec.State, receipt.Spec.RecordedAt, receipt.Spec.Expires = state, metav1.NewTime(now), metav1.NewTime(now.Add(ttl))
}

func (x *Executor) put(ctx context.Context, receipt *v1alpha1.Receipt, state v1alpha1.ReceiptState, recipe *journal.Recipe) error {
	Stamp(receipt, state, x.Clock.Now(), recipe.KeyTTL, recipe.ServerTTL)
	if state == v1alpha1.ReceiptUndoing && recipe.Compensate != nil {
		recipe = recipe.Compensate.Tool
	}
	if state.Open() {
		metav1.SetMetaDataAnnotation(&receipt.ObjectMeta, landsWithinAnnotation, (recipe.Timeout + recipe.Settle).String())
	}
	return x.Receipts.Put(ctx, receipt)
}

func describe(receipt *v1alpha1.Receipt, r *Record) {
	receipt.Spec.ArgsDigest, receipt.Spec.Undoable = digestOf(r.Job), r.Recipe.Compensate != nil
	receipt.Spec.Result = r.Result()
	if len(receipt.Spec.Result) > MaxReceiptResult {
		const mark = "\n[Holdfast: the rest of this result was too long to keep]"
		receipt.Spec.Result = text.Prefix(receipt.Spec.Result, MaxReceiptResult-len(mark)) + mark
	}
}

// receiptOf returns a write's Receipt, or nil if it has expired or passed to another write.
func (x *Executor) receiptOf(ctx context.Context, r *Record) (*v1alpha1.Receipt, error) {
	if r.Claim == nil {
		return nil, nil
	}
	receipt, err := x.Receipts.Get(ctx, r.Claim.Receipt)
	if err != nil || receipt == nil || receipt.Spec.Round != r.Claim.Round || x.passedOn(receipt, r.Claim) {
		return nil, err
	}
	return receipt, nil
}

func (x *Executor) passedOn(receipt *v1alpha1.Receipt, claim *journal.Claim) bool {
	holder := receipt.Spec.Holder
	return holder == nil || !slices.Contains(append([]string{claim.Holder, x.UID}, claim.Through...), string(holder.UID))
}

// keepKey makes sure that a restored task still has a write's business key, and takes it over from the object that it
// was restored from. In the history that was lost it may have given the key up, and another task made the write.
func (x *Executor) keepKey(ctx context.Context, r *Record) (held bool, err error) {
	if r.Claim == nil || !x.Ledger.restored {
		return true, nil
	}
	receipt, err := x.receiptOf(ctx, r)
	switch {
	case err != nil:
		return false, err
	case receipt != nil && receipt.Spec.State == v1alpha1.ReceiptApplied:
		x.conclude(r, journal.Applied, journal.ByReceipt, &receipt.Spec.Result)
	case receipt == nil || receipt.Spec.State != v1alpha1.ReceiptClaimed:
		if x.unbidden(r) {
			x.giveUp(r, journal.ByReceipt)
		} else {
			x.conclude(r, journal.NotApplied, journal.ByReceipt, nil)
		}
	case x.holds(receipt):
		return true, nil
	default:
		receipt.Spec.Holder = x.holder()
		if err := x.put(ctx, receipt, v1alpha1.ReceiptClaimed, r.Recipe); !errors.Is(err, ErrConflict) {
			return err == nil, err
		}
	}
	return false, nil
}

// file brings a write's Receipt into line with its outcome.
func (x *Executor) file(ctx context.Context, r *Record) error {
	state := r.receiptState()
	if state == v1alpha1.ReceiptReleased {
		// A successor who had not heard of this would send the write, while another task sends it under the next key.
		if err := x.Journal.Barrier(); err != nil {
			return err
		}
	}
	receipt, err := x.receiptOf(ctx, r)
	if err != nil {
		return err
	}
	if receipt != nil && x.mayMove(receipt, r, state) {
		describe(receipt, r)
		if err := x.put(ctx, receipt, state, r.Recipe); errors.Is(err, ErrConflict) {
			return nil
		} else if err != nil {
			return err
		}
	}
	x.Journal.Append(&journal.Filed{Job: r.Job.ID, State: state})
	return nil
}

// mayMove keeps an owner that has lost the task without knowing it from taking back what its successor filed.
func (x *Executor) mayMove(receipt *v1alpha1.Receipt, r *Record, to v1alpha1.ReceiptState) bool {
	switch receipt.Spec.State {
	case v1alpha1.ReceiptClaimed:
		return true
	case v1alpha1.ReceiptUndoing:
		return to == v1alpha1.ReceiptReleased || r.filed == v1alpha1.ReceiptUndoing
	}
	return receipt.Spec.State == v1alpha1.ReceiptApplied && r.Undone
}
