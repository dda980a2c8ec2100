package main

import (
	"fmt"
	"strings"
)

func (g *generator) generateFilter(percent int) string {
	if !g.isChosen(percent) {
		return ""
	}
	return "[" + g.pickOne("v > 1", "v > 1", "k == 'a'", "k != 'b'", "b", "not b", "x < 3.0 or v == 2", "v % 2 == 0 and x > 0", "not (v is null)") + "]"
}

func (g *generator) generateStages() string {
	if g.isChosen(15) {
		return g.generateFilter(30)
	}
	return g.generateFilter(15) + "#window." + g.generateWindow() + g.generateFilter(10)
}

func (g *generator) generateWindow() string {
	if g.hasFrequencyWindows && g.isChosen(70) {
		return g.generateFrequencyWindow()
	}
	if g.hasUniqueWindows && g.isChosen(80) {
		return g.generateUniqueWindow()
	}
	if g.hasUncommonWindows && g.isChosen(85) {
		return g.generateUncommonWindow()
	}
	period, count, flag := g.pickOne("5", "10", "10", "7"), g.pickOne("1", "2", "2", "3", "3", "0"), g.pickOne("true", "true", "false")
	start, duration := g.pickOne("0", "0", "3", "25", "1020"), period+" millisec"
	condition := g.pickOne("'count() <= 2'", "'count() < 3'", "'sum(v) < 8'", "'v < 6'", "'last.t - first.t < 10'", "'first.k == last.k'",
		"'max(v) < 5'", "'eventTimestamp(last) - eventTimestamp(first) < 5'")
	if g.hasRareSelects && g.isChosen(60) {
		condition = g.generateAggregateCondition()
	}
	formatCall := func(name string, optionalArguments ...string) func(requiredCount int) string {
		return func(requiredCount int) string {
			argumentCount := requiredCount + g.IntN(len(optionalArguments)-requiredCount+1)
			return name + "(" + strings.Join(optionalArguments[:argumentCount], ", ") + ")"
		}
	}
	switch g.IntN(17) {
	case 0, 1:
		return formatCall("timeBatch", period, start, flag)(1)
	case 2:
		return formatCall("timeBatch", period, flag)(1)
	case 3, 4:
		return formatCall("lengthBatch", count, flag)(1)
	case 5:
		return formatCall("batch", count)(0)
	case 6:
		return formatCall("externalTimeBatch", "t", period, g.pickOne(start, start, "t"), g.pickOne("0", "6", "15"), flag)(2)
	case 7:
		return formatCall("expressionBatch", condition, g.pickOne("true", "false"), flag)(1)
	case 8:
		return "time(" + period + ")"
	case 9:
		return "length(" + count + ")"
	case 10:
		return "timeLength(" + period + ", " + g.pickOne("1", "2", "3") + ")"
	case 11:
		return "externalTime(t, " + period + ")"
	case 12:
		return "expression(" + condition + ")"
	case 13:
		return formatCall("session", duration, "k", g.pickOne("2 millisec", "5 millisec"))(1)
	case 14:
		return formatCall("sort", count, g.pickOne("v", "x", "k"), g.pickOne("'asc'", "'desc'"), "t")(2)
	case 15:
		return "delay(" + period + ")"
	}
	return g.pickOne("time("+period+")", "length("+count+")", "cron('0/2 * * * * ?')")
}

// generateSelect returns a select clause with a string column c0 and numeric columns from c1. Each qualifier ends in a dot.
func (g *generator) generateSelect(qualifiers ...string) string {
	qualify := func(name string) string { return g.pickOne(qualifiers...) + name }
	isAggregating := g.isChosen(60)
	items := []string{qualify("k") + " as c0"}
	for i := range g.pickOne(1, 1, 2, 3) {
		item := g.generateScalar(qualify)
		if isAggregating && (i == 0 || g.isChosen(75)) {
			item = g.generateAggregate(qualify)
		}
		if g.hasRareSelects && g.isChosen(50) {
			item = g.generateRareItem(qualify, isAggregating)
		}
		items = append(items, fmt.Sprint(item, " as c", i+1))
	}
	clause := "select " + strings.Join(items, ", ")
	if isAggregating && g.isChosen(45) || g.isChosen(5) {
		clause += " group by " + g.pickOne(qualify("k"), qualify("k"), qualify("k"), qualify("v"), qualify("k")+", "+qualify("b"))
	}
	if g.isChosen(22) {
		clause += " having " + g.pickOne("c1 > 1", "c1 > 3", "c1 < 3", "c1 == 2", "c0 == 'a'", "c1 is null or c1 != 1")
	}
	if g.isChosen(12) {
		clause += " order by " + g.pickOne("c1", "c1 desc", "c0 desc, c1")
	}
	if g.isChosen(10) {
		clause += g.pickOne(" limit 1", " limit 2", " limit 1 offset 1", " offset 1", " limit 0")
	}
	return clause
}

func (g *generator) generateScalar(qualify func(string) string) string {
	v, x := qualify("v"), qualify("x")
	return g.pickOne(v, v, v, v, x, qualify("t"), v+" * 2 + 1", x+" / "+v, "eventTimestamp()", "ifThenElse("+qualify("b")+", "+v+", 0L)",
		"coalesce("+v+", 0L)", "maximum("+v+", -1L)", "minimum("+x+", 2.0)", "convert("+x+", 'int')", "currentTimeMillis()")
}

func (g *generator) generateAggregate(qualify func(string) string) string {
	argument := qualify(g.pickOne("v", "v", "x"))
	call := g.pickOne("sum", "sum", "sum", "avg", "avg", "min", "max", "max", "stdDev", "minForever", "maxForever", "distinctCount") + "(" + argument + ")"
	switch g.IntN(20) {
	case 0, 1, 2, 3:
		return "count()"
	case 4:
		return "ifThenElse(" + g.pickOne("and", "or") + "(" + qualify("b") + "), 2, 1)"
	case 5:
		return "ifThenElse(" + qualify("v") + " > 1, count(), 0L)"
	case 6:
		return g.pickOne(call+" + "+qualify("v"), call+" / count()", "convert("+call+", 'long')", "ifThenElse(count() > 1 and "+call+" > 2, 2, 1)")
	case 7:
		return g.pickOne("max(eventTimestamp())", "distinctCount("+qualify("k")+")", "maximum(count(), 2L)", "coalesce(sum("+qualify("v")+"), 0L)")
	}
	return call
}

// generateOutput returns the output rate, with the given probability, and the INSERT clause up to its target.
func (g *generator) generateOutput(ratePercent int) string {
	rate, kinds := "", g.pickOne("", "", "", "all events", "all events", "expired events")
	if g.isChosen(ratePercent) {
		rate = "output " + g.pickOne("all", "first", "last") + " every " + g.pickOne("1 events", "2 events", "3 events", "10 millisec", "4 millisec")
		if g.isChosen(30) {
			rate, kinds = "output snapshot every "+g.pickOne("10 millisec", "4 millisec"), g.pickOne("all events", "all events", "all events", kinds)
		}
	}
	return rate + " insert " + kinds + " into"
}
