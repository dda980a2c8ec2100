package window

import (
	"math/big"
	"slices"

	"github.com/windowsim/windowsim/window/value"
	"pgregory.net/rapid"
)

// modelBatches holds the open batch and the one before.
type modelBatches struct {
	isStreaming  bool
	before, open chunk
}

func (b *modelBatches) appendEvents(events ...Event) chunk {
	b.open = append(b.open, events...)
	if b.isStreaming {
		return events
	}
	return nil
}

func (b *modelBatches) closeBatch(timestamp int64) chunk {
	before, closing := b.before, b.open
	b.before, b.open = closing, nil
	switch {
	case b.isStreaming && len(closing) == 0:
		return nil
	case b.isStreaming:
		return slices.Concat(convertToExpired(timestamp, closing...), reset)
	case len(closing) == 0:
		return convertToExpired(timestamp, before...)
	default:
		return slices.Concat(convertToExpired(timestamp, before...), reset, closing)
	}
}

// computeExactBoundary returns the first origin + k*period after t, using big integers.
func computeExactBoundary(t, origin, period int64) *big.Int {
	k := new(big.Int).Sub(big.NewInt(t), big.NewInt(origin))
	k.Div(k, big.NewInt(period)).Add(k, big.NewInt(1))
	return k.Mul(k, big.NewInt(period)).Add(k, big.NewInt(origin))
}

func isBoundary(t, origin, period int64) bool {
	return computeExactBoundary(t-1, origin, period).Cmp(big.NewInt(t)) == 0
}

func generateTumblingTime(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "period"), Current: rapid.Bool().Draw(t, "current")}
	if a.HasStart = rapid.Bool().Draw(t, "has start"); a.HasStart {
		a.Start = starts.Draw(t, "start")
	}
	b := modelBatches{isStreaming: a.Current}
	origin, hasOrigin := a.Start, a.HasStart
	return windowUnderTest{args: a, model: model{
		add: func(now int64, arriving chunk) []chunk {
			if !hasOrigin {
				origin, hasOrigin = now, true
			}
			return []chunk{b.appendEvents(arriving...)}
		},
		tick: func(now int64, again bool) chunk {
			if again || !isBoundary(now, origin, a.Period) {
				return nil
			}
			return b.closeBatch(now)
		},
	}}
}

func generateTumblingLength(t *rapid.T) windowUnderTest {
	a := Args{N: lengths.Draw(t, "n"), Current: rapid.Bool().Draw(t, "current")}
	b := modelBatches{isStreaming: a.Current}
	return windowUnderTest{args: a, model: model{add: emitChunkPerEvent(func(now int64, e Event) chunk {
		switch {
		case a.N == 0:
			return slices.Concat(chunk{e}, convertToExpired(now, e), reset)
		case a.Current && len(b.open) == a.N:
			return slices.Concat(b.closeBatch(now), b.appendEvents(e))
		case !a.Current && len(b.open)+1 == a.N:
			return slices.Concat(b.appendEvents(e), b.closeBatch(now))
		default:
			return b.appendEvents(e)
		}
	})}}
}

func generateTumbling(t *rapid.T) windowUnderTest {
	a := Args{N: lengths.Draw(t, "n")}
	var b modelBatches
	return windowUnderTest{args: a, model: model{add: func(now int64, arriving chunk) (chunks []chunk) {
		size := len(arriving)
		if a.N > 0 {
			size = a.N
		}
		for piece := range slices.Chunk(arriving, size) {
			b.appendEvents(piece...)
			chunks = append(chunks, b.closeBatch(now))
		}
		return chunks
	}}}
}

func generateTumblingExternalTime(t *rapid.T) windowUnderTest {
	a := Args{
		Time:    timeIndex,
		Period:  spans.Draw(t, "period"),
		Timeout: rapid.SampledFrom([]int64{0, 0, 1, 3, 10}).Draw(t, "timeout"),
		Replace: rapid.Bool().Draw(t, "replace"),
	}
	switch rapid.SampledFrom([]string{"none", "constant", "attribute"}).Draw(t, "kind of start") {
	case "constant":
		a.Start, a.HasStart = starts.Draw(t, "start"), true
	case "attribute":
		a.StartAttribute, a.HasStartAttribute = startIndex, true
	}
	m := &externalModel{Args: a}
	return windowUnderTest{args: a, model: model{add: emitChunkPerEvent(m.processEvent), tick: m.fireTimers}}
}

type externalModel struct {
	Args
	times            []int64
	origin, openedAt int64
	end              *big.Int
	released, open   chunk
	joinedSince      bool
}

func (m *externalModel) processEvent(now int64, e Event) (closing chunk) {
	if e.Row[timeIndex].IsNull() {
		return nil
	}
	t := e.Row[timeIndex].Int()
	if m.times = append(m.times, t); len(m.times) == 1 {
		m.origin = t
		if m.HasStart {
			m.origin = m.Start
		} else if m.HasStartAttribute && !e.Row[startIndex].IsNull() {
			m.origin = e.Row[startIndex].Int()
		}
	}
	if m.end == nil || big.NewInt(t).Cmp(m.end) >= 0 {
		closing = m.emitBatch()
		m.open, m.openedAt, m.end = nil, now, computeExactBoundary(t, m.origin, m.Period)
	}
	if m.Replace {
		e.Row = slices.Clone(e.Row)
		e.Row[timeIndex] = value.OfLong(Never)
		if m.end.IsInt64() {
			e.Row[timeIndex] = value.OfLong(m.end.Int64())
		}
	}
	m.open, m.joinedSince = append(m.open, e), true
	return closing
}

func (m *externalModel) fireTimers(now int64, again bool) chunk {
	if again || m.Timeout == 0 || (now-m.openedAt)%m.Timeout != 0 {
		return nil
	}
	return m.emitBatch()
}

func (m *externalModel) emitBatch() chunk {
	if !m.joinedSince {
		return nil
	}
	result := slices.Concat(convertToExpired(slices.Max(m.times), m.released...), reset, m.open)
	m.released, m.joinedSince = slices.Clone(m.open), false
	return result
}

func generateTumblingExpression(t *rapid.T) windowUnderTest {
	a := Args{IncludeTrigger: rapid.Bool().Draw(t, "include trigger"), Current: rapid.Bool().Draw(t, "current")}
	test := generatePredicate(t)
	b := modelBatches{isStreaming: a.Current}
	closeNow := func(now int64) chunk {
		b.open = restampEvents(Current, now, b.open...)
		return b.closeBatch(now)
	}
	return windowUnderTest{args: a, test: test, model: model{add: emitChunkPerEvent(func(now int64, e Event) chunk {
		if test(slices.Concat(b.open, chunk{e}), e) {
			return b.appendEvents(e)
		}
		if a.IncludeTrigger || len(b.open) == 0 {
			return slices.Concat(b.appendEvents(e), closeNow(now))
		}
		return slices.Concat(closeNow(now), b.appendEvents(e))
	})}}
}

// listSchedule is a Schedule in milliseconds, in ascending order.
type listSchedule []int64

func (s listSchedule) Next(t int64) int64 {
	if i, _ := slices.BinarySearch(s, t+1); i < len(s) {
		return s[i]
	}
	return Never
}

func generateCron(t *rapid.T) windowUnderTest {
	matches := slices.Sorted(slices.Values(rapid.SliceOfN(rapid.Int64Range(firstInstant, 120), 0, 40).Draw(t, "matches")))
	var b modelBatches
	return windowUnderTest{args: Args{Cron: listSchedule(matches)}, model: model{
		add: func(_ int64, arriving chunk) []chunk { return []chunk{b.appendEvents(arriving...)} },
		tick: func(now int64, again bool) chunk {
			if again || !slices.Contains(matches, now) || len(b.open) == 0 {
				return nil
			}
			return b.closeBatch(now)
		},
	}}
}
