package expr

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// Env is the state that an expression can read or modify. Each run has one.
type Env struct {
	Input, Output, First, Last value.Row
	// Stored contains the candidate row of each table, indexed by table ID.
	Stored []value.Row
	// Accumulators contains the aggregate state of the current group.
	Accumulators []aggregate.Accumulator
	// Magnitudes is set for invariants. For each floating-point sum or mean in Accumulators,
	// it contains the same aggregate over the absolute values.
	Magnitudes []float64

	Now                       int64
	Time, FirstTime, LastTime int64 // the timestamps of Input, First and Last

	// EvaluateIn evaluates an IN expression. The run provides it, because the run owns the tables.
	EvaluateIn func(in *Expr) bool

	// Fault is the first fault. Evaluation continues with null, and the run stops when it finds Fault set.
	Fault *Fault
	// ThrowsFaults makes a fault panic with the *Fault instead, as a Java exception unwinds. The run recovers it.
	ThrowsFaults bool

	// Variants contains the variants that the run has enabled.
	Variants VariantSet

	// callStates has one slot per call site of a function with [HasCallState].
	callStates, freeCallStates map[*query.Call]any
}

// SwapCallStates exchanges the call states with a spare set. Evaluations between two swaps
// do not advance the sequences of UUID and math:rand, which are then equal under both semantics.
func (env *Env) SwapCallStates() {
	env.callStates, env.freeCallStates = env.freeCallStates, env.callStates
}

// getCallState returns the state of site in this run, which newState creates on first use.
func (env *Env) getCallState[T any](site *query.Call, newState func() *T) *T {
	state, exists := env.callStates[site].(*T)
	if !exists {
		if env.callStates == nil {
			env.callStates = map[*query.Call]any{}
		}
		state = newState()
		env.callStates[site] = state
	}
	return state
}

// raiseFault records a fault, unless there is an earlier one, and returns the null with which evaluation continues.
func (env *Env) raiseFault(pos source.Pos, format string, args ...any) value.Value {
	if env.Fault != nil {
		return value.Value{}
	}
	fault := &Fault{Pos: pos, At: env.Now, Message: fmt.Sprintf(format, args...)}
	if env.ThrowsFaults {
		panic(fault)
	}
	env.Fault = fault
	return value.Value{}
}

// RaiseError raises a fault with the position and the message of err.
func (env *Env) RaiseError(err *source.Error) { env.raiseFault(err.Pos, "%s", err.Message) }

// raiseLimitError ends the run because an evaluation has exceeded a limit of the simulator.
func (env *Env) raiseLimitError(pos source.Pos, format string, args ...any) {
	if env.Fault == nil {
		env.Fault = &Fault{Pos: pos, At: env.Now, Message: fmt.Sprintf(format, args...), exceedsLimit: true}
	}
}
