package operator

import (
	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// deduplicateOperator implements [window.Deduplicate]. Its timers emit nothing,
// so it applies the due ones when a chunk arrives, and uses no scheduler.
type deduplicateOperator struct {
	streamFunctionInstance
	throwsOnNull bool
	// unsetTimer has the class that the timers have in Siddhi.
	unsetTimer *scheduler.Timer
	passedKeys fifoQueue[passedKey]
	// eventIDsByKey has the keys in passedKeys.
	eventIDsByKey value.Map[int32]
	// timers is in the order in which the timers were set, which is the order in which they fire.
	timers fifoQueue[evictionTimer]
}

// evictionTimer is due at its timestamp, or in the instant in which it is set if that is later.
type evictionTimer struct{ timestamp, dueAt int64 }

type passedKey struct {
	key       [1]value.Value
	timestamp int64
}

func newDeduplicateFactory(c *compiledStreamFunction) operatorFactory {
	c.selectIntDuration()
	throwsOnNull := canBeNull(c.Keys[0]) && c.runtime.selectVariant(deviation.NullCrash, c.Syntax.Pos)
	unsetTimer := &scheduler.Timer{Class: c.timerClass}
	return func(instance *queryInstance, next Operator) Operator {
		return &deduplicateOperator{compiledStreamFunction: c, query: instance, next: next, throwsOnNull: throwsOnNull, unsetTimer: unsetTimer}
	}
}

func (o *deduplicateOperator) ProcessChunk(chunk []window.Event) {
	r := o.runtime
	for firedThrough := r.getFiredThrough(o.unsetTimer); !o.timers.isEmpty() && o.timers.getFront().dueAt <= firedThrough; {
		o.forwardEmptyChunk()
		o.evictKeys(o.timers.getFront().timestamp)
		o.timers.dropFront()
	}
	passed := r.acquireBuffer()
	for i := range chunk {
		if o.admitEvent(&chunk[i]) {
			passed.Events = append(passed.Events, chunk[i])
		}
	}
	o.forwardOutput(passed)
}

// admitEvent queues the event's key and returns true, unless the event is a duplicate.
func (o *deduplicateOperator) admitEvent(event *window.Event) bool {
	o.evictKeys(event.Time)
	key := o.evaluateKey(event)
	if o.throwsOnNull && key[0].IsNull() {
		deviation.NullCrash.ThrowException(o.Type.Name + " got a null key")
	}
	if originalID, isDuplicate := o.eventIDsByKey.Get(key); isDuplicate {
		if r := o.runtime; r.isTracing() {
			r.recordTrace(trace.Record{Kind: trace.Deduplicated, Location: o.getLocation(), Event: *event, GroupKey: key}, originalID)
		}
		return false
	}
	o.eventIDsByKey.Set(key, event.ID)
	o.passedKeys.pushItem(passedKey{key: [1]value.Value(key), timestamp: event.Time})
	deadline := window.AddDuration(event.Time, o.Args.Period)
	o.timers.pushItem(evictionTimer{timestamp: deadline, dueAt: max(deadline, o.runtime.Env.Now)})
	return true
}

// evictKeys removes the leading keys that are more than one period older than timestamp.
func (o *deduplicateOperator) evictKeys(timestamp int64) {
	for !o.passedKeys.isEmpty() && window.AddDuration(o.passedKeys.getFront().timestamp, o.Args.Period) < timestamp {
		o.eventIDsByKey.Delete(o.passedKeys.getFront().key[:])
		o.passedKeys.dropFront()
	}
}

// fifoQueue is a queue whose operations take amortized constant time. The zero value is empty.
type fifoQueue[T any] struct {
	items      []T
	frontIndex int
}

func (q *fifoQueue[T]) isEmpty() bool { return len(q.items) == 0 }

func (q *fifoQueue[T]) getFront() *T { return &q.items[q.frontIndex] }

func (q *fifoQueue[T]) pushItem(item T) { q.items = append(q.items, item) }

func (q *fifoQueue[T]) dropFront() {
	if q.frontIndex++; 2*q.frontIndex >= len(q.items) {
		count := copy(q.items, q.items[q.frontIndex:])
		clear(q.items[count:])
		q.items, q.frontIndex = q.items[:count], 0
	}
}
