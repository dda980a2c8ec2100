package generate

import (
	"slices"

	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// matchGenerator generates the events of one timeline in the order of a pattern's steps, so that they reach matches.
type matchGenerator struct {
	random     RandomSource
	isTypical  bool
	patterns   []*patternModel
	rows       *rowGenerator
	timestamps *timestampGenerator
	// attempts contains the matches whose events are interleaved. An element is nil between two attempts.
	attempts []*matchAttempt
	// noiseWeight/8 is the probability of an event that belongs to no attempt.
	noiseWeight int
	// earliestInstant is the lower bound of the next event's timestamp, so that an absence can elapse.
	earliestInstant int64
}

// matchAttempt is the state of one match whose events are being generated.
type matchAttempt struct {
	*patternModel
	slots        [][]window.Event
	partitionKey value.Value
	// nextStepIndex is the step after the one whose events remain in pendingOperands.
	nextStepIndex   int
	pendingOperands []*plan.PatternOperand
	// firstEventAt is window.Never until the first event. stepStartedAt is the instant at which the previous step matched.
	firstEventAt, stepStartedAt int64
}

// newMatchGenerator returns nil for an app without patterns, and for a quarter of the edge-case timelines.
func (g *Generator) newMatchGenerator(rows *rowGenerator, timestamps *timestampGenerator) *matchGenerator {
	if len(g.patterns) == 0 || !g.isTypical && rows.random.isOneIn(4) {
		return nil
	}
	m := &matchGenerator{random: rows.random, isTypical: g.isTypical, patterns: g.patterns, rows: rows, timestamps: timestamps, earliestInstant: timestamps.start}
	m.attempts, m.noiseWeight = make([]*matchAttempt, m.random.PickOne(1, 1, 2, 3)), m.random.PickOne(0, 1, 0, 3)
	return m
}

// generateSend returns the next event of an attempt, or false if the caller should generate an unrelated event.
func (m *matchGenerator) generateSend() (input.Send, bool) {
	if m == nil || m.random(8) >= 8-m.noiseWeight {
		return input.Send{}, false
	}
	index := m.random(len(m.attempts))
	if attempt := m.attempts[index]; attempt == nil || !m.findPendingOperand(attempt) {
		pattern := m.random.PickOne(m.patterns...)
		m.attempts[index] = &matchAttempt{
			patternModel: pattern, slots: make([][]window.Event, len(pattern.Operands)), firstEventAt: window.Never, stepStartedAt: m.getEarliestInstant(),
		}
		if !m.findPendingOperand(m.attempts[index]) {
			return input.Send{}, false
		}
	}
	attempt := m.attempts[index]
	operand := attempt.pendingOperands[0]
	attempt.pendingOperands = attempt.pendingOperands[1:]
	at := m.timestamps.appendTimestamp(m.generateTimestamp(attempt, operand))
	attempt.firstEventAt, attempt.stepStartedAt = min(attempt.firstEventAt, at), at
	return input.Send{At: at, Stream: attempt.operands[operand.Index].input.stream, Rows: []value.Row{m.rows.generateOperandRow(attempt, operand, at)}}, true
}

func (m *matchGenerator) getEarliestInstant() int64 {
	return max(m.timestamps.getLatestTimestamp(), m.earliestInstant)
}

// findPendingOperand advances attempt to the next step that needs an event. It returns false after the last step.
func (m *matchGenerator) findPendingOperand(attempt *matchAttempt) bool {
	for len(attempt.pendingOperands) == 0 && attempt.nextStepIndex < len(attempt.Steps) {
		attempt.nextStepIndex++
		m.planStep(attempt, attempt.Steps[attempt.nextStepIndex-1])
		attempt.pendingOperands = slices.DeleteFunc(attempt.pendingOperands, func(o *plan.PatternOperand) bool { return attempt.operands[o.Index].input == nil })
	}
	return len(attempt.pendingOperands) > 0
}

// planStep selects the events that satisfy step or, occasionally, the event that violates its absence and ends the attempt.
func (m *matchGenerator) planStep(attempt *matchAttempt, step *plan.PatternStep) {
	if primary := step.GetPrimary(); primary.Kind == plan.AbsenceOperand && m.random.isOneIn(3) {
		attempt.pendingOperands, attempt.nextStepIndex = []*plan.PatternOperand{primary}, len(attempt.Steps)
		return
	}
	operands := step.Operands
	if step.Kind == plan.OrStep {
		operands = []*plan.PatternOperand{m.random.PickOne(operands...)}
	}
	var forMillis int64
	for _, operand := range operands {
		forMillis = max(forMillis, operand.ForMillis)
		for range m.generateEventCount(operand) {
			attempt.pendingOperands = append(attempt.pendingOperands, operand)
		}
	}
	if step.Kind == plan.AndStep && m.random(2) == 0 {
		slices.Reverse(attempt.pendingOperands)
	}
	if forMillis > 0 {
		attempt.stepStartedAt = min(window.AddDuration(attempt.stepStartedAt, forMillis), window.MaxInstant)
		m.earliestInstant = max(m.earliestInstant, attempt.stepStartedAt)
	}
}

// generateEventCount returns the number of events for operand. An edge case can lie just outside the bounds of a count.
func (m *matchGenerator) generateEventCount(operand *plan.PatternOperand) int {
	switch operand.Kind {
	case plan.AbsenceOperand:
		return 0
	case plan.PlainOperand:
		return 1
	}
	lower, upper := min(operand.MinCount, maxSuggestedEventCount), min(operand.MaxCount, operand.MinCount+3, maxSuggestedEventCount)
	if m.isTypical {
		return m.random.PickOne(max(lower, 1), min(lower+1, upper))
	}
	return m.random.PickOne(lower, upper, min(lower+1, upper), max(lower-1, 0), upper+1, lower)
}

// generateTimestamp returns the instant of operand's event. Edge cases are on or next to an absence's deadline or the end of WITHIN.
func (m *matchGenerator) generateTimestamp(attempt *matchAttempt, operand *plan.PatternOperand) int64 {
	now, span := m.getEarliestInstant(), attempt.gapMillis
	if operand.IsTimedAbsence() {
		span = min(span, operand.ForMillis/2)
	}
	gap := m.timestamps.generateFraction(span)
	if m.isTypical {
		at := now + max(gap, 1)
		for retryCount := 0; retryCount < 8 && m.timestamps.isBoundary(at); retryCount++ {
			at += max(roundDuration(gap/4), 1)
		}
		return at
	}
	selectNear := func(origin, duration int64) int64 {
		return max(now, origin+min(duration, window.MaxInstant)+m.random.PickOne[int64](0, -1, 1))
	}
	isLastEvent := len(attempt.pendingOperands) == 0 && attempt.nextStepIndex == len(attempt.Steps)
	switch {
	case operand.IsTimedAbsence() && m.random(3) > 0:
		return selectNear(attempt.stepStartedAt, operand.ForMillis)
	case attempt.HasWithin && attempt.firstEventAt != window.Never && (isLastEvent && m.random.isOneIn(2) || m.random.isOneIn(8)):
		return selectNear(attempt.firstEventAt, attempt.WithinMillis)
	}
	return now + m.random.PickOne(gap, 0, 1, gap)
}
