package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// MaxOperandCount is the maximum number of operands in one pattern. Each partial match has a slot for each of them.
const MaxOperandCount = 1000

// patternStructure is a pattern's syntax with the precedence of its links applied and its parentheses removed.
type patternStructure struct {
	// link is the first -> or comma, and empty in a pattern of one step.
	link  query.Link
	steps []stepSyntax
	// groups is in source order, so a group precedes the groups inside it.
	groups []groupSyntax
}

// stepSyntax contains one operand, or the two operands of a pair, in source order.
type stepSyntax []*query.PatternTerm

// groupSyntax is the range of steps that the EVERY of term covers.
type groupSyntax struct {
	PatternGroup
	term *query.PatternTerm
}

func (s stepSyntax) getKind() StepKind {
	switch {
	case len(s) == 1:
		return SingleStep
	case s[1].Link == query.AndLink:
		return AndStep
	}
	return OrStep
}

// listInSlotOrder returns the operands with the primary last.
func (s stepSyntax) listInSlotOrder() []*query.PatternTerm {
	if len(s) == 1 || s[1].IsAbsence && !s[0].IsAbsence {
		return s
	}
	return []*query.PatternTerm{s[1], s[0]}
}

func (s stepSyntax) isLoneAbsence() bool { return len(s) == 1 && s[0].IsAbsence }

func (s stepSyntax) isPlain() bool { return len(s) == 1 && !s[0].IsAbsence && s[0].Count == nil }

func (s stepSyntax) isOptional() bool { return s[0].Count != nil && s[0].Count.Min <= 0 }

func (p *patternStructure) isSequence() bool { return p.link == query.SequenceLink }

// buildPatternStructure validates the shape of a pattern. It reports an invalid shape before an unsupported one.
func buildPatternStructure(syntax *query.Pattern) (*patternStructure, error) {
	p := &patternStructure{}
	if err := p.appendSteps(syntax.Terms); err != nil {
		return nil, err
	}
	for _, check := range []func() error{
		p.checkOperands, p.checkLoneAbsences, p.checkSequenceGroups, p.checkOptionalStepsSupported, p.checkGroupsSupported,
	} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// appendSteps splits terms at each -> or comma.
func (p *patternStructure) appendSteps(terms []*query.PatternTerm) error {
	for len(terms) > 0 {
		length := 1
		for length < len(terms) && terms[length].Link.IsLogical() {
			length++
		}
		if err := p.recordLink(terms[0]); err != nil {
			return err
		}
		if err := p.appendStep(terms[:length]); err != nil {
			return err
		}
		terms = terms[length:]
	}
	return nil
}

func (p *patternStructure) recordLink(term *query.PatternTerm) error {
	if p.link == "" {
		p.link = term.Link
	} else if term.Link != "" && term.Link != p.link {
		return source.Errorf(term.LinkPos, `"->" and "," cannot be mixed in one pattern`).
			WithFix(`join all steps with "->" to allow other events between them, or all with "," to require consecutive events`)
	}
	return nil
}

// appendStep appends step, or the steps inside it if it is a pattern in parentheses.
func (p *patternStructure) appendStep(step stepSyntax) error {
	if err := checkPair(step); err != nil {
		return err
	}
	term, groupIndex := step[0], len(p.groups)
	if term.Every {
		p.groups = append(p.groups, groupSyntax{FirstStep: len(p.steps), term: term})
	}
	switch {
	case term.Group == nil:
		p.steps = append(p.steps, step)
	case term.Count != nil:
		return source.Errorf(term.Count.Pos, "a count applies to one operand, not to parentheses").
			WithFix("write the count directly after a stream and its filters, as in e=S[x > 0]%s", term.Count)
	case term.Group.Within != nil:
		return source.Errorf(term.Group.Within.Pos, "WITHIN covers the whole pattern, so it cannot be inside parentheses").
			WithFix("move it after the last closing parenthesis")
	default:
		if err := p.appendSteps(term.Group.Terms); err != nil {
			return err
		}
	}
	if term.Every {
		p.groups[groupIndex].LastStep = len(p.steps) - 1
	}
	return nil
}

func checkPair(step stepSyntax) error {
	switch {
	case len(step) == 1:
		return nil
	case len(step) > 2:
		return source.Errorf(step[2].LinkPos, "AND and OR join exactly two operands, got %d", len(step)).
			WithFix("insert the matches of two operands into a stream, and pair that stream with the next operand")
	case step[1].Every:
		return source.Errorf(step[1].Pos, "an operand of AND or OR cannot have its own EVERY").
			WithFix("put EVERY before the left operand, where it covers both")
	}
	for _, term := range step {
		if term.Group != nil {
			return source.Errorf(term.Pos, "an operand of AND or OR cannot be in parentheses").
				WithFix("write one stream on each side, as in (a=A AND b=B)")
		}
		if term.Count != nil {
			return source.Errorf(term.Count.Pos, "an operand of AND or OR cannot have a count").WithFix("make the count a step of its own")
		}
	}
	return nil
}

func (p *patternStructure) checkOperands() error {
	operandCount := 0
	for _, step := range p.steps {
		for _, term := range step {
			if operandCount++; operandCount > MaxOperandCount {
				return source.Errorf(term.Pos, "the pattern exceeds the limit of %d operands", MaxOperandCount)
			}
			if err := checkAbsence(term, step); err != nil {
				return err
			}
			if err := p.checkCount(term.Count); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkAbsence(term *query.PatternTerm, step stepSyntax) error {
	switch {
	case !term.IsAbsence && term.For != nil:
		return source.Errorf(term.For.Pos, "FOR is valid only in an absence, as in NOT S FOR 5 sec").
			WithFix("add NOT, or limit the duration of the whole pattern with WITHIN")
	case !term.IsAbsence:
		return nil
	case term.Input.Alias.Text != "":
		return source.Errorf(term.Input.Alias.Pos, "an absence matches no event, so it cannot have an alias").
			WithFix("remove %s=", term.Input.Alias.Text)
	case term.Count != nil:
		return source.Errorf(term.Count.Pos, "an absence cannot have a count").WithFix("remove %s", term.Count)
	case term.For != nil && term.For.Value.Int() == 0:
		return source.Errorf(term.For.Pos, "FOR: expected at least 1 millisec, got 0")
	case term.For == nil && (step.getKind() != AndStep || step[0].IsAbsence && step[1].IsAbsence):
		return source.Errorf(term.Input.Stream.Pos, "an absence without FOR is valid only in an AND with a plain operand").
			WithFix("add a duration, as in NOT %s FOR 5 sec", term.Input.Stream.FormatWithPrefix())
	}
	return nil
}

func (p *patternStructure) checkCount(count *query.Count) error {
	switch {
	case count == nil:
		return nil
	case count.Symbol != "" && !p.isSequence():
		return source.Errorf(count.Pos, "the count %s is valid only in a sequence, whose steps are joined by commas", count).
			WithFix("write %s", &query.Count{Min: count.Min, Max: count.Max})
	case count.Min == query.OmittedBound && count.Max == query.OmittedBound:
		return source.Errorf(count.Pos, "a count requires a minimum or a maximum").WithFix("write <2>, <2:5>, <2:> or <:5>")
	case max(count.Min, count.Max) > UnboundedCount:
		return source.Errorf(count.Pos, "a bound of the count %s is out of range for the type int", count)
	case count.Max != query.OmittedBound && count.Max < max(count.Min, 1):
		return source.Errorf(count.Pos, "the maximum of the count %s: expected at least %d, got %d", count, max(count.Min, 1), count.Max)
	}
	return nil
}

func (p *patternStructure) checkLoneAbsences() error {
	for i, step := range p.steps[1:] {
		if step.isLoneAbsence() && p.steps[i].isLoneAbsence() {
			return source.Errorf(step[0].Pos, "two consecutive steps cannot both be absences").
				WithFix("join them with AND, or put another step between them")
		}
	}
	if last := p.steps[len(p.steps)-1]; p.isSequence() && p.steps[0].isLoneAbsence() && last.isLoneAbsence() {
		return source.Errorf(last[0].Pos, "the first and the last step of a sequence cannot both be absences").
			WithFix(`remove one of them, or join the steps with "->"`)
	}
	return nil
}

func (p *patternStructure) checkSequenceGroups() error {
	for _, group := range p.groups {
		if p.isSequence() && group.LastStep > 0 {
			return source.Errorf(group.term.Pos, "in a sequence, EVERY can cover only the first step").WithFix("write EVERY a=A, b=B")
		}
	}
	return nil
}

func (p *patternStructure) checkOptionalStepsSupported() error {
	if last := p.steps[len(p.steps)-1]; last.isOptional() && (len(p.steps) != 2 || !p.steps[0].isPlain()) {
		return &source.UnsupportedError{
			Pos: last[0].Count.Pos, Message: "optional last steps are not supported, except as the second step after a plain operand",
			Fix: "or give the count a minimum of 1, or remove the step",
		}
	}
	for i := 1; i < len(p.steps) && p.steps[i-1].isOptional(); i++ {
		for _, term := range p.steps[i] {
			if term.For != nil {
				return &source.UnsupportedError{
					Pos: term.Pos, Message: "timed absences that follow only optional steps are not supported",
					Fix: "or give an earlier count a minimum of 1",
				}
			}
		}
	}
	return nil
}

func (p *patternStructure) checkGroupsSupported() error {
	for i, group := range p.groups {
		if i > 0 && group.FirstStep <= p.groups[i-1].LastStep {
			return &source.UnsupportedError{Pos: group.term.Pos, Message: "groups with EVERY inside another EVERY are not supported"}
		}
		steps := p.steps[group.FirstStep : group.LastStep+1]
		isSpecified := len(steps) == len(p.steps) || group.FirstStep == 0 && !steps[0].isLoneAbsence()
		if group.term.Group != nil && !isSpecified && slices.ContainsFunc(steps, stepSyntax.isLoneAbsence) {
			return &source.UnsupportedError{
				Pos:     group.term.Pos,
				Message: "EVERY (…) groups around an absence are not supported, unless the group is the whole pattern or starts it with another kind of step",
				Fix:     "or write EVERY NOT S FOR T without parentheses, if the absence is the group's only step",
			}
		}
	}
	return nil
}
