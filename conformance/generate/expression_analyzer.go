package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// expressionAnalyzer collects constraints from the expressions of one scope.
type expressionAnalyzer struct {
	*constraintSet
	inputs            []*plan.Stream      // the input row is the concatenation of their attributes
	aggregatedStreams []*plan.Stream      // the streams that an invariant aggregates
	pattern           *plan.PatternSource // its extra columns follow the attributes of inputs
	output            variable
}

func (set *constraintSet) newAnalyzer(inputs ...*plan.Stream) *expressionAnalyzer {
	return &expressionAnalyzer{constraintSet: set, inputs: inputs}
}

// term approximates the value of an expression as scale × variable + offset.
type term struct {
	variable      variable
	scale, offset float64
	constant      value.Value // null unless the expression is constant
}

func (a *expressionAnalyzer) newTerm() term { return term{variable: a.allocateVariables(1), scale: 1} }

func (a *expressionAnalyzer) analyzeExpr(e *expr.Expr) term {
	if e == nil {
		return a.newTerm()
	}
	if e.Column != nil {
		return a.analyzeColumn(e)
	}
	args := make([]term, len(e.Args))
	for i, arg := range e.Args {
		args[i] = a.analyzeExpr(arg)
	}
	if isConstant(e, args) {
		t := a.newTerm()
		t.constant = e.Eval(new(expr.Env))
		if t.constant.Type().IsNumber() {
			a.allConstants = append(a.allConstants, t.constant)
		}
		return t
	}
	switch {
	case e.Opcode.IsBinary():
		return a.analyzeBinary(e.Opcode, args[0], args[1])
	case e.Opcode == expr.OpIsNull:
		a.getClass(args[0].variable).usage |= usedInNullTest
	case e.Opcode == expr.OpCall || e.IsAggregate():
		return a.analyzeCall(e, args)
	}
	return a.newTerm()
}

// isConstant reports whether e is a literal, or depends only on constants and the scenario's vars.
func isConstant(e *expr.Expr, args []term) bool {
	isVariable := func(arg term) bool { return arg.constant.IsNull() }
	return e.Aggregate == nil && e.Traits&^(expr.ReadsVars|expr.CanFault) == 0 && !slices.ContainsFunc(args, isVariable)
}

func (a *expressionAnalyzer) analyzeColumn(e *expr.Expr) term {
	c := e.Column
	switch c.Slot {
	case expr.Output:
		return term{variable: a.output + variable(c.Index), scale: 1}
	case expr.Stored:
		return term{variable: a.firstVariables[c.Table] + variable(c.Index), scale: 1}
	}
	index := c.Index
	for _, stream := range a.inputs {
		if index < len(stream.Attributes) {
			return term{variable: a.getAttributeVariable(stream, index), scale: 1}
		}
		index -= len(stream.Attributes)
	}
	if a.pattern != nil {
		return a.analyzeSlotColumn(a.pattern.ExtraColumns[index])
	}
	for _, s := range a.aggregatedStreams {
		if ref, ok := e.Syntax.(*query.AttributeRef); ok && ref.Qualifier.Text == s.Name {
			return term{variable: a.getAttributeVariable(s, c.Index), scale: 1}
		}
	}
	return a.newTerm()
}

func (a *expressionAnalyzer) analyzeSlotColumn(column plan.SlotColumn) term {
	if column.Kind == plan.SlotAttribute {
		return term{variable: a.getAttributeVariable(a.inputs[column.SlotIndex], column.AttributeIndex), scale: 1}
	}
	t := a.newTerm()
	if column.Kind == plan.SlotTimestamp {
		a.getClass(t.variable).usage |= usedAsTime
	}
	return t
}

func (a *expressionAnalyzer) analyzeBinary(op expr.Opcode, left, right term) term {
	t, c := left, right.constant
	if c.IsNull() && !left.constant.IsNull() {
		t, c = right, left.constant
	}
	switch {
	case op.IsLogical():
	case op.IsArithmetic():
		if c.IsNull() {
			return t
		}
		if class := a.getClass(t.variable); op == expr.OpRemainder && c.AsFloat64() >= 1 && c.AsFloat64() < float64(window.MaxInstant) {
			class.divisors = append(class.divisors, int64(c.AsFloat64()))
		}
		return t.applyConstant(op, c.AsFloat64(), left.constant.IsNull())
	default:
		if c.IsNull() {
			a.mergeClasses(left.variable, right.variable)
		} else {
			a.recordComparison(t, c)
		}
	}
	return a.newTerm()
}

// applyConstant returns t op c if isLeft is true, and otherwise c op t.
func (t term) applyConstant(op expr.Opcode, c float64, isLeft bool) term {
	switch {
	case op == expr.OpAdd:
		t.offset += c
	case op == expr.OpSubtract && isLeft:
		t.offset -= c
	case op == expr.OpSubtract:
		t.scale, t.offset = -t.scale, c-t.offset
	case op == expr.OpMultiply && c != 0:
		t.scale, t.offset = float64(t.scale*c), float64(t.offset*c)
	case op == expr.OpDivide && c != 0 && isLeft:
		t.scale, t.offset = t.scale/c, t.offset/c
	}
	t.constant = value.Value{}
	return t
}

// recordComparison records the value of t's variable at which t equals c.
func (a *expressionAnalyzer) recordComparison(t term, c value.Value) {
	if c.Type().IsNumber() && (t.scale != 1 || t.offset != 0) {
		c = value.OfDouble((c.AsFloat64() - t.offset) / t.scale)
	}
	class := a.getClass(t.variable)
	class.constants = append(class.constants, c)
	if c.Type() == value.String { // strings outside comparisons are patterns, units and labels
		a.allConstants = append(a.allConstants, c)
	}
}

// The usage flags that the declared roles of a call imply.
var (
	argumentUsages = map[expr.ArgumentRole]usage{
		expr.ArgumentDistinctKey: usedAsDistinctKey, expr.ArgumentDateFields: usedForDateField, expr.ArgumentSearchText: usedInSearch,
	}
	resultUsages = map[expr.ResultRole]usage{
		expr.ResultCount: usedAsCount, expr.ResultSum: usedInSum, expr.ResultLength: usedAsLength, expr.ResultTimestamp: usedAsTime,
	}
)

func (a *expressionAnalyzer) analyzeCall(e *expr.Expr, args []term) term {
	if location, ok := locateSegment(e, args); ok {
		return a.getSegmentTerm(args[0].variable, location)
	}
	result := a.newTerm()
	for i, arg := range args {
		if !arg.constant.IsNull() {
			continue
		}
		class, role := a.getClass(arg.variable), e.GetArgumentRole(i)
		class.usage |= argumentUsages[role]
		if _, parses := expr.FormatSampleArgument(e, i, 0); parses {
			class.mergeParser(&parserCall{e, i})
		}
		if role.IsDate() && e.Args[i].Type == value.Long {
			class.usage |= usedAsTime
		}
		if text, ok := generateMatchingString(e, args); ok && e.Args[i].Type == value.String {
			a.recordComparison(arg, value.OfString(text))
		}
		if sharesConstants(e, e.Args[i].Type) {
			a.mergeClasses(result.variable, arg.variable)
		}
	}
	a.getClass(result.variable).usage |= resultUsages[e.GetResultRole()]
	if e.GetNullability() == expr.NullIfAllArgumentsAreNull {
		a.getClass(result.variable).usage |= usedInNullTest
	}
	return result
}

// getSegmentTerm returns the term of a segment of parent. Each segment has one variable, however often the app extracts it.
func (a *expressionAnalyzer) getSegmentTerm(parent variable, location segmentLocation) term {
	for _, known := range a.getClass(parent).segments {
		if location.variable = known.variable; location == known {
			return term{variable: location.variable, scale: 1}
		}
	}
	t := a.newTerm()
	location.variable = t.variable
	class := a.getClass(parent)
	class.segments = append(class.segments[:min(len(class.segments), maxSegments)], location)
	return t
}

// sharesConstants reports whether the constants that call's result is compared with are useful values for an argument.
func sharesConstants(call *expr.Expr, argumentType value.Type) bool {
	switch call.GetResultRole() {
	case expr.ResultCount, expr.ResultOpaque:
		return false
	case expr.ResultLength, expr.ResultConversion:
		return true
	default:
		return argumentType == call.Type || argumentType.IsNumber() && call.Type.IsNumber()
	}
}
