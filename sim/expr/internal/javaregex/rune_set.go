package javaregex

import (
	"cmp"
	"slices"
	"unicode"

	"github.com/windowsim/windowsim/sim/expr/internal/javatext"
)

// runeSet is a sorted list of disjoint, non-adjacent ranges.
type runeSet []runeRange

type runeRange struct{ low, high rune }

// parseRanges returns the set whose inclusive bounds are the pairs of runes in bounds.
func parseRanges(bounds string) (set runeSet) {
	for pair := range slices.Chunk([]rune(bounds), 2) {
		set = append(set, runeRange{pair[0], pair[1]})
	}
	return uniteSets(set)
}

func convertTables(tables ...*unicode.RangeTable) (set runeSet) {
	addRange := func(low, high, stride rune) {
		if stride == 1 {
			set = append(set, runeRange{low, high})
			return
		}
		for r := low; r <= high; r += stride {
			set = append(set, runeRange{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			addRange(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			addRange(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return uniteSets(set)
}

// uniteSets also accepts unsorted and overlapping ranges.
func uniteSets(sets ...runeSet) (union runeSet) {
	ranges := slices.Concat(sets...)
	slices.SortFunc(ranges, func(a, b runeRange) int { return cmp.Compare(a.low, b.low) })
	for _, r := range ranges {
		if last := len(union) - 1; last >= 0 && r.low <= union[last].high+1 {
			union[last].high = max(union[last].high, r.high)
		} else {
			union = append(union, r)
		}
	}
	return union
}

func negateSet(set runeSet) (complement runeSet) {
	low := rune(0)
	for _, r := range set {
		if low < r.low {
			complement = append(complement, runeRange{low, r.low - 1})
		}
		low = r.high + 1
	}
	if low <= unicode.MaxRune {
		complement = append(complement, runeRange{low, unicode.MaxRune})
	}
	return complement
}

func intersectSets(a, b runeSet) runeSet { return negateSet(uniteSets(negateSet(a), negateSet(b))) }

func (s runeSet) containsRune(r rune) bool {
	index, _ := slices.BinarySearchFunc(s, r, func(candidate runeRange, r rune) int { return cmp.Compare(candidate.high, r) })
	return index < len(s) && s[index].low <= r
}

// foldRune folds only ASCII letters, unless the u flag is set.
func (f flagSet) foldRune(r rune) rune {
	if f&ignoresCase == 0 || f&unicodeCase == 0 && r > unicode.MaxASCII {
		return r
	}
	return javatext.FoldRune(r)
}

// newFoldedSet returns the runes that the range from low to high matches under the flags.
func (f flagSet) newFoldedSet(low, high rune) runeSet {
	set := runeSet{{low, high}}
	if f&ignoresCase == 0 {
		return set
	}
	if low == high {
		if low = f.foldRune(low); low == high && unicode.ToUpper(low) == low {
			return set
		}
		high = low
	}
	for _, cased := range unicode.CaseRanges {
		if f&unicodeCase == 0 && cased.Lo > unicode.MaxASCII {
			break
		}
		for r := rune(cased.Lo); r <= rune(cased.Hi); r++ {
			if upper, folded := unicode.ToUpper(r), javatext.FoldRune(r); low <= upper && upper <= high || low <= folded && folded <= high {
				set = append(set, runeRange{r, r})
			}
		}
	}
	return uniteSets(set)
}
