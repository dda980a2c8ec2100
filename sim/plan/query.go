package plan

import (
	"cmp"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// queryBuilder resolves one query, clause by clause.
type queryBuilder struct {
	*Query
	resolver  *resolver
	statement *statement
	schema    rowSchema
	// outputIndexes maps the name of an output attribute to its index.
	outputIndexes map[string]int
}

// resolveQuery resolves a reachable query and adds it to the app.
func (r *resolver) resolveQuery(s *statement) error {
	if err := checkSourceSupported(s.syntax); err != nil {
		return err
	}
	partition, err := r.resolvePartition(s.block)
	if err != nil {
		return err
	}
	b, err := r.newQueryBuilder(s)
	if err != nil {
		return err
	}
	for _, step := range []func() error{
		b.checkStreamFunctionPositions, b.checkInputs, b.checkDuplicateClauses, b.resolveStages, b.checkStreamFunctionContext, b.checkJoinedKeys, b.resolveSource,
		b.resolveSelectList, b.resolveGroupBy, b.resolveHaving, b.resolveOrderBy, b.resolveLimits, b.resolveAction,
		b.markMistypedColumns,
	} {
		if err := step(); err != nil {
			return err
		}
	}
	for _, sym := range s.reads {
		b.reads = append(b.reads, r.streams[sym])
	}
	b.ID, b.Partition = len(r.app.Queries), partition
	r.app.Queries = append(r.app.Queries, b.Query)
	if partition != nil {
		partition.Queries = append(partition.Queries, b.Query)
	}
	return nil
}

// newQueryBuilder resolves the input streams of s.
func (r *resolver) newQueryBuilder(s *statement) (*queryBuilder, error) {
	b := &queryBuilder{Query: &Query{Syntax: s.syntax, Label: getQueryLabel(s.syntax.Annotations)}, resolver: r, statement: s}
	if s.syntax.Pattern != nil {
		return b, b.resolvePatternOperands(s.syntax.Pattern)
	}
	for _, in := range s.syntax.ListInputs() {
		if err := b.appendInput(in); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// appendInput resolves the stream of an input, and appends its attributes to the source row.
func (b *queryBuilder) appendInput(syntax *query.Input) error {
	stream, err := b.resolver.resolveInputStream(syntax.Stream, b.statement.block, b.statement.index)
	if err != nil {
		return err
	}
	syntax = normalizeStreamFunction(syntax)
	extended, err := extendInputStream(stream, syntax)
	if err != nil {
		return err
	}
	input := &Input{Syntax: syntax, Stream: stream, Index: len(b.Inputs)}
	if input.Index > 0 {
		previous := b.Inputs[input.Index-1]
		input.ColumnOffset = previous.ColumnOffset + len(previous.Stream.Attributes)
	}
	b.Inputs = append(b.Inputs, input)
	b.schema = append(b.schema, b.resolver.newRowSchema(extended, cmp.Or(syntax.Alias.Text, stream.Name))...)
	return nil
}

// checkInputs validates the use of tables and named windows as inputs.
func (b *queryBuilder) checkInputs() error {
	if b.GetPattern() != nil {
		return b.checkPatternInputs()
	}
	tableCount := 0
	for _, in := range b.Inputs {
		s := in.Stream
		if s.Kind == Table {
			tableCount++
		}
		switch call := in.Syntax.Window; {
		case s.Kind == IncrementalAggregation:
			if err := b.checkAggregationSide(in); err != nil {
				return err
			}
		case tableCount == len(b.Inputs):
			return source.Errorf(in.Syntax.Stream.Pos,
				"the table %s emits no events, so it can be read only by IN, or in a join with a stream or a named window", s.Name)
		case call != nil && s.Kind == Table:
			return source.Errorf(call.Pos, "the table %s cannot have a window", s.Name).
				WithFix("remove the window: a join reads all rows of a table")
		case call != nil && s.Kind == NamedWindow:
			return source.Errorf(call.Pos, "the named window %s cannot have a second window", s.Name).
				WithFix("remove the window, or insert %s into a stream and put the window on that", s.Name)
		}
	}
	if b.Syntax.Join != nil {
		return b.checkJoinSupported()
	}
	return nil
}

// resolveStages resolves each input's filters and window.
func (b *queryBuilder) resolveStages() error {
	if pattern := b.GetPattern(); pattern != nil {
		return b.resolveOperandFilters(pattern)
	}
	for i, input := range b.Inputs {
		inputSchema := b.schema[i : i+1]
		if err := b.appendStagesBeforeWindow(input, inputSchema); err != nil {
			return err
		}
		if input.Syntax.Window != nil {
			w, err := b.resolver.resolveWindow(input.Syntax.Window, inputSchema)
			if err != nil {
				return err
			}
			input.Stages = append(input.Stages, w)
		}
		if err := b.appendFilters(input, input.Syntax.After, inputSchema); err != nil {
			return err
		}
	}
	return nil
}

func (b *queryBuilder) appendFilters(input *Input, stages []query.Stage, inputSchema rowSchema) error {
	for _, stage := range stages {
		condition, err := expr.CompileCondition(stage.Filter, b.newInputScope(inputSchema, "a filter"))
		if err != nil {
			return err
		}
		input.Stages = append(input.Stages, &Filter{Condition: condition})
	}
	return nil
}

func (b *queryBuilder) resolveSource() (err error) {
	if b.Syntax.Join != nil {
		b.Source, err = b.resolveJoin(b.Syntax.Join)
		return err
	}
	if b.Syntax.Pattern == nil {
		b.Source = &StreamSource{Input: b.Inputs[0]}
	}
	return nil
}

func (b *queryBuilder) resolveJoin(syntax *query.Join) (join *JoinSource, err error) {
	left, right := b.Inputs[0], b.Inputs[1]
	if left.Syntax.Unidirectional && right.Syntax.Unidirectional {
		return nil, source.Errorf(right.Syntax.Stream.Pos, "both sides of the join are UNIDIRECTIONAL, but only one may be").
			WithFix("keep it on the side whose events should trigger output, or remove it from both")
	}
	join = &JoinSource{Sides: [2]JoinSide{
		{Input: left, IsOuter: syntax.LeftOuter, IsTrigger: left.Stream.Kind.EmitsEvents() && !right.Syntax.Unidirectional},
		{Input: right, IsOuter: syntax.RightOuter, IsTrigger: right.Stream.Kind.EmitsEvents() && !left.Syntax.Unidirectional},
	}}
	if join.IsTrigger(left) && left.Stream == right.Stream && left.Stream.Kind == NamedWindow {
		join.Sides[1].IsTrigger = false
	}
	if join.Buckets, err = b.resolveBucketSelection(syntax.Buckets); err != nil {
		return nil, err
	}
	if syntax.On != nil {
		join.On, err = expr.CompileCondition(syntax.On, b.newInputScope(b.schema, "ON"))
	}
	return join, err
}

// newInputScope returns the scope for a clause that can read only input attributes.
func (b *queryBuilder) newInputScope(schema rowSchema, clause string) *expr.Scope {
	scope := b.resolver.newScope(schema)
	scope.ResolveAttribute = func(ref *query.AttributeRef) (expr.Column, error) {
		if err := b.checkAliasUse(schema, ref, clause); err != nil {
			return expr.Column{}, err
		}
		return schema.resolveColumn(ref)
	}
	return scope
}

// checkAliasUse returns an error if ref is not an input attribute but an alias from the select list.
func (b *queryBuilder) checkAliasUse(schema rowSchema, ref *query.AttributeRef, clause string) error {
	name := ref.Name
	if ref.Qualifier.Text != "" || schema.hasAttribute(name.Text) {
		return nil
	}
	for _, item := range b.Syntax.SelectItems {
		inOwnItem := item.Expr.GetStart().Offset <= name.Pos.Offset && name.Pos.Offset <= item.Alias.Pos.Offset
		if item.Alias.Text == name.Text && !inOwnItem {
			return source.Errorf(name.Pos,
				"unknown attribute %s: it is an alias of the select list, and %s can read only input attributes", name.Text, clause).
				WithFix("use %s in HAVING, or in a second query that reads the output of this query", name.Text)
		}
	}
	return nil
}
