package telemetry_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/agent"
	"holdfast.dev/holdfast/internal/fault"
	"holdfast.dev/holdfast/internal/journal"
	"holdfast.dev/holdfast/internal/telemetry"
)

var _ = Describe("Traces", func() {
	var (
		r     *rig
		spans func() tracetest.SpanStubs
	)
	BeforeEach(func() {
		exporter := tracetest.NewInMemoryExporter()
		provider, err := telemetry.NewTracerProvider(context.Background(), exporter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(provider.Shutdown)
		r = newRig(func(o *telemetry.Options) { o.Traces = provider })
		spans = func() tracetest.SpanStubs {
			Expect(provider.ForceFlush(context.Background())).To(Succeed())
			return exporter.GetSpans()
		}
	})
	annotated := func(traceparent string) *run {
		task := r.run("shop")
		task.task.Annotations = map[string]string{"holdfast.dev/traceparent": traceparent}
		return task.reopen(r)
	}

	It("hang the spans of every run under one span for the task", func() {
		task := r.run("shop").add(faulted(journal.OpModel, "llm/big", fault.Overloaded), &journal.Waiting{Reason: "Backoff"}).reopen(r)
		task.add(replied("llm/big", 0)).store(v1alpha1.PhaseFailed, "StepLimit").Close(true)

		all := spans()
		Expect(all).To(HaveExactElements(
			HaveField("Name", "chat big"), HaveField("Name", "wait Backoff"), HaveField("Name", "chat big"), HaveField("Name", "invoke_agent")))
		root := all[3]
		Expect(all[:3]).To(HaveEach(HaveField("Parent", root.SpanContext)))
		Expect(all[0].Status.Code).To(Equal(codes.Error))
		Expect(root.Status.Description).To(Equal("StepLimit"))
		Expect(r.lines("Retrying")).To(ConsistOf(HaveKeyWithValue("traceID", root.SpanContext.TraceID().String())))
	})

	It("give all the actions of a write one span, which its tool sees", func() {
		task, write := r.run("shop"), agent.Write{Job: journal.Job{ID: "c1"}}
		task.Acting(write)
		task.Acting(agent.Record{})
		task.Acting(write)
		seen := trace.SpanContextFromContext(task.Within(context.Background()))
		task.Close(true)
		Expect(spans()).To(ConsistOf(SatisfyAll(HaveField("Name", "write"), HaveField("SpanContext", seen))))
	})

	It("pass on a caller's word that the trace is not sampled", func() {
		task := annotated("00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00")
		task.Acting(agent.Read{})
		seen := trace.SpanContextFromContext(task.Within(context.Background()))
		task.add(replied("llm/big", 0)).store(v1alpha1.PhaseSucceeded, "")

		Expect(seen.TraceID().String()).To(Equal("0af7651916cd43dd8448eb211c80319c"))
		Expect(seen.IsSampled()).To(BeFalse())
		Expect(spans()).To(BeEmpty())
	})

	It("start afresh under an annotation that is no traceparent", func() {
		annotated("nonsense").store(v1alpha1.PhaseSucceeded, "")
		Expect(spans()).To(ConsistOf(HaveField("SpanContext.IsValid()", true)))
	})

	DescribeTable("are exported as the environment says", func(environment string, want OmegaMatcher) {
		for _, name := range []string{"SDK_DISABLED", "TRACES_EXPORTER", "EXPORTER_OTLP_ENDPOINT", "EXPORTER_OTLP_TRACES_ENDPOINT"} {
			GinkgoT().Setenv("OTEL_"+name, "")
		}
		for variable := range strings.FieldsSeq(environment) {
			name, value, _ := strings.Cut(variable, "=")
			GinkgoT().Setenv("OTEL_"+name, value)
		}
		exporter, err := telemetry.ExporterFromEnv(context.Background())
		if err != nil {
			Expect(fmt.Sprint(err)).To(want)
			return
		}
		if exporter != nil {
			DeferCleanup(exporter.Shutdown)
		}
		Expect(exporter).To(want)
	},
		Entry(nil, "", BeNil()),
		Entry(nil, "TRACES_EXPORTER=otlp", BeAssignableToTypeOf(&otlptrace.Exporter{})),
		Entry(nil, "TRACES_EXPORTER=otlp EXPORTER_OTLP_PROTOCOL=grpc", BeAssignableToTypeOf(&otlptrace.Exporter{})),
		Entry(nil, "EXPORTER_OTLP_TRACES_ENDPOINT=http://collector.invalid", BeAssignableToTypeOf(&otlptrace.Exporter{})),
		Entry(nil, "EXPORTER_OTLP_ENDPOINT=http://collector.invalid TRACES_EXPORTER=none", BeNil()),
		Entry(nil, "EXPORTER_OTLP_ENDPOINT=http://collector.invalid SDK_DISABLED=TRUE", BeNil()),
		Entry(nil, "TRACES_EXPORTER=zipkin", ContainSubstring("must be otlp or none")),
		Entry(nil, "TRACES_EXPORTER=otlp EXPORTER_OTLP_PROTOCOL=http/json", ContainSubstring("must be http/protobuf or grpc")),
	)
})
