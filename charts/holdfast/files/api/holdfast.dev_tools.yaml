---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: tools.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: Tool
    listKind: ToolList
    plural: tools
    shortNames:
    - hftool
    singular: tool
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.providerRef.name
      name: Provider
      type: string
    - jsonPath: .spec.http.method
      name: Method
      type: string
    - jsonPath: .spec.http.path
      name: Path
      type: string
    - jsonPath: .spec.effect
      name: Effect
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Tool is one operation that a model may call, under this object's name. An edit reaches running tasks, but not a
          write that has begun.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is the operation, and what makes it safe to run.
            properties:
              approval:
                description: approval set to Always has a person allow every call.
                enum:
                - Always
                type: string
              approvalWhen:
                description: |-
                  approvalWhen is a CEL expression over args and task, such as 'args.cents > 10000'. If it is true or errors, a
                  person must allow the call.
                maxLength: 8192
                minLength: 1
                type: string
              compensate:
                description: compensate undoes the write when its task fails or is
                  cancelled. Its args see the write's args and result.
                properties:
                  args:
                    description: |-
                      args is a CEL expression that gives the call's arguments, such as '{"id": result.id}'. Default: the arguments of
                      the call that led to this one.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  toolRef:
                    description: toolRef is the Tool to call.
                    properties:
                      name:
                        description: name is the object's name. The object need not
                          exist yet.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - toolRef
                type: object
                x-kubernetes-map-type: atomic
              description:
                description: 'description tells the model what the tool does. Default
                  for mcp: the server''s.'
                maxLength: 16384
                type: string
              effect:
                description: |-
                  effect is Read if the call changes nothing, Idempotent if making it twice is the same as once, or else Write.
                  Default: Read for GET and HEAD, what an MCP server's hints say, and otherwise Write.
                enum:
                - Read
                - Idempotent
                - Write
                type: string
              expect:
                description: |-
                  expect is a CEL expression over result, statusCode and args that is true if the call worked, such as 'result.ok'.
                  It is for servers that report failure inside a 200.
                maxLength: 8192
                minLength: 1
                type: string
              fallbackChainRef:
                description: |-
                  fallbackChainRef is the FallbackChain of what stands in for this tool. A write whose outcome is unknown never
                  falls back.
                properties:
                  name:
                    description: name is the object's name. The object need not exist
                      yet.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              http:
                description: http makes the tool a request to an HTTP Provider.
                properties:
                  encoding:
                    description: 'encoding is the body''s format. Default: JSON.'
                    enum:
                    - JSON
                    - Form
                    type: string
                  method:
                    description: method is the request's method.
                    enum:
                    - GET
                    - HEAD
                    - POST
                    - PUT
                    - PATCH
                    - DELETE
                    type: string
                  path:
                    description: |-
                      path is an RFC 6570 template that is added to the Provider's address, such as /orders/{order}. Arguments that it
                      does not use go in the body, or in the query for GET. Default: the address itself.
                    maxLength: 2048
                    pattern: ^[^\x00-\x20\x7f#]*$
                    type: string
                required:
                - method
                type: object
              idempotency:
                description: idempotency gives each write a key, so that it can be
                  sent again safely or be made once across tasks.
                properties:
                  argument:
                    description: argument is the argument in which the server takes
                      a key. The model does not see it.
                    maxLength: 256
                    minLength: 1
                    type: string
                  header:
                    description: header is the header in which the server takes a
                      key, such as Idempotency-Key.
                    maxLength: 128
                    pattern: ^[-._a-zA-Z0-9]+$
                    type: string
                  key:
                    description: |-
                      key is a CEL expression over args and task that names the operation, such as 'args.order'. All tasks in the
                      namespace then make one write for each value. If it errors, nothing is sent.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  meta:
                    description: meta is the field of an MCP request's _meta in which
                      the server takes a key.
                    maxLength: 256
                    minLength: 1
                    type: string
                  serverTTL:
                    description: 'serverTTL is how long the server remembers a key.
                      No write is sent again later than that. Default: 24h.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than 0s
                      rule: duration(self) > duration('0s')
                  ttl:
                    description: 'ttl is how long Holdfast remembers a value of key,
                      in a Receipt. Default: 720h.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than 0s
                      rule: duration(self) > duration('0s')
                type: object
                x-kubernetes-validations:
                - message: only one of header, argument and meta may be set
                  rule: '[has(self.header), has(self.argument), has(self.meta)].filter(set,
                    set).size() <= 1'
                - message: one of header, argument, meta and key is required
                  rule: has(self.header) || has(self.argument) || has(self.meta) ||
                    has(self.key)
                - fieldPath: .serverTTL
                  message: needs header, argument or meta
                  rule: '!has(self.serverTTL) || has(self.header) || has(self.argument)
                    || has(self.meta)'
                - fieldPath: .ttl
                  message: needs key
                  rule: '!has(self.ttl) || has(self.key)'
              inputSchema:
                description: |-
                  inputSchema is a JSON Schema (2020-12) for the model's arguments. Arguments that it does not declare are refused
                  unless it sets additionalProperties. Default: the server's for mcp, no arguments for http.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              mcp:
                description: mcp makes the tool a call to an MCP Provider.
                properties:
                  name:
                    description: 'name is the server''s name for the tool. Default:
                      this object''s name.'
                    maxLength: 256
                    minLength: 1
                    type: string
                type: object
              outputSchema:
                description: outputSchema is a JSON Schema for the result. One that
                  does not fit is the fault InvalidResult.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              precondition:
                description: precondition is a lookup before the write, and again
                  after an approval.
                properties:
                  args:
                    description: |-
                      args is a CEL expression that gives the call's arguments, such as '{"id": result.id}'. Default: the arguments of
                      the call that led to this one.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  expect:
                    description: expect is a CEL expression over the lookup's result
                      that must be true for the write to be sent.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  skipWhen:
                    description: skipWhen is a CEL expression over the lookup's result
                      that is true if the write is not needed.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  toolRef:
                    description: toolRef is the Tool to call.
                    properties:
                      name:
                        description: name is the object's name. The object need not
                          exist yet.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - toolRef
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: skipWhen or expect is required
                  rule: has(self.skipWhen) || has(self.expect)
              providerRef:
                description: providerRef is the HTTP or MCP Provider that serves the
                  tool.
                properties:
                  name:
                    description: name is the object's name. The object need not exist
                      yet.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              repeat:
                description: |-
                  repeat is what happens when the model asks again for a write that is done: Replay the recorded result, replay it
                  but run the call if the model insists (Confirm), or Run it. Default: Replay for Write, Run for Idempotent.
                enum:
                - Replay
                - Confirm
                - Run
                type: string
              request:
                description: |-
                  request is a CEL expression over args, task and call.key that gives what is sent, such as
                  '{"amount": args.cents, "customer": task.input.customer}'. If it errors, nothing is. Default: args.
                maxLength: 8192
                minLength: 1
                type: string
              retryPolicyRef:
                description: retryPolicyRef is the RetryPolicy for this tool. It wins
                  over the task's and the Provider's.
                properties:
                  name:
                    description: name is the object's name. The object need not exist
                      yet.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-map-type: atomic
              settle:
                description: |-
                  settle is how long after its timeout a write may still take effect. Holdfast waits that long before it acts on
                  an unknown outcome. Default: 30s.
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
              verify:
                description: verify is a lookup that finds out whether a write took
                  effect when its reply was lost.
                properties:
                  always:
                    description: always also checks writes that reported success.
                      After a mismatch the model plans again.
                    type: boolean
                  args:
                    description: |-
                      args is a CEL expression that gives the call's arguments, such as '{"id": result.id}'. Default: the arguments of
                      the call that led to this one.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  expect:
                    description: |-
                      expect is a CEL expression over the lookup's result, args and call.key. True means that the write took effect;
                      false or a 404, that it did not. Anything else leaves the outcome unknown.
                    maxLength: 8192
                    minLength: 1
                    type: string
                  result:
                    description: 'result is a CEL expression whose value stands in
                      for the lost reply. Default: the lookup''s result.'
                    maxLength: 8192
                    minLength: 1
                    type: string
                  toolRef:
                    description: toolRef is the Tool to call.
                    properties:
                      name:
                        description: name is the object's name. The object need not
                          exist yet.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - expect
                - toolRef
                type: object
                x-kubernetes-map-type: atomic
            required:
            - providerRef
            type: object
            x-kubernetes-validations:
            - message: exactly one of http and mcp is required
              rule: has(self.http) != has(self.mcp)
            - fieldPath: .approvalWhen
              message: only one of approval and approvalWhen may be set
              rule: '!has(self.approval) || !has(self.approvalWhen)'
            - fieldPath: .idempotency.meta
              message: only for mcp
              rule: has(self.mcp) || !self.?idempotency.?meta.hasValue()
            - fieldPath: .effect
              message: must be Write or Idempotent for idempotency, precondition,
                verify and compensate to apply
              rule: '!(has(self.effect) ? self.effect == ''Read'' : has(self.http)
                && self.http.method in [''GET'', ''HEAD'']) || !has(self.idempotency)
                && !has(self.precondition) && !has(self.verify) && !has(self.compensate)'
          status:
            default: {}
            description: status says whether the Tool can be used.
            properties:
              conditions:
                description: conditions holds Ready, whose message names what is missing
                  or wrong.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      default: ""
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              observedGeneration:
                default: -1
                description: observedGeneration is the generation of the spec that
                  this status reflects.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
