# conda-forge's Prometheus has no promtool, so this unpacks Debian's. With lists of its own, apt needs no root.
bin/promtool:
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && cd "$$work" && \
	apt="apt-get -qq -o Dir::State::Lists=$$work -o Dir::Cache=$$work -o APT::Sandbox::User=$$(id -un)" && \
	$$apt update && $$apt download prometheus && dpkg-deb --extract prometheus_*.deb . && \
	install -D usr/bin/promtool '$(CURDIR)/$@'

.PHONY: test-monitoring
test-monitoring: ## Test the Prometheus rules. It needs promtool on the PATH.
	promtool check rules config/monitoring/rules.yaml
	promtool test rules config/monitoring/rules_test.yaml

generate: generate-monitoring

.PHONY: generate-monitoring
generate-monitoring:
	{ printf '%s\n' '# Generated from rules.yaml by "make generate". Do not edit.' \
		'apiVersion: monitoring.coreos.com/v1' 'kind: PrometheusRule' 'metadata:' '  name: holdfast' 'spec:' && \
	sed -e '/^ *#/d' -e '/^$$/d' -e 's/^/  /' config/monitoring/rules.yaml; } > config/monitoring/prometheusrule.yaml
