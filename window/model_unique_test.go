package window

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/window/value"
	"pgregory.net/rapid"
)

func evaluateTestKey(e *Event) value.Row { return e.Row[keyIndex : keyIndex+1] }

// findSameKey returns the index of the event with the key of e, or -1.
func findSameKey(events chunk, e Event) int {
	return slices.IndexFunc(events, func(other Event) bool { return value.Equal(other.Row[keyIndex], e.Row[keyIndex]) })
}

// removeDuplicates returns one event per key, in the order of the keys' first arrival.
func removeDuplicates(events chunk, keepsFirst bool) (unique chunk) {
	for _, e := range events {
		if i := findSameKey(unique, e); i < 0 {
			unique = append(unique, e)
		} else if !keepsFirst {
			unique[i] = e
		}
	}
	return unique
}

var keyCounts = rapid.SampledFrom([]int{1, 2, 3, 4, 5})

func newUniqueSlidingModel(period int64, n int) model {
	var queue chunk
	return model{
		add: emitSingleChunk(func(now int64, e Event) (expiring chunk) {
			if i := findSameKey(queue, e); i >= 0 {
				expiring, queue = chunk{queue[i]}, slices.Concat(queue[:i], queue[i+1:])
			}
			expiring = append(expiring, removeDueEvents(&queue, period, now)...)
			if queue = append(queue, e); len(queue) > n {
				expiring, queue = append(expiring, queue[0]), queue[1:]
			}
			return append(convertToExpired(now, expiring...), e)
		}),
		tick: func(now int64, _ bool) chunk { return convertToExpired(now, removeDueEvents(&queue, period, now)...) },
	}
}

func generateUniqueEver(*rapid.T) windowUnderTest {
	return windowUnderTest{model: newUniqueSlidingModel(math.MaxInt64, math.MaxInt)}
}

func generateUniqueFirst(*rapid.T) windowUnderTest {
	var arrived chunk
	return windowUnderTest{model: model{add: emitSingleChunk(func(_ int64, e Event) chunk {
		if arrived = append(arrived, e); findSameKey(arrived, e) < len(arrived)-1 {
			return nil
		}
		return chunk{e}
	})}}
}

func generateUniqueSlidingTime(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "period")}
	return windowUnderTest{args: a, model: newUniqueSlidingModel(a.Period, math.MaxInt)}
}

func generateUniqueSlidingLength(t *rapid.T) windowUnderTest {
	a := Args{N: keyCounts.Draw(t, "n")}
	return windowUnderTest{args: a, model: newUniqueSlidingModel(math.MaxInt64, a.N)}
}

func newUniqueTumblingGenerator(hasPeriod, hasCount, keepsFirst bool) func(*rapid.T) windowUnderTest {
	return func(t *rapid.T) windowUnderTest {
		var a Args
		if hasPeriod {
			a.Period = spans.Draw(t, "period")
			if a.HasStart = rapid.Bool().Draw(t, "has start"); a.HasStart {
				a.Start = starts.Draw(t, "start")
			}
		}
		if hasCount {
			a.N = keyCounts.Draw(t, "n")
		}
		var b modelBatches
		closeBatch := func(now int64) chunk {
			b.open = restampEvents(Current, now, removeDuplicates(b.open, keepsFirst)...)
			return b.closeBatch(now)
		}
		origin, hasOrigin := a.Start, a.HasStart
		return windowUnderTest{args: a, model: model{
			add: emitChunkPerEvent(func(now int64, e Event) chunk {
				if !hasOrigin {
					origin, hasOrigin = now, true
				}
				if b.appendEvents(e); len(removeDuplicates(b.open, keepsFirst)) == a.N {
					return closeBatch(now)
				}
				return nil
			}),
			tick: func(now int64, again bool) chunk {
				if again || !hasPeriod || !isBoundary(now, origin, a.Period) {
					return nil
				}
				return closeBatch(now)
			},
		}}
	}
}

// generateUniqueExternalTime removes the duplicates from each batch that the plain window's model emits or expires.
func generateUniqueExternalTime(t *rapid.T) windowUnderTest {
	w := generateTumblingExternalTime(t)
	plain := w.model
	removeBatchDuplicates := func(events chunk) chunk {
		resetIndex := slices.IndexFunc(events, func(e Event) bool { return e.Kind == Reset })
		if resetIndex < 0 {
			return events
		}
		return slices.Concat(removeDuplicates(events[:resetIndex], false), reset, removeDuplicates(events[resetIndex+1:], false))
	}
	w.model.tick = func(now int64, again bool) chunk { return removeBatchDuplicates(plain.tick(now, again)) }
	w.model.add = func(now int64, arriving chunk) (chunks []chunk) {
		for _, events := range plain.add(now, arriving) {
			chunks = append(chunks, removeBatchDuplicates(events))
		}
		return chunks
	}
	return w
}
