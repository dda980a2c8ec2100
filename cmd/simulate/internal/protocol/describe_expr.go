package protocol

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/value"
)

func encodeConstant(v value.Value) jsontext.Value { return value.AppendJSON(nil, v) }

// describeExpr returns nil for a nil e.
func describeExpr(e *expr.Expr) *exprDescription {
	if e == nil {
		return nil
	}
	d := &exprDescription{Type: e.Type.String(), Steps: appendSteps(nil, e)}
	if e.Syntax != nil {
		d.Text = query.FormatExpr(e.Syntax)
	}
	return d
}

func appendSteps(steps []stepDescription, e *expr.Expr) []stepDescription {
	for _, arg := range e.Args {
		steps = appendSteps(steps, arg)
	}
	return append(steps, describeStep(e))
}

var slotNames = [...]string{expr.Input: "input", expr.Output: "output", expr.First: "first", expr.Last: "last", expr.Stored: "stored"}

// describeStep describes the root node of e. It reads e.Syntax only for names, which the compiled node does not retain.
func describeStep(e *expr.Expr) stepDescription {
	step := stepDescription{Type: e.Type.String(), Args: len(e.Args)}
	switch e.Opcode {
	case expr.OpLiteral:
		step.Constant = encodeConstant(e.Eval(nil))
	case expr.OpColumn:
		step.Row, step.Index = slotNames[e.Column.Slot], &e.Column.Index
		if ref, ok := e.Syntax.(*query.AttributeRef); ok && e.Column.Slot == expr.Stored {
			step.Table = ref.Qualifier.Text
		}
	case expr.OpAggregate:
		step.Aggregate = e.Aggregate.Function.Name
	case expr.OpCall:
		step.Function = e.Function.Name
		if args := e.Syntax.(*query.Call).Args; len(args) > len(e.Args) { // the argument of eventTimestamp(first) names a row
			step.Row = strings.ToLower(query.FormatExpr(args[0]))
		}
	case expr.OpIn:
		step.Operator, step.Table = string(e.Opcode), e.Syntax.(*query.In).Table.Text
	default: // the protocol spells the remaining operators as their opcodes
		step.Operator = string(e.Opcode)
	}
	return step
}
