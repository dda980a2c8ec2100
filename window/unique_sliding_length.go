package window

import (
	"container/list"
	"iter"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var uniqueSlidingLengthType = Type{
	Name:        "unique:SLIDING_LENGTH",
	ClassicName: "unique:length",
	Signatures:  [][]*Parameter{{uniqueKeyParameter, keyCountParameter}},
	GetProperties: func(*Args) Properties {
		return Properties{
			EmitsExpired: true, UsesCount: true, IsBatchInSiddhi: true, MaintainsContent: true,
			RetainsExpiredUnder: deviation.UniqueLengthCursor, SiddhiJoin: SiddhiJoin{ObservesSearches: true},
		}
	},
	ListDeviations: func(*Args, *Context) []*deviation.Deviation {
		return deviationList{deviation.NullCrash, deviation.UniqueLengthChunk, deviation.UniqueLengthCursor}
	},
	New: func(a *Args, s Setup) Window {
		var w Window
		if reader := newKeyReader(s); s.Variants.Contains(deviation.UniqueLengthCursor) {
			w = &cursorUniqueLength{keyReader: reader, content: s.getContent(), maxCount: a.N}
		} else {
			w = &uniqueSlidingLength{keyReader: reader, content: s.getContent(), maxCount: a.N}
		}
		if s.Variants.Contains(deviation.UniqueLengthChunk) {
			return chunkTruncatingWindow{w}
		}
		return w
	},
}

// uniqueSlidingLength retains the latest event of the maxCount keys that arrived last.
type uniqueSlidingLength struct {
	clockless
	keyReader
	keyedQueue
	maxCount int
}

func (w *uniqueSlidingLength) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		key := w.readKey(e)
		if w.expireKey(key, e, now, out); w.getLength() == w.maxCount {
			w.expireNode(w.first, now, out)
		}
		w.pushEvent(key, e)
		out.emitCurrent(e)
	}
}

// chunkTruncatingWindow is the variant for [deviation.UniqueLengthChunk].
type chunkTruncatingWindow struct{ Window }

func (w chunkTruncatingWindow) Add(now int64, chunk []Event, out *Output) {
	w.Window.Add(now, chunk[:min(1, len(chunk))], out)
}

// cursorUniqueLength is the variant of unique:SLIDING_LENGTH for [deviation.UniqueLengthCursor].
// Siddhi never forgets a key, and searches its queue with an iterator that it never rewinds.
type cursorUniqueLength struct {
	clockless
	keyReader
	content     Content
	maxCount    int
	latestByKey value.Map[*cursorEntry]
	queue       list.List // of *cursorEntry
	// cursorSerial is the serial of the last entry that the iterator has passed.
	cursorSerial, lastSerial int64
	// isStuck is true if that entry has left the queue. The iterator then finds no other.
	isStuck bool
	// isSealed is true if the last entry was removed. Siddhi then appends to the removed entry.
	isSealed bool
}

type cursorEntry struct {
	Event
	serial int64
	// element is nil if the entry is not in the queue.
	element *list.Element
}

func getCursorEntry(element *list.Element) *cursorEntry { return element.Value.(*cursorEntry) }

func (w *cursorUniqueLength) Add(now int64, chunk []Event, out *Output) {
	if w.content.ConsumeSearch() {
		w.moveCursorToEnd()
	}
	for i := range chunk {
		e := &chunk[i]
		key := value.Row{w.readKey(e)}
		if latest, isKnown := w.latestByKey.Get(key); isKnown {
			out.expireReplaced(&latest.Event, e, now)
			w.removeIfPastCursor(latest)
		} else if w.latestByKey.Len() >= w.maxCount {
			front := getCursorEntry(w.queue.Front())
			out.emitExpired(&front.Event, now)
			w.removeEntry(front)
			w.isStuck = w.isStuck || front.serial == w.cursorSerial
		}
		w.lastSerial++
		entry := &cursorEntry{Row: e.Row, Time: e.Time, ID: e.ID, Kind: Expired, serial: w.lastSerial}
		w.latestByKey.Set(key, entry)
		if w.isSealed = w.isSealed && w.queue.Len() > 0; !w.isSealed {
			entry.element = w.queue.PushBack(entry)
			w.content.AddToContent(e)
		}
		out.emitCurrent(e)
	}
}

func (w *cursorUniqueLength) removeIfPastCursor(entry *cursorEntry) {
	if w.isStuck {
		return
	}
	if entry.element != nil && entry.serial > w.cursorSerial {
		w.isSealed = w.isSealed || entry.element.Next() == nil
		w.removeEntry(entry)
	}
	w.moveCursorToEnd()
}

func (w *cursorUniqueLength) moveCursorToEnd() {
	if w.cursorSerial, w.isStuck = 0, false; w.queue.Len() > 0 {
		w.cursorSerial = getCursorEntry(w.queue.Back()).serial
	}
}

func (w *cursorUniqueLength) removeEntry(entry *cursorEntry) {
	w.queue.Remove(entry.element)
	entry.element = nil
	w.content.RemoveFromContent(entry.Row)
}

func (w *cursorUniqueLength) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for element := w.queue.Front(); element != nil && yield(getCursorEntry(element).Event); {
			element = element.Next()
		}
	}
}
