//go:build interop

package interop_test

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/s3blob"

	"holdfast.dev/holdfast/test/harness"
)

var _ = Describe("Journals on SeaweedFS's S3 server", func() {
	It("are written, resumed after a crash, read by the plugin and swept", func(ctx context.Context) {
		dir, s3 := GinkgoT().TempDir(), freePort()
		identities := filepath.Join(dir, "s3.json")
		Expect(os.WriteFile(identities, []byte(`{"identities":[{"name":"holdfast",
			"credentials":[{"accessKey":"holdfast","secretKey":"not-a-secret"}],"actions":["Admin","Read","Write","List"]}]}`), 0o600)).To(Succeed())
		args := []string{"server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.volumeSizeLimitMB=16", "-master.telemetry=false",
			"-s3", "-s3.config=" + identities, "-s3.port=" + string(s3), "-s3.port.iceberg=0"}
		for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
			args = append(args, "-"+flag+"="+string(freePort()))
		}
		serve(s3, installed("seaweedfs/bin/weed"), args...)
		credentials := []string{"AWS_ACCESS_KEY_ID=holdfast", "AWS_SECRET_ACCESS_KEY=not-a-secret", "AWS_EC2_METADATA_DISABLED=true"}
		for _, variable := range credentials {
			name, value, _ := strings.Cut(variable, "=")
			GinkgoT().Setenv(name, value)
		}
		url := "s3://journals?region=us-east-1&use_path_style=true&endpoint=" + s3.url()
		objects := harness.Must(blob.OpenBucket(ctx, url))
		// SeaweedFS makes a bucket for an administrator's first object.
		Eventually(func() error { return objects.WriteAll(ctx, "first", []byte("."), nil) }).Should(Succeed())
		segments := func() (keys []string) {
			for list := objects.List(&blob.ListOptions{Prefix: "segments/"}); ; {
				object, err := list.Next(ctx)
				if errors.Is(err, io.EOF) {
					return keys
				}
				keys = append(keys, harness.Must(object, err).Key)
			}
		}

		own := harness.Start()
		start := func() harness.Process {
			return own.StartProcessWith(credentials, "--journal-url="+url)
		}
		first, w := start(), own.NewWorld()
		task := w.ParkWithSegments("task")
		Expect(segments()).NotTo(BeEmpty())
		first.Crash()
		start()
		task.Edit("suspend: false")
		Expect(task.Succeeds().Usage.Steps).To(BeEquivalentTo(4))

		logs := exec.CommandContext(ctx, harness.Build("kubectl-holdfast"), "--kubeconfig", own.Kubeconfig, "-n", w.Namespace, "logs", "task")
		Expect(harness.Must(gexec.Start(logs, GinkgoWriter, GinkgoWriter)).Wait(harness.Patience).Out.Contents()).To(ContainSubstring(harness.Noise(0, 40)))

		Expect(w.Client.Delete(ctx, task.Object())).To(Succeed())
		Eventually(segments).Should(BeEmpty())
	})
})
