package conformance

import (
	"slices"

	"github.com/windowsim/windowsim/sim/scenario"
)

// These limits bound the classification of mismatches. They never affect whether a scenario fails.
const (
	maxComparisonCount = 5_000_000 // comparisons with rows of other instants, in one scenario
	maxClassifiedCount = 200_000   // mismatches after which rows in a slot without expectations are only counted
	maxPendingCount    = 1000      // missing rows, and unexpected rows, of one stream that can still be reclassified as WrongTime
)

// mismatchCollector classifies mismatches and adds them to the verdict.
type mismatchCollector struct {
	*Verdict
	remainingComparisons int
	// unclassified is shared by the rows that are only counted.
	unclassified Mismatch
}

func newMismatchCollector(v *Verdict) mismatchCollector {
	return mismatchCollector{Verdict: v, remainingComparisons: maxComparisonCount, unclassified: Mismatch{Kind: Unexpected}}
}

func (c *mismatchCollector) addMismatch(m *Mismatch) *Mismatch {
	if len(c.Mismatches) < MaxMismatches {
		c.Mismatches = append(c.Mismatches, m)
	} else {
		c.MoreMismatches++
	}
	return m
}

// compareRows compares the expected and actual rows of one stream in the open slot.
func (c *mismatchCollector) compareRows(sc *streamComparison) {
	if slices.EqualFunc(sc.expected, sc.actual, sc.matchRow) {
		return
	}
	c.MoreMismatches += sc.omittedCount
	if len(sc.expected) == 0 && c.MoreMismatches-sc.omittedCount > maxClassifiedCount {
		c.MoreMismatches += int64(len(sc.actual))
		for range sc.actual {
			sc.actualMismatches = append(sc.actualMismatches, &c.unclassified)
		}
		return
	}
	sc.actualMismatches = make([]*Mismatch, len(sc.actual))
	c.classifyMismatches(sc, sc.pairRows(sc.expected, sc.actual))
}

// classifyMismatches assigns each unpaired row the first kind that applies:
// WrongTime with an earlier mismatch, WrongField, and Missing or Unexpected.
func (c *mismatchCollector) classifyMismatches(sc *streamComparison, p *pairing) {
	if !sc.anyOrder {
		if expectedIndex, actualIndex, ok := p.findFirstInversion(); ok {
			c.addMismatch(sc.newMismatch(WrongOrder, expectedIndex, actualIndex))
		}
	}
	expectedIndexes := slices.DeleteFunc(listUnpairedIndexes(p.actualByExpected), func(expectedIndex int) bool { return c.resolveEarlyRow(sc, expectedIndex) })
	actualIndexes := slices.DeleteFunc(listUnpairedIndexes(p.expectedByActual), func(actualIndex int) bool { return c.resolveLateRow(sc, actualIndex) })
	if !sc.isTableContent {
		p.pairSimilarRows(expectedIndexes, actualIndexes)
	}
	for _, expectedIndex := range expectedIndexes {
		if actualIndex := p.actualByExpected[expectedIndex]; actualIndex != Unpaired {
			m := c.addMismatch(sc.newMismatch(WrongField, expectedIndex, actualIndex))
			m.Fields = sc.listWrongFields(m, c.Scenario.App)
		} else {
			sc.pendingMissing = appendPendingMismatch(sc.pendingMissing, c.addMismatch(sc.newMismatch(Missing, expectedIndex, Unpaired)))
		}
	}
	for _, actualIndex := range actualIndexes {
		if p.expectedByActual[actualIndex] == Unpaired {
			sc.pendingUnexpected = appendPendingMismatch(sc.pendingUnexpected, c.addMismatch(sc.newMismatch(Unexpected, Unpaired, actualIndex)))
		}
	}
}

// appendPendingMismatch appends m. At maxPendingCount it retains the latest entries, and the first, which the verdict can report.
func appendPendingMismatch(pending []*Mismatch, m *Mismatch) []*Mismatch {
	if len(pending) == maxPendingCount {
		pending = slices.Delete(pending, MaxMismatches, maxPendingCount/2)
	}
	return append(pending, m)
}

// newMismatch creates a mismatch from two row indexes, either of which can be Unpaired.
func (sc *streamComparison) newMismatch(kind Kind, expectedIndex, actualIndex int) *Mismatch {
	m := &Mismatch{Kind: kind, Pos: sc.pos, Stream: sc.stream, Content: sc.isTableContent}
	if actualIndex == Unpaired {
		m.EmittedAt = sc.origins[expectedIndex].at
		sc.absentMismatches = append(sc.absentMismatches, m)
	} else {
		m.At = sc.emittedAt[actualIndex]
		sc.setActualRow(m, actualIndex)
	}
	if expectedIndex != Unpaired {
		sc.setExpectedRow(m, expectedIndex)
	}
	return m
}

func (sc *streamComparison) setExpectedRow(m *Mismatch, expectedIndex int) {
	m.Want, m.Pos, m.At = sc.expected[expectedIndex], sc.origins[expectedIndex].pos, sc.origins[expectedIndex].at
}

func (sc *streamComparison) setActualRow(m *Mismatch, actualIndex int) {
	m.Got, m.EmittedAt, sc.actualMismatches[actualIndex] = slices.Clone(sc.actual[actualIndex]), sc.emittedAt[actualIndex], m
}

func (c *mismatchCollector) resolveEarlyRow(sc *streamComparison, expectedIndex int) bool {
	m := c.resolvePendingMismatch(&sc.pendingUnexpected, func(m *Mismatch) bool { return sc.matchRow(sc.expected[expectedIndex], m.Got) })
	if m != nil {
		sc.setExpectedRow(m, expectedIndex)
		sc.absentMismatches = append(sc.absentMismatches, m)
	}
	return m != nil
}

func (c *mismatchCollector) resolveLateRow(sc *streamComparison, actualIndex int) bool {
	m := c.resolvePendingMismatch(&sc.pendingMissing, func(m *Mismatch) bool { return sc.matchRow(m.Want, sc.actual[actualIndex]) })
	if m != nil {
		sc.setActualRow(m, actualIndex)
	}
	return m != nil
}

// resolvePendingMismatch removes the latest pending mismatch that satisfies isMatch, and changes its kind to WrongTime.
func (c *mismatchCollector) resolvePendingMismatch(pending *[]*Mismatch, isMatch func(*Mismatch) bool) *Mismatch {
	for i, m := range slices.Backward(*pending) {
		if c.remainingComparisons--; c.remainingComparisons < 0 {
			break
		}
		if isMatch(m) {
			*pending, m.Kind = slices.Delete(*pending, i, i+1), WrongTime
			return m
		}
	}
	return nil
}

// addOutOfOrderSteps adds a mismatch for each step, with the instant at which its streams emitted.
// It returns the first.
func (c *mismatchCollector) addOutOfOrderSteps(steps []scenario.OutOfOrderStep, streams []*streamComparison) (first *Mismatch) {
	for _, step := range steps {
		m := c.addMismatch(&Mismatch{Kind: OutOfOrderStep, Pos: step.Step.Pos, At: step.Step.At, EmittedAt: step.Step.At})
		for _, sc := range streams {
			originIndex := slices.IndexFunc(sc.origins, func(o expectationOrigin) bool { return o.pos == m.Pos })
			if originIndex >= 0 && len(sc.actual) > 0 && m.Stream == nil {
				m.Stream, m.EmittedAt = sc.stream, sc.emittedAt[min(originIndex, len(sc.actual)-1)]
			}
		}
		if first == nil {
			first = m
		}
	}
	return first
}

// findFirstInversion finds where the order of the paired rows first differs. The pairing of
// equal rows is arbitrary, so the order is correct if it is a subsequence in either direction.
func (p *pairing) findFirstInversion() (expectedIndex, actualIndex int, found bool) {
	expectedIndexes, actualIndexes := listPairedIndexes(p.actualByExpected), listPairedIndexes(p.expectedByActual)
	isMatch := func(expectedIndex, actualIndex int) bool {
		return p.matchRow(p.expected[expectedIndex], p.actual[actualIndex])
	}
	isMatchSwapped := func(actualIndex, expectedIndex int) bool { return isMatch(expectedIndex, actualIndex) }
	if isSubsequence(expectedIndexes, len(p.actual), isMatch) || isSubsequence(actualIndexes, len(p.expected), isMatchSwapped) {
		return 0, 0, false
	}
	for isMatch(expectedIndexes[0], actualIndexes[0]) {
		expectedIndexes, actualIndexes = expectedIndexes[1:], actualIndexes[1:]
	}
	return expectedIndexes[0], actualIndexes[0], true
}

func isSubsequence(rows []int, otherCount int, isMatch func(row, other int) bool) bool {
	for other := 0; other < otherCount && len(rows) > 0; other++ {
		if isMatch(rows[0], other) {
			rows = rows[1:]
		}
	}
	return len(rows) == 0
}
