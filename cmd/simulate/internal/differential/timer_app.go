package main

import (
	"fmt"
	"slices"
	"strings"
)

// generateTimerApp writes an app in which timers, partitions and the playback clock interact.
func (g *generator) generateTimerApp() {
	if g.isChosen(30) {
		g.app.WriteString("@app:playback" + g.pickOne("", "", fmt.Sprintf("(idle.time = '%d millisec', increment = '%d millisec')",
			g.pickOne(1, 2, 3, 10), g.pickOne(0, 1, 2, 3, 10, 25))) + "\n")
	}
	g.app.WriteString(streamDefinitions)
	g.writeStatement("define stream N", attributeList)
	g.writeStatement("define stream M", attributeList)
	sources := []string{"S", "T"}
	var writers []func()
	if g.isChosen(15) {
		g.writeStatement("define trigger G at", g.pickOne("every 10 millisec", "every 7 millisec", "'start'", "'0/2 * * * * ?'"))
		writers = append(writers, func() {
			g.writeStatement("from G select 'g' as k, 1L as v, 1.0 as x, triggered_time as t, true as b insert into", g.pickOne("S", "M"))
		})
	}
	targets := []string{"M", "N"}
	if g.isChosen(25) {
		g.writeStatement("define window W", attributeList, g.generateTimedWindow(), g.pickOne("", "output current events", "output expired events"))
		targets = slices.Insert(targets, g.IntN(3), "W")
	}
	for _, target := range targets {
		for range g.pickOne(1, 1, 2) {
			upstream := slices.Clone(sources)
			writers = append(writers, func() { g.writeTimedStatement(upstream, "", target) })
		}
		sources = append(sources, target, target, target)
	}
	for range g.pickOne(1, 2) {
		writers = append(writers, func() { g.writeTimedStatement(sources[2:], g.generateTimedSelect(), g.newOutputStream()) })
	}
	if g.isChosen(50) {
		g.Shuffle(len(writers), func(i, j int) { writers[i], writers[j] = writers[j], writers[i] })
	}
	for _, writeStatement := range writers {
		writeStatement()
	}
}

func (g *generator) generateTimedWindow() string {
	period := g.pickOne("5", "5", "10", "10", "3")
	if g.isChosen(8) {
		return g.pickOne(g.generateWindow(), g.generateWindow(), "cron('0/2 * * * * ?')", "delay("+period+")")
	}
	return g.pickOne("time("+period+")", "time("+period+")", "timeLength("+period+", 2)", "lengthBatch(2)", "timeBatch("+period+")",
		"timeBatch("+period+", 0)", "timeBatch("+period+", "+g.pickOne("0", "25", "1020")+", true)")
}

func (g *generator) generateTimedSelect() string {
	return g.pickOne("select k, v", "select k, count() as n", "select k, eventTimestamp() as e, currentTimeMillis() as c")
}

// writeTimedStatement writes a query or a partition that reads some of sourceNames.
func (g *generator) writeTimedStatement(sourceNames []string, selectList, targetName string) {
	generateInput := func(name string) string {
		if name == "W" || g.isChosen(20) {
			return name
		}
		return name + "#window." + g.generateTimedWindow()
	}
	writeQuery := func(name string) {
		if other := g.pickOne(sourceNames...); other != name && g.isChosen(12) && selectList == "" {
			g.writeStatement("from", generateInput(name), "as l join", generateInput(other), "as r select l.k, r.v, l.x, l.t, r.b insert into", targetName)
		} else {
			g.writeStatement("from", generateInput(name), selectList, g.generateOutput(15), targetName)
		}
	}
	name := g.pickOne(sourceNames...)
	// In playback, a partition that inserts into a named window can make Siddhi throw to the sender, which is not simulated.
	if g.isChosen(75) || targetName == "W" && strings.HasPrefix(g.app.String(), "@app:playback") {
		writeQuery(name)
		return
	}
	key := g.pickOne("k", "k", "b", "x", "v < 3 as 'low' or v >= 2 as 'high'", "v < 3 as 'one' or v > 5 as 'two' or v > 1 as 'one'")
	g.app.WriteString("partition with (" + key + " of " + name + ") begin\n")
	for range g.pickOne(1, 1, 2) {
		writeQuery(g.pickOne(name, name, name, name, g.pickOne(sourceNames...)))
	}
	g.app.WriteString("end;\n")
}
