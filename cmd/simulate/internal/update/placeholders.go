package update

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
)

// choosePlaceholders retains an emptied expectation as [] if it keeps its stream checked, or its step defines the start.
func (p *editPlan) choosePlaceholders() {
	s := p.scenario
	named := map[*plan.Stream]bool{}
	for _, step := range p.newSteps {
		for _, rows := range step.Expects {
			named[rows.Stream] = true
		}
	}
	var emptied []*expectation
	for i := range s.Steps {
		for _, e := range p.expectations[&s.Steps[i]] {
			switch {
			case e.IsTable:
			case e.IsEmpty() && e.IsChanged():
				emptied = append(emptied, e)
			default:
				named[e.Original.Stream] = true
			}
		}
	}
	for _, e := range emptied {
		setsStart := e.step == &s.Steps[0] && len(e.step.Sends) == 0 && !s.HasExplicitStart
		e.KeepIfEmpty = setsStart || !named[e.Original.Stream]
		named[e.Original.Stream] = true
	}
}

// addEmptyExpectations adds a step that expects no rows, if the file otherwise asserts nothing or its start would change.
func (p *editPlan) addEmptyExpectations() {
	s := p.scenario
	step := scenario.Step{At: s.Start}
	if len(s.Steps) > 0 {
		step.At = s.Steps[len(s.Steps)-1].At
	}
	assertsNothing := len(p.expectations) == 0 && len(p.newSteps) == 0
	startsAtZero := len(s.Steps)+len(s.Inputs) == 0 && !s.HasExplicitStart
	if assertsNothing || startsAtZero && p.newSteps[0].At > s.Start {
		for _, stream := range s.Check {
			if stream.IsOutput {
				step.Expects = append(step.Expects, scenario.Rows{Stream: stream})
			}
		}
		p.newSteps = slices.Insert(p.newSteps, 0, step)
	}
}
