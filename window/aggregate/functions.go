package aggregate

import (
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

var functions = [...]Function{
	{"count", "count() or count(value)", getCountType, newCount, Properties{CountsRows: true}, nil},
	{"distinctCount", "distinctCount(value)", getDistinctCountType, newDistinct, Properties{CountsDistinct: true}, selectDistinctVariants},
	{"sum", "sum(number)", getSumType, newSum, Properties{IsSum: true}, selectSumVariants},
	{"avg", "avg(number)", getAverageType, newAverage, Properties{IsMean: true}, selectAverageVariants},
	{"stdDev", "stdDev(number)", getAverageType, newStandardDeviation, Properties{}, selectStandardDeviationVariants},
	{"min", "min(number)", getExtremumType, newMin, Properties{IsExtremum: true}, newExtremumChooser(newMinEncoding)},
	{"max", "max(number)", getExtremumType, newMax, Properties{IsExtremum: true}, newExtremumChooser(newMaxEncoding)},
	{"minForever", "minForever(number)", getExtremumType, newMinForever, Properties{IsExtremum: true, IgnoresExpiry: true}, newForeverChooser(newMinEncoding)},
	{"maxForever", "maxForever(number)", getExtremumType, newMaxForever, Properties{IsExtremum: true, IgnoresExpiry: true}, newForeverChooser(newMaxEncoding)},
	{"and", "and(bool)", getLogicalType, newAnd, Properties{IsLogical: true}, selectAndVariants},
	{"or", "or(bool)", getLogicalType, newOr, Properties{IsLogical: true}, selectNullCrash},
}

// Lookup returns the aggregate with this name, in any letter case, or nil.
func Lookup(name string) *Function {
	for i := range functions {
		if strings.EqualFold(name, functions[i].Name) {
			return &functions[i]
		}
	}
	return nil
}

// ListNames lists the aggregates.
func ListNames() []string {
	names := make([]string, len(functions))
	for i := range functions {
		names[i] = functions[i].Name
	}
	return names
}

func getCountType(value.Type) (value.Type, bool)      { return value.Long, true }
func getAverageType(t value.Type) (value.Type, bool)  { return value.Double, t.IsNumber() }
func getExtremumType(t value.Type) (value.Type, bool) { return t, t.IsNumber() }
func getLogicalType(t value.Type) (value.Type, bool)  { return value.Bool, t == value.Bool }

func getDistinctCountType(t value.Type) (value.Type, bool) {
	return value.Long, t != value.Null && t != value.Object
}

func getSumType(t value.Type) (value.Type, bool) {
	if t.IsInteger() {
		return value.Long, true
	}
	return value.Double, t.IsNumber()
}
