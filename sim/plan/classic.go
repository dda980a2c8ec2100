package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// BuildClassicSyntax returns a copy of the query's syntax that classic Siddhi accepts. There, the HAVING of a query with
// one input cannot read input attributes, so such a condition becomes the input's last filter. Such a query has no aggregate.
// It returns an error if the filter could produce other rows.
func (q *Query) BuildClassicSyntax() (*query.Query, error) {
	syntax := *q.Syntax
	if q.Inputs[0].GetStreamFunction() != nil {
		syntax.From = q.Inputs[0].Syntax
	}
	if pattern := q.GetPattern(); pattern != nil {
		hasLoneAbsence := slices.ContainsFunc(pattern.Steps, func(step *PatternStep) bool {
			return step.Kind == SingleStep && step.GetPrimary().Kind == AbsenceOperand
		})
		if pattern.IsSequence {
			syntax.Pattern = removeSequenceParentheses(*syntax.Pattern)
		} else if hasLoneAbsence {
			syntax.Pattern = &query.Pattern{Terms: removeParentheses(syntax.Pattern.Terms), Within: syntax.Pattern.Within}
		}
		return &syntax, nil
	}
	if len(q.Inputs) > 1 || q.Having == nil {
		return &syntax, nil
	}
	outputRefs, readsInput := map[query.Expr]query.Expr{}, false
	q.Having.VisitNodes(func(e *expr.Expr) {
		switch {
		case e.Opcode != expr.OpColumn:
		case e.Column.Slot == expr.Input:
			readsInput = true
		case e.Column.Slot == expr.Output && syntax.SelectItems != nil:
			outputRefs[e.Syntax] = syntax.SelectItems[e.Column.Index].Expr
		}
	})
	if !readsInput {
		return &syntax, nil
	}
	if len(q.GroupBy) > 0 { // a batch is reduced to each group's last row before HAVING, but after a filter
		return nil, source.Errorf(syntax.Having.GetStart(), "classic Siddhi has no equivalent of a WHERE on input attributes with GROUP BY")
	}
	filter := query.Stage{Filter: query.SubstituteAttributes(syntax.Having, func(ref *query.AttributeRef) query.Expr {
		if selected, isOutput := outputRefs[ref]; isOutput {
			return selected
		}
		return ref
	})}
	input := *syntax.From
	if input.Window == nil {
		input.Before = append(slices.Clip(input.Before), filter)
	} else {
		input.After = append(slices.Clip(input.After), filter)
	}
	syntax.From, syntax.Having = &input, nil
	return &syntax, nil
}
