package update

import (
	"slices"
	"sort"

	"github.com/windowsim/windowsim/sim/scenario"
)

// minRepeatCount is the minimum number of equal, evenly spaced new steps that are merged into one repeated step.
const minRepeatCount = 10

// addStep adds a new step to the plan, unless it is empty.
func (c *editCollector) addStep(step scenario.Step) {
	if c.revised || len(step.Expects)+len(step.Tables) == 0 {
		return
	}
	if last := len(c.newSteps) - 1; last >= 0 && c.continuesRepeat(&c.newSteps[last], &step) {
		c.newSteps[last].Count++
		return
	}
	c.newSteps = append(c.newSteps, step)
	c.remainingBytes -= getMinStepSize(&step)
	if c.hasRepeats {
		c.startRepeat()
	}
	if len(c.newSteps) > c.maxSteps {
		c.droppedSteps = true
		c.newSteps = slices.Delete(c.newSteps, 0, max(len(c.newSteps)-minRepeatCount, 0))
	}
}

func getMinStepSize(step *scenario.Step) int {
	size := len("{ at = 0, expect.S = },")
	for _, rows := range slices.Concat(step.Expects, step.Tables) {
		for _, row := range rows.Rows {
			size += getMinRowSize(row.Values)
		}
	}
	return size
}

// startRepeat merges the last minRepeatCount new steps, if they are equal and evenly spaced.
func (c *editCollector) startRepeat() {
	first := len(c.newSteps) - minRepeatCount
	if first < 0 || c.newSteps[first].Count > 1 {
		return
	}
	repeat := c.newSteps[first]
	repeat.Count, repeat.Every = 1, c.newSteps[first+1].At-repeat.At
	for i := first + 1; i < len(c.newSteps); i++ {
		if !c.continuesRepeat(&repeat, &c.newSteps[i]) {
			return
		}
		repeat.Count++
	}
	c.newSteps = append(c.newSteps[:first], repeat)
	c.remainingBytes += (minRepeatCount - 1) * getMinStepSize(&repeat)
}

// continuesRepeat reports whether next is the next occurrence of repeat. No existing step may
// start between them, because its rows would then follow those of repeat.
func (c *editCollector) continuesRepeat(repeat, next *scenario.Step) bool {
	isNextInstant := repeat.Every > 0 && next.Count <= 1 && next.At == repeat.GetLastInstant()+repeat.Every
	return isNextInstant && c.countStepsThrough(repeat.At) == c.countStepsThrough(next.At) &&
		slices.EqualFunc(repeat.Expects, next.Expects, scenario.Rows.IsEqual) &&
		slices.EqualFunc(repeat.Tables, next.Tables, scenario.Rows.IsEqual)
}

// countStepsThrough returns the number of existing steps that start no later than at.
func (p *editPlan) countStepsThrough(at int64) int {
	return sort.Search(len(p.scenario.Steps), func(i int) bool { return p.scenario.Steps[i].At > at })
}
