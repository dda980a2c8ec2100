package main

import (
	"fmt"
	"strings"
)

// Every stream, table and named window has these attributes, so that any query can feed any other.
const (
	attributeList     = "(k string, v long, x double, t long, b bool)"
	streamDefinitions = "define stream S " + attributeList + ";\ndefine stream T " + attributeList + ";\n"
)

func (g *generator) writeStatement(parts ...string) {
	g.app.WriteString(strings.Join(strings.Fields(strings.Join(parts, " ")), " ") + ";\n")
}

// newOutputStream returns the name of a new watched stream.
func (g *generator) newOutputStream() string {
	name := fmt.Sprint("O", len(g.watchedNames)+1)
	g.watchedNames = append(g.watchedNames, name)
	return name
}

func (g *generator) generateApp() {
	g.app.WriteString(streamDefinitions)
	g.pickOne(
		g.writeSingleQuery, g.writeSingleQuery, g.writeSingleQuery, g.writeSingleQuery, g.writeChain, g.writeChain, g.writeNamedWindow,
		g.writeJoin, g.writeJoin, g.writePartition, g.writePartition, g.writeTableChanges, g.writeTrigger,
	)()
}

func (g *generator) writeSingleQuery() { g.writeQuery("S") }

// writeQuery writes a query with any select list.
func (g *generator) writeQuery(streamName string) {
	stages, selectClause, output := g.generateStages(), g.generateSelect(""), g.generateOutput(15)
	// Siddhi selects a snapshot limiter by the positions of the aggregates.
	if strings.Contains(output, "snapshot") && g.isChosen(35) {
		selectClause = g.pickOne("select sum(v) as c1", "select count() as c1, max(x) as c2", "select sum(v) as c1, k as c0", "select sum(v) as c1, count() as c2, k as c0",
			"select k as c0, v as c3, sum(v) as c1, count() as c2") + g.pickOne("", " group by k") + g.pickOne("", "", " having c1 > 1")
	}
	g.writeStatement("from", streamName+stages, selectClause, output, g.newOutputStream())
}

// writeForwardingQuery writes a query whose rows have the common attributes.
func (g *generator) writeForwardingQuery(streamName, targetName string) {
	selectList := g.pickOne("", "", "", "select k, sum(v) as v, avg(x) as x, max(t) as t, b group by k", "select k, count() as v, x, t, b")
	g.writeStatement("from", streamName+g.generateStages(), selectList, g.generateOutput(10), targetName)
}

func (g *generator) writeChain() {
	g.writeStatement("define stream M", attributeList)
	writers := []func(){func() { g.writeForwardingQuery("S", "M") }, func() { g.writeQuery("M") }}
	if g.isChosen(30) {
		writers = append(writers, g.pickOne(
			func() { g.writeQuery("M") }, func() { g.writeForwardingQuery("T", "M") }, func() { g.writePartitionOver("M") }))
	}
	if g.isChosen(30) {
		g.Shuffle(len(writers), func(i, j int) { writers[i], writers[j] = writers[j], writers[i] })
	}
	for _, writeQuery := range writers {
		writeQuery()
	}
}

func (g *generator) defineNamedWindow(name, sourceName string) {
	g.writeStatement("define window", name, attributeList, g.generateWindow(),
		g.pickOne("", "", "output all events", "output current events", "output expired events"))
	g.writeStatement("from", sourceName, "insert into", name)
}

func (g *generator) writeNamedWindow() {
	g.defineNamedWindow("W", "S")
	for range g.pickOne(1, 1, 2) {
		g.writeStatement("from W"+g.generateFilter(20), g.generateSelect(""), g.generateOutput(15), g.newOutputStream())
	}
}

func (g *generator) writeJoin() {
	if g.isChosen(30) {
		g.writeComposedJoin()
		return
	}
	left, right := g.generateJoinSide("S"), g.generateJoinSide(g.pickOne("T", "T", "T", "S"))
	switch g.IntN(6) {
	case 0:
		g.defineNamedWindow("W", "T")
		right = "W"
	case 1:
		g.writeStatement(g.generateTableAnnotation(), "define table D", attributeList)
		g.writeStatement("from T insert into D")
		right = "D"
	}
	if g.isChosen(25) {
		left, right = right, left
	}
	g.writeJoinQuery(left, right)
}

func (g *generator) generateJoinSide(streamName string) string {
	if streamName += g.generateFilter(10); g.isChosen(80) {
		streamName += "#window." + g.generateWindow()
	}
	return streamName
}

func (g *generator) writeJoinQuery(left, right string) {
	kind := g.pickOne("join", "join", "join", "left outer join", "right outer join", "full outer join", "unidirectional join")
	condition := g.pickOne("", "on l.k == r.k", "on l.k == r.k", "on l.v > r.v", "on l.k == r.k and l.v <= r.v", "on l.k == r.k or l.v == r.v")
	g.writeStatement("from", left, "as l", kind, right, "as r", condition, g.generateSelect("l.", "r."), g.generateOutput(8), g.newOutputStream())
}

func (g *generator) writePartition() { g.writePartitionOver("S") }

func (g *generator) writePartitionOver(streamName string) {
	key := g.pickOne("k", "k", "k", "v % 2", "v < 3 as 'low' or v >= 2 as 'high'")
	keys, shape := key+" of "+streamName, g.IntN(10)
	if shape == 0 && g.isChosen(70) {
		keys += ", " + key + " of T"
	}
	g.app.WriteString("partition with (" + keys + ") begin\n")
	switch shape {
	case 0:
		g.writeJoinQuery(g.generateJoinSide(streamName), g.generateJoinSide("T"))
	case 1, 2:
		g.writeForwardingQuery(streamName, "#I")
		g.writeQuery("#I")
	case 3:
		g.writeQuery(streamName)
		g.writeQuery(g.pickOne(streamName, "T"))
	default:
		g.writeQuery(streamName)
	}
	g.app.WriteString("end;\n")
}

func (g *generator) generateTableAnnotation() string {
	return g.pickOne("", "", "", "@PrimaryKey('k')", "@PrimaryKey('k')", "@PrimaryKey('k', 'v')", "@index('k')", "@index('v')")
}

// writeTableChanges observes a table through a join or IN, because Siddhi does not report its changes.
func (g *generator) writeTableChanges() {
	annotation := g.generateTableAnnotation()
	if g.isChosen(35) {
		annotation = g.pickOne("@PrimaryKey('v')", "@PrimaryKey('v')", "@PrimaryKey('x')", "@PrimaryKey('v', 'k')", "@PrimaryKey('k') @index('v')",
			"@PrimaryKey('v') @index('k')", "@index('k') @index('v')", "@index('b')", "@PrimaryKey('k', 'v') @index('v')")
	}
	g.writeStatement(annotation, "define table D", attributeList)
	generateCondition := func() string {
		if g.isChosen(35) {
			return g.pickOne("D.v <= v", "v <= D.v", "D.v != v", "D.k != k", "not (D.v == v)", "D.v == 2", "D.v == v + 1", "D.x == x", "D.b", "D.k is null",
				"b and D.k == k", "D.v > v and v > 0", "D.k == k or b", "D.v == v or D.v > v + 2", "D.k == k and D.v == v and D.b", "v > 1", "D.t < currentTimeMillis()")
		}
		return g.pickOne("D.k == k", "D.k == k", "D.k == k", "D.v < v", "D.v == v", "D.k == k and D.v <= v", "D.k == k and D.v == v", "D.k == k or D.v == v")
	}
	if g.isChosen(85) {
		g.writeStatement("from S[v % 2 == 0] insert into D")
	}
	for range g.pickOne(1, 1, 2) {
		assignments := g.pickOne("", "set D.v = v", "set D.v = D.v + v", "set D.x = x, D.t = t", "set D.v = v, D.t = D.v", "set D.k = k, D.x = D.x + 1.0")
		if g.isChosen(8) {
			assignments = g.pickOne("set D.v = 4", "set D.x = v")
		}
		action := g.pickOne("delete D", "update D "+assignments, "update or insert into D "+assignments)
		g.writeStatement("from S"+g.pickOne("", "[v % 2 != 0]", "[b]"), "select k, v, x, t, b", action, "on", generateCondition())
	}
	if g.isChosen(25) {
		g.writeStatement("from T[("+generateCondition()+") in D] select k, v insert into", g.newOutputStream())
	} else {
		g.writeStatement("from T join D", g.pickOne("", "", "on T.k == D.k", "on T.v >= D.v"),
			"select D.k, D.v, D.x, D.t insert into", g.newOutputStream())
	}
}

func (g *generator) writeTrigger() {
	g.writeStatement("define trigger G at", g.pickOne("every 10 millisec", "every 7 millisec", "'start'", "'0/2 * * * * ?'"))
	if g.isChosen(50) {
		g.writeStatement("from G unidirectional join S#window."+g.generateWindow(), "select triggered_time, k, count() as n insert into", g.newOutputStream())
		return
	}
	g.writeStatement("from G select 'g' as k, 1L as v, 1.0 as x, triggered_time as t, true as b insert into S")
	g.writeQuery("S")
}
