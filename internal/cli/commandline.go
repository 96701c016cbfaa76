package cli

import (
	"regexp"
	"strings"

	"k8s.io/utils/ptr"
)

// command spells a command line of the plugin that reaches the same cluster as this one.
func (p *plugin) command(namespace string, words ...string) string {
	for i, word := range words {
		words[i] = quote(word)
	}
	return "kubectl holdfast " + strings.Join(words, " ") + p.where(namespace)
}

func (p *plugin) where(namespace string) string {
	var flags string
	if namespace != p.namespace || ptr.Deref(p.kubeconfig.Namespace, "") != "" {
		flags += " -n " + quote(namespace)
	}
	if name := ptr.Deref(p.kubeconfig.Context, ""); name != "" {
		flags += " --context " + quote(name)
	}
	if path := ptr.Deref(p.kubeconfig.KubeConfig, ""); path != "" {
		flags += " --kubeconfig " + quote(path)
	}
	return flags
}

var shellWord = regexp.MustCompile(`^[-\w./:@]+$`)

func quote(word string) string {
	if shellWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
