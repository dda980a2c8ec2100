package generate

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// field defines the values to generate for one attribute. All have its type and lie in its domain.
type field struct {
	value.Attribute
	class    variable
	domain   *scenario.Domain
	parser   *parserCall
	segments []segment
	usage    usage
	isTime   bool
	// bucketUsage is nil unless BY, WITHIN or PER reads the attribute.
	bucketUsage *bucketUsage

	targetValues    []value.Value // the constants that it is compared with, and their neighbours
	observedValues  []value.Value
	unrelatedValues []value.Value // the app's other constants
}

// maxUnrelatedConstants limits the constants that an attribute receives only because they occur somewhere in the app.
const maxUnrelatedConstants = 64

// fieldBuilder creates fields from a constraintSet.
type fieldBuilder struct {
	*constraintSet
	isTypical    bool
	appConstants []value.Value
	// cache lets fields share their values, because thousands may be in one class with thousands of constants.
	cache map[fieldKey]field
	// inProgress contains the classes of the strings whose segments are being built.
	inProgress map[variable]bool
}

type fieldKey struct {
	class     variable
	valueType value.Type
	domain    *scenario.Domain
	isTime    bool
}

func newFieldBuilder(constraints *constraintSet, isTypical bool) *fieldBuilder {
	constants := sortAndDeduplicate(constraints.allConstants)
	return &fieldBuilder{constraints, isTypical, constants[:min(len(constants), maxUnrelatedConstants)], map[fieldKey]field{}, map[variable]bool{}}
}

func (builder *fieldBuilder) buildField(a value.Attribute, v variable, domain *scenario.Domain) field {
	key := fieldKey{class: builder.findRoot(v), valueType: a.Type, domain: domain}
	key.isTime = a.Type == value.Long && (builder.getClass(v).usage.containsFlag(usedAsTime) || builder.isTypical && isTimestampName(a.Name))
	f, isCached := builder.cache[key]
	if !isCached {
		f = field{Attribute: a, class: key.class, domain: domain, isTime: key.isTime}
		builder.populateValues(&f)
		builder.cache[key] = f
	}
	f.Attribute = a
	return f
}

func (builder *fieldBuilder) populateValues(f *field) {
	class := builder.getClass(f.class)
	class.observedValues, class.constants = sortAndDeduplicate(class.observedValues), sortAndDeduplicate(class.constants)
	f.usage = class.usage
	if usage := class.bucketUsage; usage != nil && (f.Type == value.String || f.Type == value.Long && usage.role < periodRole) {
		f.bucketUsage = usage
	}
	if f.Type == value.String {
		f.parser, f.segments = class.parser, builder.buildSegments(f.class)
	}
	f.observedValues = slices.Clip(f.filterValues(class.observedValues))
	f.targetValues = f.filterValues(f.listTargetValues(class, builder.isTypical))
	if builder.isTypical {
		return
	}
	if !f.isParsed() && !f.isTime {
		f.unrelatedValues = f.filterValues(f.listValuesNear(builder.appConstants, false))
	}
	if class.usage.containsFlag(usedInNullTest) && f.domain == nil && f.Type != value.Object {
		f.targetValues = append(f.targetValues, value.Value{})
	}
}

func isTimestampName(name string) bool {
	lower := strings.ToLower(name)
	return lower == "ts" || lower == "at" || strings.HasSuffix(lower, "time") || strings.HasSuffix(lower, "timestamp") ||
		strings.HasSuffix(lower, "_at") || strings.HasSuffix(name, "At")
}

func sortAndDeduplicate(values []value.Value) []value.Value {
	slices.SortFunc(values, value.Compare)
	return slices.CompactFunc(values, value.Equal)
}

// filterValues returns the values that are valid for the field, converted to its type.
func (f *field) filterValues(values []value.Value) (kept []value.Value) {
	for _, v := range values {
		if v, ok := f.coerceValue(v); ok {
			kept = append(kept, v)
		}
	}
	return kept
}

// coerceValue converts v to the field's type. It returns false if that is impossible or v is outside the domain.
func (f *field) coerceValue(v value.Value) (value.Value, bool) {
	if v.Type().IsNumber() && f.Type.IsNumber() {
		v = expr.ConvertValue(v, f.Type)
	}
	switch d := f.domain; {
	case v.Type() != f.Type && f.Type != value.Object:
		return v, false
	case d == nil:
		return v, true
	case d.Values != nil:
		return v, slices.ContainsFunc(d.Values, func(allowed value.Value) bool { return value.Equal(allowed, v) })
	default:
		return v, value.Compare(d.Min, v) <= 0 && value.Compare(v, d.Max) <= 0
	}
}
