package query

import (
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Expr is a *Literal, *AttributeRef, *Call, *Binary, *Not, *IsNull or *In. Parentheses have no node.
type Expr interface {
	// GetStart returns the position of the expression's first token.
	GetStart() source.Pos
}

// Literal is a constant.
type Literal struct {
	Pos   source.Pos
	Value value.Value
	// Duration is true for a long literal with time units.
	Duration bool
	// Quoted is the content of a string literal with its source positions, for parsing a nested expression.
	Quoted source.Excerpt
}

// AttributeRef names an attribute: Name, or Qualifier.Name.
type AttributeRef struct {
	Qualifier Name // includes a # or ! prefix
	Name      Name
	// Indexed is true for q[0].a and q[0], which are valid only in a pattern.
	Indexed bool
	Index   EventIndex
}

// Call is a call of a function, an aggregate or a window.
type Call struct {
	Pos             source.Pos
	Namespace, Name string
	Args            []Expr
	Star            bool // f(*)
	// Serial is the 1-based index of this call among the app's calls of the same function, in source order.
	Serial int
}

// GetQualifiedName returns the name in its source spelling, prefixed with the namespace if there is one.
func (e *Call) GetQualifiedName() string {
	if e.Namespace == "" {
		return e.Name
	}
	return e.Namespace + ":" + e.Name
}

// Operator is a binary operator in its classic Siddhi spelling.
type Operator string

// The binary operators.
const (
	Or           Operator = "or"
	And          Operator = "and"
	Equal        Operator = "=="
	NotEqual     Operator = "!="
	Less         Operator = "<"
	LessEqual    Operator = "<="
	Greater      Operator = ">"
	GreaterEqual Operator = ">="
	Add          Operator = "+"
	Subtract     Operator = "-"
	Multiply     Operator = "*"
	Divide       Operator = "/"
	Remainder    Operator = "%"
)

// Binary is Left Op Right.
type Binary struct {
	OpPos       source.Pos
	Op          Operator
	Left, Right Expr

	start source.Pos // cached, so that GetStart does not traverse a long operator chain
}

// Not is NOT Operand.
type Not struct {
	Pos     source.Pos
	Operand Expr
}

// IsNull is Operand IS NULL.
type IsNull struct{ Operand Expr }

// In is Condition IN Table.
type In struct {
	Condition Expr
	Table     Name

	start source.Pos // cached, as in Binary
}

// GetStart implements Expr.
func (e *Literal) GetStart() source.Pos { return e.Pos }

// GetStart implements Expr.
func (e *AttributeRef) GetStart() source.Pos {
	if e.Qualifier.Text != "" {
		return e.Qualifier.Pos
	}
	return e.Name.Pos
}

// GetStart implements Expr.
func (e *Call) GetStart() source.Pos { return e.Pos }

// GetStart implements Expr.
func (e *Binary) GetStart() source.Pos { return getCachedStart(e.Left, e.start) }

// GetStart implements Expr.
func (e *Not) GetStart() source.Pos { return e.Pos }

// GetStart implements Expr.
func (e *IsNull) GetStart() source.Pos { return e.Operand.GetStart() }

// GetStart implements Expr.
func (e *In) GetStart() source.Pos { return getCachedStart(e.Condition, e.start) }

// getCachedStart returns cachedStart if the parser has set it, and otherwise the start of firstOperand.
func getCachedStart(firstOperand Expr, cachedStart source.Pos) source.Pos {
	if cachedStart.File != nil {
		return cachedStart
	}
	return firstOperand.GetStart()
}

// FindNodes returns the nodes of type Node in roots, in pre-order. It ignores a nil root.
func FindNodes[Node Expr](roots ...Expr) []Node { return appendNodes([]Node(nil), roots...) }

func appendNodes[Node Expr](nodes []Node, roots ...Expr) []Node {
	for _, e := range roots {
		if node, ok := e.(Node); ok {
			nodes = append(nodes, node)
		}
		switch e := e.(type) {
		case *Call:
			nodes = appendNodes(nodes, e.Args...)
		case *Binary:
			nodes = appendNodes(nodes, e.Left, e.Right)
		case *Not:
			nodes = appendNodes(nodes, e.Operand)
		case *IsNull:
			nodes = appendNodes(nodes, e.Operand)
		case *In:
			nodes = appendNodes(nodes, e.Condition)
		}
	}
	return nodes
}
