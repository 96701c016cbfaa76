package membership

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"holdfast.dev/holdfast/test/controlplane"
)

var (
	plane     *controlplane.ControlPlane
	namespace string
	fakeClock *clocktesting.FakeClock
)

func TestMembership(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	log.SetLogger(GinkgoLogr)
	RunSpecs(t, "Membership")
}

var _ = BeforeSuite(func(ctx context.Context) {
	var err error
	plane, err = controlplane.Start(ctx, controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
})

var _ = BeforeEach(func(ctx context.Context) {
	var err error
	namespace, err = plane.NewNamespace(ctx)
	Expect(err).NotTo(HaveOccurred())
	fakeClock = clocktesting.NewFakeClock(time.Now())
})

// process is a member whose requests can be interfered with.
type process struct {
	*Members
	// intercept, if set, sees each request first and may fail it. send passes it on.
	intercept func(request *http.Request, send func()) error
	changes   atomic.Int64
	next      http.RoundTripper
	// astray sends requests to a path that gets a bare 404, as a proxy gives.
	astray bool
	dials  atomic.Int64
}

var errUnreachable = errors.New("unreachable")

func unreachable(*http.Request, func()) error { return errUnreachable }

func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.intercept != nil {
		send := func() {
			response, err := p.next.RoundTrip(request)
			Expect(err).NotTo(HaveOccurred())
			Expect(response.Body.Close()).To(Succeed())
		}
		if err := p.intercept(request, send); err != nil {
			return nil, err
		}
	}
	if p.astray {
		request = request.Clone(request.Context())
		request.URL.Path = "/apis/nowhere.holdfast.dev/v1/leases"
	}
	return p.next.RoundTrip(request)
}

func newProcess() *process {
	GinkgoHelper()
	p, config := &process{}, rest.CopyConfig(plane.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		p.next = next
		return p
	})
	config.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		p.dials.Add(1)
		return (&net.Dialer{}).DialContext(ctx, network, address)
	}
	var err error
	p.Members, err = New(config, Options{Namespace: namespace, Clock: fakeClock})
	Expect(err).NotTo(HaveOccurred())
	p.OnChange(func() { p.changes.Add(1) })
	return p
}

func join(ctx context.Context) *process {
	GinkgoHelper()
	p := newProcess()
	Expect(p.Join(ctx)).To(Succeed())
	return p
}

// live lets seconds pass, in each of which these processes do what Run would. The others are dead or paused.
func live(ctx context.Context, seconds int, processes ...*process) {
	GinkgoHelper()
	for range seconds {
		fakeClock.Step(time.Second)
		for _, p := range processes {
			Expect(p.tick(ctx)).To(Or(Succeed(), MatchError(errUnreachable)))
		}
	}
}
