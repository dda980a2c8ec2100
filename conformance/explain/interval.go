package explain

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// WindowInterval is a range of clock time in one window: a batch or, without batches, a period in which it retains events.
type WindowInterval struct {
	trace.Location
	Window   *plan.Window
	From, To int64
	// IsOpen is true if the explanation ends before the interval does.
	IsOpen bool

	period trace.Interval // the batch's time range, on the clock or on the external time; zero if it has none
	// lateEventCount counts the events whose external time precedes period. lateEventIDs has the first few.
	lateEventCount int
	lateEventIDs   []int32
}

// maxLateEventCount is the number of late events that are described for one batch.
const maxLateEventCount = 3

// windowState is the observed state of one window instance.
type windowState struct {
	openInterval  *WindowInterval
	retainedCount int
	newestEvent   *event
}

// getWindow returns the window at location and the window's own location. They differ for a reader of a named window.
func getWindow(location trace.Location) (*plan.Window, trace.Location) {
	if location.Query == nil {
		return location.Stream.Window, location
	}
	input := location.GetInput()
	if input.Stream.Kind == plan.NamedWindow {
		location = trace.Location{Stream: input.Stream}
	}
	return input.GetEffectiveWindow(), location
}

// isIgnoredByWindow reports whether w ignores event because its external time is null.
func isIgnoredByWindow(w *plan.Window, event window.Event) bool {
	return w.Properties.UsesExternalTime && event.Row[w.Args.Time].IsNull()
}

func (c *traceCollector) getWindowState(location trace.Location) *windowState {
	if c.windows[location] == nil {
		c.windows[location] = &windowState{}
	}
	return c.windows[location]
}

// observeWindowInput assigns an arriving event to its interval.
func (c *traceCollector) observeWindowInput(record *trace.Record) {
	w, _ := getWindow(record.Location)
	if outcome := record.Assignment.Outcome; isIgnoredByWindow(w, record.Event) || outcome == window.Dropped || outcome == window.NotRetained {
		return
	}
	state := c.getWindowState(record.Location)
	if period := state.getEventPeriod(w, record); state.openInterval == nil || state.openInterval.period != period {
		state.closeInterval(record.At)
		c.openInterval(state, record, period)
	}
	if batch := state.openInterval; w.Properties.UsesExternalTime && batch.period != (trace.Interval{}) && record.Event.Row[w.Args.Time].Int() < batch.period.From {
		if batch.lateEventCount++; batch.lateEventCount <= maxLateEventCount {
			batch.lateEventIDs = append(batch.lateEventIDs, record.Event.ID)
		}
	}
	state.retainedCount++
	state.newestEvent = c.getEvent(record.Event.ID)
	state.newestEvent.intervals = append(state.newestEvent.intervals, state.openInterval)
}

// getEventPeriod returns the period of the record's event. Record.Interval is the period
// of the last event in the chunk, which can be a later one on external time.
func (state *windowState) getEventPeriod(w *plan.Window, record *trace.Record) trace.Interval {
	if !w.Properties.UsesExternalTime || record.Interval == (trace.Interval{}) {
		return record.Interval
	}
	time := record.Event.Row[w.Args.Time].Int()
	if state.openInterval != nil && time < state.openInterval.period.To {
		return state.openInterval.period
	}
	return alignPeriod(w, time, record.Interval.To)
}

// alignPeriod returns the period of w that contains time. boundary is the end of any period.
func alignPeriod(w *plan.Window, time, boundary int64) trace.Interval {
	end := window.GetNextBoundary(time, boundary, w.Args.Period)
	return trace.Interval{From: end - w.Args.Period, To: end}
}

func (c *traceCollector) openInterval(state *windowState, record *trace.Record, period trace.Interval) {
	w, _ := getWindow(record.Location)
	state.openInterval = &WindowInterval{Location: record.Location, Window: w, From: record.At, IsOpen: true, period: period}
	if period != (trace.Interval{}) && !w.Properties.UsesExternalTime {
		state.openInterval.From = max(period.From, window.MinInstant)
	}
	if c.At == nil {
		c.Intervals = append(c.Intervals, state.openInterval)
	}
}

// observeWindowOutput closes an interval when its batch closes, or when a window without batches becomes empty.
func (c *traceCollector) observeWindowOutput(record *trace.Record) {
	w, _ := getWindow(record.Location)
	state := c.getWindowState(record.Location)
	switch kind := record.Event.Kind; {
	case kind == window.Reset && w.Properties.UsesExternalTime:
		// The arriving event has already opened the next interval, and a timeout leaves the batch open.
	case kind == window.Reset:
		state.closeInterval(record.At)
		if w.Properties.ClosesBatchOnNextEvent {
			c.openInterval(state, record, trace.Interval{})
			state.newestEvent.intervals = append(state.newestEvent.intervals, state.openInterval)
		}
	case !w.Properties.EmitsBatches && (kind == window.Expired || w.Properties.DefersCurrent):
		if state.retainedCount--; state.retainedCount == 0 {
			state.closeInterval(record.At)
			delete(c.windows, record.Location) // a partition can have a million instances
		}
	}
}

// delaysEvents reports whether w emits each event individually, later than it arrives.
func delaysEvents(w *plan.Window) bool {
	return w.Properties.DefersCurrent && !w.Properties.EmitsBatches
}

func (state *windowState) closeInterval(at int64) {
	if state.openInterval != nil {
		state.openInterval.To, state.openInterval.IsOpen, state.openInterval = at, false, nil
	}
}

func (c *traceCollector) endOpenIntervals() {
	end := c.End
	if c.OmittedCount > 0 {
		end = c.TruncatedAt
	}
	for _, interval := range c.Intervals {
		if interval.IsOpen {
			interval.To = end
		}
	}
}

// findEventInterval returns the interval of event id in the window at location, or nil.
func (c *traceCollector) findEventInterval(id int32, location trace.Location) *WindowInterval {
	_, windowLocation := getWindow(location)
	for _, interval := range slices.Backward(c.getEvent(id).intervals) {
		if interval.Location == windowLocation {
			return interval
		}
	}
	return nil
}

// listRowIntervals returns the intervals of the source events that a row was selected from.
func (c *traceCollector) listRowIntervals(rowID int32) (intervals []*WindowInterval) {
	derivation := c.getEvent(rowID).derivation
	if derivation == nil {
		return nil
	}
	for inputIndex, id := range c.listInputIDs(c.getSourceEventID(rowID)) {
		if id == 0 {
			continue
		}
		if interval := c.findEventInterval(id, derivation.getInputLocation(inputIndex)); interval != nil {
			intervals = append(intervals, interval)
		}
	}
	return intervals
}

// FormatIntervalLabel formats the interval's partition key and period, each if it has one.
func (s *Explanation) FormatIntervalLabel(interval *WindowInterval) string {
	var parts []string
	if interval.Query != nil && interval.Query.Partition != nil {
		parts = append(parts, formatSentence("%s", value.OfString(interval.InstanceKey)))
	}
	switch {
	case interval.period == trace.Interval{}:
	case interval.Window.Properties.UsesExternalTime:
		parts = append(parts, formatSentence("%s %s – %s", getTimeAttributeName(interval.Location), interval.period.From, interval.period.To))
	default:
		parts = append(parts, s.formatInstant(interval.period.From)+" – "+s.formatInstant(interval.period.To))
	}
	return strings.Join(parts, ", ")
}
