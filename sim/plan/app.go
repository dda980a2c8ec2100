package plan

import (
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/window"
)

// FindStream returns the stream, table, named window or trigger with the given name, or nil. It never returns an
// inner stream, and returns an implicit stream only if that is reachable or in Options.Given.
func (a *App) FindStream(name string) *Stream { return a.streamsByName[name] }

// ListInputStreams returns the streams that receive external input, reachable or not: the sources, the declared
// streams that have a reader and no writer, and those in Options.Given.
func (a *App) ListInputStreams() []*Stream { return slices.Clone(a.inputs) }

func (a *App) markOutputs() {
	for _, stream := range a.Streams {
		stream.IsOutput = stream.Kind == Trigger || stream.Kind == NamedWindow
	}
	for _, q := range a.Queries {
		q.Target.IsWritten = true
		q.Target.IsOutput = q.Target.IsOutput || q.Change == nil || q.Change.Kind != query.Delete
	}
}

// IterateWindows yields the reachable named windows, and then the windows in queries.
func (a *App) IterateWindows() iter.Seq[*Window] {
	var windows []*Window
	for _, s := range a.Streams {
		windows = append(windows, s.Window)
	}
	for _, q := range a.Queries {
		for _, in := range q.Inputs {
			windows = append(windows, in.GetWindow())
		}
	}
	return iterateNonNil(windows)
}

// GetMaxPeriod returns the maximum period in milliseconds of any window, stream function, output rate or trigger, or 0.
func (a *App) GetMaxPeriod() int64 {
	var maxPeriod int64
	calls := slices.Collect(a.IterateWindows())
	for _, q := range a.Queries {
		if f := q.Inputs[0].GetStreamFunction(); f != nil {
			calls = append(calls, f.Window)
		}
	}
	for _, w := range calls {
		for _, timing := range w.Properties.Timings {
			maxPeriod = max(maxPeriod, timing.Millis, estimateCronPeriod(timing.Cron))
		}
	}
	for _, q := range a.Queries {
		if q.Rate != nil && !q.Rate.ByEvents {
			maxPeriod = max(maxPeriod, q.Rate.Every)
		}
	}
	for _, s := range a.Streams {
		if s.Schedule != nil {
			maxPeriod = max(maxPeriod, s.Schedule.IntervalMillis, estimateCronPeriod(s.Schedule.Cron))
		}
	}
	return maxPeriod
}

// estimateCronPeriod returns the interval between the first two fire times after the epoch. A schedule need not be periodic.
func estimateCronPeriod(schedule window.Schedule) int64 {
	if schedule == nil {
		return 0
	}
	if first := schedule.Next(0); first != window.Never {
		if second := schedule.Next(first); second != window.Never {
			return second - first
		}
	}
	return 0
}

// IterateExpressions yields the top-level expressions of the named windows, the partition keys and the queries.
func (a *App) IterateExpressions() iter.Seq[*expr.Expr] {
	var expressions []*expr.Expr
	for _, s := range a.Streams {
		if s.Window != nil {
			expressions = append(expressions, s.Window.ListExpressions()...)
		}
		if s.Aggregation != nil && s.IsReachable {
			expressions = append(expressions, s.Aggregation.Items...)
		}
	}
	for _, p := range a.Partitions {
		for _, key := range p.Keys {
			expressions = append(expressions, key.Value)
			for _, r := range key.Ranges {
				expressions = append(expressions, r.Condition)
			}
		}
	}
	for _, q := range a.Queries {
		expressions = slices.AppendSeq(expressions, q.IterateExpressions())
	}
	return iterateNonNil(expressions)
}

func iterateNonNil[T any](items []*T) iter.Seq[*T] {
	return slices.Values(slices.DeleteFunc(items, func(p *T) bool { return p == nil }))
}

// String returns the kind's name for use in messages.
func (f StreamKind) String() string {
	return [...]string{"stream", "table", "named window", "trigger", "aggregation"}[f]
}

// EmitsEvents is false for the kinds whose rows a query only searches.
func (f StreamKind) EmitsEvents() bool { return f != Table && f != IncrementalAggregation }
