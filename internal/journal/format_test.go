package journal_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	"holdfast.dev/holdfast/internal/journal"
)

// addFields adds a line for each JSON field that a type reaches, with the name of its struct and its own type.
func addFields(lines sets.Set[string], t reflect.Type) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			name = "(embeds)"
		}
		// The name of json.RawMessage depends on the release of Go.
		kind := strings.ReplaceAll(field.Type.String(), reflect.TypeFor[json.RawMessage]().String(), "JSON")
		if line := fmt.Sprintf("field %s %s %s", t, cmp.Or(name, field.Name), kind); field.IsExported() && name != "-" && !lines.Has(line) {
			addFields(lines.Insert(line), field.Type)
		}
	}
}

// addValues adds a line for each typed string constant of a package.
func addValues(lines sets.Set[string], dir string) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	Expect(err).NotTo(HaveOccurred())
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		Expect(err).NotTo(HaveOccurred())
		for node := range ast.Preorder(file) {
			if spec, is := node.(*ast.ValueSpec); is && spec.Type != nil && len(spec.Values) == 1 {
				if value, is := spec.Values[0].(*ast.BasicLit); is && value.Kind == token.STRING {
					lines.Insert(fmt.Sprintf("value %s.%s %s", file.Name, spec.Type, value.Value))
				}
			}
		}
	}
}

func contents(path string) string {
	GinkgoHelper()
	data, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(data)
}

var _ = Describe("The format", func() {
	// The stored objects in test/e2e/crashes use only some of it.
	It("has exactly the kinds, fields and values on record", func() {
		present := sets.New[string]()
		for name, kind := range journal.Kinds {
			addFields(present.Insert("kind "+name), kind)
		}
		addValues(present, ".")
		addValues(present, "../fault")
		addValues(present, "../transcript")

		const record = "testdata/format-1.txt"
		recorded := sets.New(strings.Split(strings.TrimSpace(contents(record)), "\n")...)
		Expect(sets.List(recorded.Difference(present))).To(BeEmpty(), "stored journals need these")
		Expect(sets.List(present.Difference(recorded))).To(BeEmpty(), "if older operators may ignore these or stop at them, add them to %s", record)
	})

	It("has each kind in the manual", func() {
		page := contents("../../docs/journal.md")
		for name := range journal.Kinds {
			Expect(page).To(ContainSubstring("`" + name + "`"))
		}
	})
})
