# An incident agent: a first diagnosis as JSON in status.result within two minutes, or a clear failure.
#
# It needs a Secret named incident-keys, labelled holdfast.dev/credentials=true, with the keys
# openai, anthropic, pagerduty and prometheus.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: incident-openai}
spec:
  protocol: OpenAIResponses
  url: https://api.openai.com/v1
  auth: {secretKeyRef: {name: incident-keys, key: openai}}
  retryPolicyRef: {name: urgent}
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: incident-anthropic}
spec:
  protocol: Anthropic
  url: https://api.anthropic.com
  auth: {secretKeyRef: {name: incident-keys, key: anthropic}}
  retryPolicyRef: {name: urgent}
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: pagerduty}
spec:
  protocol: HTTP
  url: https://api.pagerduty.com
  auth:
    headers: [{name: Authorization, prefix: "Token token=", secretKeyRef: {name: incident-keys, key: pagerduty}}]
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: prometheus}
spec:
  protocol: HTTP
  url: https://prometheus.example.com/api/v1
  auth: {secretKeyRef: {name: incident-keys, key: prometheus}}
---
# Nobody is helped by patience here: one quick retry, and then the next model. The models' Providers name it
# too, since only a Provider's own timeout counts against its breaker.
apiVersion: holdfast.dev/v1alpha1
kind: RetryPolicy
metadata: {name: urgent}
spec:
  maxAttempts: 2
  backoff: {initial: 250ms, max: 1s}
  timeout: 20s
  fallbackAfter: 1s
  rules:
  - {faults: [Timeout], action: Fallback}
---
apiVersion: holdfast.dev/v1alpha1
kind: FallbackChain
metadata: {name: incident-models}
spec:
  links:
  - model: {providerRef: {name: incident-openai}, name: gpt-4.1}
  - model: {providerRef: {name: incident-anthropic}, name: claude-sonnet-4-6}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: get-incident}
spec:
  providerRef: {name: pagerduty}
  description: Read the incident.
  http: {method: GET, path: "/incidents/{id}"}
  request: '{"id": task.input.incident}'
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: query-metrics}
spec:
  providerRef: {name: prometheus}
  description: Evaluate a PromQL expression now.
  inputSchema:
    type: object
    properties:
      query: {type: string}
    required: [query]
  http: {method: GET, path: /query}
---
apiVersion: holdfast.dev/v1alpha1
kind: Agent
metadata: {name: triage}
spec:
  instructions: Read the incident, check the metrics that bear on it, and give a first diagnosis.
  fallbackChainRef: {name: incident-models}
  retryPolicyRef: {name: urgent}
  tools:
  - toolRef: {name: get-incident}
  - toolRef: {name: query-metrics}
  output:
    schema:
      type: object
      properties:
        severity: {type: string, enum: [critical, major, minor]}
        cause: {type: string}
        nextSteps: {type: array, items: {type: string}, minItems: 1}
      required: [severity, cause, nextSteps]
      additionalProperties: false
    maxRepairs: 1
  context: {maxToolResultBytes: 16384}
  limits: {steps: 15, deadline: 2m}
  escalation: {timeout: 0s} # Fail rather than wait for a person.
---
apiVersion: holdfast.dev/v1alpha1
kind: AgentTask
metadata: {name: checkout-errors}
spec:
  agentRef: {name: triage}
  prompt: The checkout service is paging. What is wrong?
  input: {incident: Q2X7KD0M1ZB9RT}
