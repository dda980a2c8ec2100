package generate

import (
	"cmp"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/window/value"
)

// maxShrinkAttempts limits shrinking by a count instead of by wall-clock time, so that its result is deterministic.
const maxShrinkAttempts = 3000

// maxAlternatives limits the alternatives for one value or gap, however many the app suggests.
const maxAlternatives = 8

// shrinker retains the simplest failing timeline so far.
type shrinker struct {
	generator    *Generator
	start        int64
	best         []input.Send
	fails        func([]input.Send) bool
	attemptCount int
	successCount int
}

// ShrinkTimeline reduces a generated timeline for which fails is true to one with fewer events, earlier timestamps
// and simpler values. The result still fails, respects the domain, and has at least one event, as a scenario requires.
func (g *Generator) ShrinkTimeline(start int64, sends []input.Send, fails func([]input.Send) bool) []input.Send {
	s := &shrinker{generator: g, start: start, best: sends, fails: fails}
	for before := -1; s.successCount > before && s.attemptCount < maxShrinkAttempts; {
		before = s.successCount
		s.removeEvents()
		s.reduceLateness()
		s.shortenGaps()
		s.simplifyValues()
	}
	return s.best
}

// RemoveSends reduces any timeline for which fails is true, by removing sends. The result still fails.
func RemoveSends(sends []input.Send, fails func([]input.Send) bool) []input.Send {
	s := &shrinker{best: sends, fails: fails}
	s.removeEvents()
	return s.best
}

func (s *shrinker) tryCandidate(candidate []input.Send) bool {
	if s.attemptCount++; s.attemptCount > maxShrinkAttempts || len(candidate) == 0 || !s.fails(candidate) {
		return false
	}
	s.best = candidate
	s.successCount++
	return true
}

// removeEvents removes ranges of events, the longest first.
func (s *shrinker) removeEvents() {
	for size := len(s.best); size > 0; size = min(size-1, max(size/2, 4)) {
		stride := size
		if size <= 4 {
			stride = 1
		}
		for i := 0; i+size <= len(s.best) && s.attemptCount < maxShrinkAttempts; {
			if !s.removeRange(i, i+size) {
				i += stride
			}
		}
	}
}

// removeRange removes best[from:to]. If the result does not fail, it also shifts the later events to the start of the range.
func (s *shrinker) removeRange(from, to int) bool {
	rest := slices.Concat(s.best[:from], s.best[to:])
	if s.tryCandidate(rest) {
		return true
	}
	if s.generator == nil || to == len(s.best) || s.best[to].At == s.best[from].At {
		return false
	}
	return s.tryCandidate(s.shiftEvents(rest, from, len(rest), s.best[to].At-s.best[from].At))
}

// shortenGaps moves each event closer to its predecessor, either with all later events or alone.
func (s *shrinker) shortenGaps() {
	for i := 0; i < len(s.best) && s.attemptCount < maxShrinkAttempts; i++ {
		gap := s.best[i].At - s.start
		if i > 0 {
			gap = s.best[i].At - s.best[i-1].At
		}
		for _, shift := range s.listGapReductions(gap) {
			if s.tryCandidate(s.shiftEvents(s.best, i, len(s.best), shift)) || i+1 < len(s.best) && s.tryCandidate(s.shiftEvents(s.best, i, i+1, shift)) {
				break
			}
		}
	}
}

// listGapReductions returns amounts by which to shorten gap, the largest first. Multiples of a period preserve an event's phase.
func (s *shrinker) listGapReductions(gap int64) []int64 {
	reductions := []int64{gap}
	for _, schedule := range slices.Concat(s.generator.timing.schedules, s.generator.constantSchedules) {
		multiple := gap - gap%schedule.period
		reductions = append(reductions, multiple, multiple-schedule.period, gap-schedule.period)
	}
	reductions = slices.DeleteFunc(reductions, func(shift int64) bool { return shift <= 0 })
	slices.SortFunc(reductions, func(a, b int64) int { return cmp.Compare(b, a) })
	reductions = slices.Compact(reductions)
	return reductions[:min(len(reductions), maxAlternatives)]
}

// shiftEvents returns a copy of sends in which sends[from:to] and their external times are earlier by shift.
func (s *shrinker) shiftEvents(sends []input.Send, from, to int, shift int64) []input.Send {
	sends = slices.Clone(sends)
	for i := from; i < to; i++ {
		sends[i].At -= shift
		for column, f := range s.getFields(sends[i]) {
			if old := sends[i].Rows[0][column]; f.isTime && !old.IsNull() && old.Int()-shift >= s.start {
				f.setValue(&sends[i], column, value.OfLong(old.Int()-shift))
			}
		}
	}
	return sends
}

func (s *shrinker) getFields(send input.Send) []field { return s.generator.byID[send.Stream.ID].fields }

// setValue replaces the send's row with a copy that has v at column, if v is valid for the field.
func (f *field) setValue(send *input.Send, column int, v value.Value) {
	if v, ok := f.coerceValue(v); ok {
		send.Rows = []value.Row{slices.Clone(send.Rows[0])}
		send.Rows[0][column] = v
	}
}

func (s *shrinker) simplifyValues() {
	for i := range s.best {
		for column, f := range s.getFields(s.best[i]) {
			if s.attemptCount >= maxShrinkAttempts {
				return
			}
			old := s.best[i].Rows[0][column]
			for _, v := range f.listSimplerValues(old, s.best[i].At) {
				if s.replaceValue(i, column, old, v) {
					break
				}
			}
		}
	}
}

// replaceValue replaces old throughout its class, because keys may have to stay equal, or else in one event.
func (s *shrinker) replaceValue(event, column int, old, v value.Value) bool {
	chosen := &s.getFields(s.best[event])[column]
	all, occurrenceCount := slices.Clone(s.best), 0
	for i := range all {
		for c, f := range s.getFields(all[i]) {
			if f.class == chosen.class && !f.isTime && value.Equal(all[i].Rows[0][c], old) {
				f.setValue(&all[i], c, v)
				occurrenceCount++
			}
		}
	}
	if occurrenceCount > 1 && s.tryCandidate(all) {
		return true
	}
	one := slices.Clone(s.best)
	chosen.setValue(&one[event], column, v)
	return s.tryCandidate(one)
}

// listSimplerValues returns valid values of the field that are simpler than v, the simplest first.
func (f *field) listSimplerValues(v value.Value, at int64) []value.Value {
	if f.isTime {
		return slices.DeleteFunc(f.filterValues([]value.Value{value.OfLong(at)}), func(now value.Value) bool { return value.Equal(now, v) })
	}
	candidates := slices.Concat(f.targetValues, f.observedValues)
	if !f.isParsed() && f.Type != value.Object {
		candidates = append(candidates, value.OfLong(0), value.OfLong(1), value.OfBool(false), value.OfString("a"), value.OfString("b"))
	}
	var nearby []value.Value
	if v.Type().IsNumber() && f.Type != value.Object {
		for _, factor := range []float64{0.5, 0.875, 1} {
			nearby = append(nearby, value.OfDouble(math.Trunc(v.AsFloat64()*factor)))
		}
	}
	selectSimpler := func(values []value.Value) []value.Value {
		values = slices.DeleteFunc(f.filterValues(values), func(c value.Value) bool { return compareSimplicity(c, v) >= 0 })
		slices.SortFunc(values, compareSimplicity)
		return slices.CompactFunc(values, value.Equal)
	}
	candidates = selectSimpler(candidates)
	return selectSimpler(append(candidates[:min(len(candidates), maxAlternatives)], nearby...))
}

// compareSimplicity orders integers before fractions, small before large, short strings before long, and null last.
func compareSimplicity(a, b value.Value) int {
	getSortKey := func(v value.Value) []float64 {
		switch {
		case v.IsNull():
			return []float64{3}
		case !v.Type().IsNumber():
			return []float64{0, float64(len(v.Str()))}
		case math.IsNaN(v.AsFloat64()):
			return []float64{2}
		}
		_, fraction := math.Modf(math.Abs(v.AsFloat64()))
		return []float64{math.Ceil(fraction), math.Abs(v.AsFloat64()), -math.Copysign(1, v.AsFloat64())}
	}
	return cmp.Or(slices.Compare(getSortKey(a), getSortKey(b)), value.Compare(a, b))
}
