package page

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/explain"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
)

// maxLaneCount keeps the canvas within the size limit of browsers.
var maxLaneCount = 60

// lane is a stream, a table or a window.
type lane struct {
	Name       string   `json:"name"`
	Role       string   `json:"role"`
	Attributes []string `json:"attributes,omitempty"`
	// IsWindow is true for a lane of intervals.
	IsWindow bool `json:"isWindow,omitempty"`
}

// laneKey identifies the content of a lane. Exactly one field is set.
type laneKey struct {
	stream *plan.Stream
	window *plan.Window
}

// Lane priorities, highest first. They apply if there are more than maxLaneCount lanes.
const (
	mismatchPriority = iota
	endpointPriority // an input or a checked stream
	intermediatePriority
)

// addLanes orders the lanes by dataflow: the inputs, then each query's windows and its target.
func (c *chart) addLanes(v *conformance.Verdict, explanation *explain.Explanation) {
	var order []laneKey
	lanes, priorities := map[laneKey]lane{}, map[laneKey]int{}
	add := func(s laneKey, l lane, priority int) {
		if _, known := lanes[s]; !known {
			order, lanes[s], priorities[s] = append(order, s), l, priority
		}
		priorities[s] = min(priorities[s], priority)
	}
	addStream := func(s *plan.Stream, role string, priority int) {
		add(laneKey{stream: s}, newStreamLane(s, role), priority)
		if s.Window != nil {
			add(laneKey{window: s.Window}, newWindowLane(s.Window, "the window "+s.Name), intermediatePriority)
		}
	}
	for _, s := range listSentStreams(explanation) {
		addStream(s, "sent", endpointPriority)
	}
	checked := map[*plan.Stream]string{}
	for _, s := range v.Scenario.Check {
		checked[s] = "checked"
	}
	for _, q := range v.Scenario.App.Queries {
		for _, input := range q.Inputs {
			addStream(input.Stream, checked[input.Stream], intermediatePriority)
			if input.GetWindow() != nil {
				add(laneKey{window: input.GetWindow()}, newWindowLane(input.GetWindow(), "window on "+input.Stream.Name), intermediatePriority)
			}
		}
		addStream(q.Target, checked[q.Target], intermediatePriority)
	}
	for _, s := range v.Scenario.Check {
		addStream(s, "checked", endpointPriority)
	}
	for _, m := range v.Mismatches {
		if m.Stream != nil {
			addStream(m.Stream, "", mismatchPriority)
		}
	}
	retained := slices.SortedStableFunc(slices.Values(order), func(a, b laneKey) int { return cmp.Compare(priorities[a], priorities[b]) })
	retained = retained[:min(len(retained), maxLaneCount)]
	for _, s := range order {
		if slices.Contains(retained, s) {
			c.laneIndexes[s], c.Lanes = len(c.Lanes), append(c.Lanes, lanes[s])
		}
	}
	c.omittedLaneCount = len(order) - len(retained)
}

func listSentStreams(explanation *explain.Explanation) []*plan.Stream {
	sent := map[*plan.Stream]bool{}
	for _, e := range explanation.Entries {
		sent[e.Stream] = sent[e.Stream] || e.Kind == explain.Sent
	}
	return slices.DeleteFunc(slices.Clone(explanation.Scenario.App.Streams), func(s *plan.Stream) bool { return !sent[s] })
}

func newStreamLane(s *plan.Stream, role string) lane {
	l := lane{Name: source.EscapeUnprintable(s.Name), Role: s.Kind.String()}
	if role != "" && s.Kind != plan.Trigger {
		l.Role += ", " + role
	}
	for _, a := range s.Attributes {
		l.Attributes = append(l.Attributes, source.EscapeUnprintable(a.Name))
	}
	return l
}

func newWindowLane(w *plan.Window, role string) lane {
	return lane{Name: source.EscapeUnprintable(query.FormatExpr(w.Syntax)), Role: source.EscapeUnprintable(role), IsWindow: true}
}
