package aggregate

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// nullRejector is the null-crash variant of and() and or().
type nullRejector struct{ Accumulator }

func (r nullRejector) Add(v value.Value)    { r.Accumulator.Add(requireNonNull(v)) }
func (r nullRejector) Remove(v value.Value) { r.Accumulator.Remove(requireNonNull(v)) }

func requireNonNull(v value.Value) value.Value {
	if v.IsNull() {
		deviation.NullCrash.ThrowException("and() or or() got a null argument")
	}
	return v
}
