package lint

import (
	"fmt"

	"github.com/windowsim/windowsim/sim/trace"
)

// runAnalyzer is the tracer that collects the findings that require a run.
type runAnalyzer struct {
	hasEmitted []bool // indexed by Query.ID
	races      raceDetector
	thresholds thresholdDetector
}

func newRunAnalyzer(f *appAnalysis) *runAnalyzer {
	return &runAnalyzer{hasEmitted: make([]bool, len(f.app.Queries)), races: newRaceDetector(f), thresholds: thresholdDetector{appAnalysis: f}}
}

// RecordTrace implements trace.Tracer.
func (w *runAnalyzer) RecordTrace(record *trace.Record) {
	w.races.processRecord(record)
	switch record.Kind {
	case trace.QueryEmitted:
		w.hasEmitted[record.Query.ID] = true
	case trace.HavingEvaluated:
		w.thresholds.visitExpression(record, record.Condition)
	}
}

func (w *runAnalyzer) listFindings() []Finding {
	return append(w.races.listFindings(), w.thresholds.listFindings()...)
}

// findingCounter retains the first finding of each key, and counts the others.
type findingCounter[Key comparable] struct {
	firstFindings []Finding
	keys          []Key
	counts        map[Key]int
}

func (t *findingCounter[Key]) addFinding(key Key, describe func() Finding) {
	if t.counts == nil {
		t.counts = map[Key]int{}
	}
	if t.counts[key]++; t.counts[key] == 1 {
		t.firstFindings, t.keys = append(t.firstFindings, describe()), append(t.keys, key)
	}
}

func (t *findingCounter[Key]) listFindings() []Finding {
	findings := make([]Finding, len(t.firstFindings))
	for i, f := range t.firstFindings {
		if n := t.counts[t.keys[i]]; n > 1 {
			f.Message += fmt.Sprintf(" (first of %d occurrences)", n)
		}
		findings[i] = f
	}
	return findings
}
