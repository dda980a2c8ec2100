package expr

import (
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// compileSlotTimestamp compiles eventTimestamp(e) in a pattern. If the event is missing, the result is null, and Siddhi throws.
func (c compiler) compileSlotTimestamp(syntax *query.Call) (*Expr, error) {
	column, canBeMissing, err := c.ResolveTimestamp(syntax.Args)
	e := NewColumnExpr(column)
	if err != nil || !canBeMissing {
		return e, err
	}
	variant, readColumn := &Variant{Deviation: deviation.NullCrash, Pos: syntax.Pos}, e.Eval
	e.Variants, e.Traits = []*Variant{variant}, CanFault
	e.Eval = func(env *Env) value.Value {
		timestamp := readColumn(env)
		if timestamp.IsNull() && env.ThrowsFaults && variant.isEnabled(env) {
			deviation.NullCrash.ThrowException("eventTimestamp got an operand without an event")
		}
		return timestamp
	}
	return e, nil
}
