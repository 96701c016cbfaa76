package spine_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Checkpoints", func() {
	var w *harness.World
	BeforeEach(func() { w = cluster.NewWorld() })

	reader := func(reads, size int, last llm.Answer) string {
		_, spec := w.LongReader(reads, size, llm.Always(last))
		return spec
	}
	segments := func(ctx context.Context) []v1alpha1.JournalSegment {
		var list v1alpha1.JournalSegmentList
		Expect(w.Client.List(ctx, &list, client.InNamespace(w.Namespace))).To(Succeed())
		return list.Items
	}

	It("has the exact request durable before a write leaves", func() {
		books, gate := w.Payments(payments.Options{Keys: true}), mishap.NewGate()
		DeferCleanup(gate.Release)
		books.Mishaps.Add(mishap.Rule{Operation: payments.CreateRefund, Before: gate.Hold})
		w.Model("llm", llm.Script(llm.Use("refund", `{ "order": "A-1" }`), llm.Say("Done.")))
		w.Put("Tool", "refund", harness.Refund+keyed)

		task := w.Run("task", ask+`, tools: [{toolRef: {name: refund}}]`)

		Eventually(gate.Arrived()).Should(BeClosed())
		sent := books.Requests(payments.CreateRefund)[0]
		Expect(task.Facts[*journal.Intended]()).To(ConsistOf(And(HaveField("Key", sent.Key), HaveField("Request.HTTP.Body", sent.Body))))
		Expect(task.Facts[*journal.Sending]()).To(HaveLen(1))
		Expect(sent.Key).To(HavePrefix("hf-" + task.Status().Checkpoint.RunID + "-1-"))
	})

	It("keeps a 5 MB transcript whole, in segments that the task owns, with a small status", func(ctx context.Context) {
		answer := strings.Repeat("<é>", 20_000)
		task := w.Run("task", reader(5, 1<<20, llm.Say(answer)))

		status := task.Succeeds()

		Expect(status.Checkpoint.Size).To(BeNumerically(">", 5<<20))
		Expect(status.OutputTruncated).To(BeTrue())
		Expect(answer).To(HavePrefix(status.Output))
		Expect(task.Facts[*journal.Finished]()[0].Output).To(Equal(answer))
		Expect(task.Facts[*journal.Returned]()[0].Body).To(Equal(harness.Noise(0, 1<<20)))
		owner := task.Object()
		for _, segment := range segments(ctx) {
			Expect(metav1.IsControlledBy(&segment, owner)).To(BeTrue())
		}
	})

	It("leaves the spec's field managers as they were", func() {
		w.Model("llm", llm.Always(llm.Say("Done.")))
		task := w.Run("task", ask)
		task.Succeeds()

		Expect(task.Object().ManagedFields).To(ContainElement(And(
			HaveField("Manager", "test"), HaveField("FieldsV1.String()", ContainSubstring("f:prompt")))))
	})

	DescribeTable("fails visibly, and calls nothing, when a segment is", func(ctx context.Context, replaced bool, says string) {
		task := w.ParkWithSegments("task")
		victim := &v1alpha1.JournalSegment{}
		Expect(w.Get(task.Status().Checkpoint.Head, victim)).To(Succeed())
		Expect(w.Client.Delete(ctx, victim)).To(Succeed())
		if replaced {
			victim.ResourceVersion, victim.Spec.Data = "", victim.Spec.Data[1:]
			Expect(w.Client.Create(ctx, victim)).To(Succeed())
		}

		task.Edit("suspend: false")

		Expect(task.Fails(runner.ReasonJournalDamaged).Message).To(And(ContainSubstring(victim.Name), ContainSubstring(says)))
	},
		Entry("missing", false, "missing"),
		Entry("altered", true, "altered"),
	)

	It("stalls on a format that it does not know, and leaves the journal as it is", func(ctx context.Context) {
		task := w.ParkWithSegments("task")
		object := task.Object()
		object.Status.Checkpoint.Format = journal.Format + 1
		Expect(w.Client.Status().Update(ctx, object)).To(Succeed())

		task.Edit("suspend: false")

		status := task.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Reason == runner.ReasonNewerFormat })
		Expect(meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled)).To(BeTrue())
		Expect(status.Checkpoint.Tail).To(Equal(object.Status.Checkpoint.Tail))
		Consistently(task.Status, "300ms").Should(Equal(status))
	})

	It("says that a quota refuses its segments, and finishes when there is room", func(ctx context.Context) {
		none := corev1.ResourceList{"count/journalsegments.holdfast.dev": resource.MustParse("0")}
		quota := &corev1.ResourceQuota{Namespace: w.Namespace, Name: "full", Spec: corev1.ResourceQuotaSpec{Hard: none}}
		Expect(w.Client.Create(ctx, quota)).To(Succeed())
		quota.Status = corev1.ResourceQuotaStatus{Hard: none, Used: none}
		Expect(w.Client.Status().Update(ctx, quota)).To(Succeed())
		Eventually(func() error {
			probe := &v1alpha1.JournalSegment{Namespace: w.Namespace, Name: "probe", Spec: v1alpha1.JournalSegmentSpec{Data: "AA=="}}
			return w.Client.Create(ctx, probe, client.DryRunAll)
		}).Should(MatchError(ContainSubstring("quota")))

		task := w.Run("task", reader(2, 40_000, llm.Say("Done.")))

		status := task.Reaches(v1alpha1.PhaseWaiting)
		Expect(status.Reason).To(Equal(runner.ReasonStorageRefused))
		Expect(status.Message).To(ContainSubstring("exceeded quota"))
		Expect(w.Client.Delete(ctx, quota)).To(Succeed())
		Expect(task.Succeeds().Usage.Steps).To(BeEquivalentTo(3))
	})
})
