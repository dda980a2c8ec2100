package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// aggregateUpdater feeds events to the accumulators of a select list or of a window condition.
type aggregateUpdater struct {
	env      *expr.Env
	calls    []*expr.Aggregate
	variants aggregateVariants
	// argumentColumns holds the attribute index of each call's argument, or noArgument or computedArgument.
	argumentColumns []int
	argumentBuffer  []value.Value
}

const (
	noArgument       = -1
	computedArgument = -2
)

func newAggregateUpdater(env *expr.Env, calls []*expr.Aggregate, variants aggregateVariants) aggregateUpdater {
	u := aggregateUpdater{env: env, calls: calls, variants: variants, argumentColumns: make([]int, len(calls))}
	for i, call := range calls {
		switch {
		case call.Arg == nil:
			u.argumentColumns[i] = noArgument
		case call.Arg.Column != nil:
			u.argumentColumns[i] = call.Arg.Column.Index
		default:
			u.argumentColumns[i] = computedArgument
		}
	}
	return u
}

func (u *aggregateUpdater) newAccumulators(supportsRemoval bool) []aggregate.Accumulator {
	accumulators := make([]aggregate.Accumulator, len(u.calls))
	for i, call := range u.calls {
		if newVariant := u.variants.constructors[i]; newVariant != nil {
			accumulators[i] = newVariant()
		} else {
			accumulators[i] = call.NewAccumulator(supportsRemoval)
		}
	}
	return accumulators
}

func resetAccumulators(accumulators []aggregate.Accumulator) {
	for _, accumulator := range accumulators {
		accumulator.Reset()
	}
}

func (u *aggregateUpdater) addEvent(accumulators []aggregate.Accumulator, event *window.Event) {
	for i, column := range u.argumentColumns {
		if column >= 0 {
			accumulators[i].Add(event.Row[column])
		} else {
			accumulators[i].Add(u.evaluateArgument(i, event))
		}
	}
}

func (u *aggregateUpdater) removeEvent(accumulators []aggregate.Accumulator, event *window.Event) {
	for i, accumulator := range accumulators {
		accumulator.Remove(u.evaluateArgument(i, event))
	}
}

// addEventToCalls is addEvent for some of the calls.
func (u *aggregateUpdater) addEventToCalls(accumulators []aggregate.Accumulator, callIndexes []int, event *window.Event) {
	for _, i := range callIndexes {
		if column := u.argumentColumns[i]; column >= 0 {
			accumulators[i].Add(event.Row[column])
		} else {
			accumulators[i].Add(u.evaluateArgument(i, event))
		}
	}
}

// applyEventToCall adds or removes event, according to its kind, and returns the call's result.
func (u *aggregateUpdater) applyEventToCall(accumulator aggregate.Accumulator, callIndex int, event *window.Event) value.Value {
	if argument := u.evaluateArgument(callIndex, event); event.Kind == window.Current {
		accumulator.Add(argument)
	} else {
		accumulator.Remove(argument)
	}
	return accumulator.GetResult()
}

// evaluateArguments returns one call's argument for each event. It must be called in callIndex order:
// a call without an argument, or with the attribute of the previous call, reuses the previous values.
func (u *aggregateUpdater) evaluateArguments(callIndex int, events []window.Event) []value.Value {
	if column := u.argumentColumns[callIndex]; column >= 0 && callIndex > 0 && column == u.argumentColumns[callIndex-1] {
		return u.argumentBuffer
	}
	return u.evaluateArgumentsOfCall(callIndex, events)
}

// evaluateArgumentsOfCall is evaluateArguments in any order. The values are unspecified for a call without an argument.
func (u *aggregateUpdater) evaluateArgumentsOfCall(callIndex int, events []window.Event) []value.Value {
	arguments := slices.Grow(u.argumentBuffer[:0], len(events))[:len(events)]
	u.argumentBuffer = arguments
	switch column := u.argumentColumns[callIndex]; {
	case column == computedArgument:
		for i := range events {
			arguments[i] = u.evaluateArgument(callIndex, &events[i])
		}
	case column != noArgument:
		for i := range events {
			arguments[i] = events[i].Row[column]
		}
	}
	return arguments
}

func (u *aggregateUpdater) evaluateArgument(callIndex int, event *window.Event) value.Value {
	if u.argumentColumns[callIndex] == noArgument {
		return value.Value{}
	}
	u.env.Input, u.env.Time = event.Row, event.Time
	return u.calls[callIndex].Arg.Eval(u.env)
}
