package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"holdfast.dev/holdfast/internal/journal"
)

// errStale means that a write met a newer version of a task that is still ours, and can be made again at once.
var errStale = errors.New("the task has changed")

func final(err error) bool {
	return slices.ContainsFunc(
		[]error{ErrLost, ErrGone, ErrRolledBack, ErrCorrupt, ErrRefused, journal.ErrNewer},
		func(target error) bool { return errors.Is(err, target) })
}

// Absent reports whether the API server said that an object does not exist. A bare 404, from a proxy or from a server
// that is not serving the CRD yet, proves nothing.
func Absent(err error) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err)
}

// refusal marks the errors of a quota, a full etcd, a missing permission or an outdated CRD as ErrRefused.
func refusal(err error) error {
	if err == nil || final(err) {
		return err
	}
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsRequestEntityTooLargeError(err) || strings.Contains(err.Error(), "database space exceeded") {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

// Refused reports whether an error of the API server or of a bucket is one that trying again at once cannot mend.
func Refused(err error) bool { return errors.Is(refusal(err), ErrRefused) }

func logRetry(ctx context.Context, err error, pause time.Duration) {
	if pause == firstPause && ctx.Err() == nil {
		logr.FromContextOrDiscard(ctx).Info("The API server does not answer; trying again", "error", err.Error())
	}
}

func corrupt(err error) error { return fmt.Errorf("%w: %w", ErrCorrupt, err) }
