package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

func (b *queryBuilder) checkDuplicateClauses() error {
	if len(b.Syntax.DuplicateClauses) == 0 {
		return nil
	}
	first, second := b.Syntax.DuplicateClauses[0].First, b.Syntax.DuplicateClauses[0].Second
	firstKeyword, secondKeyword := first.Text, second.Text
	err := source.Errorf(second.Pos, "the query has %s twice: here and at %s", secondKeyword, first.Pos)
	if firstKeyword != secondKeyword {
		err = source.Errorf(second.Pos, "%s is a synonym of the %s at %s, and a query accepts only one", secondKeyword, firstKeyword, first.Pos)
	}
	if secondKeyword != "WHERE" && secondKeyword != "HAVING" {
		return err.WithFix("remove one of them")
	}
	return err.WithFix("combine the conditions with AND;\n%s", b.formatFilterHint())
}

// formatFilterHint suggests an input filter to a user who expects WHERE to precede aggregation, as in SQL.
func (b *queryBuilder) formatFilterHint() string {
	filter := cmp.Or(strings.Join(b.appendInputConjuncts(nil, b.Syntax.Having), " and "), "…")
	return "WHERE filters output rows; to filter the input, write " + b.schema[0].stream.Name + "[" + filter + "]"
}

// appendInputConjuncts appends the conjuncts of condition that read only attributes of the first input.
func (b *queryBuilder) appendInputConjuncts(conjuncts []string, condition query.Expr) []string {
	binary, isBinary := condition.(*query.Binary)
	if isBinary && binary.Op == query.And {
		return b.appendInputConjuncts(b.appendInputConjuncts(conjuncts, binary.Left), binary.Right)
	}
	if slices.ContainsFunc(query.FindNodes[*query.AttributeRef](condition), func(ref *query.AttributeRef) bool { return !b.schema[:1].hasAttribute(ref.Name.Text) }) {
		return conjuncts
	}
	text := query.FormatExpr(condition)
	if isBinary && binary.Op == query.Or && condition != b.Syntax.Having {
		text = "(" + text + ")"
	}
	return append(conjuncts, text)
}

func (b *queryBuilder) resolveSelectList() error {
	if b.Syntax.SelectItems == nil {
		return b.resolveSelectAll()
	}
	scope := b.newInputScope(b.schema, "SELECT")
	if b.GetPattern() != nil {
		b.newSelectResolver("SELECT").bindScope(scope)
	}
	scope.Aggregates = &b.Aggregates
	b.outputIndexes = make(map[string]int, len(b.Syntax.SelectItems))
	for i, item := range b.Syntax.SelectItems {
		e, err := expr.Compile(item.Expr, scope)
		if err != nil {
			return err
		}
		name := getOutputName(item)
		if name.Text == "" {
			return source.Errorf(item.Expr.GetStart(), "%s has no name; add AS name", query.FormatExpr(item.Expr))
		}
		if first, isDuplicate := b.outputIndexes[name.Text]; isDuplicate {
			return source.Errorf(name.Pos, "two output attributes are named %s, here and at %s; add AS name to rename one",
				name.Text, getOutputName(b.Syntax.SelectItems[first]).Pos)
		}
		b.outputIndexes[name.Text] = i
		b.Select, b.Output = append(b.Select, e), append(b.Output, value.Attribute{Name: name.Text, Type: e.Type})
	}
	return nil
}

func getOutputName(item query.SelectItem) query.Name {
	if ref, ok := item.Expr.(*query.AttributeRef); ok && item.Alias.Text == "" {
		return ref.Name
	}
	return item.Alias
}

func (b *queryBuilder) resolveSelectAll() error {
	b.Output = b.schema.listAttributes()
	if input := b.schema[0]; len(b.schema) == 1 {
		if input.selectAll == nil {
			input.selectAll = newColumnExprs(b.Output)
		}
		b.outputIndexes, b.Select = input.attributeIndexes, input.selectAll
		return nil
	}
	b.outputIndexes, b.Select = make(map[string]int, len(b.Output)), newColumnExprs(b.Output)
	for i, a := range b.Output {
		if _, isDuplicate := b.outputIndexes[a.Name]; isDuplicate {
			err := b.schema.newAmbiguityError(query.Name{Pos: b.Syntax.SelectPos, Text: a.Name})
			return err.WithFix("%s", joinFixLines("* selects it twice, so list the attributes", err.Fix))
		}
		b.outputIndexes[a.Name] = i
	}
	return nil
}

func newColumnExprs(attributes value.Attributes) []*expr.Expr {
	columns := make([]*expr.Expr, len(attributes))
	for i, a := range attributes {
		columns[i] = expr.NewColumnExpr(expr.Column{Slot: expr.Input, Index: i, Type: a.Type})
	}
	return columns
}

func (b *queryBuilder) resolveGroupBy() error {
	for _, ref := range b.Syntax.GroupBy {
		column, err := b.resolveGroupKey(ref)
		if err != nil {
			return err
		}
		if column.Type == value.Object {
			return newObjectKeyError(ref, "a key of GROUP BY")
		}
		b.GroupBy = append(b.GroupBy, column.Index)
	}
	return nil
}

func (b *queryBuilder) resolveGroupKey(ref *query.AttributeRef) (expr.Column, error) {
	if b.GetPattern() != nil {
		return b.newSelectResolver("GROUP BY").resolveAttribute(ref)
	}
	if err := b.checkAliasUse(b.schema, ref, "GROUP BY"); err != nil {
		return expr.Column{}, err
	}
	return b.schema.resolveColumn(ref)
}

// findOutputColumn resolves an unqualified name among the output attributes.
func (b *queryBuilder) findOutputColumn(ref *query.AttributeRef) (expr.Column, bool) {
	index, ok := b.outputIndexes[ref.Name.Text]
	if !ok || ref.Qualifier.Text != "" || ref.Indexed {
		return expr.Column{}, false
	}
	return expr.Column{Slot: expr.Output, Index: index, Type: b.Output[index].Type, IsMistyped: b.Select[index].IsMistypedColumn()}, true
}

func (b *queryBuilder) newNonOutputError(ref *query.AttributeRef, clause string) *source.Error {
	return source.Errorf(ref.GetStart(), "%s is not an output attribute, and %s can read only output attributes", query.FormatExpr(ref), clause).
		WithSuggestion(ref.Name.Text, b.Output.ListNames()).
		WithFix("the query selects %s", formatAttributes(b.Output))
}

func (b *queryBuilder) resolveHaving() (err error) {
	if b.Syntax.Having == nil {
		return nil
	}
	scope := b.resolver.newScope(b.schema)
	if b.GetPattern() != nil {
		b.newHavingResolver().bindScope(scope)
	}
	scope.ResolveAttribute = b.resolveHavingAttribute
	b.Having, err = expr.CompileCondition(b.Syntax.Having, scope)
	return err
}

func (b *queryBuilder) resolveHavingAttribute(ref *query.AttributeRef) (expr.Column, error) {
	if column, ok := b.findOutputColumn(ref); ok {
		return column, nil
	}
	if ref.Qualifier.Text == "" && !b.schema.hasAttribute(ref.Name.Text) {
		err := b.schema.newUnknownAttributeError(ref.Name, b.Output.ListNames()...)
		return expr.Column{}, err.WithFix("%s", joinFixLines(err.Fix, "the query selects "+formatAttributes(b.Output)))
	}
	if b.GetPattern() != nil {
		return b.newHavingResolver().resolveAttribute(ref)
	}
	column, err := b.schema.resolveColumn(ref)
	if err == nil && len(b.schema) == 1 && len(b.Aggregates) > 0 {
		err = source.Errorf(ref.GetStart(), "%s is an input attribute, and this query aggregates; %s", query.FormatExpr(ref), b.formatFilterHint())
	}
	return column, err
}

func (b *queryBuilder) resolveOrderBy() error {
	for _, sortKey := range b.Syntax.OrderBy {
		column, ok := b.findOutputColumn(sortKey.Ref)
		if !ok {
			return b.newNonOutputError(sortKey.Ref, "ORDER BY")
		}
		if column.Type == value.Object {
			return newObjectKeyError(sortKey.Ref, "a key of ORDER BY")
		}
		b.OrderBy = append(b.OrderBy, value.SortKey{Index: column.Index, Descending: sortKey.Descending})
	}
	return nil
}

func (b *queryBuilder) resolveLimits() (err error) {
	if b.Limit, err = resolveRowCount(b.Syntax.Limit, "LIMIT", NoLimit); err != nil {
		return err
	}
	if b.Offset, err = resolveRowCount(b.Syntax.Offset, "OFFSET", 0); err != nil {
		return err
	}
	if b.Rate = b.Syntax.Rate; b.Rate != nil && b.Rate.Every <= 0 {
		return source.Errorf(b.Rate.Pos, "output rate: expected at least 1 EVENTS or 1 millisec, got %d", b.Rate.Every)
	}
	return nil
}

func resolveRowCount(literal *query.Literal, clause string, defaultCount int64) (int64, error) {
	if literal == nil {
		return defaultCount, nil
	}
	if !literal.Value.Type().IsInteger() || literal.Value.Int() < 0 {
		return 0, source.Errorf(literal.Pos, "%s: expected a non-negative integer, got %s", clause, literal.Value)
	}
	return literal.Value.Int(), nil
}
