package resolve_test

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/plan"
	"holdfast.dev/holdfast/internal/resolve"
)

// apiServer has one object of every kind, which each edit takes to its next version.
type apiServer struct {
	client.Reader
	edits, reads atomic.Int64
	err          error
}

func (s *apiServer) Get(_ context.Context, _ client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	s.reads.Add(1)
	into.SetUID("uid")
	into.SetGeneration(s.edits.Load())
	into.SetResourceVersion("uid." + strconv.FormatInt(s.edits.Load(), 10))
	return s.err
}

var _ = DescribeTableSubtree("Checking a plan's source", func(kind string) {
	var (
		server   *apiServer
		clock    *clocktesting.FakeClock
		resolver *resolve.Resolver
	)
	BeforeEach(func() {
		server, clock = &apiServer{}, clocktesting.NewFakeClock(time.Unix(1000, 0))
		resolver = resolve.New(nil, server, nil, nil, nil, clock)
	})
	check := func(ctx context.Context, since time.Time) (bool, error) {
		sources := []v1alpha1.ObjectVersion{{Kind: "Tool", Name: "t"}, {Kind: kind, Name: "o", Version: "uid.0"}}
		return resolver.Current(ctx, "shop", &plan.Task{Sources: sources}, since)
	}

	It("takes no read that began before the task was seen, and makes one for all who wait", func(ctx context.Context) {
		seen := clock.Now()
		Expect(check(ctx, seen)).To(BeTrue())
		Expect(check(ctx, seen)).To(BeTrue())
		server.edits.Add(1)

		answers := make(chan bool)
		for range 20 {
			clock.Step(time.Microsecond)
			seen := clock.Now()
			go func() {
				current, err := check(ctx, seen)
				answers <- current || err != nil
			}()
			Eventually(clock.HasWaiters).WithTimeout(time.Minute).WithPolling(time.Millisecond).Should(BeTrue())
		}
		Expect(server.reads.Load()).To(BeEquivalentTo(1))
		clock.Step(20 * time.Millisecond)

		for range 20 {
			Expect(<-answers).To(BeFalse())
		}
		Expect(server.reads.Load()).To(BeEquivalentTo(2))
	})

	It("finds a deleted object out of date", func(ctx context.Context) {
		server.err = apierrors.NewNotFound(schema.GroupResource{}, "o")

		Expect(check(ctx, clock.Now())).To(BeFalse())
	})

	It("does not take a failed read for a match", func(ctx context.Context) {
		server.err = errors.New("unreachable")

		Expect(check(ctx, clock.Now())).Error().To(MatchError(`reading ` + kind + ` "o": unreachable`))
	})
}, Entry(nil, "Agent"), Entry(nil, "ConfigMap"))
