package window

import (
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// Context describes how a worker uses a window, as far as that decides which of Siddhi's deviations apply.
type Context struct {
	IsNamed, IsPartitioned, IsJoined bool
	// OutputsExpired is true if the query inserts expired events, or the named window outputs them.
	OutputsExpired bool
	// ReadsTimestamp is true if a timestamp that the window emits can reach eventTimestamp() or another window.
	ReadsTimestamp bool
	// ReceivesOldTimestamps is true if an event can arrive with a timestamp before the clock.
	ReceivesOldTimestamps bool
	// IsPlayback is true if the clock jumps past deadlines. HasHeartbeat is true if it also moves without events.
	IsPlayback, HasHeartbeat bool
	// DiscardsEmptyState is true if Siddhi discards the state of an instance that a timer has emptied.
	DiscardsEmptyState bool
	// StartTime is the clock at the start of the run.
	StartTime int64
	// ConditionHasAggregates is true if [Setup.Condition] has state.
	ConditionHasAggregates bool
	// ConstantTypes holds the type of each argument that is a constant, and Null for an attribute.
	ConstantTypes []value.Type
	// AttributeTypes holds the types of the input's attributes.
	AttributeTypes []value.Type
	// SelectedColumns holds the attribute index, or ComputedColumn, of each item of the select list.
	// It is nil if there is no list, or if the list copies all attributes in order.
	SelectedColumns []int
	// IsAttributeRead holds, for a window with keys, whether Siddhi's events have each attribute. They omit those that the query does not read.
	IsAttributeRead []bool
	// KeyTypes holds the types of the arguments with [Parameter.IsKey].
	KeyTypes []value.Type
}

// ComputedColumn stands for a select item that is not a plain attribute.
const ComputedColumn = -1

// Rejection is the reason for which Siddhi does not load a window.
type Rejection struct {
	Deviation *deviation.Deviation
	Message   string
}

// deviationList collects the result of [Type.ListDeviations].
type deviationList []*deviation.Deviation

func (l deviationList) appendIf(applies bool, d *deviation.Deviation) deviationList {
	if applies {
		return append(l, d)
	}
	return l
}
