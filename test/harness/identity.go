package harness

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/test/controlplane"
)

const operatorUser = "test-holdfast-operator"

// addOperator makes a user with the rules of config/rbac/role.yaml. Those for Leases hold in every namespace, so that
// a spec may keep its operators apart.
func addOperator(plane *controlplane.ControlPlane) *controlplane.User {
	GinkgoHelper()
	ctx := context.Background()
	role := &rbacv1.ClusterRole{Name: operatorUser}
	generated := Must(os.ReadFile(filepath.Join(controlplane.Root(), "config", "rbac", "role.yaml")))
	for document := range bytes.SplitSeq(generated, []byte("\n---\n")) {
		var part rbacv1.ClusterRole
		Expect(yaml.Unmarshal(document, &part)).To(Succeed())
		role.Rules = append(role.Rules, part.Rules...)
	}
	Expect(plane.Client.Create(ctx, role)).To(Succeed())
	for _, name := range []string{"system:auth-delegator", role.Name} {
		Expect(plane.Client.Create(ctx, &rbacv1.ClusterRoleBinding{
			GenerateName: operatorUser + "-",
			RoleRef:      rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
			Subjects:     []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: operatorUser}},
		})).To(Succeed())
	}
	// The group gives it a ServiceAccount's priority in the API server.
	user := Must(plane.AddUser(operatorUser, "system:serviceaccounts"))
	Eventually(func() bool {
		review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Group: v1alpha1.GroupVersion.Group, Resource: "agenttasks", Verb: "watch"},
		}}
		Expect(user.Client.Create(ctx, review)).To(Succeed())
		return review.Status.Allowed
	}).Should(BeTrue())
	return user
}

var denial = regexp.MustCompile(`holdfast-operator\\" cannot \w+ resource \\"[\w/]+\\"`)

// denials finds RBAC's refusals in operators' logs. Some, as of an Event, would fail no spec.
type denials struct {
	mu    sync.Mutex
	found []string
}

func (d *denials) Write(log []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, match := range denial.FindAll(log, -1) {
		if !slices.Contains(d.found, string(match)) {
			d.found = append(d.found, string(match))
		}
	}
	return len(log), nil
}

func (d *denials) seen() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.found)
}

// ExcuseDenials forgets the refusals so far. An API server that is starting refuses everyone until it has read its roles.
func (c *Cluster) ExcuseDenials() {
	c.denials.mu.Lock()
	defer c.denials.mu.Unlock()
	c.denials.found = nil
}
