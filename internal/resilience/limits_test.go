package resilience_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/resilience"
)

var _ = Describe("Limits", func() {
	limited := func(limits resilience.Limits, replies ...*fault.Fault) *server {
		s := newServer("a", replies...)
		s.provider.Configure(limits)
		return s
	}

	spec("admit callers in order of arrival, and skip those that have left", func(ctx context.Context) {
		s := limited(resilience.Limits{Concurrency: 1})
		var order, want []int
		for i := range 3000 {
			patience := 24 * time.Hour
			if i%3 == 2 {
				patience = time.Millisecond
			} else {
				want = append(want, i)
			}
			w := chain(s)
			w.Try = func(context.Context, resilience.Attempt) (resilience.Spent, error) {
				order = append(order, i)
				time.Sleep(time.Second)
				return resilience.Spent{}, nil
			}
			go func() {
				ctx, cancel := context.WithTimeout(ctx, patience)
				defer cancel()
				_, _ = w.Run(ctx)
			}()
			synctest.Wait()
		}
		time.Sleep(time.Hour)
		Expect(s.provider.Load()).To(Equal(resilience.Load{Concurrency: 1}))
		Expect(order).To(Equal(want))
	})

	spec("let no minute have more requests than allowed", func(ctx context.Context) {
		s := limited(resilience.Limits{RequestsPerMinute: 120})
		together(600, func(int) { once(ctx, s) })
		for i, at := range s.times[120:] {
			Expect(at - s.times[i]).To(BeNumerically(">=", time.Minute-time.Microsecond))
		}
		Expect(time.Since(s.born)).To(BeNumerically("<", 310*time.Second))
	})

	spec("charge the tokens that a call really used", func(ctx context.Context) {
		s := limited(resilience.Limits{TokensPerMinute: 6100})
		s.spent.Tokens = 1100
		w := chain(s)
		var waits []time.Duration
		w.Tokens, w.Waited = 10, func(wait time.Duration) { waits = append(waits, wait) }
		run(ctx, w)
		run(ctx, w)
		Expect(s.times).To(Equal(seconds(0, 10)))
		Expect(waits).To(HaveExactElements(time.Duration(0), 10*time.Second))
	})

	spec("tell a caller that waits long when its turn should come", func(ctx context.Context) {
		s := limited(resilience.Limits{RequestsPerMinute: 1})
		once(ctx, s)
		var told []time.Time
		w := chain(s)
		w.Queued = func(_ string, until time.Time) { told = append(told, until) }
		run(ctx, w)
		Expect(told).To(ConsistOf(BeTemporally("~", time.Now(), 2*time.Second)))
	})

	spec("hold no caller past its deadline", func(ctx context.Context) {
		s := limited(resilience.Limits{RequestsPerMinute: 1})
		once(ctx, s)
		w := chain(s)
		w.Deadline = time.Now().Add(5 * time.Second)
		Expect(run(ctx, w)).To(ended(resilience.Exhausted, fault.Timeout))
		Expect(time.Now()).To(BeTemporally("==", w.Deadline))
		Expect(s.provider.Load().Queued).To(BeZero())
	})

	spec("are divided among members, with room for one call each", func(context.Context) {
		Expect(limited(resilience.Limits{Concurrency: 10, Members: 3}).provider.Load().Concurrency).To(Equal(3))
		Expect(limited(resilience.Limits{Concurrency: 2, Members: 3}).provider.Load().Concurrency).To(Equal(1))
	})

	spec("that are lifted free the callers that wait", func(ctx context.Context) {
		s := limited(resilience.Limits{RequestsPerMinute: 1})
		time.AfterFunc(time.Second, func() { s.provider.Configure(resilience.Limits{}) })
		together(3, func(int) { once(ctx, s) })
		Expect(s.times).To(Equal(seconds(0, 1, 1)))
	})

	spec("get their place back from an attempt that panics", func(ctx context.Context) {
		s := limited(resilience.Limits{Concurrency: 1})
		s.reply = func(int) *fault.Fault { panic("poison") }
		Expect(func() { once(ctx, s) }).To(Panic())
		Expect(s.provider.Load().InFlight).To(BeZero())
	})

	spec("on cost park a walk until the next period, whatever its policy", func(ctx context.Context) {
		s := limited(resilience.Limits{Cost: resilience.CostLimit{Max: 10, Per: time.Hour}})
		s.spent.Cost, s.Policy.WhenExhausted = 3, resilience.ThenFail
		s.provider.FollowSpend(s.provider.Spend().Period, 7, 0)
		Expect(once(ctx, s)).To(servedBy(0))
		Expect(once(ctx, s)).To(parkedFor(resilience.ReasonCostLimit, time.Hour))
		Expect(finish(ctx, chain(s))).To(servedBy(0))
		Expect(s.times).To(Equal(seconds(0, 3600)))
	})
})

var _ = Describe("A RateLimited reply", func() {
	spec("holds the callers of all the provider's gates", func(ctx context.Context) {
		s, sibling := newServer("a", throttled(3*time.Second)), newServer("b")
		sibling.Gate = s.provider.Gate("b")
		once(ctx, s)
		Expect(once(ctx, sibling)).To(servedBy(0))
		Expect(sibling.times).To(Equal(seconds(3)))
	})

	spec("halves concurrency once for a whole burst, after which it creeps back", func(ctx context.Context) {
		s := newServer("a", throttled(time.Second)).takes(time.Second)
		s.provider.Configure(resilience.Limits{Concurrency: 16})
		together(16, func(int) { once(ctx, s) })
		Expect(s.provider.Load().Concurrency).To(Equal(8))
		s.script()
		s.takes(time.Second)
		together(4, func(int) { once(ctx, s) })
		Expect(s.provider.Load().Concurrency).To(Equal(10))
		together(100, func(int) { once(ctx, s) })
		Expect(s.provider.Load().Concurrency).To(Equal(16))
	})

	spec("with an absurd wait gets a bounded one", func(ctx context.Context) {
		s := newServer("a", throttled(1<<62), nil)
		Expect(run(ctx, chain(s))).To(parkedFor(resilience.ReasonRateLimited, 5*time.Minute))
		Expect(finish(ctx, chain(s))).To(servedBy(0))
	})

	DescribeTable("to every call ends all walks within maxWait, after few calls", func(wait time.Duration) {
		virtually(func(ctx context.Context) {
			s := newServer("a", throttled(wait)).takes(10 * time.Millisecond)
			verdicts := make([]resilience.Verdict, 100)
			together(len(verdicts), func(i int) { verdicts[i] = finish(ctx, chain(s)).Verdict })
			Expect(verdicts).To(HaveEach(resilience.Exhausted))
			Expect(time.Since(s.born)).To(BeNumerically("<", 13*time.Minute))
			Expect(s.calls()).To(BeNumerically("<", 1000))
		})
	}, Entry(nil, time.Duration(0)), Entry(nil, time.Second), Entry(nil, 20*time.Second), Entry(nil, time.Hour))

	spec("to every call sends a whole queue on to the fallback", func(ctx context.Context) {
		a, b := newServer("a", throttled(time.Second)).takes(10*time.Millisecond), newServer("b")
		a.provider.Configure(resilience.Limits{Concurrency: 2})
		together(500, func(int) { run(ctx, chain(a, b)) })
		Expect(b.calls()).To(Equal(500))
		Expect(slices.Max(b.times)).To(BeNumerically("<", 10*time.Second))
	})

	spec("from a provider that serves others makes nobody fail or fall back", func(ctx context.Context) {
		take := tokenBucket(2, 2).new()
		a, b := newServer("a"), newServer("b")
		a.reply = func(int) *fault.Fault {
			a.mu.Lock()
			wait := take()
			a.mu.Unlock()
			if time.Sleep(10 * time.Millisecond); wait > 0 {
				return throttled(time.Second)
			}
			return nil
		}
		var served atomic.Int64
		together(2000, func(int) {
			if result := finish(ctx, chain(a, b)); result.Verdict == resilience.Served && result.Link == 0 {
				served.Add(1)
			}
		})
		Expect(served.Load()).To(BeEquivalentTo(2000))
	})
})

func BenchmarkServedWalk(b *testing.B) {
	w := chain(newServer("a"), newServer("b"))
	w.Try = func(context.Context, resilience.Attempt) (resilience.Spent, error) { return resilience.Spent{}, nil }
	b.ReportAllocs()
	for b.Loop() {
		run(b.Context(), w)
	}
}
