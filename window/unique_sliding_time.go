package window

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var uniqueSlidingTimeType = Type{
	Name:        "unique:SLIDING_TIME",
	ClassicName: "unique:time",
	Signatures:  [][]*Parameter{{uniqueKeyParameter, periodParameter}},
	GetProperties: func(args *Args) Properties {
		properties := slidingTimeType.GetProperties(args)
		properties.IsBatchInSiddhi, properties.MaintainsContent, properties.RetainsExpiredUnder = true, true, deviation.LateTimer
		return properties
	},
	ListDeviations: func(_ *Args, c *Context) []*deviation.Deviation {
		return deviationList{deviation.NullCrash}.
			appendIf(c.ReceivesOldTimestamps || c.IsPartitioned, deviation.LateTimer).
			appendIf(c.ReceivesOldTimestamps, deviation.EarlyExpiry)
	},
	New: func(a *Args, s Setup) Window {
		w := uniqueSlidingTime{
			keyReader: newKeyReader(s), content: s.getContent(), period: a.Period,
			expiresOnArrival: s.Variants.Contains(deviation.EarlyExpiry),
		}
		if s.Variants.Contains(deviation.LateTimer) {
			return &lateTimerUniqueTime{uniqueSlidingTime: w, shared: s.SharedUniqueState, isAttributeRead: s.Context.IsAttributeRead}
		}
		return &w
	},
}

// uniqueSlidingTime retains an event until its timestamp is one period old, or until its key arrives again.
type uniqueSlidingTime struct {
	keyReader
	keyedQueue
	period int64
	// expiresOnArrival selects [deviation.EarlyExpiry].
	expiresOnArrival bool
}

func (w *uniqueSlidingTime) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		key := w.readKey(e)
		w.expireKey(key, e, now, out)
		w.pushEvent(key, e)
		w.expireDueEvents(w.getUnexpiringArrival(), now, out)
		out.emitCurrent(e)
	}
}

// getUnexpiringArrival returns the node of the arriving event, or nil if that event can expire before it is current.
func (w *uniqueSlidingTime) getUnexpiringArrival() *keyedNode {
	if w.expiresOnArrival {
		return nil
	}
	return w.last
}

func (w *uniqueSlidingTime) isDue(node, excluded *keyedNode, now int64) bool {
	return node != nil && node != excluded && hasElapsed(w.period, node.Time, now)
}

func (w *uniqueSlidingTime) expireDueEvents(excluded *keyedNode, now int64, out *Output) {
	for w.isDue(w.first, excluded, now) {
		w.expireNode(w.first, now, out)
	}
}

func (w *uniqueSlidingTime) Tick(now int64, out *Output) {
	w.expireDueEvents(nil, now, out)
	w.releaseIfEmpty()
}

func (w *uniqueSlidingTime) Deadline() int64 {
	if w.first == nil {
		return Never
	}
	return AddDuration(w.first.Time, w.period)
}

// lateTimerUniqueTime is the variant of unique:SLIDING_TIME for [deviation.LateTimer]. Only a timestamp above those
// of all partition instances requests a timer, so due events can remain. An arrival then expires only some of them.
type lateTimerUniqueTime struct {
	uniqueSlidingTime
	shared          *SharedUniqueState
	isAttributeRead []bool
	// timers holds the timestamps that requested a timer.
	timers eventQueue
	// latestByKey includes the keys whose event has expired.
	latestByKey value.Map[Event]
	// isSealed is true from the removal of an arrival behind other events until the queue is empty.
	// Siddhi's tail pointer stays on the removed event, so later arrivals do not enter the queue.
	isSealed bool
}

func (w *lateTimerUniqueTime) Add(now int64, chunk []Event, out *Output) {
	// If an expired arrival seals the queue, it is both an output event and the tail to which Siddhi appends.
	// The next arrivals, chunk[linkedFrom:linkedTo], then replace the output events from cutIndex on.
	var cutIndex, linkedFrom, linkedTo int
	for i := range chunk {
		e := &chunk[i]
		key := w.readKey(e)
		if shared := w.shared; !shared.hasMaxTimestamp || e.Time > shared.maxTimestamp {
			shared.maxTimestamp, shared.hasMaxTimestamp = e.Time, true
			w.timers.pushEvent(&Event{Time: e.Time})
		}
		if w.isSealed = w.isSealed && w.first != nil; w.isSealed && cutIndex > 0 && linkedTo == i {
			linkedTo++
		}
		if tailEnd := w.insertEvent(key, e, now, out); tailEnd > 0 && linkedFrom == linkedTo {
			cutIndex, linkedFrom, linkedTo = tailEnd, i+1, i+1
		}
		out.emitCurrent(e)
	}
	if linkedFrom < linkedTo {
		out.Events = out.Events[:cutIndex]
		for i := linkedFrom; i < linkedTo; i++ {
			out.emitExpired(&chunk[i], chunk[i].Time)
		}
	}
}

// insertEvent follows Siddhi's scan of the queue. If the key is known, the scan skips all events up to one that
// equals the key's latest event. It returns to the front only if the event after that one is due.
// tailEnd is the number of output events up to the expiry of e if that is the queue's stale tail, and otherwise 0.
func (w *lateTimerUniqueTime) insertEvent(key value.Value, e *Event, now int64, out *Output) (tailEnd int) {
	latest, isKnown := w.latestByKey.Get(value.Row{key})
	w.latestByKey.Set(value.Row{key}, *e)
	switch old := w.findNode(key); {
	case old != nil && (!w.isSealed || w.isEqual(&old.Event, &latest)):
		successor := old.next
		w.expireKey(key, e, now, out)
		arrival := w.appendArrival(key, e)
		if successor == nil {
			successor = arrival
		}
		if excluded := w.getUnexpiringArrival(); w.isDue(successor, excluded, now) {
			if w.expireNode(successor, now, out); successor == arrival && w.first != nil {
				w.isSealed, tailEnd = true, len(out.Events)
			}
			w.expireDueEvents(excluded, now, out)
		}
	case !isKnown:
		w.appendArrival(key, e)
		w.expireDueEvents(w.getUnexpiringArrival(), now, out)
	case w.expiresOnArrival && !w.isSealed && w.isEqual(&latest, e):
		out.emitExpired(e, now)
		w.isSealed = true
	default:
		w.appendArrival(key, e)
	}
	return tailEnd
}

// appendArrival returns the new node of e, or nil if the queue is sealed.
func (w *lateTimerUniqueTime) appendArrival(key value.Value, e *Event) *keyedNode {
	if w.isSealed {
		return nil
	}
	w.pushEvent(key, e)
	return w.last
}

func (w *lateTimerUniqueTime) isEqual(a, b *Event) bool {
	for i, isRead := range w.isAttributeRead {
		if isRead && !value.Equal(a.Row[i], b.Row[i]) {
			return false
		}
	}
	return a.Time == b.Time
}

func (w *lateTimerUniqueTime) Tick(now int64, out *Output) {
	w.timers.dropDueEvents(w.period, now)
	w.timers.releaseIfEmpty()
	w.uniqueSlidingTime.Tick(now, out)
}

func (w *lateTimerUniqueTime) Deadline() int64 { return w.timers.getFrontDeadline(w.period) }
