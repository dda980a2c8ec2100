package window

import (
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
)

// earlySlidingExpression is the variant of SLIDING_EXPRESSION for [deviation.EarlyExpiry].
type earlySlidingExpression struct{ slidingExpression }

func (w *earlySlidingExpression) Add(now int64, chunk []Event, out *Output) {
	for i := range chunk {
		if w.addEvent(&chunk[i], now, out); w.events.length == 0 {
			slices.Reverse(out.Events[len(out.Events)-2:])
		}
	}
}

func listTumblingExpressionDeviations(args *Args, c *Context) []*deviation.Deviation {
	return deviationList{deviation.EarlyExpiry}.
		appendIf(c.ConditionHasAggregates, deviation.TriggerCountedTwice).
		appendIf(args.IncludeTrigger && !args.Current && c.ReadsTimestamp, deviation.StaleStamp)
}

// deviatingTumblingExpression holds the variants of TUMBLING_EXPRESSION. They differ only in how a batch closes.
type deviatingTumblingExpression struct {
	tumblingExpression
	variants deviation.Set
}

func (w *deviatingTumblingExpression) Add(now int64, chunk []Event, out *Output) {
	w.addEvents(now, chunk, out, w.closeOnTrigger)
}

func (w *deviatingTumblingExpression) closeOnTrigger(trigger *Event, now int64, out *Output) {
	leavesWithBatch := w.includeTrigger || w.openCount == 0
	switch {
	case w.openCount == 0 && w.variants.Contains(deviation.EarlyExpiry):
		w.expireEmitted(0, now, out)
		out.emitExpired(trigger, now)
		out.emitEvent(trigger, Current, now)
		out.emitReset(Event{Time: now})
		w.condition.Reset()
	case w.openCount > 0 && w.includeTrigger && w.variants.Contains(deviation.StaleStamp):
		w.addTrigger(trigger, now, out)
		out.Events[len(out.Events)-1].Time = trigger.Time
	default:
		w.addTrigger(trigger, now, out)
	}
	if leavesWithBatch && w.variants.Contains(deviation.TriggerCountedTwice) {
		w.addWithoutTest(trigger)
	}
}
