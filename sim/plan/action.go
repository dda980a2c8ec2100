package plan

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func (b *queryBuilder) resolveAction() error {
	action := &b.Syntax.Action
	b.EventKinds = action.EventKinds
	if rate := b.Syntax.Rate; rate != nil && rate.Mode == query.RateSnapshot && !action.HasExplicitEventKinds {
		b.EventKinds = window.All
	}
	if action.Kind != query.Insert {
		return b.resolveTableChange(action)
	}
	sym, err := b.resolver.lookupSymbol(action.Target, b.statement.block)
	if err != nil {
		return err
	}
	if sym.aggregation != nil {
		return source.Errorf(action.Target.Pos, "%s is an aggregation, which a query cannot write to", sym.name).
			WithFix("insert into the stream that it reads")
	}
	if b.Target = b.resolver.streams[sym]; b.Target == nil {
		b.Target = b.resolver.addImplicitStream(b.statement, b.Output)
		return nil
	}
	return b.checkTargetSchema()
}

// checkTargetSchema reports the first difference between the output attributes and the target's attributes.
func (b *queryBuilder) checkTargetSchema() error {
	name, expected, actual := b.Target.Name, b.Target.Attributes, b.Output
	i := 0
	for i < len(expected) && i < len(actual) && expected[i] == actual[i] {
		i++
	}
	var err *source.Error
	switch {
	case i == len(expected) && i == len(actual):
		return nil
	case i == len(actual):
		err = source.Errorf(b.Syntax.Action.Target.Pos, "%s: expected %s, got %d: %s is missing from the select list",
			name, source.FormatCount(len(expected), "attribute"), len(actual), expected[i].Name)
	case i == len(expected):
		err = source.Errorf(b.getItemPos(i), "%s: expected %s, got %d: %s is extra in the select list",
			name, source.FormatCount(len(expected), "attribute"), len(actual), actual[i].Name)
	case expected[i].Name != actual[i].Name:
		err = source.Errorf(b.getItemPos(i), "attribute %d of %s: expected %s, got %s",
			i+1, name, expected[i].Name, actual[i].Name)
	default:
		return b.newTypeMismatchError(i, expected[i])
	}
	return err.WithFix("select %s, with these names and in this order, as defined at %s", formatAttributes(expected), b.Target.Pos)
}

func (b *queryBuilder) newTypeMismatchError(i int, expected value.Attribute) error {
	text, actual := b.Output[i].Name, b.Output[i].Type
	if b.Syntax.SelectItems != nil {
		text = query.FormatExpr(b.Syntax.SelectItems[i].Expr)
	}
	err := source.Errorf(b.getItemPos(i), "%s.%s: expected %s, got %s from %s", b.Target.Name, expected.Name, expected.Type, actual, text)
	fix := fmt.Sprintf("change its type to %s at %s", actual, b.Target.Pos)
	switch {
	case expected.Type == value.Object:
	case actual == value.Object:
		fix += fmt.Sprintf(", or select cast(%s, '%s') AS %s", text, expected.Type, expected.Name)
	default:
		fix += fmt.Sprintf(", or select convert(%s, '%s') AS %s", text, expected.Type, expected.Name)
	}
	return err.WithFix("%s", fix)
}

func (b *queryBuilder) getItemPos(i int) source.Pos {
	if b.Syntax.SelectItems == nil {
		return b.Syntax.SelectPos
	}
	return b.Syntax.SelectItems[i].Expr.GetStart()
}

func (b *queryBuilder) resolveTableChange(action *query.Action) (err error) {
	keyword := strings.ToUpper(action.Kind.String())
	if b.Target, err = b.resolver.resolveTable(action.Target.Name, keyword); err != nil {
		return err
	}
	if action.On == nil {
		return source.Errorf(action.Pos, "%s requires an ON condition that selects rows of %s", keyword, b.Target.Name).
			WithFix("add a condition such as ON %s.%s == %[2]s", b.Target.Name, b.Target.Attributes[0].Name)
	}
	if action.Kind == query.Upsert {
		if err := b.checkTargetSchema(); err != nil {
			return err
		}
	}
	b.Change = &TableChange{Kind: action.Kind}
	tableSchema := b.resolver.newRowSchema(b.Target, b.Target.Name)
	scope := b.resolver.newScope(nil)
	scope.ResolveAttribute = func(ref *query.AttributeRef) (expr.Column, error) { return b.resolveChangeAttribute(ref, tableSchema) }
	switch {
	case action.Kind == query.Delete && len(action.Set) > 0:
		err = source.Errorf(action.Set[0].Target.GetStart(), "DELETE does not accept SET").WithFix("remove SET, or write UPDATE")
	case len(action.Set) > 0:
		err = b.resolveAssignments(tableSchema, scope)
	case action.Kind != query.Delete:
		err = b.assignByName(tableSchema)
	}
	if err == nil {
		b.Change.On, err = expr.CompileCondition(action.On, scope)
	}
	return err
}

// resolveChangeAttribute resolves a name in ON, or on the right-hand side of a SET assignment.
func (b *queryBuilder) resolveChangeAttribute(ref *query.AttributeRef, tableSchema rowSchema) (expr.Column, error) {
	if column, ok := b.findOutputColumn(ref); ok {
		return column, nil
	}
	scopeHint := fmt.Sprintf("here an unqualified name is an output attribute, one of %s, and %s.name is an attribute of the stored row",
		formatAttributes(b.Output), b.Target.Name)
	switch q := ref.Qualifier; q.Text {
	case "":
		knownNames := b.Output.ListNames()
		if tableSchema.hasAttribute(ref.Name.Text) {
			knownNames = nil
		}
		return expr.Column{}, source.Errorf(ref.GetStart(), "%s is not an output attribute", query.FormatExpr(ref)).
			WithSuggestion(ref.Name.Text, knownNames).WithFix("%s", scopeHint)
	case b.Target.Name:
		return tableSchema.resolveStoredColumn(ref)
	default:
		return expr.Column{}, source.Errorf(q.Pos, "unknown qualifier %s", q.Text).
			WithSuggestion(q.Text, []string{b.Target.Name}).WithFix("%s", scopeHint)
	}
}

func (b *queryBuilder) resolveAssignments(tableSchema rowSchema, scope *expr.Scope) error {
	assigned := map[int]source.Pos{}
	for _, set := range b.Syntax.Action.Set {
		target := *set.Target
		target.Qualifier = query.Name{} // Siddhi ignores it
		column, err := tableSchema.resolveColumn(&target)
		if err != nil {
			return err
		}
		if first, isDuplicate := assigned[column.Index]; isDuplicate {
			return source.Errorf(set.Target.GetStart(), "%s is set twice: here and at %s", set.Target.Name.Text, first).
				WithFix("remove one of them")
		}
		assigned[column.Index] = set.Target.GetStart()
		e, err := expr.Compile(set.Value, scope)
		if err == nil {
			e, err = expr.ConvertForAssignment(e, column.Type, set.Value.GetStart())
		}
		if err != nil {
			return err
		}
		b.Change.Set = append(b.Change.Set, Assignment{Index: column.Index, Value: e})
	}
	return nil
}

// assignByName generates the assignments of an update without SET: each output attribute sets the table attribute of the same name.
func (b *queryBuilder) assignByName(tableSchema rowSchema) error {
	for i, a := range b.Output {
		index, ok := tableSchema[0].attributeIndexes[a.Name]
		if !ok {
			err := tableSchema.newUnknownAttributeError(query.Name{Pos: b.getItemPos(i), Text: a.Name})
			return err.WithFix("without SET, an update may select only attributes of the table;\n%s", err.Fix)
		}
		if expected := b.Target.Attributes[index]; expected.Type != a.Type {
			return b.newTypeMismatchError(i, expected)
		}
		copied := expr.NewColumnExpr(expr.Column{Slot: expr.Output, Index: i, Type: a.Type})
		b.Change.Set = append(b.Change.Set, Assignment{Index: index, Value: copied})
	}
	return nil
}
