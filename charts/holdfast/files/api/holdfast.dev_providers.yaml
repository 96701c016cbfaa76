---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: providers.holdfast.dev
spec:
  group: holdfast.dev
  names:
    categories:
    - holdfast
    kind: Provider
    listKind: ProviderList
    plural: providers
    shortNames:
    - prov
    singular: provider
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .spec.protocol
      name: Protocol
      type: string
    - jsonPath: .spec.url
      name: URL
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
        description: 'Provider is one outside service: a model API, an MCP server
          or an HTTP API. An edit reaches running tasks.'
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
            description: spec is how to reach the service, and how hard to press it.
            properties:
              auth:
                description: 'auth is the credentials to send. Each Secret needs the
                  label holdfast.dev/credentials: "true".'
                minProperties: 1
                properties:
                  headers:
                    description: headers are sent with values from Secrets.
                    items:
                      description: AuthHeader is a header with a secret value.
                      properties:
                        name:
                          description: name is the header's name.
                          maxLength: 128
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        prefix:
                          description: prefix goes before the secret, such as "Token
                            token=".
                          maxLength: 4096
                          pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                          type: string
                        secretKeyRef:
                          description: secretKeyRef is the Secret and key that hold
                            the value.
                          properties:
                            key:
                              description: key is the key in the object's data.
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]+$
                              type: string
                            name:
                              description: name is the object's name. The object need
                                not exist yet.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              type: string
                          required:
                          - key
                          - name
                          type: object
                          x-kubernetes-map-type: atomic
                      required:
                      - name
                      - secretKeyRef
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  oauth2:
                    description: oauth2 fetches bearer tokens with the client credentials
                      grant.
                    properties:
                      clientID:
                        description: clientID is the client's id.
                        maxLength: 1024
                        minLength: 1
                        type: string
                      clientSecretRef:
                        description: clientSecretRef is the Secret and key that hold
                          the client's secret.
                        properties:
                          key:
                            description: key is the key in the object's data.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: name is the object's name. The object need
                              not exist yet.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      scopes:
                        description: scopes are the scopes to ask for.
                        items:
                          maxLength: 1024
                          minLength: 1
                          type: string
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: atomic
                      tokenURL:
                        description: tokenURL is the server's token endpoint.
                        maxLength: 2048
                        type: string
                        x-kubernetes-validations:
                        - message: must be an http or https URL
                          rule: isURL(self) && url(self).getScheme() in ["http", "https"]
                            && url(self).getHostname() != ""
                        - message: must not hold a user name or password; keep those
                            in a Secret
                          rule: '!self.matches(''^[^/]*//[^/?#]*@'')'
                    required:
                    - clientID
                    - clientSecretRef
                    - tokenURL
                    type: object
                  secretKeyRef:
                    description: 'secretKeyRef is an API key, sent where the protocol
                      expects it: as a bearer token for MCP and HTTP.'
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
                type: object
                x-kubernetes-validations:
                - message: only one of secretKeyRef and oauth2 may be set
                  rule: '!has(self.secretKeyRef) || !has(self.oauth2)'
              breaker:
                description: breaker stops calls while the Provider fails. "kubectl
                  get providerhealth" shows its state.
                properties:
                  cooldown:
                    description: 'cooldown is how long the breaker stays open before
                      it lets probes through. Default: 30s.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than 0s
                      rule: duration(self) > duration('0s')
                  failurePercent:
                    description: 'failurePercent is the share of failures that opens
                      the breaker once it has seen minCalls. Default: 40.'
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  failures:
                    description: 'failures is how many failures in a row open the
                      breaker while it has seen fewer than minCalls. Default: 5.'
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  minCalls:
                    description: 'minCalls is how many calls in the window it takes
                      for failurePercent to apply. Default: 50.'
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  probes:
                    description: 'probes is how many calls each replica lets through
                      at once after cooldown. Default: 1.'
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  scope:
                    description: |-
                      scope gives one breaker to the whole Provider, to each Model or to each Tool. Default: Model for model
                      protocols, Provider for MCP and HTTP.
                    enum:
                    - Provider
                    - Model
                    - Tool
                    type: string
                  successes:
                    description: 'successes is how many probes in a row must succeed
                      to close the breaker. Default: 2.'
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  window:
                    description: 'window is how long a call counts. At most the latest
                      100 do. Default: 60s.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than 0s
                      rule: duration(self) > duration('0s')
                type: object
              caBundle:
                description: 'caBundle is the certificate authorities to trust for
                  this Provider, as PEM text. Default: the system''s.'
                maxLength: 262144
                type: string
              headers:
                additionalProperties:
                  description: HeaderValue is one line of text.
                  maxLength: 4096
                  pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                  type: string
                description: headers are sent with every request. Credentials belong
                  in auth.headers.
                maxProperties: 64
                type: object
                x-kubernetes-validations:
                - message: a header's name is up to 128 letters, digits, hyphens,
                    dots and underscores
                  rule: self.all(name, name.matches('^[-._a-zA-Z0-9]{1,128}$'))
              healthCheck:
                description: 'healthCheck polls the Provider even when no task calls
                  it. Default: none.'
                properties:
                  interval:
                    description: 'interval is the time between checks. Default: 30s.'
                    maxLength: 40
                    minLength: 1
                    pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                    type: string
                    x-kubernetes-validations:
                    - message: must be more than 0s
                      rule: duration(self) > duration('0s')
                  path:
                    description: 'path is added to the Provider''s address, such as
                      /models. Default: the address itself.'
                    maxLength: 2048
                    pattern: ^[^\x00-\x20\x7f#]*$
                    type: string
                type: object
              limits:
                description: 'limits cap what all tasks together send, across the
                  operator''s replicas. Default: none.'
                properties:
                  concurrency:
                    description: concurrency is the most calls in flight.
                    format: int32
                    maximum: 1000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  cost:
                    description: cost is the most spending in a period, at the prices
                      in models.
                    properties:
                      max:
                        description: max is the amount.
                        exclusiveMinimum: true
                        maximum: 1000000000
                        minimum: 0
                        type: number
                      per:
                        description: per is the period, such as 24h.
                        maxLength: 40
                        minLength: 1
                        pattern: ^(0|(\d{1,5}(\.\d{1,9})?h)?(\d{1,7}(\.\d{1,9})?(m|s|ms|us|µs|ns)){0,3})$
                        type: string
                        x-kubernetes-validations:
                        - message: must be more than 0s
                          rule: duration(self) > duration('0s')
                    required:
                    - max
                    - per
                    type: object
                  requestsPerMinute:
                    description: requestsPerMinute is the most calls a minute.
                    format: int32
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  tokensPerMinute:
                    description: tokensPerMinute is the most tokens a minute.
                    format: int64
                    maximum: 1000000000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                type: object
              maxTokensField:
                description: |-
                  maxTokensField is the request field for the output budget, on which servers of the protocol OpenAI differ.
                  Default: chosen by host and model.
                enum:
                - max_tokens
                - max_completion_tokens
                type: string
              models:
                description: models are facts about the Provider's models. A model
                  need not be listed to be used, but cost limits need its price.
                items:
                  description: ModelFacts is what is known about a model.
                  properties:
                    contextWindow:
                      description: contextWindow is the most tokens that the model
                        takes. With it, a long history is compacted before it is refused.
                      format: int32
                      maximum: 1000000000
                      minimum: 1
                      type: integer
                      x-kubernetes-validations:
                      - message: must be a whole number
                        rule: type(self) == int
                    maxOutputTokens:
                      description: maxOutputTokens is the most tokens that the model
                        writes in one reply.
                      format: int32
                      maximum: 100000000
                      minimum: 1
                      type: integer
                      x-kubernetes-validations:
                      - message: must be a whole number
                        rule: type(self) == int
                    name:
                      description: name is the model's name as the provider spells
                        it.
                      maxLength: 256
                      minLength: 1
                      type: string
                    price:
                      description: price is what a million tokens cost, in the currency
                        of the cost limits.
                      properties:
                        input:
                          description: input is the price of a million tokens sent
                            to the model.
                          maximum: 1000000000
                          minimum: 0
                          type: number
                        output:
                          description: output is the price of a million tokens written
                            by the model.
                          maximum: 1000000000
                          minimum: 0
                          type: number
                      required:
                      - input
                      - output
                      type: object
                  required:
                  - name
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              protocol:
                description: |-
                  protocol is OpenAI (Chat Completions, and servers compatible with it), OpenAIResponses, Anthropic or Gemini for
                  models; MCP (Streamable HTTP) or HTTP for tools.
                enum:
                - OpenAI
                - OpenAIResponses
                - Anthropic
                - Gemini
                - MCP
                - HTTP
                type: string
              retryBudget:
                description: retryBudget caps retries as a share of calls, so that
                  an outage does not multiply traffic.
                properties:
                  maxPerMinute:
                    description: 'maxPerMinute is the most retries a minute however
                      many the calls. Default: no limit.'
                    format: int32
                    maximum: 1000000000
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  minPerMinute:
                    description: 'minPerMinute is the retries a minute that are allowed
                      however few the calls. Default: 100.'
                    format: int32
                    maximum: 1000000000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  percent:
                    description: 'percent is the retries allowed for every hundred
                      calls. Default: 30.'
                    format: int32
                    maximum: 1000
                    minimum: 0
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                type: object
                x-kubernetes-validations:
                - fieldPath: .minPerMinute
                  message: must not be more than maxPerMinute
                  rule: '!has(self.minPerMinute) || !has(self.maxPerMinute) || self.minPerMinute
                    <= self.maxPerMinute'
              retryPolicyRef:
                description: retryPolicyRef is the RetryPolicy for calls whose chain
                  link, Tool and task name none.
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
              stream:
                description: 'stream asks a model to stream its replies, so that one
                  that goes silent is noticed early. Default: true.'
                type: boolean
              url:
                description: |-
                  url is the base address as the vendor's SDK takes it, such as https://api.openai.com/v1. Default: the vendor's
                  own. MCP and HTTP have no default.
                maxLength: 2048
                type: string
                x-kubernetes-validations:
                - message: must be an http or https URL
                  rule: isURL(self) && url(self).getScheme() in ["http", "https"]
                    && url(self).getHostname() != ""
                - message: must not hold a user name or password; keep those in a
                    Secret
                  rule: '!self.matches(''^[^/]*//[^/?#]*@'')'
              urlFrom:
                description: urlFrom takes the address from a Secret, for one that
                  is itself a credential, such as a webhook's.
                properties:
                  secretKeyRef:
                    description: secretKeyRef is the Secret and key that hold the
                      address.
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
                - secretKeyRef
                type: object
            required:
            - protocol
            type: object
            x-kubernetes-validations:
            - fieldPath: .urlFrom
              message: only one of url and urlFrom may be set
              rule: '!has(self.url) || !has(self.urlFrom)'
            - fieldPath: .url
              message: MCP and HTTP need url or urlFrom
              reason: FieldValueRequired
              rule: '!(self.protocol in [''MCP'', ''HTTP'']) || has(self.url) || has(self.urlFrom)'
            - message: stream, models, limits.tokensPerMinute and limits.cost are
                only for model protocols
              rule: '!(self.protocol in [''MCP'', ''HTTP'']) || !has(self.stream)
                && !has(self.models) && !self.?limits.?tokensPerMinute.hasValue()
                && !self.?limits.?cost.hasValue()'
            - fieldPath: .maxTokensField
              message: only for the protocol OpenAI
              rule: '!has(self.maxTokensField) || self.protocol == ''OpenAI'''
            - fieldPath: .breaker.scope
              message: Model is for model protocols, and Tool for MCP and HTTP
              rule: 'self.?breaker.?scope.orValue("") != (self.protocol in ["MCP",
                "HTTP"] ? "Model" : "Tool")'
          status:
            default: {}
            description: status says whether the Provider can be used.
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
              revision:
                description: revision changes when the Provider's credentials or its
                  list of MCP tools do. It wakes tasks that wait for that.
                maxLength: 128
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
