package window

var includeTriggerParameter = newFlagParameter("includeTrigger", func(args *Args, flag bool) { args.IncludeTrigger = flag })

var tumblingExpressionType = Type{
	Name:        "TUMBLING_EXPRESSION",
	ClassicName: "expressionBatch",
	Signatures: [][]*Parameter{
		{conditionParameter},
		{conditionParameter, includeTriggerParameter},
		{conditionParameter, includeTriggerParameter, currentParameter},
	},
	GetProperties: func(args *Args) Properties {
		properties := getBatchProperties(args)
		if properties.SiddhiJoin = (SiddhiJoin{Content: OpenBatchContent, OmitsResets: true}); args.Current {
			properties.SiddhiJoin.Content = EmptyContent
		}
		properties.HasOnlyImplicitResets = true
		properties.ClosesBatchOnNextEvent = !args.IncludeTrigger
		return properties
	},
	ListDeviations: listTumblingExpressionDeviations,
	New: func(a *Args, s Setup) Window {
		w := tumblingExpression{
			mode:           selectBatchMode(a.Current, false),
			condition:      s.Condition,
			includeTrigger: a.IncludeTrigger,
		}
		if !s.Variants.IsEmpty() {
			return &deviatingTumblingExpression{w, s.Variants}
		}
		return &w
	},
}

// tumblingExpression closes a batch when an arriving event, the trigger, would make its condition false.
type tumblingExpression struct {
	clockless
	batchBuffer
	condition      Condition
	includeTrigger bool
	// unprocessedEvents is the rest of the chunk, from the event that is being tested. It is nil after Add has returned.
	unprocessedEvents []Event
}

func (w *tumblingExpression) Add(now int64, chunk []Event, out *Output) {
	w.addEvents(now, chunk, out, w.addTrigger)
}

// addEvents passes each event that makes the condition false to processTrigger.
func (w *tumblingExpression) addEvents(now int64, chunk []Event, out *Output, processTrigger func(*Event, int64, *Output)) {
	for i := range chunk {
		w.unprocessedEvents = chunk[i:]
		if e := &chunk[i]; w.addAndTest(*e) {
			w.appendEvent(e, out)
		} else {
			processTrigger(e, now, out)
		}
		out.EndChunk()
	}
	w.unprocessedEvents = nil
}

// CompleteOutput implements [Interruptible]. The event whose condition threw and all later ones never enter the batch.
func (w *tumblingExpression) CompleteOutput(out *Output) {
	for i := range w.unprocessedEvents {
		out.emitExpired(&w.unprocessedEvents[i], w.unprocessedEvents[i].Time)
	}
	w.unprocessedEvents = nil
}

// addTrigger closes the open batch, and adds trigger to that batch or to the next one.
func (w *tumblingExpression) addTrigger(trigger *Event, now int64, out *Output) {
	if w.includeTrigger || w.openCount == 0 {
		w.appendEvent(trigger, out)
		w.closeAndResetCondition(now, out)
		return
	}
	w.closeAndResetCondition(now, out)
	w.addWithoutTest(trigger)
	w.appendEvent(trigger, out)
}

func (w *tumblingExpression) addWithoutTest(e *Event) {
	w.condition.Add(*e)
	w.condition.CommitUpdate()
}

func (w *tumblingExpression) addAndTest(e Event) bool {
	first := e
	if w.openCount > 0 {
		first = *w.events.getEvent(w.events.length - w.openCount)
	}
	w.condition.Add(e)
	return w.condition.IsTrue(e, first, e)
}

// closeAndResetCondition closes the batch. Events that become current here get the timestamp now.
func (w *tumblingExpression) closeAndResetCondition(now int64, out *Output) {
	for i := w.emittedCount; i < w.events.length; i++ {
		w.events.getEvent(i).Time = now
	}
	w.closeBatch(now, Event{Time: now}, out)
	w.condition.Reset()
}
