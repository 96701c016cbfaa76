---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: fallbackchains.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: FallbackChain
    listKind: FallbackChainList
    plural: fallbackchains
    shortNames:
    - fc
    - chain
    singular: fallbackchain
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.serving
      name: Serving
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
          FallbackChain lists what to try when a model or a tool fails. A task's chain starts with a model; a Tool's chain lists
          what stands in for that tool. An edit reaches running tasks.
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
            description: spec is what to try, in order.
            properties:
              links:
                description: links are tried in order. Whatever serves must still
                  satisfy the task's output.
                items:
                  description: Link is one way to get a result. Cache, agent and replies
                    never stand in for a task that has made a write.
                  properties:
                    agent:
                      description: agent hands the prompt to a simpler Agent.
                      properties:
                        agentRef:
                          description: agentRef is the Agent.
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
                      - agentRef
                      type: object
                    cache:
                      description: cache serves the last good result for the same
                        input, marked with its age.
                      properties:
                        maxAge:
                          description: maxAge is the age of the oldest result that
                            may serve.
                          maxLength: 40
                          minLength: 1
                          pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                          type: string
                          x-kubernetes-validations:
                          - message: must be more than 0s
                            rule: duration(self) > duration('0s')
                      required:
                      - maxAge
                      type: object
                    fail:
                      description: fail gives up with a message.
                      properties:
                        message:
                          description: message is what the failure says.
                          maxLength: 4096
                          minLength: 1
                          type: string
                      required:
                      - message
                      type: object
                    faults:
                      description: 'faults are the classes after which this link is
                        tried. Default: all.'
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
                    model:
                      description: model takes over the task, with its whole history.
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
                          description: name is the model's name as the provider spells
                            it, such as gpt-4o.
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
                              description: name is the object's name. The object need
                                not exist yet.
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
                    replies:
                      description: replies are fixed answers. The first that applies
                        is given.
                      items:
                        description: Reply is a fixed answer.
                        properties:
                          text:
                            description: text is the answer.
                            maxLength: 16384
                            minLength: 1
                            type: string
                          when:
                            description: 'when is a CEL expression that says whether
                              the reply applies, such as ''prompt.contains("refund")''.
                              Default: always.'
                            maxLength: 8192
                            minLength: 1
                            type: string
                        required:
                        - text
                        type: object
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-type: atomic
                    retryPolicyRef:
                      description: retryPolicyRef is the RetryPolicy for this link.
                        It wins over all others.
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
                    tool:
                      description: 'tool stands in for the Tool whose chain this is.
                        Its args see that Tool''s, as in ''{"q": args.query}''.'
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
                  type: object
                  x-kubernetes-validations:
                  - message: a link needs exactly one of model, tool, cache, agent,
                      replies and fail
                    rule: '[has(self.model), has(self.tool), has(self.cache), has(self.agent),
                      has(self.replies), has(self.fail)].exists_one(set, set)'
                  - fieldPath: .retryPolicyRef
                    message: only model and tool links are retried
                    rule: '!has(self.retryPolicyRef) || has(self.model) || has(self.tool)'
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - links
            type: object
          status:
            default: {}
            description: status says whether the FallbackChain can be used.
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
              links:
                description: links is the health of each link, in order.
                items:
                  description: LinkStatus is the health of a link.
                  properties:
                    kind:
                      description: kind is the sort of link.
                      maxLength: 32
                      type: string
                    name:
                      description: name identifies the link, such as openai/gpt-4o.
                      maxLength: 512
                      type: string
                    state:
                      description: state says whether the link is usable. For a model
                        or tool it follows the breaker.
                      maxLength: 32
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                default: -1
                description: observedGeneration is the generation of the spec that
                  this status reflects.
                format: int64
                type: integer
              serving:
                description: serving is the name of the first link that is usable
                  now.
                maxLength: 512
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
