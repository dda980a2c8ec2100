package query

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// classicKeywords are the words that classic Siddhi reserves.
const classicKeywords = operandKeywords + "aggregate aggregation all and as asc at begin bool by current day days " +
	"define delete desc double end events every expired first float for from full function group having hour hours " +
	"in inner insert int into is join last left limit long millisec millisecond milliseconds min minute minutes " +
	"month months null object of offset on or order outer output partition per plan raw return right sec second " +
	"seconds select set snapshot stream string table trigger unidirectional update week weeks window with within " +
	"year years app "

// FormatApp formats app in classic Siddhi syntax, one statement per line. The result parses to an equivalent app.
// It omits scripts and queries nested in FROM, which are parsed but unsupported.
// Classic Siddhi is case-sensitive, so a call that matches one of functionNames uses that spelling.
func FormatApp(app *App, functionNames ...string) string {
	w := printer{reservedWords: classicKeywords, functionNames: map[string]string{}, uniqueIndexes: map[string]*Index{}}
	for _, name := range functionNames {
		w.functionNames[strings.ToLower(name)] = name
	}
	for _, s := range slices.Backward(app.Statements) {
		if index, ok := s.(*Index); ok && index.Unique {
			w.uniqueIndexes[index.Table.Text] = index
		}
	}
	w.writeAnnotations(app.Annotations)
	for _, s := range app.Statements {
		w.writeStatement(s)
	}
	return w.String()
}

func (w *printer) writeStatement(s Statement) {
	switch s := s.(type) {
	case *Relation:
		w.writeRelation(s)
	case *NamedWindow:
		w.writeDefinitionHeader(s.Annotations, "window", s.Name)
		w.writeColumns(s.Columns)
		w.writeStrings(" ")
		w.writeWindow(s.Window)
		w.writeStrings(" output ", FormatEventKinds(s.Output), " events;\n")
	case *Trigger:
		w.writeTrigger(s)
	case *Aggregation:
		w.writeAggregation(s)
	case *Partition:
		w.writePartition(s)
	case *Query:
		w.writeQuery(s, s.Annotations)
	}
}

func (w *printer) writeDefinitionHeader(annotations []Annotation, kind string, name Name) {
	w.writeAnnotations(annotations)
	w.writeStrings("define ", kind, " ")
	w.writeName(name.Text)
}

func (w *printer) writeRelation(r *Relation) {
	kind, annotations := "stream", slices.Clip(r.Annotations)
	switch r.Kind {
	case Source:
		annotations = append(annotations, Annotation{Name: "source"})
	case Sink:
		annotations = append(annotations, Annotation{Name: "sink"})
	case Table:
		kind = "table"
		if key := w.getImplicitKey(r); key != nil {
			annotations = append(annotations, NewPrimaryKeyAnnotation(key))
		}
	}
	w.writeDefinitionHeader(annotations, kind, r.Name)
	w.writeColumns(r.Columns)
	w.writeStrings(";\n")
	if r.Query != nil {
		labels := slices.DeleteFunc(slices.Clone(r.Annotations), func(n Annotation) bool { return !n.HasName("info") && !n.HasName("name") })
		w.writeQuery(r.Query, labels)
	}
}

// getImplicitKey returns the primary key of a table without @PrimaryKey: the columns of its unique index, or else _key.
func (w *printer) getImplicitKey(table *Relation) (key []string) {
	if slices.ContainsFunc(table.Annotations, func(n Annotation) bool { return n.HasName("PrimaryKey") && n.Settings != nil }) {
		return nil
	}
	if index := w.uniqueIndexes[table.Name.Text]; index != nil {
		for _, column := range index.Columns {
			key = append(key, column.Text)
		}
	} else if slices.ContainsFunc(table.Columns, func(c Column) bool { return c.Name.Text == "_key" }) {
		key = []string{"_key"}
	}
	return key
}

// NewIndexAnnotation returns an @Index annotation for one attribute.
func NewIndexAnnotation(attribute string) Annotation {
	return Annotation{Name: "Index", Settings: []Setting{{Value: &Literal{Value: value.OfString(attribute)}}}}
}

// NewPrimaryKeyAnnotation returns a @PrimaryKey annotation that lists attributes.
func NewPrimaryKeyAnnotation(attributes []string) Annotation {
	annotation := Annotation{Name: "PrimaryKey"}
	for _, name := range attributes {
		annotation.Settings = append(annotation.Settings, Setting{Value: &Literal{Value: value.OfString(name)}})
	}
	return annotation
}

func (w *printer) writeColumns(columns []Column) {
	w.writeStrings(" (")
	writeList(w, columns, ", ", func(c Column) {
		w.writeName(c.Name.Text)
		w.writeStrings(" ", c.Type.String())
	})
	w.writeStrings(")")
}

func (w *printer) writeAnnotations(annotations []Annotation) {
	for _, annotation := range annotations {
		w.writeAnnotation(annotation)
		w.writeStrings(" ")
	}
}

func (w *printer) writeAnnotation(annotation Annotation) {
	w.writeStrings("@")
	w.writeQualifiedName(annotation.Namespace, annotation.Name)
	if annotation.Settings != nil {
		w.writeSettings(annotation.Settings)
	}
}

func (w *printer) writeSettings(settings []Setting) {
	w.writeStrings("(")
	writeList(w, settings, ", ", w.writeSetting)
	w.writeStrings(")")
}

func (w *printer) writeSetting(s Setting) {
	if s.Annotation != nil {
		w.writeAnnotation(*s.Annotation)
		return
	}
	if !slices.ContainsFunc(strings.Split(s.Key, "."), func(part string) bool { return !isPlainName(part) }) {
		w.writeStrings(s.Key, " = ")
	} else if s.Key != "" {
		w.writeStringLiteral(s.Key)
		w.writeStrings(" = ")
	}
	w.writeLiteral(s.Value)
}

// writeTrigger falls back to WITH for settings that AT cannot express. Such settings also fail to resolve.
func (w *printer) writeTrigger(t *Trigger) {
	w.writeDefinitionHeader(t.Annotations, "trigger", t.Name)
	defer w.writeStrings(";\n")
	if timing := t.ListTimingSettings(); len(timing) == 1 {
		switch key, v := timing[0].Key, timing[0].Value.Value; {
		case equalFoldASCII(key, "interval") && v.Type().IsInteger() && v.Int() >= 0:
			w.writeStrings(" at every ", formatDuration(v.Int()))
			return
		case equalFoldASCII(key, "expression") && v.Type() == value.String:
			w.writeStrings(" at ")
			w.writeStringLiteral(v.Str())
			return
		}
	}
	w.writeStrings(" with ")
	w.writeSettings(t.Settings)
}

func (w *printer) writePartition(p *Partition) {
	w.writeAnnotations(p.Annotations)
	w.writeStrings("partition with (")
	writeList(w, p.Keys, ", ", func(key PartitionKey) {
		w.writeClause("", key.Value)
		writeList(w, key.Ranges, " or ", func(r Range) {
			w.writeExpr(r.Condition, orPrecedence)
			w.writeStrings(" as ")
			w.writeStringLiteral(r.Label)
		})
		w.writeStrings(" of ")
		w.writeName(key.Stream.Text)
	})
	w.writeStrings(")\nbegin\n")
	for _, q := range p.Queries {
		w.writeQuery(q, q.Annotations)
	}
	w.writeStrings("end;\n")
}
