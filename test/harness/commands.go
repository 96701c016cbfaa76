package harness

import (
	"context"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Output runs a command that must succeed.
func Output(command *exec.Cmd) string {
	GinkgoHelper()
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	Expect(err).NotTo(HaveOccurred(), "%s\n%s", command, &stderr)
	return string(output)
}

// MustKubectl is the Output of kubectl, run as the administrator.
func (c *Cluster) MustKubectl(args ...string) string {
	GinkgoHelper()
	return Output(c.Kubectl(context.Background(), args...))
}
