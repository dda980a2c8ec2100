package scaffold

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
)

// candidate is a generated timeline with the result of running it.
type candidate struct {
	*scenario.Scenario
	rows         []conformance.Emission
	err          error
	score        score
	hasEdgeCases bool
	// cost estimates the work of the run.
	cost int
}

func newCandidate(s scenario.Scenario, generator *generate.Generator, shape timelineShape, seed uint64) *candidate {
	sends := generator.GenerateTimeline(rand.New(rand.NewPCG(seed, 0)).IntN, startInstant, shape.eventCount)
	s.Steps = generate.ConvertToSteps(sends)
	if last := len(sends) - 1; last >= 0 && shape.repeatCount > 0 {
		count, every := int64(shape.repeatCount), int64(1000)
		for every > 1 && count*every > 2*cmp.Or(s.App.GetMaxPeriod(), count*every) { // so that a period contains half of the repetitions
			every /= 10
		}
		s.Steps[last].Count, s.Steps[last].Every = count, every
		sends[last].At += count * every
	}
	s.Start, s.Until = startInstant, generator.GetLastInstant(startInstant, sends)
	return &candidate{Scenario: &s, hasEdgeCases: shape.hasEdgeCases, cost: shape.eventCount + shape.repeatCount}
}

func (c *candidate) runAndScore(ctx context.Context) {
	c.rows, c.err = conformance.CollectEmissions(ctx, conformance.Core{MaxEvents: maxEvents}, conformance.NewJob(c.Scenario))
	c.cost += len(c.rows) + len(c.App.Queries) + c.countTriggerFirings()
	if _, exceedsEventLimit := errors.AsType[*sim.EventLimitError](c.err); exceedsEventLimit && len(c.rows) > 0 {
		c.truncateAt(c.rows[min(maxReadableRows/2, len(c.rows)-1)].At)
		c.rows, c.err = conformance.CollectEmissions(ctx, conformance.Core{MaxEvents: maxEvents}, conformance.NewJob(c.Scenario))
	}
	if c.err == nil {
		c.trimPeriodicOutput()
		c.score = c.computeScore()
	}
}

func (c *candidate) countTriggerFirings() int {
	var firings int64
	for _, s := range c.App.Streams {
		if s.Schedule != nil && s.Schedule.IntervalMillis > 0 && c.Until != window.Never {
			firings += min((c.Until-c.Start)/s.Schedule.IntervalMillis, maxEvents)
		}
	}
	return int(firings)
}

// truncateAt removes the steps and rows after until.
func (c *candidate) truncateAt(until int64) {
	c.Until = min(c.Until, until)
	c.rows = slices.DeleteFunc(c.rows, func(row conformance.Emission) bool { return row.At > c.Until })
	c.Steps = slices.DeleteFunc(c.Steps, func(step scenario.Step) bool { return step.At+step.Count*step.Every > c.Until })
}

// trimPeriodicOutput removes long runs of snapshots or trigger output, after every stream has emitted its first rows.
func (c *candidate) trimPeriodicOutput() {
	if c.Until == window.Never || len(c.rows) <= maxReadableRows {
		return
	}
	until := c.rows[maxReadableRows/2].At
	for _, step := range c.Steps {
		until = max(until, step.At+step.Count*step.Every)
	}
	for _, instants := range c.groupInstantsByStream() {
		until = max(until, instants[min(1, len(instants)-1)])
	}
	c.truncateAt(until)
}

func (c *candidate) groupInstantsByStream() map[*plan.Stream][]int64 {
	instants := map[*plan.Stream][]int64{}
	for _, row := range c.rows {
		if seen := instants[row.Stream]; len(seen) == 0 || seen[len(seen)-1] != row.At {
			instants[row.Stream] = append(seen, row.At)
		}
	}
	return instants
}
