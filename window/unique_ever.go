package window

import (
	"iter"
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var uniqueEverType = Type{
	Name:        "unique:EVER",
	ClassicName: "unique:ever",
	Signatures:  [][]*Parameter{{uniqueKeysParameter}},
	GetProperties: func(*Args) Properties {
		return Properties{EmitsExpired: true, IsBatchInSiddhi: true, MaintainsContent: true, SiddhiJoin: SiddhiJoin{HasHashOrder: true}}
	},
	ListDeviations: listKeyListDeviations,
	New: func(_ *Args, s Setup) Window {
		return &uniqueEver{evaluateKey: selectKeyEvaluator(s), content: s.getContent()}
	},
}

var uniqueFirstType = Type{
	Name:        "unique:FIRST",
	ClassicName: "unique:first",
	Signatures:  [][]*Parameter{{uniqueKeysParameter}},
	GetProperties: func(*Args) Properties {
		return Properties{IsBatchInSiddhi: true, MaintainsContent: true, SiddhiJoin: SiddhiJoin{HasHashOrder: true}}
	},
	ListDeviations: listKeyListDeviations,
	New: func(_ *Args, s Setup) Window {
		return &uniqueFirst{evaluateKey: selectKeyEvaluator(s), content: s.getContent()}
	},
}

// uniqueEver retains the latest event of every key.
type uniqueEver struct {
	clockless
	evaluateKey func(*Event) value.Row
	content     Content
	// events is in the order of each key's first arrival.
	events     []Event
	indexByKey value.Map[int]
}

func (w *uniqueEver) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		key := w.evaluateKey(e)
		if index, found := w.indexByKey.Get(key); found {
			out.expireReplaced(&w.events[index], e, now)
			w.content.ReplaceInContent(w.events[index].Row, e)
			w.events[index] = *e
		} else {
			w.indexByKey.Set(key, len(w.events))
			w.events = append(w.events, *e)
			w.content.AddToContent(e)
		}
		out.emitCurrent(e)
	}
}

func (w *uniqueEver) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) { yieldEvents(w.events, Expired, yield) }
}

// uniqueFirst emits the first event of every key. It retains only the keys.
type uniqueFirst struct {
	clockless
	evaluateKey  func(*Event) value.Row
	content      Content
	firstIDByKey value.Map[int32]
}

func (w *uniqueFirst) Add(_ int64, chunk []Event, out *Output) {
	for i := range chunk {
		e := &chunk[i]
		key := w.evaluateKey(e)
		if firstID, found := w.firstIDByKey.Get(key); found {
			out.dropDuplicate(e, firstID)
			continue
		}
		w.firstIDByKey.Set(key, e.ID)
		w.content.AddToContent(e)
		out.emitCurrent(e)
	}
}

func (*uniqueFirst) IterateRetainedEvents() iter.Seq[Event] { return func(func(Event) bool) {} }

func listKeyListDeviations(_ *Args, c *Context) []*deviation.Deviation {
	return deviationList{}.appendIf(len(c.KeyTypes) > 1 || slices.Contains(c.KeyTypes, value.String), deviation.ConcatenatedKey)
}

// selectKeyEvaluator returns setup.EvaluateKey, or its variant for [deviation.ConcatenatedKey].
func selectKeyEvaluator(setup Setup) func(*Event) value.Row {
	evaluateKey := setup.EvaluateKey
	if !setup.Variants.Contains(deviation.ConcatenatedKey) {
		return evaluateKey
	}
	var text []byte
	return func(e *Event) value.Row {
		key := evaluateKey(e)
		if len(key) == 1 && key[0].Type() == value.String {
			return key
		}
		text = text[:0]
		for _, part := range key {
			text = part.AppendText(text)
		}
		key[0] = value.OfString(string(text))
		return key[:1]
	}
}
