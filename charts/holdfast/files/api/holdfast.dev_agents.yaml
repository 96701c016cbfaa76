---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: agents.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: Agent
    listKind: AgentList
    plural: agents
    shortNames:
    - hfagent
    singular: agent
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.model.name
      name: Model
      type: string
    - jsonPath: .spec.fallbackChainRef.name
      name: Chain
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      type: boolean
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
          Agent holds instructions, models, tools and limits for many tasks. A task takes its copy when it starts, so an edit
          reaches only later tasks; suspend reaches all of them.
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
            description: spec is the definition that tasks share.
            properties:
              context:
                description: context says how the history is kept within the model's
                  window.
                properties:
                  maxToolResultBytes:
                    description: 'maxToolResultBytes is how much of one tool result
                      the model sees. It is told when there was more. Default: 65536.'
                    format: int32
                    maximum: 16777216
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  summarizer:
                    description: 'summarizer condenses older turns when the history
                      outgrows the window. Default: the task''s own model.'
                    properties:
                      model:
                        description: model does the job. Its tokens count towards
                          the task's usage.
                        properties:
                          maxOutputTokens:
                            description: maxOutputTokens is the budget for one reply.
                              It doubles when a reply is cut off, up to the model's
                              own limit.
                            format: int32
                            maximum: 100000000
                            minimum: 1
                            type: integer
                            x-kubernetes-validations:
                            - message: must be a whole number
                              rule: type(self) == int
                          name:
                            description: name is the model's name as the provider
                              spells it, such as gpt-4o.
                            maxLength: 256
                            minLength: 1
                            type: string
                          parameters:
                            description: parameters are further fields of the request's
                              body, passed to the provider as they are.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          providerRef:
                            description: providerRef is the Provider that serves the
                              model.
                            properties:
                              name:
                                description: name is the object's name. The object
                                  need not exist yet.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          temperature:
                            description: 'temperature is the sampling temperature.
                              Default: the provider''s.'
                            maximum: 2
                            minimum: 0
                            type: number
                        required:
                        - name
                        - providerRef
                        type: object
                        x-kubernetes-map-type: atomic
                    required:
                    - model
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              escalation:
                description: escalation says how people are asked.
                properties:
                  notify:
                    description: |-
                      notify is a Tool to call once for each question. Its args see escalation and task, as in
                      '{"text": escalation.summary}'.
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
                            description: name is the object's name. The object need
                              not exist yet.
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
                  timeout:
                    description: |-
                      timeout is how long a question stays open. After it, an approval counts as denied and any other question fails
                      the task. 0s means never ask. Default: 24h.
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              fallbackChainRef:
                description: fallbackChainRef is the FallbackChain to try after model.
                  Without model, the chain must start with one.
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
              instructions:
                description: instructions are the system prompt.
                maxLength: 262144
                type: string
              limits:
                description: |-
                  limits bound the work. A task at a limit fails and keeps its work for resumeFrom; if failing would undo writes,
                  it asks first. They may be changed while the task runs.
                properties:
                  activeTime:
                    description: 'activeTime is the most time spent working. Queueing,
                      parking and waiting for people do not count. Default: 1h.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                  cost:
                    description: |-
                      cost is the most that the task may spend, at the prices that its Providers list. The task stays Pending while
                      one of its models has no price. Default: no limit.
                    maximum: 1000000000
                    minimum: 0
                    type: number
                  deadline:
                    description: 'deadline is the most wall-clock time from the task''s
                      creation, such as 30m. Default: no limit.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                  repeats:
                    description: 'repeats is how often the model may repeat itself
                      before that counts as a loop. Default: 3.'
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  replans:
                    description: 'replans is how often the model may plan again after
                      a write fails its verification. Default: 2.'
                    format: int32
                    maximum: 1000000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  retries:
                    description: 'retries is the most calls that the whole task may
                      make again after faults. Default: no limit.'
                    format: int32
                    maximum: 1000000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  steps:
                    description: 'steps is the most replies that the model may give.
                      Default: 100.'
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  tokens:
                    description: 'tokens is the most input and output tokens together.
                      Default: no limit.'
                    format: int64
                    maximum: 1000000000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                type: object
                x-kubernetes-map-type: atomic
              model:
                description: model is the first model to try.
                properties:
                  maxOutputTokens:
                    description: maxOutputTokens is the budget for one reply. It doubles
                      when a reply is cut off, up to the model's own limit.
                    format: int32
                    maximum: 100000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  name:
                    description: name is the model's name as the provider spells it,
                      such as gpt-4o.
                    maxLength: 256
                    minLength: 1
                    type: string
                  parameters:
                    description: parameters are further fields of the request's body,
                      passed to the provider as they are.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  providerRef:
                    description: providerRef is the Provider that serves the model.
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
                  temperature:
                    description: 'temperature is the sampling temperature. Default:
                      the provider''s.'
                    maximum: 2
                    minimum: 0
                    type: number
                required:
                - name
                - providerRef
                type: object
                x-kubernetes-map-type: atomic
              output:
                description: output says what counts as an answer, and how to repair
                  one that falls short.
                properties:
                  checks:
                    description: checks must all hold for the answer.
                    items:
                      description: Check is a rule for the answer.
                      properties:
                        expr:
                          description: expr is a CEL expression over output, prompt
                            and task that must be true, such as 'size(output.sources)
                            >= 2'.
                          maxLength: 8192
                          minLength: 1
                          type: string
                        message:
                          description: message is what the model is told when expr
                            is false.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - expr
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  judge:
                    description: judge has a second model accept or reject the answer.
                    properties:
                      criteria:
                        description: criteria say what a good answer is.
                        maxLength: 65536
                        minLength: 1
                        type: string
                      model:
                        description: model is the judge.
                        properties:
                          maxOutputTokens:
                            description: maxOutputTokens is the budget for one reply.
                              It doubles when a reply is cut off, up to the model's
                              own limit.
                            format: int32
                            maximum: 100000000
                            minimum: 1
                            type: integer
                            x-kubernetes-validations:
                            - message: must be a whole number
                              rule: type(self) == int
                          name:
                            description: name is the model's name as the provider
                              spells it, such as gpt-4o.
                            maxLength: 256
                            minLength: 1
                            type: string
                          parameters:
                            description: parameters are further fields of the request's
                              body, passed to the provider as they are.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          providerRef:
                            description: providerRef is the Provider that serves the
                              model.
                            properties:
                              name:
                                description: name is the object's name. The object
                                  need not exist yet.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          temperature:
                            description: 'temperature is the sampling temperature.
                              Default: the provider''s.'
                            maximum: 2
                            minimum: 0
                            type: number
                        required:
                        - name
                        - providerRef
                        type: object
                        x-kubernetes-map-type: atomic
                    required:
                    - criteria
                    - model
                    type: object
                  maxRepairs:
                    description: 'maxRepairs is how often the model is told what is
                      wrong and asked again. Default: 2.'
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  promptVariants:
                    description: promptVariants are other instructions, tried in order
                      when repairs fail.
                    items:
                      maxLength: 262144
                      minLength: 1
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  requiredTools:
                    description: requiredTools names the tools that must have succeeded
                      before the task may finish.
                    items:
                      maxLength: 256
                      minLength: 1
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                  sanitizer:
                    description: sanitizer reformats the answer as a last resort.
                    properties:
                      model:
                        description: model does the job. Its tokens count towards
                          the task's usage.
                        properties:
                          maxOutputTokens:
                            description: maxOutputTokens is the budget for one reply.
                              It doubles when a reply is cut off, up to the model's
                              own limit.
                            format: int32
                            maximum: 100000000
                            minimum: 1
                            type: integer
                            x-kubernetes-validations:
                            - message: must be a whole number
                              rule: type(self) == int
                          name:
                            description: name is the model's name as the provider
                              spells it, such as gpt-4o.
                            maxLength: 256
                            minLength: 1
                            type: string
                          parameters:
                            description: parameters are further fields of the request's
                              body, passed to the provider as they are.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          providerRef:
                            description: providerRef is the Provider that serves the
                              model.
                            properties:
                              name:
                                description: name is the object's name. The object
                                  need not exist yet.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                                type: string
                            required:
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          temperature:
                            description: 'temperature is the sampling temperature.
                              Default: the provider''s.'
                            maximum: 2
                            minimum: 0
                            type: number
                        required:
                        - name
                        - providerRef
                        type: object
                        x-kubernetes-map-type: atomic
                    required:
                    - model
                    type: object
                  schema:
                    description: schema is a JSON Schema (2020-12) for the answer.
                      With one, the answer also appears as JSON in status.result.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  whenExhausted:
                    description: 'whenExhausted is what happens when no answer passes:
                      Fail the task, or Escalate to a person. Default: Fail.'
                    enum:
                    - Fail
                    - Escalate
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              retryPolicyRef:
                description: retryPolicyRef is the RetryPolicy for calls whose chain
                  link or Tool names none. It wins over the Provider's.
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
              suspend:
                description: suspend pauses every task that uses this Agent. A write
                  in flight finishes first.
                type: boolean
              tools:
                description: tools are what the model may call.
                items:
                  description: ToolSource offers the model a Tool, tools of an MCP
                    server, or another Agent.
                  properties:
                    agentRef:
                      description: agentRef is an Agent that the model may delegate
                        to. Each call runs as a child AgentTask.
                      properties:
                        name:
                          description: name is the object's name. The object need
                            not exist yet.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                    include:
                      description: include lists the names to import from providerRef,
                        in which * matches any text.
                      items:
                        maxLength: 256
                        minLength: 1
                        type: string
                      maxItems: 128
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    providerRef:
                      description: providerRef is an MCP Provider whose tools are
                        imported. A tool that a Tool object covers is never imported.
                      properties:
                        name:
                          description: name is the object's name. The object need
                            not exist yet.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                    toolRef:
                      description: toolRef is a Tool.
                      properties:
                        name:
                          description: name is the object's name. The object need
                            not exist yet.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: each entry needs exactly one of toolRef, providerRef and
                    agentRef
                  rule: 'self.all(t, has(t.toolRef) ? !has(t.providerRef) && !has(t.agentRef)
                    : has(t.providerRef) != has(t.agentRef))'
                - message: providerRef and include go together
                  rule: self.all(t, has(t.providerRef) == has(t.include))
            type: object
          status:
            default: {}
            description: status says whether the Agent can be used.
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
