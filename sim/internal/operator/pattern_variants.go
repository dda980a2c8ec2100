package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/deviation"
)

// patternVariants holds the enabled variants of one pattern. The zero value is the documented semantics.
type patternVariants struct {
	discardsPrimaryCompletion bool // and-order
	dropsBelowMinCount        bool // sequence-count-min
	ignoresLastCount          bool // sequence-last-count
	repeatsWithoutEvery       bool // sequence-without-every
	restartsFirstAbsence      bool // absence-restart
	sharesLastHit             bool // shared-last-hit
	repeatsIdleTimer          bool // partition-idle-timer
	testsTooOldMatches        bool // within-overrun
	measuresFirstStepOnly     bool // within-start
	expiresMarker             bool // within-marker
}

// selectVariantAt selects the variant of d at the first operand that isAffected, if there is one.
func (c *compiledPattern) selectVariantAt(d *deviation.Deviation, isAffected func(*compiledOperand) bool) bool {
	for i := range c.operands {
		if operand := &c.operands[i]; isAffected(operand) {
			return c.runtime.selectVariant(d, operand.Syntax.Stream.Pos)
		}
	}
	return false
}

func (c *compiledPattern) selectVariants() {
	v := &c.variants
	if c.IsSequence {
		c.selectSequenceVariants()
	}
	if c.HasWithin {
		c.selectWithinVariants()
	}
	c.selectLostRows()
	v.discardsPrimaryCompletion = c.selectVariantAt(deviation.AndOrder, func(o *compiledOperand) bool {
		return len(c.steps) == 1 && o.step.Kind == plan.AndStep && !o.step.hasAbsence
	})
	v.restartsFirstAbsence = c.selectVariantAt(deviation.AbsenceRestart, func(o *compiledOperand) bool {
		return o.IsTimedAbsence() && o.step.index == 0 && o.step.groupStart == nil
	})
	v.sharesLastHit = c.selectVariantAt(deviation.SharedLastHit, func(o *compiledOperand) bool {
		return o.IsTimedAbsence() && o.step.isPair() && o.step.index > 0 && !o.step.closesGroup
	})
	v.repeatsIdleTimer = c.selectVariantAt(deviation.PartitionIdleTimer, func(o *compiledOperand) bool {
		return c.compiledQuery.Partition != nil && o.step.isLoneAbsence() && o.step.index > 0
	})
}

func (c *compiledPattern) selectSequenceVariants() {
	v, lastStep := &c.variants, &c.steps[len(c.steps)-1]
	v.dropsBelowMinCount = c.selectVariantAt(deviation.SequenceCountMin, func(o *compiledOperand) bool {
		return o.Kind == plan.CountOperand && o.MinCount > 1
	})
	v.ignoresLastCount = c.selectVariantAt(deviation.SequenceLastCount, func(o *compiledOperand) bool {
		return o.Kind == plan.CountOperand && o.MinCount > 0 && o.step == lastStep
	})
	v.repeatsWithoutEvery = c.selectVariantAt(deviation.SequenceWithoutEvery, func(o *compiledOperand) bool {
		return len(c.Groups) == 0 && o.step.index == 1 && o.Kind == plan.AbsenceOperand
	})
	// Siddhi's grammar puts EVERY around all terms but the last, unless that term has a lone absence.
	endsWithAbsence := slices.ContainsFunc(c.steps[c.LastTermStep:], func(step compiledStep) bool { return step.isLoneAbsence() })
	// It has no rule for an absence in both the first step and that term.
	if first := &c.operands[0]; len(c.Groups) > 0 && endsWithAbsence && first.step.isLoneAbsence() {
		if pos := first.Syntax.Stream.Pos; c.runtime.selectVariant(deviation.SequenceIgnoredAbsence, pos) {
			c.runtime.rejectApp(deviation.SequenceIgnoredAbsence, pos, "a sequence that starts with EVERY NOT cannot end with parentheses that contain an absence")
		}
	}
	extendsGroup := c.selectVariantAt(deviation.SequenceIgnoredAbsence, func(o *compiledOperand) bool {
		return len(c.Groups) > 0 && o.step.index > 0 && o.step.isLoneAbsence() && !endsWithAbsence
	})
	if extendsGroup {
		c.setGroup(plan.PatternGroup{LastStep: c.LastTermStep - 1})
	}
}

func (c *compiledPattern) selectWithinVariants() {
	v := &c.variants
	v.testsTooOldMatches = c.runtime.selectVariant(deviation.WithinOverrun, c.operands[0].Syntax.Stream.Pos)
	v.measuresFirstStepOnly = c.selectVariantAt(deviation.WithinStart, func(o *compiledOperand) bool {
		// The restart of a pair with an absence retains the later slots, so they can be filled while the first step is empty.
		retainsLaterSlots := o.step.hasAbsence && o.step.groupStart != nil
		return len(c.steps) > 1 && o.step.index == 0 && (o.IsOptional() || o.IsTimedAbsence() || retainsLaterSlots)
	})
	v.expiresMarker = c.selectVariantAt(deviation.WithinMarker, func(o *compiledOperand) bool {
		return o.step.index == 0 && o.step.isPair() && o.IsTimedAbsence()
	})
}
