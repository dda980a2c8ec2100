package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/internal/scheduler"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// compiledPattern holds what all instances of one pattern or sequence share.
//
// Rows are delivered only after an event or a timer has been applied to the matches,
// so that code is never re-entered, and the instances can share its scratch slices.
type compiledPattern struct {
	*plan.PatternSource
	matchPool
	compiledQuery *compiledQuery
	runtime       *Runtime
	variants      patternVariants
	lostRows      *lostRowTracker // nil unless lost-match-rows is selected
	steps         []compiledStep
	operands      []compiledOperand

	// withinMillis is WithinMillis, clamped so that adding it to an instant cannot overflow.
	withinMillis int64
	// quietMillis is twice the sum of the FOR durations: the time after which timers alone complete no first match.
	quietMillis int64
	// timerGroup is repeating, because an absence can schedule itself indefinitely.
	timerGroup scheduler.Group
	// entryCount is the number of list nodes and deadlines in all instances.
	entryCount int

	// filterRow is the source row that filters read. selectedColumns lists the columns that the select stage reads.
	filterRow       value.Row
	selectedColumns []columnReader

	candidateNodes, sortedNodes   []*matchNode
	elapsedMatches, tooOldMatches []*match
	// completedMatches holds the matches that wait for the select stage.
	completedMatches []*match
}

// compiledStep is a step with its position in the pattern.
type compiledStep struct {
	*plan.PatternStep
	index int
	// firstSlot and primarySlot are the inclusive bounds of the step's slots.
	firstSlot, primarySlot int
	next                   *compiledStep // nil for the last step
	groupStart             *compiledStep // nil outside a group
	closesGroup            bool
	hasAbsence             bool
}

func (s *compiledStep) isPair() bool { return s.Kind != plan.SingleStep }

func (s *compiledStep) isLoneAbsence() bool { return s.hasAbsence && !s.isPair() }

// isInsideGroup reports whether the step is in a group, and is not its first step.
func (s *compiledStep) isInsideGroup() bool { return s.groupStart != nil && s.groupStart != s }

type compiledOperand struct {
	*plan.PatternOperand
	pattern *compiledPattern
	step    *compiledStep
	// partnerSlot is the slot of the other operand of a pair, or the operand's own.
	partnerSlot int
	// streamSlots lists the slots of all operands that read this operand's stream, in reverse slot order.
	streamSlots []int
	// filterColumns lists the columns that the filters read, except the attributes of the event under test.
	filterColumns []columnReader
	key           matchKey
}

// patternOperator holds the partial matches of one query instance, and selects the completed ones.
type patternOperator struct {
	selector
	*compiledPattern
	next   Operator
	states []operandState // by slot
	// lastEventTime is the instant of the last event, or of the start.
	lastEventTime int64
	// needsExtraSeed is true if the second step of a sequence has requested a seed for an optional first step.
	needsExtraSeed bool
	// hasTestRecord is true if the trace has a record of the event under test.
	hasTestRecord bool
	// firingTimer is set while a timer of this instance is applied to the matches.
	firingTimer *absenceTimer
}

// operandState is the state of one operand in one instance. It receives the chunks of the operand's stream.
type operandState struct {
	*compiledOperand
	operator *patternOperator
	// staged holds the matches that become pending before the next event. Only pending matches are tested.
	staged, pending matchList
	timer           *absenceTimer // nil unless the operand is a timed absence
	// lastHit is the timestamp of the last event that passed the filters of an absence in a pair, or unsetTime.
	lastHit   int64
	isStopped bool
	// hasEmptyHit is true once an absence has taken a linked match with an empty slot for a hit: see throwOnEmptyHit.
	hasEmptyHit bool
}

// maxPatternMillis exceeds the range of the clock.
const maxPatternMillis = 1 << 60

func newPatternFactory(q *compiledQuery, spec *plan.PatternSource) sourceFactory {
	c := &compiledPattern{
		PatternSource: spec, compiledQuery: q, runtime: q.runtime, matchPool: matchPool{slotCount: len(spec.Operands)},
		withinMillis: min(spec.WithinMillis, maxPatternMillis), filterRow: make(value.Row, len(q.ListSourceAttributes())),
		timerGroup: scheduler.Group{Rank: q.timerGroup.Rank, IsRepeating: true},
	}
	c.compileSteps()
	c.compileOperands()
	c.selectVariants()
	c.selectedColumns = c.listSelectedColumns()
	q.runtime.patterns.compiled = append(q.runtime.patterns.compiled, c)
	newSelector := newSelectorFactory(q, spec.GetEventKinds()&window.Expired != 0)
	return func(instance *queryInstance, next Operator) sourceOperator {
		instance.pattern = &patternOperator{selector: newSelector(instance), compiledPattern: c, next: next}
		instance.pattern.initStates()
		return instance.pattern
	}
}

func (c *compiledPattern) compileSteps() {
	c.steps = make([]compiledStep, len(c.Steps))
	for i, spec := range c.Steps {
		primary := spec.GetPrimary()
		c.steps[i] = compiledStep{
			PatternStep: spec, index: i, firstSlot: spec.Operands[0].Index, primarySlot: primary.Index, hasAbsence: primary.Kind == plan.AbsenceOperand,
		}
		if i > 0 {
			c.steps[i-1].next = &c.steps[i]
		}
	}
	for _, group := range c.Groups {
		c.setGroup(group)
	}
}

func (c *compiledPattern) setGroup(group plan.PatternGroup) {
	for i := group.FirstStep; i <= group.LastStep; i++ {
		c.steps[i].groupStart, c.steps[i].closesGroup = &c.steps[group.FirstStep], i == group.LastStep
	}
}

func (c *compiledPattern) compileOperands() {
	streamSlots := map[*plan.Stream][]int{}
	for slot, spec := range slices.Backward(c.Operands) {
		streamSlots[spec.Stream] = append(streamSlots[spec.Stream], slot)
	}
	c.operands = make([]compiledOperand, len(c.Operands))
	for slot, spec := range c.Operands {
		step, operand := &c.steps[spec.StepIndex], &c.operands[slot]
		*operand = compiledOperand{
			PatternOperand: spec, pattern: c, step: step, partnerSlot: step.firstSlot + step.primarySlot - slot, streamSlots: streamSlots[spec.Stream],
		}
		operand.filterColumns, operand.key = operand.listFilterColumns(), operand.compileKey()
		c.quietMillis = min(c.quietMillis+2*min(spec.ForMillis, maxPatternMillis), maxPatternMillis)
	}
}

// initStates creates the timers in firing order, which is by step with the primary operand first, and starts matching.
func (o *patternOperator) initStates() {
	o.states = make([]operandState, len(o.operands))
	for slot := range o.states {
		state := &o.states[slot]
		state.compiledOperand, state.operator, state.lastHit = &o.operands[slot], o, unsetTime
		state.staged.operand, state.pending.operand, state.pending.isPending = state.compiledOperand, state.compiledOperand, true
	}
	timerCount := 0
	for slot := range o.states {
		if state := &o.states[o.operands[slot].partnerSlot]; state.IsTimedAbsence() {
			state.timer = newAbsenceTimer(state, timerCount)
			timerCount++
		}
	}
	if partition := o.query.partition; partition != nil && partition.hasCorruptedKey {
		return
	}
	o.recordEventTime(o.runtime.Env.Now)
	o.seedFirstStep()
	o.scheduleAbsences(&o.steps[0], o.runtime.Env.Now)
}

func (o *patternOperator) getInputOperator(input *plan.Input) Operator { return &o.states[input.Index] }
