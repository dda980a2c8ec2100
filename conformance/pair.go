package conformance

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// Unpaired is the index for a row that is paired with no other.
const Unpaired = -1

// PairRows computes a maximum one-to-one matching of expected and actual rows under [MatchRow],
// in any order. For each expected row it returns the index of its actual row, or Unpaired.
// Every row must have the length of attrs.
func PairRows(expectedIndex []scenario.Row, actualIndex []value.Row, attrs value.Attributes, tolerance float64) []int {
	return matcher{attrs, tolerance}.pairRows(expectedIndex, actualIndex).actualByExpected
}

// pairing is a maximum bipartite matching. A greedy matching is insufficient:
// a partial or tolerant expectation can use the only row that matches another.
type pairing struct {
	matcher
	expected                           []scenario.Row
	actual                             []value.Row
	actualByExpected, expectedByActual []int

	index *rowIndex
	spans []span // the candidates of each expected row, computed lazily
}

func (m matcher) pairRows(expectedIndex []scenario.Row, actualIndex []value.Row) *pairing {
	p := &pairing{
		matcher: m, expected: expectedIndex, actual: actualIndex,
		actualByExpected: slices.Repeat([]int{Unpaired}, len(expectedIndex)), expectedByActual: slices.Repeat([]int{Unpaired}, len(actualIndex)),
	}
	for i := range min(len(expectedIndex), len(actualIndex)) {
		if m.matchRow(expectedIndex[i], actualIndex[i]) {
			p.addPair(i, i)
		}
	}
	if slices.Contains(p.actualByExpected, Unpaired) && slices.Contains(p.expectedByActual, Unpaired) {
		p.completePairing()
	}
	return p
}

func (p *pairing) addPair(expectedIndex, actualIndex int) {
	p.actualByExpected[expectedIndex], p.expectedByActual[actualIndex] = actualIndex, expectedIndex
}

// completePairing pairs rows greedily, and then searches for augmenting paths in rounds.
func (p *pairing) completePairing() {
	p.index, p.spans = newRowIndex(&p.matcher, p.actual), make([]span, len(p.expected))
	// Equal rows are paired first. With a large tolerance, an arbitrary match would often need reassignment.
	tolerance := p.tolerance
	p.tolerance = 0
	pending := slices.DeleteFunc(listUnpairedIndexes(p.actualByExpected), p.pairWithFreeRow)
	p.tolerance = tolerance
	clear(p.spans)
	// Among overlapping spans, pairing the one that ends first minimizes reassignments.
	slices.SortStableFunc(pending, func(a, b int) int {
		return cmp.Or(p.getCandidates(a).to-p.getCandidates(b).to, p.getCandidates(a).from-p.getCandidates(b).from)
	})
	pending = slices.DeleteFunc(pending, p.pairWithFreeRow)
	for round, previousCount := 1, 0; len(pending) != previousCount; round++ {
		previousCount, pending = len(pending), p.augmentPairing(pending, round)
	}
}

func (p *pairing) getCandidates(expectedIndex int) span {
	if p.spans[expectedIndex].list == nil {
		p.spans[expectedIndex] = p.index.findCandidates(p.expected[expectedIndex])
	}
	return p.spans[expectedIndex]
}

// pairWithFreeRow pairs an expected row with the first unpaired actual row that matches.
func (p *pairing) pairWithFreeRow(expectedIndex int) bool {
	s := p.getCandidates(expectedIndex)
	isPaired := func(actualIndex int) bool { return p.expectedByActual[actualIndex] != Unpaired }
	for actualIndex := range s.iterateRemainingRows(&s.list.pairedLinks, 0, isPaired) {
		if p.matchRow(p.expected[expectedIndex], p.actual[actualIndex]) {
			p.addPair(expectedIndex, actualIndex)
			return true
		}
	}
	return false
}

// augmentPairing searches for an augmenting path from each pending expected row, in one shared
// breadth-first search, so a round visits each row once. It returns the rows that remain unpaired.
func (p *pairing) augmentPairing(pending []int, round int) []int {
	type link struct{ row, root int }
	queue := make([]link, len(pending))
	for i, expectedIndex := range pending {
		queue[i] = link{expectedIndex, expectedIndex}
	}
	predecessors := slices.Repeat([]int{Unpaired}, len(p.actual))
	isVisited := func(actualIndex int) bool { return predecessors[actualIndex] != Unpaired }
	for ; len(queue) > 0; queue = queue[1:] {
		expectedIndex, root := queue[0].row, queue[0].root
		s := p.getCandidates(expectedIndex)
		for actualIndex := range s.iterateRemainingRows(&s.list.visitedLinks, round, isVisited) {
			if p.actualByExpected[root] != Unpaired {
				break
			}
			if !p.matchRow(p.expected[expectedIndex], p.actual[actualIndex]) {
				continue
			}
			predecessors[actualIndex] = expectedIndex
			pairedIndex := p.expectedByActual[actualIndex]
			if pairedIndex != Unpaired && !p.pairWithFreeRow(pairedIndex) {
				queue = append(queue, link{pairedIndex, root})
				continue
			}
			for actualIndex != Unpaired {
				predecessor := predecessors[actualIndex]
				releasedIndex := p.actualByExpected[predecessor]
				p.addPair(predecessor, actualIndex)
				actualIndex = releasedIndex
			}
		}
	}
	return slices.DeleteFunc(pending, func(expectedIndex int) bool { return p.actualByExpected[expectedIndex] != Unpaired })
}

func listPairedIndexes(partners []int) []int {
	return slices.DeleteFunc(listIndexes(len(partners)), func(i int) bool { return partners[i] == Unpaired })
}

func listUnpairedIndexes(partners []int) []int {
	return slices.DeleteFunc(listIndexes(len(partners)), func(i int) bool { return partners[i] != Unpaired })
}
