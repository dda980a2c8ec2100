package operator

import (
	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// inlineAggregates updates each aggregate when an expression reads it, as Siddhi does.
// An expression that throws, or that skips a call, therefore leaves some aggregates unchanged.
type inlineAggregates struct {
	// proxies replaces the accumulators in expr.Env.
	proxies []aggregate.Accumulator
	calls   []inlineCall
}

// inlineCall is the proxy of one accumulator. Expressions call only GetResult.
type inlineCall struct {
	aggregate.Accumulator
	updater     inlineUpdater
	index       int
	isSkippable bool
	isUpdated   bool
	result      value.Value
}

// inlineUpdater applies the event that is being evaluated to one call, and returns the call's result.
type inlineUpdater interface {
	updateCall(index int) value.Value
}

func newInlineAggregates(updater inlineUpdater, isSkippable []bool) inlineAggregates {
	a := inlineAggregates{calls: make([]inlineCall, len(isSkippable))}
	for i := range a.calls {
		a.calls[i] = inlineCall{updater: updater, index: i, isSkippable: isSkippable[i]}
		a.proxies = append(a.proxies, &a.calls[i])
	}
	return a
}

func (c *inlineCall) GetResult() value.Value {
	if !c.isUpdated {
		c.isUpdated = true
		c.result = c.updater.updateCall(c.index)
	}
	return c.result
}

// beginEvent makes the next evaluation in env update the aggregates.
func (a *inlineAggregates) beginEvent(env *expr.Env) {
	for i := range a.calls {
		a.calls[i].isUpdated = false
	}
	env.Accumulators = a.proxies
}

// finishEvent updates the calls that the evaluation has not reached, unless they are skippable.
func (a *inlineAggregates) finishEvent() {
	for i := range a.calls {
		if call := &a.calls[i]; !call.isSkippable {
			call.GetResult()
		}
	}
}

// attributeFault must be deferred around an evaluation that only Siddhi performs, because of d.
// It names d in a fault if d is enabled, and otherwise discards the fault.
func attributeFault(d *deviation.Deviation, isEnabled bool) {
	switch thrown := recover().(type) {
	case nil:
	case *expr.Fault:
		if thrown.Deviation == nil {
			thrown.Deviation = d
		}
		if isEnabled {
			panic(thrown)
		}
	default:
		panic(thrown)
	}
}
