package operator

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// aggregationReader finds the rows of an aggregation that match one event of a join.
type aggregationReader struct {
	*plan.BucketSelection
	aggregation *aggregationOperator
	runtime     *Runtime
	condition   *expr.Expr
	// sideRow is where condition reads the aggregation's row.
	sideRow value.Row
	// keyProbes computes the only group that condition can accept. It is nil if all groups are candidates.
	keyProbes []*expr.Expr

	variants deviation.Set
	// acceptsClosedRow is the reduced condition of split-condition, or nil.
	acceptsClosedRow func(*expr.Env) bool

	// These hold the latest search, whose rows are valid until the next one.
	within      calendar.Range
	granularity calendar.Granularity
	key         value.Row
	parts       []bucketPart
	mergedRow   *bucketRow
	matches     []bucketMatch
	matchedRows buffer
}

// bucketPart is a stored row that contributes to the PER bucket at start.
type bucketPart struct {
	start int64
	*bucketRow
}

type bucketMatch struct {
	entry              store.Entry
	start, firstSerial int64
	eventIDs           []int32
}

func newAggregationReader(q *compiledQuery, join *compiledJoin, binding store.RowBinding) *aggregationReader {
	selection := join.spec.Buckets
	o := q.runtime.GetStream(selection.Input.Stream).aggregation
	reader := &aggregationReader{
		BucketSelection: selection, aggregation: o, runtime: q.runtime, condition: join.spec.On,
		sideRow: join.sideRows[selection.Input.Index], key: make(value.Row, len(o.GroupBy)), mergedRow: o.newRow(nil),
	}
	for _, g := range selection.ListGranularities() {
		o.levels[g].isRead = true
	}
	reader.keyProbes = findGroupProbes(o.Aggregation, binding.FindColumnProbes(join.spec.On))
	reader.selectVariants(q)
	return reader
}

// findGroupProbes returns the probe of each GROUP BY attribute, or nil if one has none.
func findGroupProbes(spec *plan.Aggregation, probesByColumn map[int]*expr.Expr) []*expr.Expr {
	probes := make([]*expr.Expr, len(spec.GroupBy))
	for i, item := range spec.Items {
		if probe := probesByColumn[i+1]; probe != nil && spec.IsGroupKey(item) {
			probes[slices.Index(spec.GroupBy, item.Column.Index)] = probe
		}
	}
	if len(probes) == 0 || slices.Contains(probes, nil) {
		return nil
	}
	return probes
}

// appendMatches appends the rows that match the event in Env.Input, and returns the number of rows that it tested.
func (a *aggregationReader) appendMatches(entries []*store.Entry) (extended []*store.Entry, rowCount int) {
	a.parts, a.matches = a.parts[:0], a.matches[:0]
	a.matchedRows.clearContent()
	if a.variants.Contains(deviation.LeftAggregation) {
		deviation.LeftAggregation.ThrowException(a.formatLeftSideMessage())
	}
	if !a.evaluateSelection() {
		return entries, 0
	}
	a.collectParts()
	for parts := a.parts; len(parts) > 0; rowCount++ {
		var part bucketPart
		part, parts = a.mergeLeadingParts(parts)
		a.aggregation.fillAttributes(a.sideRow, part.start, part.bucketRow)
		if a.testRow(part); part.hasTie && a.aggregation.Time != nil {
			a.runtime.markHashOrder() // Siddhi merges the parts of a bucket in hash order, and the last one wins a tie
		}
	}
	if a.aggregation.variants.tracksArrivals {
		slices.SortFunc(a.matches, func(x, y bucketMatch) int {
			return cmp.Or(cmp.Compare(x.start, y.start), cmp.Compare(x.firstSerial, y.firstSerial))
		})
	}
	if a.hasEpochRow() {
		a.mergedRow.resetRow()
		a.fillEpochRow()
		a.testRow(bucketPart{bucketRow: a.mergedRow})
		rowCount++
	}
	if len(a.matches) > 1 {
		a.runtime.markHashOrder()
	}
	for i := range a.matches {
		entries = append(entries, &a.matches[i].entry)
	}
	return entries, rowCount
}

// evaluateSelection evaluates WITHIN, PER and the key. It returns false after a fault.
func (a *aggregationReader) evaluateSelection() bool {
	env := &a.runtime.Env
	within, err := a.EvaluateRange(env)
	if err == nil {
		a.granularity, err = a.EvaluateGranularity(env)
	}
	if err != nil {
		env.RaiseError(err)
		return false
	}
	a.within = calendar.Range{From: clampTime(within.From), To: clampTime(within.To)}
	for i, probe := range a.keyProbes {
		a.key[i] = probe.Eval(env)
	}
	return true
}

// collectParts fills parts. The parts of one row are adjacent.
func (a *aggregationReader) collectParts() {
	o := a.aggregation
	o.closeArrivalPeriods()
	a.collectTable(&o.levels[a.granularity].buckets, a.within, a.acceptsClosedRow != nil)
	if !o.variants.tracksArrivals {
		return
	}
	starts := a.within
	if !a.variants.Contains(deviation.PartialBucket) {
		starts = calendar.Range{From: a.granularity.RoundUp(starts.From), To: a.granularity.RoundUp(starts.To)}
	}
	for g := range a.granularity + 1 {
		a.collectTable(&o.levels[g].open, starts, false)
	}
	slices.SortFunc(a.parts, compareParts)
}

func compareParts(x, y bucketPart) int {
	if x.start != y.start {
		return cmp.Compare(x.start, y.start)
	}
	return slices.CompareFunc(x.key, y.key, value.Compare)
}

func (a *aggregationReader) collectTable(table *bucketTable, starts calendar.Range, filtersClosedRows bool) {
	for b := range table.iterateBuckets(starts) {
		collectRow := func(row *bucketRow) {
			if !filtersClosedRows || a.passesReducedCondition(b.start, row) {
				a.parts = append(a.parts, bucketPart{a.granularity.Truncate(b.start), row})
			}
		}
		if a.keyProbes == nil {
			for _, row := range b.rows {
				collectRow(row)
			}
			continue
		}
		for row := b.findRow(a.key); row != nil; row = row.previousPart {
			collectRow(row)
		}
	}
}

// mergeLeadingParts returns the row that the first parts form, and the other parts.
func (a *aggregationReader) mergeLeadingParts(parts []bucketPart) (merged bucketPart, remaining []bucketPart) {
	partCount := 1
	for partCount < len(parts) && compareParts(parts[0], parts[partCount]) == 0 {
		partCount++
	}
	if partCount == 1 {
		return parts[0], parts[1:]
	}
	a.mergedRow.resetRow()
	for _, part := range parts[:partCount] {
		a.mergedRow.mergeRow(part.bucketRow)
	}
	return bucketPart{parts[0].start, a.mergedRow}, parts[partCount:]
}

// testRow appends a copy of sideRow, which holds the attributes of part, to matches if ON accepts it.
func (a *aggregationReader) testRow(part bucketPart) {
	if a.condition != nil && !a.condition.IsTrue(&a.runtime.Env) {
		return
	}
	row := a.matchedRows.allocateRow(len(a.sideRow))
	copy(row, a.sideRow)
	a.matches = append(a.matches, bucketMatch{
		entry: store.Entry{Event: window.Event{Row: row, Kind: window.Current}},
		start: part.start, firstSerial: part.firstSerial, eventIDs: slices.Clone(part.eventIDs),
	})
}

// recordSearch traces the latest search, and gives its matches their event IDs.
func (a *aggregationReader) recordSearch(q *queryInstance, trigger window.Event) {
	r, location := a.runtime, q.getLocation(a.Input.Index)
	r.recordTrace(trace.Record{
		Kind: trace.BucketsSelected, Location: location, Event: trigger, Interval: trace.Interval(a.within), Granularity: a.granularity,
	})
	for i := range a.matches {
		match := &a.matches[i]
		if match.entry.Event.ID = r.newEventID(); len(match.eventIDs) == 0 {
			match.eventIDs = []int32{trigger.ID} // only a sent event has no parent
		}
		r.recordTrace(trace.Record{
			Kind: trace.BucketRead, Location: location, Event: match.entry.Event,
			Interval: trace.Interval{From: match.start, To: a.granularity.Next(match.start)}, Granularity: a.granularity,
		}, match.eventIDs...)
	}
}
