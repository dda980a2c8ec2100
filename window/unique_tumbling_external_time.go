package window

import (
	"iter"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

var uniqueTumblingExternalTimeType = Type{
	Name:        "unique:TUMBLING_EXTERNAL_TIME",
	ClassicName: "unique:externalTimeBatch",
	Signatures: [][]*Parameter{
		{uniqueKeyParameter, timeParameter, periodParameter},
		{uniqueKeyParameter, timeParameter, periodParameter, startParameter},
		{uniqueKeyParameter, timeParameter, periodParameter, startParameter, timeoutParameter},
		{uniqueKeyParameter, timeParameter, periodParameter, startParameter, timeoutParameter, replaceParameter},
	},
	GetProperties: func(args *Args) Properties {
		properties := tumblingExternalTimeType.GetProperties(args)
		properties.SupportsFold, properties.MaintainsContent = false, true
		properties.SiddhiJoin.ThrowsOnSearch = args.Timeout == 0
		return properties
	},
	ListDeviations: func(args *Args, c *Context) []*deviation.Deviation {
		hasNoContent := args.Timeout == 0 && c.IsJoined && c.IsPartitioned
		hasPartialContent := args.Timeout > 0 && (c.IsJoined || c.IsNamed)
		return deviationList(listExternalBatchDeviations(args, c)).
			appendIf(!c.OutputsExpired && (hasNoContent || hasPartialContent), deviation.JoinContent).
			appendIf(c.IsPartitioned && (args.Timeout > 0 || c.OutputsExpired), deviation.SharedUniqueBatch)
	},
	FindRejection: func(args *Args, c *Context) *Rejection {
		const startIndex = 3
		if !args.HasStart || c.ConstantTypes[startIndex] != value.Long {
			return nil
		}
		return &Rejection{deviation.LongBatchStart, "unique:TUMBLING_EXTERNAL_TIME: expected a start of type int, such as 0, got a long"}
	},
	New: func(a *Args, s Setup) Window {
		isShared := s.Variants.Contains(deviation.SharedUniqueBatch)
		return newTumblingExternalTime(a, s, &uniqueExternalBatch{
			evaluateKey: s.EvaluateKey, content: s.getContent(), emitted: selectKeyedBatch(s),
			retainsOnlyTimeouts: s.Variants.Contains(deviation.JoinContent) || isShared && !s.Context.OutputsExpired,
			throwsOnEmit:        s.Variants.Contains(deviation.JoinContent) && a.Timeout == 0,
		})
	},
}

// uniqueExternalBatch replaces the batchBuffer of a tumblingExternalTime.
type uniqueExternalBatch struct {
	evaluateKey func(*Event) value.Row
	// pending holds the events that have arrived since the last output.
	pending keyedBatch
	// emitted is shared under [deviation.SharedUniqueBatch]. content follows it.
	emitted *keyedBatch
	content Content
	// hasTimedOut is true if emitted is part of the open batch.
	hasTimedOut bool
	// retainsOnlyTimeouts is true if a batch that an event closes is not added to emitted.
	retainsOnlyTimeouts bool
	// throwsOnEmit is true in a join in a partition, for whose instances Siddhi creates no emitted batch.
	throwsOnEmit bool
}

// insertEvent adds e to the open batch. resetRow stays referenced.
func (b *uniqueExternalBatch) insertEvent(e *Event, resetRow value.Row, out *Output) {
	key := b.evaluateKey(e)[0]
	old := b.pending.findEvent(key)
	if old != nil {
		out.Duplicates = append(out.Duplicates, Duplicate{Removed: *old, KeptID: e.ID, IsReplaced: true, IsRowFree: &old.Row[0] != &resetRow[0]})
	} else if emitted := b.emitted.findEvent(key); emitted != nil && b.hasTimedOut {
		out.Duplicates = append(out.Duplicates, Duplicate{Removed: *emitted, KeptID: e.ID, IsReplaced: true, WasCurrent: true})
	}
	b.pending.putEvent(key, old, e, unsearchedContent{})
}

// emitBatch emits the open batch as one chunk, unless it has no pending event. The batch stays open after a timeout.
func (b *uniqueExternalBatch) emitBatch(resetSource Event, isTimeout bool, out *Output) {
	if b.throwsOnEmit {
		deviation.JoinContent.ThrowException("unique:TUMBLING_EXTERNAL_TIME closed a batch in a join in a partition")
	}
	isRepeated := b.hasTimedOut
	if b.hasTimedOut = isTimeout; len(b.pending.events) == 0 {
		return
	}
	for i := range b.emitted.events {
		out.emitExpired(&b.emitted.events[i], resetSource.Time)
	}
	if !isRepeated {
		b.emitted.clearEvents(b.content)
	}
	batch, content := b.emitted, b.content
	if b.retainsOnlyTimeouts && !isTimeout {
		batch, content = new(keyedBatch), unsearchedContent{}
		batch.mergeBatch(b.emitted, content)
	}
	batch.mergeBatch(&b.pending, content)
	b.pending.clearEvents(unsearchedContent{})
	out.emitReset(resetSource)
	for i := range batch.events {
		out.emitCurrent(&batch.events[i])
	}
	out.EndChunk()
}

func (b *uniqueExternalBatch) iterateEvents() iter.Seq[Event] {
	return iterateBatches(b.emitted.events, b.pending.events)
}
