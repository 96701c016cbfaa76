package model_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"

	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/model"
	"holdfast.dev/holdfast/test/footprint"
	"holdfast.dev/holdfast/test/sim/llm"
)

var _ = Describe("A failure", func() {
	everyWay(func(v vendor, options model.Options) {
		var r *rig
		BeforeEach(func() { r = newRig(v, options) })

		DescribeTable("gets its class in one attempt", func(failure llm.Failure, class fault.Class) {
			_, err := r.generate(llm.Fail(failure), r.request())
			Expect(err).To(beFault(class))
			Expect(r.Count()).To(Equal(1))
		},
			Entry(nil, llm.Overloaded, fault.Overloaded),
			Entry(nil, llm.RateLimited, fault.RateLimited),
			Entry(nil, llm.QuotaExhausted, fault.QuotaExhausted),
			Entry(nil, llm.BadKey, fault.Unauthorized),
			Entry(nil, llm.ServerError, fault.ServerError),
			Entry(nil, llm.NoSuchModel, fault.ModelUnavailable),
			Entry(nil, llm.ContextOverflow, fault.ContextOverflow),
			Entry(nil, llm.InvalidRequest, fault.InvalidRequest),
			Entry(nil, llm.HTML, fault.ServerError),
			Entry(nil, llm.EmptyBody, fault.ServerError),
			Entry(nil, llm.Reset, fault.ConnectionFailed),
			Entry(nil, llm.Cut, fault.ConnectionFailed),
			Entry(nil, llm.Unfinished, fault.ConnectionFailed),
			Entry(nil, llm.MidStreamError, fault.Overloaded),
		)

		It("has the wait and the request's id", func() {
			_, err := r.generate(llm.Answer{Failure: llm.RateLimited, RetryAfter: time.Minute}, r.request())
			Expect(fault.From(err)).To(And(HaveField("RetryAfter", time.Minute), HaveField("RequestID", "req_simulated_1")))
		})

		It("holds no part of a credential, wherever its message is clipped", func() {
			for shift := range 3 {
				body := strings.Repeat("x", shift*6) + strings.Repeat(secret, 300)
				_, err := r.generate(llm.Answer{Response: &llm.Response{Status: http.StatusUnauthorized, Body: body}}, r.request())
				Expect(err).To(beFault(fault.Unauthorized))
				Expect(err.Error()).NotTo(ContainSubstring("sk-"))
			}
		})

		It("has no part of a credential as the request's id", func() {
			header := http.Header{"X-Request-Id": {strings.Repeat(secret, 20)}}
			_, err := r.generate(llm.Answer{Response: &llm.Response{Status: http.StatusUnauthorized, Header: header}}, r.request())
			Expect(fault.From(err).RequestID).NotTo(ContainSubstring("sk-"))
		})

		It("is the cause of a cancellation, or a Timeout", func() {
			interrupt := func(cause error) error {
				ctx, cancel := context.WithCancelCause(context.Background())
				r.SetAnswer(func(*llm.Request) llm.Answer { cancel(cause); return llm.Fail(llm.Hang) })
				_, err := r.client.Generate(ctx, r.request())
				return err
			}
			shutdown := errors.New("shutting down")
			Expect(interrupt(shutdown)).To(BeIdenticalTo(shutdown))
			Expect(interrupt(context.DeadlineExceeded)).To(beFault(fault.Timeout))
		})

		It("is all that can come of JSON that is no reply", func() {
			for _, body := range []string{`{}`, `null`, `[]`, `{"choices":7,"content":7,"output":7,"candidates":7}`, strings.Repeat("[", 20000)} {
				for _, answer := range []llm.Answer{raw(body), events(body)} {
					_, err := r.generate(answer, r.request())
					Expect(err).To(BeAssignableToTypeOf(&fault.Fault{}))
				}
			}
		})
	})

	It("comes of a reply past a limit", func() {
		whole, streamed := newRig(chatVendor, model.Options{}), newRig(chatVendor, model.Options{Stream: true})
		huge := raw(strings.Repeat("x", model.MaxReplyBytes+1))
		for _, r := range []*rig{whole, streamed} {
			_, err := r.generate(huge, r.request())
			Expect(err).To(And(beFault(fault.MalformedOutput), MatchError(ContainSubstring("8 MiB"))))
			_, err = r.generate(llm.Answer{Calls: slices.Repeat(llm.Use("lookup", "{}").Calls, model.MaxReplyParts+1)}, r.request())
			Expect(err).To(And(beFault(fault.MalformedOutput), MatchError(ContainSubstring("1024 parts"))))
		}
		event := `{"choices":[{"delta":{"content":"` + strings.Repeat("x", 1<<20) + `"}}]}`
		_, err := streamed.generate(events(slices.Repeat([]string{event}, 9)...), streamed.request())
		Expect(err).To(And(beFault(fault.MalformedOutput), MatchError(ContainSubstring("8 MiB"))))
	})

	DescribeTable("takes little memory when many finish reasons follow", func(member string, want fault.Class) {
		r := newRig(chatVendor, model.Options{Stream: true})
		long := `{"choices":[{"delta":{"` + member + `":"` + strings.Repeat("x", 128<<10) + `"}}]}`
		answer := events(append([]string{long}, slices.Repeat([]string{`{"choices":[{"finish_reason":"stop"}]}`}, 500)...)...)

		var err error
		Expect(footprint.Allocated(func() { _, err = r.generate(answer, r.request()) })).To(BeNumerically("<", 32<<20))
		Expect(err).To(beFault(want))
	},
		Entry("long reasoning", "reasoning_content", fault.Truncated),
		Entry("a long refusal", "refusal", fault.ContentPolicy),
	)

	for _, v := range protocols {
		DescribeTable("comes of silence from "+v.name, func(failure llm.Failure) {
			clock := clocktesting.NewFakeClock(time.Now())
			r := newRig(v, model.Options{Stream: true, Clock: clock})
			request := r.request()
			request.IdleTimeout = time.Minute
			done := make(chan error, 1)
			go func() { _, err := r.generate(llm.Fail(failure), request); done <- err }()

			Eventually(r.Requests).WithTimeout(time.Minute).Should(HaveLen(1))
			Eventually(func() chan error { clock.Step(time.Minute); return done }).WithTimeout(time.Minute).
				Should(Receive(beFault(fault.Timeout)))
		}, Entry(nil, llm.Hang), Entry(nil, llm.Stalled))
	}

	It("does not come of a stream that is slow but alive", func() {
		clock := clocktesting.NewFakeClock(time.Now())
		r := newRig(chatVendor, model.Options{Stream: true, Clock: clock})
		request, resume := r.request(), make(chan struct{})
		request.IdleTimeout = time.Minute
		request.FirstToken = func() { clock.Step(50 * time.Second); close(resume) }
		r.SetAnswer(func(*llm.Request) llm.Answer {
			clock.Step(50 * time.Second)
			return llm.Answer{Failure: llm.Stalled, Hold: resume}
		})
		Expect(r.client.Generate(context.Background(), request)).Error().NotTo(HaveOccurred())
	})
})
