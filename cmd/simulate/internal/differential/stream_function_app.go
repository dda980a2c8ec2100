package main

import (
	"fmt"
	"strings"
)

// generateStreamFunctionApp writes an app with a stream function or a frequency window.
func (g *generator) generateStreamFunctionApp() {
	if g.isChosen(8) {
		g.app.WriteString("@app:playback\n")
	}
	if g.hasFrequencyWindows = g.isChosen(35); g.hasFrequencyWindows {
		g.generateApp()
		return
	}
	g.app.WriteString(streamDefinitions)
	function, streamName := g.generateStreamFunction(), "S"
	if g.isChosen(25) { // M receives rows from timers, and rows with old timestamps
		streamName = "M"
		g.writeStatement("define stream M", attributeList)
		g.writeStatement("from", "S"+g.pickOne("#window.lengthBatch(3)", "#window.timeBatch(10)", "#window.sort(2, v)", "#window.session(7 millisec, k)"),
			g.pickOne("insert into M", "insert all events into M"))
	}
	stages, selectClause := g.generateFilter(15)+function+g.generateFilter(15), g.generateSelect("")
	if strings.HasPrefix(function, "#throttler") {
		selectClause = g.pickOne(selectClause, "select k, count() as c1, expiryTimeStamp group by k", "select *")
		if streamName == "M" { // a filter that removes the last event makes Siddhi lose the events that the extension appends
			stages = function
		}
	} else if g.isChosen(50) {
		stages += "#window." + g.generateWindow()
	}
	isPartitioned := g.isChosen(20)
	if isPartitioned {
		g.app.WriteString("partition with (" + g.pickOne("k", "v % 2") + " of " + streamName + ") begin\n")
	}
	g.writeStatement("from", streamName+stages, selectClause, g.generateOutput(15), g.newOutputStream())
	if isPartitioned {
		g.app.WriteString("end;\n")
	}
}

func (g *generator) generateStreamFunction() string {
	timeout, maxSlack := g.pickOne("", "", ", 0L", ", 200L", ", 1000L", ", 2500L"), g.pickOne("", ", 0L", ", 2L", ", 600L")
	if timeout == "" {
		maxSlack = ""
	}
	functions := []string{"#reorder:kslack(" + g.pickOne("t", "t", "t", "v", "t + v") + timeout + maxSlack + g.pickOne("", ", true", ", false") + ")"}
	if hasExtensionClass("DeduplicateStreamProcessor") {
		functions = append(functions, fmt.Sprintf("#unique:deduplicate(%s, %dL)", g.pickOne("k", "k", "b", "x", "v > 2"), g.pickOne(1, 2, 5, 10)))
	}
	if hasExtensionClass("ThrottleStreamProcessor") {
		functions = append(functions, "#throttler:timeBatch("+g.pickOne("5", "10", "7L")+g.pickOne("", "", ", 0", ", 3", ", 1020")+")")
	}
	return g.pickOne(functions...)
}

func (g *generator) generateFrequencyWindow() string {
	key := g.pickOne(", k", ", k", ", k", "")
	if g.isChosen(50) {
		return "frequent(" + g.pickOne("1", "1", "2", "3") + key + ")"
	}
	return "lossyFrequent(" + g.pickOne("0.1", "0.4", "0.7", "1.0") + ", " + g.pickOne("0.1", "0.2", "0.3", "0.5", "1.0") + key + ")"
}
