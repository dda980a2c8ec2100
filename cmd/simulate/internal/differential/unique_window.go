package main

import (
	"fmt"
	"strings"
)

// generateUniqueApp writes an app whose windows are mostly unique windows. Some receive old timestamps.
func (g *generator) generateUniqueApp() {
	if g.hasUniqueWindows = true; g.isChosen(20) {
		g.generateWindowApp()
	} else {
		g.generateApp()
	}
}

func (g *generator) generateUniqueWindow() string {
	key, count := g.pickOne("k", "k", "k", "v", "v % 2", "b", "x"), g.pickOne("1", "2", "2", "3")
	period := g.pickOne("5", "10", "7 millisec")
	periodAndStart := period + g.pickOne("", "", ", 0", ", 3", ", 1020")
	keys := key + g.pickOne("", "", ", v", ", '|', b")
	externalTimeOptions := g.pickOne("", ", 0", fmt.Sprintf(", %s, %d, %t", g.pickOne("0", "4", "1020"), g.pickOne(0, 3, 5, 10), g.isChosen(30)))
	call := g.pickOne(
		[]string{"ever", keys}, []string{"first", keys}, []string{"time", key, period}, []string{"length", key, count},
		[]string{"lengthBatch", key, count}, []string{"firstLengthBatch", key, count},
		[]string{"timeBatch", key, periodAndStart}, []string{"firstTimeBatch", key, periodAndStart},
		[]string{"timeLengthBatch", key, periodAndStart, count}, []string{"externalTimeBatch", key, "t", period + externalTimeOptions},
	)
	return "unique:" + call[0] + "(" + strings.Join(call[1:], ", ") + ")"
}
