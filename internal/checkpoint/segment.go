package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"k8s.io/apimachinery/pkg/types"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
)

const (
	// maxTailBytes is the most that status carries, as a frame.
	maxTailBytes = 16 << 10
	// maxCarriedBytes is the most that all writes of one tail carry together. They cost the API server in proportion to
	// their size, and this much costs about what a segment does. So a task that saves often keeps a short tail.
	maxCarriedBytes = 40 << 10
	// maxPieceBytes is the most that a segment or a tail holds, before compression.
	maxPieceBytes = 512 << 10
	// maxStoredBytes is more than a task can add past journal.MaxBytes while it ends.
	maxStoredBytes = 8 * journal.MaxBytes
)

// These options are valid, so neither constructor can fail.
var (
	encoder, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(maxPieceBytes), zstd.WithZeroFrames(true))
	decoder, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(2*maxPieceBytes))
)

// emptyTail is a tail without entries. It is always stored, so that a restore which patches one status over another
// replaces the other's tail.
var emptyTail = pack(nil)

// scratch has buffers for what lies between a piece and its frame. Tails are packed on nearly every turn.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

func pack(piece []byte) v1alpha1.Frame {
	buffer, _ := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	compressed := encoder.EncodeAll(piece, (*buffer)[:0])
	*buffer = base64.StdEncoding.AppendEncode(compressed, compressed)
	return v1alpha1.Frame((*buffer)[len(compressed):])
}

func unpack(frame v1alpha1.Frame) (piece []byte, err error) {
	buffer, _ := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	if *buffer, err = base64.StdEncoding.AppendDecode((*buffer)[:0], []byte(frame)); err != nil {
		return nil, err
	}
	return decoder.DecodeAll(*buffer, nil)
}

// digestOf covers the digest before it, so the head vouches for the whole history. The task's UID keeps two tasks
// from sharing a segment that only one of them owns.
func digestOf(task types.UID, segment v1alpha1.JournalSegmentSpec) string {
	sum := sha256.Sum256(fmt.Append(nil, task, "\n", segment.Previous, "\n", segment.Data))
	return hex.EncodeToString(sum[:20])
}

// Read returns a task's whole journal, or none of it.
func (s *Store) Read(ctx context.Context, task *v1alpha1.AgentTask) ([]journal.Entry, error) {
	return s.ReadFrom(ctx, task, 0)
}

// ReadFrom returns the entries that have come since the journal's checkpoint had the given size.
func (s *Store) ReadFrom(ctx context.Context, task *v1alpha1.AgentTask, size int64) ([]journal.Entry, error) {
	rest, err := s.read(ctx, task, size)
	if err != nil {
		return nil, err
	}
	return decode(rest)
}

func decode(whole []byte) ([]journal.Entry, error) {
	entries, err := journal.Decode(whole)
	if err != nil && !final(err) {
		err = corrupt(err)
	}
	return entries, err
}

func (s *Store) read(ctx context.Context, task *v1alpha1.AgentTask, from int64) (rest []byte, err error) {
	checkpoint := task.Status.Checkpoint
	if checkpoint == nil {
		return nil, nil
	}
	if err := Readable(checkpoint); err != nil {
		return nil, err
	}
	tail, err := unpack(checkpoint.Tail)
	if err != nil {
		return nil, fmt.Errorf("%w: status.checkpoint.tail: %w", ErrCorrupt, err)
	}
	segments, err := s.segments(ctx, checkpoint.Bucket)
	if err != nil {
		return nil, err
	}
	if checkpoint.Size < max(int64(len(tail)), from) || checkpoint.Size > maxStoredBytes {
		return nil, fmt.Errorf("%w: its checkpoint says that it has %d bytes", ErrCorrupt, checkpoint.Size)
	}
	// The chain runs from the newest piece back, so the journal is filled from its end.
	rest, start := make([]byte, checkpoint.Size-from), checkpoint.Size
	prepend := func(piece []byte) {
		start -= int64(len(piece))
		copy(rest[max(start-from, 0):], piece[max(from-start, 0):])
	}
	prepend(tail)
	digest := checkpoint.Head
	for digest != "" && start > from {
		segment, err := segments.Get(ctx, task, digest)
		if err != nil {
			return nil, err
		}
		if digestOf(checkpoint.TaskUID, segment) != digest {
			return nil, fmt.Errorf("%w: the segment %s has been altered", ErrCorrupt, digest)
		}
		piece, err := unpack(segment.Data)
		if err != nil {
			return nil, fmt.Errorf("%w: the segment %s: %w", ErrCorrupt, digest, err)
		}
		prepend(piece)
		digest = segment.Previous
	}
	if start < 0 || (start == 0) != (digest == "") {
		return nil, fmt.Errorf("%w: its pieces do not add up to the %d bytes of its checkpoint", ErrCorrupt, checkpoint.Size)
	}
	return rest, nil
}

// Readable says why a checkpoint cannot be opened, as far as that shows without reading it.
func Readable(checkpoint *v1alpha1.Checkpoint) error {
	switch {
	case checkpoint == nil:
		return nil
	case checkpoint.Format != journal.Format:
		return fmt.Errorf("%w: its format is %d, and this release reads %d", journal.ErrNewer, checkpoint.Format, journal.Format)
	case checkpoint.Pruned:
		return fmt.Errorf("%w: it was pruned when the task's TTL ran out", ErrCorrupt)
	}
	return nil
}

// seal moves the oldest bytes into segments until the rest is cheap enough for status to carry, and makes that rest the tail.
func (l *Log) seal(appended []byte) error {
	if len(appended)+len(l.backlog) == 0 {
		return nil
	}
	earlier, err := unpack(l.tail)
	if err != nil {
		return corrupt(err)
	}
	l.tail, l.backlog = emptyTail, slices.Concat(earlier, l.backlog, appended)
	for len(l.backlog) > 0 {
		piece := l.backlog[:min(len(l.backlog), maxPieceBytes)]
		segment := v1alpha1.JournalSegmentSpec{Previous: l.head, Data: pack(piece)}
		if len(piece) == len(l.backlog) && len(segment.Data) <= min(maxTailBytes, maxCarriedBytes-l.carried) {
			l.tail, l.carried = segment.Data, l.carried+len(segment.Data)
			break
		}
		digest, bucket := digestOf(l.task.UID, segment), l.bucket
		if l.head == "" {
			bucket = l.store.Bucket
		}
		if err := l.put(bucket, digest, segment); err != nil {
			return refusal(err)
		}
		l.head, l.bucket, l.backlog, l.carried = digest, bucket, l.backlog[len(piece):], 0
	}
	l.backlog = nil
	return nil
}

func (l *Log) put(bucket, digest string, segment v1alpha1.JournalSegmentSpec) error {
	if bucket != "" {
		// Slots share out the API server. A slow bucket must not keep it from other tasks.
		defer l.store.slots.lend()()
	}
	segments, err := l.store.segments(l.ctx, bucket)
	if err != nil {
		return err
	}
	return segments.Put(l.ctx, l.task, digest, segment)
}
