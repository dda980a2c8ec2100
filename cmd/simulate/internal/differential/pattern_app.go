package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/window/value"
)

// patternStart is far from instant 0, which Siddhi's patterns treat as an unset timestamp.
const patternStart = 1_767_225_600_000

// generatePatternCase generates a pattern or a sequence over up to three streams. The attribute t identifies a row.
func (g *generator) generatePatternCase(seed uint64) *testCase {
	g.app.WriteString(streamDefinitions)
	g.writeStatement("define stream U", attributeList)
	streamNames := []string{"S", "T", "U"}[:g.pickOne(1, 2, 2, 2, 3, 3)]
	g.writePatternApp(streamNames)
	c := &testCase{seed: seed, appText: g.app.String(), watchedNames: g.watchedNames, start: patternStart}
	now, rowCount := c.start, int64(0)
	for range 4 + g.IntN(22) {
		now += g.pickOne[int64](0, 0, 1, 1, 1, 1, 2, 2, 3, 4, 5, 7, 10, 11)
		send := timedSend{at: now, streamName: g.pickOne(streamNames...)}
		for range g.pickOne(1, 1, 1, 1, 1, 1, 1, 1, 2, 3) {
			rowCount++
			row := g.generateRow(now)
			row[3] = value.OfLong(rowCount)
			send.rows = append(send.rows, row)
		}
		c.sends = append(c.sends, send)
	}
	c.until = now + 35
	return c
}

func (g *generator) writePatternApp(streamNames []string) {
	isPartitioned := g.isChosen(25)
	hasTable := g.isChosen(6)
	if hasTable {
		g.writeStatement(g.generateTableAnnotation(), "define table D", attributeList)
		g.writeStatement("from S[v > 3] insert into D")
	}
	operandStreams := slices.Clone(streamNames)
	if g.isChosen(5) {
		g.writeStatement("define trigger G at", g.pickOne("every 7 millisec", "'start'"))
		g.writeStatement("from G select 'a' as k, 1L as v, 1.0 as x, triggered_time as t, true as b insert into S")
	}
	if isPartitioned {
		var keys []string
		for _, name := range streamNames[:max(1, len(streamNames)-g.pickOne(0, 0, 0, 0, 1))] {
			keys = append(keys, g.pickOne("k", "k", "k", "k", "k", "b")+" of "+name)
		}
		g.app.WriteString("partition with (" + strings.Join(keys, ", ") + ") begin\n")
	}
	if g.isChosen(12) {
		derivedName := "M"
		if isPartitioned {
			derivedName = "#I"
		}
		g.writeStatement("from S"+g.pickOne("", "[b]", "#window.lengthBatch(2)", "#window.timeBatch(6)"), "insert into", derivedName)
		operandStreams = append(operandStreams, derivedName, derivedName)
	}
	for range g.pickOne(1, 1, 1, 1, 1, 1, 1, 2) {
		p := &patternGenerator{generator: g, streamNames: operandStreams, isSequence: g.isChosen(40), hasTable: hasTable}
		p.writePatternQuery()
	}
	if isPartitioned {
		g.app.WriteString("end;\n")
	}
}

// patternGenerator builds one query. It can build an invalid or unsupported shape, which the caller skips.
type patternGenerator struct {
	*generator
	streamNames          []string
	isSequence, hasTable bool
	// aliases contains the operands that the next filter can read, in slot order.
	aliases, countAliases []string
}

func (p *patternGenerator) writePatternQuery() {
	steps, link := make([]string, p.pickOne(1, 2, 2, 2, 3, 3, 3, 4)), " -> "
	if p.isSequence = p.isSequence && len(steps) > 1; p.isSequence {
		link = ", "
	}
	for i := range steps {
		steps[i] = p.generateStep()
	}
	p.addGroups(steps)
	within := ""
	if p.isChosen(30) {
		within = "within " + p.pickOne("0", "3", "5", "10", "10", "20") + " millisec"
	}
	output := p.pickOne("insert into", "insert into", "insert all events into")
	if p.isChosen(15) {
		output = p.generateOutput(70)
	}
	p.writeStatement("from", strings.Join(steps, link), within, p.generatePatternSelect(), output, p.newOutputStream())
}

// addGroups adds EVERY and redundant parentheses to steps.
func (p *patternGenerator) addGroups(steps []string) {
	for first := 0; first < len(steps); first++ {
		last := first + p.IntN(len(steps)-first)
		switch {
		case first == 0 && p.isChosen(70) || !p.isSequence && p.isChosen(15):
			if p.isSequence || p.isChosen(50) {
				last = first
			}
			if last > first || p.isChosen(20) {
				encloseSteps(steps[first : last+1])
			}
			steps[first], first = "every "+steps[first], last
		case p.isChosen(6) || p.isSequence && strings.HasPrefix(steps[first], "not") && p.isChosen(30):
			encloseSteps(steps[first : last+1])
			first = last
		}
	}
}

func encloseSteps(steps []string) {
	steps[0] = "(" + steps[0]
	steps[len(steps)-1] += ")"
}

func (p *patternGenerator) generateStep() string {
	operator := p.pickOne(" and ", " or ")
	switch p.IntN(16) {
	case 0, 1, 2:
		return p.generateCount()
	case 3, 4:
		return p.generateAbsence(true)
	case 5, 6:
		right := p.generateOperand() // the left operand is later in slot order
		return p.generateOperand() + operator + right
	case 7, 8, 9:
		operand := p.generateOperand()
		absence := p.generateAbsence(operator == " or " || p.isChosen(50))
		return p.pickOne(operand+operator+absence, absence+operator+operand)
	case 10:
		if p.isChosen(50) {
			return p.generateAbsence(true) + operator + p.generateAbsence(true)
		}
	}
	return p.generateOperand()
}

func (p *patternGenerator) generateOperand() string {
	streamName := p.pickOne(p.streamNames...)
	if p.isChosen(8) {
		return streamName + p.generateOperandFilters(p.pickOne("", streamName))
	}
	alias := fmt.Sprint("e", len(p.aliases)+1)
	filters := p.generateOperandFilters(alias)
	p.aliases = append(p.aliases, alias)
	return alias + "=" + streamName + filters
}

func (p *patternGenerator) generateCount() string {
	aliasCount := len(p.aliases)
	operand := p.generateOperand()
	p.countAliases = append(p.countAliases, p.aliases[aliasCount:]...)
	if p.isSequence && p.isChosen(60) {
		return operand + p.pickOne("*", "+", "+", "?")
	}
	return operand + p.pickOne("<1>", "<2>", "<1:2>", "<1:3>", "<2:3>", "<1:>", "<2:>", "<:2>", "<0:>", "<0:1>")
}

func (p *patternGenerator) generateAbsence(isTimed bool) string {
	absence := "not " + p.pickOne(p.streamNames...) + p.generateOperandFilters("")
	if isTimed {
		absence += " for " + p.pickOne("2", "4", "5", "5", "10") + " millisec"
	}
	return absence
}

// generateOperandFilters generates the filters of the operand that they can refer to as ownName, which may be empty.
func (p *patternGenerator) generateOperandFilters(ownName string) string {
	filters := p.generateFilter(35)
	if len(p.aliases) > 0 && p.isChosen(30) {
		event := p.generateEventReference(p.pickOne(p.aliases...))
		filters += "[" + p.pickOne("k == "+event+".k", "v >= "+event+".v", "v != "+event+".v", event+" is null or v > "+event+".v", "not ("+event+" is null)") + "]"
	}
	if ownName != "" && p.isChosen(12) {
		event := p.generateEventReference(ownName)
		filters += "[" + p.pickOne(event+" is null or v >= "+event+".v", event+".v is null or k == "+event+".k", "eventTimestamp("+ownName+") % 3 != 0") + "]"
	}
	if p.isChosen(4) {
		filters += "[eventTimestamp() % 4 != 0]"
	}
	if p.hasTable && p.isChosen(5) {
		filters += "[(D.k == k) in D]"
	}
	return filters
}

func (p *patternGenerator) generateEventReference(alias string) string {
	return alias + p.pickOne("", "", "", "[0]", "[1]", "[last]", "[last]", "[last - 1]")
}

func (p *patternGenerator) generatePatternSelect() string {
	items := []string{"eventTimestamp() % 1000 as stamp"}
	for _, alias := range p.aliases {
		items = append(items, alias+"[0].t as "+alias+"First")
		if slices.Contains(p.countAliases, alias) {
			items = append(items, p.pickOne(alias+".t", alias+".t", alias+"[last].t", alias+"[1].t", alias+"[last - 1].t")+" as "+alias+"Other")
		}
	}
	if p.hasTable && len(p.aliases) > 0 && p.isChosen(70) {
		lookup := "(D.k == " + p.aliases[0] + "[0].k) in D"
		items = append(items, p.pickOne(lookup, "ifThenElse("+p.aliases[0]+"[0].v > 4, "+lookup+", false)")+" as isKnown")
	}
	if len(p.aliases) == 0 || p.isChosen(60) {
		return "select " + strings.Join(items, ", ")
	}
	alias := p.pickOne(p.aliases...)
	event := alias + p.pickOne("[0]", "[last]")
	item := p.pickOne("count()", "sum("+event+".v)", "max("+event+".x)", "ifThenElse("+p.generateEventReference(alias)+" is null, 1, 2)",
		"ifThenElse("+alias+" is null, 0L, eventTimestamp("+alias+") % 1000)", "currentTimeMillis() % 1000")
	return "select " + strings.Join(items, ", ") + ", " + item + " as c1" + p.pickOne("", "", "", " group by "+event+".k") +
		p.pickOne("", "", "", " having c1 > 1", " having "+alias+".v > 0", " having not ("+alias+" is null)") +
		p.pickOne("", "", "", "", "", " order by c1 desc", " limit 1", " offset 1")
}
