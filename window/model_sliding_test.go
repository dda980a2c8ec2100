package window

import (
	"math"
	"math/big"
	"slices"

	"github.com/windowsim/windowsim/window/value"
	"pgregory.net/rapid"
)

// removeDueEvents removes from the front of a queue the events that are a period old.
func removeDueEvents(queue *chunk, period, now int64) (due chunk) {
	for len(*queue) > 0 && now-(*queue)[0].Time >= period {
		due, *queue = append(due, (*queue)[0]), (*queue)[1:]
	}
	return due
}

func newSlidingModel(period int64, n int) model {
	var queue chunk
	return model{
		add: emitSingleChunk(func(now int64, e Event) chunk {
			if n == 0 {
				return slices.Concat(chunk{e}, convertToExpired(now, e), reset)
			}
			expiring := removeDueEvents(&queue, period, now)
			if queue = append(queue, e); len(queue) > n {
				expiring, queue = append(expiring, queue[0]), queue[1:]
			}
			return append(convertToExpired(now, expiring...), e)
		}),
		tick: func(now int64, _ bool) chunk { return convertToExpired(now, removeDueEvents(&queue, period, now)...) },
	}
}

func generateSlidingTime(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "period")}
	return windowUnderTest{args: a, model: newSlidingModel(a.Period, math.MaxInt)}
}

func generateSlidingLength(t *rapid.T) windowUnderTest {
	a := Args{N: lengths.Draw(t, "n")}
	return windowUnderTest{args: a, model: newSlidingModel(math.MaxInt64, a.N)}
}

func generateSlidingTimeLength(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "period"), N: max(1, lengths.Draw(t, "n"))}
	return windowUnderTest{args: a, model: newSlidingModel(a.Period, a.N)}
}

func generateSlidingExternalTime(t *rapid.T) windowUnderTest {
	a := Args{Time: timeIndex, Period: spans.Draw(t, "period")}
	timeOf := func(e Event) *big.Int { return big.NewInt(e.Row[timeIndex].Int()) }
	var queue chunk
	return windowUnderTest{args: a, model: model{add: emitSingleChunk(func(_ int64, e Event) chunk {
		if e.Row[timeIndex].IsNull() {
			return nil
		}
		var expiring chunk
		for len(queue) > 0 && new(big.Int).Add(timeOf(queue[0]), big.NewInt(a.Period)).Cmp(timeOf(e)) <= 0 {
			expiring, queue = append(expiring, queue[0]), queue[1:]
		}
		queue = append(queue, e)
		return append(convertToExpired(timeOf(e).Int64(), expiring...), e)
	})}}
}

func generateSlidingExpression(t *rapid.T) windowUnderTest {
	test := generatePredicate(t)
	var queue chunk
	return windowUnderTest{test: test, model: model{add: emitSingleChunk(func(now int64, e Event) (result chunk) {
		queue = append(queue, e)
		for at := e; len(queue) > 0 && !test(queue, at); queue = queue[1:] {
			at = convertToExpired(now, queue[0])[0]
			result = append(result, at)
		}
		if len(queue) == 0 {
			return slices.Insert(result, len(result)-1, e)
		}
		return append(result, e)
	})}}
}

func generateDelay(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "period")}
	var queue chunk
	return windowUnderTest{args: a, model: model{
		add: func(_ int64, arriving chunk) []chunk {
			queue = append(queue, arriving...)
			return nil
		},
		tick: func(now int64, _ bool) chunk {
			return restampEvents(Current, now, removeDueEvents(&queue, a.Period, now)...)
		},
	}}
}

func generateSort(t *rapid.T) windowUnderTest {
	a := Args{N: lengths.Draw(t, "n")}
	for _, index := range rapid.SliceOfN(rapid.IntRange(keyIndex, amountIndex), 1, 2).Draw(t, "keys") {
		a.Order = append(a.Order, value.SortKey{Index: index, Descending: rapid.Bool().Draw(t, "descending")})
	}
	var kept chunk
	return windowUnderTest{args: a, model: model{add: emitSingleChunk(func(now int64, e Event) chunk {
		kept = append(kept, e)
		slices.SortStableFunc(kept, func(x, y Event) int { return a.Order.CompareRows(x.Row, y.Row) })
		if len(kept) <= a.N {
			return chunk{e}
		}
		last := kept[a.N]
		kept = kept[:a.N]
		return slices.Concat(chunk{e}, convertToExpired(now, last))
	})}}
}
