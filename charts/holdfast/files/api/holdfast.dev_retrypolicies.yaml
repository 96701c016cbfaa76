---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: retrypolicies.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: RetryPolicy
    listKind: RetryPolicyList
    plural: retrypolicies
    shortNames:
    - rp
    singular: retrypolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.maxAttempts
      name: Attempts
      type: integer
    - jsonPath: .spec.whenExhausted
      name: When Exhausted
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
          RetryPolicy says how calls are retried. The nearest one applies: that of the chain link, the Tool, the task, then the
          Provider. None can make Holdfast repeat a write that is not safe to repeat. An edit reaches running tasks.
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
            description: spec is how to retry.
            properties:
              backoff:
                description: backoff is the wait between attempts, when the provider
                  asks for none.
                properties:
                  factor:
                    description: 'factor multiplies the wait after each attempt. Default:
                      2.'
                    maximum: 100
                    minimum: 1
                    type: number
                  initial:
                    description: 'initial is the first wait. Default: 1s.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                  jitter:
                    description: |-
                      jitter spreads retries out: Full waits any part of the time, Equal at least half of it, Decorrelated draws each
                      wait from the one before, and None waits exactly. Default: Full.
                    enum:
                    - Full
                    - Equal
                    - Decorrelated
                    - None
                    type: string
                  max:
                    description: 'max is the longest wait. Default: 60s.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                type: object
                x-kubernetes-validations:
                - fieldPath: .initial
                  message: must not be more than max
                  rule: '!has(self.initial) || !has(self.max) || duration(self.initial)
                    <= duration(self.max)'
              fallbackAfter:
                description: 'fallbackAfter is the longest wait for a retry while
                  a later link is usable. Default: 5s.'
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
              idleTimeout:
                description: 'idleTimeout bounds silence in a model''s stream. Default:
                  2m.'
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
                x-kubernetes-validations:
                - message: must be more than 0s
                  rule: duration(self) > duration('0s')
              maxAttempts:
                description: 'maxAttempts is the most attempts on one link, the first
                  included. Default: 3, or fewer for some classes.'
                format: int32
                maximum: 10000
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: must be a whole number
                  rule: type(self) == int
              maxElapsed:
                description: 'maxElapsed is the most time spent waiting to retry one
                  link. A longer wait exhausts the link. Default: 30s.'
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
              maxWait:
                description: 'maxWait is how long a task waits for a link to come
                  back. Default: 10m.'
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
              rules:
                description: rules treat some faults differently. The first that matches
                  applies.
                items:
                  description: RetryRule is how to treat the faults that match both
                    faults and statusCodes.
                  properties:
                    action:
                      description: action is to Retry this link, take the next as
                        a Fallback, Fail, or Escalate to a person.
                      enum:
                      - Retry
                      - Fallback
                      - Fail
                      - Escalate
                      type: string
                    backoff:
                      description: backoff replaces the policy's for these faults.
                      properties:
                        factor:
                          description: 'factor multiplies the wait after each attempt.
                            Default: 2.'
                          maximum: 100
                          minimum: 1
                          type: number
                        initial:
                          description: 'initial is the first wait. Default: 1s.'
                          maxLength: 40
                          minLength: 1
                          pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                          type: string
                        jitter:
                          description: |-
                            jitter spreads retries out: Full waits any part of the time, Equal at least half of it, Decorrelated draws each
                            wait from the one before, and None waits exactly. Default: Full.
                          enum:
                          - Full
                          - Equal
                          - Decorrelated
                          - None
                          type: string
                        max:
                          description: 'max is the longest wait. Default: 60s.'
                          maxLength: 40
                          minLength: 1
                          pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .initial
                        message: must not be more than max
                        rule: '!has(self.initial) || !has(self.max) || duration(self.initial)
                          <= duration(self.max)'
                    faults:
                      description: 'faults are the classes that the rule matches.
                        Default: all.'
                      items:
                        description: FaultClass is a kind of failure.
                        enum:
                        - ConnectionFailed
                        - DNSFailed
                        - TLSFailed
                        - Timeout
                        - ServerError
                        - Overloaded
                        - RateLimited
                        - Unauthorized
                        - QuotaExhausted
                        - ModelUnavailable
                        - Unknown
                        - ContentPolicy
                        - InvalidRequest
                        - ContextOverflow
                        - Truncated
                        - MalformedOutput
                        - InvalidOutput
                        - InvalidArguments
                        - ToolError
                        - InvalidResult
                        - Loop
                        - OutcomeUnknown
                        type: string
                      maxItems: 32
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    maxAttempts:
                      description: maxAttempts replaces the policy's for these faults.
                      format: int32
                      maximum: 10000
                      minimum: 1
                      type: integer
                      x-kubernetes-validations:
                      - message: must be a whole number
                        rule: type(self) == int
                    statusCodes:
                      description: 'statusCodes are the HTTP statuses that the rule
                        matches. Default: all, and faults that have none.'
                      items:
                        format: int32
                        maximum: 599
                        minimum: 100
                        type: integer
                        x-kubernetes-validations:
                        - message: must be a whole number
                          rule: type(self) == int
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    timeout:
                      description: timeout replaces the policy's for the attempt after
                        one of these faults.
                      maxLength: 40
                      minLength: 1
                      pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                      type: string
                      x-kubernetes-validations:
                      - message: must be more than 0s
                        rule: duration(self) > duration('0s')
                  type: object
                  x-kubernetes-validations:
                  - message: a rule needs faults or statusCodes
                    rule: has(self.faults) || has(self.statusCodes)
                  - message: a rule needs action, maxAttempts, backoff or timeout
                    rule: has(self.action) || has(self.maxAttempts) || has(self.backoff)
                      || has(self.timeout)
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              timeout:
                description: 'timeout bounds one attempt. Default: 10m for models,
                  30s for tools.'
                maxLength: 40
                minLength: 1
                pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                type: string
                x-kubernetes-validations:
                - message: must be more than 0s
                  rule: duration(self) > duration('0s')
              whenExhausted:
                description: |-
                  whenExhausted is what happens when no link is left and the fault may pass: Wait for up to maxWait, Fail, or
                  Escalate to a person. Default: Wait, but a task goes on without a tool that only reads.
                enum:
                - Wait
                - Fail
                - Escalate
                type: string
            type: object
          status:
            default: {}
            description: status says whether the RetryPolicy can be used.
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
