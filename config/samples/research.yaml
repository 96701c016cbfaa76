# A research agent that keeps going when its sources do not.
#
# It needs a Secret named research-keys, labelled holdfast.dev/credentials=true, with the keys
# anthropic, brave, newsapi and reports.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: research-model}
spec:
  protocol: Anthropic
  url: https://api.anthropic.com
  auth: {secretKeyRef: {name: research-keys, key: anthropic}}
  models:
  - {name: claude-sonnet-4-6, contextWindow: 200000, maxOutputTokens: 64000, price: {input: 3, output: 15}}
---
# Search is retried three times, and waits as long as a Retry-After asks. If it stays down, the model is told
# and goes on with what it has.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: brave}
spec:
  protocol: HTTP
  url: https://api.search.brave.com/res/v1
  auth:
    headers: [{name: X-Subscription-Token, secretKeyRef: {name: research-keys, key: brave}}]
---
apiVersion: holdfast.dev/v1alpha1
kind: RetryPolicy
metadata: {name: search}
spec:
  maxAttempts: 4
  backoff: {initial: 1s, factor: 2, max: 30s, jitter: Full}
  maxElapsed: 2m
  timeout: 15s
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: search}
spec:
  providerRef: {name: brave}
  description: Search the web.
  inputSchema:
    type: object
    properties:
      q: {type: string, description: What to search for.}
    required: [q]
  http: {method: GET, path: /web/search}
  retryPolicyRef: {name: search}
---
# Five failures in a row open the breaker for a minute. Meanwhile the last good result for the same query
# serves, with its age.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: newsapi}
spec:
  protocol: HTTP
  url: https://newsapi.org/v2
  auth:
    headers: [{name: X-Api-Key, secretKeyRef: {name: research-keys, key: newsapi}}]
  breaker: {failures: 5, cooldown: 60s}
---
apiVersion: holdfast.dev/v1alpha1
kind: RetryPolicy
metadata: {name: news}
spec:
  backoff: {initial: 1s, max: 4s}
  rules:
  - {statusCodes: [502], maxAttempts: 5}
---
apiVersion: holdfast.dev/v1alpha1
kind: FallbackChain
metadata: {name: news}
spec:
  links:
  - cache: {maxAge: 6h}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: news}
spec:
  providerRef: {name: newsapi}
  description: Find recent news articles.
  inputSchema:
    type: object
    properties:
      q: {type: string, description: Keywords or a phrase.}
    required: [q]
  http: {method: GET, path: /everything}
  retryPolicyRef: {name: news}
  fallbackChainRef: {name: news}
---
# Your own report store. After a timeout the report is sent again under the same key; if that times out too,
# it is looked up.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: reports}
spec:
  protocol: HTTP
  url: https://reports.example.com/api
  auth: {secretKeyRef: {name: research-keys, key: reports}}
---
apiVersion: holdfast.dev/v1alpha1
kind: RetryPolicy
metadata: {name: save-report}
spec:
  maxAttempts: 2
  backoff: {initial: 1s}
  timeout: 20s
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: save-report}
spec:
  providerRef: {name: reports}
  description: Save the finished report. Call it once.
  inputSchema:
    type: object
    properties:
      title: {type: string}
      markdown: {type: string}
    required: [title, markdown]
  http: {method: POST, path: /reports}
  request: '{"title": args.title, "markdown": args.markdown, "ref": call.key}'
  idempotency: {header: Idempotency-Key}
  settle: 30s
  verify:
    toolRef: {name: find-reports}
    args: '{"ref": call.key}'
    expect: size(result.reports) > 0
    result: result.reports[0]
  retryPolicyRef: {name: save-report}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: find-reports}
spec:
  providerRef: {name: reports}
  description: List the reports that were saved under a reference.
  inputSchema:
    type: object
    properties:
      ref: {type: string}
    required: [ref]
  http: {method: GET, path: /reports}
---
apiVersion: holdfast.dev/v1alpha1
kind: Agent
metadata: {name: researcher}
spec:
  instructions: |
    Research the question with search and news, and save a report with save-report.
    Where a source was unavailable or a result was cached, say so under gaps.
  model: {providerRef: {name: research-model}, name: claude-sonnet-4-6}
  tools:
  - toolRef: {name: search}
  - toolRef: {name: news}
  - toolRef: {name: save-report}
  output:
    schema:
      type: object
      properties:
        summary: {type: string}
        sources: {type: array, items: {type: string}}
        gaps: {type: array, items: {type: string}}
      required: [summary, sources, gaps]
      additionalProperties: false
    checks:
    - {expr: size(output.sources) >= 2, message: Cite at least two sources.}
    requiredTools: [save-report]
    maxRepairs: 2
  limits: {steps: 40, cost: 5}
---
apiVersion: holdfast.dev/v1alpha1
kind: AgentTask
metadata: {name: battery-prices}
spec:
  agentRef: {name: researcher}
  prompt: How have the prices of grid batteries moved in the last twelve months, and why?
