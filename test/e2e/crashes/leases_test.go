package crashes_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/sim/llm"
)

// slowLeases times out the first creation of a Lease, and every deletion.
type slowLeases struct {
	next               http.RoundTripper
	creates, deletions *atomic.Int64
}

func (t slowLeases) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.Contains(request.URL.Path, "/leases") && ((request.Method == http.MethodPost && t.creates.Add(1) == 1) ||
		(request.Method == http.MethodDelete && t.deletions.Add(1) > 0)) {
		return nil, context.DeadlineExceeded
	}
	return t.next.RoundTrip(request)
}

var _ = It("An operator starts and stops cleanly although requests for its Lease time out", func() {
	var creates, deletions atomic.Int64
	config := cluster.Operator.Config
	plain := config.WrapTransport
	DeferCleanup(func() { config.WrapTransport = plain })
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return slowLeases{next, &creates, &deletions} })
	w := cluster.NewWorld()
	w.Model("llm", llm.Always(llm.Say("Done.")))

	stop := cluster.RunOperator()

	w.Run("task", ask).Succeeds()
	stop()
	Expect(creates.Load()).To(BeNumerically(">", 1))
	Expect(deletions.Load()).NotTo(BeZero())
})
