package plugin_test

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"holdfast.dev/holdfast/internal/cli"
	"holdfast.dev/holdfast/test/controlplane"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/payments"
)

func TestPlugin(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "kubectl holdfast")
}

var (
	cluster *harness.Cluster
	w       *harness.World
)

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	config := filepath.Join(controlplane.Root(), "config")
	cluster.MustKubectl("apply", "-f", filepath.Join(config, "admission", "decisions.yaml"), "-f", filepath.Join(config, "rbac", "user-roles.yaml"))
	cluster.RunOperator()
})

var _ = BeforeEach(func() { w = cluster.NewWorld() })

const (
	ask      = `prompt: Refund order A-1., model: {providerRef: {name: llm}, name: sim}`
	useTools = `, tools: [{toolRef: {name: get-order}}, {toolRef: {name: refund}}]`
	byOrder  = `inputSchema: {type: object, properties: {order: {type: string}, cents: {type: integer}, ref: {type: string}}, required: [order]}`

	needsApproval = `approval: Always`
	businessKey   = `settle: 10ms, idempotency: {key: args.order, ttl: 1h}`
	refundA1      = `{"cents":1200,"order":"A-1"}`

	// hostile would retitle the window, clear the screen, overwrite the line and reverse the text.
	hostile = "\x1b]0;owned\a\u009b2J\rdone\u202e退款"
)

// shop provides the tools get-order and refund, the latter with more fields.
func shop(refund string) *payments.Server {
	books := w.Payments(payments.Options{Keys: true})
	w.Put("Tool", "get-order", `providerRef: {name: payments}, http: {method: GET, path: "/orders/{order}"}, `+byOrder)
	w.Put("Tool", "refund", `providerRef: {name: payments}, http: {method: POST, path: /refunds}, `+byOrder+", "+refund)
	return books
}

func refunder() llm.Func { return llm.Script(llm.Use("refund", refundA1), llm.Say("Refunded.")) }

// user has the ClusterRoles in the spec's namespace.
func user(name string, roles ...string) *controlplane.User {
	GinkgoHelper()
	added := harness.Must(cluster.AddUser(name))
	for _, role := range roles {
		w.Apply(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s-%[2]s},
 roleRef: {kind: ClusterRole, name: %[2]s}, subjects: [{kind: User, name: %[1]s}]}`, name, role))
		Eventually(func() int { return as(added, "inbox").wait() }).Should(BeZero())
	}
	return added
}

// session is one command line, under way or over.
type session struct {
	stdout, stderr *gbytes.Buffer
	interrupt      context.CancelFunc
	done           chan struct{}
	code           int
}

func launch(kubeconfig, stdin string, args ...string) *session {
	ctx, cancel := context.WithCancel(context.Background())
	s := &session{stdout: gbytes.NewBuffer(), stderr: gbytes.NewBuffer(), interrupt: cancel, done: make(chan struct{})}
	args = append(args, "--kubeconfig", kubeconfig, "-n", w.Namespace)
	go func() {
		defer close(s.done)
		defer GinkgoRecover()
		s.code = cli.Run(ctx, args, genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: s.stdout, ErrOut: s.stderr})
	}()
	DeferCleanup(func() { cancel(); <-s.done })
	return s
}

func as(who *controlplane.User, args ...string) *session { return launch(who.Kubeconfig, "", args...) }
func holdfast(args ...string) *session                   { return as(cluster.User, args...) }

func (s *session) wait() int {
	GinkgoHelper()
	Eventually(s.done).Should(BeClosed(), func() string { return string(s.stderr.Contents()) })
	return s.code
}

// succeeds returns stdout.
func (s *session) succeeds() string {
	GinkgoHelper()
	Expect(s.wait()).To(BeZero(), "%s", s.stderr.Contents())
	return string(s.stdout.Contents())
}

// fails returns stderr.
func (s *session) fails(code int) string {
	GinkgoHelper()
	Expect(s.wait()).To(Equal(code), "%s%s", s.stdout.Contents(), s.stderr.Contents())
	return string(s.stderr.Contents())
}

func decoded[T any](document string) (value T) {
	GinkgoHelper()
	Expect(json.Unmarshal([]byte(document), &value)).To(Succeed(), document)
	return value
}

// advised is the arguments of the suggested command that has the word.
func advised(task, word string) []string {
	GinkgoHelper()
	for line := range strings.Lines(holdfast("describe", task).succeeds()) {
		if rest, is := strings.CutPrefix(line, "  kubectl holdfast "); is && strings.Contains(rest, word) {
			return strings.Fields(rest)
		}
	}
	Fail("no suggested command has " + word)
	return nil
}
