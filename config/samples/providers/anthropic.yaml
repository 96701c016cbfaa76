# Anthropic's Messages API. The URL has no /v1.
#
# Make the Secret first:
#   kubectl create secret generic anthropic --from-literal=api-key=YOUR_KEY
#   kubectl label secret anthropic holdfast.dev/credentials=true
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata:
  name: anthropic
spec:
  protocol: Anthropic
  url: https://api.anthropic.com
  auth:
    secretKeyRef: {name: anthropic, key: api-key}
---
apiVersion: holdfast.dev/v1alpha1
kind: AgentTask
metadata:
  name: hello-anthropic
spec:
  model:
    providerRef: {name: anthropic}
    name: claude-sonnet-4-6
  prompt: Explain a circuit breaker in two sentences.
