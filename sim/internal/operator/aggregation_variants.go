package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// aggregationVariants is the part of the variants that an aggregation's joins share.
type aggregationVariants struct {
	// means is indexed like Items.
	means []deviation.Set
	// tracksArrivals is true if events stay in the open tables until their arrival period has ended.
	tracksArrivals bool
	// separatesArrivals is true if the rows of different arrival periods are not merged even then.
	separatesArrivals bool
}

func (o *aggregationOperator) selectMeanVariants() {
	r := o.stream.runtime
	o.variants.means = make([]deviation.Set, len(o.Items))
	for i, item := range o.Items {
		if plan.HasIntegerMean(item) {
			o.variants.means[i] = r.selectVariants(item.Syntax.GetStart(), deviation.IntegerAverage, deviation.NullDivisor)
		} else if item.IsAggregate() && item.Aggregate.Function.IsMean {
			o.variants.means[i] = r.selectVariants(item.Syntax.GetStart(), deviation.NullDivisor)
		}
	}
}

// computeSiddhiMean is the variant of integer-average and of null-divisor.
func computeSiddhiMean(mean aggregate.Accumulator, eventCount int64, variants deviation.Set) value.Value {
	sum, valueCount := aggregate.GetMeanTerms(mean)
	divisor := valueCount
	if variants.Contains(deviation.NullDivisor) {
		divisor = eventCount
	}
	switch {
	case valueCount > 0 && variants.Contains(deviation.IntegerAverage):
		return value.OfDouble(float64(sum.Int() / divisor))
	case valueCount > 0 && divisor != valueCount:
		return value.OfDouble(sum.AsFloat64() / float64(divisor))
	}
	return mean.GetResult()
}

func (a *aggregationReader) selectVariants(q *compiledQuery) {
	o, pos := a.aggregation, q.Syntax.Join.Buckets.Pos
	selectVariant := func(d *deviation.Deviation, pos source.Pos) bool {
		isSelected := a.runtime.selectVariant(d, pos)
		if isSelected {
			a.variants.Insert(d)
		}
		return isSelected
	}
	if namePos := a.Input.Syntax.Stream.Pos; a.Input.Index == 0 && selectVariant(deviation.LeftAggregation, namePos) {
		isTimestampAmbiguous := o.Time == nil && q.Inputs[1].Syntax.Alias.Text != ""
		if isTimestampAmbiguous || a.condition.ContainsNode(func(e *expr.Expr) bool { return isUnresolvableOnLeft(q.Query, e) }) {
			a.runtime.rejectApp(deviation.LeftAggregation, namePos, a.formatLeftSideMessage())
		}
	}
	within, isConstant := a.GetConstantRange()
	if o.Time == nil && len(o.GroupBy) == 0 && (!isConstant || within.Contains(0)) {
		selectVariant(deviation.EpochRow, pos)
	}
	canCutBucket := func(g calendar.Granularity) bool {
		return g > o.Granularities[0] && (!isConstant || g.Truncate(clampTime(within.From)) != within.From || g.Truncate(clampTime(within.To)) != within.To)
	}
	if o.Time != nil && slices.ContainsFunc(a.ListGranularities(), canCutBucket) && selectVariant(deviation.PartialBucket, pos) {
		o.variants.tracksArrivals = true
	}
	if a.condition == nil {
		return
	}
	if reduced := reduceCondition(q.Query, a.condition); reduced.canRejectMatch && selectVariant(deviation.SplitCondition, a.condition.Syntax.GetStart()) {
		if a.acceptsClosedRow = reduced.isTrue; o.Time != nil {
			o.variants.tracksArrivals, o.variants.separatesArrivals = true, true
		}
	}
}

func (a *aggregationReader) formatLeftSideMessage() string {
	return "the aggregation " + a.Input.Stream.Name + " is on the left side of the join"
}

// isUnresolvableOnLeft reports whether e is an attribute that Siddhi cannot resolve if the aggregation is on the left.
// It then puts the table of closed buckets in the place of the right side, and keeps only that side's alias.
func isUnresolvableOnLeft(q *plan.Query, e *expr.Expr) bool {
	ref, isRef := e.Syntax.(*query.AttributeRef)
	if !isRef || e.Column == nil || e.Column.Slot != expr.Input || !isTableAttribute(q.Inputs[0].Stream, ref.Name.Text) {
		return false
	}
	if input, _ := q.LocateColumn(e.Column.Index); input.Index == 1 {
		return ref.Qualifier.Text != "" && input.Syntax.Alias.Text == ""
	}
	return ref.Qualifier.Text == ""
}

// hasEpochRow is the variant of epoch-row.
func (a *aggregationReader) hasEpochRow() bool {
	if !a.variants.Contains(deviation.EpochRow) || a.aggregation.eventCount == 0 {
		return false
	}
	start := a.granularity.Truncate(a.runtime.Env.Now)
	for range a.aggregation.levels[a.granularity].buckets.iterateBuckets(calendar.Range{From: start, To: start + 1}) {
		return false
	}
	return a.within.Contains(0) && a.within.Contains(start)
}

func (a *aggregationReader) fillEpochRow() {
	clear(a.sideRow)
	a.sideRow[0] = value.OfLong(0)
	for i, item := range a.aggregation.Items {
		if item.IsAggregate() && item.Aggregate.Function.CountsDistinct {
			a.sideRow[i+1] = value.OfLong(0)
		}
	}
}

// passesReducedCondition is the variant of split-condition, for a row that is in no open table.
func (a *aggregationReader) passesReducedCondition(start int64, row *bucketRow) bool {
	if a.aggregation.Time != nil {
		start = row.arrivalStart
	} else if start >= a.granularity.Truncate(a.runtime.Env.Now) {
		return true
	}
	a.aggregation.fillAttributes(a.sideRow, start, row)
	return a.acceptsClosedRow(&a.runtime.Env)
}

// reducedCondition is a condition without the operands of AND and OR that Siddhi cannot evaluate on its table of closed buckets.
type reducedCondition struct {
	// isTrue is nil if no operand remains.
	isTrue func(*expr.Env) bool
	// lacksOperand is true if an operand was removed, and canRejectMatch if isTrue can be false although the condition is true.
	lacksOperand, canRejectMatch bool
}

func reduceCondition(q *plan.Query, e *expr.Expr) reducedCondition {
	switch {
	case e.Opcode == expr.OpNot:
		operand := reduceCondition(q, e.Args[0])
		if operand.isTrue == nil {
			return operand
		}
		return reducedCondition{func(env *expr.Env) bool { return !operand.isTrue(env) }, operand.lacksOperand, operand.lacksOperand || operand.canRejectMatch}
	case e.Opcode.IsLogical():
		return combineConditions(reduceCondition(q, e.Args[0]), reduceCondition(q, e.Args[1]), e.Opcode == expr.OpOr)
	case e.ContainsNode(func(node *expr.Expr) bool {
		return node.Column != nil && node.Column.Slot == expr.Input && !isKnownToTable(q, node)
	}):
		return reducedCondition{lacksOperand: true}
	}
	return reducedCondition{isTrue: e.IsTrue, canRejectMatch: e.ContainsNode(func(node *expr.Expr) bool { return dependsOnArrivalPeriod(q, node) })}
}

func combineConditions(left, right reducedCondition, isOr bool) reducedCondition {
	if left.isTrue == nil {
		left, right = right, left
	}
	combined := reducedCondition{left.isTrue, left.lacksOperand || right.lacksOperand, left.canRejectMatch || right.canRejectMatch}
	switch {
	case left.isTrue == nil:
	case right.isTrue == nil:
		combined.canRejectMatch = combined.canRejectMatch || isOr
	case isOr:
		combined.isTrue = func(env *expr.Env) bool { return left.isTrue(env) || right.isTrue(env) }
	default:
		combined.isTrue = func(env *expr.Env) bool { return left.isTrue(env) && right.isTrue(env) }
	}
	return combined
}

// isKnownToTable reports whether Siddhi keeps an attribute in the reduced condition. It decides by name and qualifier.
func isKnownToTable(q *plan.Query, attribute *expr.Expr) bool {
	stream := q.GetBucketSelection().Input.Stream
	input, index := q.LocateColumn(attribute.Column.Index)
	if ref, ok := attribute.Syntax.(*query.AttributeRef); input.Stream != stream && (!ok || ref.Qualifier.Text == "" || input.Syntax.Alias.Text != "") {
		return true
	}
	return isTableAttribute(stream, input.Stream.Attributes[index].Name)
}

// isTableAttribute reports whether Siddhi's table of the closed buckets of stream has an attribute called name.
func isTableAttribute(stream *plan.Stream, name string) bool {
	spec, itemIndex := stream.Aggregation, stream.Attributes.FindIndex(name)-1
	return name == stream.Attributes[0].Name || itemIndex >= 0 && !spec.Items[itemIndex].IsAggregate() && !spec.IsGroupKey(spec.Items[itemIndex]) ||
		slices.ContainsFunc(spec.GroupBy, func(column int) bool { return spec.Input.Attributes[column].Name == name })
}

// dependsOnArrivalPeriod reports whether e is an attribute whose value in Siddhi's table can differ from that in the whole row.
func dependsOnArrivalPeriod(q *plan.Query, e *expr.Expr) bool {
	if e.Column == nil || e.Column.Slot != expr.Input {
		return false
	}
	input, index := q.LocateColumn(e.Column.Index)
	spec := input.Stream.Aggregation
	return spec != nil && spec.Time != nil && (index == 0 || !spec.IsGroupKey(spec.Items[index-1]))
}

// guardMistypedOrder returns compareRows with the exception of mistyped-aggregate, if a sort key of q can cause it.
func guardMistypedOrder(q *compiledQuery, compareRows func(a, b value.Row) int) func(a, b value.Row) int {
	isMistyped := func(key value.SortKey) bool { return q.Select[key.Index].IsMistypedColumn() }
	first := slices.IndexFunc(q.OrderBy, isMistyped)
	if first < 0 || !q.runtime.selectVariant(deviation.MistypedAggregate, q.Syntax.OrderBy[first].Ref.GetStart()) {
		return compareRows
	}
	return func(a, b value.Row) int {
		for i, key := range q.OrderBy {
			if isMistyped(key) && !a[key.Index].IsNull() && !b[key.Index].IsNull() && q.OrderBy[:i].CompareRows(a, b) == 0 {
				expr.ThrowMistyped(q.Output[key.Index].Name)
			}
		}
		return compareRows(a, b)
	}
}
