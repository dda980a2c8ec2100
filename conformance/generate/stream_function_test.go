package generate_test

import (
	"testing"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/sim"
	"github.com/windowsim/windowsim/sim/trace"
)

// kindSet collects the kinds of a run's trace records.
type kindSet map[trace.Kind]bool

func (s kindSet) RecordTrace(record *trace.Record) { s[record.Kind] = true }

func TestTimelinesReachDuplicatesAndDisorder(t *testing.T) {
	for stages, expected := range map[string]trace.Kind{
		"#unique:deduplicate(x, 1 sec)":                    trace.Deduplicated,
		"#reorder:kslack(t, true)":                         trace.DiscardedLate,
		"#throttler:timeBatch(1 sec)[expiryTimeStamp > t]": trace.FunctionTimerFired,
		"#window.frequent(3, k)":                           trace.InfrequentDropped,
	} {
		app := loadApp(t, "CREATE STREAM S (k string, x double, t long); INSERT INTO Out FROM S"+stages+";")
		generator, kinds := generate.New(app, generate.Options{}), kindSet{}
		for seed := range uint64(30) {
			run := sim.New(app, sim.Options{Tracer: kinds})
			for _, send := range generator.GenerateTimeline(newRandomSource(seed), 0, 30) {
				if err := run.Send(send); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !kinds[expected] {
			t.Errorf("%s: expected a trace record of kind %d, got %v", stages, expected, kinds)
		}
	}
}
