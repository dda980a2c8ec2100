package main

// writeComposedJoin writes a join that interacts with named windows, inner streams or other queries.
func (g *generator) writeComposedJoin() {
	g.writeStatement("define stream J", attributeList)
	g.pickOne(g.writeNamedWindowJoin, g.writeNamedWindowJoin, g.writePartitionedJoin, g.writeChainedJoin, g.writeThrowingJoin)()
}

func (g *generator) writeNamedWindowJoin() {
	g.defineNamedWindow("W", "T")
	other := g.pickOne("W", "V", g.generateJoinSide("S"), g.generateJoinSide("T"))
	if other == "V" {
		g.defineNamedWindow("V", g.pickOne("S", "T"))
	}
	if g.isChosen(25) {
		g.writeStatement("from W as l join", other, "as r unidirectional on l.k == r.k", g.generateSelect("l.", "r."), g.generateOutput(0), g.newOutputStream())
	} else {
		g.writeJoinQuery(other, "W")
	}
	if g.isChosen(50) {
		g.writeStatement("from W select k, v, eventTimestamp() as stamp insert all events into", g.newOutputStream())
	}
}

func (g *generator) writePartitionedJoin() {
	g.app.WriteString("partition with (k of S, k of T) begin\n")
	other := g.pickOne("S", "T", "#I")
	if other == "#I" {
		g.writeForwardingQuery("T", other)
	}
	g.writeJoinQuery(g.generateJoinSide(g.pickOne("S", other)), g.generateJoinSide(other))
	g.app.WriteString("end;\n")
}

func (g *generator) writeChainedJoin() {
	if g.isChosen(50) {
		g.writeForwardingQuery("S", "J")
		g.writeJoinQuery(g.generateJoinSide("J"), g.generateJoinSide(g.pickOne("S", "T", "J")))
		return
	}
	g.writeStatement("from", g.generateJoinSide("S"), "as l join", g.generateJoinSide(g.pickOne("S", "T")),
		"as r on l.k == r.k select l.k, r.v, l.x, r.t, l.b", g.generateOutput(0), "J")
	g.writeQuery("J")
}

// writeThrowingJoin writes a join whose condition throws on a negative v.
func (g *generator) writeThrowingJoin() {
	g.writeStatement("from", g.generateJoinSide("S"), "as l", g.pickOne("join", "left outer join"), g.generateJoinSide(g.pickOne("S", "T")),
		"as r on", g.pickOne("", "l.k == r.k and"), "math:parseLong(ifThenElse(l.v < 0, 'x', '2')) <= r.v",
		g.generateSelect("l.", "r."), g.generateOutput(0), g.newOutputStream())
}
