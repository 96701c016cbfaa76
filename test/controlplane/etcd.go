package controlplane

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
)

// Plant writes a custom resource straight into etcd, as if it had always been there: with its UID and its status.
func (cp *ControlPlane) Plant(ctx context.Context, key string, object []byte) error {
	body, err := json.Marshal(map[string][]byte{"key": []byte("/registry/" + key), "value": object})
	if err != nil {
		return err
	}
	return cp.postToEtcd(ctx, "v3/kv/put", body)
}

// FillEtcd raises the alarm of an etcd that has reached its quota, under which it takes only reads and deletes.
func (cp *ControlPlane) FillEtcd(ctx context.Context) error {
	return cp.postToEtcd(ctx, "v3/maintenance/alarm", []byte(`{"action":"ACTIVATE","alarm":"NOSPACE"}`))
}

// FreeEtcd ends that alarm.
func (cp *ControlPlane) FreeEtcd(ctx context.Context) error {
	return cp.postToEtcd(ctx, "v3/maintenance/alarm", []byte(`{"action":"DEACTIVATE","alarm":"NOSPACE"}`))
}

func (cp *ControlPlane) postToEtcd(ctx context.Context, path string, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, cp.env.ControlPlane.Etcd.URL.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("etcd answered %s", response.Status)
	}
	return nil
}

// RestartEtcd stops etcd and starts it again, under a running API server.
func (cp *ControlPlane) RestartEtcd() error {
	return cp.withEtcdStopped(func(string) error { return nil })
}

// BackUpEtcd copies etcd's data to a new directory.
func (cp *ControlPlane) BackUpEtcd(to string) error {
	return cp.withEtcdStopped(func(data string) error { return os.CopyFS(to, os.DirFS(data)) })
}

// RestoreEtcd takes the cluster back to a backup. As in a real restore, the API server is down meanwhile.
func (cp *ControlPlane) RestoreEtcd(from string) error {
	if err := cp.StopAPIServer(); err != nil {
		return err
	}
	if err := cp.withEtcdStopped(func(data string) error {
		return errors.Join(os.RemoveAll(data), os.Mkdir(data, 0o700), os.CopyFS(data, os.DirFS(from)))
	}); err != nil {
		return err
	}
	return cp.StartAPIServer()
}

func (cp *ControlPlane) withEtcdStopped(change func(dataDir string) error) error {
	etcd := cp.env.ControlPlane.Etcd
	if err := etcd.Stop(); err != nil {
		return err
	}
	return errors.Join(change(etcd.DataDir), etcd.Start())
}
