package protocol

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

type aggregationDescription struct {
	From    string                 `json:"from"`
	GroupBy []string               `json:"groupBy"`
	Select  []namedExprDescription `json:"select"`
	By      *exprDescription       `json:"by,omitzero"`
	Every   []string               `json:"every"`
}

func describeAggregation(s *plan.Stream) *aggregationDescription {
	spec := s.Aggregation
	d := &aggregationDescription{
		From: spec.Input.Name, GroupBy: listAttributeNames(spec.Input.Attributes, spec.GroupBy),
		By: describeExpr(spec.Time), Every: mapSlice(spec.Granularities, calendar.Granularity.String),
	}
	for i, item := range spec.Items {
		d.Select = append(d.Select, namedExprDescription{Name: s.Attributes[i+1].Name, Expr: describeExpr(item)})
	}
	return d
}

// buildAggregationDefinition replaces the annotations with one that disables purging, because the simulator keeps all buckets.
func buildAggregationDefinition(spec *plan.Aggregation) *query.Aggregation {
	syntax := *spec.Syntax
	syntax.StatementHeader = query.StatementHeader{Annotations: []query.Annotation{
		{Name: "purge", Settings: []query.Setting{{Key: "enable", Value: &query.Literal{Value: value.OfString("false")}}}},
	}}
	return &syntax
}
