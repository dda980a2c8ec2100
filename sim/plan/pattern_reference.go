package plan

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// slotResolver resolves the references to a pattern's slots in one clause.
type slotResolver struct {
	*queryBuilder
	pattern *PatternSource
	clause  string
	// filtered is the operand whose filter is being resolved, or nil in the select stage.
	filtered *PatternOperand
	// readsLists is true if the alias of a count, without an index, selects all events of its slot.
	readsLists bool
}

// newSelectResolver returns the resolver for SELECT or GROUP BY.
func (b *queryBuilder) newSelectResolver(clause string) slotResolver {
	return slotResolver{queryBuilder: b, pattern: b.GetPattern(), clause: clause, readsLists: true}
}

func (b *queryBuilder) newHavingResolver() slotResolver {
	return slotResolver{queryBuilder: b, pattern: b.GetPattern(), clause: "HAVING"}
}

func (s slotResolver) bindScope(scope *expr.Scope) {
	scope.ResolveAttribute, scope.ResolveIsMissing, scope.ResolveTimestamp = s.resolveAttribute, s.resolveIsMissing, s.resolveTimestamp
}

func (s slotResolver) resolveAttribute(ref *query.AttributeRef) (expr.Column, error) {
	if ref.Qualifier.Text == "" {
		return s.resolveUnqualifiedAttribute(ref)
	}
	operand, err := s.resolveOperand(ref.Qualifier)
	if err != nil {
		return expr.Column{}, err
	}
	column, err := s.schema[operand.Index : operand.Index+1].resolveColumn(&query.AttributeRef{Name: ref.Name})
	if err != nil {
		return column, err
	}
	slotColumn := SlotColumn{SlotIndex: operand.Index, EventIndex: s.getEventIndex(ref, operand), AttributeIndex: column.Index}
	switch {
	case s.readsLists && !ref.Indexed && operand.Kind == CountOperand && operand.Syntax.Alias.Text != "":
		slotColumn.Kind = SlotAttributeList
	case slotColumn.EventIndex == s.getDefaultEventIndex():
		column.Index += operand.ColumnOffset
		return column, nil
	}
	return s.pattern.AddColumn(slotColumn), nil
}

func (s slotResolver) resolveUnqualifiedAttribute(ref *query.AttributeRef) (expr.Column, error) {
	schema, columnOffset := s.schema, 0
	if s.filtered != nil {
		schema, columnOffset = schema[s.filtered.Index:s.filtered.Index+1], s.filtered.ColumnOffset
	}
	index := s.schema.findQualifierIndex(ref.Name.Text)
	if index >= 0 && (ref.Indexed || !schema.hasAttribute(ref.Name.Text)) {
		return expr.Column{}, source.Errorf(ref.GetStart(), "%s is an event, not a value", query.FormatExpr(ref)).
			WithFix("read an attribute, as in %s.%s", query.FormatExpr(ref), s.schema[index].stream.Attributes[0].Name)
	}
	if ref.Indexed {
		return expr.Column{}, s.schema.newUnknownQualifierError(ref.Name)
	}
	if err := s.checkAliasUse(schema, ref, s.clause); err != nil && !s.schema.hasAttribute(ref.Name.Text) {
		return expr.Column{}, err
	}
	column, err := schema.resolveColumn(ref)
	column.Index += columnOffset
	return column, err
}

// resolveOperand returns the first operand with a name. A filter cannot read an operand later in slot order.
func (s slotResolver) resolveOperand(name query.Name) (*PatternOperand, error) {
	index := s.schema.findQualifierIndex(name.Text)
	if index < 0 {
		return nil, s.schema.newUnknownQualifierError(name)
	}
	operand := s.pattern.Operands[index]
	if s.filtered == nil || index <= s.filtered.Index {
		return operand, nil
	}
	if operand.StepIndex != s.filtered.StepIndex {
		return nil, source.Errorf(name.Pos, "%s is in a later step, and a filter can read only its own operand and earlier ones", name.Text).
			WithFix("move the condition into the filter of %s", name.Text)
	}
	if operand.Kind == AbsenceOperand {
		return nil, source.Errorf(name.Pos, "the filter of %s cannot read %s, an absence in the same step", s.filtered.Name, name.Text)
	}
	return nil, source.Errorf(name.Pos, "in an AND or OR, the filter of the right operand cannot read the left operand %s", name.Text).
		WithFix("swap the two operands: the filter of the left operand can read the right one")
}

// getDefaultEventIndex returns the SlotColumn.EventIndex of a reference without an index.
func (s slotResolver) getDefaultEventIndex() int {
	if s.filtered != nil {
		return -1
	}
	return 0
}

// getEventIndex returns the SlotColumn.EventIndex of ref, which names operand.
func (s slotResolver) getEventIndex(ref *query.AttributeRef, operand *PatternOperand) int {
	offset := int(min(ref.Index.Offset, UnboundedCount-1))
	switch {
	case !ref.Indexed:
		return s.getDefaultEventIndex()
	case !ref.Index.FromEnd:
		return offset
	case s.filtered != nil && s.filtered.Syntax.Alias.Text == operand.Name:
		return -2 - offset // skips the event under test, which Siddhi does only for an alias
	}
	return -1 - offset
}

// resolveIsMissing implements expr.Scope.ResolveIsMissing.
func (s slotResolver) resolveIsMissing(ref *query.AttributeRef) (column expr.Column, isEvent bool, err error) {
	index := s.schema.findQualifierIndex(ref.Name.Text)
	if ref.Qualifier.Text != "" || index < 0 {
		return column, false, nil
	}
	// In a filter, Siddhi's parser knows only the operands that precede it in the source. For a later one,
	// it ignores the index, and prefers an attribute with that name. It reads a plain operand before the absence of its pair.
	f, operand := s.filtered, s.pattern.Operands[index]
	if f != nil && operand.Syntax.Stream.Pos.Offset > f.Syntax.Stream.Pos.Offset &&
		(f.Kind != AbsenceOperand || operand.Kind == AbsenceOperand || operand.StepIndex != f.StepIndex) {
		if s.schema[f.Index : f.Index+1].hasAttribute(ref.Name.Text) {
			return column, false, nil
		}
		ref = &query.AttributeRef{Name: ref.Name}
	}
	column, err = s.resolveEventColumn(ref, SlotIsMissing)
	return column, true, err
}

// resolveTimestamp implements expr.Scope.ResolveTimestamp.
func (s slotResolver) resolveTimestamp(args []query.Expr) (column expr.Column, canBeMissing bool, err error) {
	ref, isRef := args[0].(*query.AttributeRef)
	if !isRef || len(args) > 1 || ref.Qualifier.Text != "" || ref.Indexed {
		return column, false, source.Errorf(args[0].GetStart(), "eventTimestamp: expected the name of an operand without an index, or no argument")
	}
	if column, err = s.resolveEventColumn(ref, SlotTimestamp); err != nil {
		return column, false, err
	}
	operand := s.pattern.Operands[s.schema.findQualifierIndex(ref.Name.Text)]
	isPartner := s.filtered != nil && s.filtered.StepIndex == operand.StepIndex
	return column, operand != s.filtered && (isPartner || s.pattern.IsOptional(operand.Input)), nil
}

func (s slotResolver) resolveEventColumn(ref *query.AttributeRef, kind SlotColumnKind) (expr.Column, error) {
	operand, err := s.resolveOperand(ref.Name)
	if err != nil {
		return expr.Column{}, err
	}
	return s.pattern.AddColumn(SlotColumn{Kind: kind, SlotIndex: operand.Index, EventIndex: s.getEventIndex(ref, operand)}), nil
}

// newOperandAmbiguityError reports that several operands in schema have the attribute name.
func (schema rowSchema) newOperandAmbiguityError(name query.Name) *source.Error {
	var qualifiers []string
	for i, operand := range schema {
		if schema[i : i+1].hasAttribute(name.Text) {
			qualifiers = append(qualifiers, operand.qualifier)
		}
	}
	if qualifiers[0] == qualifiers[1] {
		return source.Errorf(name.Pos, "%s is an attribute of several operands of the pattern", name.Text).
			WithFix("give the operands different aliases, as in a=%s, and write a.%s", schema[0].stream.Name, name.Text)
	}
	return source.Errorf(name.Pos, "%s is an attribute of several operands of the pattern; write %s.%[1]s or %[3]s.%[1]s",
		name.Text, qualifiers[0], qualifiers[1])
}
