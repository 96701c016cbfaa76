package harness

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/gofrs/flock"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"holdfast.dev/holdfast/test/controlplane"
)

var built sync.Map

// Build builds a program under cmd/ once, and returns its path. It has the race detector if the tests do, which also
// lets it share their compiled packages.
func Build(program string) string {
	GinkgoHelper()
	build, _ := built.LoadOrStore(program, sync.OnceValue(func() string {
		dir, args := "plain", []string{"build"}
		if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
			dir, args = "race", append(args, "-race")
		}
		// One place for all suites, so that go build finds the program up to date.
		path := filepath.Join(controlplane.Root(), "bin", "test", dir, program)
		Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		lock := flock.New(path + ".lock")
		Expect(lock.Lock()).To(Succeed())
		defer func() { Expect(lock.Unlock()).To(Succeed()) }()
		command := exec.Command("go", append(args, "-o", path, "./cmd/"+program)...)
		command.Dir = controlplane.Root()
		output, err := command.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
		return path
	}))
	path, _ := build.(func() string)
	return path()
}

// Process is the built operator.
type Process struct{ *gexec.Session }

// StartProcess starts the built operator with a short Lease, and waits until it is ready. Later flags win.
// It is killed at the end of the calling node.
func (c *Cluster) StartProcess(flags ...string) Process {
	GinkgoHelper()
	return c.StartProcessWith(nil, flags...)
}

// StartProcessWith is StartProcess with more in its environment.
func (c *Cluster) StartProcessWith(env []string, flags ...string) Process {
	GinkgoHelper()
	return c.Launch(append([]string{"KUBECONFIG=" + c.Operator.Kubeconfig}, env...), append([]string{
		"--allow-loopback", "--health-probe-bind-address=0", "--lease-duration=2s",
	}, flags...))
}

// Launch is StartProcess with only the given environment and flags.
func (c *Cluster) Launch(env, flags []string) Process {
	GinkgoHelper()
	command := exec.Command(Build("holdfast-operator"), flags...)
	command.Env = append([]string{"GORACE=halt_on_error=1 atexit_sleep_ms=0"}, env...)
	session, err := gexec.Start(command, GinkgoWriter, c.log())
	Expect(err).NotTo(HaveOccurred())
	process := Process{session}
	DeferCleanup(func() {
		process.Crash()
		Expect(string(session.Err.Contents())).NotTo(ContainSubstring("DATA RACE"))
	})
	Eventually(session.Err).Should(gbytes.Say(`"msg":"Ready"`))
	return process
}

// Crash is kill -9.
func (p Process) Crash() { p.Kill().Wait(Patience) }

// Stop sends SIGTERM, and expects a clean exit.
func (p Process) Stop() {
	GinkgoHelper()
	Expect(p.Terminate().Wait(Patience)).To(gexec.Exit(0))
}

// FreeAddress is a port on loopback for a program to listen on. It is left in TIME_WAIT, so for a minute Linux gives
// it to nobody who asks for any free port.
func FreeAddress() string {
	GinkgoHelper()
	listener := Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	caller := Must(net.Dial("tcp", listener.Addr().String()))
	defer caller.Close()
	Expect(Must(listener.Accept()).Close()).To(Succeed()) // The side that closes first is the one that waits.
	return listener.Addr().String()
}
