package source

import "strings"

// maxComparedNameLength bounds the quadratic cost of comparing two names.
const maxComparedNameLength = 100

// FindNearestName returns the entry of knownNames with the smallest case-insensitive edit distance to name.
// It ignores entries that differ in more than half of name's characters.
func FindNearestName(name string, knownNames []string) (nearestName string, ok bool) {
	if len(name) > maxComparedNameLength {
		return "", false
	}
	runes := []rune(strings.ToLower(name))
	minDistance := min((len(runes)+1)/2+1, len(runes))
	for _, candidate := range knownNames {
		if len(candidate) > maxComparedNameLength {
			continue
		}
		if d := EditDistance(runes, []rune(strings.ToLower(candidate))); d < minDistance {
			nearestName, minDistance, ok = candidate, d, true
		}
	}
	return nearestName, ok
}

// EditDistance returns the number of insertions, deletions, substitutions and adjacent transpositions that transform a into b.
func EditDistance(a, b []rune) int {
	secondPreviousRow, previousRow, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		secondPreviousRow, previousRow, row = previousRow, row, secondPreviousRow
		row[0] = i + 1
		for j := range b {
			substitutionCost := previousRow[j]
			if a[i] != b[j] {
				substitutionCost++
			}
			row[j+1] = min(substitutionCost, previousRow[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], secondPreviousRow[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
