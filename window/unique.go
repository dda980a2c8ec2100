package window

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

const keyExpectation = "an expression of any type but object"

// The parameters of the unique windows.
var (
	uniqueKeyParameter  = &Parameter{Name: "key", Expectation: keyExpectation, IsKey: true}
	uniqueKeysParameter = &Parameter{Name: "key", Placeholder: "key, ...", Expectation: keyExpectation, IsKey: true, IsRepeated: true}
	keyCountParameter   = newCountParameter(1)
)

// Duplicate describes two events with the same key, of which a window has kept one.
type Duplicate struct {
	// Removed is the event that the window has not kept.
	Removed Event
	KeptID  int32
	// IsReplaced is true if Removed is the earlier event.
	IsReplaced bool
	// WasCurrent is true if the window has emitted Removed.
	WasCurrent bool
	// IsRowFree is true if the window has not emitted the row of Removed, and no longer references it.
	IsRowFree bool
}

// Content is the set of events that a join searches, for a window with [Properties.MaintainsContent].
// A row slice identifies its event.
type Content interface {
	AddToContent(*Event)
	// ReplaceInContent gives an event the position of the event with the row old.
	ReplaceInContent(old value.Row, e *Event)
	RemoveFromContent(value.Row)
	// ConsumeSearch reports whether a join has searched the content since the previous call.
	ConsumeSearch() bool
}

// unsearchedContent is the Content of a window that no join reads.
type unsearchedContent struct{}

func (unsearchedContent) AddToContent(*Event)                {}
func (unsearchedContent) ReplaceInContent(value.Row, *Event) {}
func (unsearchedContent) RemoveFromContent(value.Row)        {}
func (unsearchedContent) ConsumeSearch() bool                { return false }

func (s *Setup) getContent() Content {
	if s.Content == nil {
		return unsearchedContent{}
	}
	return s.Content
}

// SharedUniqueState is the state that Siddhi keeps once for all partition instances of a unique window.
type SharedUniqueState struct {
	// batch is the open batch, or the emitted batch of unique:TUMBLING_EXTERNAL_TIME.
	batch keyedBatch
	// maxTimestamp is the greatest timestamp that has requested a timer of unique:SLIDING_TIME.
	maxTimestamp    int64
	hasMaxTimestamp bool
}

// keyReader evaluates the key of a window that has one key argument.
type keyReader struct {
	evaluateKey   func(*Event) value.Row
	crashesOnNull bool
}

func newKeyReader(setup Setup) keyReader {
	return keyReader{setup.EvaluateKey, setup.Variants.Contains(deviation.NullCrash)}
}

func (r *keyReader) readKey(e *Event) value.Value {
	key := r.evaluateKey(e)[0]
	if r.crashesOnNull && key.IsNull() {
		deviation.NullCrash.ThrowException("a unique window got a null key")
	}
	return key
}

// dropDuplicate records that e is dropped, because the event keptID has its key.
func (o *Output) dropDuplicate(e *Event, keptID int32) {
	o.Duplicates = append(o.Duplicates, Duplicate{Removed: *e, KeptID: keptID, IsRowFree: true})
}

// expireReplaced expires old, which has the key of the arriving event.
func (o *Output) expireReplaced(old, arriving *Event, now int64) {
	o.Duplicates = append(o.Duplicates, Duplicate{Removed: *old, KeptID: arriving.ID, IsReplaced: true, WasCurrent: true})
	o.emitExpired(old, now)
}
