package secret_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/outbound"
	"holdfast.dev/holdfast/internal/secret"
	"holdfast.dev/holdfast/test/controlplane"
)

var (
	plane    *controlplane.ControlPlane
	operator *controlplane.User
)

var _ = BeforeSuite(func() {
	var err error
	plane, err = controlplane.Start(context.Background(), controlplane.Options{})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(plane.Stop)
	operator, err = plane.AddUser("operator")
	Expect(err).NotTo(HaveOccurred())
})

// link counts reads, and can be cut.
type link struct {
	client.Reader
	reads atomic.Int32
	cut   atomic.Bool
	// bare, if set, is a status that comes without the API server's own explanation.
	bare int
}

func (l *link) Get(ctx context.Context, key client.ObjectKey, into client.Object, opts ...client.GetOption) error {
	l.reads.Add(1)
	if l.bare != 0 {
		return apierrors.NewGenericServerResponse(l.bare, http.MethodGet, corev1.Resource("secrets"), key.Name, "", 0, true)
	}
	if l.cut.Load() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 0)
		defer cancel()
	}
	return l.Reader.Get(ctx, key, into, opts...)
}

var _ = Describe("Store", func() {
	var (
		store     *secret.Store
		reader    *link
		now       *clocktesting.FakeClock
		namespace string
		object    *corev1.Secret
		key       = outbound.SecretKey{Name: "openai", Key: "key"}
	)
	BeforeEach(func(ctx SpecContext) {
		var err error
		namespace, err = plane.NewNamespace(ctx)
		Expect(err).NotTo(HaveOccurred())
		meta := metav1.ObjectMeta{Namespace: namespace, Name: "openai", Labels: map[string]string{v1alpha1.CredentialsLabel: "true"}}
		object = &corev1.Secret{ObjectMeta: meta, StringData: map[string]string{
			"key": "\uFEFF sk-1\r\n", "blank": "\n", "long": strings.Repeat("x", secret.MaxValueBytes+1),
		}}
		for _, o := range []client.Object{
			object,
			&rbacv1.Role{ObjectMeta: meta, Rules: []rbacv1.PolicyRule{{APIGroups: []string{""}, Resources: []string{"secrets"}, Verbs: []string{"get"}}}},
			&rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: meta.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: "operator"}}},
		} {
			Expect(plane.Client.Create(ctx, o)).To(Succeed())
		}
		Eventually(operator.Client.Get, time.Minute).WithArguments(ctx, client.ObjectKeyFromObject(object), &corev1.Secret{}).Should(Succeed())
		reader, now = &link{Reader: operator.Client}, clocktesting.NewFakeClock(time.Now())
		store = secret.NewStore(reader, now)
	})

	It("reads once for many callers, and again when the value is too old", func(ctx SpecContext) {
		var wg sync.WaitGroup
		for range 50 {
			wg.Go(func() {
				defer GinkgoRecover()
				Expect(store.Value(ctx, namespace, key, time.Minute)).To(Equal("sk-1"))
			})
		}
		wg.Wait()
		Expect(reader.reads.Load()).To(BeEquivalentTo(1))

		object.StringData = map[string]string{"key": "sk-2"}
		Expect(plane.Client.Update(ctx, object)).To(Succeed())
		Expect(store.Value(ctx, namespace, key, time.Minute)).To(Equal("sk-1"))
		now.Step(time.Minute)
		Expect(store.Value(ctx, namespace, key, time.Minute)).To(Equal("sk-2"))
		Expect(store.Version(ctx, namespace, key.Name, time.Minute)).To(Equal(object.ResourceVersion))
	})

	It("names what is wrong", func(ctx SpecContext) {
		for key, why := range map[outbound.SecretKey]string{
			{Name: "gone", Key: "key"}:     `Secret "gone" does not exist`,
			{Name: "openai", Key: "typo"}:  `no key "typo"; its keys are ["blank" "key" "long"]`,
			{Name: "openai", Key: "blank"}: `key "blank" of Secret "openai" is empty`,
			{Name: "openai", Key: "long"}:  "longer than the limit",
		} {
			Expect(store.Value(ctx, namespace, key, time.Minute)).Error().To(MatchError(ContainSubstring(why)))
		}
		Expect(store.Value(ctx, "default", key, time.Minute)).Error().To(MatchError(ContainSubstring("may not read")))
	})

	It("stops serving a Secret that loses its label or is deleted", func(ctx SpecContext) {
		Expect(store.Value(ctx, namespace, key, 0)).To(Equal("sk-1"))
		object.Labels = nil
		Expect(plane.Client.Update(ctx, object)).To(Succeed())
		Expect(store.Value(ctx, namespace, key, 0)).Error().To(MatchError(ContainSubstring("lacks the label holdfast.dev/credentials=true")))
		Expect(plane.Client.Delete(ctx, object)).To(Succeed())
		Expect(store.Version(ctx, namespace, key.Name, 0)).To(BeEmpty())
	})

	It("takes no proxy's word that a Secret is gone or forbidden", func(ctx SpecContext) {
		Expect(store.Value(ctx, namespace, key, 0)).To(Equal("sk-1"))
		for _, reader.bare = range []int{http.StatusNotFound, http.StatusForbidden} {
			Expect(store.Value(ctx, namespace, key, 0)).To(Equal("sk-1"))
		}
	})

	It("serves the last value while the API server is unreachable", func(ctx SpecContext) {
		Expect(store.Value(ctx, namespace, key, 0)).To(Equal("sk-1"))
		reader.cut.Store(true)
		for range 2 {
			now.Step(time.Hour)
			Expect(store.Value(ctx, namespace, key, time.Second)).To(Equal("sk-1"))
		}
		Expect(store.Value(ctx, namespace, outbound.SecretKey{Name: "unread"}, 0)).Error().To(HaveField("Class", fault.ConnectionFailed))

		Expect(plane.Client.Delete(ctx, object)).To(Succeed())
		reader.cut.Store(false)
		Eventually(func() string {
			now.Step(time.Second)
			return store.Version(ctx, namespace, key.Name, time.Second)
		}, time.Minute).Should(BeEmpty())
	})
})
