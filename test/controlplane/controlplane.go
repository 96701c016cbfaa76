// Package controlplane runs a real kube-apiserver and etcd on loopback, with Holdfast's CRDs installed, for tests and
// for the programs under hack/. There is no controller manager: nothing collects garbage or empties a namespace.
package controlplane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	kruntime "k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"holdfast.dev/holdfast/api/v1alpha1"
)

// patience bounds each step of starting and stopping. It allows for a machine that is busy compiling.
const patience = 2 * time.Minute

// Options say how to run a control plane. The zero value suits a test.
type Options struct {
	// Fsync makes etcd flush every write, as it does in a cluster.
	Fsync bool
	// Dir keeps etcd's data and the kubeconfig. A later Start with the same Dir finds the same objects, at a new
	// address. By default they go in a temporary directory that Stop deletes.
	Dir string
}

// ControlPlane is a running API server. Its embedded User is an administrator.
type ControlPlane struct {
	*User
	// Scheme knows the built-in kinds and Holdfast's.
	Scheme *kruntime.Scheme

	env     *envtest.Environment
	scratch string
}

// Root returns the directory of the checkout that this package was built from, without -trimpath.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Start starts a control plane. The caller must Stop it: its processes outlive the caller's.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	assets, err := assetsDir(ctx)
	if err != nil {
		return nil, err
	}
	scheme := kruntime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "holdfast-controlplane-")
	if err != nil {
		return nil, err
	}
	if opts.Dir == "" {
		opts.Dir = scratch
	}
	cp := &ControlPlane{Scheme: scheme, env: environment(assets, scratch, opts), scratch: scratch}
	if err := cp.start(opts.Dir); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the control plane from %s: %w", assets, err), cp.Stop())
	}
	return cp, nil
}

func (cp *ControlPlane) start(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := cp.env.Start(); err != nil {
		return err
	}
	cp.User, err = cp.newUser(envtest.User{Name: "admin", Groups: []string{"system:masters"}}, dir)
	return err
}

func assetsDir(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, filepath.Join(Root(), "hack", "assets.sh"))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("fetching kube-apiserver, etcd and kubectl (or set KUBEBUILDER_ASSETS): %w", err)
	}
	return strings.TrimSpace(string(out)), nil
}

func environment(assets, scratch string, opts Options) *envtest.Environment {
	etcd := &envtest.Etcd{Path: filepath.Join(assets, "etcd"), DataDir: filepath.Join(opts.Dir, "etcd")}
	if opts.Fsync {
		etcd.Configure().Disable("unsafe-no-fsync")
	}
	// With a directory of its own, the server keeps its certificates when it restarts.
	server := &envtest.APIServer{Path: filepath.Join(assets, "kube-apiserver"), CertDir: scratch}
	server.Configure().
		// Start on a machine with no network.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		// As hardened clusters do, so that an owner reference which needs more than the operator's role fails here.
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		// Stop without waiting a minute for open watches.
		Set("shutdown-send-retry-after", "true")
	return &envtest.Environment{
		ControlPlane: envtest.ControlPlane{APIServer: server, Etcd: etcd, KubectlPath: filepath.Join(assets, "kubectl")},
		CRDInstallOptions: envtest.CRDInstallOptions{
			Paths:   []string{filepath.Join(Root(), "config", "crd", "bases")},
			MaxTime: patience,
		},
		ErrorIfCRDPathMissing:    true,
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
}

// Stop ends both processes and deletes everything but Options.Dir.
func (cp *ControlPlane) Stop() error {
	return errors.Join(cp.env.Stop(), os.RemoveAll(cp.scratch))
}

// StopAPIServer begins an outage of the API server.
func (cp *ControlPlane) StopAPIServer() error { return cp.env.ControlPlane.APIServer.Stop() }

// StartAPIServer ends the outage. The address, the objects and every user's credentials are as they were.
func (cp *ControlPlane) StartAPIServer() error { return cp.env.ControlPlane.APIServer.Start() }

// NewNamespace creates a namespace with a fresh name.
func (cp *ControlPlane) NewNamespace(ctx context.Context) (string, error) {
	namespace := &corev1.Namespace{GenerateName: "test-"}
	err := cp.Client.Create(ctx, namespace)
	return namespace.Name, err
}

// User is one identity's ways to reach the API server.
type User struct {
	// Config has no client-side rate limit.
	Config *rest.Config
	// Client reads live, with no cache.
	Client client.WithWatch
	// Kubeconfig is the path of a kubeconfig file.
	Kubeconfig string
	// KubectlPath is the path of kubectl.
	KubectlPath string
}

// Kubectl returns a kubectl command that runs as the user.
func (u *User) Kubectl(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, u.KubectlPath, args...)
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+u.Kubeconfig,
		// kubectl would otherwise leave a cache in the home directory for every port that it has seen.
		"KUBECACHEDIR="+filepath.Join(filepath.Dir(u.Kubeconfig), "cache"))
	return cmd
}

// AddUser returns a user with a client certificate, who may do only what RBAC grants to that name or those groups.
func (cp *ControlPlane) AddUser(name string, groups ...string) (*User, error) {
	dir, err := os.MkdirTemp(cp.scratch, "user-")
	if err != nil {
		return nil, err
	}
	return cp.newUser(envtest.User{Name: name, Groups: groups}, dir)
}

func (cp *ControlPlane) newUser(who envtest.User, dir string) (*User, error) {
	authenticated, err := cp.env.AddUser(who, &rest.Config{QPS: -1})
	if err != nil {
		return nil, err
	}
	user := &User{
		Config:      authenticated.Config(),
		Kubeconfig:  filepath.Join(dir, "kubeconfig"),
		KubectlPath: cp.env.ControlPlane.KubectlPath,
	}
	if user.Client, err = client.NewWithWatch(user.Config, client.Options{Scheme: cp.Scheme}); err != nil {
		return nil, err
	}
	kubeconfig, err := authenticated.KubeConfig()
	if err != nil {
		return nil, err
	}
	return user, os.WriteFile(user.Kubeconfig, kubeconfig, 0o600)
}
