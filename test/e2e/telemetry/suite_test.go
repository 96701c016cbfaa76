package telemetry_test

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"holdfast.dev/holdfast/test/harness"
)

func TestTelemetry(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Logs, metrics, traces and Events")
}

var cluster *harness.Cluster

var _ = BeforeSuite(func() {
	cluster = harness.Start()
	harness.Build("holdfast-operator") // It may take longer than a spec's ports are kept.
})

const (
	ask      = `prompt: Refund order A-1., model: {providerRef: {name: llm}, name: sim}`
	refund   = harness.Refund + `, idempotency: {header: Idempotency-Key}`
	useTools = `, tools: [{toolRef: {name: get-order}}, {toolRef: {name: refund}}]`
)

// operator is the built program, which serves its metrics.
type operator struct {
	harness.Process
	address string
}

func start(environment []string, flags ...string) operator {
	GinkgoHelper()
	address := harness.FreeAddress()
	process := cluster.StartProcessWith(environment, append(flags, "--metrics-secure=false", "--metrics-bind-address="+address)...)
	DeferCleanup(func() {
		if process.ExitCode() == -1 {
			process.Stop() // The next operator then need not wait for the Lease to run out.
		}
	})
	return operator{process, address}
}

func get(url string) string {
	GinkgoHelper()
	response := harness.Must(http.Get(url))
	defer response.Body.Close()
	Expect(response).To(HaveHTTPStatus(http.StatusOK))
	return string(harness.Must(io.ReadAll(response.Body)))
}

// metric returns a function that scrapes the sum of the series with the labels, given as name=value.
func (o operator) metric(name string, labels ...string) func() float64 {
	return func() (sum float64) {
		for line := range strings.Lines(get("http://" + o.address + "/metrics")) {
			series, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			lacks := func(label string) bool { return !strings.Contains(series, strings.Replace(label, "=", `="`, 1)+`"`) }
			if family, _, _ := strings.Cut(series, "{"); family == "holdfast_"+name && !slices.ContainsFunc(labels, lacks) {
				sum += harness.Must(strconv.ParseFloat(value, 64))
			}
		}
		return sum
	}
}

// lines returns a function that gives the log's lines with a message. Every line must be JSON.
func (o operator) lines(message string) func() []map[string]any {
	return func() (lines []map[string]any) {
		for text := range strings.Lines(string(o.Err.Contents())) {
			var line map[string]any
			if strings.HasSuffix(text, "\n") {
				Expect(json.Unmarshal([]byte(text), &line)).To(Succeed(), text)
			}
			if line["msg"] == message {
				lines = append(lines, line)
			}
		}
		return lines
	}
}

type span struct {
	Name, Trace, ID, Parent string
	Attributes              map[string]string
}

// collector receives OTLP over HTTP.
type collector struct {
	environment []string

	mu    sync.Mutex
	spans []span
}

func newCollector() *collector {
	c := &collector{}
	server := httptest.NewServer(c)
	DeferCleanup(server.Close)
	c.environment = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=50"}
	return c
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request collectorpb.ExportTraceServiceRequest
	if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &request) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				attributes := map[string]string{}
				for _, each := range s.GetAttributes() {
					attributes[each.GetKey()] = each.GetValue().GetStringValue()
					if number := each.GetValue().GetIntValue(); number != 0 {
						attributes[each.GetKey()] = fmt.Sprint(number)
					}
				}
				c.spans = append(c.spans, span{
					s.GetName(), hex.EncodeToString(s.GetTraceId()), hex.EncodeToString(s.GetSpanId()), hex.EncodeToString(s.GetParentSpanId()), attributes,
				})
			}
		}
	}
}

func (c *collector) all() []span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// await returns the first span with the name.
func (c *collector) await(name string) span {
	GinkgoHelper()
	var found []span
	Eventually(c.all).Should(ContainElement(HaveField("Name", name), &found))
	return found[0]
}
