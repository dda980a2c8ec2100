package expr

import (
	"math"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

func (c compiler) compileBinary(syntax *query.Binary) (*Expr, error) {
	if syntax.Op == query.And || syntax.Op == query.Or {
		return c.compileLogical(syntax)
	}
	left, err := c.compileExpr(syntax.Left)
	if err != nil {
		return nil, err
	}
	right, err := c.compileExpr(syntax.Right)
	if err != nil {
		return nil, err
	}
	if accepted := getAcceptedOrderings(syntax.Op); accepted != 0 {
		return c.compileComparison(syntax, accepted, left, right)
	}
	return compileArithmetic(syntax, left, right)
}

func (c compiler) compileLogical(syntax *query.Binary) (*Expr, error) {
	description := "each operand of AND"
	if syntax.Op == query.Or {
		description = "each operand of OR"
	}
	left, err := c.compileCondition(syntax.Left, description)
	if err != nil {
		return nil, err
	}
	right, err := c.compileCondition(syntax.Right, description)
	if err != nil {
		return nil, err
	}
	l, r := left.Eval, right.Eval
	eval := func(env *Env) value.Value { return value.OfBool(l(env).Bool() && r(env).Bool()) }
	if syntax.Op == query.Or {
		eval = func(env *Env) value.Value { return value.OfBool(l(env).Bool() || r(env).Bool()) }
	}
	return newNode(Opcode(syntax.Op), value.Bool, 0, eval, left, right), nil
}

func compileArithmetic(syntax *query.Binary, left, right *Expr) (*Expr, error) {
	if !left.Type.IsNumber() || !right.Type.IsNumber() {
		err := source.Errorf(syntax.OpPos, "%s: expected two numbers, got %s and %s", syntax.Op, left.Type, right.Type)
		if syntax.Op == query.Add && (left.Type == value.String || right.Type == value.String) {
			err = err.WithFix("to concatenate strings, write str:concat(a, b)")
		}
		return nil, err
	}
	t := max(left.Type, right.Type)
	left, right = applyCoercion(left, newNumberCoercion(t)), applyCoercion(right, newNumberCoercion(t))
	newEvaluator := newFloatingArithmetic
	if t.IsInteger() {
		newEvaluator = newIntegerArithmetic
	}
	return newNode(Opcode(syntax.Op), t, 0, newEvaluator(syntax.Op[0], t, PromoteType(left, t).Eval, PromoteType(right, t).Eval), left, right), nil
}

// newIntegerArithmetic computes in 64 bits. For an int, the low 32 bits are the wrapped result.
func newIntegerArithmetic(op byte, t value.Type, left, right evaluator) evaluator {
	isDivision := op == '/' || op == '%'
	return func(env *Env) value.Value {
		switch a, b := left(env), right(env); {
		case a.IsNull() || b.IsNull() || isDivision && b.Int() == 0:
			return value.Value{}
		case op == '%':
			return newIntegerValue(a.Int()%b.Int(), t)
		default:
			return newIntegerValue(applyOperator(a.Int(), op, b.Int()), t)
		}
	}
}

// newFloatingArithmetic computes in float64, which is precise enough that rounding again to float32 is correct.
func newFloatingArithmetic(op byte, t value.Type, left, right evaluator) evaluator {
	isDivision := op == '/' || op == '%'
	return func(env *Env) value.Value {
		switch a, b := left(env), right(env); {
		case a.IsNull() || b.IsNull() || isDivision && b.Float() == 0:
			return value.Value{}
		case op == '%':
			return newFloatingValue(math.Mod(a.Float(), b.Float()), t)
		default:
			return newFloatingValue(applyOperator(a.Float(), op, b.Float()), t)
		}
	}
}

func applyOperator[T int64 | float64](x T, op byte, y T) T {
	switch op {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	}
	return x / y
}
