// Package aggregate implements the aggregate functions as accumulators with removal. Its API is not stable.
package aggregate

import "github.com/windowsim/windowsim/window/value"

// Accumulator is the state of one aggregate for one group. Each value has a signed count,
// so removing a value that was never added is allowed.
type Accumulator interface {
	Add(value.Value)
	Remove(value.Value)
	// Reset restores the initial state, and keeps the memory for the next batch.
	Reset()
	// GetResult returns the aggregate of the current values. Removed values have no effect on it.
	GetResult() value.Value
	// IsInitial reports whether the state equals that of a new accumulator, so that its group can be deleted.
	IsInitial() bool
}

// Function describes one aggregate.
type Function struct {
	Name string
	// Signature is for messages: sum(number).
	Signature string
	// GetResultType maps the argument type, which is Null for no argument, to the result type.
	GetResultType func(argument value.Type) (result value.Type, ok bool)
	// New returns an empty accumulator. If supportsRemoval is false, Remove must not be called.
	New func(argument value.Type, supportsRemoval bool) Accumulator
	Properties
	// chooseVariants is nil if the function has no variant.
	chooseVariants variantChooser
}

// Properties describes an aggregate to the analyses, which read these declarations and never its name.
type Properties struct {
	// CountsRows is true if the result is the number of rows, whatever the argument is.
	CountsRows bool
	// CountsDistinct is true if the result is the number of distinct values.
	CountsDistinct bool
	// IsSum is true if the result is the sum of the values.
	IsSum bool
	// IsMean is true if the result is the arithmetic mean of the values.
	IsMean bool
	// IsExtremum is true if the result is the smallest or the largest value, unchanged.
	IsExtremum bool
	// IsLogical is true if the argument and the result are bools.
	IsLogical bool
	// IgnoresExpiry is true if a value still affects the result after it has expired.
	IgnoresExpiry bool
}

// IsCount reports whether the result is a count: never null, and at least 1 if there is a row.
func (p Properties) IsCount() bool { return p.CountsRows || p.CountsDistinct }
