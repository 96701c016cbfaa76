package telemetry_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
)

type rule struct {
	Record, Alert, Expr string
	Annotations         map[string]string
}

func read(path string) string {
	GinkgoHelper()
	content, err := os.ReadFile(filepath.Join("..", "..", path))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func rules() (all []rule) {
	var file struct{ Groups []struct{ Rules []rule } }
	Expect(yaml.Unmarshal([]byte(read("config/monitoring/rules.yaml")), &file)).To(Succeed())
	for _, group := range file.Groups {
		all = append(all, group.Rules...)
	}
	Expect(all).NotTo(BeEmpty())
	return all
}

func dashboardQueries() (all []string) {
	var dashboard struct {
		Panels     []struct{ Targets []rule }
		Templating struct{ List []struct{ Query string } }
	}
	Expect(yaml.Unmarshal([]byte(read("config/monitoring/dashboard.json")), &dashboard)).To(Succeed())
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			all = append(all, target.Expr)
		}
	}
	Expect(all).NotTo(BeEmpty())
	for _, variable := range dashboard.Templating.List {
		all = append(all, variable.Query)
	}
	return all
}

// eventful is a rig in which everything has happened.
func eventful() *rig {
	r := newRig()
	r.cache.breakers = []v1alpha1.ProviderHealth{breaker("big", "Open")}
	r.cache.tasks = []v1alpha1.AgentTask{taskIn("", r.clock.Now().Add(-time.Hour), nil)}
	r.run("shop").add(
		&journal.Claimed{Takeover: true}, &journal.Started{}, faulted(journal.OpModel, "llm/big", fault.Unknown), &journal.Waiting{Reason: "Backoff"},
		replied("llm/big", 0), &journal.Rejected{}, &journal.Compacted{}, &journal.Told{Topic: journal.AboutLoop}, &journal.Asked{}, &journal.Answered{},
		intended("c1"), &journal.Concluded{Job: "c1"}, &journal.Waived{Ground: journal.AlreadyDone},
		&journal.StoodIn{Link: "cache", Level: 1, Mark: journal.Cached},
	).store(v1alpha1.PhaseSucceeded, "Completed").Synced(time.Millisecond)

	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	response, err := (&http.Client{Transport: r.Checkpoints(http.DefaultTransport)}).Post(server.URL, "", strings.NewReader("{}"))
	Expect(err).NotTo(HaveOccurred())
	Expect(response.Body.Close()).To(Succeed())
	return r
}

var (
	selectors = regexp.MustCompile(`([\w:]*holdfast_[\w:]+)(?:\{([^}]*)\})?`)
	matchers  = regexp.MustCompile(`(\w+)[=!]`)
	groupings = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)`)
)

var _ = Describe("The monitoring that is shipped", func() {
	It("uses only metrics and labels that are exported", func() {
		labels := map[string][]string{}
		for _, family := range eventful().gather() {
			var own []string
			for _, label := range family.GetMetric()[0].GetLabel() {
				own = append(own, label.GetName())
			}
			if name := family.GetName(); family.GetType() == dto.MetricType_HISTOGRAM {
				labels[name+"_sum"], labels[name+"_count"], labels[name+"_bucket"] = own, own, append(own, "le")
			} else {
				labels[name] = own
			}
		}
		queries := dashboardQueries()
		for _, each := range rules() {
			queries = append(queries, each.Expr)
			if level, _, recorded := strings.Cut(each.Record, ":"); recorded {
				labels[each.Record] = strings.Split(level, "_")
			}
		}

		for _, query := range queries {
			var available []string
			for _, selector := range selectors.FindAllStringSubmatch(query, -1) {
				Expect(labels).To(HaveKey(selector[1]), query)
				available = append(available, labels[selector[1]]...)
				for _, matcher := range matchers.FindAllStringSubmatch(selector[2], -1) {
					Expect(labels[selector[1]]).To(ContainElement(matcher[1]), query)
				}
			}
			for _, grouping := range groupings.FindAllStringSubmatch(query, -1) {
				Expect(available).To(ContainElements(strings.Split(grouping[1], ", ")), query)
			}
		}
	})

	It("links each alert to its row of the troubleshooting table, and tests it", func() {
		tests := read("config/monitoring/rules_test.yaml")
		for _, alert := range slices.DeleteFunc(rules(), func(each rule) bool { return each.Alert == "" }) {
			page, anchor, _ := strings.Cut(alert.Annotations["runbook_url"], "#")
			Expect(read(page)).To(ContainSubstring("\n| <a id=%q></a>**%s**", anchor, alert.Alert))
			Expect(tests).To(ContainSubstring("alertname: %s\n", alert.Alert))
		}
	})

	It("documents every metric", func() {
		r, manual := eventful(), read("docs/observability.md")
		declared := make(chan *prometheus.Desc, 100)
		r.Describe(declared)
		Expect(r.gather()).To(HaveLen(len(declared)), "some metric was never reported")
		for _, family := range r.gather() {
			Expect(manual).To(ContainSubstring("`%s`", family.GetName()))
		}
	})
})
