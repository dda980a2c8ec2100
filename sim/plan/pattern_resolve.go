package plan

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// resolvePatternOperands sets the query's inputs and its source, except for the operands' filters.
func (b *queryBuilder) resolvePatternOperands(syntax *query.Pattern) error {
	structure, err := buildPatternStructure(syntax)
	if err != nil {
		return err
	}
	pattern := &PatternSource{IsSequence: structure.isSequence(), HasWithin: syntax.Within != nil}
	if pattern.HasWithin {
		pattern.WithinMillis = syntax.Within.Value.Int()
	}
	if pattern.IsSequence {
		pattern.LastTermStep = len(structure.steps) - 1
		if trailing := findTrailingGroup(syntax); trailing != nil {
			pattern.LastTermStep = len(structure.steps) - countSteps(removeParentheses(trailing.Group.Terms))
		}
	}
	for _, group := range structure.groups {
		pattern.Groups = append(pattern.Groups, group.PatternGroup)
	}
	for stepIndex, terms := range structure.steps {
		step := &PatternStep{Kind: terms.getKind()}
		for _, term := range terms.listInSlotOrder() {
			if err := b.appendInput(term.Input); err != nil {
				return err
			}
			last := len(b.Inputs) - 1
			b.schema[last].isOperand = true
			operand := &PatternOperand{Input: b.Inputs[last], Name: b.schema[last].qualifier, StepIndex: stepIndex}
			operand.setKind(term)
			step.Operands = append(step.Operands, operand)
		}
		pattern.Steps, pattern.Operands = append(pattern.Steps, step), append(pattern.Operands, step.Operands...)
	}
	b.Source = pattern
	return nil
}

// setKind sets the operand's kind and the parameters of that kind.
func (o *PatternOperand) setKind(term *query.PatternTerm) {
	if count := term.Count; count != nil {
		o.Kind, o.MinCount, o.MaxCount = CountOperand, int(max(count.Min, 0)), int(count.Max)
		if count.Max == query.OmittedBound {
			o.MaxCount = UnboundedCount
		}
	}
	if term.IsAbsence {
		o.Kind = AbsenceOperand
	}
	if term.For != nil {
		o.ForMillis = term.For.Value.Int()
	}
}

// checkPatternInputs rejects the streams that an operand cannot read, and OUTPUT SNAPSHOT.
func (b *queryBuilder) checkPatternInputs() error {
	for _, in := range b.Inputs {
		switch pos := in.Syntax.Stream.Pos; in.Stream.Kind {
		case Table:
			return source.Errorf(pos, "the table %s emits no events, so it cannot be an operand of a pattern", in.Stream.Name).
				WithFix("filter or join a stream with the table in an earlier query, and use its output as the operand")
		case IncrementalAggregation:
			return b.checkAggregationSide(in)
		case NamedWindow:
			return &source.UnsupportedError{
				Pos: pos, Message: "patterns that read a named window are not supported",
				Fix: "or insert " + in.Stream.Name + " into a stream, and read that",
			}
		}
	}
	if rate := b.Syntax.Rate; rate != nil && rate.Mode == query.RateSnapshot {
		return &source.UnsupportedError{
			Pos: rate.Pos, Message: "patterns with OUTPUT SNAPSHOT are not supported",
			Fix: "or insert the matches into a stream, and apply OUTPUT SNAPSHOT to that stream",
		}
	}
	return nil
}

func (b *queryBuilder) resolveOperandFilters(pattern *PatternSource) error {
	scope := b.resolver.newScope(b.schema)
	attributes := scope.Inputs
	for _, operand := range pattern.Operands {
		scope.Inputs = attributes[:operand.ColumnOffset+len(operand.Stream.Attributes)]
		slotResolver{queryBuilder: b, pattern: pattern, clause: "a filter", filtered: operand}.bindScope(scope)
		for _, stage := range operand.Syntax.Before {
			condition, err := expr.CompileCondition(stage.Filter, scope)
			if err != nil {
				return err
			}
			operand.Filters = append(operand.Filters, condition)
		}
	}
	return nil
}
