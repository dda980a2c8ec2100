package explain

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// joinTrigger is the latest event that triggered one side of a join.
type joinTrigger struct {
	at      int64
	eventID int32
}

func (c *traceCollector) observeJoinTrigger(record *trace.Record) {
	trigger := joinTrigger{record.At, record.Event.ID}
	if record.Kind == trace.Joined {
		trigger.eventID = record.ParentIDs[record.InputIndex]
	}
	c.joinTriggers[record.Location] = trigger
}

// describeJoinOrder explains an event that reaches a join only after a row derived from it has triggered the other side.
// It returns nil for any other drop.
func (c *traceCollector) describeJoinOrder(record *trace.Record) []string {
	isJoinDrop := record.Kind == trace.WindowEmitted || record.Kind == trace.Unmatched && record.Stream == nil
	if !isJoinDrop || record.Query.GetJoin() == nil || record.Event.Kind != window.Current {
		return nil
	}
	otherSide := record.Location
	otherSide.InputIndex = record.Query.GetJoin().GetOtherSide(record.GetInput()).Index
	trigger, hasTrigger := c.joinTriggers[otherSide]
	if !hasTrigger || trigger.at != record.At {
		return nil
	}
	earlierQuery := c.findReadingQuery(trigger.eventID, record.Event.ID)
	if earlierQuery == nil || earlierQuery == record.Query {
		return nil
	}
	return []string{
		capitalizeSentence(formatSentence("%s ran before the join's window received this event, so its result, %s, triggered the join too early to match it.",
			formatQueryName(earlierQuery), c.formatEvent(trigger.eventID))),
		formatSentence("Queries read a stream in source order. To include the event, move the join before %s.", formatQueryName(earlierQuery)),
	}
}

// findReadingQuery returns the query that read the event ancestorID on the way to the event id, or nil.
// It visits a bounded number of events.
func (l *Lineage) findReadingQuery(id, ancestorID int32) *plan.Query {
	const maxVisitedCount = 200
	for queue, i := []int32{id}, 0; i < min(len(queue), maxVisitedCount); i++ {
		derivation := l.getEvent(queue[i]).derivation
		if derivation == nil {
			continue
		}
		for _, inputID := range l.listInputIDs(l.getSourceEventID(queue[i])) {
			if inputID == ancestorID {
				return derivation.Query
			}
			queue = append(queue, inputID)
		}
	}
	return nil
}
