package plan

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// qualifiedStream is a stream with the qualifier that expressions use for it.
type qualifiedStream struct {
	stream    *Stream
	qualifier string
	isOperand bool // of a pattern
	*rowLayout
}

// rowLayout is shared by all queries over the same attribute slice, so that a chain of SELECT * queries indexes the attributes once.
type rowLayout struct {
	attributeIndexes map[string]int
	selectAll        []*expr.Expr // the select list of SELECT *, built on first use
}

// rowSchema resolves input attribute names. It contains one stream, the left and right streams of a join,
// or the streams of a pattern's operands in slot order.
type rowSchema []qualifiedStream

func (r *resolver) newRowSchema(s *Stream, qualifier string) rowSchema {
	l := r.layouts[&s.Attributes[0]]
	if l == nil {
		l = &rowLayout{attributeIndexes: make(map[string]int, len(s.Attributes))}
		for i, a := range s.Attributes {
			l.attributeIndexes[a.Name] = i
		}
		r.layouts[&s.Attributes[0]] = l
	}
	return rowSchema{{stream: s, qualifier: qualifier, rowLayout: l}}
}

// newScope returns a scope with the attributes of schema and the app's tables.
func (r *resolver) newScope(schema rowSchema) *expr.Scope {
	return &expr.Scope{
		ResolveAttribute: schema.resolveColumn,
		Inputs:           schema.listAttributes(),
		Scripts:          r.scripts,
		Vars:             r.vars,
		ResolveTable: func(name query.Name) (expr.Table, error) {
			table, err := r.resolveTable(name, "IN")
			if err != nil {
				return expr.Table{}, err
			}
			return expr.Table{Name: table.Name, ID: table.ID, ResolveAttribute: r.newRowSchema(table, table.Name).resolveStoredColumn}, nil
		},
	}
}

// resolveStoredColumn resolves an attribute of the table row that an IN or a table change is evaluating.
func (schema rowSchema) resolveStoredColumn(ref *query.AttributeRef) (expr.Column, error) {
	column, err := schema.resolveColumn(ref)
	column.Slot, column.Table = expr.Stored, schema[0].stream.ID
	return column, err
}

func (schema rowSchema) listAttributes() value.Attributes {
	if len(schema) == 1 {
		return schema[0].stream.Attributes
	}
	var attributes value.Attributes
	for _, s := range schema {
		attributes = append(attributes, s.stream.Attributes...)
	}
	return attributes
}

// resolveColumn resolves the name of an input attribute.
func (schema rowSchema) resolveColumn(ref *query.AttributeRef) (expr.Column, error) {
	if ref.Indexed {
		return expr.Column{}, source.Errorf(ref.GetStart(), "an index such as [0] is valid only in a pattern").WithFix("remove the index")
	}
	start, end := 0, len(schema)
	if q := ref.Qualifier; q.Text != "" {
		if start = schema.findQualifierIndex(q.Text); start < 0 {
			return expr.Column{}, schema.newUnknownQualifierError(q)
		}
		end = start + 1
	}
	var found expr.Column
	offset := 0
	for i, s := range schema {
		if index, ok := s.attributeIndexes[ref.Name.Text]; ok && start <= i && i < end {
			if found.Type != value.Null {
				return expr.Column{}, schema.newAmbiguityError(ref.Name)
			}
			found = expr.Column{Slot: expr.Input, Index: offset + index, Type: s.stream.Attributes[index].Type}
			found.IsMistyped = slices.Contains(s.stream.mistypedColumns, index)
		}
		offset += len(s.stream.Attributes)
	}
	if found.Type == value.Null {
		return found, schema[start:end].newUnknownAttributeError(ref.Name)
	}
	return found, nil
}

// resolveKeyColumn resolves an attribute whose values are compared, and rejects the type object.
func (schema rowSchema) resolveKeyColumn(ref *query.AttributeRef, usage string) (int, error) {
	column, err := schema.resolveColumn(ref)
	if err == nil && column.Type == value.Object {
		err = newObjectKeyError(ref, usage)
	}
	return column.Index, err
}

func newObjectKeyError(e query.Expr, usage string) error {
	return source.Errorf(e.GetStart(), "%s is an object, which cannot be %s", query.FormatExpr(e), usage).
		WithFix("use a string, a number or a bool")
}

func (schema rowSchema) findQualifierIndex(qualifier string) int {
	return slices.IndexFunc(schema, func(s qualifiedStream) bool { return s.qualifier == qualifier })
}

func (schema rowSchema) hasAttribute(name string) bool {
	return slices.ContainsFunc(schema, func(s qualifiedStream) bool {
		_, ok := s.attributeIndexes[name]
		return ok
	})
}

func (schema rowSchema) newUnknownAttributeError(name query.Name, extraNames ...string) *source.Error {
	if strings.EqualFold(name.Text, "null") {
		return source.Errorf(name.Pos, "unknown attribute %s: there is no null literal", name.Text).
			WithFix("test with x IS NULL, or with NOT (x IS NULL)")
	}
	var streams, lists []string
	for _, s := range schema {
		streams = append(streams, s.stream.Name)
		lists = append(lists, s.stream.Name+" has "+formatAttributes(s.stream.Attributes))
	}
	return source.Errorf(name.Pos, "unknown attribute %s in %s", name.Text, strings.Join(slices.Compact(streams), " or ")).
		WithSuggestion(name.Text, append(extraNames, schema.listAttributes().ListNames()...)).
		WithFix("%s", joinFixLines(slices.Compact(lists)...))
}

// joinFixLines joins the non-empty parts with a separator that remains valid when the fix is printed on one line.
func joinFixLines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ";\n")
}

// maxListedNameCount limits the number of names in a message.
const maxListedNameCount = 12

func joinTruncated(items []string) string {
	if len(items) > maxListedNameCount {
		items = append(items[:maxListedNameCount:maxListedNameCount], "…")
	}
	return strings.Join(items, ", ")
}

func formatAttributes(attributes value.Attributes) string {
	items := make([]string, len(attributes))
	for i, a := range attributes {
		items[i] = a.Name + " " + a.Type.String()
	}
	return "(" + joinTruncated(items) + ")"
}

func (schema rowSchema) newUnknownQualifierError(q query.Name) error {
	err := source.Errorf(q.Pos, "unknown qualifier %s", q.Text)
	var knownNames []string
	for _, s := range schema {
		if s.stream.Name == q.Text {
			return err.WithFix("%s has the alias %s here; use the alias as the qualifier", q.Text, s.qualifier)
		}
		knownNames = append(knownNames, s.qualifier)
	}
	return err.WithSuggestion(q.Text, knownNames).WithFix("the qualifier must be %s", strings.Join(slices.Compact(knownNames), " or "))
}

func (schema rowSchema) newAmbiguityError(name query.Name) *source.Error {
	if schema[0].isOperand {
		return schema.newOperandAmbiguityError(name)
	}
	left, right, fix := schema[0].qualifier, schema[1].qualifier, ""
	if left == right {
		left, right, fix = "a", "b", "name the sides with AS a and AS b"
	}
	err := source.Errorf(name.Pos, "%s is on both sides of the join; write %s.%[1]s or %[3]s.%[1]s", name.Text, left, right)
	err.Fix = fix
	return err
}
