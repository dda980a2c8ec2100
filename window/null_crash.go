package window

import (
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// nullCrashingWindow is the variant for [deviation.NullCrash] of a window that reads one attribute of each event.
// The events before the null change the window's state, but the caller loses their output.
type nullCrashingWindow struct {
	Window
	attributeIndex int
	message        string
}

// selectNullCrash wraps w in a nullCrashingWindow if setup selects that variant.
func selectNullCrash(w Window, setup Setup, attributeIndex int, message string) Window {
	if !setup.Variants.Contains(deviation.NullCrash) {
		return w
	}
	return &nullCrashingWindow{Window: w, attributeIndex: attributeIndex, message: message}
}

func (w *nullCrashingWindow) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if chunk[i].Row[w.attributeIndex].IsNull() {
			w.Window.Add(now, chunk[:i], out)
			deviation.NullCrash.ThrowException(w.message)
		}
	}
	w.Window.Add(now, chunk, out)
}

// nullCrashingSort is the variant of SORT for [deviation.NullCrash]. Siddhi sorts on each overflow, and throws if it
// compares a null. It then removes no event, so every later sort throws as well.
type nullCrashingSort struct {
	sortWindow
	// hasRetainedNull is false only if no retained event has a null key.
	hasRetainedNull     bool
	hasIncomparablePair bool
	// hasThrown is true after the first exception, which fixes sortedCount.
	hasThrown   bool
	sortedCount int64
}

func (w *nullCrashingSort) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if row := chunk[i].Row; !w.hasIncomparablePair && (w.hasRetainedNull || w.hasNullKey(row)) {
			w.scanRetainedEvents(row)
		}
		if w.hasIncomparablePair && len(w.retained) == w.maxCount {
			if !w.hasThrown {
				w.hasThrown, w.sortedCount = true, w.countSortedBeforeNull(&chunk[i])
			}
			out.emitCurrent(&chunk[i]) // the output is lost, but a join matches the event
			deviation.NullCrash.ThrowException("SORT compared a null key, and fails on every later event")
		}
		w.sortWindow.Add(now, chunk[i:i+1], out)
	}
}

func (w *nullCrashingSort) GetSortedCount() int64 {
	if w.hasThrown {
		return w.sortedCount
	}
	return w.sortWindow.GetSortedCount()
}

// countSortedBeforeNull returns the number of arrivals that are in order after the sort for e has thrown.
// Java's insertion sort orders the events before the first incomparable one, unless they form one descending run.
func (w *nullCrashingSort) countSortedBeforeNull(e *Event) int64 {
	if sortedCount := w.sortWindow.GetSortedCount(); sortedCount > 0 {
		return sortedCount
	}
	rows := make([]value.Row, w.maxCount+1)
	rows[w.maxCount] = e.Row
	for _, retained := range w.retained {
		rows[retained.serial-1] = retained.Row
	}
	isDescending, hasNull := true, w.hasNullKey(rows[0])
	for i := 1; i < len(rows); i++ {
		if isDescending && w.comparesNull(rows[i], rows[i-1]) {
			return 0
		}
		hasNull = hasNull || w.hasNullKey(rows[i])
		if hasNull && slices.ContainsFunc(rows[:i], func(earlier value.Row) bool { return w.comparesNull(rows[i], earlier) }) {
			return int64(i)
		}
		isDescending = isDescending && w.order.CompareRows(rows[i], rows[i-1]) < 0
	}
	return 0
}

func (w *nullCrashingSort) hasNullKey(row value.Row) bool {
	return slices.ContainsFunc(w.order, func(key value.SortKey) bool { return row[key.Index].IsNull() })
}

// scanRetainedEvents updates both flags for the arrival of row.
func (w *nullCrashingSort) scanRetainedEvents(row value.Row) {
	w.hasRetainedNull = w.hasNullKey(row)
	for i := range w.retained {
		retained := w.retained[i].Row
		w.hasRetainedNull = w.hasRetainedNull || w.hasNullKey(retained)
		w.hasIncomparablePair = w.hasIncomparablePair || w.comparesNull(row, retained)
	}
}

// comparesNull reports whether a comparison of a and b reaches a null before it finds a difference.
func (w *nullCrashingSort) comparesNull(a, b value.Row) bool {
	for _, key := range w.order {
		if a[key.Index].IsNull() || b[key.Index].IsNull() {
			return true
		}
		if !value.Equal(a[key.Index], b[key.Index]) {
			return false
		}
	}
	return false
}
