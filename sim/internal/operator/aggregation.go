package operator

import (
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// maxAggregationBytes limits the estimated memory of all aggregations of a run.
const maxAggregationBytes = 192 << 20

// The terms of that estimate. A string also counts its length.
const (
	bucketRowBytes     = 256
	attributeBytes     = 48
	distinctSetBytes   = 256
	distinctValueBytes = 48
)

// aggregationOperator maintains the buckets of an incremental aggregation, at the granularities that a join can read.
type aggregationOperator struct {
	*plan.Aggregation
	stream *Stream
	// plainItems and calls partition Items.
	plainItems []*expr.Expr
	calls      []*expr.Aggregate
	levels     [calendar.GranularityCount]aggregationLevel
	variants   aggregationVariants

	eventCount, rowCount int64
	keyBuffer            value.Row
}

// aggregationLevel is the state at one granularity.
type aggregationLevel struct {
	isRead bool
	// buckets contains all events, except those that are in an open table of this or a finer level.
	buckets bucketTable
	// open is used only with aggregationVariants.tracksArrivals. It contains the events that
	// arrived in the bucket at arrivalStart, except those that are in the open table of a finer level.
	open         bucketTable
	arrivalStart int64
}

// newAggregationOperator must precede the subscriptions of queries, because an aggregation takes each chunk first.
func newAggregationOperator(stream *Stream) *aggregationOperator {
	spec := stream.Aggregation
	o := &aggregationOperator{Aggregation: spec, stream: stream, keyBuffer: make(value.Row, len(spec.GroupBy))}
	for _, item := range spec.Items {
		if item.IsAggregate() {
			o.calls = append(o.calls, item.Aggregate)
		} else {
			o.plainItems = append(o.plainItems, item)
		}
	}
	for g := range o.levels {
		o.levels[g].arrivalStart = math.MinInt64
	}
	o.selectMeanVariants()
	input := stream.runtime.GetStream(spec.Input)
	input.readers = append(input.readers, o)
	return o
}

// ProcessChunk evaluates all events before it adds any, so that a fault loses the whole chunk, as in Siddhi.
func (o *aggregationOperator) ProcessChunk(chunk []window.Event) {
	r := o.stream.runtime
	evaluated := r.acquireBuffer()
	defer r.releaseBuffer(evaluated)
	for _, event := range chunk {
		r.Env.Input, r.Env.Time = event.Row, event.Time
		plainValues := evaluated.allocateRow(len(o.plainItems))
		for i, item := range o.plainItems {
			plainValues[i] = item.Eval(&r.Env)
		}
		evaluated.Events = append(evaluated.Events, window.Event{Row: plainValues, Time: o.evaluateTime()})
	}
	o.closeArrivalPeriods()
	for i := 0; i < len(chunk) && !r.IsStopped(); i++ {
		o.addEvent(chunk[i], evaluated.Events[i].Time, evaluated.Events[i].Row)
	}
}

func (o *aggregationOperator) evaluateTime() int64 {
	env := &o.stream.runtime.Env
	if o.Time == nil {
		return env.Now
	}
	time, err := plan.ConvertTime(o.Time.Eval(env))
	if err != nil {
		env.RaiseError(source.Errorf(o.Time.Syntax.GetStart(), "AGGREGATE BY of %s: %s", o.stream.Name, err.Error()))
	}
	return clampTime(time)
}

func clampTime(time int64) int64 { return min(max(time, -calendar.MaxTime), calendar.MaxTime) }

func (o *aggregationOperator) addEvent(event window.Event, time int64, plainValues value.Row) {
	r := o.stream.runtime
	o.eventCount++
	for i, column := range o.GroupBy {
		o.keyBuffer[i] = event.Row[column]
	}
	r.Env.Input = event.Row
	if finest := o.Granularities[0]; o.variants.tracksArrivals {
		o.updateRow(&o.levels[finest].open, finest.Truncate(time), event.ID, time, plainValues)
	} else {
		for _, g := range o.Granularities {
			if level := &o.levels[g]; level.isRead {
				o.updateRow(&level.buckets, g.Truncate(time), event.ID, time, plainValues)
			}
		}
	}
	if r.isTracing() {
		event.Time = time
		r.recordTrace(trace.Record{Kind: trace.Bucketed, Stream: o.stream.Stream, Event: event})
	}
}

// updateRow adds the event in Env.Input to the group in keyBuffer.
func (o *aggregationOperator) updateRow(table *bucketTable, start int64, eventID int32, time int64, plainValues value.Row) {
	b := table.ensureBucket(start)
	row := b.findRow(o.keyBuffer)
	if row == nil {
		row = o.appendRow(table, b, o.keyBuffer)
		row.firstSerial = o.eventCount
	}
	previousBytes := o.estimateContentBytes(row)
	row.offerPlainValues(plainValues, time, o.eventCount, false)
	row.eventCount++
	var stringBytes int64
	for i, call := range o.calls {
		var argument value.Value
		if call.Arg != nil {
			argument = call.Arg.Eval(&o.stream.runtime.Env)
		}
		if accumulator := row.accumulators[i]; call.Function.CountsDistinct {
			previousCount := accumulator.GetResult().Int()
			accumulator.Add(argument)
			stringBytes += (accumulator.GetResult().Int() - previousCount) * int64(len(argument.Str()))
		} else {
			accumulator.Add(argument)
		}
	}
	if eventID != 0 {
		row.addEventIDs(eventID)
	}
	row.distinctStringBytes += stringBytes
	o.countBytes(table, o.estimateContentBytes(row)-previousBytes)
}

func (o *aggregationOperator) newRow(key value.Row) *bucketRow {
	values := make(value.Row, len(key)+len(o.plainItems))
	copy(values, key)
	row := &bucketRow{key: values[:len(key)], plainValues: values[len(key):], accumulators: make([]aggregate.Accumulator, len(o.calls))}
	for i, call := range o.calls {
		row.accumulators[i] = call.NewAccumulator(false)
	}
	return row
}

func (o *aggregationOperator) appendRow(table *bucketTable, b *bucket, key value.Row) *bucketRow {
	row := o.newRow(key)
	b.appendRow(row)
	o.rowCount++
	o.countBytes(table, bucketRowBytes+attributeBytes*int64(len(key)+len(o.Items))+countStringBytes(key)+o.estimateContentBytes(row))
	return row
}

// estimateContentBytes returns the part of a row's size that its events change.
func (o *aggregationOperator) estimateContentBytes(row *bucketRow) int64 {
	byteCount := countStringBytes(row.plainValues) + row.distinctStringBytes
	for i, call := range o.calls {
		if call.Function.CountsDistinct {
			byteCount += distinctSetBytes + distinctValueBytes*row.accumulators[i].GetResult().Int()
		}
	}
	return byteCount
}

func countStringBytes(values value.Row) (byteCount int64) {
	for _, v := range values {
		byteCount += int64(len(v.Str()))
	}
	return byteCount
}

// countBytes adds delta to the size of table, and ends the run if that exceeds the limit.
func (o *aggregationOperator) countBytes(table *bucketTable, delta int64) {
	r := o.stream.runtime
	table.byteCount += delta
	if r.aggregationBytes += delta; r.aggregationBytes > maxAggregationBytes && !r.IsStopped() {
		r.Stop(source.Errorf(o.stream.Pos, "the rows of the aggregation %s exceed the limit of %s for all aggregations",
			o.stream.Name, source.FormatByteSize(maxAggregationBytes)).
			WithFix("use a coarser PER, fewer groups or a shorter input; with a constant PER, only that granularity is stored"))
	}
}

// closeArrivalPeriods moves the rows of each open table whose arrival period has ended to the next granularity.
func (o *aggregationOperator) closeArrivalPeriods() {
	if !o.variants.tracksArrivals {
		return
	}
	r := o.stream.runtime
	for i, g := range o.Granularities {
		level, arrivalStart := &o.levels[g], g.Truncate(r.Env.Now)
		if arrivalStart <= level.arrivalStart {
			return
		}
		coarser := o.Granularities[i+1:]
		isReadLater := slices.ContainsFunc(coarser, func(g calendar.Granularity) bool { return o.levels[g].isRead })
		r.aggregationBytes -= level.open.byteCount
		for b := range level.open.iterateBuckets(calendar.Range{From: math.MinInt64, To: math.MaxInt64}) {
			for _, row := range b.rows {
				if o.rowCount--; isReadLater {
					o.mergeIntoTable(&o.levels[coarser[0]].open, coarser[0].Truncate(b.start), row, 0)
				}
				if level.isRead && o.variants.separatesArrivals {
					o.mergeIntoTable(&level.buckets, b.start, row, level.arrivalStart)
				} else if level.isRead {
					o.mergeIntoTable(&level.buckets, b.start, row, 0)
				}
			}
		}
		level.open, level.arrivalStart = bucketTable{}, arrivalStart
	}
}

// mergeIntoTable adds the events of from to the row of its group and of arrivalStart, in the bucket at start.
func (o *aggregationOperator) mergeIntoTable(table *bucketTable, start int64, from *bucketRow, arrivalStart int64) {
	b := table.ensureBucket(start)
	row := b.findRow(from.key)
	if previous := row; row == nil || row.arrivalStart != arrivalStart {
		row = o.appendRow(table, b, from.key)
		row.arrivalStart, row.previousPart = arrivalStart, previous
	}
	previousBytes, previousCount := o.estimateContentBytes(row), o.countDistinctValues(row)
	row.mergeRow(from)
	// The new distinct values are assumed to have the mean length of those in from.
	row.distinctStringBytes += from.distinctStringBytes * (o.countDistinctValues(row) - previousCount) / max(o.countDistinctValues(from), 1)
	o.countBytes(table, o.estimateContentBytes(row)-previousBytes)
}

func (o *aggregationOperator) countDistinctValues(row *bucketRow) (valueCount int64) {
	for i, call := range o.calls {
		if call.Function.CountsDistinct {
			valueCount += row.accumulators[i].GetResult().Int()
		}
	}
	return valueCount
}

// fillAttributes writes AGG_TIMESTAMP and the items of row to attributes.
func (o *aggregationOperator) fillAttributes(attributes value.Row, start int64, row *bucketRow) {
	attributes[0] = value.OfLong(start)
	plainValues, accumulators := row.plainValues, row.accumulators
	for i, item := range o.Items {
		switch {
		case !item.IsAggregate():
			attributes[i+1], plainValues = plainValues[0], plainValues[1:]
		case o.variants.means[i].IsEmpty():
			attributes[i+1], accumulators = accumulators[0].GetResult(), accumulators[1:]
		default:
			attributes[i+1], accumulators = computeSiddhiMean(accumulators[0], row.eventCount, o.variants.means[i]), accumulators[1:]
		}
	}
}
