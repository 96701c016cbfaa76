package plugin_test

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Decisions", func() {
	It("pass the admission policy in the name of a user who may decide, and of nobody else", func(ctx context.Context) {
		books := shop(needsApproval)
		w.Model("llm", refunder())
		task := w.Run("task", ask+useTools)
		question := task.Asks(journal.Approval)
		Eventually(func() error {
			unsigned := task.Object()
			unsigned.Spec.Decisions = []v1alpha1.Decision{{ID: question.ID, Choice: v1alpha1.ChoiceApprove}}
			return w.Client.Update(ctx, unsigned, client.DryRunAll)
		}).Should(MatchError(ContainSubstring("your own user name")), "the policy is in force")
		runner, decider := user("runner", "holdfast-run"), user("decider", "holdfast-decide")

		Eventually(func() string { return as(decider, "inbox").succeeds() }).Should(MatchRegexp(`task +%s +Approval .*\n +refund %s`, question.ID, refundA1))
		Expect(as(runner, "approve", "task").fails(1)).To(And(beOneLine(), ContainSubstring("ClusterRole holdfast-decide")))
		Expect(as(decider, "approve", "task", "-m", "checked").succeeds()).To(ContainSubstring(refundA1))

		task.Succeeds()
		Expect(books.Refunds()).To(HaveLen(1))
		Expect(task.Object().Spec.Decisions).To(ConsistOf(v1alpha1.Decision{ID: question.ID, Choice: "Approve", By: "decider", Message: "checked"}))
		Expect(as(decider, "deny", "task", question.ID).fails(1)).To(ContainSubstring("already answered with Approve by decider"))
		Eventually(func() string { return holdfast("inbox").succeeds() }).Should(HavePrefix("Nothing waits"))
	})

	It("are in the inbox even if a task holds the deepest JSON that admission accepts", func(ctx context.Context) {
		shop(needsApproval)
		w.Model("llm", refunder())
		task := w.Run("task", ask+useTools)
		question := task.Asks(journal.Approval)
		const levels = 10_000 - 4 // Under the object, its spec, the list and the decision.
		deep := &apiextensionsv1.JSON{Raw: []byte(strings.Repeat("[", levels) + strings.Repeat("]", levels))}

		task.Append(v1alpha1.Decision{ID: "stray", Choice: v1alpha1.ChoiceMarkDone, By: "admin", Result: deep})

		Eventually(task.Status).Should(HaveField("Conditions", ContainElement(HaveField("Type", v1alpha1.ConditionDecisionIgnored))))
		Expect(holdfast("inbox").succeeds()).To(ContainSubstring(question.ID))
		Expect(w.Client.Delete(ctx, task.Object())).To(Succeed())
	})

	It("list several questions instead of guessing, and check id and choice first", func() {
		books := shop(needsApproval)
		w.Model("llm", llm.Script(llm.Answer{Calls: []llm.Call{{Name: "refund", Arguments: refundA1}, {Name: "refund", Arguments: `{"order":"A-2"}`}}}, llm.Say("Done.")))
		task := w.Run("task", ask+useTools)
		open := task.Until(func(s v1alpha1.AgentTaskStatus) bool { return len(s.Escalations) == 2 }).Escalations

		Expect(holdfast("approve", "task").fails(2)).To(And(ContainSubstring("approve task "+open[0].ID), ContainSubstring("approve task "+open[1].ID)))
		Expect(holdfast("approve", "task", "q-nope").fails(1)).To(ContainSubstring("no open question"))
		Expect(holdfast("resolve", "task", open[0].ID, "Resend").fails(2)).To(ContainSubstring("choose from Approve, Deny"))
		Expect(task.Object().Spec.Decisions).To(BeEmpty())

		holdfast("deny", "task", open[0].ID).succeeds()
		holdfast("resolve", "task", "approve").succeeds()
		task.Succeeds()
		Expect(books.Refunds()).To(ConsistOf(HaveField("Order", "A-2")))
	})

	It("do not pass to the next question when someone else answers first", func() {
		books := shop(needsApproval)
		w.Model("llm", llm.Script(llm.Use("refund", refundA1), llm.Use("refund", `{"order":"A-2"}`), llm.Say("Done.")))
		task := w.Run("task", ask+useTools)
		first := task.Asks(journal.Approval)
		overtake := sync.OnceFunc(func() {
			defer GinkgoRecover()
			holdfast("deny", "task").succeeds()
			task.Until(func(s v1alpha1.AgentTaskStatus) bool {
				return len(s.Escalations) == 1 && s.Escalations[0].ID != first.ID
			})
		})
		proxy := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(cluster.Config.Host)))
		proxy.Transport = harness.Must(rest.TransportFor(cluster.Config))
		slow := w.Serve(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
			if request.Method == http.MethodPatch {
				overtake()
			}
			proxy.ServeHTTP(reply, request)
		}))

		Expect(holdfast("approve", "task", "--server", slow).fails(1)).To(ContainSubstring(first.ID + " was already answered with Deny"))
		Expect(task.Object().Spec.Decisions).To(HaveLen(1))
		Expect(books.Refunds()).To(BeEmpty())
	})

	It("mark a write as done, with its result", func() {
		books := shop(`settle: 10ms`)
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, After: mishap.Drop})
		model := w.Model("llm", refunder())
		task := w.Run("task", ask+useTools)
		task.Asks(journal.OutcomeUnknown)

		Expect(holdfast("effects", "task").succeeds()).To(MatchRegexp(`refund +Open`))
		holdfast(append(advised("task", "MarkDone"), "--result", `{"id":9007199254740993}`)...).succeeds()
		task.Succeeds()
		Expect(model.Requests()[1].Last().Text).To(ContainSubstring(`{"id":9007199254740993}`))
		Expect(books.Refunds()).To(HaveLen(1))
	})
})
