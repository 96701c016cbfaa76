// Package deployed stands in for the kubelet, and holds the checks that every way to install Holdfast must pass.
package deployed

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/test/controlplane"
	"holdfast.dev/holdfast/test/harness"
)

// Path returns the path of a file in the checkout.
func Path(name string) string { return filepath.Join(controlplane.Root(), name) }

// EmptyCluster starts a control plane that knows nothing of Holdfast.
func EmptyCluster() *harness.Cluster {
	GinkgoHelper()
	c := harness.Start()
	c.MustKubectl("delete", "--kustomize", Path("config/crd"))
	return c
}

// Account is a ServiceAccount.
type Account struct {
	*harness.Cluster
	Namespace, Name string
}

// Token returns a new token of the account.
func (a Account) Token() string {
	GinkgoHelper()
	request := &authenticationv1.TokenRequest{}
	account := &corev1.ServiceAccount{Namespace: a.Namespace, Name: a.Name}
	Expect(a.Client.SubResource("token").Create(context.Background(), account, request)).To(Succeed())
	return request.Status.Token
}

// Can reports whether RBAC lets the account do something.
func (a Account) Can(action authorizationv1.ResourceAttributes) bool {
	GinkgoHelper()
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: fmt.Sprintf("system:serviceaccount:%s:%s", a.Namespace, a.Name), ResourceAttributes: &action,
	}}
	Expect(a.Client.Create(context.Background(), review)).To(Succeed())
	return review.Status.Allowed
}

// Env gives a process what a pod would have from its mounted token, and leaves kubectl's cache out of the home directory.
func (a Account) Env() []string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	kubeconfig := filepath.Join(dir, "kubeconfig")
	Expect(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"pod": {Server: a.Config.Host, CertificateAuthorityData: a.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"pod": {Token: a.Token()}},
		Contexts:       map[string]*clientcmdapi.Context{"pod": {Cluster: "pod", AuthInfo: "pod", Namespace: a.Namespace}},
		CurrentContext: "pod",
	}, kubeconfig)).To(Succeed())
	return []string{"KUBECONFIG=" + kubeconfig, "KUBECACHEDIR=" + dir}
}

// Install is the operator's Deployment, as the API server has it.
type Install struct {
	Account
	Deployment appsv1.Deployment
}

// Find reads the install in a namespace.
func Find(c *harness.Cluster, namespace string) *Install {
	GinkgoHelper()
	c.MustKubectl("wait", "--for=condition=Established", "--timeout=1m", "crd", "--all")
	i := &Install{}
	Expect(c.Client.Get(context.Background(), client.ObjectKey{Namespace: namespace, Name: "holdfast-operator"}, &i.Deployment)).To(Succeed())
	i.Account = Account{c, namespace, i.Deployment.Spec.Template.Spec.ServiceAccountName}
	return i
}

// Container is the operator's.
func (i *Install) Container() corev1.Container { return i.Deployment.Spec.Template.Spec.Containers[0] }

// Pod is a running operator.
type Pod struct {
	harness.Process
	// Addresses are where its named ports are on loopback.
	Addresses map[string]string
}

// Start runs the built operator with the Deployment's arguments, environment and ServiceAccount. Its ports and its
// providers are on loopback.
func (i *Install) Start(extraArgs ...string) Pod {
	GinkgoHelper()
	container, env, pod := i.Container(), i.Env(), Pod{Addresses: map[string]string{}}
	var replacements []string
	for _, variable := range container.Env {
		if variable.ValueFrom != nil {
			Expect(variable.ValueFrom.FieldRef).To(HaveField("FieldPath", "metadata.namespace"))
			variable.Value = i.Namespace
		}
		env = append(env, variable.Name+"="+variable.Value)
		replacements = append(replacements, "$("+variable.Name+")", variable.Value)
	}
	harness.Build("holdfast-operator") // It may take longer than the ports are kept.
	for _, port := range container.Ports {
		pod.Addresses[port.Name] = harness.FreeAddress()
		replacements = append(replacements, fmt.Sprintf("=:%d", port.ContainerPort), "="+pod.Addresses[port.Name])
	}
	args := append([]string{"--allow-loopback"}, extraArgs...)
	for _, arg := range container.Args {
		args = append(args, strings.NewReplacer(replacements...).Replace(arg))
	}
	pod.Process = i.Launch(env, args)
	return pod
}

// Restrict enforces the restricted Pod Security Standard in a namespace.
func Restrict(c *harness.Cluster, namespace string) {
	GinkgoHelper()
	c.MustKubectl("label", "namespace", namespace, "pod-security.kubernetes.io/enforce=restricted")
}

// ExpectAdmitted checks that a namespace admits a pod of the template, and would not without its security settings.
func ExpectAdmitted(c *harness.Cluster, namespace string, template corev1.PodTemplateSpec) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace, pod.Name = namespace, "trial"
	lax := pod.DeepCopy()
	lax.Spec.SecurityContext = nil
	Expect(c.Client.Create(context.Background(), lax, client.DryRunAll)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))
	Expect(c.Client.Create(context.Background(), pod.DeepCopy(), client.DryRunAll)).To(Succeed())
}
