package operator

import (
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// perEventCollector is the variant of selector.collectCandidates that finishes each event before it collapses a
// group's rows: it can test HAVING on running values, and can update the aggregates inline.
type perEventCollector struct {
	// inline is nil if the aggregates are updated before the select list is evaluated.
	inline      *inlineSelectList
	testsHaving bool
	rowBuffer   value.Row
}

func newPerEventCollector(q *compiledQuery, groups *compiledGroups) *perEventCollector {
	c := &perEventCollector{testsHaving: q.selectVariants.enabled.Contains(deviation.RunningHaving), rowBuffer: make(value.Row, len(q.Select))}
	if q.selectVariants.needsInlineAggregates() {
		c.inline = newInlineSelectList(q, groups)
	}
	return c
}

func (c *perEventCollector) collectCandidates(s *selector, chunk []window.Event, output *buffer) {
	for i := range chunk {
		event, candidate := &chunk[i], candidateRow{event: window.Event{Row: c.rowBuffer}}
		isInserted := event.Kind&s.query.EventKinds != 0
		switch {
		case event.Kind == window.Reset && c.inline != nil:
			c.inline.evaluateReset(s, event)
			s.passReset(event, output)
			continue
		case event.Kind == window.Reset:
			s.resetGroups()
			s.passReset(event, output)
			continue
		case c.inline != nil:
			c.inline.evaluateEvent(s, &candidate, event, c.testsHaving)
		default:
			if candidate.group = s.updateAggregates(event); isInserted {
				s.evaluateSelectList(&candidate, event)
			}
		}
		switch {
		case !isInserted:
			s.skipEvent(event, candidate.group)
		case c.testsHaving && !s.evaluateHaving(&candidate):
			s.groups.releaseIfUnused(candidate.group)
		default:
			s.storeCandidate(&candidate, output)
		}
	}
}

// storeCandidate copies an evaluated candidate to output, over the earlier row of its group if there is one.
func (s *selector) storeCandidate(candidate *candidateRow, output *buffer) {
	var stored *candidateRow
	if g := candidate.group; g != nil && g.chunkSerial == s.groups.chunkSerial {
		stored = &output.candidates[g.candidateIndex]
		s.recordCollapsed(stored)
	} else {
		if g != nil {
			g.chunkSerial, g.candidateIndex = s.groups.chunkSerial, int32(len(output.candidates))
		}
		stored = s.allocateCandidate(g, output)
	}
	row := stored.event.Row
	copy(row, candidate.event.Row)
	*stored = *candidate
	stored.event.Row = row
}
