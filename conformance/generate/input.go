package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// inputModel is a stream or table to which a timeline sends rows.
type inputModel struct {
	stream *plan.Stream
	fields []field
	// filters contains, for each query input that filters the stream, the conditions that a row must all satisfy.
	filters [][]*expr.Expr
}

// buildInputModels returns the inputs indexed by stream ID, with nil for the other streams.
func buildInputModels(app *plan.App, constraints *constraintSet, options Options) []*inputModel {
	domains := map[variable]*scenario.Domain{}
	for i, d := range options.Domain {
		domains[constraints.getAttributeVariable(d.Stream, d.Index)] = &options.Domain[i]
	}
	byID, builder := make([]*inputModel, len(app.Streams)), newFieldBuilder(constraints, options.TypicalValuesOnly)
	for _, s := range options.Inputs {
		in := &inputModel{stream: s}
		for i, a := range s.Attributes {
			v := constraints.getAttributeVariable(s, i)
			in.fields = append(in.fields, builder.buildField(a, v, domains[v]))
		}
		byID[s.ID] = in
	}
	for _, send := range options.ObservedSends {
		if in := byID[send.Stream.ID]; in != nil {
			in.allowNulls(send.Rows)
		}
	}
	for _, q := range app.Queries {
		for _, queryInput := range q.Inputs {
			if in, conditions := byID[queryInput.Stream.ID], listRowConditions(queryInput); in != nil && len(conditions) > 0 {
				in.filters = append(in.filters, conditions)
			}
		}
	}
	return byID
}

// allowNulls adds null to the values of each attribute that is null in any of rows.
func (in *inputModel) allowNulls(rows []value.Row) {
	for _, row := range rows {
		for i, v := range row {
			f := &in.fields[i]
			allowed := len(f.observedValues) > 0 && f.observedValues[len(f.observedValues)-1].IsNull()
			if v.IsNull() && f.domain == nil && !allowed {
				f.observedValues = append(f.observedValues, v)
			}
		}
	}
}

// listRowConditions returns the conjuncts of an input's filters that read no table or appended attribute, and have no call state.
func listRowConditions(queryInput *plan.Input) []*expr.Expr {
	isAppended := func(e *expr.Expr) bool {
		return queryInput.GetStreamFunction() != nil && e.Column != nil && e.Column.Index >= len(queryInput.Stream.Attributes)
	}
	conditions := listEvaluableConjuncts(slices.Concat(queryInput.ListFiltersBeforeWindow(), queryInput.ListFiltersAfterWindow()))
	return slices.DeleteFunc(conditions, func(e *expr.Expr) bool { return e.ContainsNode(isAppended) })
}

func listEvaluableConjuncts(filters []*expr.Expr) (conditions []*expr.Expr) {
	for _, filter := range filters {
		conditions = append(conditions, filter.ListConjuncts()...)
	}
	return slices.DeleteFunc(conditions, func(e *expr.Expr) bool { return !isEvaluable(e) })
}

// isEvaluable reports whether e can be evaluated outside a run.
func isEvaluable(e *expr.Expr) bool { return e.Traits&(expr.ReadsTable|expr.HasCallState) == 0 }
