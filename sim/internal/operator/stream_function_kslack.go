package operator

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
)

type compiledKSlack struct {
	maxSlack, firstTick int64
	// hasSiddhiTimeout selects reorder-timeout.
	hasSiddhiTimeout bool
	freeEntries      freeList[*reorderEntry]
}

// kslackOperator implements [window.KSlack]. It skips the ticks that would release nothing.
type kslackOperator struct {
	timedStreamFunction
	*compiledKSlack
	// pending holds the events that have arrived since greatestTime last increased, and buffered the earlier ones.
	pending, buffered                     reorderHeap
	slack, greatestTime, lastReleasedTime int64
	arrivalCount                          int64
	// nextTick is the first tick after the last output, even if it is skipped, or window.Never. Only empty-chunk reads it.
	nextTick int64
	// pendingTick is the first tick that can follow the last retained arrival. Earlier ticks do not occur, even if they are overdue.
	pendingTick int64
}

func newKSlackFactory(c *compiledStreamFunction) operatorFactory {
	c.selectIntDuration()
	compiled := &compiledKSlack{maxSlack: math.MaxInt64, firstTick: window.AddDuration(c.runtime.Env.Now, c.Args.Timeout)}
	if c.Args.Reorder.HasMaxSlack {
		compiled.maxSlack = c.Args.Reorder.MaxSlack
	}
	compiled.hasSiddhiTimeout = c.Args.Reorder.HasTimeout && c.runtime.selectVariant(deviation.ReorderTimeout, c.Syntax.Pos)
	return func(instance *queryInstance, next Operator) Operator {
		o := &kslackOperator{compiledStreamFunction: c, query: instance, next: next, compiledKSlack: compiled, lastReleasedTime: -1, nextTick: window.Never}
		o.initTimer(o)
		return o
	}
}

func (o *kslackOperator) ProcessChunk(chunk []window.Event) {
	r, earliestTick := o.runtime, o.getEarliestTick()
	if o.forwardsEmptyChunks && o.Args.Reorder.HasTimeout {
		if o.nextTick <= r.getFiredThrough(&o.timer) {
			o.forwardEmptyChunk()
		}
		o.nextTick = o.findTickAfter(earliestTick - 1)
	}
	output := r.acquireBuffer()
	var added []window.Event // only in a traced run
	for i := range chunk {
		event := &chunk[i]
		eventTime := o.evaluateKey(event)[0]
		if eventTime.IsNull() {
			o.raiseNullTimeFault()
			return
		}
		if o.discardIfLate(event, eventTime.Int()) {
			continue
		}
		if r.isTracing() {
			added = append(added, *event)
		}
		o.addEvent(event, eventTime.Int(), output)
		o.pendingTick = o.findTickAfter(earliestTick - 1)
		o.scheduleTick(earliestTick) // a later event of the chunk can throw
	}
	if r.isTracing() {
		o.recordHeldEvents(added, output.Events)
	}
	o.forwardOutput(output)
}

func (o *kslackOperator) raiseNullTimeFault() {
	r := o.runtime
	fault := &expr.Fault{Pos: o.Keys[0].Syntax.GetStart(), At: r.GetInstant(), Message: o.Type.Name + ": time: expected a long, got null"}
	if r.Env.ThrowsFaults {
		panic(fault)
	}
	r.Stop(fault)
}

// discardIfLate reports whether the event is dropped.
func (o *kslackOperator) discardIfLate(event *window.Event, eventTime int64) bool {
	isLate := o.Args.Reorder.DiscardsLateEvents && eventTime < o.lastReleasedTime
	if r := o.runtime; isLate && r.isTracing() {
		r.recordTrace(trace.Record{
			Kind: trace.DiscardedLate, Location: o.getLocation(), Event: *event, Interval: trace.Interval{From: eventTime, To: o.lastReleasedTime},
		})
	}
	return isLate
}

func (o *kslackOperator) addEvent(event *window.Event, eventTime int64, output *buffer) {
	entry, isReused := o.freeEntries.popItem()
	if !isReused {
		entry = new(reorderEntry)
	}
	o.arrivalCount++
	*entry = reorderEntry{event: *event, time: eventTime, serial: o.arrivalCount}
	entry.event.Row = o.freeRows.cloneRow(event.Row)
	if heap.Push(&o.pending, entry); eventTime <= o.greatestTime {
		return
	}
	o.greatestTime = eventTime
	o.slack = max(o.slack, min(eventTime-o.pending[0].time, o.maxSlack))
	for len(o.pending) > 0 {
		heap.Push(&o.buffered, o.pending.Pop())
	}
	for len(o.buffered) > 0 && o.buffered[0].time+o.slack <= o.greatestTime {
		o.lastReleasedTime = o.releaseFirst(&o.buffered, output)
	}
}

// releaseFirst moves the first event of entries to output, and returns its time.
func (o *kslackOperator) releaseFirst(entries *reorderHeap, output *buffer) int64 {
	entry := heap.Pop(entries).(*reorderEntry)
	o.moveToBuffer(entry.event, output)
	o.freeEntries.pushItem(entry)
	return entry.time
}

// selectNextHeap returns the heap with the next event that a tick can release, or nil.
func (o *kslackOperator) selectNextHeap() *reorderHeap {
	switch {
	case !o.hasSiddhiTimeout && len(o.pending) > 0 && (len(o.buffered) == 0 || compareReorderEntries(o.pending[0], o.buffered[0]) < 0):
		return &o.pending
	case len(o.buffered) > 0:
		return &o.buffered
	}
	return nil
}

// getTimeoutInstant returns the instant after which a tick releases entry.
func (o *kslackOperator) getTimeoutInstant(entry *reorderEntry) int64 {
	if o.hasSiddhiTimeout {
		return window.AddDuration(entry.time, -o.Args.Timeout)
	}
	return window.AddDuration(entry.time, o.Args.Timeout)
}

// getEarliestTick returns the first instant at which a tick can follow the arriving chunk.
// The ticks stop while they have no event to test, and then resume with the current instant.
func (o *kslackOperator) getEarliestTick() int64 {
	r := o.runtime
	if o.selectNextHeap() == nil {
		return r.Env.Now
	}
	return min(max(r.getFiredThrough(&o.timer)+1, o.pendingTick), r.getRequestedDeadline(&o.timer))
}

// scheduleTick sets the timer to the first tick that releases an event and is not before earliestTick.
func (o *kslackOperator) scheduleTick(earliestTick int64) {
	deadline := window.Never
	if entries := o.selectNextHeap(); entries != nil && o.Args.Reorder.HasTimeout {
		deadline = o.findTickAfter(max(o.getTimeoutInstant((*entries)[0]), earliestTick-1))
	}
	o.runtime.setTimer(&o.timer, deadline)
}

func (c *compiledKSlack) findTickAfter(instant int64) int64 {
	return window.GetNextBoundary(max(instant, c.firstTick-1), c.firstTick, window.ReorderTickMillis)
}

func (o *kslackOperator) FireTimer() {
	o.beginTick()
	r := o.runtime
	tick, output := r.getRequestedDeadline(&o.timer), r.acquireBuffer()
	if o.nextTick < tick {
		o.forwardEmptyChunk()
	}
	for entries := o.selectNextHeap(); entries != nil && o.getTimeoutInstant((*entries)[0]) < tick; entries = o.selectNextHeap() {
		if eventTime := o.releaseFirst(entries, output); !o.hasSiddhiTimeout {
			o.lastReleasedTime = max(o.lastReleasedTime, eventTime)
		}
	}
	r.setTimer(&o.timer, window.Never)
	o.scheduleTick(tick + 1)
	o.nextTick = window.Never
	r.forwardBuffer(output, o.next)
	o.forwardEmptyChunk()
}

// recordHeldEvents records the events in added that are not in released.
func (o *kslackOperator) recordHeldEvents(added, released []window.Event) {
	isReleased := make(map[int32]bool, len(released))
	for _, event := range released {
		isReleased[event.ID] = true
	}
	for _, event := range added {
		if !isReleased[event.ID] {
			o.runtime.recordTrace(trace.Record{
				Kind: trace.HeldForReordering, Location: o.getLocation(), Event: event,
				Interval: trace.Interval{From: o.greatestTime - o.slack, To: o.greatestTime},
			})
		}
	}
}

func (o *kslackOperator) getRetainedEvents() trace.RetainedEvents {
	var events []window.Event
	for _, entry := range slices.SortedFunc(slices.Values(slices.Concat(o.buffered, o.pending)), compareReorderEntries) {
		events = append(events, entry.event)
	}
	return o.newRetainedEvents(events)
}

// reorderEntry is a retained event with its time, and its arrival number, which breaks ties.
type reorderEntry struct {
	event        window.Event
	time, serial int64
}

func compareReorderEntries(a, b *reorderEntry) int {
	return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.serial, b.serial))
}

// reorderHeap implements heap.Interface.
type reorderHeap []*reorderEntry

func (h reorderHeap) Len() int           { return len(h) }
func (h reorderHeap) Less(i, j int) bool { return compareReorderEntries(h[i], h[j]) < 0 }
func (h reorderHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *reorderHeap) Push(entry any)    { *h = append(*h, entry.(*reorderEntry)) }

func (h *reorderHeap) Pop() any {
	last := len(*h) - 1
	entry := (*h)[last]
	*h = (*h)[:last]
	return entry
}
