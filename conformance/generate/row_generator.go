package generate

import (
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// rowGenerator generates the rows of one timeline.
type rowGenerator struct {
	random        RandomSource
	start         int64
	isTypical     bool
	passesFilters bool
	distributions []valueDistribution // indexed by the root variable of a class
	env           *expr.Env
}

// valueDistribution determines how the values of one equivalence class are generated throughout a timeline.
type valueDistribution struct {
	usedValues []value.Value
	// reuseWeight/4 is the probability of reusing a value, so that keys repeat and joins match.
	reuseWeight int
	// isHighCardinality makes most strings distinct, for an app that counts its keys.
	isHighCardinality bool
}

func (g *rowGenerator) recordValue(f *field, v value.Value) {
	distribution := &g.distributions[f.class]
	if distribution.usedValues == nil {
		distribution.reuseWeight = 2
		if !g.isTypical || f.usage.containsFlag(usedAsDistinctKey) {
			distribution.reuseWeight = g.random.PickOne(0, 2, 1, 3, 4)
			distribution.isHighCardinality = distribution.reuseWeight == 0 && g.random.isOneIn(2)
		}
	}
	distribution.usedValues = append(distribution.usedValues, v)
}

// maxFilterAttempts limits the search for a row that passes a filter.
const maxFilterAttempts = 32

func (g *rowGenerator) generateRow(in *inputModel, at int64) value.Row {
	row := g.generateFields(in, at)
	if g.passesFilters && len(in.filters) > 0 {
		g.satisfyConditions(g.random.PickOne(in.filters...), in, row, at)
	}
	g.recordRow(in, row)
	return row
}

func (g *rowGenerator) generateFields(in *inputModel, at int64) value.Row {
	row := make(value.Row, len(in.fields))
	for i := range row {
		row[i] = g.generateValue(&in.fields[i], at)
	}
	return row
}

func (g *rowGenerator) recordRow(in *inputModel, row value.Row) {
	for i, v := range row {
		if f := &in.fields[i]; !f.isTime && !v.IsNull() {
			g.recordValue(f, v)
		}
	}
}

// satisfyConditions regenerates the attributes of the first condition that row fails, until it fails none.
func (g *rowGenerator) satisfyConditions(conditions []*expr.Expr, in *inputModel, row value.Row, at int64) {
	if g.env == nil {
		g.env = new(expr.Env)
	}
	for range maxFilterAttempts {
		*g.env = expr.Env{Input: row, Now: at, Time: at}
		failed := slices.IndexFunc(conditions, func(e *expr.Expr) bool { return !e.IsTrue(g.env) })
		if failed < 0 {
			return
		}
		conditions[failed].VisitNodes(func(e *expr.Expr) {
			if e.Column != nil {
				row[e.Column.Index] = g.generateNewValue(&in.fields[e.Column.Index], at)
			}
		})
	}
}

func (g *rowGenerator) generateValue(f *field, at int64) value.Value {
	isMeasurement := g.isTypical && f.Type.IsFloating() && !f.usage.containsFlag(usedAsWindowKey) // typical measurements do not repeat
	switch distribution := &g.distributions[f.class]; {
	case distribution.usedValues == nil || f.isTime || f.bucketUsage != nil || isMeasurement:
	case f.usage.containsFlag(usedAsWindowKey) && distribution.reuseWeight == 0 && g.isTypical && len(distribution.usedValues)%3 == 2:
		if v, ok := f.coerceValue(distribution.usedValues[len(distribution.usedValues)-1]); ok { // a duplicate among keys that fill the window
			return v
		}
	case distribution.isHighCardinality && f.Type == value.String && !f.isParsed() && f.domain == nil:
		return value.OfString(distribution.usedValues[0].Text() + strconv.Itoa(len(distribution.usedValues))) // prefixed with the first value, to pass the same filters
	case g.random(4) < distribution.reuseWeight:
		if v, ok := f.coerceValue(g.random.PickOne(distribution.usedValues...)); ok {
			return v
		}
	}
	return g.generateNewValue(f, at)
}

func (g *rowGenerator) generateNewValue(f *field, at int64) value.Value {
	if f.domain != nil && f.domain.Values != nil {
		return g.random.PickOne(f.domain.Values...)
	}
	if f.bucketUsage != nil {
		if v, ok := f.coerceValue(g.generateBucketValue(f, at)); ok {
			return v
		}
	}
	if f.isTime && (g.isTypical || !g.random.isOneIn(16)) {
		if v, ok := f.coerceValue(value.OfLong(g.generateExternalTime(at))); ok {
			return v
		}
	}
	var candidates []value.Value
	switch choice := g.random(8); {
	case choice < 3 || g.isTypical && choice < 7:
		candidates = f.targetValues
	case choice < 5:
		candidates = f.observedValues
	case choice < 6:
		candidates = f.unrelatedValues
	}
	if len(candidates) == 0 && f.Type == value.Object {
		candidates = f.observedValues
	}
	switch {
	case len(candidates) > 0:
		return g.random.PickOne(candidates...)
	case f.domain != nil:
		return g.generateInRange(f.domain, f.Type)
	}
	return g.generateDefault(f, at)
}

// generateExternalTime returns at, which already targets the boundaries, or occasionally an earlier time for a late event.
func (g *rowGenerator) generateExternalTime(at int64) int64 {
	if g.isTypical || !g.random.isOneIn(8) {
		return at
	}
	return max(at-g.random.PickOne(1, (at-g.start)/2, at-g.start), g.start)
}

// generateInRange returns a number in the domain's range, with a bias towards its bounds.
func (g *rowGenerator) generateInRange(d *scenario.Domain, t value.Type) value.Value {
	const steps = 1 << 20
	switch g.random(8) {
	case 0:
		return d.Min
	case 1:
		return d.Max
	}
	step := g.random(1<<10)<<10 | g.random(1<<10)
	if t.IsInteger() {
		span := uint64(d.Max.Int() - d.Min.Int())
		offset := span / steps * uint64(step)
		if span < steps {
			offset = uint64(step) % (span + 1)
		}
		return expr.ConvertValue(value.OfLong(d.Min.Int()+int64(offset)), t)
	}
	fraction := float64(step) / steps
	exact := float64(d.Min.Float()*(1-fraction)) + float64(d.Max.Float()*fraction)
	for _, f := range []float64{roundToHundredths(exact), exact} {
		if v := expr.ConvertValue(value.OfDouble(f), t); value.Compare(d.Min, v) <= 0 && value.Compare(v, d.Max) <= 0 {
			return v
		}
	}
	return d.Min
}

// generateDefault returns a common value of the field's type.
func (g *rowGenerator) generateDefault(f *field, at int64) value.Value {
	switch {
	case f.parser != nil && f.parser.parsesDate():
		if (!g.isTypical || f.usage.containsFlag(usedForDateField)) && g.random.isOneIn(2) { // any hour of any month from 1970 to 2049
			at = int64(g.random.PickOne(56, g.random(80)))*365*dayMillis + int64(g.random(12)*31+g.random(31))*dayMillis + int64(g.random(24))*hourMillis
		}
		return value.OfString(f.parser.formatSample(at))
	case f.parser != nil:
		return value.OfString(strconv.Itoa(g.random(100)))
	case f.segments != nil && (g.isTypical || f.isParsed() || !g.random.isOneIn(4)):
		return value.OfString(g.composeString(f.segments, at))
	case f.Type == value.String && g.isTypical:
		return value.OfString(f.Name + "-" + g.random.PickOne("1", "2", "3"))
	case f.Type == value.String:
		return value.OfString(g.random.PickOne("a", "b", "c", "d"))
	case f.Type == value.Bool:
		return value.OfBool(g.random(2) == 0)
	case f.Type.IsNumber():
		return expr.ConvertValue(value.OfDouble(g.generateNumber()), f.Type)
	}
	return value.Value{}
}

// generateNumber returns a multiple of 0.25, which is exact as a float and as a double.
func (g *rowGenerator) generateNumber() float64 {
	if g.isTypical {
		return float64(2+g.random(80)) / 2
	}
	quarters := g.random(g.random.PickOne(40, 400, 4000))
	if g.random.isOneIn(4) {
		quarters = -quarters
	}
	return float64(quarters) / 4
}
