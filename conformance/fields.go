package conformance

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

// maxSimilarCandidateCount is the number of actual rows that one expected row is compared with to find a wrong field.
const maxSimilarCandidateCount = 32

// pairSimilarRows pairs the rows that differ in one field, and then those that have any equal field.
func (p *pairing) pairSimilarRows(expectedIndexes, actualIndexes []int) {
	for _, maxWrongCount := range []int{1, len(p.attrs)} {
		free := slices.DeleteFunc(slices.Clone(actualIndexes), func(actual int) bool { return p.expectedByActual[actual] != Unpaired })
		for _, expected := range expectedIndexes {
			if p.actualByExpected[expected] != Unpaired {
				continue
			}
			if i := p.findMostSimilarRow(expected, free[:min(len(free), maxSimilarCandidateCount)], maxWrongCount); i != Unpaired {
				p.addPair(expected, free[i])
				copy(free[1:], free[:i])
				free = free[1:]
			}
		}
	}
}

// findMostSimilarRow returns the position in actualIndexes of the first row with the fewest wrong
// fields, or Unpaired if every row has more than maxWrongCount.
func (p *pairing) findMostSimilarRow(expected int, actualIndexes []int, maxWrongCount int) int {
	best, row := Unpaired, p.expected[expected]
	for i := 0; i < len(actualIndexes) && maxWrongCount > 0; i++ {
		equalCount, wrongCount := 0, 0
		for attr, v := range p.actual[actualIndexes[i]] {
			if row.OmitsAttribute(attr) {
				continue
			}
			if p.compareField(row, attr, v) == 0 {
				equalCount++
			} else if wrongCount++; wrongCount > maxWrongCount {
				break
			}
		}
		if wrongCount <= maxWrongCount && (equalCount > 0 || wrongCount == 1) {
			best, maxWrongCount = i, wrongCount-1
		}
	}
	return best
}

func (m matcher) listWrongFields(mismatch *Mismatch, app *plan.App) []Field {
	var fields []Field
	for attr, actual := range mismatch.Got {
		if !mismatch.Want.OmitsAttribute(attr) && m.compareField(mismatch.Want, attr, actual) != 0 {
			field := Field{Index: attr}
			if expected := mismatch.Want.Values[attr]; m.attrs[attr].Type.IsFloating() && isFloat32RoundingError(expected, actual, app) {
				field.Tolerance = computeMinTolerance(expected.Float(), actual.Float())
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// isFloat32RoundingError reports whether two numbers round to the same 32-bit float or,
// if the app has float attributes, differ by at most a few such roundings.
func isFloat32RoundingError(expected, actual value.Value, app *plan.App) bool {
	a, b := expected.Float(), actual.Float()
	isClose := math.Abs(a-b) <= 0x1p-21*math.Abs(a)
	if expected.IsNull() || actual.IsNull() || !isClose || math.IsInf(float64(float32(a)), 0) {
		return false
	}
	return float32(a) == float32(b) || slices.ContainsFunc(app.Streams, hasFloatAttribute)
}

func hasFloatAttribute(s *plan.Stream) bool {
	return s.IsReachable && slices.ContainsFunc(s.Attributes, func(a value.Attribute) bool { return a.Type == value.Float })
}

// computeMinTolerance returns the smallest power of ten within which two close numbers are equal.
func computeMinTolerance(a, b float64) float64 {
	power := -16
	for !value.IsWithinTolerance(a, b, math.Pow10(power)) {
		power++
	}
	return math.Pow10(power)
}
