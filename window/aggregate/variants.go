package aggregate

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// Usage describes what one aggregate call can receive. It determines which deviations can change the result.
type Usage struct {
	// ArgumentType is Null for a call without an argument.
	ArgumentType value.Type
	HasNulls     bool
	HasResets    bool
	HasRemovals  bool
	// HasUnmatchedRemovals is true if a value can be removed that was never added.
	HasUnmatchedRemovals bool
	// ExpectsRemovals is true if Siddhi prepares min and max for removals, which it does not always do when they occur.
	ExpectsRemovals bool
}

// VariantSelector reports whether the variant of a deviation is enabled for one call.
// It is called only for the deviations that can change the call's result.
type VariantSelector func(*deviation.Deviation) bool

// Constructor creates an empty accumulator.
type Constructor func() Accumulator

// SelectConstructor returns the constructor of the accumulator that has the variants which isEnabled selects,
// or nil if it selects none.
func (f *Function) SelectConstructor(usage Usage, isEnabled VariantSelector) Constructor {
	if f.chooseVariants == nil {
		return nil
	}
	hasVariant, newDocumented := false, f.New
	documented := func() Accumulator { return newDocumented(usage.ArgumentType, usage.HasRemovals) }
	constructor := f.chooseVariants(documented, usage, func(d *deviation.Deviation) bool {
		isSelected := isEnabled(d)
		hasVariant = hasVariant || isSelected
		return isSelected
	})
	if !hasVariant {
		return nil
	}
	return constructor
}

// variantChooser returns the documented constructor, or that of a variant.
type variantChooser func(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor

func selectSumVariants(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	newSum := documented
	switch isInteger := usage.ArgumentType.IsInteger(); {
	case isInteger && usage.HasRemovals && isEnabled(deviation.Drift):
		newSum = func() Accumulator { return new(roundingIntegerSum) }
	case !isInteger && isEnabled(deviation.Drift):
		newSum = func() Accumulator { return new(runningSum) }
	}
	if usage.HasUnmatchedRemovals && isEnabled(deviation.UnmatchedExpiry) {
		return func() Accumulator { return &nonNullSum{totalAccumulator: newSum().(totalAccumulator)} }
	}
	return newSum
}

func selectAverageVariants(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	switch {
	case !isEnabled(deviation.Drift):
		return documented
	case usage.ArgumentType.IsInteger():
		return func() Accumulator { return new(runningIntegerAverage) }
	}
	return func() Accumulator { return new(runningAverage) }
}

func selectStandardDeviationVariants(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	newRunning := func() Accumulator { return new(runningStandardDeviation) }
	newMatched := documented
	hasDrift := isEnabled(deviation.Drift)
	if hasDrift {
		newMatched = newRunning
	}
	switch {
	case !usage.HasUnmatchedRemovals || isEnabled(deviation.UnmatchedExpiry) == hasDrift:
		return newMatched
	case hasDrift:
		return func() Accumulator { return &underflowSwitch{matched: newRunning(), unmatched: documented()} }
	}
	return func() Accumulator { return &underflowSwitch{matched: documented(), unmatched: newRunning()} }
}

func selectDistinctVariants(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	if usage.HasUnmatchedRemovals && isEnabled(deviation.UnmatchedExpiry) {
		return func() Accumulator { return strictDistinctCount{documented().(multisetAccumulator)} }
	}
	return documented
}

func selectAndVariants(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	newCounts := documented
	if usage.HasUnmatchedRemovals && isEnabled(deviation.UnmatchedExpiry) {
		newCounts = func() Accumulator { return new(strictAnd) }
	}
	return selectNullCrash(newCounts, usage, isEnabled)
}

func selectNullCrash(newCounts Constructor, usage Usage, isEnabled VariantSelector) Constructor {
	if usage.HasNulls && isEnabled(deviation.NullCrash) {
		return func() Accumulator { return nullRejector{newCounts()} }
	}
	return newCounts
}

func newExtremumChooser(newEncoding func(value.Type) scoreEncoding) variantChooser {
	return func(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
		empty := primitiveExtremum{encoding: newEncoding(usage.ArgumentType)}
		switch {
		case usage.HasRemovals && !isEnabled(deviation.LostExtreme):
			return documented
		case usage.HasRemovals && usage.ExpectsRemovals:
			return func() Accumulator { return &dequeExtremum{primitiveExtremum: empty} }
		case usage.HasRemovals || usage.ArgumentType.IsFloating() && isEnabled(deviation.NaNExtreme):
			return func() Accumulator { return new(empty) }
		}
		return documented
	}
}

func newForeverChooser(newEncoding func(value.Type) scoreEncoding) variantChooser {
	return func(documented Constructor, usage Usage, isEnabled VariantSelector) Constructor {
		encoding := newEncoding(usage.ArgumentType)
		usesPrimitiveOrder := usage.ArgumentType.IsFloating() && isEnabled(deviation.NaNExtreme)
		obeysReset := usage.HasResets && isEnabled(deviation.ForeverReset)
		switch {
		case usesPrimitiveOrder:
			return func() Accumulator { return &foreverVariant{&primitiveExtremum{encoding: encoding}, obeysReset} }
		case obeysReset:
			return func() Accumulator { return &foreverVariant{&runningExtremum{encoding: encoding}, obeysReset} }
		}
		return documented
	}
}
