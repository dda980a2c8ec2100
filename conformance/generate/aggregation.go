package generate

import (
	"cmp"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// bucketRole is the clause of an aggregation, or of a join with one, that reads an attribute.
type bucketRole uint8

const (
	eventTimeRole bucketRole = iota
	rangeStartRole
	rangeEndRole
	periodRole
	granularityRole
)

// bucketUsage describes an attribute whose values must be valid for BY, WITHIN or PER.
type bucketUsage struct {
	role      bucketRole
	selection *plan.BucketSelection
}

// analyzeBucketSelection links the aggregation that q reads, if any, to its input, and records the roles of attributes.
func (set *constraintSet) analyzeBucketSelection(q *plan.Query, joinAnalyzer *expressionAnalyzer) {
	selection := q.GetBucketSelection()
	if selection == nil {
		return
	}
	stream := selection.Input.Stream
	analyzer := set.newAnalyzer(stream.Aggregation.Input)
	for i, item := range stream.Aggregation.Items {
		set.mergeClasses(set.getAttributeVariable(stream, i+1), analyzer.analyzeExpr(item).variable)
	}
	assignRole := func(analyzer *expressionAnalyzer, e *expr.Expr, role bucketRole) {
		if e == nil || e.Constant {
			return
		}
		class := set.getClass(analyzer.analyzeExpr(e).variable)
		if e.Type == value.Long {
			class.usage |= usedAsTime
		}
		if e.Column != nil {
			class.bucketUsage = cmp.Or(class.bucketUsage, &bucketUsage{role, selection})
		}
	}
	assignRole(analyzer, stream.Aggregation.Time, eventTimeRole)
	if len(selection.Within) == 1 {
		assignRole(joinAnalyzer, selection.Within[0], periodRole)
	} else {
		assignRole(joinAnalyzer, selection.Within[0], rangeStartRole)
		assignRole(joinAnalyzer, selection.Within[1], rangeEndRole)
	}
	assignRole(joinAnalyzer, selection.Per, granularityRole)
}

// addBucketSchedules adds the bucket boundaries of the aggregation that q reads, if any. No event waits for them.
func (a *timingAnalysis) addBucketSchedules(q *plan.Query) {
	selection := q.GetBucketSelection()
	if selection == nil {
		return
	}
	if within, isConstant := selection.GetConstantRange(); isConstant && selection.Input.Stream.Aggregation.Time == nil && window.IsInstant(within.From) {
		a.clockRangeStart = max(a.clockRangeStart, within.From)
	}
	for _, g := range selection.ListGranularities() {
		if g <= calendar.Day {
			a.addSchedule(timerSchedule{anchor: anchorOrigin, period: g.Next(0)})
		} else {
			a.addSchedule(timerSchedule{cron: g})
		}
	}
}

// getFirstEventInstant skips to the range that a join reads, unless the app would emit rows throughout the gap.
func (a *timingAnalysis) getFirstEventInstant(start int64) int64 {
	if a.clockRangeStart == 0 || a.tickMillis > 0 {
		return start
	}
	return max(start, a.clockRangeStart)
}

// generateBucketValue returns a valid value for an event that arrives at the given instant. A range contains that instant.
func (g *rowGenerator) generateBucketValue(f *field, at int64) value.Value {
	usage := f.bucketUsage
	granularities := usage.selection.ListGranularities()
	granularity, time := g.random.PickOne(granularities...), at
	switch usage.role {
	case granularityRole:
		return value.OfString(granularity.String())
	case periodRole:
		coarsest := granularities[len(granularities)-1]
		return value.OfString(calendar.FormatPeriod(min(coarsest+calendar.Granularity(g.random(2)), calendar.Year), at))
	case rangeStartRole:
		if time = granularity.Truncate(g.start); !g.isTypical {
			time = g.random.PickOne(time, granularity.Truncate(at), granularity.Truncate(granularity.Truncate(at)-1), g.start, at)
		}
	case rangeEndRole:
		if time = granularity.Next(at); !g.isTypical {
			time = g.random.PickOne(time, granularity.Next(time), calendar.Second.Next(at))
		}
	case eventTimeRole:
		time = g.generateEventTime(usage.selection, granularity, at)
	}
	if f.Type == value.String {
		return value.OfString(calendar.FormatPeriod(calendar.Second, min(max(time, window.MinInstant), window.MaxInstant)))
	}
	return value.OfLong(time)
}

// generateEventTime returns a value for BY: usually at, or its counterpart in a constant range, and sometimes a late or an early time.
func (g *rowGenerator) generateEventTime(selection *plan.BucketSelection, granularity calendar.Granularity, at int64) int64 {
	within, isConstant := selection.GetConstantRange()
	if isConstant = isConstant && window.IsInstant(within.From) && window.IsInstant(within.To); isConstant && !within.Contains(at) {
		at = within.From + (at-g.start)%(within.To-within.From)
	}
	if g.isTypical || !g.random.isOneIn(4) {
		return at
	}
	if isConstant && g.random.isOneIn(2) {
		return g.random.PickOne(within.From, within.From-1, within.To-1, within.To)
	}
	return g.random.PickOne(granularity.Truncate(at), granularity.Truncate(at)-1, granularity.Next(at)-1, granularity.Next(at), g.generateExternalTime(at))
}
