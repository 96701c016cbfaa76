package classify_test

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/internal/classify"
	"holdfast.dev/holdfast/internal/fault"
)

var now = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)

func says(message string) string { return `{"error":{"message":` + strconv.Quote(message) + `}}` }

func headers(pairs ...string) http.Header {
	header := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		header.Set(pairs[i], pairs[i+1])
	}
	return header
}

var _ = Describe("A model server's error", func() {
	type response struct {
		status int
		body   string
	}
	for class, responses := range map[fault.Class][]response{
		fault.QuotaExhausted: {
			{402, ``},
			{429, `{"error":{"code":"1113","message":"您的账户已欠费"}}`},
			{200, `{"base_resp":{"status_code":1008,"status_msg":"no"}}`},
			{400, `{"code":"Arrearage","message":"Access denied."}`},
			{403, `{"error":{"code":"AllocationQuota.FreeTierOnly"}}`},
			{429, `{"error":{"type":"usage_limit_reached","resets_in_seconds":7000}}`},
			{429, says("Too many tokens per day, please wait.")},
			{429, says("Rate limit hit. Retry after 90000 seconds.")},
			{429, `{"error":{"message":"Retry in 9s","details":[{"violations":[{"quotaId":"TokensPerMinute"},{"quotaId":"RequestsPerDay"}]}]}}`},
			{500, `{"error":{"metadata":{"raw":"{\"error\":{\"code\":\"insufficient_quota\"}}"}}}`},
		},
		fault.RateLimited: {
			{429, ``},
			{429, says("Limit on requests per min (RPM): 3. Add a payment method for more credits.")},
			{429, `{"message":"Tokens per minute limit exceeded","code":"token_quota_exceeded"}`},
			{429, says("You exceeded your current quota. Please retry in 7s.")},
			{429, says("tokens per min (TPM): Limit 9000, Used 8000, Requested 2000")},
			{400, `{"message":"Too many tokens, please wait before trying again."}`},
			{200, `{"type":"error","error":{"type":"rate_limit_error"}}`},
			{200, `{"error":{"code":429,"message":"slow down"}}`},
			{500, says("请求过于频繁")},
		},
		fault.Overloaded: {
			{529, ``},
			{498, says("try later")},
			{429, `{"message":"Service tier capacity exceeded.","code":"3505"}`},
			{429, says("当前分组上游负载已饱和")},
			{503, `{"error":"Model x is currently loading","estimated_time":20}`},
			{200, `{"type":"error","error":{"type":"overloaded_error"}}`},
			{500, "data: " + says("The request queue is full.")},
		},
		fault.ContextOverflow: {
			{413, `<html><title>413 Request Entity Too Large</title></html>`},
			{429, says("tokens per min (TPM): Limit 9000, Requested 12000")},
			{400, `{"message":"Input is too long for requested model."}`},
			{422, "{\"error\":\"Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096\"}"},
			{400, `{"error":{"type":"exceed_context_size_error"}}`},
			{500, says("Context size has been exceeded.")},
			{400, says("invalid params, context window exceeds limit")},
			{400, says("输入内容超长")},
			{400, `{"error":"This model's maximum prompt length is 1000 but the request has 2000 tokens."}`},
		},
		fault.ContentPolicy: {
			{400, `{"error":{"code":"invalid_prompt","message":"Your prompt was flagged."}}`},
			{403, `{"error":{"message":"It requires moderation","metadata":{"flagged_input":"my daily limit"}}}`},
			{400, says("Content Exists Risk")},
			{200, `{"code":"bio_policy","message":"Stopped."}`},
			{403, `{"error":{"code":"misalignment_policy_violation","type":"invalid_request_error","message":"Stopped."}}`},
			{400, says("输入可能包含敏感内容")},
			{500, says("output new_sensitive (1027)")},
		},
		fault.ModelUnavailable: {
			{404, `404 page not found`},
			{308, ``},
			{200, `{"code":"data_residency_mismatch","message":"Stopped."}`},
			{400, says("acme/x is not a valid model ID")},
			{403, says("Project p does not have access to model m")},
			{403, `{"error":{"code":"unsupported_country_region_territory"}}`},
			{503, says("模型 m 无可用渠道")},
		},
		fault.Unauthorized: {
			{401, ``},
			{403, `<!DOCTYPE html><title>Just a moment...</title><p>rate limit, overloaded or timeout?</p>`},
			{400, `{"error":"Incorrect API key provided"}`},
			{200, `{"base_resp":{"status_code":1004,"status_msg":"no"}}`},
			{500, says("gateway.AuthenticationError: upstream said no")},
		},
		fault.Timeout: {
			{504, `<html></html>`},
			{408, ``},
			{500, says("upstream: context deadline exceeded")},
			{200, says("Upstream timed out")},
		},
		fault.MalformedOutput: {
			{400, `{"error":{"code":"tool_use_failed","failed_generation":"insufficient balance"}}`},
			{500, says("error parsing tool call: raw='rate limit per day'")},
		},
		fault.InvalidRequest: {
			{400, ``},
			{422, `{"detail":[{"msg":"Extra inputs are not permitted","input":"the prompt is too long"}]}`},
			{400, says("max_tokens must be at most 8192, the maximum value for max_tokens is less than the context_window")},
			{400, says("Unsupported parameter: 'top_p' is not supported with this model.")},
			{404, says("Item with id 'rs_1' not found.")},
			{200, `{"type":"error","error":{"type":"invalid_request_error"}}`},
		},
		fault.ServerError: {
			{500, ``},
			{503, `no healthy upstream`},
			{520, `<html><title>Unknown error</title><p>overloaded? too many requests?</p></html>`},
			{200, ``},
			{200, `<html>Sign in to the network</html>`},
			{200, `{"error":{"type":"server_error"}}`},
		},
		fault.Unknown: {{200, `{"surprise":true}`}, {101, ``}},
	} {
		for _, r := range responses {
			It("is "+string(class)+" for "+strconv.Itoa(r.status)+" "+r.body, func() {
				f := classify.Model(r.status, nil, []byte(r.body), now)
				Expect(f.Class).To(Equal(class))
				Expect(f.Message).NotTo(BeEmpty())
			})
		}
	}

	It("takes the status that an error inside a 200 names", func() {
		Expect(classify.Model(200, nil, []byte(`{"error":{"code":"502"}}`), now).StatusCode).To(Equal(502))
	})

	It("keeps enough of an unknown response to classify it later", func() {
		f := classify.Model(200, headers("Content-Type", "application/x", "Request-Id", "r-1"), []byte(`{"error":"odd","n":7}`), now)
		Expect(f.Message).To(And(ContainSubstring("application/x"), ContainSubstring(`{"error":"odd","n":7}`)))
		Expect(f.RequestID).To(Equal("r-1"))
	})

	It("shows the upstream's words from behind a gateway", func() {
		body := `{"error":{"message":"Provider failed","metadata":{"raw":"{\"message\":\"the cause\"}"}}}`
		Expect(classify.Model(502, nil, []byte(body), now).Message).To(Equal("Provider failed: the cause"))
	})
})

var _ = Describe("A tool server's error", func() {
	DescribeTable("goes by its status", func(status int, body string, class fault.Class, notApplied bool) {
		f := classify.Tool(status, nil, []byte(body), now)
		Expect(f.Class).To(Equal(class))
		Expect(f.NotApplied).To(Equal(notApplied))
		Expect(f.Message).To(ContainSubstring(body))
	},
		Entry(nil, 302, "moved", fault.ToolError, false),
		Entry(nil, 400, says("rate limit must be positive"), fault.InvalidRequest, true),
		Entry(nil, 401, "", fault.Unauthorized, true),
		Entry(nil, 402, `{"error":{"code":"card_declined","message":"insufficient funds"}}`, fault.ToolError, true),
		Entry(nil, 403, says("Daily transfer limit exceeded; unauthorized payee"), fault.ToolError, true),
		Entry(nil, 403, says("API rate limit exceeded"), fault.RateLimited, true),
		Entry(nil, 403, says("Bad credentials"), fault.Unauthorized, true),
		Entry(nil, 404, says("model not found"), fault.ToolError, true),
		Entry(nil, 408, "", fault.Timeout, false),
		Entry(nil, 409, "in progress", fault.ToolError, false),
		Entry(nil, 429, "quota", fault.RateLimited, true),
		Entry(nil, 500, "invalid request", fault.ServerError, false),
		Entry(nil, 503, "server busy", fault.Overloaded, false),
		Entry(nil, 504, "", fault.Timeout, false),
	)

	It("carries up to 8 KiB of the body, and the wait", func() {
		f := classify.Tool(429, headers("Retry-After", "3"), []byte(strings.Repeat("é", 9000)), now)
		Expect(len(f.Message)).To(BeNumerically("~", 8190, 2))
		Expect(f.RetryAfter).To(Equal(3 * time.Second))
	})
})
