package lint

import (
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window"
)

// appAnalysis is the result of the static analysis of a scenario.
type appAnalysis struct {
	scenario *scenario.Scenario
	app      *plan.App
	streams  []streamAnalysis // indexed by Stream.ID
	// sites lists the named windows, followed by the windows in queries.
	sites []windowSite
	// keyAttributes holds, for each partition, the names of the attributes that are used directly as keys.
	keyAttributes map[*plan.Partition]map[string]bool
	// firstEventInstant is a lower bound of the instant at which an event first reaches a query.
	firstEventInstant int64
	// maySendChunks is true if a step sends a batch, or if the traffic is unknown.
	maySendChunks bool
}

// streamAnalysis describes the rows that a scenario sends to a stream, named window or table.
type streamAnalysis struct {
	steps           []*scenario.Step
	hasNull         []bool // indexed by attribute
	hasLog          bool
	lastSendInstant int64
}

// windowSite is a window and the query that contains it.
type windowSite struct {
	*plan.Window
	query *plan.Query // nil for a named window
}

// affectsOutputOnExpiry reports whether the output can depend on when, or whether, the window's events expire.
func (s windowSite) affectsOutputOnExpiry() bool {
	q := s.query
	return q == nil || q.GetJoin() != nil || len(q.Aggregates) > 0 || q.EventKinds&window.Expired != 0 || q.IsSnapshot()
}

// isTimerObservable reports whether the output can depend on the order of an event and the window's timer.
func (s windowSite) isTimerObservable() bool {
	return s.Properties.UsesClock && (s.Properties.DefersCurrent || s.affectsOutputOnExpiry())
}

func analyzeApp(sc *scenario.Scenario) *appAnalysis {
	a := &appAnalysis{
		scenario: sc, app: sc.App, firstEventInstant: window.Never, maySendChunks: len(sc.Steps) == 0 && len(sc.Inputs) == 0,
		streams: make([]streamAnalysis, len(sc.App.Streams)), keyAttributes: map[*plan.Partition]map[string]bool{},
	}
	for _, stream := range a.app.Streams {
		a.addStream(stream)
	}
	for _, partition := range a.app.Partitions {
		a.keyAttributes[partition] = collectKeyAttributes(partition)
	}
	for _, q := range a.app.Queries {
		for _, in := range q.Inputs {
			if w := in.GetWindow(); w != nil {
				a.sites = append(a.sites, windowSite{Window: w, query: q})
			}
		}
	}
	for i := range sc.Steps {
		for _, send := range sc.Steps[i].Sends {
			a.addSend(&sc.Steps[i], send)
		}
	}
	for _, log := range sc.Inputs {
		a.getStream(log.Stream).hasLog, a.firstEventInstant = true, sc.Start
	}
	return a
}

func collectKeyAttributes(partition *plan.Partition) map[string]bool {
	names := map[string]bool{}
	for _, key := range partition.Keys {
		if key.Value != nil && key.Value.Column != nil {
			names[key.Stream.Attributes[key.Value.Column.Index].Name] = true
		}
	}
	return names
}

func (a *appAnalysis) getStream(stream *plan.Stream) *streamAnalysis { return &a.streams[stream.ID] }

func (a *appAnalysis) addStream(stream *plan.Stream) {
	*a.getStream(stream) = streamAnalysis{hasNull: make([]bool, len(stream.Attributes)), lastSendInstant: window.MinInstant}
	if stream.Window != nil {
		a.sites = append(a.sites, windowSite{Window: stream.Window})
	}
	if stream.Schedule != nil {
		a.firstEventInstant = a.scenario.Start
	}
}

func (a *appAnalysis) addSend(step *scenario.Step, send scenario.Rows) {
	s := a.getStream(send.Stream)
	s.steps, s.lastSendInstant = append(s.steps, step), max(s.lastSendInstant, step.GetLastInstant())
	if send.Stream.Kind != plan.Table {
		a.firstEventInstant = min(a.firstEventInstant, step.At)
	}
	a.maySendChunks = a.maySendChunks || step.Batch && len(send.Rows) > 1
	for _, row := range send.Rows {
		for i, v := range row.GetValuesAt(step.At) {
			s.hasNull[i] = s.hasNull[i] || v.IsNull()
		}
	}
}

// maySendNull reports whether a step sends a null in the attribute, or no step shows what the stream carries.
func (a *appAnalysis) maySendNull(stream *plan.Stream, index int) bool {
	s := a.getStream(stream)
	return s.hasNull[index] || len(s.steps) == 0 && !s.hasLog
}
