package plan

import (
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// bucketStartName is the first attribute of an aggregation's rows.
const bucketStartName = "AGG_TIMESTAMP"

// Aggregation is the definition of an incremental aggregation. Its expressions and indexes refer to a row of Input.
type Aggregation struct {
	Syntax  *query.Aggregation
	Input   *Stream
	GroupBy []int
	// Items contains the attributes after AGG_TIMESTAMP. Each is an aggregate of one attribute, or contains no aggregate.
	Items []*expr.Expr
	// Time is the BY attribute, a long or a string. It is nil if the clock is the time.
	Time *expr.Expr
	// Granularities is in ascending order.
	Granularities []calendar.Granularity
}

// IsGroupKey reports whether item copies a GROUP BY attribute.
func (a *Aggregation) IsGroupKey(item *expr.Expr) bool {
	return item.Column != nil && slices.Contains(a.GroupBy, item.Column.Index)
}

// HasIntegerMean reports whether item is the mean of an int or a long.
func HasIntegerMean(item *expr.Expr) bool {
	return item.IsAggregate() && item.Aggregate.Function.IsMean && item.Aggregate.Arg.Type.IsInteger()
}

// ConvertTime converts the value of a BY attribute or of a WITHIN bound to milliseconds since the epoch.
func ConvertTime(v value.Value) (int64, error) {
	if v.Type() == value.Long {
		return v.Int(), nil
	}
	if t, ok := calendar.ParseDate(v.Str()); ok {
		return t, nil
	}
	return 0, fmt.Errorf("expected a long or a valid date such as '2026-03-15 09:30:00' or '2026-03-15 09:30:00 +05:30', got %s", formatValue(v))
}

func formatValue(v value.Value) string {
	const maxValueBytes = 100
	return source.TruncateText(v.String(), maxValueBytes)
}

// resolveAggregation returns the stream of an aggregation, which it creates on first use.
func (r *resolver) resolveAggregation(sym *symbol) (*Stream, error) {
	if s := r.streams[sym]; s != nil {
		return s, nil
	}
	syntax := sym.aggregation
	if err := r.checkAggregationInput(syntax); err != nil {
		return nil, err
	}
	b, err := r.newQueryBuilder(&statement{syntax: syntax.Body})
	if err != nil {
		return nil, err
	}
	a := &Aggregation{Syntax: syntax, Input: b.Inputs[0].Stream}
	for _, step := range []func() error{
		b.resolveSelectList, b.resolveGroupBy, b.checkAggregationItems, func() error { return a.resolveTime(b) }, a.resolveGranularities,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	a.GroupBy, a.Items = b.GroupBy, b.Select
	s := &Stream{
		Pos: syntax.Name.Pos, Kind: IncrementalAggregation, Aggregation: a,
		Attributes: slices.Concat(value.Attributes{{Name: bucketStartName, Type: value.Long}}, b.Output),
	}
	for i, item := range a.Items {
		if HasIntegerMean(item) || item.IsAggregate() && item.Aggregate.Function.CountsDistinct {
			s.mistypedColumns = append(s.mistypedColumns, i+1)
		}
	}
	return r.addStream(sym, s), nil
}

func (r *resolver) checkAggregationInput(syntax *query.Aggregation) error {
	const fix = "insert a query's rows into a declared stream, and aggregate that"
	body := syntax.Body
	if body.From == nil || body.Join != nil {
		return source.Errorf(syntax.Name.Pos, "the input of the aggregation %s must be one declared stream", syntax.Name.Text).WithFix(fix)
	}
	name := body.From.Stream
	switch sym := r.symbols[newSymbolKey(name, nil)]; {
	case sym.definition == nil && len(sym.writers) == 0 && !name.Fault:
		return newUnknownNameError("stream", name.Name, r.ListNames())
	case sym.definition == nil || sym.definition.kind != PlainStream && sym.definition.kind != Trigger:
		return source.Errorf(name.Pos, "the input of an aggregation must be a declared stream, which %s is not", sym.name).WithFix(fix)
	case body.From.Window != nil:
		return source.Errorf(body.From.Window.Pos, "the input of an aggregation cannot have a window").WithFix(fix)
	case len(body.From.Before) > 0:
		return &source.UnsupportedError{
			Pos: body.From.Before[0].Pos, Message: "filters and stream functions on the input of an aggregation are not supported", Fix: "or " + fix,
		}
	case body.SelectItems == nil:
		return source.Errorf(body.SelectPos, "an aggregation cannot select *").WithFix("list its attributes and aggregates")
	}
	return nil
}

func (b *queryBuilder) checkAggregationItems() error {
	for i, item := range b.Select {
		pos, call := item.Syntax.GetStart(), item.Aggregate
		switch {
		case b.Output[i].Name == bucketStartName:
			return source.Errorf(pos, "%s is the start of the bucket, which every aggregation has; add AS name to rename this item", bucketStartName)
		case call == nil && item.ContainsNode((*expr.Expr).IsAggregate):
			return &source.UnsupportedError{
				Pos: pos, Message: "aggregates inside an expression are not supported in an aggregation",
				Fix: "or select each aggregate as an item, and compute the expression in the join",
			}
		case call == nil:
		case !call.Function.IsMergeable():
			return source.Errorf(pos, "an aggregation cannot compute %s", call.Function.Name).WithFix("use count, distinctCount, sum, avg, min or max")
		case call.Arg != nil && !isAttributeRef(call.Arg.Syntax):
			return source.Errorf(call.Arg.Syntax.GetStart(), "%s in an aggregation: expected one attribute, got %s", call.Function.Name, query.FormatExpr(call.Arg.Syntax)).
				WithFix("compute the expression in a query before the aggregation")
		}
	}
	return nil
}

func isAttributeRef(syntax query.Expr) bool {
	_, isRef := syntax.(*query.AttributeRef)
	return isRef
}

func (a *Aggregation) resolveTime(b *queryBuilder) (err error) {
	if a.Syntax.By == nil {
		return nil
	}
	if a.Time, err = expr.Compile(a.Syntax.By, b.newInputScope(b.schema, "BY")); err != nil {
		return err
	}
	return checkExprType(a.Time, "AGGREGATE BY", value.Long, value.String)
}

func checkExprType(e *expr.Expr, clause string, accepted ...value.Type) error {
	if slices.Contains(accepted, e.Type) {
		return nil
	}
	expected := accepted[0].String()
	for _, t := range accepted[1:] {
		expected += " or " + t.String()
	}
	err := source.Errorf(e.Syntax.GetStart(), "%s: expected %s, got %s from %s", clause, expected, e.Type, query.FormatExpr(e.Syntax))
	if e.Opcode == expr.OpLiteral && e.Type == value.Int && accepted[0] == value.Long {
		return err.WithFix("write %sL for a long", query.FormatExpr(e.Syntax))
	}
	return err
}

func (a *Aggregation) resolveGranularities() error {
	for _, name := range a.Syntax.Granularities {
		g, ok := calendar.LookupGranularity(name.Text)
		switch {
		case !ok:
			return source.Errorf(name.Pos, "EVERY: expected second, minute, hour, day, month or year, got %s", name.Text)
		case a.Syntax.IsRange && len(a.Granularities) == 1:
			first := a.Granularities[0]
			if g < first {
				return source.Errorf(name.Pos, "EVERY: expected an ascending range, got %s ... %s", first, g).WithFix("write %s ... %s", g, first)
			}
			for next := first + 1; next <= g; next++ {
				a.Granularities = append(a.Granularities, next)
			}
		case slices.Contains(a.Granularities, g):
			return source.Errorf(name.Pos, "EVERY lists the granularity %s twice", g).WithFix("remove one of them")
		default:
			a.Granularities = append(a.Granularities, g)
		}
	}
	slices.Sort(a.Granularities)
	return nil
}

// ListAggregations returns the reachable incremental aggregations, in source order.
func (a *App) ListAggregations() []*Stream {
	streams := slices.DeleteFunc(slices.Clone(a.Streams), func(s *Stream) bool { return s.Aggregation == nil || !s.IsReachable })
	slices.SortFunc(streams, func(a, b *Stream) int { return a.Pos.Offset - b.Pos.Offset })
	return streams
}

// markMistypedColumns propagates [expr.Column.IsMistyped] to a stream whose only writer is the query.
func (b *queryBuilder) markMistypedColumns() error {
	if b.Target.Kind == Table || len(b.statement.target.writers) > 1 {
		return nil
	}
	for i, item := range b.Select {
		if item.IsMistypedColumn() {
			b.Target.mistypedColumns = append(b.Target.mistypedColumns, i)
		}
	}
	return nil
}
