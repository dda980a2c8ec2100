package conformance

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"sort"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// maxLinearScanCount is the number of candidates for which a linear scan is faster than another index level.
const maxLinearScanCount = 8

// rowIndex finds the actual rows that an expected row can match. It is a tree that is
// built lazily, because each expected row can omit different attributes.
type rowIndex struct {
	*matcher
	actual []value.Row
	root   *rowGroup
	groups map[span]*rowGroup
	// attributeOrder lists the floating-point attributes last, because ranges within a tolerance can overlap.
	attributeOrder []int
}

// rowGroup contains the rows that are equal, or nearly equal, in some attributes.
type rowGroup struct {
	all      span
	sortedBy map[int]*rowList
}

// rowList is a sequence of row indexes.
type rowList struct {
	rows                      []int
	pairedLinks, visitedLinks skipLinks
}

// span is a half-open range of a rowList.
type span struct {
	list     *rowList
	from, to int
}

func newRowIndex(m *matcher, actual []value.Row) *rowIndex {
	x := &rowIndex{matcher: m, actual: actual, groups: map[span]*rowGroup{}, root: newRowGroup(span{&rowList{rows: listIndexes(len(actual))}, 0, len(actual)})}
	for _, floating := range []bool{false, true} {
		for i, attr := range m.attrs {
			if attr.Type.IsFloating() == floating {
				x.attributeOrder = append(x.attributeOrder, i)
			}
		}
	}
	return x
}

func newRowGroup(all span) *rowGroup { return &rowGroup{all: all, sortedBy: map[int]*rowList{}} }

// findCandidates returns a span that contains every row that matches expected, and few others.
func (x *rowIndex) findCandidates(expected scenario.Row) span {
	group, best := x.root, x.root.all
	for _, attr := range x.attributeOrder {
		if best.countRows() <= maxLinearScanCount {
			break
		}
		if expected.OmitsAttribute(attr) {
			continue
		}
		s := x.findMatchingSpan(x.getSortedList(group, attr), expected, attr)
		if s.countRows() < best.countRows() {
			best = s
		}
		if s.countRows() > maxLinearScanCount {
			group = x.getSubgroup(group, s, attr)
		}
	}
	return best
}

// getSubgroup returns a group that contains s. Spans of nearly equal values overlap,
// so their bounds are rounded outwards, and many spans share one group.
func (x *rowIndex) getSubgroup(group *rowGroup, s span, attr int) *rowGroup {
	if rows := s.getRows(); x.compareRows(attr, rows[0], rows[len(rows)-1]) != 0 {
		step := 1 << (bits.Len(uint(s.countRows())) - 1)
		s.from, s.to = s.from/step*step, min(len(s.list.rows), (s.to+step-1)/step*step)
	}
	if s.countRows() == group.all.countRows() {
		return group
	}
	if x.groups[s] == nil {
		x.groups[s] = newRowGroup(s)
	}
	return x.groups[s]
}

func (x *rowIndex) compareRows(attr, a, b int) int {
	return x.compareValues(attr, x.actual[a][attr], x.actual[b][attr])
}

func (x *rowIndex) getSortedList(g *rowGroup, attr int) *rowList {
	if g.sortedBy[attr] == nil {
		rows := slices.Clone(g.all.getRows())
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(x.compareRows(attr, a, b), a-b) })
		g.sortedBy[attr] = &rowList{rows: rows}
	}
	return g.sortedBy[attr]
}

// findMatchingSpan returns the range of list, which is sorted by attr, in which that attribute matches expected.
func (x *rowIndex) findMatchingSpan(list *rowList, expected scenario.Row, attr int) span {
	compareAt := func(i int) int { return x.compareField(expected, attr, x.actual[list.rows[i]][attr]) }
	from := sort.Search(len(list.rows), func(i int) bool { return compareAt(i) >= 0 })
	length := sort.Search(len(list.rows)-from, func(i int) bool { return compareAt(from+i) > 0 })
	return span{list, from, from + length}
}

func (s span) countRows() int { return s.to - s.from }
func (s span) getRows() []int { return s.list.rows[s.from:s.to] }

// skipLinks jump over the excluded rows of a list, with path compression, so that a round visits each once.
type skipLinks struct {
	round int
	next  []int
}

// iterateRemainingRows yields the span's rows that are not excluded. An excluded row must remain so for the round.
func (s span) iterateRemainingRows(links *skipLinks, round int, isExcluded func(row int) bool) iter.Seq[int] {
	return func(yield func(int) bool) {
		if links.next == nil || links.round != round {
			*links = skipLinks{round, listIndexes(len(s.list.rows) + 1)}
		}
		for i, next := s.from, links.next; i < s.to; {
			switch {
			case next[i] != i:
				next[i] = next[next[i]]
				i = next[i]
			case isExcluded(s.list.rows[i]):
				next[i] = i + 1
			case !yield(s.list.rows[i]):
				return
			default:
				i++
			}
		}
	}
}

func listIndexes(n int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}
