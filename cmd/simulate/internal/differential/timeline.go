package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/input"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// testCase is a generated app with a timeline.
type testCase struct {
	seed         uint64
	appText      string
	watchedNames []string
	start, until int64
	sends        []timedSend

	app *plan.App
}

// timedSend is one chunk.
type timedSend struct {
	at, lateness int64
	streamName   string
	rows         []value.Row
}

// generator builds one case.
type generator struct {
	*rand.Rand
	app          strings.Builder
	watchedNames []string
	// hasNulls and hasExtremes are chosen per case, so that most cases are not decided by their first exception.
	hasNulls, hasExtremes bool
	// hasRareSelects enables the expressions and values in rare_select.go.
	hasRareSelects bool
	// hasUncommonWindows enables the windows in window_app.go.
	hasUncommonWindows bool
	// hasFrequencyWindows enables the windows in stream_function_app.go.
	hasFrequencyWindows bool
	// hasUniqueWindows enables the windows in unique_window.go.
	hasUniqueWindows bool
}

func (g *generator) pickOne[T any](choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) isChosen(percent int) bool { return g.IntN(100) < percent }

func generateCase(seed uint64) *testCase {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	if seed%functionCasePeriod == 0 {
		return g.generateFunctionCase(seed)
	}
	if seed%8 == 5 {
		return g.generateAggregationCase(seed)
	}
	g.hasNulls, g.hasExtremes = g.isChosen(15), g.isChosen(15)
	if seed%8 == 2 {
		return g.generatePatternCase(seed)
	}
	g.hasRareSelects = seed >= firstRareSelectSeed && seed%4 == 0
	switch {
	case seed%8 == 6 && hasExtensionClass("UniqueEverWindowProcessor"):
		g.generateUniqueApp()
	case seed%8 == 7:
		g.generateStreamFunctionApp()
	case isEventTimeSeed(seed):
		g.generateEventTimeApp()
	case seed%8 == 1:
		g.generateTimerApp()
	case seed%8 == 3 && seed >= firstRareSelectSeed:
		g.generateWindowApp()
	default:
		g.generateApp()
	}
	c := &testCase{seed: seed, appText: g.app.String(), watchedNames: g.watchedNames, start: g.pickOne[int64](0, 0, 1000, 1003)}
	streamNames := []string{"S"}
	if usesSecondStream.MatchString(strings.TrimPrefix(c.appText, streamDefinitions)) {
		streamNames = append(streamNames, "T")
	}
	timeScale := int64(1)
	if strings.Contains(c.appText, " * * ?") || strings.Contains(c.appText, "kslack") { // a cron schedule and a timeout have a resolution of one second
		timeScale = 200
	}
	if isEventTimeSeed(seed) && partitionStart.MatchString(c.appText) && g.isChosen(70) {
		timeScale = 200
		g.addPurge(c, timeScale)
	}
	now := c.start
	for range 1 + g.IntN(14) {
		now += timeScale * g.pickOne[int64](0, 0, 0, 1, 1, 1, 2, 2, 3, 4, 5, 5, 9, 10, 11, 20)
		send := timedSend{at: now, streamName: g.pickOne(streamNames...)}
		if isEventTimeSeed(seed) {
			send.lateness = timeScale * g.generateLateness()
		}
		for range g.pickOne(1, 1, 1, 1, 1, 1, 2, 3, 4) {
			send.rows = append(send.rows, g.generateRow(now))
		}
		c.sends = append(c.sends, send)
	}
	c.until = now + 45*timeScale
	return c
}

var usesSecondStream = regexp.MustCompile(`\bT\b`)

func (g *generator) generateRow(now int64) value.Row {
	row := value.Row{
		value.OfString(g.pickOne("a", "a", "b", "b", "c")),
		value.OfLong(int64(g.IntN(10) - 2)),
		value.OfDouble(g.pickOne(0.1, 0.5, 1, 2.5, 3.3, -1.5, 7)),
		value.OfLong(now + g.pickOne[int64](0, 0, 0, 0, 1, -1, 3, -4, -12, 10)),
		value.OfBool(g.isChosen(60)),
	}
	if g.hasExtremes && g.isChosen(25) {
		row[0], row[1] = value.OfString(g.pickOne("null", "", "a")), value.OfLong(g.pickOne[int64](1e17, -1e17, math.MaxInt64, 0))
		row[2] = value.OfDouble(g.pickOne(1e17, -1e17, 0, math.Copysign(0, -1), 1e-7))
	}
	if g.hasRareSelects && g.hasExtremes && g.isChosen(40) {
		row[0] = value.OfString(g.pickOne(rareKeys...))
	}
	if g.hasNulls && g.isChosen(35) {
		row[g.IntN(len(row))] = value.Value{}
	}
	return row
}

// loadApp reports whether the generated app is valid.
func (c *testCase) loadApp() bool {
	app, err := plan.Load(source.NewFile("app.siddhi", c.appText).GetFullExcerpt(), nil, c.watchedNames...)
	c.app = app
	return err == nil
}

func (c *testCase) newJob() conformance.Job {
	sends := func(yield func(input.Send, error) bool) {
		for _, send := range c.sends {
			stream := c.app.FindStream(send.streamName)
			if stream.IsReachable && !yield(input.Send{At: send.at, Stream: stream, Rows: send.rows, Batch: len(send.rows) > 1, Lateness: send.lateness}, nil) {
				return
			}
		}
	}
	return conformance.Job{App: c.app, Watch: c.app.Requested, Start: c.start, Until: c.until, Sends: sends, StampsOnArrival: !isEventTimeSeed(c.seed)}
}

func (c *testCase) formatTimeline() string {
	parts := []string{fmt.Sprint("start ", c.start)}
	for _, send := range c.sends {
		parts = append(parts, fmt.Sprint(send.at, " ", send.streamName, send.rows))
		if send.lateness != 0 {
			parts[len(parts)-1] += fmt.Sprint(" timestamp ", send.at-send.lateness)
		}
	}
	return strings.Join(append(parts, fmt.Sprint("until ", c.until)), "; ")
}
