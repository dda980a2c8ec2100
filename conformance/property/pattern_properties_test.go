package property

import (
	"context"
	"regexp"
	"slices"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/input"
)

// rewritingEngine is a defective engine: it runs the core on an app in which a regular expression was replaced.
type rewritingEngine struct{ pattern, replacement string }

func (e rewritingEngine) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	original := job
	mutant, err := loadGeneratedApp(regexp.MustCompile(e.pattern).ReplaceAllString(job.App.Streams[0].Pos.File.Text, e.replacement))
	if err != nil {
		return err
	}
	job.App, job.Watch = mutant.App, mutant.Check
	job.Sends = func(yield func(input.Send, error) bool) {
		for send, err := range original.Sends {
			if send.Stream = mutant.App.FindStream(send.Stream.Name); !yield(send, err) {
				return
			}
		}
	}
	return conformance.Core{}.Run(ctx, job, func(emission conformance.Emission) {
		emission.Stream = original.Watch[0]
		emit(emission)
	})
}

func TestPatternPropertiesDetectDefects(t *testing.T) {
	for _, test := range []struct {
		property, defect string
		engine           rewritingEngine
	}{
		{"order", "swaps the first two steps", rewritingEngine{`e0\.id AS first0, e0\.id AS last0, e1\.id AS first1, e1\.id`, "e1.id AS first0, e1.id AS last0, e0.id AS first1, e0.id"}},
		{"within", "extends WITHIN by 1 ms", rewritingEngine{`WITHIN 30 millisec`, "WITHIN 31 millisec"}},
		{"filters", "ignores an equality between operands", rewritingEngine{`k == e0\.k`, "true"}},
		{"absence", "ends FOR 1 ms early", rewritingEngine{`FOR 10 millisec`, "FOR 9 millisec"}},
		{"absence", "ignores violations", rewritingEngine{`NOT (\w)`, "NOT $1[id < 0]"}},
		{"contiguity", "runs a sequence as a pattern", rewritingEngine{`, (e\d=)`, " -> $1"}},
		{"completeness", "excludes the boundary of WITHIN", rewritingEngine{`WITHIN 30 millisec`, "WITHIN 29 millisec"}},
		{"completeness", "ignores EVERY", rewritingEngine{`EVERY `, ""}},
	} {
		t.Run(test.property+"/"+test.defect, func(t *testing.T) {
			properties := listPatternProperties()
			p := properties[slices.IndexFunc(properties, func(p Property) bool { return p.Name == test.property })]
			p.generateFallbackCase = nil
			result := Check(t.Context(), test.engine, p, Options{Seed: 1})
			if result.Outcome != conformance.Failed {
				t.Fatalf("outcome: expected %s, got %s (%v)", conformance.Failed, result.Outcome, result.Err)
			}
			saved := roundTripCounterexample(t, result)
			if v := conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{}); v.Outcome != conformance.Passed {
				t.Errorf("counterexample on the core: expected %s, got %s\n%s", conformance.Passed, v.Outcome, saved.Pos.File.Text)
			}
		})
	}
}
