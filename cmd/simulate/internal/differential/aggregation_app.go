package main

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/window/calendar"
	"github.com/windowsim/windowsim/window/value"
)

// generateAggregationCase returns a join with an incremental aggregation, on a timeline that crosses bucket boundaries.
// The values of x are dyadic, because Siddhi's rounding errors depend on the order of its hash tables.
func (g *generator) generateAggregationCase(seed uint64) *testCase {
	const lastSecondsOf2025 = 1767225597000
	start := g.pickOne[int64](0, 57_000, 3_597_500, lastSecondsOf2025)
	g.writeAggregationApp(start)
	c := &testCase{seed: seed, appText: g.app.String(), watchedNames: g.watchedNames, start: start}
	now, hasNulls := start, g.isChosen(25)
	for range 2 + g.IntN(12) {
		now += g.pickOne[int64](0, 0, 1, 499, 500, 1000, 1000, 2000, 30_000, 60_000)
		send := timedSend{at: now, streamName: g.pickOne("S", "S", "T")}
		for range g.pickOne(1, 1, 1, 2, 3) {
			row := value.Row{
				value.OfString(g.pickOne("a", "a", "b")), value.OfLong(int64(g.IntN(10) - 2)), value.OfDouble(g.pickOne(0.25, 1, 2.5, -1.5, 7)),
				value.OfLong(max(0, now+g.pickOne[int64](0, 0, 0, -1, -1000, 1000, -61_000, 60_000))), value.OfBool(g.isChosen(60)),
			}
			if hasNulls && g.isChosen(35) {
				row[g.pickOne(0, 1, 1, 2, 2)] = value.Value{}
			}
			send.rows = append(send.rows, row)
		}
		c.sends = append(c.sends, send)
	}
	c.sends = append(c.sends, timedSend{at: now + g.pickOne[int64](0, 1000, 60_000), streamName: "T", rows: c.sends[0].rows[:1]})
	c.until = now + 61_000
	return c
}

func (g *generator) writeAggregationApp(start int64) {
	g.app.WriteString(streamDefinitions)
	granularities := g.pickOne("sec", "sec, min", "sec ... hour", "sec ... year", "min, hour", "sec, hour")
	item := g.pickOne("sum(v)", "sum(x)", "avg(v)", "avg(x)", "min(v)", "max(x)", "distinctCount(v)", "distinctCount(k)", "v", "v + 1")
	g.writeStatement("define aggregation A from S select k, count() as n,", item, "as m", g.pickOne("", "group by k", "group by k"),
		"aggregate", g.pickOne("", "by t"), "every", granularities)

	per := g.pickOne(strings.FieldsFunc(granularities, func(r rune) bool { return strings.ContainsRune(" ,.", r) })...)
	within := g.pickOne("0L, 9000000000000L", "0L, currentTimeMillis() + 1L", "r.t - 2000L, r.t + 1L", fmt.Sprintf("%dL, %dL", start+1000, start+70_000),
		"'"+calendar.FormatPeriod(g.pickOne(calendar.Second, calendar.Minute, calendar.Hour, calendar.Year), start+3000)+"'")
	on := g.pickOne("", "", "on a.k == r.k", "on a.k == r.k", "on a.k == r.k and a.n > 1", "on a.k == r.k or a.n > 1", "on a.m > 1", "on a.m * 1 > 1",
		"on not (a.k == r.k and a.n > 1)", "on a.k == r.k or a.m is null", fmt.Sprintf("on AGG_TIMESTAMP < %dL", start+3000))
	trigger := g.pickOne("T", "T", "T", "S", "T#window.length(2)") + " as r"
	from := trigger + g.pickOne(" join", " join", " left outer join") + " A as a"
	if g.isChosen(4) {
		from = "A as a join " + trigger
	}
	const plainSelect = "select AGG_TIMESTAMP, a.k, a.n, a.m"
	selectClause := g.pickOne(plainSelect, plainSelect, plainSelect, plainSelect+" having m > 1", plainSelect+" order by m", "select sum(a.m) as m, count() as n")
	g.writeStatement("from", from, on, "within", within, "per '"+per+"'", selectClause, g.pickOne("insert into", "insert into", "insert all events into"), g.newOutputStream())
}
