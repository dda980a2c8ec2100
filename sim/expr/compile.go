package expr

import (
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// Compile type-checks and compiles an expression. An error is a *source.Error or a *source.UnsupportedError.
func Compile(syntax query.Expr, scope *Scope) (*Expr, error) {
	e, err := compiler{Scope: scope}.compileExpr(syntax)
	if err != nil {
		return nil, err
	}
	return coerceResult(e), nil
}

// CompileCondition is [Compile] for an expression that must have type bool.
func CompileCondition(syntax query.Expr, scope *Scope) (*Expr, error) {
	return compiler{Scope: scope}.compileCondition(syntax, "a condition")
}

// compiler is a scope plus the context of the enclosing expressions.
type compiler struct {
	*Scope
	tables      []Table // the tables of the enclosing IN expressions
	inAggregate bool
}

func (c compiler) compileExpr(syntax query.Expr) (*Expr, error) {
	e, err := c.compileNode(syntax)
	if err != nil {
		return nil, err
	}
	e.Syntax = syntax
	return e, nil
}

func (c compiler) compileNode(syntax query.Expr) (*Expr, error) {
	switch syntax := syntax.(type) {
	case *query.Literal:
		return &Expr{Opcode: OpLiteral, Type: syntax.Value.Type(), Eval: newConstantEvaluator(syntax.Value), Constant: true}, nil
	case *query.AttributeRef:
		return c.compileReference(syntax)
	case *query.Call:
		return c.compileCall(syntax)
	case *query.Binary:
		return c.compileBinary(syntax)
	case *query.Not:
		return c.compileNot(syntax)
	case *query.IsNull:
		return c.compileIsNull(syntax)
	case *query.In:
		return c.compileIn(syntax)
	}
	panic(fmt.Sprintf("expr: cannot compile a %T", syntax))
}

// compileCondition compiles an expression that must have type bool. description identifies it in the error.
func (c compiler) compileCondition(syntax query.Expr, description string) (*Expr, error) {
	e, err := c.compileExpr(syntax)
	if err == nil && e.Type != value.Bool {
		return nil, source.Errorf(syntax.GetStart(), "%s must be bool, got %s", description, e.Type)
	}
	return e, err
}

func (c compiler) compileReference(ref *query.AttributeRef) (*Expr, error) {
	resolve := c.ResolveAttribute
	for _, table := range c.tables {
		if table.Name == ref.Qualifier.Text {
			resolve = table.ResolveAttribute
		}
	}
	column, err := resolve(ref)
	if err != nil {
		return nil, err
	}
	return NewColumnExpr(column), nil
}

// NewColumnExpr returns an expression that reads column.
func NewColumnExpr(column Column) *Expr {
	e := &Expr{Opcode: OpColumn, Type: column.Type, Column: &column}
	i, table := column.Index, column.Table
	switch column.Slot {
	case Input:
		e.Eval = func(env *Env) value.Value { return env.Input[i] }
	case Output:
		e.Eval = func(env *Env) value.Value { return env.Output[i] }
	case First:
		e.Eval = func(env *Env) value.Value { return env.First[i] }
	case Last:
		e.Eval = func(env *Env) value.Value { return env.Last[i] }
	case Stored:
		e.Eval = func(env *Env) value.Value { return env.Stored[table][i] }
	}
	return e
}

func (c compiler) compileNot(syntax *query.Not) (*Expr, error) {
	operand, err := c.compileExpr(syntax.Operand)
	if err != nil {
		return nil, err
	}
	if operand.Type != value.Bool {
		return nil, source.Errorf(syntax.Pos, "NOT: expected bool, got %s", operand.Type).
			WithFix("NOT binds tighter than a comparison: write NOT (a > 1)")
	}
	eval := operand.Eval
	return newNode(OpNot, value.Bool, 0, func(env *Env) value.Value { return value.OfBool(!eval(env).Bool()) }, operand), nil
}

func (c compiler) compileIsNull(syntax *query.IsNull) (*Expr, error) {
	if ref, isRef := syntax.Operand.(*query.AttributeRef); isRef && c.ResolveIsMissing != nil {
		if column, isEvent, err := c.ResolveIsMissing(ref); isEvent {
			return NewColumnExpr(column), err
		}
	}
	operand, err := c.compileExpr(syntax.Operand)
	if err != nil {
		return nil, err
	}
	operand = applyCoercion(operand, coerceToScalar)
	eval := operand.Eval
	return newNode(OpIsNull, value.Bool, 0, func(env *Env) value.Value { return value.OfBool(eval(env).IsNull()) }, operand), nil
}

func (c compiler) compileIn(syntax *query.In) (*Expr, error) {
	table, err := c.ResolveTable(syntax.Table)
	if err != nil {
		return nil, err
	}
	c.tables = append(slices.Clip(c.tables), table)
	condition, err := c.compileCondition(syntax.Condition, "the condition before IN")
	if err != nil {
		return nil, err
	}
	e := &Expr{Opcode: OpIn, Type: value.Bool, Traits: condition.Traits | ReadsTable, Args: []*Expr{condition}, Table: table.ID}
	e.Eval = func(env *Env) value.Value { return value.OfBool(env.EvaluateIn(e)) }
	return e, nil
}

// newNode creates a node over args, and folds it if its value is constant.
// A node that faults is not folded, because the run may never evaluate it.
func newNode(opcode Opcode, t value.Type, traits Traits, eval evaluator, args ...*Expr) *Expr {
	return newVariantNode(opcode, t, traits, eval, nil, args...)
}

// newVariantNode is [newNode] for an evaluator with variants. It folds only a value that no variant changes.
func newVariantNode(opcode Opcode, t value.Type, traits Traits, eval evaluator, variants []*Variant, args ...*Expr) *Expr {
	e := &Expr{Opcode: opcode, Type: t, Eval: eval, Traits: traits, Args: args, Variants: variants}
	isConstant := traits&^CanFault == 0
	for _, arg := range args {
		e.Traits |= arg.Traits
		isConstant = isConstant && arg.Constant
	}
	if !isConstant {
		return e
	}
	if v, ok := evaluateConstant(eval, variants); ok && len(v.Str()) <= maxFoldedStringLength {
		e.Eval, e.Traits, e.Constant, e.Variants = newConstantEvaluator(v), 0, true, nil
	}
	return e
}

// maxFoldedStringLength prevents a short app from exhausting memory with long constants at load time.
const maxFoldedStringLength = 1 << 10

func newConstantEvaluator(v value.Value) evaluator { return func(*Env) value.Value { return v } }
