package expr

import (
	"slices"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// IsMistypedColumn reports whether e is an attribute with [Column.IsMistyped].
func (e *Expr) IsMistypedColumn() bool { return e.Column != nil && e.Column.IsMistyped }

// ThrowMistyped throws the exception of mistyped-aggregate for the attribute called name.
func ThrowMistyped(name string) {
	deviation.MistypedAggregate.ThrowException(name + " comes from an aggregation that stores it with another type")
}

// addMistypedVariant wraps eval so that it throws if no operand is null and one is mistyped.
func addMistypedVariant(eval evaluator, variants []*Variant, pos source.Pos, operands ...*Expr) (evaluator, []*Variant) {
	index := slices.IndexFunc(operands, (*Expr).IsMistypedColumn)
	if index < 0 {
		return eval, variants
	}
	v, name := &Variant{Deviation: deviation.MistypedAggregate, Pos: pos}, query.FormatExpr(operands[index].Syntax)
	return v.newSelector(eval, func(env *Env) value.Value {
		if !slices.ContainsFunc(operands, func(e *Expr) bool { return e.Eval(env).IsNull() }) {
			ThrowMistyped(name)
		}
		return eval(env)
	}), append(variants, v)
}

// guardMistypedArgument returns the argument of an aggregate that casts it to its declared type.
func guardMistypedArgument(argument *Expr, pos source.Pos) *Expr {
	if !argument.IsMistypedColumn() {
		return argument
	}
	eval, variants := addMistypedVariant(argument.Eval, nil, pos, argument)
	guarded := newVariantNode(OpConvert, argument.Type, 0, eval, variants, argument)
	guarded.Syntax = argument.Syntax
	return guarded
}
