package scaffold

import (
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/trace"
)

// countFilteringFunctions counts the stream functions that can drop or defer an event.
func countFilteringFunctions(app *plan.App) (count int) {
	for _, q := range app.Queries {
		if f := q.Inputs[0].GetStreamFunction(); f != nil && len(f.Keys) > 0 {
			count++
		}
	}
	return count
}

// activeFunctionSet collects the queries whose stream function has dropped or deferred an event.
type activeFunctionSet map[*plan.Query]bool

func (s activeFunctionSet) RecordTrace(record *trace.Record) {
	if kind := record.Kind; kind == trace.Deduplicated || kind == trace.HeldForReordering || kind == trace.DiscardedLate {
		s[record.Query] = true
	}
}

// countActiveFunctions counts the stream functions that drop or defer an event of the timeline.
func (c *candidate) countActiveFunctions() int {
	if countFilteringFunctions(c.App) == 0 {
		return 0
	}
	active := activeFunctionSet{}
	run := sim.New(c.App, sim.Options{Start: c.Start, Tracer: active})
	for send, err := range conformance.NewJob(c.Scenario).Sends {
		if err != nil || run.Send(send) != nil {
			break
		}
	}
	return len(active)
}
