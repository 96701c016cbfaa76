package spine_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"holdfast.dev/holdfast/test/controlplane"
	"holdfast.dev/holdfast/test/harness"
)

var (
	yamlBlock    = regexp.MustCompile("(?s)```yaml\n(.*?)```|<<'?EOF'?\n(.*?)\nEOF")
	codeBlock    = regexp.MustCompile("(?s)```.*?```")
	relativeLink = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$|<a (?:id|name)="([^"]*)"`)
	notInAnchor  = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func files(patterns ...string) (found []string) {
	for _, pattern := range patterns {
		found = append(found, harness.Must(filepath.Glob(filepath.Join(controlplane.Root(), pattern)))...)
	}
	Expect(found).NotTo(BeEmpty())
	return found
}

func contents(file string) string { return string(harness.Must(os.ReadFile(file))) }

var _ = Describe("The manual", func() {
	pages := func() []string { return files("*.md", "docs/*.md") }

	It("has only manifests that the API server accepts, as do the samples", func() {
		dir := GinkgoT().TempDir()
		args := []string{"-n", cluster.NewWorld().Namespace, "apply", "--server-side", "--dry-run=server", "--validate=strict", "-f", dir}
		for _, page := range pages() {
			var manifests []string
			for _, block := range yamlBlock.FindAllStringSubmatch(contents(page), -1) {
				if manifest := block[1] + block[2]; strings.Contains(manifest, "apiVersion: holdfast.dev") {
					manifests = append(manifests, manifest)
				}
			}
			if len(manifests) > 0 {
				Expect(os.WriteFile(filepath.Join(dir, filepath.Base(page)+".yaml"), []byte(strings.Join(manifests, "\n---\n")), 0o600)).To(Succeed())
			}
		}
		// The samples for other controllers' kinds are applied by test/e2e/install.
		for _, sample := range files("config/samples/*.yaml", "config/samples/providers/*.yaml") {
			args = append(args, "-f", sample)
		}

		cluster.MustKubectl(args...)
	})

	It("links only to files and headings that exist", func() {
		var broken []string
		for _, page := range pages() {
			for _, link := range relativeLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(contents(page), ""), -1) {
				target := page
				if link[1] != "" {
					target = filepath.Join(filepath.Dir(page), link[1])
				}
				if _, err := os.Stat(target); err != nil || (link[2] != "" && !slices.Contains(anchors(target), link[2])) {
					broken = append(broken, filepath.Base(page)+": "+link[0])
				}
			}
		}
		Expect(broken).To(BeEmpty())
	})
})

func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(contents(page), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]+match[2]), ""), " ", "-"))
	}
	return names
}
