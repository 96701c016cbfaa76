package deployed

import (
	"context"
	"crypto/tls"
	"io"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/test/harness"
)

// ExpectSoundPod checks that the pod is admitted, and that its settings agree with each other.
func (i *Install) ExpectSoundPod() {
	GinkgoHelper()
	template, container := i.Deployment.Spec.Template, i.Container()
	ExpectAdmitted(i.Cluster, i.Namespace, template)

	var grace time.Duration
	for _, arg := range container.Args {
		if value, is := strings.CutPrefix(arg, "--shutdown-grace="); is {
			grace = harness.Must(time.ParseDuration(value))
		}
	}
	Expect(grace*4/5).To(BeNumerically(">", 30*time.Second), "a write with the default timeout ends before it is cut off")
	Expect(time.Duration(*template.Spec.TerminationGracePeriodSeconds) * time.Second).To(BeNumerically(">=", grace+10*time.Second))

	var soft corev1.EnvVar
	Expect(container.Env).To(ContainElement(HaveField("Name", "GOMEMLIMIT"), &soft))
	Expect(new(resource.MustParse(strings.TrimSuffix(soft.Value, "B"))).AsApproximateFloat64() /
		container.Resources.Limits.Memory().AsApproximateFloat64()).To(BeNumerically("~", 0.9, 0.01))

	budget, service := &policyv1.PodDisruptionBudget{}, &corev1.Service{}
	Expect(i.Client.Get(context.Background(), client.ObjectKeyFromObject(&i.Deployment), budget)).To(Succeed())
	Expect(i.Client.Get(context.Background(), client.ObjectKey{Namespace: i.Namespace, Name: "holdfast-metrics"}, service)).To(Succeed())
	for _, selector := range []labels.Set{budget.Spec.Selector.MatchLabels, service.Spec.Selector} {
		Expect(selector).NotTo(BeEmpty())
		Expect(selector.AsSelector().Matches(labels.Set(template.Labels))).To(BeTrue())
	}
	Expect(container.Ports).To(ContainElement(HaveField("Name", service.Spec.Ports[0].TargetPort.StrVal)))
}

// ExpectServing checks the probes, and that metrics go only to those who have the role for them.
func (i *Install) ExpectServing(pod Pod) {
	GinkgoHelper()
	for _, probe := range []*corev1.Probe{i.Container().LivenessProbe, i.Container().ReadinessProbe} {
		Eventually(get).WithArguments("http://"+pod.Addresses[probe.HTTPGet.Port.StrVal]+probe.HTTPGet.Path, "").Should(HavePrefix("200"))
	}

	namespace := harness.Must(i.NewNamespace(context.Background()))
	for _, name := range []string{"prometheus", "stranger"} {
		i.MustKubectl("create", "serviceaccount", name, "--namespace", namespace)
	}
	i.MustKubectl("create", "clusterrolebinding", namespace, "--clusterrole=holdfast-metrics-reader", "--serviceaccount="+namespace+":prometheus")
	metrics := "https://" + pod.Addresses["metrics"] + "/metrics"
	Eventually(get).WithArguments(metrics, Account{i.Cluster, namespace, "prometheus"}.Token()).
		Should(And(HavePrefix("200"), ContainSubstring("controller_runtime_reconcile_total")))
	Expect(get(metrics, Account{i.Cluster, namespace, "stranger"}.Token())).To(HavePrefix("403"))
	Expect(get(metrics, "")).To(HavePrefix("401"))
}

// get returns a response's status line and body.
func get(url, token string) (string, error) {
	request := harness.Must(http.NewRequest(http.MethodGet, url, nil))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	// The operator signs its own certificate.
	transport := &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return response.Status + "\n" + string(body), err
}
