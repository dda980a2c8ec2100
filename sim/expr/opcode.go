package expr

import "github.com/windowsim/windowsim/sim/query"

// Opcode identifies the operation of an [Expr]. An operator's opcode is its spelling in classic syntax.
type Opcode string

// The opcodes.
const (
	OpLiteral   Opcode = "literal"
	OpColumn    Opcode = "column"
	OpCall      Opcode = "call"
	OpAggregate Opcode = "aggregate"
	OpConvert   Opcode = "convert" // an implicit numeric conversion
	OpNot       Opcode = "not"
	OpIsNull    Opcode = "is null"
	OpIn        Opcode = "in"

	OpOr           = Opcode(query.Or)
	OpAnd          = Opcode(query.And)
	OpEqual        = Opcode(query.Equal)
	OpNotEqual     = Opcode(query.NotEqual)
	OpLess         = Opcode(query.Less)
	OpLessEqual    = Opcode(query.LessEqual)
	OpGreater      = Opcode(query.Greater)
	OpGreaterEqual = Opcode(query.GreaterEqual)
	OpAdd          = Opcode(query.Add)
	OpSubtract     = Opcode(query.Subtract)
	OpMultiply     = Opcode(query.Multiply)
	OpDivide       = Opcode(query.Divide)
	OpRemainder    = Opcode(query.Remainder)
)

// IsLogical reports whether o is AND or OR.
func (o Opcode) IsLogical() bool { return o == OpAnd || o == OpOr }

// IsComparison reports whether o compares two operands.
func (o Opcode) IsComparison() bool { return getAcceptedOrderings(query.Operator(o)) != 0 }

// IsArithmetic reports whether o is one of + - * / %.
func (o Opcode) IsArithmetic() bool {
	return o == OpAdd || o == OpSubtract || o == OpMultiply || o == OpDivide || o == OpRemainder
}

// IsBinary reports whether o is an infix operator.
func (o Opcode) IsBinary() bool { return o.IsLogical() || o.IsComparison() || o.IsArithmetic() }
