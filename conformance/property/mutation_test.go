package property

import (
	"context"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// mutation is a defect injected into TUMBLING_TIME.
type mutation string

const (
	noMutation          mutation = ""
	closesLate          mutation = "closes 1 ms late"
	keepsBoundary       mutation = "puts a boundary event in the old batch"
	repeatsLastBatch    mutation = "emits the last batch again in an empty period"
	neverExpires        mutation = "neither expires nor resets a batch"
	dropsLastEvent      mutation = "drops a batch's last event"
	ignoresStart        mutation = "aligns to the first event despite start"
	roundsOrigin        mutation = "rounds the first event's time down to a second"
	originFromClock     mutation = "takes its origin from the clock instead of the first event"
	emitsInReverse      mutation = "emits a batch newest first"
	skipsStreamingReset mutation = "continues counting across boundaries in streaming mode"
)

// mutantWindow is a naive TUMBLING_TIME with one mutation.
type mutantWindow struct {
	mutation      mutation
	args          *window.Args
	origin        int64
	hasOrigin     bool
	end           int64
	open, emitted []window.Event
	repeated      bool
}

func (w *mutantWindow) Add(now int64, chunk []window.Event, out *window.Output) {
	if !w.hasOrigin {
		w.origin, w.hasOrigin = now, true
		if w.mutation == roundsOrigin {
			w.origin -= now % 1000
		}
	}
	if w.Deadline() == window.Never {
		w.end = window.GetNextBoundary(now, w.origin, w.args.Period)
	}
	if w.mutation == keepsBoundary && w.end == now+w.args.Period && !w.args.Current && now != w.origin {
		out.Events = append(out.Events, chunk...)
		w.emitted = append(w.emitted, chunk...)
		return
	}
	w.open, w.repeated = append(w.open, chunk...), false
	if w.args.Current {
		out.Events = append(out.Events, chunk...)
	}
}

func (w *mutantWindow) Tick(now int64, out *window.Output) {
	batch, expiring := w.open, w.emitted
	w.end, w.open = w.end+w.args.Period, nil
	switch {
	case w.mutation == repeatsLastBatch && len(batch) == 0 && !w.repeated:
		batch, w.repeated = expiring, true
	case w.mutation == dropsLastEvent && len(batch) > 1:
		batch = batch[:len(batch)-1]
	case w.mutation == emitsInReverse:
		slices.Reverse(batch)
	}
	if w.args.Current {
		batch, expiring = nil, batch
	}
	w.emitted = batch
	if w.mutation != neverExpires && (w.mutation != skipsStreamingReset || !w.args.Current) {
		for _, e := range expiring {
			out.Events = append(out.Events, window.Event{Row: e.Row, Time: now, Kind: window.Expired})
		}
		out.Events = append(out.Events, window.Event{Time: now, Kind: window.Reset})
	}
	out.Events = append(out.Events, batch...)
}

func (w *mutantWindow) Deadline() int64 {
	switch {
	case len(w.open)+len(w.emitted) == 0:
		return window.Never
	case w.mutation == closesLate:
		return w.end + 1
	}
	return w.end
}

func (w *mutantWindow) IterateRetainedEvents() iter.Seq[window.Event] { return slices.Values(w.open) }

// substitutingEngine is the core with each window type replaced by the function's result.
type substitutingEngine func(job conformance.Job, original window.Type) window.Type

func (substitute substitutingEngine) Run(ctx context.Context, job conformance.Job, emit func(conformance.Emission)) error {
	for w := range job.App.IterateWindows() {
		original, other := *w, substitute(job, *w.Type)
		w.Type, w.Properties = &other, other.GetProperties(&w.Args)
		defer func() { *w = original }()
	}
	return conformance.Core{}.Run(ctx, job, emit)
}

func newMutantEngine(m mutation) substitutingEngine {
	return func(job conformance.Job, t window.Type) window.Type {
		getProperties := t.GetProperties
		t.GetProperties = func(args *window.Args) window.Properties {
			properties := getProperties(args)
			properties.SupportsFold = false
			return properties
		}
		t.New = func(args *window.Args, _ window.Setup) window.Window {
			w := &mutantWindow{mutation: m, args: args, origin: args.Start, hasOrigin: args.HasStart && m != ignoresStart}
			for first, err := range job.Sends {
				if err == nil && m == originFromClock && !w.hasOrigin {
					w.origin, w.hasOrigin = first.At, true
				}
			}
			return w
		}
		return t
	}
}

func listWindowProperties(name string) []Property {
	return filterItems(ListProperties(), func(p Property) bool { return p.Window == name })
}

// detectsFailure reports whether p fails on engine. If so, it asserts that the saved counterexample
// fails on engine and passes on the core.
func detectsFailure(t *testing.T, engine conformance.Engine, p Property) bool {
	t.Helper()
	result := Check(t.Context(), engine, p, Options{Seed: 1})
	if result.Outcome != conformance.Failed {
		if result.Outcome != conformance.Passed {
			t.Fatal(p, result.Outcome, result.Err)
		}
		return false
	}
	saved := roundTripCounterexample(t, result)
	if v := conformance.Check(t.Context(), engine, saved, conformance.Options{}); v.Outcome != conformance.Failed {
		t.Errorf("%s: expected the counterexample to fail, got %s (%v)\n%s", p, v.Outcome, v.Err, saved.Pos.File.Text)
	}
	if v := conformance.Check(t.Context(), conformance.Core{}, saved, conformance.Options{}); v.Outcome != conformance.Passed {
		t.Errorf("%s: expected the counterexample to pass on the core, got %s (%v)\n%s", p, v.Outcome, v.Err, saved.Pos.File.Text)
	}
	maxEventCount := 6
	if p.Window == "lossyFrequent" {
		maxEventCount = 10 // the window prunes only after a full bucket of events
	}
	if n := countEvents(saved); n > maxEventCount {
		t.Errorf("%s: expected at most %d events after shrinking, got %d\n%s", p, maxEventCount, n, saved.Pos.File.Text)
	}
	return true
}

func roundTripCounterexample(t *testing.T, result Result) *scenario.Scenario {
	t.Helper()
	if result.Counterexample == nil {
		t.Fatalf("expected a counterexample, got %s %v %s", result.Outcome, result.Err, result.Reason)
	}
	var text strings.Builder
	if err := scenario.Write(&text, result.Counterexample); err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Read(source.NewFile("counterexample.toml", text.String()), scenario.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func countEvents(s *scenario.Scenario) (n int) {
	for _, step := range s.Steps {
		for _, sent := range step.Sends {
			n += len(sent.Rows)
		}
	}
	return n
}

func TestPropertiesDetectMutations(t *testing.T) {
	// The properties that must detect each mutation. Others may detect it too.
	detectors := map[mutation][]string{
		closesLate:          {"alignment"},
		keepsBoundary:       {"membership"},
		repeatsLastBatch:    {"silence", "conservation"},
		neverExpires:        {"aggregates", "conservation"},
		dropsLastEvent:      {"conservation", "streaming"},
		ignoresStart:        {"alignment", "isolation"},
		roundsOrigin:        {"alignment", "shift"},
		originFromClock:     {"stepping"},
		emitsInReverse:      {"order"},
		skipsStreamingReset: {"streaming"},
	}
	for _, p := range listWindowProperties("TUMBLING_TIME") {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			if detectsFailure(t, newMutantEngine(noMutation), p) {
				t.Fatal("expected a pass without a mutation, got a failure")
			}
			tested := false
			for f, names := range detectors {
				if slices.Contains(names, p.Name) {
					if tested = true; !detectsFailure(t, newMutantEngine(f), p) {
						t.Errorf("expected a failure for a window that %s, got a pass", f)
					}
				}
			}
			if !tested {
				t.Error("expected a mutation for this property, got none")
			}
		})
	}
}

// newOffByOneType returns a window type that perturbs its arguments.
func newOffByOneType(_ conformance.Job, t window.Type) window.Type {
	build := t.New
	t.New = func(args *window.Args, setup window.Setup) window.Window {
		perturbed := *args
		perturbed.Period, perturbed.N = args.Period+min(args.Period, 1), args.N+1
		perturbed.Timeout, perturbed.Cron = 2*args.Timeout, lateSchedule{args.Cron}
		if setup.Condition != nil {
			setup.Condition = appendOnlyCondition{setup.Condition}
		}
		return build(&perturbed, setup)
	}
	return t
}

type lateSchedule struct{ window.Schedule }

func (s lateSchedule) Next(t int64) int64 { return s.Schedule.Next(t-1) + 1 }

// appendOnlyCondition is a condition that ignores removals and resets.
type appendOnlyCondition struct{ window.Condition }

func (appendOnlyCondition) Remove(window.Event) {}
func (appendOnlyCondition) Reset()              {}

// lossyWindow ignores every third chunk. It is the defect for properties that no numeric argument affects.
type lossyWindow struct {
	window.Window
	chunkCount int
}

func (w *lossyWindow) Add(now int64, chunk []window.Event, out *window.Output) {
	if w.chunkCount++; w.chunkCount%3 != 0 {
		w.Window.Add(now, chunk, out)
	}
}

// staleExpiryWindow expires the row of its first event in place of every other.
type staleExpiryWindow struct {
	window.Window
	firstRow value.Row
}

func (w *staleExpiryWindow) Add(now int64, chunk []window.Event, out *window.Output) {
	if w.firstRow == nil {
		w.firstRow = slices.Clone(chunk[0].Row)
	}
	w.Window.Add(now, chunk, out)
	for i := range out.Events {
		if out.Events[i].Kind == window.Expired {
			out.Events[i].Row = slices.Clone(w.firstRow)
		}
	}
}

func newWrappingEngine(wrapWindow func(window.Window) window.Window) substitutingEngine {
	return func(_ conformance.Job, t window.Type) window.Type {
		build := t.New
		t.New = func(args *window.Args, setup window.Setup) window.Window { return wrapWindow(build(args, setup)) }
		return t
	}
}

func TestWindowSpecificPropertiesDetectDefects(t *testing.T) {
	engines := []substitutingEngine{
		newOffByOneType,
		newWrappingEngine(func(w window.Window) window.Window { return &lossyWindow{Window: w} }),
		newWrappingEngine(func(w window.Window) window.Window { return &staleExpiryWindow{Window: w} }),
	}
	general := []string{"conservation", "order", "shift", "isolation", "stepping", "streaming", "silence"}
	for _, p := range filterItems(ListProperties(), func(p Property) bool { return window.Lookup(p.Window) != nil && !slices.Contains(general, p.Name) }) {
		t.Run(p.String(), func(t *testing.T) {
			t.Parallel()
			if !slices.ContainsFunc(engines, func(engine substitutingEngine) bool { return detectsFailure(t, engine, p) }) {
				t.Error("expected a failure for off-by-one arguments, lost events or stale expiry, got only passes")
			}
		})
	}
}

func TestAgreementDetectsFoldWithoutReset(t *testing.T) {
	folded := false
	noReset := substitutingEngine(func(_ conformance.Job, t window.Type) window.Type {
		build := t.New
		t.New = func(args *window.Args, setup window.Setup) window.Window {
			if folded = folded || setup.Fold; setup.Fold {
				return tickDiscardingWindow{build(args, setup)}
			}
			return build(args, setup)
		}
		return t
	})
	if !detectsFailure(t, noReset, newAgreementProperty()) || !folded {
		t.Errorf("expected a failure in a folded app (folded: %t)", folded)
	}
}

type tickDiscardingWindow struct{ window.Window }

func (w tickDiscardingWindow) Tick(now int64, _ *window.Output) {
	w.Window.Tick(now, new(window.Output))
}
