package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// inLookup evaluates one "condition IN Table".
type inLookup struct {
	table  *table
	lookup *store.Lookup
	// search replaces lookup if a variant of a keyed table applies.
	search    *keyedSearch
	typeCheck *typeCheck
	// throwsException selects joined-in.
	throwsException bool
	// Under having-in, outputRow replaces Env.Output, and inputColumns maps its indexes to the expressions that fill them.
	outputRow    value.Row
	inputColumns map[int]*expr.Expr
}

// visitIns calls visit on each IN within root.
func visitIns(root *expr.Expr, visit func(in *expr.Expr)) {
	if root == nil || root.Traits&expr.ReadsTable == 0 {
		return
	}
	root.VisitNodes(func(e *expr.Expr) {
		if e.Opcode == expr.OpIn {
			visit(e)
		}
	})
}

// addInLookup prepares the evaluation of in.
func (r *Runtime) addInLookup(in *expr.Expr) {
	if r.inLookups[in] != nil {
		return
	}
	if r.inLookups == nil {
		r.inLookups = map[*expr.Expr]*inLookup{}
	}
	t := r.streams[in.Table].table
	root := t.planSearch(in.Args[0], t.getBinding())
	candidates := t.listKeyOrderDeviations(root)
	if isMisreadByIn(root.skipGuards()) {
		candidates = append(candidates, deviation.KeyedIn)
	}
	r.inLookups[in] = &inLookup{
		table: t, lookup: t.newLookup(in.Args[0]), search: t.newKeyedSearch(root, t.getBinding(), in.Syntax.GetStart(), candidates...),
		typeCheck: t.newTypeCheck(in.Args[0], t.getBinding(), nil),
	}
}

// selectInVariants selects the variants of IN that depend on the clause that contains it.
func selectInVariants(q *compiledQuery) {
	r := q.runtime
	var pairExpressions []*expr.Expr // those that Siddhi evaluates on a pair of rows, or on a match
	if join := q.GetJoin(); join != nil {
		pairExpressions = slices.Concat(q.Select, []*expr.Expr{join.On, q.Having})
	} else if pattern := q.GetPattern(); pattern != nil {
		pairExpressions = slices.Concat(q.Select, []*expr.Expr{q.Having})
		for _, filter := range pattern.ListExpressions() {
			visitIns(filter, r.rejectInOperandFilter)
		}
	} else {
		visitIns(q.Having, func(in *expr.Expr) { selectHavingIn(q, in) })
	}
	if q.Change != nil {
		pairExpressions = append(pairExpressions, q.Change.On)
		for _, assignment := range q.Change.Set {
			pairExpressions = append(pairExpressions, assignment.Value)
		}
	}
	for _, root := range pairExpressions {
		visitIns(root, func(in *expr.Expr) {
			r.inLookups[in].throwsException = r.selectVariant(deviation.JoinedIn, in.Syntax.GetStart())
		})
	}
}

func (r *Runtime) rejectInOperandFilter(in *expr.Expr) {
	if pos := in.Syntax.GetStart(); r.selectVariant(deviation.JoinedIn, pos) {
		r.rejectApp(deviation.JoinedIn, pos, "IN cannot be used in the filter of a pattern's operand")
	}
}

// selectHavingIn makes each output attribute under in read the input attribute with the same name.
func selectHavingIn(q *compiledQuery, in *expr.Expr) {
	r, pos, inputs := q.runtime, in.Syntax.GetStart(), q.Inputs[0].ListAttributes()
	inputColumns, missingName := map[int]*expr.Expr{}, ""
	in.VisitNodes(func(e *expr.Expr) {
		if e.Column == nil || e.Column.Slot != expr.Output {
			return
		}
		name, selected := q.Output[e.Column.Index].Name, q.Select[e.Column.Index].Column
		if index := inputs.FindIndex(name); index < 0 {
			missingName = name
		} else if selected == nil || selected.Index != index {
			inputColumns[e.Column.Index] = newInputColumnExpr(q.Inputs[0], index, e.Type)
		}
	})
	switch {
	case missingName == "" && len(inputColumns) == 0 || !r.selectVariant(deviation.HavingIn, pos):
	case missingName != "":
		r.rejectApp(deviation.HavingIn, pos, "IN can read only input attributes, and "+missingName+" is an output attribute")
	default:
		r.inLookups[in].inputColumns, r.inLookups[in].outputRow = inputColumns, make(value.Row, len(q.Output))
	}
}

// newInputColumnExpr reads an attribute of input as a value of resultType. It returns nil if there is no such conversion.
func newInputColumnExpr(input *plan.Input, index int, resultType value.Type) *expr.Expr {
	column := expr.NewColumnExpr(expr.Column{Slot: expr.Input, Index: index, Type: input.ListAttributes()[index].Type})
	converted, _ := expr.ConvertForAssignment(column, resultType, input.Stream.Pos)
	return converted
}

// evaluateIn evaluates "condition IN Table".
func (r *Runtime) evaluateIn(in *expr.Expr) (isFound bool) {
	l, storedRow := r.inLookups[in], &r.Env.Stored[in.Table]
	outerRow, outputRow := *storedRow, r.Env.Output
	if l.throwsException {
		deviation.JoinedIn.ThrowException("IN cannot be evaluated in a join, a pattern or a table change")
	}
	if l.outputRow != nil {
		l.replaceOutputRow(&r.Env)
	}
	if c := l.typeCheck; c.canThrow() && c.scansKeyedTable {
		isFound = c.scanUntilDecided(c.condition, c.iterateCandidates())
	} else if c.throwBeforeFirstMatch(); l.search != nil {
		found := r.acquireBuffer()
		isFound = l.search.containsMatch(l.search.root, found)
		r.releaseBuffer(found)
	} else {
		for entry := range l.lookup.FindCandidates(l.table.rows, &r.Env).IterateEntries() {
			*storedRow = entry.Event.Row
			if isFound = in.Args[0].IsTrue(&r.Env); isFound {
				break
			}
		}
	}
	*storedRow, r.Env.Output = outerRow, outputRow
	return isFound
}

func (l *inLookup) replaceOutputRow(env *expr.Env) {
	copy(l.outputRow, env.Output)
	for index, column := range l.inputColumns {
		if l.outputRow[index] = (value.Value{}); column != nil {
			l.outputRow[index] = column.Eval(env)
		}
	}
	env.Output = l.outputRow
}
