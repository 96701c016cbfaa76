version: "2"

run:
  build-tags: [bench, chaos, install, interop]

linters:
  default: standard
  enable:
  - bidichk
  - bodyclose
  - copyloopvar
  - depguard
  - durationcheck
  - errorlint
  - fatcontext
  - ginkgolinter
  - gocheckcompilerdirectives
  - gocognit
  - gocritic
  - godox
  - gosec
  - intrange
  - loggercheck
  - makezero
  - misspell
  - modernize
  - nilerr
  - nilnesserr
  - noctx
  - nolintlint
  - nosprintfhostport
  - revive
  - unconvert
  - unparam
  - usestdlibvars
  - wastedassign
  exclusions:
    presets: [std-error-handling]
    rules:
    # Tests and development programs run commands, read files and serve loopback as they please.
    - path: (_test\.go$|^test/|^hack/)
      linters: [gosec, noctx]
    - path: _test\.go$
      linters: [bodyclose, gocognit, unparam]
  settings:
    gocognit:
      min-complexity: 30
    gosec:
      excludes:
      - G104 # errcheck reports unchecked errors.
      - G115 # It flags every narrowing conversion, bounded or not.
      - G404 # Jitter and sampling need no cryptographic randomness.
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
      - name: blank-imports
      - name: context-as-argument
      - name: context-keys-type
      - name: early-return
      - name: error-return
      - name: error-strings
      - name: exported
        arguments: [disable-stuttering-check, disable-checks-on-methods]
      - name: indent-error-flow
      - name: package-comments
      - name: receiver-naming
      - name: superfluous-else
      - name: time-equal
      - name: unexported-return
      - name: var-declaration
    staticcheck:
      dot-import-whitelist: [github.com/onsi/ginkgo/v2, github.com/onsi/gomega]
    depguard:
      rules:
        no-io:
          list-mode: lax
          files: ["**/internal/agent/**", "**/internal/journal/**", "**/internal/resilience/**", "!$test"]
          deny:
          - {pkg: net/http, desc: the core knows no protocol}
          - {pkg: k8s.io/client-go, desc: the core knows no Kubernetes client}
          - {pkg: sigs.k8s.io/controller-runtime, desc: the core knows no Kubernetes client}
        # The layers, from the bottom up. A package imports only from its own layer and those before it.
        base:
          list-mode: lax
          files: ["${config-path}/internal/{fault,text,version,fair,pacing,shallow,transcript}/**", "${config-path}/api/**", "!$test"]
          deny: &internal [{pkg: holdfast.dev/holdfast/, desc: see the layers in .golangci.yml}]
          allow: [
            &api holdfast.dev/holdfast/api,
            &fault holdfast.dev/holdfast/internal/fault,
            &text holdfast.dev/holdfast/internal/text,
            &version holdfast.dev/holdfast/internal/version,
            &fair holdfast.dev/holdfast/internal/fair,
            &transcript holdfast.dev/holdfast/internal/transcript,
          ]
        wire:
          list-mode: lax
          files: ["${config-path}/internal/{schema,expr,compiled,classify,outbound,secret,model,tool}/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript,
            &schema holdfast.dev/holdfast/internal/schema,
            &expr holdfast.dev/holdfast/internal/expr,
            &compiled holdfast.dev/holdfast/internal/compiled,
            &classify holdfast.dev/holdfast/internal/classify,
            &outbound holdfast.dev/holdfast/internal/outbound,
            &secret holdfast.dev/holdfast/internal/secret,
            &model holdfast.dev/holdfast/internal/model,
            &tool holdfast.dev/holdfast/internal/tool$,
            &tools holdfast.dev/holdfast/internal/tool/,
          ]
        format:
          list-mode: lax
          files: ["${config-path}/internal/{resilience,journal,plan}/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript, *schema, *expr, *compiled, *classify, *outbound,
            *secret, *model, *tool, *tools,
            &resilience holdfast.dev/holdfast/internal/resilience,
            &journal holdfast.dev/holdfast/internal/journal,
            &plan holdfast.dev/holdfast/internal/plan,
          ]
        decisions:
          list-mode: lax
          files: ["${config-path}/internal/{escalation,toolcall,effect,output,agent}/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript, *schema, *expr, *compiled, *classify, *outbound,
            *secret, *model, *tool, *tools, *resilience, *journal, *plan,
            &escalation holdfast.dev/holdfast/internal/escalation,
            &toolcall holdfast.dev/holdfast/internal/toolcall,
            &effect holdfast.dev/holdfast/internal/effect,
            &output holdfast.dev/holdfast/internal/output,
            &agent holdfast.dev/holdfast/internal/agent,
          ]
        storage:
          list-mode: lax
          files: ["${config-path}/internal/{checkpoint,bucket,receipt,status}/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript, *schema, *expr, *compiled, *classify, *outbound,
            *secret, *model, *tool, *tools, *resilience, *journal, *plan, *escalation, *toolcall, *effect, *output,
            *agent,
            &checkpoint holdfast.dev/holdfast/internal/checkpoint,
            &bucket holdfast.dev/holdfast/internal/bucket,
            &receipt holdfast.dev/holdfast/internal/receipt,
            &status holdfast.dev/holdfast/internal/status,
          ]
        running:
          list-mode: lax
          files: ["${config-path}/internal/{runner,telemetry,upstream,resolve,health,membership}/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript, *schema, *expr, *compiled, *classify, *outbound,
            *secret, *model, *tool, *tools, *resilience, *journal, *plan, *escalation, *toolcall, *effect, *output,
            *agent, *checkpoint, *bucket, *receipt, *status,
            &runner holdfast.dev/holdfast/internal/runner,
            &telemetry holdfast.dev/holdfast/internal/telemetry,
            &upstream holdfast.dev/holdfast/internal/upstream,
            &resolve holdfast.dev/holdfast/internal/resolve,
            &health holdfast.dev/holdfast/internal/health,
            &membership holdfast.dev/holdfast/internal/membership,
          ]
        controller:
          list-mode: lax
          files: ["${config-path}/internal/controller/**", "!$test"]
          deny: *internal
          allow: [
            *api, *fault, *text, *version, *fair, *transcript, *schema, *expr, *compiled, *classify, *outbound,
            *secret, *model, *tool, *tools, *resilience, *journal, *plan, *escalation, *toolcall, *effect, *output,
            *agent, *checkpoint, *bucket, *receipt, *status, *runner, *telemetry, *upstream, *resolve, *health,
            *membership,
            &controller holdfast.dev/holdfast/internal/controller,
          ]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [holdfast.dev/holdfast]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
