package update

import (
	"slices"
	"sort"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/window/value"
)

// maxLCSPairCount is the maximum number of row pairs for the optimal alignment, whose cost is quadratic.
const maxLCSPairCount = 1 << 14

// rowMatch contains the indexes of an expected row and the emitted row that it matches.
type rowMatch struct{ expected, actual int }

// alignRows returns a maximal sequence of matches that preserves the order of both sides, like a line diff.
func (s *streamComparison) alignRows(expected []expectedRow, actual []value.Row) []rowMatch {
	var head, tail []rowMatch
	from, to := rowMatch{}, rowMatch{len(expected), len(actual)}
	for from.expected < to.expected && from.actual < to.actual && s.matchesRow(expected[from.expected], actual[from.actual]) {
		head, from = append(head, from), rowMatch{from.expected + 1, from.actual + 1}
	}
	for from.expected < to.expected && from.actual < to.actual && s.matchesRow(expected[to.expected-1], actual[to.actual-1]) {
		to = rowMatch{to.expected - 1, to.actual - 1}
		tail = append(tail, to)
	}
	slices.Reverse(tail)
	expected, actual = expected[from.expected:to.expected], actual[from.actual:to.actual]
	alignMiddle := s.alignByLCS
	if int64(len(expected))*int64(len(actual)) > maxLCSPairCount {
		alignMiddle = s.alignByPairs
	}
	for _, match := range alignMiddle(expected, actual) {
		head = append(head, rowMatch{from.expected + match.expected, from.actual + match.actual})
	}
	return append(head, tail...)
}

// alignByLCS finds a longest common subsequence by dynamic programming.
func (s *streamComparison) alignByLCS(expected []expectedRow, actual []value.Row) (matches []rowMatch) {
	width := len(actual) + 1
	longest := make([]int, (len(expected)+1)*width) // the subsequence length for each pair of suffixes
	for i, candidate := range slices.Backward(expected) {
		for j, row := range slices.Backward(actual) {
			cell := i*width + j
			longest[cell] = max(longest[cell+1], longest[cell+width])
			if s.matchesRow(candidate, row) {
				longest[cell] = longest[cell+width+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(expected) && j < len(actual); {
		switch cell := i*width + j; {
		case s.matchesRow(expected[i], actual[j]):
			matches = append(matches, rowMatch{i, j})
			i, j = i+1, j+1
		case longest[cell+width] >= longest[cell+1]:
			i++
		default:
			j++
		}
	}
	return matches
}

// alignByPairs pairs the rows in any order, and returns the longest increasing subsequence of the pairs.
// It is suboptimal only if rows have several possible matches.
func (s *streamComparison) alignByPairs(expected []expectedRow, actual []value.Row) []rowMatch {
	partners := s.pairRows(expected, actual)
	var ends []int // for each length, the last expected index of the subsequence with the smallest last partner
	previous := make([]int, len(expected))
	for i, j := range partners {
		if j == conformance.Unpaired {
			continue
		}
		length := sort.Search(len(ends), func(k int) bool { return partners[ends[k]] > j })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	matches := make([]rowMatch, len(ends))
	for k := len(ends) - 1; k >= 0; k-- {
		if matches[k] = (rowMatch{ends[k], partners[ends[k]]}); k > 0 {
			ends[k-1] = previous[ends[k]]
		}
	}
	return matches
}
