package window

import "github.com/windowsim/windowsim/window/deviation"

var slidingExpressionType = Type{
	Name:        "SLIDING_EXPRESSION",
	ClassicName: "expression",
	Signatures:  [][]*Parameter{{conditionParameter}},
	GetProperties: func(*Args) Properties {
		return Properties{EmitsExpired: true}
	},
	ListDeviations: func(*Args, *Context) []*deviation.Deviation { return deviationList{deviation.EarlyExpiry} },
	New: func(_ *Args, s Setup) Window {
		w := slidingExpression{condition: s.Condition}
		if s.Variants.Contains(deviation.EarlyExpiry) {
			return &earlySlidingExpression{w}
		}
		return &w
	},
}

// slidingExpression expires its oldest events until its condition is true for the remaining ones.
type slidingExpression struct {
	clockless
	slidingBuffer
	condition Condition
}

func (w *slidingExpression) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		w.addEvent(&chunk[i], now, out)
	}
}

// CompleteOutput implements [Interruptible]. The event whose condition threw stays in the queue.
func (w *slidingExpression) CompleteOutput(out *Output) {
	if w.events.length > 0 {
		out.emitCurrent(w.events.getEvent(w.events.length - 1))
	}
}

func (w *slidingExpression) addEvent(e *Event, now int64, out *Output) {
	w.events.pushEvent(e)
	w.condition.Add(*e)
	for at := *e; !w.condition.IsTrue(at, *w.events.getFront(), *e); {
		at = *w.events.getFront()
		w.events.dropFront()
		if w.events.length == 0 { // the condition is false for e alone, which must be current before it expires
			w.condition.Remove(at)
			w.condition.CommitUpdate()
			out.emitCurrent(e)
			out.emitExpired(e, now)
			w.events.releaseIfEmpty()
			return
		}
		out.emitExpired(&at, now) // before Remove, which can throw
		w.condition.Remove(at)
		at.Kind, at.Time = Expired, now
	}
	out.emitCurrent(e)
}
