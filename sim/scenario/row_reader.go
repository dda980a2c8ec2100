package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// rowReader reads the rows of one stream.
type rowReader struct {
	stream           *plan.Stream
	attributeIndexes map[string]int
	// defaults omits the attributes that have no default.
	defaults Row
	// modifiers belongs to the current row. sharedModifiers belongs to the previous row, and is reused if it is equal.
	modifiers, sharedModifiers []CellModifier
}

func (l *loader) getRowReader(name query.Name) (*rowReader, error) {
	stream := l.App.FindStream(name.Text)
	switch {
	case stream == nil && l.symbols.HasName(name.Text):
		return nil, source.Errorf(name.Pos, "%s is not declared, and is not upstream of a checked stream", name.Text).
			WithFix("check a stream downstream of it, or declare it")
	case stream == nil:
		return nil, l.newUnknownStreamError(name)
	case l.rowReaders[stream] == nil:
		l.rowReaders[stream] = &rowReader{stream: stream, modifiers: make([]CellModifier, len(stream.Attributes))}
	}
	return l.rowReaders[stream], nil
}

func (l *loader) readDefaults() error {
	return l.readStreamTables(l.root.FindChild("defaults"), func(r *rowReader, table tomltree.Node) error {
		values, err := r.readNamedRow(table)
		r.defaults = NewRow(values, r.modifiers)
		return err
	})
}

// readStreamTables calls read for each entry of streams, which maps a send target to a table keyed by attribute.
func (l *loader) readStreamTables(streams tomltree.Node, read func(*rowReader, tomltree.Node) error) error {
	if err := requireTable(streams); err != nil {
		return err
	}
	for table := range streams.IterateChildren() {
		if err := l.readStreamTable(table, read); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readStreamTable(table tomltree.Node, read func(*rowReader, tomltree.Node) error) error {
	r, err := l.getRowReader(getKeyName(table))
	if err != nil {
		return err
	}
	err = getFirstError(sentRow.validateStream(r.stream, table.GetKeyPosition()), requireKind(table, tomltree.Table, "a table by attribute name"))
	if err != nil {
		return err
	}
	return read(r, table)
}

// isListOfRows distinguishes a list of rows from one row: each element is an array or a non-empty table.
func isListOfRows(n tomltree.Node) bool {
	for item := range n.IterateChildren() {
		if item.GetKind() != tomltree.Array && (item.GetKind() != tomltree.Table || item.CountChildren() == 0) {
			return false
		}
	}
	return n.GetKind() == tomltree.Array
}

func (r *rowReader) readRows(n tomltree.Node, role rowRole) ([]Row, error) {
	if !isListOfRows(n) {
		row, err := r.readRow(n, role)
		return []Row{row}, err
	}
	rows := make([]Row, 0, n.CountChildren())
	for item := range n.IterateChildren() {
		row, err := r.readRow(item, role)
		if err != nil {
			return nil, r.suggestOuterBrackets(n, err)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// suggestOuterBrackets replaces err if list is valid as a single row of objects.
func (r *rowReader) suggestOuterBrackets(list tomltree.Node, err error) error {
	if _, singleRowErr := r.readPositionalRow(list); singleRowErr != nil {
		return err
	}
	return source.Errorf(list.GetPosition(), "this array is parsed as a list of rows, which do not match the attributes of %s", r.stream.Name).
		WithFix("a row that contains only lists and maps requires outer brackets: [[…]]")
}

func (r *rowReader) readRow(n tomltree.Node, role rowRole) (Row, error) {
	values, err := r.readValues(n, role)
	if err != nil {
		return Row{}, err
	}
	if !slices.Equal(r.sharedModifiers, r.modifiers) {
		r.sharedModifiers = NewRow(values, r.modifiers).Modifiers
	}
	return Row{Values: values, Modifiers: r.sharedModifiers}, nil
}

// readValues reads a row, and stores its modifiers in r.modifiers.
func (r *rowReader) readValues(n tomltree.Node, role rowRole) (value.Row, error) {
	switch {
	case n.GetKind() == tomltree.Array:
		return r.readPositionalRow(n)
	case n.GetKind() != tomltree.Table:
		return nil, newTypeError(n, "a row or a list of rows").
			WithFix("a row is an array in the order of %s, or a table by name", formatSignature(r.stream))
	case role != sentRow && n.CountChildren() == 0:
		return nil, source.Errorf(n.GetPosition(), "an expected table with no attribute would match any row").
			WithFix("name an attribute of %s, or write [] for no rows", r.stream.Name)
	}
	values, err := r.readNamedRow(n)
	if err != nil || role != sentRow {
		return values, err
	}
	return values, r.addDefaults(values, n.GetPosition())
}

func formatSignature(s *plan.Stream) string { return s.Name + " " + s.Attributes.String() }

func (r *rowReader) readPositionalRow(n tomltree.Node) (value.Row, error) {
	if valueCount := n.CountChildren(); valueCount != len(r.stream.Attributes) {
		return nil, NewRowLengthError(n.GetPosition(), r.stream, valueCount)
	}
	values, index := make(value.Row, len(r.stream.Attributes)), 0
	for item := range n.IterateChildren() {
		if err := r.readCell(item, values, index); err != nil {
			return nil, err
		}
		index++
	}
	return values, nil
}

// NewRowLengthError returns the error for a row whose valueCount differs from the stream's attribute count.
func NewRowLengthError(pos source.Pos, stream *plan.Stream, valueCount int) error {
	return source.Errorf(pos, "a row of %s: expected %s, got %d", stream.Name, source.FormatCount(len(stream.Attributes), "value"), valueCount).
		WithFix("the schema is %s", formatSignature(stream))
}

func (r *rowReader) readNamedRow(table tomltree.Node) (value.Row, error) {
	values := make(value.Row, len(r.stream.Attributes))
	for index := range r.modifiers {
		r.modifiers[index] = CellModifier{Omitted: true}
	}
	for n := range table.IterateChildren() {
		index, err := r.findAttributeIndex(n)
		if err != nil {
			return nil, err
		}
		if err := r.readCell(n, values, index); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// findAttributeIndex returns the index of the attribute that the key of n names.
func (r *rowReader) findAttributeIndex(n tomltree.Node) (int, error) {
	if r.attributeIndexes == nil {
		r.attributeIndexes = make(map[string]int, len(r.stream.Attributes))
		for i, a := range r.stream.Attributes {
			r.attributeIndexes[a.Name] = i
		}
	}
	index, known := r.attributeIndexes[n.GetKey()]
	if !known {
		return 0, source.Errorf(n.GetKeyPosition(), "%s has no attribute %.100s", r.stream.Name, n.GetKey()).
			WithSuggestion(n.GetKey(), r.stream.Attributes.ListNames()).WithFix("the schema is %s", formatSignature(r.stream))
	}
	return index, nil
}

func (r *rowReader) addDefaults(values value.Row, pos source.Pos) error {
	var missing []string
	for index, modifier := range r.modifiers {
		switch {
		case !modifier.Omitted:
		case r.defaults.Values == nil || r.defaults.OmitsAttribute(index):
			missing = append(missing, r.stream.Attributes[index].Name)
		default:
			values[index], r.modifiers[index] = r.defaults.Values[index], r.defaults.GetModifier(index)
		}
	}
	if len(missing) > 0 {
		return source.Errorf(pos, "a row of %s is missing %s", r.stream.Name, strings.Join(missing, ", ")).
			WithFix("set every attribute here ({} is null), or in defaults.%s", r.stream.Name)
	}
	return nil
}

func (r *rowReader) readCell(n tomltree.Node, values value.Row, index int) (err error) {
	isNow := r.stream.Attributes[index].Type == value.Long && n.GetKind() == tomltree.String && n.GetText() == "now"
	if r.modifiers[index] = (CellModifier{Now: isNow}); isNow {
		values[index] = value.OfLong(0)
		return nil
	}
	values[index], err = r.readValue(n, index)
	return err
}

// readValue reads n as a value of the attribute at index.
func (r *rowReader) readValue(n tomltree.Node, index int) (value.Value, error) {
	attribute := r.stream.Attributes[index]
	wrapError := func(err error) error {
		return source.Errorf(n.GetPosition(), "%s.%s: %v", r.stream.Name, attribute.Name, err)
	}
	if n.GetKind() == tomltree.Time {
		if attribute.Type != value.Long {
			return value.Value{}, wrapError(fmt.Errorf("expected %s, got a date or time; only a long can store an instant", attribute.Type))
		}
		at, err := readInstant(n)
		return value.OfLong(at), err
	}
	literal, err := readObject(n)
	if err != nil {
		return literal, err
	}
	converted, err := CoerceValue(literal, attribute.Type)
	if err != nil {
		return converted, wrapError(err)
	}
	return converted, nil
}
