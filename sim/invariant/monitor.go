package invariant

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window/aggregate"
	"github.com/windowsim/windowsim/window/value"
)

// Result is the outcome of one invariant in one run.
type Result struct {
	Invariant *Invariant
	// RowCount is the number of observed rows.
	RowCount int64
	// IsViolated is true if the condition was not true, or raised a Fault.
	IsViolated bool
	Fault      *expr.Fault
	// ViolationCount is the number of rows that violated a per-row invariant. At and Row describe the first.
	ViolationCount int64
	At             int64
	Row            value.Row
	// Values contains the attributes or aggregates for which the condition was false.
	Values   []Value
	Coverage Coverage
}

// Value is a subexpression of a condition, with its value.
type Value struct {
	Text  string
	Value value.Value
}

// IsVacuous reports whether the invariant is satisfied only because one of its streams had no row.
func (r *Result) IsVacuous() bool { return !r.IsViolated && r.Coverage.FindUncheckedStream() != nil }

// HasFailed reports whether the invariant is violated or vacuous.
func (r *Result) HasFailed() bool { return r.IsViolated || r.IsVacuous() }

// FormatOutcome describes the result in one line, without a source position.
func (r *Result) FormatOutcome(formatInstant func(int64) string) string {
	inv := r.Invariant
	title := "invariant \"" + inv.GetTitle() + "\""
	switch {
	case r.Fault != nil:
		return fmt.Sprintf("%s cannot be evaluated: at %s, %s", title, formatInstant(r.Fault.At), r.Fault.Message)
	case r.IsVacuous():
		const format = "%s saw no row of %s, so it checked nothing; send rows that reach it, or assert count(%[2]s) == 0"
		return fmt.Sprintf(format, title, r.Coverage.FindUncheckedStream().Name)
	case !r.IsViolated:
		return title + " holds"
	case inv.Each.Text == "":
		return title + " is violated at the end: " + r.formatEvidence()
	}
	text := fmt.Sprintf("%s is violated at %s by the row %s of %s: %s", title, formatInstant(r.At), r.Row, inv.Each.Text, r.formatEvidence())
	if r.ViolationCount > 1 {
		text += fmt.Sprintf(" (%d of %d rows violate it)", r.ViolationCount, r.RowCount)
	}
	return text
}

func (r *Result) formatEvidence() string {
	var parts []string
	if r.Invariant.Name != "" || len(r.Values) == 0 {
		parts = append(parts, query.FormatExpr(r.Invariant.condition.Syntax)+" is false")
	}
	for _, v := range r.Values {
		parts = append(parts, v.Text+" is "+v.Value.String())
	}
	return strings.Join(parts, ", ")
}

// Monitor checks invariants against the rows of one run, without retaining the rows.
type Monitor struct {
	checkers []checker
	byStream map[*plan.Stream][]*checker
}

type checker struct {
	Result
	env expr.Env
	// rowCounts is parallel to Invariant.Streams, and valueCounts to env.Accumulators.
	rowCounts, valueCounts []int64
}

// NewMonitor returns a monitor for one run.
func NewMonitor(invariants []*Invariant) *Monitor {
	m := &Monitor{checkers: make([]checker, len(invariants)), byStream: map[*plan.Stream][]*checker{}}
	for i, inv := range invariants {
		c := &m.checkers[i]
		c.Invariant, c.env.Accumulators = inv, make([]aggregate.Accumulator, len(inv.aggregates))
		c.env.Magnitudes = make([]float64, len(inv.aggregates))
		c.rowCounts, c.valueCounts = make([]int64, len(inv.Streams)), make([]int64, len(inv.aggregates))
		for _, t := range inv.aggregates {
			c.env.Accumulators[t.AccumulatorIndex] = t.NewAccumulator(false)
		}
		for _, s := range inv.Streams {
			m.byStream[s] = append(m.byStream[s], c)
		}
	}
	return m
}

// ObserveRow processes a row that was sent to stream or emitted on it. row is borrowed until the call returns.
// It reports whether row is the first violation of any per-row invariant.
func (m *Monitor) ObserveRow(at int64, stream *plan.Stream, row value.Row) (isFirstViolation bool) {
	for _, c := range m.byStream[stream] {
		c.RowCount++
		c.rowCounts[slices.Index(c.Invariant.Streams, stream)]++
		c.env.Input, c.env.Now, c.env.Time = row, at, at
		if c.Invariant.Each.Text == "" {
			c.accumulateRow(stream)
		} else if !c.checkCondition() {
			if c.ViolationCount++; c.ViolationCount == 1 {
				c.At, c.Row, isFirstViolation = at, slices.Clone(row), true
			}
		}
	}
	return isFirstViolation
}

// FinishRun evaluates the invariants on aggregates, and returns one result per invariant, in order.
func (m *Monitor) FinishRun() []Result {
	results := make([]Result, len(m.checkers))
	for i := range m.checkers {
		c := &m.checkers[i]
		if c.Invariant.Each.Text == "" && !c.checkCondition() {
			c.At = c.env.Now
		}
		c.Coverage = c.measureCoverage()
		results[i] = c.Result
	}
	return results
}

func (c *checker) accumulateRow(stream *plan.Stream) {
	for _, t := range c.Invariant.aggregates {
		if t.stream == stream {
			argument := t.Arg.Eval(&c.env)
			c.env.Accumulators[t.AccumulatorIndex].Add(argument)
			if argument.Type().IsFloating() {
				c.addMagnitude(t.Aggregate, math.Abs(argument.Float()))
			}
		}
	}
}

// addMagnitude updates [expr.Env.Magnitudes] with one absolute value.
func (c *checker) addMagnitude(call *expr.Aggregate, absoluteValue float64) {
	magnitude := &c.env.Magnitudes[call.AccumulatorIndex]
	c.valueCounts[call.AccumulatorIndex]++
	switch {
	case call.Function.IsSum:
		*magnitude = min(*magnitude+absoluteValue, math.MaxFloat64)
	case call.Function.IsMean:
		*magnitude += (absoluteValue - *magnitude) / float64(c.valueCounts[call.AccumulatorIndex])
	}
}

// checkCondition evaluates the condition, and records the evidence of the first violation.
func (c *checker) checkCondition() bool {
	condition := c.Invariant.condition.IsTrue(&c.env) && c.env.Fault == nil
	if !condition && !c.IsViolated {
		c.IsViolated, c.Fault = true, c.env.Fault
		for _, e := range c.Invariant.reportedTerms {
			c.Values = append(c.Values, Value{Text: query.FormatExpr(e.Syntax), Value: e.Eval(&c.env)})
		}
	}
	c.env.Fault = nil
	return condition
}
