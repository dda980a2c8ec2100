package lint

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/source"
)

// findNodePos returns the position of the first node in expressions that matches, or noPos.
func findNodePos(expressions []*expr.Expr, matches func(*expr.Expr) bool) source.Pos {
	for _, e := range expressions {
		if matches(e) {
			return e.Syntax.GetStart()
		}
		if pos := findNodePos(e.Args, matches); pos != noPos {
			return pos
		}
	}
	return noPos
}

// findColumnOutsideAggregates returns the first matching column that e reads outside an aggregate's argument, or nil.
func findColumnOutsideAggregates(e *expr.Expr, matches func(*expr.Column) bool) *expr.Expr {
	if e.Column != nil && matches(e.Column) {
		return e
	}
	if e.Aggregate == nil {
		for _, arg := range e.Args {
			if found := findColumnOutsideAggregates(arg, matches); found != nil {
				return found
			}
		}
	}
	return nil
}

// noPos is the result of a rule that does not apply.
var noPos source.Pos

func getPosIf(pos source.Pos, applies bool) source.Pos {
	if applies {
		return pos
	}
	return noPos
}
