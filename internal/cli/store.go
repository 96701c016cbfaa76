package cli

import (
	"context"

	"k8s.io/client-go/rest"

	"holdfast.dev/holdfast/internal/bucket"
	"holdfast.dev/holdfast/internal/checkpoint"
)

// newStore is the one place that says where journals are kept. Only one journal may be read at a time.
func newStore(config *rest.Config) (*checkpoint.Store, error) {
	tasks, segments, err := checkpoint.NewKube(config)
	buckets := map[string]checkpoint.Segments{}
	open := func(ctx context.Context, url string) (checkpoint.Segments, error) {
		if buckets[url] == nil {
			opened, err := bucket.Open(ctx, url, "")
			if err != nil {
				return nil, err
			}
			buckets[url] = opened
		}
		return buckets[url], nil
	}
	return &checkpoint.Store{Tasks: tasks, Segments: segments, OpenBucket: open}, err
}
