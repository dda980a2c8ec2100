// Package expr type-checks expressions and compiles them to closures. Its API is not stable.
package expr

import (
	"slices"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// Expr is a compiled expression. It is immutable, so any number of runs can share it.
type Expr struct {
	Type value.Type
	Eval func(*Env) value.Value
	// Traits is the union over this node and its descendants.
	Traits Traits

	// Constant is true if the value is known at load time. Eval then accepts a nil Env.
	Constant bool

	// Opcode is the operation of this node.
	Opcode Opcode
	// Function is set if Opcode is OpCall.
	Function *Function

	// Syntax is for positions and formatting. It is nil in the nodes that [NewColumnExpr], [PromoteType]
	// and [ConvertForAssignment] create.
	Syntax query.Expr
	// Args contains the compiled operands, in source order and before any promotion.
	// An aggregate has its argument, a conversion its operand, and IN its condition.
	Args []*Expr
	// Column is set if Opcode is OpColumn.
	Column *Column
	// Aggregate is set if Opcode is OpAggregate.
	Aggregate *Aggregate
	// Table is the ID of the table that an IN expression searches.
	Table int

	// Variants contains the deviations that can change the result of this node.
	Variants []*Variant

	// newUncheckedCast is set for a cast that can fault. See [applyCoercion].
	newUncheckedCast func(coercion) evaluator
	// samplers is keyed by argument index.
	samplers map[int]sampler
}

type evaluator = func(*Env) value.Value

// IsTrue evaluates a condition. Null is false.
func (e *Expr) IsTrue(env *Env) bool { return e.Eval(env).Bool() }

// VisitNodes calls visit on e and its descendants, in preorder. A nil e is not visited.
func (e *Expr) VisitNodes(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.VisitNodes(visit)
	}
}

// ContainsNode reports whether e or any descendant satisfies predicate. It is false for a nil e.
func (e *Expr) ContainsNode(predicate func(*Expr) bool) bool {
	return e != nil && (predicate(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.ContainsNode(predicate) }))
}

// IsAggregate reports whether e is an aggregate call.
func (e *Expr) IsAggregate() bool { return e.Aggregate != nil }

// ListConjuncts returns the operands of nested ANDs, from left to right. A nil e has none.
func (e *Expr) ListConjuncts() []*Expr { return e.appendConjuncts(nil) }

func (e *Expr) appendConjuncts(terms []*Expr) []*Expr {
	switch {
	case e == nil:
		return terms
	case e.Opcode == OpAnd:
		return e.Args[1].appendConjuncts(e.Args[0].appendConjuncts(terms))
	}
	return append(terms, e)
}

// Traits is the set of an expression's side effects and of its dependencies other than the rows in the [Env].
type Traits uint8

// The traits. An expression without any is pure: it can be evaluated early, late or not at all.
const (
	ReadsClock     Traits = 1 << iota // the current time, not the event timestamp
	ReadsTimestamp                    // eventTimestamp()
	ReadsTable                        // IN
	ReadsVars                         // context:getVar
	CanFault
	HasCallState // UUID and math:rand: each evaluation returns the next value of a sequence
)

// Slot identifies one of the rows in an [Env].
type Slot uint8

// The slots.
const (
	Input  Slot = iota // the current event; in a join, the left row followed by the right row
	Output             // the result of the select list
	First              // the oldest event in an expression window
	Last               // the newest event in an expression window
	Stored             // a table's row
)

// Column is the location of an attribute.
type Column struct {
	Slot  Slot
	Table int // for Stored
	Index int
	Type  value.Type
	// IsMistyped is true if Siddhi's values do not have Type, because they come from an aggregation's distinctCount or avg of integers.
	IsMistyped bool
}

// Aggregate is one aggregate call.
type Aggregate struct {
	Function *aggregate.Function
	Arg      *Expr // nil in count()
	// AccumulatorIndex is the call's index in [Env.Accumulators].
	AccumulatorIndex int
}

// NewAccumulator creates the call's state for one group.
func (a *Aggregate) NewAccumulator(removes bool) aggregate.Accumulator {
	if a.Arg == nil {
		return a.Function.New(value.Null, removes)
	}
	return a.Function.New(a.Arg.Type, removes)
}
