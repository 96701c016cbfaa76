# A refund agent: one refund an order, a person's approval above 100.00, and a task that fails or is
# cancelled takes back both the refund and its entry in the books.
#
# It needs a Secret named refund-keys, labelled holdfast.dev/credentials=true, with the keys
# openai, payments and accounting.
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: refund-model}
spec:
  protocol: OpenAI
  url: https://api.openai.com/v1
  auth: {secretKeyRef: {name: refund-keys, key: openai}}
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: payments}
spec:
  protocol: HTTP
  url: https://payments.example.com/v1
  auth: {secretKeyRef: {name: refund-keys, key: payments}}
---
apiVersion: holdfast.dev/v1alpha1
kind: Provider
metadata: {name: accounting}
spec:
  protocol: HTTP
  url: https://accounting.example.com/v1
  auth: {secretKeyRef: {name: refund-keys, key: accounting}}
---
# The order comes from the task's input, so nothing that a customer writes can point the model at another.
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: get-order}
spec:
  providerRef: {name: payments}
  description: Read the customer's order.
  http: {method: GET, path: "/orders/{order}"}
  request: '{"order": task.input.order}'
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: refund}
spec:
  providerRef: {name: payments}
  description: Refund the customer's order, in whole or in part.
  inputSchema:
    type: object
    properties:
      order: {type: string}
      cents: {type: integer, minimum: 1}
    required: [order, cents]
  http: {method: POST, path: /refunds}
  request: '{"order": args.order, "cents": args.cents, "ref": call.key}'
  precondition:
    toolRef: {name: get-order}
    args: "{}"
    expect: result.id == args.order && args.cents <= result.cents
  idempotency:
    header: Idempotency-Key
    key: task.input.order # One refund an order, whichever task asks.
  approvalWhen: args.cents > 10000
  verify:
    toolRef: {name: find-refunds}
    args: '{"ref": call.key}'
    expect: size(result.data) > 0
    result: result.data[0]
  compensate:
    toolRef: {name: reverse-refund}
    args: '{"id": result.id}'
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: find-refunds}
spec:
  providerRef: {name: payments}
  description: List the refunds that were made under a reference.
  inputSchema:
    type: object
    properties:
      ref: {type: string}
    required: [ref]
  http: {method: GET, path: /refunds}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: reverse-refund}
spec:
  providerRef: {name: payments}
  description: Reverse a refund.
  inputSchema:
    type: object
    properties:
      id: {type: string}
    required: [id]
  http: {method: POST, path: "/refunds/{id}/reverse"}
  idempotency: {header: Idempotency-Key}
---
# If accounting refuses the entry, or takes none for a quarter of an hour, the task fails and the refund is reversed.
apiVersion: holdfast.dev/v1alpha1
kind: RetryPolicy
metadata: {name: accounting}
spec:
  whenExhausted: Wait
  maxWait: 15m
  rules:
  - {faults: [ToolError, InvalidRequest], action: Fail}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: book-refund}
spec:
  providerRef: {name: accounting}
  description: Enter a refund in the books.
  inputSchema:
    type: object
    properties:
      refund: {type: string, description: The id of the refund.}
      reason: {type: string}
    required: [refund, reason]
  http: {method: POST, path: /entries}
  idempotency: {header: Idempotency-Key, key: args.refund}
  compensate:
    toolRef: {name: void-entry}
    args: '{"id": result.id}'
  retryPolicyRef: {name: accounting}
---
apiVersion: holdfast.dev/v1alpha1
kind: Tool
metadata: {name: void-entry}
spec:
  providerRef: {name: accounting}
  description: Void an entry.
  inputSchema:
    type: object
    properties:
      id: {type: string}
    required: [id]
  http: {method: POST, path: "/entries/{id}/void"}
  idempotency: {header: Idempotency-Key}
---
apiVersion: holdfast.dev/v1alpha1
kind: Agent
metadata: {name: refunds}
spec:
  instructions: |
    Read the order, and refund what the complaint justifies. Enter every refund in the books.
    End with a short reply to the customer.
  model: {providerRef: {name: refund-model}, name: gpt-4.1, temperature: 0}
  tools:
  - toolRef: {name: get-order}
  - toolRef: {name: refund}
  - toolRef: {name: book-refund}
  limits: {steps: 12}
  escalation: {timeout: 48h}
---
apiVersion: holdfast.dev/v1alpha1
kind: AgentTask
metadata: {name: ticket-5813}
spec:
  agentRef: {name: refunds}
  prompt: "The customer writes: the espresso machine arrived with a cracked tank. I want my money back."
  input: {order: A-1042}
