package scaffold

import (
	"cmp"
	"context"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/plan"
)

// expectsTimestamps reports whether the app reads eventTimestamp(), or has a window with a latency for late events.
func expectsTimestamps(app *plan.App) bool {
	for e := range app.IterateExpressions() {
		if e.Traits&expr.ReadsTimestamp != 0 {
			return true
		}
	}
	for w := range app.IterateWindows() {
		if w.Args.Latency > 0 {
			return true
		}
	}
	return false
}

// addTimestamps returns best with one late and one early event, if its app expects timestamps. It omits each
// that would exercise less of the app or meet a deviation, because nothing shows that production has such events.
func addTimestamps(ctx context.Context, best *candidate) *candidate {
	if best.err != nil || !expectsTimestamps(best.App) {
		return best
	}
	if difference, err := findDifference(ctx, best.Scenario); difference != nil || err != nil {
		return best // a timestamp could hide this deviation
	}
	period := min(cmp.Or(best.App.GetMaxPeriod(), 10_000), startInstant)
	stepIndex := len(best.Steps) / 2
	for _, lateness := range []int64{max(period/2, 1), -max(period/10, 1)} {
		for lastIndex := min(len(best.Steps), stepIndex+minEventCount); stepIndex < lastIndex; {
			stamped := stampStep(ctx, best, stepIndex, lateness)
			if stepIndex++; stamped != nil {
				best = stamped
				break
			}
		}
	}
	return best
}

// stampStep returns a copy of original in which one step has the given lateness, or nil if that makes it worse.
func stampStep(ctx context.Context, original *candidate, stepIndex int, lateness int64) *candidate {
	if original.Steps[stepIndex].Sends[0].Stream.Kind == plan.Table {
		return nil
	}
	stamped := &candidate{Scenario: new(*original.Scenario)}
	stamped.Steps = slices.Clone(original.Steps)
	stamped.Steps[stepIndex].Lateness = lateness
	if stamped.runAndScore(ctx); stamped.err != nil || len(stamped.Steps) < len(original.Steps) || original.score.isBetterThan(stamped.score, true) {
		return nil
	}
	if difference, err := findDifference(ctx, stamped.Scenario); difference != nil || err != nil {
		return nil
	}
	return stamped
}
