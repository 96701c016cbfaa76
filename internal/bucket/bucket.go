// Package bucket keeps the sealed segments of journals in object storage.
//
// A segment is the object segments/<task UID>/<digest>. Since nothing collects garbage in a bucket, each task that has
// any also has an empty object tasks/<installation>/<namespace>/<name>/<task UID>, by which Sweep finds them.
package bucket

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/checkpoint"
)

const (
	// requestTimeout includes the SDK's own retries.
	requestTimeout = 20 * time.Second
	// maxObjectBytes is well above any segment, so that a foreign object cannot fill memory.
	maxObjectBytes = 2 << 20
)

// Bucket implements checkpoint.Segments.
type Bucket struct {
	objects *blob.Bucket
	// installation keeps clusters that share a bucket from sweeping each other's tasks.
	installation string
}

// Open opens a gocloud.dev/blob URL with the process's own credentials. A reader needs no installation.
func Open(ctx context.Context, url, installation string) (*Bucket, error) {
	objects, err := blob.OpenBucket(ctx, url)
	return &Bucket{objects: objects, installation: installation}, refused(err)
}

// refused makes a task say in its status that the bucket is the trouble.
func refused(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", checkpoint.ErrRefused, err)
}

func segmentsOf(task types.UID) string { return "segments/" + string(task) + "/" }

func (b *Bucket) markers() string { return "tasks/" + b.installation + "/" }

// Put implements checkpoint.Segments.
func (b *Bucket) Put(ctx context.Context, task *v1alpha1.AgentTask, digest string, segment v1alpha1.JournalSegmentSpec) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	options := &blob.WriterOptions{ContentType: "application/octet-stream"}
	if segment.Previous == "" {
		if err := b.objects.WriteAll(ctx, path.Join(b.markers(), task.Namespace, task.Name, string(task.UID)), nil, options); err != nil {
			return refused(err)
		}
	}
	return refused(b.objects.WriteAll(ctx, segmentsOf(task.UID)+digest, []byte(segment.Previous+"\n"+string(segment.Data)), options))
}

// Get implements checkpoint.Segments.
func (b *Bucket) Get(ctx context.Context, task *v1alpha1.AgentTask, digest string) (v1alpha1.JournalSegmentSpec, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	key := segmentsOf(task.Status.Checkpoint.TaskUID) + digest
	var object []byte
	reader, err := b.objects.NewReader(ctx, key, nil)
	if err == nil {
		object, err = io.ReadAll(io.LimitReader(reader, maxObjectBytes))
		err = errors.Join(err, reader.Close())
	}
	if gcerrors.Code(err) == gcerrors.NotFound {
		// A bucket that is missing or not mounted answers alike, and is no reason to fail its tasks. It looks empty.
		if some, _, _ := b.objects.ListPage(ctx, blob.FirstPageToken, 1, nil); len(some) > 0 {
			return v1alpha1.JournalSegmentSpec{}, fmt.Errorf("%w: the object %s is missing from the bucket", checkpoint.ErrCorrupt, key)
		}
	}
	previous, data, _ := bytes.Cut(object, []byte("\n"))
	return v1alpha1.JournalSegmentSpec{Previous: string(previous), Data: v1alpha1.Frame(data)}, refused(err)
}

func (b *Bucket) delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := b.objects.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

func (b *Bucket) each(ctx context.Context, prefix string, visit func(key string) error) error {
	for objects := b.objects.List(&blob.ListOptions{Prefix: prefix}); ; {
		onePage, cancel := context.WithTimeout(ctx, requestTimeout)
		object, err := objects.Next(onePage)
		cancel()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(object.Key)
		}
		if err != nil {
			return err
		}
	}
}

// Sweep deletes the segments of this installation's tasks that are gone.
func (b *Bucket) Sweep(ctx context.Context, gone func(ctx context.Context, task types.NamespacedName, uid types.UID) (bool, error)) error {
	return b.each(ctx, b.markers(), func(marker string) error {
		parts := strings.Split(strings.TrimPrefix(marker, b.markers()), "/")
		if len(parts) != 3 {
			return nil
		}
		uid := types.UID(parts[2])
		if isGone, err := gone(ctx, types.NamespacedName{Namespace: parts[0], Name: parts[1]}, uid); err != nil || !isGone {
			return err
		}
		if err := b.each(ctx, segmentsOf(uid), func(key string) error { return b.delete(ctx, key) }); err != nil {
			return err
		}
		return b.delete(ctx, marker)
	})
}
