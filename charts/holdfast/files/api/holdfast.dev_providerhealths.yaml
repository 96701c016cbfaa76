---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: providerhealths.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: ProviderHealth
    listKind: ProviderHealthList
    plural: providerhealths
    shortNames:
    - ph
    singular: providerhealth
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.providerRef.name
      name: Provider
      type: string
    - jsonPath: .spec.target
      name: Target
      type: string
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.failures
      name: Failures
      type: string
    - jsonPath: .status.lastFault.class
      name: Last Fault
      type: string
    - jsonPath: .status.nextProbe
      name: Next Probe
      type: string
    - jsonPath: .spec.override.mode
      name: Override
      priority: 1
      type: string
    - jsonPath: .spec.drill.fault
      name: Drill
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ProviderHealth is one circuit breaker of a Provider. The operator makes it, and all its replicas follow it. People may
          set spec.override and spec.drill.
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
            description: spec says whose breaker this is, and what people want of
              it.
            properties:
              drill:
                description: drill fails calls on purpose, before they are sent, to
                  rehearse an outage.
                properties:
                  fault:
                    description: fault is the class that calls fail with.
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
                  percent:
                    description: 'percent is the share of calls that fail. Default:
                      100.'
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  until:
                    description: until is when the drill ends, such as 2030-01-31T12:00:00Z.
                    format: date-time
                    maxLength: 40
                    pattern: ^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-](0\d|1[0-4]):[0-5]\d)$
                    type: string
                required:
                - fault
                - until
                type: object
                x-kubernetes-map-type: atomic
              override:
                description: override overrules the breaker.
                properties:
                  mode:
                    description: mode is Drain to send no calls, or Force to send
                      them whatever the breaker says.
                    enum:
                    - Drain
                    - Force
                    type: string
                  until:
                    description: 'until is when the override ends, such as 2030-01-31T12:00:00Z.
                      Default: when it is removed.'
                    format: date-time
                    maxLength: 40
                    pattern: ^2\d{3}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-](0\d|1[0-4]):[0-5]\d)$
                    type: string
                required:
                - mode
                type: object
                x-kubernetes-map-type: atomic
              providerRef:
                description: providerRef is the Provider that the breaker belongs
                  to.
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
              target:
                description: |-
                  target is the model or tool that the breaker covers. It is empty on the Provider's own ProviderHealth, whose
                  override and drill also apply to each target that has none of its own.
                maxLength: 256
                type: string
            required:
            - providerRef
            type: object
            x-kubernetes-validations:
            - message: providerRef and target are immutable
              reason: FieldValueForbidden
              rule: 'self.providerRef == oldSelf.providerRef && (has(self.target)
                ? self.target : "") == (has(oldSelf.target) ? oldSelf.target : "")'
          status:
            default: {}
            description: status is the state of the breaker.
            properties:
              conditions:
                description: 'conditions are the state: Available, BreakerOpen, BreakerHalfOpen
                  and RateLimited.'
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
              decidedBy:
                description: decidedBy is the replica that made the latest change
                  of state, by the name of its Lease.
                maxLength: 253
                type: string
              failures:
                description: failures is the share of recent calls that failed, such
                  as 62%.
                maxLength: 8
                type: string
              heldUntil:
                description: |-
                  heldUntil is the end of a wait that the provider has asked all callers for. Only the ProviderHealth with no
                  target has it.
                format: date-time
                type: string
              lastFault:
                description: lastFault is the latest failure.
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
              nextProbe:
                description: nextProbe is when an open breaker lets a call through.
                format: date-time
                type: string
              observedGeneration:
                default: -1
                description: observedGeneration is the generation of the spec that
                  this status reflects.
                format: int64
                type: integer
              spend:
                description: spend is what counts against the Provider's limits.cost.
                  Only the ProviderHealth with no target has it.
                properties:
                  amount:
                    description: amount is the total of all replicas. Each adds to
                      it at least every 10 seconds.
                    minimum: 0
                    type: number
                  since:
                    description: 'since is the start of the period. Periods are aligned
                      to UTC: one of 24h starts at midnight.'
                    format: date-time
                    type: string
                required:
                - amount
                - since
                type: object
                x-kubernetes-map-type: atomic
              state:
                description: state repeats the conditions in one word.
                enum:
                - Closed
                - Open
                - HalfOpen
                type: string
              transitions:
                description: transitions counts the breaker's changes of state. Replicas
                  follow the state with the higher count.
                format: int64
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
