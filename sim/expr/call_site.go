package expr

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// callSite is the input of a [builder]. It has its own copy of the definition,
// in which the builder may set the result type and nullability, and add traits.
type callSite struct {
	Function
	syntax *query.Call
	args   []*Expr
	vars   map[string]string
	// variants contains those that the builder has added.
	variants         []*Variant
	newUncheckedCast func(coercion) evaluator
}

func (c *callSite) buildExpr(resultType value.Type) (*Expr, error) {
	c.resultType = resultType
	for i, arg := range c.args {
		c.args[i] = applyCoercion(arg, c.parameters.getParameter(i).coerce)
	}
	eval, err := c.build(c)
	if err != nil {
		return nil, err
	}
	var samplers map[int]sampler
	for i := range c.args {
		p := c.parameters.getParameter(i)
		if p.hasFlag(nonNull) && !c.isNonNullConstant(i) {
			c.traits |= CanFault
		}
		if p.newSampler != nil {
			if samplers == nil {
				samplers = map[int]sampler{}
			}
			samplers[i] = p.newSampler(c)
		}
	}
	e := newVariantNode(OpCall, c.resultType, c.traits, eval, c.variants, c.args...)
	e.Function, e.samplers, e.newUncheckedCast = &c.Function, samplers, c.newUncheckedCast
	return e, nil
}

func (c *callSite) isNonNullConstant(i int) bool {
	return c.args[i].Constant && !c.args[i].Eval(nil).IsNull()
}

func (c *callSite) getStringLiteral(i int) string { return c.args[i].Eval(nil).Str() }

// describeArgument returns the prefix of a message about argument i: "str:upper argument s".
func (c *callSite) describeArgument(i int) string {
	return c.Name + " argument " + c.parameters.getParameter(i).name
}

// newArgumentError returns a load error about the literal argument i.
func (c *callSite) newArgumentError(i int, format string, args ...any) *source.Error {
	return source.Errorf(c.args[i].Syntax.GetStart(), "%s: %s", c.describeArgument(i), fmt.Sprintf(format, args...))
}

// raiseFault records a fault about argument i, and returns null.
func (c *callSite) raiseFault(env *Env, i int, format string, args ...any) value.Value {
	return env.raiseFault(c.syntax.Pos, c.describeArgument(i)+": "+format, args...)
}

// formatTruncated formats v for a message.
func formatTruncated(v value.Value) string {
	const maxLength = 80
	return source.TruncateText(v.String(), maxLength)
}

// handleNullArgument returns the result of the call when argument i is the first null argument.
func (c *callSite) handleNullArgument(env *Env, i int) value.Value {
	switch {
	case c.parameters.getParameter(i).hasFlag(nonNull):
		return c.raiseFault(env, i, "expected non-null, got null")
	case c.resultType == value.Bool:
		return value.OfBool(false)
	}
	return value.Value{}
}

// newUnaryEvaluator applies f to argument i, unless that is null.
func (c *callSite) newUnaryEvaluator(i int, f func(env *Env, a value.Value) value.Value) evaluator {
	arg := c.args[i].Eval
	return func(env *Env) value.Value {
		if a := arg(env); !a.IsNull() {
			return f(env, a)
		}
		return c.handleNullArgument(env, i)
	}
}

// newBinaryEvaluator applies f to the first argument and to argument i, unless one is null.
func (c *callSite) newBinaryEvaluator(i int, f func(env *Env, a, b value.Value) value.Value) evaluator {
	first, second := c.args[0].Eval, c.args[i].Eval
	return func(env *Env) value.Value {
		switch a, b := first(env), second(env); {
		case a.IsNull():
			return c.handleNullArgument(env, 0)
		case b.IsNull():
			return c.handleNullArgument(env, i)
		default:
			return f(env, a, b)
		}
	}
}

func listEvaluators(args []*Expr) []evaluator {
	evals := make([]evaluator, len(args))
	for i, arg := range args {
		evals[i] = arg.Eval
	}
	return evals
}
