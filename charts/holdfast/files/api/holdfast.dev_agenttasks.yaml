---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: agenttasks.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: AgentTask
    listKind: AgentTaskList
    plural: agenttasks
    shortNames:
    - at
    - atask
    singular: agenttask
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.usage.steps
      name: Steps
      type: integer
    - jsonPath: .status.servedBy
      name: Served By
      type: string
    - jsonPath: .status.degraded
      name: Degraded
      priority: 1
      type: boolean
    - jsonPath: .status.usage.retries
      name: Retries
      priority: 1
      type: integer
    - jsonPath: .status.usage.cost
      name: Cost
      priority: 1
      type: number
    - jsonPath: .status.lastFault.class
      name: Last Fault
      priority: 1
      type: string
    - jsonPath: .status.message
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
          AgentTask is one run of an agent, from a prompt to an answer. It survives provider outages, bad model output and
          restarts of the operator. Deleting it stops it and undoes nothing; spec.cancel also undoes its writes.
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
            description: spec is the job. Only suspend, cancel, decisions, limits
              and ttlSecondsAfterFinished may change.
            properties:
              agentRef:
                description: |-
                  agentRef is an Agent that supplies whatever the task leaves unset, from instructions to escalation. Lists,
                  schemas and models replace the Agent's whole.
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
              cancel:
                description: cancel ends the task, and undoes those of its writes
                  that declare compensate. It cannot be unset.
                type: boolean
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
              decisions:
                description: |-
                  decisions answer the questions in status.escalations. They can only be appended. The first with a choice on
                  offer counts.
                items:
                  description: Decision is a person's answer to one question. It is
                    used once.
                  properties:
                    by:
                      description: by is who decided. Holdfast's admission policy
                        requires the caller's own user name.
                      maxLength: 512
                      minLength: 1
                      type: string
                    choice:
                      description: |-
                        choice is one of those that the question offers: Approve or Deny a call, Resend a write, MarkDone a write that
                        took effect, Continue the task or Abort it.
                      enum:
                      - Approve
                      - Deny
                      - Resend
                      - MarkDone
                      - Continue
                      - Abort
                      type: string
                    id:
                      description: id is the question's id in status.escalations.
                      maxLength: 64
                      minLength: 1
                      type: string
                    message:
                      description: message says why.
                      maxLength: 4096
                      minLength: 1
                      type: string
                    result:
                      description: result is any JSON that stands in for the tool's
                        reply. It goes only with MarkDone.
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - choice
                  - id
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 1024
                type: array
                x-kubernetes-list-map-keys:
                - id
                - choice
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: result goes only with the choice MarkDone
                  rule: self.all(d, d.choice == 'MarkDone' || !has(dyn(d).result))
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
              input:
                description: |-
                  input is any JSON, which expressions read as task.input. The model cannot change it, so it is the place for
                  facts that a tool must be able to trust, such as the customer's id.
                x-kubernetes-preserve-unknown-fields: true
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
              prompt:
                description: prompt is what the agent is asked to do.
                maxLength: 262144
                minLength: 1
                type: string
              promptFrom:
                description: promptFrom takes the prompt from a ConfigMap, once, when
                  the task starts.
                properties:
                  configMapKeyRef:
                    description: configMapKeyRef is the ConfigMap and key that hold
                      the prompt.
                    properties:
                      key:
                        description: key is the key in the object's data.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: name is the object's name. The object need not
                          exist yet.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                    x-kubernetes-map-type: atomic
                required:
                - configMapKeyRef
                type: object
                x-kubernetes-map-type: atomic
              resumeFrom:
                description: resumeFrom goes on from a finished task, with its history
                  and its record of writes.
                properties:
                  step:
                    description: 'step is the last reply of the model to keep. Writes
                      made after it are still remembered. Default: all of them.'
                    format: int32
                    maximum: 1000000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  taskRef:
                    description: taskRef is the AgentTask to go on from. It must have
                      finished, with the outcome of every write known.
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
                - taskRef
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
                description: suspend pauses the task until it is unset. A write in
                  flight finishes first.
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
              ttlSecondsAfterFinished:
                description: 'ttlSecondsAfterFinished is how long a finished task
                  is kept. Default: until it is deleted.'
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
                x-kubernetes-validations:
                - message: must be a whole number
                  rule: type(self) == int
            type: object
            x-kubernetes-validations:
            - fieldPath: .prompt
              message: exactly one of prompt and promptFrom is required, or neither
                with resumeFrom
              rule: 'has(self.prompt) ? !has(self.promptFrom) : has(self.promptFrom)
                || has(self.resumeFrom)'
            - fieldPath: .model
              message: one of model, fallbackChainRef and agentRef is required
              reason: FieldValueRequired
              rule: has(self.model) || has(self.agentRef) || has(self.fallbackChainRef)
            - fieldPath: .cancel
              message: cancel cannot be unset
              reason: FieldValueForbidden
              rule: '!has(oldSelf.cancel) || !oldSelf.cancel || has(self.cancel) &&
                self.cancel'
            - fieldPath: .decisions
              message: decisions are append-only
              reason: FieldValueForbidden
              rule: '!has(oldSelf.decisions) || oldSelf.decisions.all(i, d, has(self.decisions)
                && i < size(self.decisions) && self.decisions[i] == d)'
          status:
            default: {}
            description: status is the task's progress, its answer and its checkpoint.
            properties:
              checkpoint:
                description: checkpoint is the task's durable state. Only the operator
                  may write it.
                properties:
                  alone:
                    description: alone says that the owner runs no other task, so
                      that one more crash is this task's doing.
                    type: boolean
                  bucket:
                    description: bucket is the URL of the bucket that holds the segments.
                      It is empty if they are JournalSegments.
                    type: string
                  crashes:
                    description: crashes counts the takeovers since the task last
                      made progress.
                    format: int32
                    type: integer
                  epoch:
                    description: epoch counts claims. A process stops as soon as it
                      sees an epoch other than its own.
                    format: int64
                    type: integer
                  format:
                    description: format is the version of the journal's encoding.
                    format: int32
                    type: integer
                  head:
                    description: head is the digest of the newest sealed segment,
                      which names the one before it.
                    type: string
                  heir:
                    description: heir is the first task that resumed from this one.
                      It alone may undo this task's writes.
                    type: string
                  owner:
                    description: owner is the operator process that runs the task.
                      It is empty while the task is parked or finished.
                    type: string
                  pruned:
                    description: pruned says that the journal was deleted when the
                      task's TTL ran out.
                    type: boolean
                  runID:
                    description: runID is what the task's idempotency keys derive
                      from.
                    type: string
                  size:
                    description: size is the length of the whole journal in bytes,
                      before compression.
                    format: int64
                    type: integer
                  tail:
                    description: tail is the rest of the journal.
                    type: string
                  taskUID:
                    description: taskUID is the task that the checkpoint was written
                      for. Another value means that it was restored.
                    type: string
                  wake:
                    description: wake is what a parked task waits for, beside status.waitingUntil
                      and an edit of its spec.
                    properties:
                      breakers:
                        description: breakers are the ProviderHealths of which one
                          must admit calls.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      now:
                        description: now says that the task was released in mid-run,
                          and waits for nothing.
                        type: boolean
                      objects:
                        description: objects are those of which one must change.
                        items:
                          description: ObjectVersion is an object in the task's namespace
                            as the task last saw it.
                          properties:
                            kind:
                              description: kind is the object's kind.
                              type: string
                            name:
                              description: name is the object's name.
                              type: string
                            version:
                              description: version changes when the object does in
                                a way that matters to a task. It is empty if there
                                was no such object.
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                required:
                - epoch
                - format
                - runID
                - taskUID
                type: object
                x-kubernetes-map-type: atomic
              conditions:
                description: conditions are Ready, Reconciling and Stalled as kstatus
                  reads them, Finished and Degraded.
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
                x-kubernetes-list-type: atomic
              degraded:
                description: |-
                  degraded says that a fallback, cached, truncated or replayed result went into the answer, or that a tool stayed
                  down or a child failed. The Degraded condition says which.
                type: boolean
              escalations:
                description: escalations are the open questions to people. Answer
                  them in spec.decisions.
                items:
                  description: Escalation is an open question to a person.
                  properties:
                    args:
                      description: args are the call's exact arguments, as JSON.
                      type: string
                    argsTruncated:
                      description: argsTruncated says that the journal has more of
                        the arguments; "kubectl holdfast describe" prints all of them.
                      type: boolean
                    choices:
                      description: choices are the answers on offer.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    expires:
                      description: expires is when an approval counts as denied, and
                        any other question fails the task.
                      format: date-time
                      type: string
                    fault:
                      description: fault is the failure that led to the question.
                      type: string
                    id:
                      description: id is what a decision must name. It is never used
                        again.
                      type: string
                    reason:
                      description: reason is Approval, Repeat, OutcomeUnknown, Loop,
                        Exhausted, Restored or CompensationFailed.
                      type: string
                    summary:
                      description: summary says what happened and what each choice
                        does.
                      type: string
                    tool:
                      description: tool is the tool whose call is in question.
                      type: string
                    tried:
                      description: tried lists what Holdfast did before it asked.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - choices
                  - expires
                  - id
                  - reason
                  - summary
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              lastFault:
                description: lastFault is the latest failure, whether or not the task
                  recovered from it.
                properties:
                  class:
                    description: class is the kind of failure, such as RateLimited.
                    type: string
                  message:
                    description: message is the start of what the provider said.
                    type: string
                  provider:
                    description: provider is the Provider that failed.
                    type: string
                  retryAfter:
                    description: retryAfter is the wait that the provider asked for.
                    type: string
                required:
                - class
                type: object
                x-kubernetes-map-type: atomic
              message:
                description: message says the same in a sentence.
                type: string
              observedGeneration:
                default: -1
                description: observedGeneration is the generation of the spec that
                  this status reflects.
                format: int64
                type: integer
              output:
                description: output is the final answer as text, up to 16 KiB.
                type: string
              outputTruncated:
                description: outputTruncated says that the journal has more of the
                  answer; "kubectl holdfast result" prints all of it.
                type: boolean
              phase:
                description: phase is where the task is in its life. Succeeded, Failed
                  and Cancelled are final.
                enum:
                - Pending
                - Running
                - Waiting
                - NeedsDecision
                - Suspended
                - Compensating
                - Succeeded
                - Failed
                - Cancelled
                type: string
              reason:
                description: reason says in one word why the task waits or ended.
                type: string
              result:
                description: result is the final answer as JSON, when the task has
                  an output schema and the answer fits in output.
                x-kubernetes-preserve-unknown-fields: true
              servedBy:
                description: servedBy is the link that gave the latest reply, such
                  as openai/gpt-4o.
                type: string
              usage:
                description: usage is what the task has consumed, with its summarizer,
                  judge and children.
                properties:
                  cost:
                    description: cost is the tokens at the prices that the Providers
                      list.
                    type: number
                  inputTokens:
                    description: inputTokens counts tokens sent to models, cached
                      ones included.
                    format: int64
                    type: integer
                  outputTokens:
                    description: outputTokens counts tokens written by models, reasoning
                      included.
                    format: int64
                    type: integer
                  retries:
                    description: retries counts calls that were made again after a
                      fault.
                    format: int64
                    type: integer
                  steps:
                    description: steps counts the model's replies.
                    format: int64
                    type: integer
                required:
                - cost
                - inputTokens
                - outputTokens
                - retries
                - steps
                type: object
                x-kubernetes-map-type: atomic
              waitingUntil:
                description: waitingUntil is when the present wait ends at the latest.
                format: date-time
                type: string
            type: object
            x-kubernetes-map-type: atomic
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - fieldPath: .spec
          messageExpression: '"%s is immutable: only suspend, cancel, decisions, limits
            and ttlSecondsAfterFinished may change".format([["prompt", "promptFrom",
            "input", "agentRef", "model", "fallbackChainRef", "retryPolicyRef", "tools",
            "output", "context", "resumeFrom", "instructions", "escalation"].filter(f,
            [dyn(self.spec)[?f]] != [dyn(oldSelf.spec)[?f]])[0]])'
          reason: FieldValueForbidden
          rule: '[self.?status.?checkpoint.?size] != [oldSelf.?status.?checkpoint.?size]
            || ["prompt", "promptFrom", "input", "agentRef", "model", "fallbackChainRef",
            "retryPolicyRef", "tools", "output", "context", "resumeFrom"].all(f, [dyn(self.spec)[?f]]
            == [dyn(oldSelf.spec)[?f]]) && [self.spec.?instructions.orValue("")] ==
            [oldSelf.spec.?instructions.orValue("")] && [self.spec.?escalation.?notify]
            == [oldSelf.spec.?escalation.?notify] && [self.spec.?escalation.?timeout.optMap(d,
            duration(d))] == [oldSelf.spec.?escalation.?timeout.optMap(d, duration(d))]'
    selectableFields:
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      status: {}
