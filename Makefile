CONTROLLER_GEN := sigs.k8s.io/controller-tools/cmd/controller-gen@v0.23.0
GOLANGCI_LINT := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS = -s -w -X holdfast.dev/holdfast/internal/version.release=$(VERSION)

# Everything that "make generate" writes lies under these.
GENERATED := api config charts

.PHONY: help
help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-18s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

.PHONY: build
build: ## Build bin/holdfast-operator and bin/kubectl-holdfast.
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

.PHONY: test
test: ## Run the tests with the race detector, against a local control plane.
	assets=$$(hack/assets.sh) && KUBEBUILDER_ASSETS=$$assets go test -race -vet=off -p 4 ./...

.PHONY: lint
lint: bin/golangci-lint ## Run the linters.
	bin/golangci-lint run --allow-serial-runners ./...
	cd test/bench && ../../bin/golangci-lint run --allow-serial-runners ./...

.PHONY: generate generate-api generate-rbac generate-chart
generate: generate-api generate-rbac ## Regenerate the deep-copy methods, the CRDs, the operator's role and the chart's copies.
	@$(MAKE) --no-print-directory generate-chart

generate-api: bin/controller-gen
	bin/controller-gen object crd:allowDangerousTypes=true paths=./api/... output:crd:dir=config/crd/bases
	go run ./hack/wholenumbers config/crd/bases/*.yaml

generate-rbac: bin/controller-gen
	bin/controller-gen rbac:roleName=holdfast-operator paths=./internal/... output:rbac:dir=config/rbac

# A chart cannot read files outside its directory, so it gets copies.
CHART_FILES := charts/holdfast/files

generate-chart:
	rm -rf $(CHART_FILES) && mkdir -p $(CHART_FILES)/api
	cp config/crd/bases/*.yaml $(filter-out %/kustomization.yaml,$(wildcard config/admission/*.yaml)) $(CHART_FILES)/api
	cp config/rbac/role.yaml config/rbac/user-roles.yaml $(CHART_FILES)

.PHONY: verify-generated
verify-generated: ## Fail if "make generate" changes anything.
	@before=$$(mktemp -d) && trap 'rm -rf "$$before"' EXIT && tar -cf - $(GENERATED) | tar -xf - -C "$$before" && \
	$(MAKE) --no-print-directory generate && \
	for path in $(GENERATED); do \
		diff -ru "$$before/$$path" "$$path" || { echo 'Generated files were stale: commit the new ones.'; exit 1; }; \
	done

.PHONY: tools
tools: bin/controller-gen bin/golangci-lint ## Install the pinned build tools into bin/.

# Each tool depends on a file named after its version, so that a new pin installs it again.
pin = bin/.pins/$(notdir $(1))

# conda installs a package, given as name@version, from conda-forge into a directory.
conda = rm -rf $(1) && micromamba create --yes --quiet --prefix '$(CURDIR)/$(1)' --override-channels --channel conda-forge \
	'$(subst @,=,$(2))' && touch $@

bin/.pins/%:
	@mkdir -p $(@D) && rm -f $(@D)/$(firstword $(subst @, ,$*))@* && touch $@

bin/controller-gen: $(call pin,$(CONTROLLER_GEN))
	GOBIN='$(CURDIR)/bin' go install $(CONTROLLER_GEN)

bin/golangci-lint: $(call pin,$(GOLANGCI_LINT))
	GOBIN='$(CURDIR)/bin' go install $(GOLANGCI_LINT)

include $(sort $(wildcard hack/make/*.mk))
