package property

import (
	"context"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// patternProperty is a property of patterns. computeExpectedRows returns the rows that satisfy it, given the engine's rows.
type patternProperty struct {
	name, rule          string
	shape               patternShape
	computeExpectedRows func(*patternRun, emissions) emissions
}

var completenessProperty = patternProperty{
	name: "completeness", shape: patternShape{isPlainOnly: true}, computeExpectedRows: (*patternRun).computeAllMatches,
	rule: "each event of the first step is emitted once, with the earliest events that continue it inside WITHIN",
}

func listPatternProperties() (properties []Property) {
	for _, p := range []patternProperty{
		{"order", "a match's events arrived in the order of its steps, and before its row", patternShape{}, keepValidMatches((*patternRun).isOrdered)},
		{"within", "a match's events lie within WITHIN of its first event", patternShape{requiresWithin: true}, keepValidMatches((*patternRun).isWithinDuration)},
		{"filters", "a match's events come from their operands' streams and satisfy their filters", patternShape{}, keepValidMatches((*patternRun).satisfiesFilters)},
		{"absence", "a match continues only after FOR has passed without an event that satisfies the absence's filter",
			patternShape{requiresAbsence: true, isPlainOnly: true}, keepValidMatches((*patternRun).satisfiesAbsences)},
		{"contiguity", "the events of a sequence's match are consecutive", patternShape{isSequence: true, isPlainOnly: true}, keepValidMatches((*patternRun).isContiguous)},
		completenessProperty,
	} {
		properties = append(properties, Property{
			Window: "patterns", Name: p.name, Rule: p.rule, generateCase: p.generateCase,
			generateFallbackCase: completenessProperty.generateCase, fallbackRule: completenessProperty.rule,
		})
	}
	return properties
}

// patternRun is a generated pattern and its input events, indexed by ID.
type patternRun struct {
	generatedPattern
	events  []event
	streams []string
}

func (p patternProperty) generateCase(ctx context.Context, engine conformance.Engine, random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
	pattern := generatePattern(random, p.shape)
	baseScenario, err := loadGeneratedApp(pattern.formatApp())
	if err != nil {
		return testCase{}, fmt.Errorf("%w\n%s", err, pattern.formatApp())
	}
	baseScenario.Start = 1_767_225_600_007 // Siddhi treats the instant 0 as unset
	var options generate.Options
	for _, in := range generate.ListInputStreams(baseScenario.App) {
		options.Domain = append(options.Domain,
			scenario.Domain{Stream: in, Index: 0, Values: value.Row{value.OfInt(0)}},
			scenario.Domain{Stream: in, Index: 1, Values: value.Row{value.OfString("a"), value.OfString("b"), value.OfString("c")}},
			scenario.Domain{Stream: in, Index: 2, Min: value.OfLong(-3), Max: value.OfLong(9)})
	}
	generator := generate.New(baseScenario.App, options)
	evaluate := func(sends []input.Send) (*failure, error) {
		run, observed := &patternRun{generatedPattern: pattern}, &observation{baseScenario: baseScenario}
		for id, send := range sends {
			row := send.Rows[0]
			run.events, run.streams = append(run.events, event{at: send.At, id: id, key: row[1].Str(), value: row[2].Int()}), append(run.streams, send.Stream.Name)
			send.Rows = []value.Row{{value.OfInt(int32(id)), row[1], row[2]}}
			observed.sends = append(observed.sends, send)
		}
		observed.baseScenario.Until = generator.GetQuiescentInstant(baseScenario.Start, sends)
		result := &propertyRun{ctx: ctx}
		observed.rows, result.err = conformance.CollectEmissions(ctx, engine, observed.newJob())
		result.assertRows(observed, p.computeExpectedRows(run, observed.rows))
		return result.failure, result.err
	}
	sends := generator.GenerateTimeline(random, baseScenario.Start, len(pattern.operands)+generateEventCount(generator))
	return testCase{generator: generator, start: baseScenario.Start, sends: sends, evaluate: evaluate}, nil
}

// observedMatch is an emitted row, with the first and last event of each operand. A slot is empty if the operand has no event.
type observedMatch struct {
	at    int64
	slots [][]event
}

// keepValidMatches returns a function that removes the rows that name unknown events or for which isValid is false.
func keepValidMatches(isValid func(*patternRun, observedMatch) bool) func(*patternRun, emissions) emissions {
	return func(run *patternRun, rows emissions) emissions {
		return filterItems(rows, func(e conformance.Emission) bool {
			match := observedMatch{at: e.At, slots: make([][]event, len(run.operands))}
			for i, id := range e.Row {
				switch {
				case id.IsNull() || run.operands[i/2].forMillis > 0:
				case id.Int() < 0 || id.Int() >= int64(len(run.events)):
					return false
				default:
					match.slots[i/2] = append(match.slots[i/2], run.events[id.Int()])
				}
			}
			return len(match.slots[0]) > 0 && isValid(run, match)
		})
	}
}

func (r *patternRun) isOrdered(match observedMatch) bool {
	earlierStepsMaxID, maxID := -1, -1
	for i, slot := range match.slots {
		if r.operands[i].operator == "" {
			earlierStepsMaxID = maxID
		}
		for _, e := range slot {
			if e.id <= earlierStepsMaxID || e.id < slot[0].id || e.at > match.at {
				return false
			}
			maxID = max(maxID, e.id)
		}
	}
	return true
}

func (r *patternRun) isWithinDuration(match observedMatch) bool {
	return !slices.ContainsFunc(slices.Concat(match.slots...), func(e event) bool { return e.at-match.slots[0][0].at > r.withinMillis })
}

func (r *patternRun) acceptsEvent(operandIndex int, first, tested event) bool {
	operand := r.operands[operandIndex]
	return r.streams[tested.id] == operand.stream && operand.filter.isTrue(first, tested)
}

func (r *patternRun) satisfiesFilters(match observedMatch) bool {
	for i, slot := range match.slots {
		if slices.ContainsFunc(slot, func(e event) bool { return !r.acceptsEvent(i, match.slots[0][0], e) }) {
			return false
		}
	}
	return true
}

// satisfiesAbsences requires that the operands next to an absence are plain steps.
func (r *patternRun) satisfiesAbsences(match observedMatch) bool {
	for i, operand := range r.operands {
		if operand.forMillis == 0 {
			continue
		}
		if len(match.slots[i-1]) == 0 {
			return false
		}
		previous := match.slots[i-1][0]
		deadline := previous.at + operand.forMillis
		isEarly := func(e event) bool { return e.at < deadline }
		isViolation := func(e event) bool { return isEarly(e) && r.acceptsEvent(i, match.slots[0][0], e) }
		if match.at < deadline || slices.ContainsFunc(slices.Concat(match.slots[i:]...), isEarly) || slices.ContainsFunc(r.events[previous.id+1:], isViolation) {
			return false
		}
	}
	return true
}

func (r *patternRun) isContiguous(match observedMatch) bool {
	for i, slot := range match.slots {
		if len(slot) == 0 || slot[0].id != match.slots[0][0].id+i {
			return false
		}
	}
	return true
}

// computeAllMatches returns the rows of a pattern of plain steps. Rows of one instant keep the order that they have in actual.
func (r *patternRun) computeAllMatches(actual emissions) (expected emissions) {
	var missing emissions
	for _, first := range r.events {
		var row value.Row
		for _, e := range r.events[first.id:] {
			if r.withinMillis > 0 && e.at-first.at > r.withinMillis || len(row) == 0 && e.id > first.id {
				break
			}
			if r.acceptsEvent(len(row)/2, first, e) {
				row = append(row, value.OfInt(int32(e.id)), value.OfInt(int32(e.id)))
			}
			if len(row) == 2*len(r.operands) {
				missing = append(missing, conformance.Emission{At: e.at, Row: row})
				break
			}
		}
	}
	for _, e := range actual {
		if i := slices.IndexFunc(missing, func(m conformance.Emission) bool { return slices.EqualFunc(m.Row, e.Row, value.Equal) }); i >= 0 {
			expected = append(expected, missing[i])
			missing = slices.Delete(missing, i, i+1)
		}
	}
	return append(expected, missing...)
}
