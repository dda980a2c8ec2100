package explain

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// Lineage records the inputs of each event. The rows of one group share one list of
// members, so its size is linear even if each of n rows aggregates n events.
type Lineage struct {
	// Origins is indexed by event ID. ID 0 means no event.
	Origins []Origin
	// Aggregations lists, for each group between two resets, the events that entered its aggregates.
	Aggregations [][]Member

	events    []*event // indexed by event ID; nil after eviction
	parentIDs []int32  // the parents of all events, concatenated
}

// Origin identifies the inputs of one event: its parents, and the members in
// Aggregations[AggregationIndex][MemberStart:MemberEnd] that had not expired when it was created.
type Origin struct {
	AggregationIndex, MemberStart, MemberEnd int32

	parentStart, parentEnd int32 // a range of Lineage.parentIDs
	isJoined, isMatch      bool
}

// Member is an event in a group's aggregates. It contributes to the rows whose ID is less than ExpiryID.
type Member struct{ EventID, ExpiryID int32 }

// notExpired is the ExpiryID of a member that has not expired.
const notExpired = math.MaxInt32

// event is a row as it was sent or emitted. Its stream is nil for a joined event, a match, and for a row that its query did not emit.
type event struct {
	at int64
	// lateness is at minus the timestamp of a sent event.
	lateness   int64
	stream     *plan.Stream
	row        value.Row
	derivation *rowDerivation
	bucket     *bucketSelection  // set for a row of an incremental aggregation
	intervals  []*WindowInterval // one for each window that it entered
}

// retainedEventCount is the number of events retained from the start of a long run, where tables are
// populated, and again from its end. The events in between are evicted to bound memory.
var retainedEventCount = 100_000

// getEvent returns an empty event if id was evicted.
func (l *Lineage) getEvent(id int32) *event {
	if int(id) >= len(l.events) || l.events[id] == nil {
		return &event{}
	}
	return l.events[id]
}

func (l *Lineage) evictOldEvent() {
	if id := len(l.events) - 1 - retainedEventCount; id > retainedEventCount {
		l.events[id] = nil
	}
}

// rowDerivation describes how the select stage created a row.
type rowDerivation struct {
	trace.Location
	at        int64
	isExpired bool
	groupKey  value.Row
	// memberCount is the number of events in the aggregates. unmatchedExpiryCount is the number removed without having been added.
	memberCount, unmatchedExpiryCount int32
	// collapsedCount is the number of rows of the same chunk that this row replaced.
	collapsedCount int
	havingReason   string // why the HAVING condition is true
}

func (d *rowDerivation) getInputLocation(inputIndex int) trace.Location {
	return trace.Location{Query: d.Query, InputIndex: inputIndex, InstanceKey: d.InstanceKey}
}

// groupState tracks the aggregates of one group since the last reset.
type groupState struct {
	aggregationIndex, memberStart, memberCount, unmatchedExpiryCount int32
}

// memberKey identifies an event in a group. A joined event expires
// under a new ID, so it is identified by the IDs of its input events.
type memberKey struct {
	aggregationIndex, firstInputID int32
	otherInputIDs                  string // 4 bytes per ID
}

func newMemberKey(aggregationIndex int32, inputIDs []int32) memberKey {
	var encoded []byte
	for _, id := range inputIDs[1:] {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(id))
	}
	return memberKey{aggregationIndex, inputIDs[0], string(encoded)}
}

// lineageBuilder builds a lineage from trace records.
type lineageBuilder struct {
	lineage *Lineage
	groups  map[trace.Location]*value.Map[*groupState]
	// memberIndexes has the index of each unexpired member in its aggregation.
	memberIndexes map[memberKey]int32
	// collapsed is the derivation of the row that the next selected row replaces.
	collapsed *rowDerivation
}

func newLineageBuilder(l *Lineage) lineageBuilder {
	l.Origins, l.events = make([]Origin, 1), make([]*event, 1)
	return lineageBuilder{lineage: l, groups: map[trace.Location]*value.Map[*groupState]{}, memberIndexes: map[memberKey]int32{}}
}

func (b *lineageBuilder) addRecord(record *trace.Record) {
	l, e := b.lineage, record.Event
	switch record.Kind {
	case trace.Sent:
		l.appendEvent(Origin{}, nil, event{at: record.At, lateness: getLateness(record), stream: record.Stream, row: slices.Clone(e.Row)})
	case trace.Updated:
		l.appendEvent(Origin{}, record.ParentIDs, event{at: record.At, stream: record.Stream, row: slices.Clone(e.Row)})
	case trace.Joined:
		l.appendEvent(Origin{isJoined: true}, record.ParentIDs, event{})
	case trace.BucketRead:
		b.addBucketRow(record)
	case trace.MatchCompleted:
		l.appendEvent(Origin{isMatch: true}, record.ParentIDs, event{})
	case trace.Aggregated:
		b.updateAggregation(record)
	case trace.GroupsReset, trace.Purged:
		delete(b.groups, record.Location)
	case trace.Collapsed:
		b.collapsed, l.getEvent(e.ID).derivation = l.getEvent(e.ID).derivation, nil
	case trace.Selected:
		b.addSelectedRow(record)
	case trace.QueryEmitted:
		emitted := l.getEvent(e.ID)
		emitted.at, emitted.stream, emitted.row = record.At, record.Query.Target, slices.Clone(e.Row)
		l.events[e.ID] = emitted
	}
}

// appendEvent requires that the trace introduces event IDs in ascending order, without gaps.
func (l *Lineage) appendEvent(origin Origin, parentIDs []int32, e event) {
	origin.parentStart = int32(len(l.parentIDs))
	l.parentIDs = append(l.parentIDs, parentIDs...)
	origin.parentEnd = int32(len(l.parentIDs))
	l.Origins, l.events = append(l.Origins, origin), append(l.events, &e)
}

func (b *lineageBuilder) getGroupState(record *trace.Record) *groupState {
	groups := b.groups[record.Location]
	if groups == nil {
		groups = &value.Map[*groupState]{}
		b.groups[record.Location] = groups
	}
	g, found := groups.Get(record.GroupKey)
	if !found {
		g = &groupState{aggregationIndex: int32(len(b.lineage.Aggregations))}
		b.lineage.Aggregations = append(b.lineage.Aggregations, nil)
		groups.Set(record.GroupKey, g)
	}
	return g
}

func (b *lineageBuilder) updateAggregation(record *trace.Record) {
	if len(record.Query.Aggregates) == 0 {
		return
	}
	l := b.lineage
	g := b.getGroupState(record)
	members, key := l.Aggregations[g.aggregationIndex], newMemberKey(g.aggregationIndex, l.listInputIDs(record.Event.ID))
	if record.Event.Kind == window.Current {
		if record.Query.Source.GetEventKinds()&window.Expired != 0 {
			b.memberIndexes[key] = int32(len(members))
		}
		l.Aggregations[g.aggregationIndex] = append(members, Member{EventID: record.Event.ID, ExpiryID: notExpired})
		g.memberCount++
		return
	}
	memberIndex, isMember := b.memberIndexes[key]
	if !isMember {
		g.unmatchedExpiryCount++
		return
	}
	delete(b.memberIndexes, key)
	members[memberIndex].ExpiryID = int32(len(l.events))
	g.memberCount--
	for int(g.memberStart) < len(members) && members[g.memberStart].ExpiryID != notExpired {
		g.memberStart++
	}
}

func (b *lineageBuilder) addSelectedRow(record *trace.Record) {
	derivation, collapsedCount := b.collapsed, 0
	if b.collapsed = nil; derivation == nil {
		derivation = &rowDerivation{groupKey: slices.Clone(record.GroupKey)}
	} else {
		collapsedCount = derivation.collapsedCount + 1
	}
	*derivation = rowDerivation{Location: record.Location, at: record.At, isExpired: record.Event.Kind == window.Expired, groupKey: derivation.groupKey, collapsedCount: collapsedCount}
	var origin Origin
	if len(record.Query.Aggregates) > 0 {
		g := b.getGroupState(record)
		origin.AggregationIndex, origin.MemberStart, origin.MemberEnd = g.aggregationIndex, g.memberStart, int32(len(b.lineage.Aggregations[g.aggregationIndex]))
		derivation.memberCount, derivation.unmatchedExpiryCount = g.memberCount, g.unmatchedExpiryCount
	}
	b.lineage.appendEvent(origin, record.ParentIDs, event{derivation: derivation})
}

// ListParentIDs returns the events that event id was created from, as in [trace.Record.ParentIDs].
// The caller must not modify the list.
func (l *Lineage) ListParentIDs(id int32) []int32 {
	return l.parentIDs[l.Origins[id].parentStart:l.Origins[id].parentEnd]
}

// getSourceEventID returns the event that a selected row was created from.
func (l *Lineage) getSourceEventID(rowID int32) int32 { return l.ListParentIDs(rowID)[0] }

// listInputIDs returns one event per query input: the parents of a joined event, and otherwise id itself.
// The nulls of an outer join have ID 0.
func (l *Lineage) listInputIDs(id int32) []int32 {
	if l.Origins[id].isJoined {
		return l.ListParentIDs(id)
	}
	return []int32{id}
}

// listMemberIDs returns at most maxCount of the events in a row's aggregates.
func (l *Lineage) listMemberIDs(rowID int32, maxCount int, newestFirst bool) (ids []int32) {
	origin := l.Origins[rowID]
	if origin.MemberStart == origin.MemberEnd {
		return nil
	}
	order := slices.All[[]Member]
	if newestFirst {
		order = slices.Backward
	}
	for _, member := range order(l.Aggregations[origin.AggregationIndex][origin.MemberStart:origin.MemberEnd]) {
		if len(ids) == maxCount {
			break
		}
		if rowID < member.ExpiryID {
			ids = append(ids, member.EventID)
		}
	}
	return ids
}

// findSentAncestors returns at most maxCount of the sent events that a row derives from, and whether the list is complete.
// It visits a bounded number of events, regardless of the lineage's depth.
func (l *Lineage) findSentAncestors(rowID int32, maxCount int) (sent []int32, isComplete bool) {
	const maxVisitedCount = 200
	queue, seen := []int32{rowID}, map[int32]bool{0: true}
	for ; len(queue) > 0 && len(seen) < maxVisitedCount && len(sent) <= maxCount; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			if l.isSentEvent(id) {
				sent = append(sent, id)
			}
			queue = append(append(queue, l.listMemberIDs(id, maxVisitedCount, false)...), l.ListParentIDs(id)...)
		}
	}
	slices.Sort(sent)
	return sent[:min(maxCount, len(sent))], len(queue) == 0 && len(sent) <= maxCount
}

func (l *Lineage) isSentEvent(id int32) bool {
	return len(l.ListParentIDs(id)) == 0 && !l.isMatchEvent(id)
}

// isMatchEvent reports whether id is a completed match of a pattern. Its parents are its events, and there can be none.
func (l *Lineage) isMatchEvent(id int32) bool {
	return int(id) < len(l.Origins) && l.Origins[id].isMatch
}
