package install_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"

	"holdfast.dev/holdfast/test/e2e/install/deployed"
	"holdfast.dev/holdfast/test/harness"
)

var _ = Describe("The roles for users", func() {
	var w *harness.World
	BeforeEach(func() { w = cluster.NewWorld() })

	// holder binds a role, and waits for it to hold. The function tells whether it allows a verb on a resource.
	holder := func(role string) func(verb, resource string) bool {
		cluster.MustKubectl("create", "rolebinding", role, "--namespace", w.Namespace, "--clusterrole", role, "--serviceaccount", w.Namespace+":"+role)
		can := func(verb, resource string) bool {
			resource, subresource, _ := strings.Cut(resource, "/")
			return deployed.Account{Cluster: cluster, Namespace: w.Namespace, Name: role}.Can(authorizationv1.ResourceAttributes{
				Namespace: w.Namespace, Verb: verb, Group: "holdfast.dev", Resource: resource, Subresource: subresource,
			})
		}
		Eventually(can).WithArguments("get", "agenttasks").Should(BeTrue())
		return can
	}

	// expectPowers checks that a role reads every kind, and has just the given powers besides.
	expectPowers := func(role string, expected ...string) {
		can := holder(role)
		var powers []string
		for kind := range strings.FieldsSeq(cluster.MustKubectl("get", "crd", "-o", "jsonpath={.items[*].spec.names.plural}")) {
			Expect(can("list", kind)).To(BeTrue(), kind)
			for _, resource := range []string{kind, kind + "/status"} {
				if can("create", resource) || can("delete", resource) || can("deletecollection", resource) {
					powers = append(powers, resource)
				} else if can("patch", resource) || can("update", resource) {
					powers = append(powers, "change "+resource)
				}
			}
		}
		if can("decide", "agenttasks") {
			powers = append(powers, "decide")
		}
		Expect(powers).To(ConsistOf(expected), role)
	}
	editable := []string{"agents", "agenttasks", "fallbackchains", "providerhealths", "providers", "retrypolicies", "tools"}

	It("write no status or segment, and leave decisions and Receipts to one role", func() {
		expectPowers("holdfast-view")
		expectPowers("holdfast-run", "agenttasks")
		expectPowers("holdfast-edit", editable...)
		expectPowers("holdfast-decide", "change agenttasks", "change receipts", "decide")
	})

	It("are part of view, edit and admin, but for deciding", func() {
		runControllers("clusterrole-aggregation-controller")
		expectPowers("view")
		for _, role := range []string{"edit", "admin"} {
			Eventually(cluster.MustKubectl).WithArguments("get", "clusterrole", role, "-o", "jsonpath={.rules[?(@.apiGroups[0]=='holdfast.dev')].verbs}").
				Should(ContainSubstring("create"))
			expectPowers(role, editable...)
		}
	})

	It("are held to that by the admission policy", func(ctx SpecContext) {
		w.Run("task", hello)
		decide := func(role string) string {
			user := "system:serviceaccount:" + w.Namespace + ":" + role
			output, _ := cluster.Kubectl(ctx, "patch", "agenttask/task", "--namespace", w.Namespace, "--as", user, "--dry-run=server",
				"--type=merge", "--patch", `{"spec":{"decisions":[{"id":"q-1","choice":"Approve","by":"`+user+`"}]}}`).CombinedOutput()
			return string(output)
		}
		holder("holdfast-edit")
		holder("holdfast-decide")
		Eventually(decide).WithArguments("holdfast-edit").Should(ContainSubstring(`needs the RBAC verb "decide"`))
		Expect(decide("holdfast-decide")).To(ContainSubstring("patched"))
	})

	It("cannot bring other people's decisions, as a restore must", func(ctx SpecContext) {
		create := func(flags ...string) string {
			command := cluster.Kubectl(ctx, append(flags, "create", "--namespace", w.Namespace, "--dry-run=server", "--filename", "-")...)
			command.Stdin = strings.NewReader("apiVersion: holdfast.dev/v1alpha1\nkind: AgentTask\nmetadata: {name: task}\n" +
				"spec: {" + hello + ", decisions: [{id: q-1, choice: Approve, by: someone}]}")
			output, _ := command.CombinedOutput()
			return string(output)
		}
		holder("holdfast-edit")
		cluster.MustKubectl("create", "rolebinding", "both", "--namespace", w.Namespace, "--clusterrole=holdfast-decide", "--serviceaccount", w.Namespace+":holdfast-edit")
		Eventually(create).WithArguments("--as=system:serviceaccount:" + w.Namespace + ":holdfast-edit").Should(ContainSubstring("must be your own user name"))
		Expect(create()).To(ContainSubstring("created"))
	})
})
