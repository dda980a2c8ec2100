package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// lostRowTracker is the variant of [deviation.LostMatchRows]. Siddhi links the completed matches of a deferred chunk.
// If an operand tests one of them again, its filters also run on the linked matches, and unlink each that fails.
type lostRowTracker struct {
	// rows has one element per deferred row. rowIndexes locates the row of each match.
	rows       []linkedRow
	rowIndexes map[*match]int
	// linksMatches is false if Siddhi links wrappers, which share only the row values with their matches.
	linksMatches bool
	// repeatsOffers is true if a step can be offered one match several times.
	repeatsOffers bool
}

type linkedRow struct {
	match             *match
	endsChunk, isLost bool
}

// selectLostRows selects the variant if a completed match can still be pending at an operand that reads a stream of the last step,
// or if a count in a sequence can offer one match several times to a last AND, which is not always cleared.
func (c *compiledPattern) selectLostRows() {
	lastStep := &c.steps[len(c.steps)-1]
	linksMatches := c.compiledQuery.Rate == nil && len(c.compiledQuery.GroupBy) == 0 // otherwise Siddhi links copies or wrappers
	defersRows := len(c.operands[lastStep.firstSlot].streamSlots) > 1 || len(c.operands[lastStep.primarySlot].streamSlots) > 1
	isSelected := c.selectVariantAt(deviation.LostMatchRows, func(o *compiledOperand) bool {
		if c.IsSequence && o.Kind == plan.CountOperand && lastStep.Kind == plan.AndStep {
			return true
		}
		// A match that retains the slots of an AND advances at both operands.
		retainsSlots := o.step.retainsAndSlots()
		isSameStream := o.Stream == c.operands[o.partnerSlot].Stream
		if retainsSlots && (o.step != lastStep || !o.step.hasAbsence && isSameStream && c.compiledQuery.Rate == nil) {
			return true
		}
		// With the retained marker of a timed absence, it advances while it is pending there.
		staysPending := o.Kind == plan.AbsenceOperand && (!o.IsTimedAbsence() || retainsSlots) ||
			o.Kind == plan.CountOperand && o.Index+2 < lastStep.primarySlot
		// The links outlast their chunk, and can then make an absence on any stream report a hit.
		retestsLinks := o.Kind == plan.AbsenceOperand && !o.IsTimedAbsence() && o.step.closesGroup && defersRows
		return len(o.Filters) > 0 && linksMatches && (retestsLinks || staysPending && len(o.streamSlots) > 1 && o.streamSlots[0] >= lastStep.firstSlot)
	})
	if isSelected {
		c.lostRows = &lostRowTracker{rowIndexes: map[*match]int{}, linksMatches: linksMatches}
		c.lostRows.repeatsOffers = c.IsSequence || slices.ContainsFunc(c.steps, func(step compiledStep) bool { return step.retainsAndSlots() })
	}
}

// retainsAndSlots reports whether the step is an AND whose slots stay filled when its group restarts.
func (s *compiledStep) retainsAndSlots() bool {
	return s.Kind == plan.AndStep && s.isInsideGroup() && s.groupStart.isPair() && s.groupStart.hasAbsence
}

// isRepeatedCompletion reports whether an event has already completed m in this chunk. Siddhi cannot link a match twice.
func (o *patternOperator) isRepeatedCompletion(m *match) bool {
	return o.lostRows != nil && o.firingTimer == nil && m.pinCount > 0 && slices.Contains(o.completedMatches, m)
}

// isRepeatedElapse is isRepeatedCompletion for one deadline of an absence.
func (o *patternOperator) isRepeatedElapse(m *match) bool {
	return o.lostRows != nil && o.lostRows.repeatsOffers && slices.Contains(o.elapsedMatches, m)
}

// linkRow follows the selection of m. It does nothing unless that has added a deferred row.
func (t *lostRowTracker) linkRow(m *match, deferredRows *buffer) {
	if deferredRows != nil && len(deferredRows.Events) > len(t.rows) {
		m.pinCount, m.nextCompleted = m.pinCount+1, nil
		if last := len(t.rows) - 1; last >= 0 && !t.rows[last].endsChunk && t.rows[last].match != m {
			t.rows[last].match.nextCompleted = m
			m.pinCount++ // never released: the garbage collector frees a linked match
		}
		t.rowIndexes[m], t.rows = len(t.rows), append(t.rows, linkedRow{match: m, endsChunk: !t.linksMatches})
	}
}

func (t *lostRowTracker) endChunk() {
	if len(t.rows) > 0 {
		t.rows[len(t.rows)-1].endsChunk = true
	}
}

// unlinkRows follows a test of m. A miss loses all later rows of its chunk, and a hit loses those whose slot fails the filters.
func (t *lostRowTracker) unlinkRows(operand *compiledOperand, m *match, isHit bool) {
	index, isLinked := t.rowIndexes[m]
	if !isLinked || len(operand.Filters) == 0 || t.rows[index].isLost {
		return
	}
	eventColumns := operand.pattern.filterRow[operand.ColumnOffset:][:len(operand.Stream.Attributes)]
	testedRow := slices.Clone(eventColumns)
	for ; index+1 < len(t.rows) && !t.rows[index].endsChunk; index++ {
		row := &t.rows[index+1]
		row.isLost = row.isLost || !isHit || !operand.passesWithOwnSlot(row.match, eventColumns)
	}
	copy(eventColumns, testedRow)
}

// filterLinkedMatches follows a test of m, and unlinks m and each later match of its chain if it fails the filters.
// After a miss, Siddhi takes the first match that passes for the hit. The result is that match, or nil.
func (c *compiledOperand) filterLinkedMatches(m *match, isHit bool) *match {
	eventColumns := c.pattern.filterRow[c.ColumnOffset:][:len(c.Stream.Attributes)]
	testedRow := slices.Clone(eventColumns)
	for previous := m; previous.nextCompleted != nil && c.pattern.runtime.countEvents(1); {
		if linked := previous.nextCompleted; c.passesWithOwnSlot(linked, eventColumns) {
			previous = linked
		} else {
			previous.nextCompleted, linked.nextCompleted = linked.nextCompleted, nil
		}
	}
	copy(eventColumns, testedRow)
	first := m.nextCompleted
	if isHit || first == nil {
		return nil
	}
	m.nextCompleted = nil
	return first
}

// throwOnEmptyHit throws if hasEmptyHit is set. The exception leaves the match in the operand's chunk, so each later test throws too.
func (s *operandState) throwOnEmptyHit() {
	if s.hasEmptyHit {
		deviation.LostMatchRows.ThrowException("NOT " + s.Stream.Name + " took a completed match without an event for a hit")
	}
}

// passesWithOwnSlot evaluates the filters on the last event in the operand's slot of m, or on nulls. It overwrites eventColumns.
func (c *compiledOperand) passesWithOwnSlot(m *match, eventColumns value.Row) bool {
	clear(eventColumns)
	if slot := m.slots[c.Index]; slot.first != nil {
		copy(eventColumns, slot.getEvent(slot.getLength()-1).Row)
	}
	return c.findFailedFilter(m, nil) == nil
}

// overwriteRepeatedRows gives all deferred rows of one match the values of its last row. Siddhi stores them in the match.
func (t *lostRowTracker) overwriteRepeatedRows(deferredRows *buffer) {
	for index, row := range t.rows {
		if lastIndex := t.rowIndexes[row.match]; lastIndex != index {
			event, lastEvent := &deferredRows.Events[index], &deferredRows.Events[lastIndex]
			copy(event.Row, lastEvent.Row)
			event.Time = lastEvent.Time
		}
	}
}

// deleteLostRows ends the tracking of deferredRows.
func (t *lostRowTracker) deleteLostRows(deferredRows *buffer, pool *matchPool) {
	index := -1
	deferredRows.DeleteEvents(func(*window.Event) bool {
		index++
		return index < len(t.rows) && t.rows[index].isLost
	})
	for _, row := range t.rows {
		row.match.pinCount--
		pool.releaseMatch(row.match)
		delete(t.rowIndexes, row.match)
	}
	t.rows = t.rows[:0]
}
