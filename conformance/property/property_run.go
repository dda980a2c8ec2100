package property

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// event is an input to the window under test.
type event struct {
	at           int64
	lateness     int64 // at minus the event's timestamp
	id           int   // index among the inputs
	key          string
	value        int64
	externalTime int64 // external time
}

// view is a query template that exposes one kind of window output. Its rows start with an event's id and key.
type view string

const (
	currentRowsView view = "INSERT CURRENT EVENTS INTO Out SELECT id, k FROM S WINDOW %s;\n"
	expiredRowsView view = "INSERT EXPIRED EVENTS INTO Out SELECT id, k FROM S WINDOW %s;\n"
	aggregatesView  view = `INSERT INTO Out
SELECT id, k, count() AS n, sum(v) AS total, avg(v) AS mean, stdDev(v) AS spread,
  min(v) AS lowest, max(v) AS highest, distinctCount(v) AS kinds
FROM S WINDOW %s GROUP BY k;
`
)

const (
	inputDefinition = "CREATE STREAM S (id int, k string, v long, t long);\n"
	// unrelatedStatements reads the stream Other, so that its events are sent to every engine.
	unrelatedStatements = "CREATE STREAM Other (n int);\nINSERT INTO Elsewhere SELECT n FROM Other;\n"
)

// propertyDefinition is a property of windows. Its check runs the window and calls [propertyRun.assertRows].
type propertyDefinition struct {
	name, rule string
	check      func(*propertyRun)
	// adjustCall, if set, restricts the generated arguments to those that the property applies to.
	adjustCall func(*windowCall, generate.RandomSource)
	// hasUnrelatedSends is true if the timeline also has events for the stream Other.
	hasUnrelatedSends bool
}

// windowUnderTest is a window with its argument generator and its properties.
type windowUnderTest struct {
	name         string
	generateArgs func(generate.RandomSource) windowCall
	properties   []propertyDefinition
}

func (s windowUnderTest) generateCall(random generate.RandomSource) windowCall {
	c := s.generateArgs(random)
	c.windowName = s.name
	return c
}

// testFixture is the state that the property runs of one test case share.
type testFixture struct {
	engine    conformance.Engine
	call      windowCall
	start     int64
	preamble  string
	generator *generate.Generator
	// shiftMillis is the time offset that checkShift applies.
	shiftMillis int64
	appCache    map[string]scenario.Scenario
}

func (s windowUnderTest) newCaseGenerator(definition propertyDefinition) caseGenerator {
	return func(ctx context.Context, engine conformance.Engine, random generate.RandomSource, generateEventCount eventCountGenerator) (testCase, error) {
		fixture := &testFixture{engine: engine, call: s.generateCall(random), preamble: inputDefinition, appCache: map[string]scenario.Scenario{}}
		fixture.start, fixture.shiftMillis = generateStartInstant(random), int64(1+random(5000))
		if fixture.call.period > 0 && !fixture.call.usesCronSchedule && random(8) == 3 {
			fixture.call.period = random.PickOne[int64](86_400_000, 1<<31+1) // one day, and a value above the int32 range
		}
		if definition.adjustCall != nil {
			definition.adjustCall(&fixture.call, random)
		}
		if fixture.call.hasStart && random(2) == 1 {
			fixture.call.start += fixture.start - fixture.start%fixture.call.period // near the timeline, with the same phase
		}
		if definition.hasUnrelatedSends {
			fixture.preamble += unrelatedStatements
		}
		baseScenario, err := fixture.loadApp(currentRowsView, fixture.call)
		if err != nil {
			return testCase{}, err
		}
		in := baseScenario.App.FindStream("S")
		fixture.generator = generate.New(baseScenario.App, generate.Options{Domain: []scenario.Domain{
			{Stream: in, Index: 0, Values: value.Row{value.OfInt(0)}},
			{Stream: in, Index: 1, Values: value.Row{value.OfString("a"), value.OfString("b"), value.OfString("c")}},
			{Stream: in, Index: 2, Min: value.OfLong(-3), Max: value.OfLong(9)},
			{Stream: in, Index: 3, Min: value.OfLong(0), Max: value.OfLong(fixture.call.getMaxExternalTime(fixture.start))},
		}})
		evaluate := func(sends []input.Send) (*failure, error) { return fixture.evaluateProperty(ctx, definition, sends) }
		return testCase{generator: fixture.generator, start: fixture.start, sends: fixture.generator.GenerateTimeline(random, fixture.start, generateEventCount(fixture.generator)), evaluate: evaluate}, nil
	}
}

// generateStartInstant returns the epoch, or an instant that is not a multiple of a typical period.
func generateStartInstant(random generate.RandomSource) int64 {
	return random.PickOne[int64](0, 0, 1_234, 1_767_225_600_007)
}

func (b *testFixture) loadApp(v view, c windowCall) (scenario.Scenario, error) {
	text := b.preamble + fmt.Sprintf(string(v), c)
	if baseScenario, ok := b.appCache[text]; ok {
		return baseScenario, nil
	}
	baseScenario, err := loadGeneratedApp(text)
	if err == nil {
		baseScenario.Start = b.start
		b.appCache[text] = baseScenario
	}
	return baseScenario, err
}

// propertyRun is one evaluation of a property on one timeline.
type propertyRun struct {
	*testFixture
	ctx            context.Context
	events         []event
	unrelatedSends []input.Send

	observations []*observation
	err          error
	failure      *failure
}

// observation is a run and the rows that the engine emitted in it.
type observation struct {
	timelineRun
	rows emissions
}

func (b *testFixture) evaluateProperty(ctx context.Context, definition propertyDefinition, sends []input.Send) (*failure, error) {
	p := &propertyRun{testFixture: b, ctx: ctx}
	for _, send := range sends {
		if row := send.Rows[0]; send.Stream.Name == "S" {
			p.events = append(p.events, event{at: send.At, id: len(p.events), key: row[1].Str(), value: row[2].Int(), externalTime: row[3].Int()})
		} else {
			p.unrelatedSends = append(p.unrelatedSends, send)
		}
	}
	if len(p.events) > 0 {
		definition.check(p)
	}
	return p.failure, p.err
}

// observeView runs the generated timeline and call through v.
func (p *propertyRun) observeView(v view) *observation {
	return p.observeVariant(v, p.call, p.events, nil)
}

// observeVariant runs the given events and call through v. After an error or a failure, it returns no rows.
func (p *propertyRun) observeVariant(v view, c windowCall, events []event, unrelatedSends []input.Send) *observation {
	s := new(observation)
	if p.err != nil || p.failure != nil {
		return s
	}
	if s.baseScenario, p.err = p.loadApp(v, c); p.err != nil {
		return s
	}
	for _, send := range unrelatedSends {
		send.Stream = s.baseScenario.App.FindStream("Other")
		s.sends = append(s.sends, send)
	}
	for _, e := range events {
		row := value.Row{value.OfInt(int32(e.id)), value.OfString(e.key), value.OfLong(e.value), value.OfLong(e.externalTime)}
		s.sends = append(s.sends, input.Send{At: e.at, Stream: s.baseScenario.App.FindStream("S"), Rows: []value.Row{row}, Lateness: e.lateness})
	}
	slices.SortStableFunc(s.sends, func(a, b input.Send) int { return cmp.Compare(a.At, b.At) })
	if c.sendsChunks {
		s.sends = generate.MergeIntoChunks(s.sends)
	}
	// Run for twice the time to quiescence, so that late rows are detected.
	s.baseScenario.Until = p.generator.GetQuiescentInstant(p.generator.GetQuiescentInstant(p.start, s.sends), nil)
	s.rows, p.err = conformance.CollectEmissions(p.ctx, p.engine, s.newJob())
	p.observations = append(p.observations, s)
	return s
}

// assertRows records a failure if s.rows differs from expected, unless p already has an error or a failure.
func (p *propertyRun) assertRows(s *observation, expected emissions) {
	if p.err != nil || p.failure != nil {
		return
	}
	if reason := s.describeDifference(s.rows, expected); reason != "" {
		p.failure = &failure{reason: reason, scenario: p.buildCounterexample(s, expected)}
	}
}

// buildCounterexample converts a failure to a scenario. A property specifies only part of the output and may
// compare two runs, so the scenario preferably expects the core's rows in a run where the engine differs from them.
// If there is no such run, the core violates the property too, and the scenario uses expected.
func (p *propertyRun) buildCounterexample(failed *observation, expected emissions) *scenario.Scenario {
	for _, s := range slices.Concat([]*observation{failed}, p.observations) {
		if referenceRows, err := s.collectReferenceRows(p.ctx); err == nil && s.describeDifference(s.rows, referenceRows) != "" {
			return s.buildScenario(referenceRows)
		}
	}
	expected = slices.Clone(expected)
	for i := range expected {
		expected[i].Stream = failed.baseScenario.Check[0]
	}
	return failed.buildScenario(expected)
}

// toEmission returns the event's row in currentRowsView or expiredRowsView, emitted at the instant at.
func (e event) toEmission(at int64) conformance.Emission {
	return conformance.Emission{At: at, Row: value.Row{value.OfInt(int32(e.id)), value.OfString(e.key)}}
}

func getEventID(e conformance.Emission) int     { return int(e.Row[0].Int()) }
func getEventKey(e conformance.Emission) string { return e.Row[1].Str() }

// filterItems returns a copy of the items for which keep is true.
func filterItems[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
