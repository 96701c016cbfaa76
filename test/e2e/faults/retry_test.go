package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/resilience"
	"holdfast.dev/holdfast/test/harness"
	"holdfast.dev/holdfast/test/sim/llm"
	"holdfast.dev/holdfast/test/sim/mishap"
	"holdfast.dev/holdfast/test/sim/payments"
)

var _ = Describe("Retries", func() {
	It("wait as long as the provider asks, and hold its other callers too", func() {
		answer, gaps := timed(llm.Sequence(throttle(time.Second), llm.Say("Done.")))
		w.Model("brief", answer, policy("quick", quick))
		brief := w.Run("brief", ask("brief"))

		long := w.Model("long", llm.Sequence(throttle(2*time.Minute), llm.Say("Done.")))
		first := w.Run("first", ask("long"))
		status := parks(first, resilience.ReasonRateLimited)
		Expect(status.LastFault.RetryAfter.Duration).To(Equal(2 * time.Minute))
		Expect(status.WaitingUntil.Time).To(BeTemporally("~", time.Now().Add(2*time.Minute), harness.Patience))
		second := w.Run("second", ask("long"))
		parks(second, resilience.ReasonRateLimited)
		Eventually(health("long.sim")).Should(And(inState(v1alpha1.BreakerClosed), withCondition("RateLimited", metav1.ConditionTrue, "Held")))
		Expect(long.Count()).To(Equal(1))

		By("an edit of the Provider ends the wait")
		edit("long", &v1alpha1.Provider{}, `headers: {X-Project: another}`)
		allSucceed(first, second, brief)
		Expect(gaps()).To(ConsistOf(BeNumerically(">=", time.Second)))
	})

	It("follow the nearest policy: link, Tool, task, Provider", func() {
		attempts := func(n int) string { return policy(fmt.Sprint("of-", n), fmt.Sprintf("maxAttempts: %d, %s", n, giveUp)) }
		w.Model("llm", down, sturdy, attempts(2))
		w.Model("reader", looksUp)
		w.Payments(payments.Options{}, sturdy, attempts(2)).Mishaps.Add(mishap.Rule{Times: mishap.Always, Before: mishap.Fail(503)})
		w.Put("Tool", "get-order", getOrder+", "+attempts(6))
		w.Put("FallbackChain", "chain", `links: [{%s, %s}]`, model("llm"), attempts(5))

		for task, want := range map[harness.Task]int{
			w.Run("provider", ask("llm")):                       2,
			w.Run("task", ask("llm")+", "+attempts(4)):          4,
			w.Run("link", chained+", "+attempts(4)):             5,
			w.Run("tool", ask("reader")+reads+", "+attempts(4)): 6,
		} {
			status := task.Until(func(status v1alpha1.AgentTaskStatus) bool { return status.Phase.Finished() })
			Expect(faults(task)).To(HaveLen(want), task.Name)
			Expect(status.Usage.Retries).To(BeEquivalentTo(want-1), task.Name)
		}
	})

	It("follow the first rule that matches, before any fallback", func() {
		rules := policy("rules", giveUp+`, rules: [{faults: [ServerError], statusCodes: [502], maxAttempts: 5}, {faults: [ServerError], action: Fail}]`)
		w.Model("proxy", llm.Always(llm.Fail(llm.HTML)), sturdy)
		w.Model("broken", llm.Always(llm.Fail(llm.ServerError)))
		backup := w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}]`, model("backup"))
		retried := w.Run("retried", ask("proxy")+`, fallbackChainRef: {name: chain}, `+rules)
		failed := w.Run("failed", ask("broken")+`, fallbackChainRef: {name: chain}, `+rules)

		Expect(retried.Succeeds().ServedBy).To(Equal("backup/sim"))
		Expect(faults(retried)).To(HaveLen(5))
		failed.Fails("ServerError")
		Expect(faults(failed)).To(HaveLen(1))
		Expect(backup.Count()).To(Equal(1))
	})

	It("take up an edit of the policy in the middle of a wait", func() {
		w.Model("llm", llm.Sequence(llm.Fail(llm.Overloaded), llm.Say("Done.")), policy("slow", `maxElapsed: 2h, backoff: {initial: 1h, jitter: None}`))
		task := w.Run("task", ask("llm"))
		Expect(parks(task, resilience.ReasonBackoff).WaitingUntil.Time).To(BeTemporally(">", time.Now().Add(50*time.Minute)))
		policy("slow", quick)
		task.Succeeds()
	})

	It("end as whenExhausted says", func() {
		provider := w.Model("llm", down, sturdy)
		run := func(name, spec string) harness.Task {
			return w.Run(name, ask("llm")+", "+policy(name, quick+", "+spec))
		}
		waits, fails, asks := run("waits", `maxWait: 300ms`), run("fails", `whenExhausted: Fail`), run("asks", `whenExhausted: Escalate`)

		Expect(fails.Fails("Overloaded").Message).To(ContainSubstring("llm/sim"))
		Expect(fails.Facts[*journal.Deferred]()).To(BeEmpty())
		waits.Fails("Overloaded")
		Expect(waits.Facts[*journal.Deferred]()).NotTo(BeEmpty())
		question := asks.Asks(journal.Exhausted)
		Expect(question.Tried).To(ConsistOf("llm/sim: Overloaded"))
		provider.SetAnswer(up)
		asks.Decide(question, v1alpha1.Choice(journal.Continue))
		asks.Succeeds()
	})

	It("stop at the task's budget", func() {
		provider := w.Model("llm", down, sturdy, policy("many", quick+`, maxAttempts: 50`))
		status := w.Run("task", ask("llm")+`, limits: {retries: 3}`).Reaches(v1alpha1.PhaseFailed)
		Expect(status.Message).To(ContainSubstring("spec.limits.retries"))
		Expect(provider.Count()).To(Equal(4))
	})

	It("beyond the provider's budget go to a fallback, or else wait", func() {
		provider := w.Model("llm", down, sturdy, policy("many", quick+`, maxAttempts: 50`), `retryBudget: {percent: 0, minPerMinute: 2}`)
		w.Model("backup", up)
		w.Put("FallbackChain", "chain", `links: [{%s}, {%s}]`, model("llm"), model("backup"))
		Expect(w.Run("moves-on", chained).Succeeds().ServedBy).To(Equal("backup/sim"))
		Expect(provider.Count()).To(Equal(3))

		waits := w.Run("waits", ask("llm"))
		Eventually(provider.Count).Should(Equal(4))
		Consistently(provider.Count, 300*time.Millisecond).Should(Equal(4))
		provider.SetAnswer(up)
		edit("llm", &v1alpha1.Provider{}, `retryBudget: null`)
		waits.Succeeds()
	})
})

var _ = Describe("A broken reply", func() {
	It("gets a class in every protocol, and is never a success", func() {
		failures := map[llm.Failure]fault.Class{
			llm.HTML: fault.ServerError, llm.EmptyBody: fault.ServerError, llm.Reset: fault.ConnectionFailed,
			llm.Cut: fault.ConnectionFailed, llm.Unfinished: fault.ConnectionFailed, llm.MidStreamError: fault.Overloaded,
			llm.Stalled: fault.Timeout, llm.Hang: fault.Timeout,
		}
		patient := policy("patient", giveUp+`, maxAttempts: 1`)
		impatient := policy("impatient", giveUp+`, maxAttempts: 1, idleTimeout: 300ms, timeout: 1s`)
		want := map[harness.Task]fault.Class{}
		for _, protocol := range []llm.Protocol{llm.OpenAI, llm.Responses, llm.Anthropic, llm.Gemini} {
			provider := strings.ToLower(string(protocol))
			w.Provide(provider, v1alpha1.Protocol(protocol), llm.New(llm.Config{}, func(r *llm.Request) llm.Answer {
				return llm.Answer{Text: "An answer that never arrives whole.", Failure: llm.Failure(r.Prompt())}
			}), sturdy)
			for failure, class := range failures {
				retries := patient
				if class == fault.Timeout {
					retries = impatient
				}
				want[w.Run(provider+"-"+strings.ToLower(string(failure)), `prompt: %s, %s, %s`, failure, model(provider), retries)] = class
			}
		}
		for task, class := range want {
			status := task.Reaches(v1alpha1.PhaseFailed)
			Expect(status.Reason).To(BeEquivalentTo(class), "%s: %s", task.Name, status.Message)
			Expect(status.Output).To(BeEmpty())
		}
	})

	DescribeTable("with an absurd Retry-After gets a bounded wait", func(status int, retryAfter string) {
		w.Model("llm", llm.Always(llm.Answer{Response: &llm.Response{Status: status, Header: http.Header{"Retry-After": {retryAfter}}}}))
		waiting := w.Run("task", ask("llm")).Reaches(v1alpha1.PhaseWaiting)
		Expect(waiting.WaitingUntil.Time).To(BeTemporally("<", time.Now().Add(11*time.Minute)))
	},
		Entry("in seconds", http.StatusTooManyRequests, "99999999999999999999"),
		Entry("as a date", http.StatusServiceUnavailable, "Fri, 31 Dec 9999 23:59:59 GMT"),
	)
})
