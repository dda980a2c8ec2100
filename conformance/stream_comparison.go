package conformance

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// streamComparison contains the expected and actual rows of one stream in the open slot.
type streamComparison struct {
	matcher
	stream                              *plan.Stream
	isChecked, anyOrder, isTableContent bool

	isActive         bool
	pos              source.Pos // the step at which an unexpected row is reported
	expected         []scenario.Row
	origins          []expectationOrigin
	actual           []value.Row
	emittedAt        []int64
	omittedCount     int64 // the number of rows after actual that were not stored
	violationIndexes []int // the indexes in actual of the rows that first violate an invariant

	// actualMismatches is empty, or has the mismatch of each row in actual. absentMismatches has those of rows that were not emitted.
	actualMismatches, absentMismatches []*Mismatch
	// pendingMissing and pendingUnexpected persist across slots, because they can still be reclassified as WrongTime.
	pendingMissing, pendingUnexpected []*Mismatch
}

// expectationOrigin is the position and the instant of the step that expects a row.
type expectationOrigin struct {
	pos source.Pos
	at  int64
}

func newStreamComparison(s *scenario.Scenario, stream *plan.Stream) *streamComparison {
	return &streamComparison{matcher: matcher{stream.Attributes, s.Tolerance}, stream: stream}
}

func (sc *streamComparison) addExpectedRows(from expectationOrigin, rows []scenario.Row) {
	sc.pos = from.pos
	for _, row := range rows {
		sc.expected, sc.origins = append(sc.expected, row.ResolveNow(from.at)), append(sc.origins, from)
	}
}

func (sc *streamComparison) clearSlot() {
	sc.isActive, sc.omittedCount = false, 0
	sc.expected, sc.origins, sc.actual, sc.emittedAt = sc.expected[:0], sc.origins[:0], sc.actual[:0], sc.emittedAt[:0]
	sc.actualMismatches, sc.absentMismatches, sc.violationIndexes = sc.actualMismatches[:0], nil, nil
}
