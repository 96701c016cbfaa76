package cli

import (
	"errors"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/internal/cli/screen"
)

// format is the value of --output. It is empty for people.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if *f = format(value); *f != formatJSON && *f != formatYAML {
		return errors.New("it must be json or yaml")
	}
	return nil
}

// print prints a value in the format that was asked for, or else lets draw do it.
func (p *plugin) print(value any, draw func()) error {
	switch p.format {
	case formatJSON:
		return p.out.JSON(value, "  ")
	case formatYAML:
		return p.out.YAML(value)
	}
	draw()
	return nil
}

// changed reports an object that a verb has written.
func (p *plugin) changed(object client.Object, format string, args ...any) error {
	kind, err := p.client.GroupVersionKindFor(object)
	if err != nil {
		return err
	}
	object.GetObjectKind().SetGroupVersionKind(kind)
	object.SetManagedFields(nil)
	return p.print(object, func() { say(p.out, screen.Plain, format, args...) })
}

func say(s *screen.Screen, style screen.Style, format string, args ...any) {
	s.Block("", style.Of(screen.OneLine(fmt.Sprintf(format, args...))))
}

// table prints rows whose first cell is the namespace, which is left out unless they come from all of them.
func (p *plugin) table(everywhere bool, header []string, rows []screen.Row) {
	if everywhere {
		header = append([]string{"NAMESPACE"}, header...)
	} else {
		for i := range rows {
			rows[i].Cells = rows[i].Cells[1:]
		}
	}
	p.out.Table(header, rows)
}
