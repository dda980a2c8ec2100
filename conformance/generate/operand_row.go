package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// generateOperandRow returns an input row that tries to pass operand's filters, and appends its event to the operand's slot.
func (g *rowGenerator) generateOperandRow(attempt *matchAttempt, operand *plan.PatternOperand, at int64) value.Row {
	model := &attempt.operands[operand.Index]
	row := g.generateFields(model.input, at)
	if len(model.queries) > 0 {
		g.satisfyConditions(listRowConditions(model.queries[0].Inputs[0]), model.input, row, at)
	}
	if i := model.keyFieldIndex; i >= 0 {
		if key, isValid := model.input.fields[i].coerceValue(attempt.partitionKey); isValid && !key.IsNull() {
			row[i] = key
		}
	}
	attempt.slots[operand.Index] = append(attempt.slots[operand.Index], window.Event{Time: at})
	slot := attempt.slots[operand.Index]
	// An event that fails the filter of an absence must leave the match waiting.
	ignoresFilters := operand.Kind == plan.AbsenceOperand && !g.isTypical && g.random.isOneIn(3)
	for attemptCount := 0; ; attemptCount++ {
		slot[len(slot)-1].Row = model.projectRow(row, at)
		env := &expr.Env{Input: attempt.buildSourceRow(attempt.slots), Now: at, Time: at}
		failed := slices.IndexFunc(model.conditions, func(e *expr.Expr) bool { return !e.IsTrue(env) })
		if failed < 0 || ignoresFilters || attemptCount == maxFilterAttempts {
			break
		}
		g.regenerateOperandFields(attempt, operand, model.conditions[failed], env, row)
	}
	if model.keyFieldIndex >= 0 {
		attempt.partitionKey = row[model.keyFieldIndex]
	}
	g.recordRow(model.input, row)
	return row
}

// regenerateOperandFields changes the fields of row that condition reads through the event under test.
func (g *rowGenerator) regenerateOperandFields(attempt *matchAttempt, operand *plan.PatternOperand, condition *expr.Expr, env *expr.Env, row value.Row) {
	model := &attempt.operands[operand.Index]
	condition.VisitNodes(func(e *expr.Expr) {
		attributeIndex, isOwn := locateOwnAttribute(e, operand)
		if !isOwn {
			return
		}
		index := model.fieldIndexes[attributeIndex]
		if index < 0 {
			index = g.random(len(row))
		}
		f := &model.input.fields[index]
		if candidates := f.filterValues(listComparedValues(condition, operand, env, g.isTypical)); len(candidates) > 0 && !g.random.isOneIn(3) {
			row[index] = g.random.PickOne(candidates...)
		} else {
			row[index] = g.generateNewValue(f, env.Now)
		}
	})
}

// locateOwnAttribute returns the attribute that e reads, if e is a column of the event that operand tests.
func locateOwnAttribute(e *expr.Expr, operand *plan.PatternOperand) (index int, isOwn bool) {
	if e.Column == nil || e.Column.Slot != expr.Input {
		return 0, false
	}
	index = e.Column.Index - operand.ColumnOffset
	return index, index >= 0 && index < len(operand.Stream.Attributes)
}

// listComparedValues returns the values of the largest subexpressions that do not read the event under test, and their neighbours.
func listComparedValues(e *expr.Expr, operand *plan.PatternOperand, env *expr.Env, isTypical bool) (values []value.Value) {
	readsOwnEvent := e.ContainsNode(func(node *expr.Expr) bool {
		_, isOwn := locateOwnAttribute(node, operand)
		return isOwn
	})
	if readsOwnEvent {
		for _, arg := range e.Args {
			values = append(values, listComparedValues(arg, operand, env, isTypical)...)
		}
		return values
	}
	switch v := e.Eval(env); {
	case v.IsNull():
		return nil
	case v.Type().IsNumber():
		return listNeighbours(v, isTypical)
	default:
		return []value.Value{v}
	}
}
