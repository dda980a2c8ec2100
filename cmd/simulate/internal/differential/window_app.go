package main

import (
	"fmt"
	"strings"
)

// generateWindowApp writes an app whose windows have uncommon arguments, or receive old timestamps.
func (g *generator) generateWindowApp() {
	if g.hasUncommonWindows = true; g.isChosen(15) {
		g.app.WriteString("@app:playback" + g.pickOne("", "(idle.time = '2 millisec', increment = '3 millisec')") + "\n")
	}
	if g.isChosen(60) {
		g.generateApp()
		return
	}
	g.app.WriteString(streamDefinitions)
	g.writeStatement("define stream M", attributeList)
	for _, sourceName := range []string{"S", "T"}[:g.pickOne(1, 2)] {
		g.writeStatement("from", sourceName+g.pickOne("", "#window.lengthBatch(3)", "#window.timeBatch(10)", "#window.session(7 millisec, k)"),
			g.pickOne("insert into M", "insert all events into M"))
	}
	g.writeQuery("M")
}

func (g *generator) generateUncommonWindow() string {
	switch g.IntN(8) {
	case 0:
		return "expression(" + g.generateCondition() + ")"
	case 1:
		return fmt.Sprintf("expressionBatch(%s, %t, %t)", g.generateCondition(), g.isChosen(50), g.isChosen(50))
	case 2, 3:
		return fmt.Sprintf("externalTimeBatch(%s, %d%s)", g.pickOne("t", "t", "v"), g.pickOne(2, 3, 10),
			g.pickOne("", fmt.Sprintf(", %s, %d, %t", g.pickOne("t", "v", "0", "4", "1020"), g.pickOne(0, 3, 5, 10), g.isChosen(30))))
	case 4:
		keys := []string{g.pickOne("v", "x", "k", "b")}
		for range g.pickOne(1, 2) {
			keys = append(keys, g.pickOne("", "'asc', ", "'desc', ")+g.pickOne("v", "x", "k", "b"))
		}
		return fmt.Sprintf("sort(%d, %s)", g.pickOne(1, 2, 5), strings.Join(keys, ", "))
	}
	return "session(" + g.pickOne("3 millisec", "5 millisec", "5 millisec", "10 millisec", "10L") +
		g.pickOne("", ", k", ", k, 1 millisec", ", k, 3 millisec", ", k, 3 millisec", g.pickOne(", k, 0 millisec", ", k, 2")) + ")"
}

func (g *generator) generateCondition() string {
	generateTerm := func() string {
		return g.pickOne("b", "not b", "v < 6", "count() < 3", "sum(v) < 8", "sum(first.v) < 8", "avg(x) < 3.0", "min(v) > 0", "max(last.x) < 5.0",
			"distinctCount(k) < 3", "maxForever(v) < 7", "or(b)", "and(b)", "eventTimestamp() - eventTimestamp(first) < 5", "first.v <= v")
	}
	return "'" + generateTerm() + g.pickOne("", " and "+generateTerm(), " or "+generateTerm()) + "'"
}
