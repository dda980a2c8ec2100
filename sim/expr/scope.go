package expr

import (
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/value"
)

// Scope resolves the names in an expression, and defines which constructs it may use.
type Scope struct {
	// ResolveAttribute resolves an attribute, unless its qualifier names the table of an enclosing IN.
	ResolveAttribute func(*query.AttributeRef) (Column, error)
	// ResolveTable resolves the table of an IN.
	ResolveTable func(query.Name) (Table, error)
	// ResolveIsMissing is set in a pattern. If the operand of an IS NULL is an event, it returns the column with the test's result.
	ResolveIsMissing func(*query.AttributeRef) (column Column, isEvent bool, err error)
	// ResolveTimestamp is set in a pattern. It returns the column with the result of eventTimestamp(args),
	// and whether the event can be missing.
	ResolveTimestamp func(args []query.Expr) (column Column, canBeMissing bool, err error)
	// Inputs is the expansion of * in a call.
	Inputs value.Attributes
	// Aggregates collects the aggregate calls. If it is nil, aggregates are unsupported.
	Aggregates *[]*Aggregate
	// AllowsFirstAndLast allows eventTimestamp(first) and eventTimestamp(last).
	AllowsFirstAndLast bool
	// Scripts contains the lower-case names of the app's script functions. They shadow the built-in functions.
	Scripts map[string]bool
	Vars    map[string]string

	// Lenient selects the rules for invariants: null equals null, the sum of no values is 0,
	// and ==, !=, <= and >= allow Tolerance.
	Lenient   bool
	Tolerance float64
}

// Table is a table that an IN expression searches.
type Table struct {
	Name string
	ID   int
	// ResolveAttribute resolves Name.attribute in the stored row.
	ResolveAttribute func(*query.AttributeRef) (Column, error)
}
