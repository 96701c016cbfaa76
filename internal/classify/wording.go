package classify

import "holdfast.dev/holdfast/internal/fault"

// modelWording is what model vendors and their gateways say. Its order settles errors that fit several classes: a
// message about a rate limit often advertises a paid plan, and one about money often comes as a 429 or a 400.
// Four-digit codes are those of Zhipu and MiniMax.
var modelWording = wording{
	// The server could not read what the model wrote. These quote the output, so nothing else in them counts.
	{class: fault.MalformedOutput, phrases: []string{
		"tool use failed", "output parse failed", "json validate failed", "failed to call a function",
		"failed to generate json", "failed to validate json", "tool call validation failed", "error parsing tool call",
		"failed to parse tool call", "failed to parse input at pos", "malformed function call", "invalid model output",
		"model produced invalid", "model generated*invalid", "model generated*could not be parsed",
		"model produced output that does not match", "unexpected tokens remaining in message header",
		"but model called a tool", "but model did not call a tool", "failed to generate a valid tool call",
		"invalid diff*tool call", "failed to generate tool call",
	}},
	{class: fault.Truncated, phrases: []string{"could not finish the message because max tokens"}},

	// Alibaba reports its per-minute limit in OpenAI's words for an empty account.
	{class: fault.QuotaExhausted, phrases: []string{"free allocated quota", "free tier only", "free tier*exhausted"}},
	{class: fault.RateLimited, phrases: []string{"error code token limit", "allocated quota exceeded", "throttling rate quota"}},

	{class: fault.ContentPolicy, except: []int{401, 404, 429}, phrases: []string{
		"content filter ", "content filtering", "content filtered", "content policy", "content management policy",
		"responsible aipolicy", "content moderation", "moderation blocked", "requires moderation", "was flagged",
		"been flagged", "flagged as", "flagged for", "flagged by", "safety system", "safety check", "safety filter",
		"safety reasons", "safety policy", "content safety", "prohibited content", "violat*usage polic",
		"violat*usage guideline", "content violat", "cyber policy", "bio policy", "misalignment policy",
		"guardrail intervened", "violated guardrail",
		"blocked by*guardrail", "data inspection failed", "inappropriate content", "content exists risk",
		"considered high risk", "sensitive content", "sensitive word", "sensitive information", "new sensitive",
		"sensitive content detected", "content blocked", "prompt*was blocked", "unsafe content", "censorship", "code 1301 ",
		"code 1026 ", "code 1027 ", "敏感", "不安全", "内容违规", "违规内容", "内容审核", "不合规", "涉敏",
	}},

	// An allowance with a window of a day or more, or none at all.
	{class: fault.QuotaExhausted, phrases: []string{
		"per day ", "per week ", "per month ", "tpd ", "rpd ", "per 86400", "by day ", "daily*limit", "daily*quota",
		"daily*allocation", "weekly*limit", "monthly*limit", "monthly*quota", "monthly*credits", "monthly*threshold",
		"calls month ", "quota exceeded for*limit 0 ", "limit 0 model", "limit 0 requested", "code 1113 ", "code 1304 ",
		"code 1308 ", "code 1309 ", "code 1310 ", "code 1008 ", "code 2056 ", "每日", "今日", "当日", "每周", "每月", "本月",
	}},
	{class: fault.ContextOverflow, phrases: []string{"request too large for", "input or output tokens must be reduced"}},
	{class: fault.RateLimited, except: []int{401, 402}, phrases: []string{
		"per min", "per second ", "per sec ", "per hour ", "tpm ", "rpm ", "qps ", "qpm ", "too many tokens please wait",
		"每分钟", "分钟内最多",
	}},

	// Money.
	{class: fault.QuotaExhausted, phrases: []string{
		"insufficient quota", "insufficient*balance", "insufficient credit", "insufficient fund", "insufficient user quota",
		"exceeded current quota", "balance*too low", "balance*insufficient", "balance*not enough", "not enough balance",
		"not enough credit", "exhausted balance", "positive balance", "out of credit", "no credits", "more credits",
		"any credits", "all available credits", "credit limit", "credits*depleted", "credits*exhausted", "depleted*credits",
		"spend limit", "spending limit", "spending cap", "spend cap", "usage limit", "hard limit", "key limit exceeded",
		"budget exceeded", "exceeded budget", "budget has been exceeded", "over budget", "billing not active",
		"billing error", "billing disabled", "billing*to be enabled", "enable billing", "billing account*disabled",
		"account is not active", "payment required", "arrearage", "arrears", "overdue", "in good standing",
		"please recharge", "out of extra usage", "extra usage is required", "plan*has expired", "subscription*expired",
		"quota*exhausted", "quota*used up", "quota is not enough", "token quota*failed", "余额不足", "欠费", "请充值", "额度*用尽",
		"额度*用完", "额度不足", "配额不足", "配额*用尽", "配额*用完", "资源包", "使用上限", "套餐*到期",
	}},
	{class: fault.QuotaExhausted, unhinted: true, phrases: []string{"exceeded your current quota"}},

	// An output budget that the model never allows: a shorter history would not help.
	{class: fault.InvalidRequest, only: []int{200, 400, 422, 500}, phrases: []string{
		"maximum value for max", "supports at most*completion tokens", "maximum allowed number of output tokens",
		"range of max tokens", "maximum tokens you requested exceeds",
	}},
	{class: fault.ContextOverflow, except: []int{401, 429}, phrases: []string{
		"context length exceeded", "context window exceeded", "maximum context", "max context", "exceed*context length",
		"exceed*context window", "exceed*context limit", "exceed*context size", "context overflow",
		"context size*exceed", "context window*exceed", "context length*exceed", "context limit*exceed", "exceed*n ctx",
		"context window is full", "token limit exceeded", "tokens exceed*limit", "exceeds the maximum number of tokens",
		"overflows the context", "context the overflows", "than*context length", "than*context size", "than*context window",
		"too large for model", "too long for*model", "prompt*too long", "input*is too long", "input too long",
		"conversation*too long", "context*too long", "too many*tokens", "too much media", "input token count*exceed",
		"input tokens exceed", "input token limit", "prompt token count*exceed", "prompt*exceeds*limit", "prompt exceeds",
		"input length*exceed", "input length*too long", "prompt length*exceed", "prompt length*longer", "range of input length",
		"maximum prompt length", "maximum model length", "max model len ", "max seq len", "max prompt tokens",
		"maximum allowed input", "maximum input length", "exceeded model token limit", "exceed*max message tokens",
		"total*tokens*exceed", "tokens limit reached", "reduce the length", "inputs tokens*must be", "inputs must have less than",
		"max tokens must be at least 1 got", "content string too long", "text string too long", "output string too long",
		"input string too long", "request too large", "request body too large", "entity too large", "payload too large",
		"payload size exceeds", "total message size*exceeds", "too many total text bytes", "tokens to keep from the initial prompt",
		"code 1261 ", "超长", "过长", "上下文*超", "超*上下文", "超*最大长度", "长度超",
	}},

	{class: fault.Overloaded, except: []int{401}, phrases: []string{
		"overload", "over capacity", "at capacity", "capacity exceeded", "no capacity", "insufficient capacity",
		"out of capacity", "maximum*capacity", "high demand", "high traffic", "high load", "heavy load", "server*busy",
		"service*busy", "system*busy", "model*busy", "too busy", "queue is full", "queue full", "queue exceeded",
		"maximum pending requests", "reset reason overflow", "no slot", "loading model", "model is loading",
		"currently loading", "model*not ready", "warming up", "scaling up", "scaled to zero", "insufficient system resource",
		"code 1305 ", "过载", "繁忙", "负载*饱和", "负载较高", "访问量过大", "拥挤",
	}},
	{class: fault.RateLimited, except: []int{401, 402, 404}, phrases: []string{
		"rate limit", "ratelimit", "too many requests", "too many concurrent", "throttl", "resource exhausted",
		"resource has been exhausted", "concurrency limit", "high concurrency", "max*concurrency", "limit requests",
		"request limit exceeded", "no deployments available", "code 1302 ", "code 1303 ", "限流", "频率", "频繁", "并发", "速率限制",
	}},
	{class: fault.QuotaExhausted, unhinted: true, phrases: []string{"quota exceeded", "out of*quota", "exceeded*quota"}},

	// A key that works, but not for this model or from this place.
	{class: fault.InvalidRequest, only: []int{200, 400, 404, 422, 500}, phrases: []string{
		"unsupported parameter", "unsupported value", "does not support tool", "does not support*function", "support tool use",
		"does not support thinking", "support image input", "not supported with this model", "item with id*not found",
		"previous response*not found", "enable auto tool choice", "requires jinja", "roles must alternate",
		"unsupported params error",
	}},
	{class: fault.ModelUnavailable, except: []int{429}, phrases: []string{
		"model not found", "model*not found", "model*does not exist", "model not exist", "model*doesnt exist", "unknown model",
		"no such model", "invalid model", "not a valid model", "model identifier is invalid", "unsupported model",
		"model not supported", "model is not supported", "model*decommissioned", "model*been deprecated", "model*is deprecated",
		"model*retired", "model*no longer available", "model*no longer supported", "end of its life", "model not available",
		"model is not available", "unavailable model", "deployment not found", "deployment*does not exist", "no endpoints found",
		"no allowed providers", "no available channel", "no models loaded", "model*not loaded", "failed to load model",
		"unable to load model", "requires more system memory", "not have access to*model", "dont have access to*model",
		"not allowed to access model", "non serverless model", "on demand throughput isnt supported", "not a chat model",
		"only supported in v1 responses", "supported api model names", "must be verified to use the model", "model not open",
		"function cannot be invoked", "endpoint is paused", "model access is denied",
		"location is not supported", "unsupported country", "territory not supported", "not available in your region",
		"not available in your country", "data residency mismatch", "code 1211 ", "模型不存在", "模型*下线", "无可用渠道", "不支持*模型",
	}},
	{class: fault.Unauthorized, except: []int{429}, phrases: []string{
		"invalid*api key", "incorrect api key", "wrong api key", "api key*invalid", "api key not valid", "api key*expired",
		"api key not found", "api key*leaked", "api key*revoked", "api key*missing", "missing*api key", "no api key",
		"invalid apikey", "authentication error", "authentication fail", "invalid authentication", "unauthenticated",
		"unauthorized", "permission denied", "permission error", "access denied", "invalid*credential", "invalid access token",
		"invalid bearer token", "token*has expired", "expired token", "security token*invalid", "organization has been disabled",
		"organization*restricted", "account*deactivated", "account*suspended", "login fail", "code 1004 ", "code 2049 ",
		"鉴权失败", "认证失败", "身份验证失败", "无效的令牌", "令牌*过期", "令牌*无效", "密钥*无效", "未授权",
	}},

	// What is left matters only where the status says little: in a stream, or under a gateway's blanket 5xx.
	{class: fault.Timeout, only: []int{200, 500, 502, 503}, phrases: []string{
		"timeout ", "timed out", "time out ", "deadline exceeded", "deadline expired", "超时",
	}},
	{class: fault.Timeout, only: []int{400}, phrases: []string{"request timed out", "请求超时"}},
	{class: fault.InvalidRequest, only: []int{200, 500}, phrases: []string{
		"invalid request", "bad request", "invalid argument ", "invalid parameter", "invalid params", "validation exception",
		"invalid prompt", "参数*有误", "参数错误", "参数非法",
	}},
	{class: fault.ModelUnavailable, only: []int{200}, phrases: []string{"not found"}},
	{class: fault.ServerError, only: []int{200}, phrases: []string{
		"server error", "internal", "api error", "unavailable", "bad gateway", "upstream", "provider returned error",
		"server had an error", "error occurred", "unexpected error", "unknown error", "connection*lost", "connection*closed",
		"connection*reset", "disconnected", "terminated", "crashed", "out of memory", "stream*error", "内部错误", "服务异常",
		"系统错误", "网络错误",
	}},
}

// toolWording is the little that is read from a tool server's words.
var toolWording = wording{
	{class: fault.RateLimited, only: []int{403}, phrases: []string{
		"rate limit", "ratelimit", "too many requests", "throttl", "限流", "请求*频繁",
	}},
	{class: fault.Unauthorized, only: []int{403}, phrases: []string{
		"bad credentials", "invalid credentials", "invalid api key", "api key not valid", "api key is invalid",
		"api key*expired", "invalid access token", "access token*expired", "security token*expired", "security token*invalid",
		"expired token ", "invalid token ", "missing authentication", "not authenticated", "unauthenticated", "鉴权失败", "认证失败",
	}},
	{class: fault.Overloaded, only: []int{503}, phrases: []string{
		"overload", "over capacity", "at capacity", "busy", "reset reason overflow", "过载", "繁忙",
	}},
}
