//go:build interop

// Package interop_test runs the built operator against servers that others wrote. "make test-interop" installs them.
package interop_test

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"holdfast.dev/holdfast/test/controlplane"
	"holdfast.dev/holdfast/test/harness"
)

func TestInterop(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Servers that others wrote")
}

var cluster *harness.Cluster

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	cluster.StartProcess("--lease-duration=10s")
})

// simulatedModel is the part of a task's spec that uses World.Model("llm").
const simulatedModel = `prompt: Go., model: {providerRef: {name: llm}, name: sim}`

func installed(path string) string {
	GinkgoHelper()
	path = filepath.Join(controlplane.Root(), "bin", "interop", path)
	Expect(path).To(BeAnExistingFile(), `"make test-interop" installs it`)
	return path
}

// port is a TCP port on loopback.
type port string

func freePort() port {
	GinkgoHelper()
	return port(strings.TrimPrefix(harness.FreeAddress(), "127.0.0.1:"))
}

func (p port) address() string { return "127.0.0.1:" + string(p) }

func (p port) url() string { return "http://" + p.address() }

// serve runs a server with none of our environment until the calling node ends, and waits for its port.
func serve(p port, program string, args ...string) *gexec.Session {
	GinkgoHelper()
	command := exec.Command(program, args...)
	command.Env = []string{"PORT=" + string(p), "PATH=" + os.Getenv("PATH"), "HOME=" + GinkgoT().TempDir()}
	session := harness.Must(gexec.Start(command, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() { session.Kill().Wait(harness.Patience) })
	Eventually(func() error {
		if session.ExitCode() >= 0 {
			return StopTrying(program + " has ended")
		}
		connection, err := net.Dial("tcp", p.address())
		if err != nil {
			return err
		}
		return connection.Close()
	}).Should(Succeed())
	return session
}

func serveNode(p port, script string, args ...string) *gexec.Session {
	GinkgoHelper()
	return serve(p, "node", append([]string{"--require", "./testdata/loopback.cjs", installed("node_modules/" + script)}, args...)...)
}
