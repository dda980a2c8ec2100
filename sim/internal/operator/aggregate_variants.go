package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
)

// aggregateCall is an aggregate call with its context in the enclosing expression.
type aggregateCall struct {
	*expr.Aggregate
	pos source.Pos
	// isConditional is true if AND, OR or ifThenElse can skip the call.
	isConditional bool
}

// listAggregateCalls returns the calls in roots, in the order of their accumulators.
func listAggregateCalls(roots ...*expr.Expr) (calls []aggregateCall) {
	var visitNode func(e *expr.Expr, isConditional bool)
	visitNode = func(e *expr.Expr, isConditional bool) {
		if e.IsAggregate() {
			calls = append(calls, aggregateCall{Aggregate: e.Aggregate, pos: e.Syntax.GetStart(), isConditional: isConditional})
			return
		}
		for i, argument := range e.Args {
			visitNode(argument, isConditional || e.IsConditionalArgument(i))
		}
	}
	for _, root := range roots {
		visitNode(root, false)
	}
	return calls
}

// aggregateVariants is the variants selected for the calls of a select list or of a window condition.
type aggregateVariants struct {
	// constructors and isSkippable are indexed by accumulator. A constructor is nil if the call has no accumulator variant.
	constructors []aggregate.Constructor
	isSkippable  []bool
	enabled      deviation.Set
}

// selectAggregateVariants selects the variants of each call. context has the fields that do not depend on the argument.
func (r *Runtime) selectAggregateVariants(calls []aggregateCall, context aggregate.Usage) (variants aggregateVariants) {
	for _, call := range calls {
		isEnabled := func(d *deviation.Deviation) bool {
			isSelected := r.selectVariant(d, call.pos)
			if isSelected {
				variants.enabled.Insert(d)
			}
			return isSelected
		}
		usage := context
		if argument := call.Arg; argument != nil {
			usage.ArgumentType, usage.HasNulls = argument.Type, canBeNull(argument)
		}
		variants.isSkippable = append(variants.isSkippable, call.isConditional && isEnabled(deviation.SkippedAggregate))
		variants.constructors = append(variants.constructors, call.Function.SelectConstructor(usage, isEnabled))
	}
	return variants
}

// canBeNull is false for the operators that always return true or false.
func canBeNull(e *expr.Expr) bool {
	opcode := e.Opcode
	return !opcode.IsLogical() && !opcode.IsComparison() && opcode != expr.OpNot && opcode != expr.OpIsNull && opcode != expr.OpIn
}

// canSkipUpdate reports whether Siddhi can add an event to the call and not remove it, or the reverse.
func (c aggregateCall) canSkipUpdate() bool {
	return c.isConditional || c.Function.IsLogical && canBeNull(c.Arg)
}
