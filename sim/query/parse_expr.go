package query

import (
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// precedence is the binding strength of an expression. A higher value binds more tightly.
type precedence uint8

const (
	orPrecedence precedence = iota + 1
	andPrecedence
	inPrecedence
	equalityPrecedence
	relationalPrecedence
	additivePrecedence
	multiplicativePrecedence
	unaryPrecedence
	operandPrecedence
)

// getPrecedence returns 0 if op is not a binary operator.
func (op Operator) getPrecedence() precedence {
	switch op {
	case Or:
		return orPrecedence
	case And:
		return andPrecedence
	case Equal, NotEqual:
		return equalityPrecedence
	case Less, LessEqual, Greater, GreaterEqual:
		return relationalPrecedence
	case Add, Subtract:
		return additivePrecedence
	case Multiply, Divide, Remainder:
		return multiplicativePrecedence
	}
	return 0
}

// peekOperator classifies the token after an operand. For IN, it returns a precedence and an empty Operator.
func (p *parser) peekOperator() (Operator, precedence) {
	op := Operator(p.getLexeme(p.peekToken(0)))
	switch {
	case p.isAt("IN"):
		return "", inPrecedence
	case p.isAt("AND"):
		op = And
	case p.isAt("OR"):
		op = Or
	}
	return op, op.getPrecedence()
}

// parseExpr parses a top-level expression, and resets operatorCount.
func (p *parser) parseExpr() Expr {
	p.operatorCount = 0
	return p.parseSubexpr()
}

func (p *parser) parseSubexpr() Expr {
	e := p.parseBinary(orPrecedence)
	p.recordExpected(expectedOperator)
	return e
}

// parseBinary parses a chain of binary operators whose precedence is at least minPrecedence.
func (p *parser) parseBinary(minPrecedence precedence) Expr {
	left := p.parseUnary()
	start := left.GetStart()
	for maxPrecedence := multiplicativePrecedence; ; {
		op, level := p.peekOperator()
		if level < minPrecedence || level > maxPrecedence {
			return left
		}
		pos := p.getPosition()
		p.consumeToken()
		if p.operatorCount++; p.operatorCount > p.limits.maxOperatorCount {
			panic(source.Errorf(pos, "the expression exceeds the limit of %d operators", p.limits.maxOperatorCount))
		}
		if level == inPrecedence {
			left = &In{Condition: left, Table: p.parseName(expectedTable), start: start}
		} else {
			left = &Binary{OpPos: pos, Op: op, Left: left, Right: p.parseBinary(level + 1), start: start}
		}
		maxPrecedence = level // a table name is not an operand, so a IN T == b is an error
	}
}

func (p *parser) parseUnary() Expr {
	if p.isAt("NOT") {
		pos := p.getPosition()
		p.consumeToken()
		p.enterNesting(pos)
		defer p.leaveNesting()
		return &Not{Pos: pos, Operand: p.parseUnary()}
	}
	operand := p.parseOperand()
	if p.skipToken("IS") {
		p.expectTokens("NULL")
		return &IsNull{Operand: operand}
	}
	return operand
}

func (p *parser) parseOperand() Expr {
	if literal := p.parseLiteral(); literal != nil {
		return literal
	}
	switch {
	case p.isAt("("):
		p.enterNesting(p.getPosition())
		defer p.leaveNesting()
		p.consumeToken()
		inner := p.parseSubexpr()
		p.expectTokens(")")
		return inner
	case p.isNameAt(0) && p.matchesAnyAt(1, "(", ":"):
		return p.parseCall(expectedExpression)
	case p.isAt("!") && !p.isAtFaultStream():
		p.raiseSyntaxError(expectedExpression)
	}
	return p.parseReference(expectedExpression)
}

// isAtFaultStream distinguishes !S.a and !S IS NULL from a C-style negation.
func (p *parser) isAtFaultStream() bool { return p.isNameAt(1) && p.matchesAnyAt(2, ".", "[", "IS") }

// parseCall parses a function or window call. An error message uses description for its name.
func (p *parser) parseCall(description string) *Call {
	name := p.parseName(description)
	c := &Call{Pos: name.Pos, Name: name.Text}
	if p.skipToken(":") {
		c.Namespace, c.Name = c.Name, p.parseName("a name").Text
	}
	function := strings.ToLower(c.GetQualifiedName())
	p.callCounts[function]++
	c.Serial = p.callCounts[function]

	p.expectTokens("(")
	p.enterNesting(c.Pos)
	defer p.leaveNesting()
	if c.Star = p.skipToken("*"); !c.Star && !p.isAt(")") {
		c.Args = parseCommaList(p, p.parseSubexpr)
	}
	p.expectTokens(")")
	return c
}

func (p *parser) parseReference(description string) *AttributeRef {
	first := p.parseStreamName(description)
	r := &AttributeRef{Name: Name{Pos: first.Pos, Text: first.FormatWithPrefix()}}
	if r.Indexed = p.skipToken("["); r.Indexed {
		r.Index = p.parseEventIndex()
	}
	if p.skipToken(".") {
		r.Qualifier, r.Name = r.Name, p.parseName(expectedAttribute)
	}
	return r
}

func (p *parser) parseAttribute() *AttributeRef { return p.parseReference(expectedAttribute) }

func (p *parser) parseStreamName(description string) StreamName {
	pos := p.getPosition()
	inner := p.skipToken("#")
	fault := !inner && p.skipToken("!")
	return StreamName{Pos: pos, Text: p.parseName(description).Text, Inner: inner, Fault: fault}
}
