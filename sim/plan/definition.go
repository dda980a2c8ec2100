package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// definition contains the properties that a CREATE or DEFINE statement declares for a name.
type definition struct {
	name             query.Name
	kind             StreamKind
	isSource, isSink bool
	columns          []query.Column
	attributes       value.Attributes

	indexed        []query.Name
	primaryKey     []query.Name    // tables only: the @PrimaryKey attributes
	window         *query.Call     // named windows only
	outputKinds    window.Kind     // named windows only
	timingSettings []query.Setting // triggers only
}

// addDefinition adds the name that s declares, if any, to the table.
func (o *SymbolTable) addDefinition(s query.Statement) error {
	d := newDefinition(s)
	if d == nil {
		return nil
	}
	if err := d.declareAttributes(); err != nil {
		return err
	}
	aggregation, isAggregation := s.(*query.Aggregation)
	sym := o.internSymbol(symbolKey{name: d.name.Text})
	if first := sym.definition; first != nil {
		if !isAggregation && first.isEquivalentTo(d) {
			return nil
		}
		return source.Errorf(d.name.Pos, "%s is defined twice, in different ways: here and at %s", d.name.Text, first.name.Pos).
			WithFix("remove or rename one of them")
	}
	sym.definition, sym.aggregation = d, aggregation
	if !isAggregation {
		o.publicSymbols = append(o.publicSymbols, sym)
	}
	return nil
}

func newDefinition(s query.Statement) *definition {
	switch s := s.(type) {
	case *query.Relation:
		if s.Kind == query.Table {
			return &definition{
				name: s.Name, kind: Table, columns: s.Columns,
				primaryKey: listAnnotatedNames(s.Annotations, "PrimaryKey"), indexed: listAnnotatedNames(s.Annotations, "Index"),
			}
		}
		return &definition{
			name: s.Name, columns: s.Columns,
			isSource: s.Kind == query.Source || hasAnnotation(s.Annotations, "source"),
			isSink:   s.Kind == query.Sink || hasAnnotation(s.Annotations, "sink"),
		}
	case *query.NamedWindow:
		return &definition{name: s.Name, kind: NamedWindow, columns: s.Columns, window: s.Window, outputKinds: s.Output}
	case *query.Trigger:
		columns := []query.Column{{Name: query.Name{Text: "triggered_time"}, Type: value.Long}}
		return &definition{name: s.Name, kind: Trigger, columns: columns, timingSettings: s.ListTimingSettings()}
	case *query.Aggregation:
		return &definition{name: s.Name, kind: IncrementalAggregation}
	}
	return nil
}

func hasAnnotation(annotations []query.Annotation, name string) bool {
	return slices.ContainsFunc(annotations, func(annotation query.Annotation) bool { return annotation.HasName(name) })
}

// listAnnotatedNames returns the attribute names that the annotations called annotationName list.
func listAnnotatedNames(annotations []query.Annotation, annotationName string) []query.Name {
	var key []query.Name
	for _, annotation := range annotations {
		for _, setting := range annotation.Settings {
			if annotation.HasName(annotationName) && setting.Value != nil {
				key = append(key, query.Name{Pos: setting.Value.Pos, Text: setting.Value.Value.Text()})
			}
		}
	}
	return key
}

func (d *definition) declareAttributes() error {
	declared := make(map[string]source.Pos, len(d.columns))
	d.attributes = make(value.Attributes, len(d.columns))
	for i, c := range d.columns {
		if first, isDuplicate := declared[c.Name.Text]; isDuplicate {
			return source.Errorf(c.Name.Pos, "%s declares the attribute %s twice: here and at %s", d.name.Text, c.Name.Text, first).
				WithFix("remove or rename one of them")
		}
		declared[c.Name.Text] = c.Name.Pos
		d.attributes[i] = value.Attribute{Name: c.Name.Text, Type: c.Type}
	}
	return nil
}

func (d *definition) isEquivalentTo(other *definition) bool {
	return d.kind == other.kind && d.isSource == other.isSource && d.isSink == other.isSink && d.outputKinds == other.outputKinds &&
		slices.Equal(d.attributes, other.attributes) && slices.Equal(d.formatOptions(), other.formatOptions())
}

// formatOptions formats the primary key, the window and the timing settings, for a comparison that ignores positions.
func (d *definition) formatOptions() []string {
	var parts []string
	for _, name := range d.primaryKey {
		parts = append(parts, name.Text)
	}
	if d.window != nil {
		call := *d.window
		if t := window.Lookup(call.GetQualifiedName()); t != nil {
			call.Namespace, call.Name = t.GetNamespace(), strings.TrimPrefix(t.Name, t.GetNamespace()+":")
		}
		parts = append(parts, query.FormatExpr(&call))
	}
	for _, setting := range d.timingSettings {
		parts = append(parts, fmt.Sprint(strings.ToLower(setting.Key), "=", setting.Value.Value))
	}
	return parts
}
