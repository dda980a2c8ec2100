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

// BucketSelection is the WITHIN and PER clauses of a join with an aggregation.
// Its expressions read the triggering event's part of the source row.
type BucketSelection struct {
	// Input is the aggregation's side.
	Input *Input
	// Within is a start and an end, or one string that names a period.
	Within []*expr.Expr
	Per    *expr.Expr
}

// ListExpressions returns the bounds and PER.
func (s *BucketSelection) ListExpressions() []*expr.Expr { return append(slices.Clip(s.Within), s.Per) }

// EvaluateRange evaluates WITHIN. An error is positioned at the bound that caused it.
func (s *BucketSelection) EvaluateRange(env *expr.Env) (calendar.Range, *source.Error) {
	pos := s.Within[0].Syntax.GetStart()
	if len(s.Within) == 1 {
		v := s.Within[0].Eval(env)
		period, ok := calendar.ParsePeriod(v.Str())
		if !ok {
			return period, source.Errorf(pos, "WITHIN: expected a valid date whose last fields may be **, such as '2026-03-** **:**:**', got %s", formatValue(v))
		}
		return period, nil
	}
	from, err := evaluateBound(s.Within[0], env)
	if err != nil {
		return calendar.Range{}, err
	}
	to, err := evaluateBound(s.Within[1], env)
	if err == nil && from >= to {
		err = source.Errorf(pos, "WITHIN: expected a start before the end, got the start %d and the end %d", from, to)
	}
	return calendar.Range{From: from, To: to}, err
}

func evaluateBound(bound *expr.Expr, env *expr.Env) (int64, *source.Error) {
	t, err := ConvertTime(bound.Eval(env))
	if err != nil {
		return 0, source.Errorf(bound.Syntax.GetStart(), "WITHIN: %s", err.Error())
	}
	return t, nil
}

// EvaluateGranularity evaluates PER.
func (s *BucketSelection) EvaluateGranularity(env *expr.Env) (calendar.Granularity, *source.Error) {
	v, stream := s.Per.Eval(env), s.Input.Stream
	g, ok := calendar.LookupGranularity(v.Str())
	if declared := stream.Aggregation.Granularities; !ok || !slices.Contains(declared, g) {
		var names []string
		for _, g := range declared {
			names = append(names, fmt.Sprintf("'%s'", g))
		}
		return g, source.Errorf(s.Per.Syntax.GetStart(), "PER: expected a granularity of %s (%s), got %s", stream.Name, joinTruncated(names), formatValue(v))
	}
	return g, nil
}

// GetConstantRange returns the range of WITHIN, if it is known at load time.
func (s *BucketSelection) GetConstantRange() (within calendar.Range, isConstant bool) {
	if slices.ContainsFunc(s.Within, func(bound *expr.Expr) bool { return !bound.Constant }) {
		return within, false
	}
	within, _ = s.EvaluateRange(nil)
	return within, true
}

// ListGranularities returns the values that PER can have, in ascending order. The caller must not modify the list.
func (s *BucketSelection) ListGranularities() []calendar.Granularity {
	if !s.Per.Constant {
		return s.Input.Stream.Aggregation.Granularities
	}
	g, _ := s.EvaluateGranularity(nil)
	return []calendar.Granularity{g}
}

// GetBucketSelection returns nil unless the query is a join with an aggregation.
func (q *Query) GetBucketSelection() *BucketSelection {
	if join := q.GetJoin(); join != nil {
		return join.Buckets
	}
	return nil
}

// checkAggregationSide validates an input that is an aggregation.
func (b *queryBuilder) checkAggregationSide(in *Input) error {
	name, pos := in.Stream.Name, in.Syntax.Stream.Pos
	switch {
	case len(b.Inputs) != 2 || b.Syntax.Join == nil || !b.Inputs[1-in.Index].Stream.Kind.EmitsEvents():
		return source.Errorf(pos, "the aggregation %s emits no events, so it can be read only in a join with a stream or a named window", name)
	case in.Syntax.Window != nil:
		return source.Errorf(in.Syntax.Window.Pos, "the aggregation %s cannot have a window", name).WithFix("select its buckets with WITHIN and PER")
	case b.Syntax.Join.Buckets == nil || b.Syntax.Join.Buckets.Within == nil || b.Syntax.Join.Buckets.Per == nil:
		return source.Errorf(pos, "a join with the aggregation %s needs both WITHIN and PER", name).
			WithFix("add a range and a granularity after ON, as in WITHIN '2026-03-** **:**:**' PER '%s'", in.Stream.Aggregation.Granularities[0])
	case b.statement.block != nil:
		return &source.UnsupportedError{Pos: pos, Message: "joins with an aggregation are not supported inside a partition"}
	case b.Syntax.SelectItems == nil:
		return &source.UnsupportedError{Pos: b.Syntax.SelectPos, Message: "joins with an aggregation and SELECT * are not supported", Fix: "or list the attributes"}
	}
	return nil
}

// resolveBucketSelection returns nil for a nil syntax.
func (b *queryBuilder) resolveBucketSelection(syntax *query.BucketSelection) (*BucketSelection, error) {
	if syntax == nil {
		return nil, nil
	}
	index := slices.IndexFunc(b.Inputs, func(in *Input) bool { return in.Stream.Aggregation != nil })
	if index < 0 {
		return nil, source.Errorf(syntax.Pos, "WITHIN and PER select the buckets of an aggregation, but neither side of this join is one").
			WithFix("to limit a join in time, put a window on its sides")
	}
	s := &BucketSelection{Input: b.Inputs[index]}
	boundTypes := []value.Type{value.Long, value.String}[2-len(syntax.Within):]
	for _, bound := range syntax.Within {
		e, err := b.compileTriggerExpr(bound, s.Input, "WITHIN", boundTypes...)
		if err != nil {
			return nil, err
		}
		s.Within = append(s.Within, e)
	}
	var err error
	if s.Per, err = b.compileTriggerExpr(syntax.Per, s.Input, "PER", value.String); err != nil {
		return nil, err
	}
	if err := s.checkConstants(); err != nil {
		return nil, err
	}
	return s, nil
}

// compileTriggerExpr compiles an expression of a join that must not read the input aggregation.
func (b *queryBuilder) compileTriggerExpr(syntax query.Expr, aggregation *Input, clause string, accepted ...value.Type) (*expr.Expr, error) {
	scope := b.newInputScope(b.schema, clause)
	resolveColumn := scope.ResolveAttribute
	scope.ResolveAttribute = func(ref *query.AttributeRef) (expr.Column, error) {
		column, err := resolveColumn(ref)
		if in, _ := b.LocateColumn(column.Index); err == nil && in == aggregation {
			err = source.Errorf(ref.GetStart(), "%s is an attribute of the aggregation, and %s can read only the triggering event", query.FormatExpr(ref), clause)
		}
		return column, err
	}
	e, err := expr.Compile(syntax, scope)
	if err != nil {
		return nil, err
	}
	return e, checkExprType(e, clause, accepted...)
}

// checkConstants returns the first fault that no event can avoid.
func (s *BucketSelection) checkConstants() (err *source.Error) {
	switch first, last := s.Within[0], s.Within[len(s.Within)-1]; {
	case first.Constant && last.Constant:
		_, err = s.EvaluateRange(nil)
	case first.Constant:
		_, err = evaluateBound(first, nil)
	case last.Constant:
		_, err = evaluateBound(last, nil)
	}
	if err == nil && s.Per.Constant {
		_, err = s.EvaluateGranularity(nil)
	}
	return err
}

// addAggregationInputs makes each join with an aggregation a reader of what that aggregation reads.
// No event takes those edges, so they are added after the search for event cycles.
func (r *resolver) addAggregationInputs() {
	for _, q := range r.app.Queries {
		selection := q.GetBucketSelection()
		if selection == nil {
			continue
		}
		for _, sym := range r.symbols[symbolKey{name: selection.Input.Stream.Name}].dependencies {
			if stream := r.streams[sym]; !slices.Contains(q.reads, stream) {
				readers := &r.app.graph.readers[stream.ID]
				q.reads, *readers = append(q.reads, stream), append(*readers, q)
				slices.SortFunc(*readers, func(a, b *Query) int { return a.ID - b.ID })
			}
		}
	}
}
