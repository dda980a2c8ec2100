package lint

import (
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/sim/trace"
	"github.com/windowsim/windowsim/window"
)

// raceDetector finds the inputs that reach a component of the app in the same instant as a timer's output.
type raceDetector struct {
	findingCounter[source.Pos] // keyed by timer
	*appAnalysis

	now int64
	// timer is the active timer until the instant's first input. After that, input is the stream of the latest input.
	timer source.Pos
	input *plan.Stream
	// lastAccesses maps each component to the timer that last reached it.
	lastAccesses map[component]timerAccess
	// lookupStreams lists, by Query.ID, the tables and named windows whose content the query searches.
	lookupStreams [][]*plan.Stream
	// reportedTimers is the set of timers whose race with the latest input has been counted.
	reportedTimers map[source.Pos]bool
	// firstEventInstants maps each window with a periodic timer to the instant of its first event.
	firstEventInstants map[trace.Location]int64
}

type timerAccess struct {
	timer source.Pos
	at    int64
}

// component is one instance of a query, or the write side or read side of a table or named window.
type component struct {
	query    *plan.Query
	instance string
	stream   *plan.Stream
	isRead   bool
}

func newRaceDetector(f *appAnalysis) raceDetector {
	r := raceDetector{appAnalysis: f, now: f.scenario.Start, lastAccesses: map[component]timerAccess{}, reportedTimers: map[source.Pos]bool{}, firstEventInstants: map[trace.Location]int64{}}
	for _, q := range f.app.Queries {
		r.lookupStreams = append(r.lookupStreams, slices.DeleteFunc(q.ListReadStreams(), func(s *plan.Stream) bool {
			return s.Kind.EmitsEvents() && (s.Kind != plan.NamedWindow || q.GetJoin() == nil)
		}))
	}
	return r
}

func (r *raceDetector) processRecord(record *trace.Record) {
	if record.At != r.now {
		r.now, r.timer, r.input = record.At, noPos, nil
	}
	switch record.Kind {
	case trace.Sent:
		r.processSend(record.Stream)
		return
	case trace.WindowFired:
		s := getWindowSite(record.Location)
		r.timer = getPosIf(s.Syntax.Pos, s.isTimerObservable())
	case trace.FunctionTimerFired:
		r.timer = record.GetInput().GetStreamFunction().Syntax.Pos
	case trace.Purged:
		r.timer = record.Query.Partition.Purge.Syntax.Pos
		delete(r.firstEventInstants, record.Location)
	case trace.RateTimerFired:
		r.timer = record.Query.Rate.Pos
	case trace.AbsenceElapsed:
		r.timer = record.GetInput().Syntax.Stream.Pos
	case trace.WindowEntered:
		r.checkIdleBoundary(record)
	case trace.Filtered, trace.Unrouted, trace.KindExcluded:
		return
	}
	if record.Query == nil || record.Kind >= trace.Inserted {
		r.recordAccess(component{stream: record.Stream}, component{stream: record.Stream})
		r.recordAccess(component{stream: record.Stream}, component{stream: record.Stream, isRead: true})
		return
	}
	own := component{query: record.Query, instance: record.InstanceKey}
	r.recordAccess(own, own)
	for _, s := range r.lookupStreams[record.Query.ID] {
		r.recordAccess(component{stream: s, isRead: true}, component{stream: s})
	}
}

func (r *raceDetector) processSend(stream *plan.Stream) {
	switch schedule := stream.Schedule; {
	case schedule == nil:
		r.input = stream
		clear(r.reportedTimers)
	case schedule.IntervalMillis > 0 || schedule.Cron != nil:
		r.timer = stream.Pos
	default: // In production too, the start trigger fires before any input.
		r.timer = noPos
	}
}

func getWindowSite(location trace.Location) windowSite {
	if location.Query == nil {
		return windowSite{Window: location.Stream.Window}
	}
	in := location.Query.Inputs[location.InputIndex]
	return windowSite{Window: in.GetWindow(), query: location.Query}
}

// hasPeriodicTimer reports whether a window closes batches at a fixed interval on the clock.
func hasPeriodicTimer(p *window.Properties) bool {
	isInterval := func(timing window.Timing) bool { return timing.Cron == nil }
	return p.EmitsBatches && p.UsesClock && !p.UsesExternalTime && slices.ContainsFunc(p.Timings, isInterval)
}

// checkIdleBoundary detects an input on the boundary of an idle window, whose timer fires only in production.
func (r *raceDetector) checkIdleBoundary(record *trace.Record) {
	s := getWindowSite(record.Location)
	if !hasPeriodicTimer(&s.Properties) || !s.isTimerObservable() {
		return
	}
	first, hasFirstEvent := r.firstEventInstants[record.Location]
	if !hasFirstEvent {
		r.firstEventInstants[record.Location] = r.now
	} else if r.input != nil && first < r.now && record.Interval.From == r.now {
		r.reportRace(s.Syntax.Pos)
	}
}

// recordAccess records a timer's access to accessed, or reports a race if an input follows a timer's access to conflicting.
func (r *raceDetector) recordAccess(accessed, conflicting component) {
	if r.input == nil && r.timer != noPos {
		r.lastAccesses[accessed] = timerAccess{r.timer, r.now}
	} else if v, ok := r.lastAccesses[conflicting]; ok && r.input != nil && v.at == r.now {
		r.reportRace(v.timer)
	}
}

func (r *raceDetector) reportRace(timer source.Pos) {
	if r.reportedTimers[timer] {
		return
	}
	r.reportedTimers[timer] = true
	r.addFinding(timer, func() Finding {
		return Finding{
			Name: timerRace, Pos: r.findInputPos(timer),
			Message: fmt.Sprintf("the input to %s at %s arrives in the same instant as the timer of %s; "+
				"the simulator fires the timer first, but in production the order is undefined",
				r.input.Name, r.scenario.FormatInstant(r.now), timer.FileLine()),
			Fix: "send the input at another instant, unless the app is correct in both orders",
		}
	})
}

// findInputPos returns the position of the latest input's step, or fallback if the input is from a log.
func (r *raceDetector) findInputPos(fallback source.Pos) source.Pos {
	for _, step := range r.getStream(r.input).steps {
		if step.At == r.now || step.At < r.now && r.now <= step.GetLastInstant() && (r.now-step.At)%step.Every == 0 {
			return step.Pos
		}
	}
	return fallback
}
