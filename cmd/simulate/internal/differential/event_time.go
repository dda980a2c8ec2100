package main

import (
	"fmt"
	"regexp"
	"strings"
)

var partitionStart = regexp.MustCompile(`(?m)^partition with`)

// isEventTimeSeed selects the cases whose events have their own timestamps, and whose partitions can have @purge.
func isEventTimeSeed(seed uint64) bool { return seed%8 == 4 && seed >= firstRareSelectSeed }

func (g *generator) generateEventTimeApp() {
	g.pickOne(g.generateApp, g.generateApp, g.generateTimerApp, g.generateSessionApp, g.generatePartitionApp)()
}

func (g *generator) generateSessionApp() {
	g.app.WriteString(streamDefinitions)
	gap := g.pickOne(3, 5, 10)
	arguments := g.pickOne("", ", k", fmt.Sprintf(", k, %d millisec", 1+g.IntN(gap)), fmt.Sprintf(", k, %d millisec", 1+g.IntN(gap)))
	g.writeStatement(fmt.Sprintf("from S#window.session(%d millisec%s)", gap, arguments), g.generateTimedSelect(), "insert all events into", g.newOutputStream())
}

func (g *generator) generatePartitionApp() {
	g.app.WriteString(streamDefinitions)
	g.writePartition()
}

var shortDuration = regexp.MustCompile(`\b(time|timeLength|timeBatch|delay|session)\(\d+|every \d+ millisec|'\d+ millisec'`)

// addPurge gives the partitions of c a @purge. Its durations are whole seconds, so the app's short periods are multiplied by timeScale.
func (g *generator) addPurge(c *testCase, timeScale int64) {
	c.appText = shortDuration.ReplaceAllStringFunc(c.appText, func(text string) string {
		start, end := strings.IndexAny(text, "0123456789"), strings.LastIndexAny(text, "0123456789")+1
		var millis int64
		_, _ = fmt.Sscan(text[start:end], &millis) // the pattern has matched digits
		return fmt.Sprint(text[:start], millis*timeScale, text[end:])
	})
	c.appText = partitionStart.ReplaceAllStringFunc(c.appText, func(text string) string {
		return fmt.Sprintf("@purge(enable = 'true', interval = '%d sec', idle.period = '%d sec') %s", g.pickOne(1, 1, 2, 3), g.pickOne(1, 1, 2, 4), text)
	})
}

func (g *generator) generateLateness() int64 {
	return g.pickOne[int64](0, 0, 0, 0, 1, 2, 3, 5, 6, 10, 11, 25, -1, -3, -5, -12)
}
