package crashes_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	_ "gocloud.dev/blob/fileblob"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/operator"
	"holdfast.dev/holdfast/internal/runner"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("Journals in a bucket", func() {
	var dir, url string
	BeforeEach(func() {
		dir = GinkgoT().TempDir()
		url = "file://" + dir + "?metadata=skip"
	})
	inBucket := func(o *operator.Options) { o.JournalURL = url }
	objects := func(task *v1alpha1.AgentTask) []string {
		return harness.Must(filepath.Glob(filepath.Join(dir, "segments", string(task.UID), "*")))
	}

	It("stay readable through a switch either way, and are swept with their tasks", func(ctx context.Context) {
		stop := cluster.RunOperator()
		before := cluster.NewWorld().ParkWithSegments("before")
		stop()

		By("putting a new task's segments in the bucket")
		stop = cluster.RunOperator(inBucket)
		w := cluster.NewWorld()
		during := w.ParkWithSegments("during")
		Expect(during.Status().Checkpoint.Bucket).To(Equal(url))
		Expect(objects(during.Object())).NotTo(BeEmpty())
		var segments v1alpha1.JournalSegmentList
		Expect(w.Client.List(ctx, &segments, client.InNamespace(w.Namespace))).To(Succeed())
		Expect(segments.Items).To(BeEmpty())

		By("going on with an older one in the API server")
		before.Edit("suspend: false")
		Expect(before.Succeeds().Usage.Steps).To(BeEquivalentTo(4))
		kept := cluster.NewWorld().ParkWithSegments("kept")
		stop()

		By("holding a task whose bucket the operator was not given")
		stop = cluster.RunOperator()
		kept.Edit("suspend: false")
		status := kept.Reaches(v1alpha1.PhasePending)
		Expect(status.Reason).To(Equal(runner.ReasonStorageRefused))
		Expect(status.Message).To(ContainSubstring("--old-journal-url"))
		stop()

		By("reading and sweeping an old bucket")
		cluster.RunOperator(func(o *operator.Options) { o.OldJournalURLs = []string{url} })
		during.Edit("suspend: false")
		Expect(during.Succeeds().Usage.Steps).To(BeEquivalentTo(4))
		deleted := during.Object()
		Expect(w.Client.Delete(ctx, deleted)).To(Succeed())
		Eventually(objects).WithArguments(deleted).Should(BeEmpty())
		Expect(objects(kept.Object())).NotTo(BeEmpty())

		By("sweeping a task that stays because it is in Git")
		kept.Edit("suspend: false")
		kept.Succeeds()
		const expire = `{"metadata":{"labels":{"argocd.argoproj.io/instance":"app"}},"spec":{"ttlSecondsAfterFinished":0}}`
		Expect(w.Client.Patch(ctx, kept.Object(), client.RawPatch(types.MergePatchType, []byte(expire)))).To(Succeed())
		Eventually(objects).WithArguments(kept.Object()).Should(BeEmpty())
		Expect(kept.Status().Checkpoint.Pruned).To(BeTrue())
	})

	It("count no crash against a task if the operator is restarted while the bucket refuses", func() {
		obstacle := filepath.Join(dir, "segments")
		Expect(os.WriteFile(obstacle, nil, 0o600)).To(Succeed())
		stop, w := cluster.RunOperator(inBucket), cluster.NewWorld()
		w.Model("llm", llm.Always(llm.Say("Done.")))
		// Even the first entry needs a segment.
		task := w.Run("task", `prompt: %q, model: {providerRef: {name: llm}, name: sim}`, harness.Noise(1, 40_000))
		refused := task.Reaches(v1alpha1.PhaseWaiting)
		Expect(refused.Reason).To(Equal(runner.ReasonStorageRefused))

		stop()
		cluster.RunOperator(inBucket)

		task.Until(func(status v1alpha1.AgentTaskStatus) bool {
			return status.Checkpoint.Epoch == refused.Checkpoint.Epoch+1 && status.Checkpoint.Crashes == 0
		})
		Expect(os.Remove(obstacle)).To(Succeed())
		task.Succeeds()
	})

	It("fail their task if an object is missing, and hold it if the whole bucket is", func() {
		cluster.RunOperator(inBucket)
		damaged, stranded := cluster.NewWorld().ParkWithSegments("damaged"), cluster.NewWorld().ParkWithSegments("stranded")

		Expect(os.Remove(objects(damaged.Object())[0])).To(Succeed())
		damaged.Edit("suspend: false")
		damaged.Fails(runner.ReasonJournalDamaged)

		Expect(os.RemoveAll(dir)).To(Succeed())
		stranded.Edit("suspend: false")
		Expect(stranded.Reaches(v1alpha1.PhasePending).Reason).To(Equal(runner.ReasonStorageRefused))
	})
})
