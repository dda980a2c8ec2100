package window

import (
	"iter"
	"weak"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// keyedBatch holds one event per key, in the order of each key's first arrival. The zero value is empty.
type keyedBatch struct {
	events     []Event
	keys       []value.Value
	indexByKey value.Map[int]
	// isLocked is true while [deviation.FullBatchDrop] drops all events.
	isLocked bool
}

// findEvent returns the event of key, or nil.
func (b *keyedBatch) findEvent(key value.Value) *Event {
	if index, found := b.indexByKey.Get(value.Row{key}); found {
		return &b.events[index]
	}
	return nil
}

// putEvent appends e, or overwrites old, which is the result of findEvent.
func (b *keyedBatch) putEvent(key value.Value, old, e *Event, content Content) {
	if old != nil {
		content.ReplaceInContent(old.Row, e)
		*old = *e
		return
	}
	b.indexByKey.Set(value.Row{key}, len(b.events))
	b.events, b.keys = append(b.events, *e), append(b.keys, key)
	content.AddToContent(e)
}

// mergeBatch puts all events of source.
func (b *keyedBatch) mergeBatch(source *keyedBatch, content Content) {
	for i, key := range source.keys {
		b.putEvent(key, b.findEvent(key), &source.events[i], content)
	}
}

// clearEvents empties the batch and keeps its memory.
func (b *keyedBatch) clearEvents(content Content) {
	for i := range b.keys {
		b.indexByKey.Delete(b.keys[i : i+1])
		content.RemoveFromContent(b.events[i].Row)
	}
	clear(b.events)
	clear(b.keys)
	b.events, b.keys = b.events[:0], b.keys[:0]
}

// yieldEvents yields events with the given kind, and reports whether to continue.
func yieldEvents(events []Event, kind Kind, yield func(Event) bool) bool {
	for _, e := range events {
		if e.Kind = kind; !yield(e) {
			return false
		}
	}
	return true
}

func iterateBatches(emitted, open []Event) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		if yieldEvents(emitted, Expired, yield) {
			yieldEvents(open, Current, yield)
		}
	}
}

// uniqueBatchBuffer is the state that the unique tumbling windows share, except unique:TUMBLING_EXTERNAL_TIME.
type uniqueBatchBuffer struct {
	keyReader
	keepsFirst    bool
	markHashOrder func()
	// open is shared under [deviation.SharedUniqueBatch]. openContent follows it.
	open        *keyedBatch
	openContent Content
	emitted     []Event
	// resetSource is the first event of the last batch. Its row is a copy once that batch has expired.
	resetSource    Event
	resetRowBuffer value.Row
	// releasedMemory points weakly to what releaseMemory dropped, so a busy window keeps its memory and an idle one does not.
	// spareMemory is that object while it is empty.
	releasedMemory weak.Pointer[batchMemory]
	spareMemory    *batchMemory
}

// batchMemory is the capacity of an empty uniqueBatchBuffer.
type batchMemory struct {
	open    keyedBatch
	emitted []Event
}

func getUniqueBatchProperties(args *Args) Properties {
	properties := getBatchProperties(args)
	properties.AlwaysExpires, properties.SiddhiJoin = true, SiddhiJoin{OmitsResets: true, HasHashOrder: true}
	return properties
}

func newUniqueBatchBuffer(setup Setup, keepsFirst bool, openContent Content) uniqueBatchBuffer {
	return uniqueBatchBuffer{
		keyReader: newKeyReader(setup), keepsFirst: keepsFirst, markHashOrder: setup.MarkHashOrder,
		open: selectKeyedBatch(setup), openContent: openContent,
	}
}

// selectKeyedBatch returns a new batch, or the shared one under [deviation.SharedUniqueBatch].
func selectKeyedBatch(setup Setup) *keyedBatch {
	if setup.Variants.Contains(deviation.SharedUniqueBatch) {
		return &setup.SharedUniqueState.batch
	}
	return new(keyedBatch)
}

// insertEvent adds e to the open batch, unless keepsFirst drops it. It returns the batch's number of keys.
func (b *uniqueBatchBuffer) insertEvent(e *Event, out *Output) (keyCount int) {
	if b.open.events == nil && b.emitted == nil {
		b.reclaimMemory()
	}
	key := b.readKey(e)
	old := b.open.findEvent(key)
	switch {
	case old != nil && b.keepsFirst:
		out.dropDuplicate(e, old.ID)
		return len(b.open.events)
	case old != nil:
		out.Duplicates = append(out.Duplicates, Duplicate{Removed: *old, KeptID: e.ID, IsReplaced: true, IsRowFree: true})
	}
	b.open.putEvent(key, old, e, b.openContent)
	return len(b.open.events)
}

// closeBatch emits one chunk: the previous batch as expired, and the open batch with the timestamp now.
func (b *uniqueBatchBuffer) closeBatch(now int64, out *Output) {
	if b.markHashOrder != nil && max(len(b.emitted), len(b.open.events)) > 1 {
		b.markHashOrder()
	}
	for i := range b.emitted {
		out.emitExpired(&b.emitted[i], now)
	}
	clear(b.emitted)
	b.emitted = append(b.emitted[:0], b.open.events...)
	b.open.clearEvents(b.openContent)
	if len(b.emitted) > 0 {
		out.emitReset(b.resetSource)
		for i := range b.emitted {
			b.emitted[i].Time = now
			out.emitCurrent(&b.emitted[i])
		}
		b.resetSource = b.emitted[0]
	} else {
		b.releaseMemory()
	}
	out.EndChunk()
}

// releaseMemory drops the references of an empty window to its last batch, and the capacity left from a peak.
func (b *uniqueBatchBuffer) releaseMemory() {
	b.resetRowBuffer = append(b.resetRowBuffer[:0], b.resetSource.Row...)
	b.resetSource.Row = b.resetRowBuffer
	if max(cap(b.emitted), cap(b.open.events)) > maxIdleCapacity {
		memory := b.spareMemory
		if memory == nil {
			memory = new(batchMemory)
		}
		*memory = batchMemory{*b.open, b.emitted}
		b.releasedMemory, b.spareMemory, b.emitted, *b.open = weak.Make(memory), nil, nil, keyedBatch{}
	}
}

// reclaimMemory undoes releaseMemory, unless the garbage collector has run. The window must be empty.
func (b *uniqueBatchBuffer) reclaimMemory() {
	if memory := b.releasedMemory.Value(); memory != nil {
		*b.open, b.emitted = memory.open, memory.emitted
		*memory, b.spareMemory, b.releasedMemory = batchMemory{}, memory, weak.Pointer[batchMemory]{}
	}
}

func (b *uniqueBatchBuffer) IterateRetainedEvents() iter.Seq[Event] {
	return iterateBatches(b.emitted, b.open.events)
}
