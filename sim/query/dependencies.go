package query

import (
	"slices"

	"github.com/windowsim/windowsim/window"
)

// ListQueries returns the app's queries in source order, including those in partitions and in AS clauses.
func (a *App) ListQueries() (queries []*Query) {
	for _, s := range a.Statements {
		switch s := s.(type) {
		case *Query:
			queries = append(queries, s)
		case *Partition:
			queries = append(queries, s.Queries...)
		case *Relation:
			if s.Query != nil {
				queries = append(queries, s.Query)
			}
		}
	}
	return queries
}

// ListInputs returns the single input, the left and right inputs of a join, or a pattern's operands in source order.
func (q *Query) ListInputs() (inputs []*Input) {
	switch {
	case q.From == nil:
		for term := range q.Pattern.IterateTerms() {
			if term.Input != nil {
				inputs = append(inputs, term.Input)
			}
		}
		return inputs
	case q.Join == nil:
		return []*Input{q.From}
	}
	return []*Input{q.From, q.Join.Right}
}

// ListExpressions returns the query's top-level expressions, with nil for each omitted one.
func (q *Query) ListExpressions() []Expr {
	expressions := []Expr{q.Having, q.Action.On}
	for _, in := range q.ListInputs() {
		expressions = append(expressions, listWindowExpressions(in.Window)...)
		for _, stage := range slices.Concat(in.Before, in.After) {
			expressions = append(expressions, stage.Filter)
		}
	}
	if q.Join != nil {
		expressions = append(expressions, q.Join.On)
		if buckets := q.Join.Buckets; buckets != nil {
			expressions = append(append(expressions, buckets.Within...), buckets.Per)
		}
	}
	for _, item := range q.SelectItems {
		expressions = append(expressions, item.Expr)
	}
	for _, set := range q.Action.Set {
		expressions = append(expressions, set.Value)
	}
	return expressions
}

// ListReadNames returns the names in the query's FROM, JOIN and IN.
func (q *Query) ListReadNames() (names []StreamName) {
	for term := range q.Pattern.IterateTerms() {
		if term.Query != nil {
			names = append(names, term.Query.ListReadNames()...)
		}
	}
	for _, in := range q.ListInputs() {
		names = append(names, in.Stream)
	}
	return append(names, listTableNames(q.ListExpressions()...)...)
}

// ListReadNames returns the partitioned streams, and the tables that the key expressions read with IN.
func (p *Partition) ListReadNames() (names []StreamName) {
	for _, key := range p.Keys {
		names = append(names, StreamName{Name: key.Stream})
		names = append(names, listTableNames(key.Value)...)
		for _, r := range key.Ranges {
			names = append(names, listTableNames(r.Condition)...)
		}
	}
	return names
}

// ListReadNames returns the tables that the window's condition or keys read with IN.
func (w *NamedWindow) ListReadNames() []StreamName {
	return listTableNames(listWindowExpressions(w.Window)...)
}

func listTableNames(expressions ...Expr) (names []StreamName) {
	for _, in := range FindNodes[*In](expressions...) {
		names = append(names, StreamName{Name: in.Table})
	}
	return names
}

// listWindowExpressions returns the arguments of a window and its parsed condition. A nil call has none.
func listWindowExpressions(call *Call) []Expr {
	if call == nil {
		return nil
	}
	return append(slices.Clip(call.Args), parseWindowCondition(call))
}

// parseWindowCondition returns the quoted condition of an expression window, or nil.
// It ignores a syntax error, which is reported only if the window is resolved.
func parseWindowCondition(call *Call) Expr {
	if call == nil || len(call.Args) == 0 {
		return nil
	}
	t := window.Lookup(call.GetQualifiedName())
	if t == nil || len(t.Signatures[0]) == 0 || !t.Signatures[0][0].IsCondition {
		return nil
	}
	quoted, ok := call.Args[0].(*Literal)
	if !ok || quoted.Quoted.Text == "" {
		return nil
	}
	condition, _ := ParseExpr(quoted.Quoted)
	return condition
}
