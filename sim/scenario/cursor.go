package scenario

import (
	"container/heap"
	"iter"

	"github.com/windowsim/windowsim/window"
)

// Cursor iterates over every occurrence of every step, by time and then in file order.
// It generates repeats lazily, so they use no memory. The zero Cursor has no steps.
type Cursor struct {
	steps  []Step
	filter func(*Step) bool
	// nextIndex is the index of the first step that matches filter and has not started.
	nextIndex int
	repeats   repeatHeap
}

// NewCursor returns a Cursor over all steps.
func (s *Scenario) NewCursor() *Cursor { return s.NewFilteredCursor(func(*Step) bool { return true }) }

// NewFilteredCursor returns a Cursor over the steps that match filter. It does not iterate over the repeats of other steps.
func (s *Scenario) NewFilteredCursor(filter func(*Step) bool) *Cursor {
	c := &Cursor{steps: s.Steps, filter: filter}
	c.skipFilteredSteps()
	return c
}

func (c *Cursor) skipFilteredSteps() {
	for c.nextIndex < len(c.steps) && !c.filter(&c.steps[c.nextIndex]) {
		c.nextIndex++
	}
}

// GetNextInstant returns the instant of the next occurrence, or window.Never after the last.
func (c *Cursor) GetNextInstant() int64 {
	switch {
	case c.isRepeatNext():
		return c.repeats[0].at
	case c.nextIndex < len(c.steps):
		return c.steps[c.nextIndex].At
	default:
		return window.Never
	}
}

// IterateStepsAt consumes and yields the next occurrences while their instant equals at.
func (c *Cursor) IterateStepsAt(at int64) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for at != window.Never && c.GetNextInstant() == at {
			if _, step := c.nextStep(); !yield(step) {
				return
			}
		}
	}
}

// SkipInstant consumes all occurrences at the next instant, and returns that instant.
func (c *Cursor) SkipInstant() int64 {
	at := c.GetNextInstant()
	for range c.IterateStepsAt(at) {
	}
	return at
}

// nextStep consumes and returns the next occurrence. After the last, step is nil.
func (c *Cursor) nextStep() (at int64, step *Step) {
	switch {
	case c.isRepeatNext():
		next := &c.repeats[0]
		at, step = next.at, &c.steps[next.index]
		if next.at += step.Every; at < step.GetLastInstant() {
			heap.Fix(&c.repeats, 0)
		} else {
			heap.Pop(&c.repeats)
		}
	case c.nextIndex < len(c.steps):
		step = &c.steps[c.nextIndex]
		if at = step.At; at < step.GetLastInstant() {
			heap.Push(&c.repeats, pendingRepeat{at + step.Every, c.nextIndex})
		}
		c.nextIndex++
		c.skipFilteredSteps()
	}
	return at, step
}

func (c *Cursor) isRepeatNext() bool {
	return len(c.repeats) > 0 && (c.nextIndex == len(c.steps) || c.repeats[0].at <= c.steps[c.nextIndex].At)
}

// pendingRepeat is the next occurrence of a step that has started.
type pendingRepeat struct {
	at    int64
	index int
}

// repeatHeap is a min-heap, ordered by instant and then by step index.
type repeatHeap []pendingRepeat

func (r repeatHeap) Len() int      { return len(r) }
func (r repeatHeap) Swap(i, j int) { r[i], r[j] = r[j], r[i] }
func (r repeatHeap) Less(i, j int) bool {
	return r[i].at < r[j].at || r[i].at == r[j].at && r[i].index < r[j].index
}
func (r *repeatHeap) Push(x any) { *r = append(*r, x.(pendingRepeat)) }
func (r *repeatHeap) Pop() any {
	*r = (*r)[:len(*r)-1]
	return nil
}
