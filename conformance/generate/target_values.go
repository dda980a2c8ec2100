package generate

import (
	"math"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// listTargetValues returns the values at which the app's conditions on class change their result.
// class.constants must be sorted.
func (f *field) listTargetValues(class *equivalenceClass, isTypical bool) []value.Value {
	values := f.listValuesNear(append(listMidpoints(class.constants), class.constants...), isTypical)
	if f.isParsed() {
		return values
	}
	if class.usage.containsFlag(usedInSearch) && len(class.constants) > 1 && len(class.constants) <= maxAlternatives {
		values = append(values, concatenateStrings(class.constants))
	}
	for _, c := range class.constants {
		switch {
		case f.Type == value.String && c.Type().IsInteger() && class.usage.containsFlag(usedAsLength):
			for length := max(c.Int()-1, 0); length <= min(c.Int()+1, maxStringLength); length++ {
				if length > 0 || !isTypical {
					values = append(values, value.OfString(generateStringOfLength(int(length))))
				}
			}
		case isTypical:
		case f.Type == value.String && c.Type() == value.String:
			values = append(values, c, c, value.OfString(toggleCase(c.Str())), value.OfString(c.Str()+"x"))
		case f.Type.IsNumber() && c.Type().IsNumber():
			values = append(values, class.listOperandValues(c.AsFloat64())...)
		}
	}
	return values
}

// listMidpoints returns the midpoint of each two adjacent constants that are too close for their neighbours to fall between them.
func listMidpoints(constants []value.Value) (values []value.Value) {
	for i := 1; i < len(constants); i++ {
		if a, b := constants[i-1], constants[i]; a.Type().IsNumber() && b.Type().IsNumber() && b.AsFloat64()-a.AsFloat64() <= 1 {
			values = append(values, value.OfDouble((a.AsFloat64()+b.AsFloat64())/2))
		}
	}
	return values
}

// listOperandValues returns numbers from which the app can compute c: addends of a sum, and dividends with remainder c.
func (class *equivalenceClass) listOperandValues(c float64) (values []value.Value) {
	if class.usage.containsFlag(usedInSum) {
		third := math.Floor(c / 3)
		values = append(values, value.OfDouble(math.Floor(c/2)), value.OfDouble(math.Ceil(c/2)), value.OfDouble(third), value.OfDouble(c-third-third))
	}
	for _, divisor := range class.divisors[:min(len(class.divisors), maxAlternatives)] {
		values = append(values, value.OfDouble(c+float64(divisor)))
	}
	return values
}

// concatenateStrings returns a string that contains each string among constants.
func concatenateStrings(constants []value.Value) value.Value {
	var all strings.Builder
	for _, c := range constants {
		if c.Type() == value.String {
			all.WriteString(c.Str())
		}
	}
	return value.OfString(all.String())
}

func toggleCase(text string) string {
	if upper := strings.ToUpper(text); upper != text {
		return upper
	}
	return strings.ToLower(text)
}

// listValuesNear returns the constants that apply to the field, with their neighbours.
func (f *field) listValuesNear(constants []value.Value, isTypical bool) (values []value.Value) {
	for _, c := range constants {
		switch {
		case f.Type == value.Object || c.IsNull():
		case f.parser != nil:
			values = append(values, f.parser.listStringsNear(c, isTypical)...)
		case f.isParsed():
		case c.Type().IsNumber() && f.Type.IsNumber():
			values = append(values, listNeighbours(expr.ConvertValue(c, f.Type), isTypical)...)
		default:
			values = append(values, c)
		}
	}
	return values
}

// listNeighbours returns c and numbers of its type slightly above and below it.
func listNeighbours(c value.Value, isTypical bool) []value.Value {
	steps := []float64{0, 0, 1, -1, 0.01, -0.01}
	if isTypical {
		quarter := math.Ceil(math.Abs(c.AsFloat64()) / 4)
		steps = []float64{0, 1, -1, quarter + 1, float64(2*quarter) + 2, -quarter}
	}
	values := make([]value.Value, len(steps))
	for i, step := range steps {
		near := value.OfLong(c.Int() + int64(step))
		if c.Type().IsFloating() {
			near = c
			if step != 0 {
				near = value.OfDouble(roundToHundredths(c.Float() + step))
			}
		}
		values[i] = expr.ConvertValue(near, c.Type())
	}
	return values
}

// roundToHundredths keeps generated numbers readable.
func roundToHundredths(f float64) float64 {
	if math.Abs(f) > 1e12 {
		return f
	}
	return math.Round(f*100)/100 + 0
}
