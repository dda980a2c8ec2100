package conformance

import (
	"context"
	"errors"
	"iter"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// recordBatchSize is the number of records by which a [siddhiRun] can be ahead of its reader.
const recordBatchSize = 256

// runRecord is one observation of a run: a row, a fault, or else the mark of an instant whose row order depends on a hash table.
type runRecord struct {
	at             int64
	stream         *plan.Stream
	row            value.Row
	isTableContent bool
	fault          *expr.Fault
}

// siddhiRun runs a job under the Siddhi semantics as a coroutine, which advances only as its records are read.
type siddhiRun struct {
	// pending has the unread records of the current batch. Their rows are valid until the next batch.
	pending   []runRecord
	pullBatch func() ([]runRecord, bool)
	stopRun   func()
	// err is the error, other than a fault, that ended the run.
	err error
}

func startSiddhiRun(ctx context.Context, job Job, options DifferenceOptions, isDisabled func(semantics.Site) bool) *siddhiRun {
	r := new(siddhiRun)
	r.pullBatch, r.stopRun = iter.Pull(func(yield func([]runRecord) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var batch []runRecord
		var rowArena arena
		flushBatch := func() {
			if ctx.Err() == nil && !yield(batch) {
				cancel()
			}
			batch = batch[:0]
			rowArena.releaseRows()
		}
		appendRecord := func(record runRecord) {
			record.row = rowArena.copyRow(record.row)
			if batch = append(batch, record); len(batch) == recordBatchSize {
				flushBatch()
			}
		}
		job.Semantics = semantics.Options{
			Mode: semantics.Siddhi, IsDisabled: isDisabled, OnHashOrder: func(at int64) { appendRecord(runRecord{at: at}) },
		}
		job.OnLostEvent = func(fault *expr.Fault) { appendRecord(runRecord{at: fault.At, fault: fault}) }
		inspector, stopInspector := newTableReader(options.Tables, nil, appendRecord)
		defer stopInspector()
		emit := func(e Emission) { appendRecord(runRecord{at: e.At, stream: e.Stream, row: e.Row}) }
		err := Core{MaxEvents: options.MaxEvents}.RunInspected(ctx, job, emit, inspector)
		if fault, ok := errors.AsType[*expr.Fault](err); !ok {
			r.err = err
		} else if fault.Effect != expr.LosesEvent {
			appendRecord(runRecord{at: fault.At, fault: fault})
		}
		flushBatch()
	})
	return r
}

// peekInstant returns the instant of the next record, or window.Never if the run has ended.
func (r *siddhiRun) peekInstant() int64 {
	for len(r.pending) == 0 {
		var isRunning bool
		if r.pending, isRunning = r.pullBatch(); !isRunning {
			return window.Never
		}
	}
	return r.pending[0].at
}

// tableReader is an [Inspector] that converts table contents to records, in addition to serving another inspector.
type tableReader struct {
	inner     Inspector // can be nil
	visitRow  func(runRecord)
	pullTable func() (int64, *plan.Stream, bool)
	nextAt    int64
	nextTable *plan.Stream
}

// newTableReader returns inner if tables is nil.
func newTableReader(tables iter.Seq2[int64, *plan.Stream], inner Inspector, visitRow func(runRecord)) (_ Inspector, stop func()) {
	if tables == nil {
		return inner, func() {}
	}
	r := &tableReader{inner: inner, visitRow: visitRow}
	r.pullTable, stop = iter.Pull2(tables)
	r.readNextTable()
	return r, stop
}

func (r *tableReader) readNextTable() {
	var ok bool
	if r.nextAt, r.nextTable, ok = r.pullTable(); !ok {
		r.nextAt = window.Never
	}
}

func (r *tableReader) Due() int64 {
	if r.inner == nil {
		return r.nextAt
	}
	return min(r.nextAt, r.inner.Due())
}

func (r *tableReader) Inspect(iterateRows func(*plan.Stream) iter.Seq[value.Row]) {
	at := r.Due()
	for ; r.nextAt == at; r.readNextTable() {
		for row := range iterateRows(r.nextTable) {
			r.visitRow(runRecord{at: at, stream: r.nextTable, row: row, isTableContent: true})
		}
	}
	if r.inner != nil && r.inner.Due() == at {
		r.inner.Inspect(iterateRows)
	}
}
