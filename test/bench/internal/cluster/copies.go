package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"time"
	"uuid"

	"k8s.io/apimachinery/pkg/util/wait"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/bench/internal/proc"
)

// These keep a transaction within etcd's limits of 128 operations and 1.5 MiB.
const (
	maxPuts             = 100
	maxTransactionBytes = 1 << 20
)

// transaction is a request to etcd's JSON gateway.
type transaction struct {
	Success []operation `json:"success"`
}

type operation struct {
	Put put `json:"requestPut"`
}

type put struct {
	Key   []byte `json:"key"`
	Value []byte `json:"value"`
}

// Copy makes copies of a finished task, each with a name and UID of its own, and waits until the API server has them.
// It writes straight to the cluster's etcd, where that takes seconds and not minutes. The journal's segments are not copied.
func (n *Namespace) Copy(ctx context.Context, name string, copies int) error {
	ours, err := proc.Now()
	if err != nil {
		return err
	}
	etcd, err := ours.Flag("--listen-client-urls", "--data-dir="+filepath.Join(n.cluster.options.Dir, "etcd"))
	if err != nil {
		return err
	}
	task, err := n.get(ctx, "agenttasks/"+name)
	if err != nil {
		return err
	}
	var batch transaction
	var copied string
	for i := range copies {
		copied = fmt.Sprintf("%s-%d", name, i)
		value := strings.NewReplacer(`"`+name+`"`, `"`+copied+`"`, task.Get("metadata.uid").Str, uuid.New().String()).Replace(task.Raw)
		key := fmt.Sprintf("/registry/%s/agenttasks/%s/%s", v1alpha1.GroupVersion.Group, n.Name, copied)
		batch.Success = append(batch.Success, operation{put{[]byte(key), []byte(value)}})
		if len(batch.Success) < min(maxPuts, maxTransactionBytes/len(value)) && i < copies-1 {
			continue
		}
		body, err := json.Marshal(batch)
		if err != nil {
			return err
		}
		if err := post(ctx, http.DefaultClient, etcd+"/v3/kv/txn", body); err != nil {
			return err
		}
		batch = transaction{}
	}
	return wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		_, err := n.get(ctx, "agenttasks/"+copied+"?resourceVersion=0") // That version asks the server's cache.
		return err == nil, nil
	})
}
