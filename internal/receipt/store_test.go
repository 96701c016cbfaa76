package receipt_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/effect"
	"holdfast.dev/holdfast/internal/receipt"
	"holdfast.dev/holdfast/test/controlplane"
)

var plane *controlplane.ControlPlane

var _ = BeforeSuite(func() {
	var err error
	plane, err = controlplane.Start(context.Background(), controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
})

var _ = Describe("Receipts", func() {
	var (
		namespace string
		clock     *clocktesting.FakeClock
		store     *receipt.Store
		reads     int
	)
	BeforeEach(func(ctx context.Context) {
		var err error
		namespace, err = plane.NewNamespace(ctx)
		Expect(err).NotTo(HaveOccurred())
		clock, reads = clocktesting.NewFakeClock(time.Now().Truncate(time.Second)), 0
		store = receipt.NewStore(interceptor.NewClient(plane.Client, interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
				reads++
				return c.Get(ctx, key, object, options...)
			},
		}), clock)
	})
	blank := func(name string, state v1alpha1.ReceiptState) *v1alpha1.Receipt {
		return &v1alpha1.Receipt{
			Namespace: namespace, Name: name,
			Spec: v1alpha1.ReceiptSpec{State: state, RecordedAt: metav1.NewTime(clock.Now()), Expires: metav1.NewTime(clock.Now().Add(time.Hour))},
		}
	}

	It("are claimed once, and changed only as they were read", func(ctx context.Context) {
		first := blank("key", v1alpha1.ReceiptClaimed)
		Expect(store.Put(ctx, first)).To(Succeed())
		Expect(store.Put(ctx, blank("key", v1alpha1.ReceiptClaimed))).To(MatchError(effect.ErrConflict))

		stale := first.DeepCopy()
		first.Spec.State, stale.Spec.State = v1alpha1.ReceiptApplied, v1alpha1.ReceiptReleased
		Expect(store.Put(ctx, first)).To(Succeed())
		Expect(store.Put(ctx, stale)).To(MatchError(effect.ErrConflict))
	})

	It("are not taken for missing on a bare 404", func(ctx context.Context) {
		stored := blank("key", v1alpha1.ReceiptClaimed)
		Expect(store.Put(ctx, stored)).To(Succeed())
		proxy := httptest.NewServer(http.NotFoundHandler())
		DeferCleanup(proxy.Close)
		astray, err := client.New(&rest.Config{Host: proxy.URL}, client.Options{Scheme: plane.Client.Scheme(), Mapper: plane.Client.RESTMapper()})
		Expect(err).NotTo(HaveOccurred())
		lost := receipt.NewStore(astray, clock)

		Expect(lost.Get(ctx, client.ObjectKeyFromObject(stored))).Error().To(HaveOccurred())
		Expect(lost.Put(ctx, stored.DeepCopy())).To(And(HaveOccurred(), Not(MatchError(effect.ErrConflict))))

		Expect(plane.Client.Delete(ctx, stored.DeepCopy())).To(Succeed())
		Expect(store.Put(ctx, stored)).To(MatchError(effect.ErrConflict))
	})

	DescribeTable("are served from memory only if they can no longer change", func(ctx context.Context, state v1alpha1.ReceiptState, undoable bool, want int) {
		stored := blank("key", state)
		stored.Spec.Undoable = undoable
		Expect(store.Put(ctx, stored)).To(Succeed())

		for range 3 {
			Expect(store.Get(ctx, client.ObjectKeyFromObject(stored))).To(HaveField("Spec.State", state))
		}

		Expect(reads).To(Equal(want))
		Expect(store.Get(ctx, client.ObjectKey{Namespace: "default", Name: "key"})).To(BeNil())
	},
		Entry("applied for good", v1alpha1.ReceiptApplied, false, 0),
		Entry("applied, with an undo", v1alpha1.ReceiptApplied, true, 3),
		Entry("claimed", v1alpha1.ReceiptClaimed, false, 3),
	)

	It("keep no cached result that is past the limit", func(ctx context.Context) {
		for size, kept := range map[int]bool{256 << 10: true, 256<<10 + 1: false} {
			key := strconv.Itoa(size)
			Expect(store.Cache(ctx, namespace, key, strings.Repeat("x", size), time.Hour)).To(Succeed())
			_, _, found, err := store.Cached(ctx, namespace, key, time.Hour)
			Expect(found, err).To(Equal(kept))
		}
	})

	It("are swept when they expire, unless their outcome is open", func(ctx context.Context) {
		for name, state := range map[string]v1alpha1.ReceiptState{
			"applied": v1alpha1.ReceiptApplied, "released": v1alpha1.ReceiptReleased, "cached": v1alpha1.ReceiptCached,
			"claimed": v1alpha1.ReceiptClaimed, "undoing": v1alpha1.ReceiptUndoing,
		} {
			Expect(store.Put(ctx, blank(name, state))).To(Succeed())
		}
		clock.Step(time.Hour + time.Second)
		Expect(store.Put(ctx, blank("young", v1alpha1.ReceiptApplied))).To(Succeed())

		Expect(store.Sweep(ctx, namespace)).To(Succeed())

		var left v1alpha1.ReceiptList
		Expect(plane.Client.List(ctx, &left, client.InNamespace(namespace))).To(Succeed())
		Expect(left.Items).To(ConsistOf(HaveField("Name", "claimed"), HaveField("Name", "undoing"), HaveField("Name", "young")))
	})
})
