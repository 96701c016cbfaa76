//go:build chaos

package chaos_test

import (
	"context"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"holdfast.dev/holdfast/test/harness"
)

const (
	replicas = 3
	lease    = 2 * time.Second
)

var everyReplica = []int{0, 1, 2}

type replica struct {
	harness.Process
	pprof string
}

// fleet is the replicas, and the proxy through which they reach the API server.
type fleet struct {
	cluster    *harness.Cluster
	kubeconfig string
	replicas   [replicas]replica
	// lossy makes the proxy drop every third reply to a write that has landed.
	lossy   atomic.Bool
	replies atomic.Int64
}

func startFleet(cluster *harness.Cluster) *fleet {
	f := &fleet{cluster: cluster, kubeconfig: filepath.Join(GinkgoT().TempDir(), "kubeconfig")}
	proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(cluster.Operator.Config.Host)))
	proxy.Transport, proxy.ErrorLog = harness.Must(rest.TransportFor(cluster.Operator.Config)), log.New(io.Discard, "", 0)
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Method != http.MethodGet && f.lossy.Load() && f.replies.Add(1)%3 == 0 {
			return io.ErrUnexpectedEOF
		}
		return nil
	}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	server := httptest.NewServer(proxy)
	DeferCleanup(server.Config.Close)
	Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}}, CurrentContext: "proxy",
	}, f.kubeconfig)).To(Succeed())
	for i := range f.replicas {
		f.start(i)
	}
	return f
}

func (f *fleet) start(i int, flags ...string) {
	harness.Build("holdfast-operator") // It may take longer than the port is kept.
	address := harness.FreeAddress()
	f.replicas[i] = replica{pprof: address, Process: f.cluster.Launch([]string{"KUBECONFIG=" + f.kubeconfig}, append(flags,
		"--allow-loopback", "--health-probe-bind-address=0", "--lease-duration="+lease.String(), "--pprof-bind-address="+address))}
}

// expectIdle looks for any goroutine that belongs to a task.
func (f *fleet) expectIdle() {
	for _, each := range f.replicas {
		Eventually(func() (string, error) {
			response, err := http.Get("http://" + each.pprof + "/debug/pprof/goroutine?debug=2")
			if err != nil {
				return "", err
			}
			defer response.Body.Close()
			stacks, err := io.ReadAll(response.Body)
			return string(stacks), err
		}).WithPolling(time.Second).Should(And(
			ContainSubstring("internal/membership"), Not(MatchRegexp(`internal/(runner|checkpoint|effect|model|tool|resilience)[./]`))))
	}
}

func (f *fleet) stop() {
	for _, each := range f.replicas {
		each.Stop()
	}
}

// disruptor does harm. Its sleeps are how long the harm lasts.
type disruptor struct {
	*fleet
	load   *load
	random *rand.Rand
	counts map[string]int
	// mortal are the replicas that may be killed or stopped, and pausable those that may be paused.
	mortal, pausable []int
}

func (d *disruptor) oneOf(choices []int) int { return choices[d.random.IntN(len(choices))] }

func (d *disruptor) kill() {
	d.counts["kill"]++
	i := d.oneOf(d.mortal)
	d.replicas[i].Crash()
	d.start(i)
	time.Sleep(time.Duration(200+d.random.IntN(1000)) * time.Millisecond)
}

func (d *disruptor) others() []func() {
	return []func(){d.pause, d.dropReplies, d.stopAPIServer, d.restartEtcd, d.recreate, d.roll}
}

// pause lasts until the others have taken the replica's tasks and let its writes settle.
func (d *disruptor) pause() {
	d.counts["pause"]++
	paused := d.replicas[d.oneOf(d.pausable)]
	paused.Signal(syscall.SIGSTOP)
	time.Sleep(lease + time.Duration(d.random.IntN(5000))*time.Millisecond)
	paused.Signal(syscall.SIGCONT)
}

func (d *disruptor) dropReplies() {
	d.counts["drop replies"]++
	d.lossy.Store(true)
	time.Sleep(lease)
	d.lossy.Store(false)
}

func (d *disruptor) stopAPIServer() {
	d.counts["stop API server"]++
	Expect(d.cluster.StopAPIServer()).To(Succeed())
	time.Sleep(lease)
	Expect(d.cluster.StartAPIServer()).To(Succeed())
}

func (d *disruptor) restartEtcd() {
	d.counts["restart etcd"]++
	Expect(d.cluster.RestartEtcd()).To(Succeed())
	d.awaitAPIServer()
}

func (d *disruptor) awaitAPIServer() {
	Eventually(func() error { _, err := d.load.active(context.Background()); return err }).Should(Succeed())
}

func (d *disruptor) recreate() {
	d.counts["recreate"]++
	Expect(d.load.recreate(context.Background())).To(Succeed())
}

func (d *disruptor) roll() {
	d.counts["SIGTERM"]++
	i := d.oneOf(d.mortal)
	d.replicas[i].Stop()
	d.start(i)
}

func (d *disruptor) awaitWrites() {
	before := d.load.books.total()
	Eventually(d.load.books.total).Should(BeNumerically(">", before+writesPerTask))
}

// restoreEtcd follows the procedure in docs/install.md, after tasks have gone on writing past the backup.
func (d *disruptor) restoreEtcd() {
	d.counts["restore etcd"]++
	backup := filepath.Join(GinkgoT().TempDir(), "etcd")
	goBack := d.load.backUp(
		func() { Expect(d.cluster.BackUpEtcd(backup)).To(Succeed()) },
		func() { Expect(d.cluster.RestoreEtcd(backup)).To(Succeed()) })
	d.awaitWrites()
	for _, each := range d.replicas {
		each.Crash()
	}
	goBack()
	for i := range d.replicas {
		d.start(i, "--restored")
	}
}
