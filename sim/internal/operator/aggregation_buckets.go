package operator

import (
	"iter"
	"slices"
	"sort"

	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// bucketRow is the state of one group in one bucket of an aggregation.
type bucketRow struct {
	key value.Row
	// plainValues and accumulators have one entry per item of their kind.
	plainValues  value.Row
	accumulators []aggregate.Accumulator
	eventCount   int64
	// distinctStringBytes is the total length of the strings in the accumulators.
	distinctStringBytes int64
	// latestTime is the time of the event that plainValues come from. The serials number events in order of arrival.
	latestTime, latestSerial, firstSerial int64
	// hasTie is true if another event with latestTime has other plain values.
	hasTie bool
	// arrivalStart and previousPart are set if the rows of different arrival periods are kept apart.
	arrivalStart int64
	previousPart *bucketRow
	// eventIDs contains the latest events of a traced run.
	eventIDs []int32
}

// maxTracedEventCount is the number of events that a traced row refers to.
const maxTracedEventCount = 256

func (r *bucketRow) addEventIDs(ids ...int32) {
	r.eventIDs = append(r.eventIDs, ids...)
	r.eventIDs = r.eventIDs[max(0, len(r.eventIDs)-maxTracedEventCount):]
}

// offerPlainValues keeps the values of the event with the greatest time, and of several the last to arrive.
func (r *bucketRow) offerPlainValues(values value.Row, time, serial int64, hasTie bool) {
	if r.eventCount == 0 || time > r.latestTime {
		r.hasTie = hasTie
	} else if time == r.latestTime {
		r.hasTie = r.hasTie || hasTie || !slices.EqualFunc(r.plainValues, values, value.Equal)
	}
	if r.eventCount == 0 || time > r.latestTime || time == r.latestTime && serial > r.latestSerial {
		r.latestTime, r.latestSerial = time, serial
		copy(r.plainValues, values)
	}
}

func (r *bucketRow) mergeRow(other *bucketRow) {
	r.offerPlainValues(other.plainValues, other.latestTime, other.latestSerial, other.hasTie)
	if r.eventCount == 0 || other.firstSerial < r.firstSerial {
		r.firstSerial = other.firstSerial
	}
	r.eventCount += other.eventCount
	for i, accumulator := range r.accumulators {
		aggregate.Merge(accumulator, other.accumulators[i])
	}
	r.addEventIDs(other.eventIDs...)
}

func (r *bucketRow) resetRow() {
	r.eventCount, r.hasTie, r.eventIDs = 0, false, r.eventIDs[:0]
	for _, accumulator := range r.accumulators {
		accumulator.Reset()
	}
}

// bucket holds the rows of one calendar period, in order of creation.
type bucket struct {
	start int64
	rows  []*bucketRow
	// rowsByKey is nil while a scan of rows is faster.
	rowsByKey *value.Map[*bucketRow]
}

const maxScannedRowCount = 4

// findRow returns the latest row with key, or nil.
func (b *bucket) findRow(key value.Row) *bucketRow {
	if b.rowsByKey != nil {
		row, _ := b.rowsByKey.Get(key)
		return row
	}
	for _, row := range slices.Backward(b.rows) {
		if slices.EqualFunc(row.key, key, value.Equal) {
			return row
		}
	}
	return nil
}

func (b *bucket) appendRow(row *bucketRow) {
	b.rows = append(b.rows, row)
	unindexed := b.rows[len(b.rows)-1:]
	if b.rowsByKey == nil {
		if len(b.rows) <= maxScannedRowCount {
			return
		}
		b.rowsByKey, unindexed = new(value.Map[*bucketRow]), b.rows
	}
	for _, row := range unindexed {
		b.rowsByKey.Set(row.key, row)
	}
}

// bucketTable holds buckets in order of their start. They are split into pages, so that inserting a late one moves few others.
type bucketTable struct {
	pages    [][]*bucket
	lastUsed *bucket
	// byteCount is the table's part of Runtime.aggregationBytes.
	byteCount int64
}

const maxPageLength = 512

// locateBucket returns the position of the first bucket that starts at start or later, or else the end of the last page.
func (t *bucketTable) locateBucket(start int64) (pageIndex, index int) {
	pageIndex = sort.Search(len(t.pages)-1, func(i int) bool { return t.pages[i][len(t.pages[i])-1].start >= start })
	page := t.pages[pageIndex]
	return pageIndex, sort.Search(len(page), func(i int) bool { return page[i].start >= start })
}

// ensureBucket returns the bucket at start, which it creates if there is none.
func (t *bucketTable) ensureBucket(start int64) *bucket {
	if t.lastUsed != nil && t.lastUsed.start == start {
		return t.lastUsed
	}
	if len(t.pages) == 0 {
		t.pages = append(t.pages, nil)
	}
	pageIndex, index := t.locateBucket(start)
	page := t.pages[pageIndex]
	if index == len(page) || page[index].start != start {
		page = slices.Insert(page, index, &bucket{start: start})
		if t.pages[pageIndex] = page; len(page) > maxPageLength {
			t.pages = slices.Replace(t.pages, pageIndex, pageIndex+1, slices.Clone(page[:maxPageLength/2]), slices.Clone(page[maxPageLength/2:]))
		}
	}
	t.lastUsed = page[index]
	return t.lastUsed
}

// iterateBuckets yields the buckets whose start is in starts, in ascending order.
func (t *bucketTable) iterateBuckets(starts calendar.Range) iter.Seq[*bucket] {
	return func(yield func(*bucket) bool) {
		if len(t.pages) == 0 {
			return
		}
		pageIndex, index := t.locateBucket(starts.From)
		for _, page := range t.pages[pageIndex:] {
			for _, b := range page[index:] {
				if b.start >= starts.To || !yield(b) {
					return
				}
			}
			index = 0
		}
	}
}
