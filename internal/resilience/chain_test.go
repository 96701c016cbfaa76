package resilience_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/resilience"
)

var _ = Describe("A chain", func() {
	standIn := func(context.Context, *fault.Fault) bool { return true }

	spec("admits a link only after the faults that it names", func(ctx context.Context) {
		picky := newServer("picky")
		picky.After = []fault.Class{fault.Overloaded}
		Expect(run(ctx, chain(newServer("a", failure(fault.TLSFailed)), picky, newServer("c")))).To(servedBy(2))

		open := newServer("a")
		open.trip()
		Expect(run(ctx, chain(open, picky))).To(servedBy(1))
	})

	spec("does not hurry on to a link that would not take the call", func(ctx context.Context) {
		a, b := newServer("a", throttled(8*time.Second), nil), newServer("b")
		b.trip()
		Expect(run(ctx, chain(a, b))).To(servedBy(0))
	})

	spec("passes over the links that the caller has given up on", func(ctx context.Context) {
		w := chain(newServer("a"), newServer("b"))
		w.Skip = []resilience.Skipped{{Link: "a", Fault: failure(fault.Truncated)}}
		Expect(run(ctx, w)).To(servedBy(1))
		w.Skip = append(w.Skip, resilience.Skipped{Link: "b", Fault: failure(fault.InvalidOutput)})
		Expect(run(ctx, w)).To(ended(resilience.Exhausted, fault.InvalidOutput))
	})

	spec("with no links goes straight to its stand-in", func(ctx context.Context) {
		Expect(run(ctx, resilience.Walk{StandIn: standIn}).Verdict).To(Equal(resilience.StoodIn))
		Expect(run(ctx, resilience.Walk{})).To(ended(resilience.Exhausted, fault.ModelUnavailable))
	})

	spec("leaves a backoff for the next link as soon as the breaker opens", func(ctx context.Context) {
		a, b := newServer("a", failure(fault.DNSFailed)), newServer("b")
		time.AfterFunc(time.Second, a.trip)
		Expect(run(ctx, chain(a, b))).To(servedBy(1))
		Expect(b.times).To(Equal(seconds(1)))
	})

	DescribeTable("gives up on a model that is always throttled while its provider serves another",
		func(wait time.Duration, fallbacks int, outcome OmegaMatcher, within time.Duration) {
			virtually(func(ctx context.Context) {
				starved, sibling := newServer("starved", throttled(wait)).takes(100*time.Millisecond), newServer("sibling")
				sibling.reply = func(n int) *fault.Fault {
					time.Sleep(time.Second + time.Duration(n*7919%9000)*time.Millisecond)
					return nil
				}
				sibling.Gate = starved.provider.Gate("sibling")
				links := []*server{starved, newServer("spare")}[:1+fallbacks]

				var result resilience.Result
				var took time.Duration
				together(11, func(i int) {
					if i == 0 {
						result, took = finish(ctx, chain(links...)), time.Since(starved.born)
					}
					for i > 0 && time.Since(starved.born) < 2*within {
						finish(ctx, chain(sibling))
					}
				})

				Expect(took).To(BeNumerically("<", within))
				Expect(result).To(outcome)
			})
		},
		Entry("for the next link", time.Second, 1, servedBy(1), time.Minute),
		Entry("for the next link, with no Retry-After", time.Duration(0), 1, servedBy(1), time.Minute),
		Entry("after maxWait", 20*time.Second, 0, ended(resilience.Exhausted, fault.RateLimited), 30*time.Minute),
	)

	Context("that is exhausted", func() {
		spec("prefers a stand-in to a wait", func(ctx context.Context) {
			w := chain(newServer("a", failure(fault.Overloaded)))
			w.StandIn = standIn
			Expect(run(ctx, w)).To(ended(resilience.StoodIn, fault.Overloaded))
		})

		DescribeTable("does as whenExhausted says", func(caller resilience.Caller, when resilience.Exhaustion, verdict resilience.Verdict) {
			virtually(func(ctx context.Context) {
				s := newServer("a", failure(fault.ServerError))
				s.Policy.WhenExhausted = when
				w := chain(s)
				w.Caller = caller
				Expect(run(ctx, w)).To(ended(verdict, fault.ServerError))
			})
		},
			Entry("a model waits", resilience.ForModel, resilience.Exhaustion(""), resilience.Parked),
			Entry("a write waits", resilience.ForWrite, resilience.Exhaustion(""), resilience.Parked),
			Entry("a read gives up", resilience.ForRead, resilience.Exhaustion(""), resilience.Exhausted),
			Entry("a read that is told to wait", resilience.ForRead, resilience.ThenWait, resilience.Parked),
			Entry("Fail", resilience.ForModel, resilience.ThenFail, resilience.Exhausted),
			Entry("Escalate", resilience.ForModel, resilience.ThenEscalate, resilience.Escalated),
		)

		spec("does not wait for a fault that cannot pass", func(ctx context.Context) {
			Expect(run(ctx, chain(newServer("a", failure(fault.ContentPolicy))))).To(ended(resilience.Exhausted, fault.ContentPolicy))
		})

		spec("rests ever longer between rounds, and gives up after maxWait", func(ctx context.Context) {
			s := newServer("a", failure(fault.ServerError)).neverOpens()
			s.Policy = resilience.Policy{MaxAttempts: 1, MaxWait: new(20 * time.Second)}
			Expect(finish(ctx, chain(s))).To(ended(resilience.Exhausted, fault.ServerError))
			Expect(s.times).To(Equal(seconds(0, 0.75, 2.25, 5.25, 11.25)))
			Expect(time.Since(s.born)).To(Equal(20 * time.Second))
		})

		spec("waits for an earlier link when a later one has failed for good, and leaves that one alone", func(ctx context.Context) {
			overloaded := failure(fault.Overloaded)
			a, b := newServer("a", overloaded, overloaded, nil), newServer("b", failure(fault.ContentPolicy))
			a.Policy.MaxAttempts = 1
			Expect(finish(ctx, chain(a, b))).To(servedBy(0))
			Expect(b.calls()).To(Equal(1))
		})

		spec("waits for an open breaker until the end of maxWait", func(ctx context.Context) {
			s := newServer("a")
			s.trip()
			first := run(ctx, chain(s))
			Expect(first).To(And(parkedFor(resilience.ReasonBreakerOpen, 10*time.Minute),
				HaveField("Breakers", ConsistOf("a")), HaveField("Fault.Class", fault.Overloaded), HaveField("Fault.NotApplied", true)))

			time.Sleep(20 * time.Second)
			Expect(run(ctx, from(chain(s), first.Cursor)).Until).To(BeTemporally("==", first.Until))
			time.Sleep(time.Until(first.Until) + time.Second)
			s.trip()
			Expect(run(ctx, from(chain(s), first.Cursor))).To(ended(resilience.Exhausted, fault.Overloaded))
			Expect(s.calls()).To(BeZero())
		})

		spec("makes no call when it is run early, unless the chain or the credentials have changed", func(ctx context.Context) {
			rotated := false
			a, b := newServer("a", failure(fault.Unauthorized), nil), newServer("b", failure(fault.ServerError))
			a.Reload = func(context.Context, time.Time) bool { return rotated }
			b.Policy.MaxAttempts = 1
			parked := run(ctx, chain(a, b))
			for range 3 {
				time.Sleep(100 * time.Millisecond)
				early := run(ctx, from(chain(a, b), parked.Cursor))
				Expect(early.Until).To(BeTemporally("==", parked.Until))
				parked = early
			}
			Expect(run(ctx, from(chain(b, newServer("new"), a), parked.Cursor))).To(servedBy(1))
			Expect(a.calls() + b.calls()).To(Equal(2))

			rotated = true
			Expect(run(ctx, from(chain(a, b), parked.Cursor))).To(servedBy(0))
		})

		spec("does not count a drain against maxWait", func(ctx context.Context) {
			s := newServer("a")
			s.trip()
			parked := run(ctx, chain(s))
			time.Sleep(4 * time.Minute)

			s.Gate.Steer(resilience.Steering{Override: resilience.Override{Mode: resilience.Drain, Until: time.Now().Add(30 * time.Minute)}})
			parked = run(ctx, from(chain(s), parked.Cursor))
			Expect(parked).To(parkedFor(resilience.ReasonDrained, 30*time.Minute))
			time.Sleep(30 * time.Minute)

			s.trip()
			Expect(run(ctx, from(chain(s), parked.Cursor))).To(parkedFor(resilience.ReasonBreakerOpen, 6*time.Minute))
		})

		spec("does not count time in the limiter against maxWait", func(ctx context.Context) {
			s := newServer("a", failure(fault.ServerError), nil, failure(fault.ServerError), nil)
			s.provider.Configure(resilience.Limits{TokensPerMinute: 100})
			s.Policy.MaxAttempts = 1
			parked := run(ctx, chain(s))
			large := chain(s)
			large.Tokens = 3000
			run(ctx, large)
			Expect(finish(ctx, from(chain(s), parked.Cursor))).To(servedBy(0))
			Expect(time.Since(s.born)).To(BeNumerically(">", 30*time.Minute))
		})
	})
})
