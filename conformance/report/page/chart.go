package page

import (
	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/explain"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// chart is the data that the page's script renders.
type chart struct {
	Notation  string     `json:"notation"`
	Lanes     []lane     `json:"lanes"`
	Marks     []mark     `json:"marks"`
	Intervals []interval `json:"intervals"`
	// Texts contains each sentence once, because most rows share their sentences.
	Texts []string `json:"texts"`
	// Origins and Aggregations encode explain.Lineage. An origin is an aggregation index, the end of its
	// member range, and the parent IDs. An aggregation has an event ID and an expiry ID for each member.
	Origins      [][]int32 `json:"origins"`
	Aggregations [][]int32 `json:"aggregations"`
	FaultAt      *int64    `json:"faultAt,omitempty"`

	laneIndexes      map[laneKey]int
	omittedLaneCount int
	textIndexes      map[string]int
	// unmatchedMarks lists the indexes of the emitted marks that no cell of the verdict has matched yet.
	unmatchedMarks map[emissionKey][]int
}

// mark is a row on a lane.
type mark struct {
	Lane int    `json:"lane"`
	At   int64  `json:"at"`
	Kind string `json:"kind"`
	// Values are in the order of the lane's attributes, unless the row was dropped.
	Values []string `json:"values"`
	// TextIndexes has the indexes in Texts of the headline and then the details.
	TextIndexes []int `json:"textIndexes"`
	EventID     int32 `json:"event,omitempty"`
	Intervals   []int `json:"intervals,omitempty"`
	// FailureNumber is the 1-based position in the section's list, or -1 for a mismatch that is not listed.
	FailureNumber int `json:"failure,omitempty"`
}

// The kinds of mark, in addition to those of explain.Entry.
const (
	expectedKind = "expected" // an expected row that was not emitted at that instant
	storedKind   = "stored"   // an unexpected row in a table
)

var kindNames = [...]string{explain.Sent: "sent", explain.Emitted: "emitted", explain.Dropped: "dropped", explain.Note: "dropped"}

type interval struct {
	Lane  int    `json:"lane"`
	From  int64  `json:"from"`
	To    int64  `json:"to"`
	Open  bool   `json:"open,omitempty"`
	Label string `json:"label,omitempty"`
}

type emissionKey struct {
	stream *plan.Stream
	at     int64
	row    string
}

func newChart(v *conformance.Verdict, explanation *explain.Explanation, failures []report.Failure) *chart {
	c := &chart{
		Notation: [...]string{instant.Milliseconds: "milliseconds", instant.TimeOfDay: "time", instant.DateTime: "date"}[v.Scenario.Notation],
		Lanes:    []lane{}, Marks: []mark{}, Intervals: []interval{}, Aggregations: [][]int32{},
		laneIndexes: map[laneKey]int{}, textIndexes: map[string]int{}, unmatchedMarks: map[emissionKey][]int{},
	}
	c.addLanes(v, explanation)
	c.addEntries(explanation, c.addIntervals(explanation))
	c.addLineage(&explanation.Lineage)
	c.addVerdict(v, explanation, failures)
	if v.Fault != nil {
		c.FaultAt = &v.Fault.At
	}
	return c
}

func (c *chart) addIntervals(explanation *explain.Explanation) map[*explain.WindowInterval]int {
	indexes := map[*explain.WindowInterval]int{}
	for _, b := range explanation.Intervals {
		if lane, hasIndex := c.laneIndexes[laneKey{window: b.Window}]; hasIndex {
			indexes[b], c.Intervals = len(c.Intervals), append(c.Intervals, interval{lane, b.From, b.To, b.IsOpen, explanation.FormatIntervalLabel(b)})
		}
	}
	return indexes
}

func (c *chart) addEntries(explanation *explain.Explanation, intervals map[*explain.WindowInterval]int) {
	for _, e := range explanation.Entries {
		lane, hasIndex := c.laneIndexes[laneKey{stream: e.Stream}]
		if !hasIndex || e.Kind == explain.Advanced {
			continue
		}
		m := mark{Lane: lane, At: e.At, Kind: kindNames[e.Kind], Values: formatValues(e.Row, nil), EventID: e.EventID, TextIndexes: c.internTexts(e.Headline, e.Details...)}
		for _, b := range e.Intervals {
			if index, hasIndex := intervals[b]; hasIndex {
				m.Intervals = append(m.Intervals, index)
			}
		}
		if e.Kind == explain.Emitted || e.Stream.Kind == plan.Trigger && e.Kind == explain.Sent {
			key := emissionKey{e.Stream, e.At, string(e.Row.AppendKey(nil))}
			c.unmatchedMarks[key] = append(c.unmatchedMarks[key], len(c.Marks))
		}
		c.Marks = append(c.Marks, m)
	}
}

func (c *chart) addLineage(l *explain.Lineage) {
	for id, origin := range l.Origins {
		c.Origins = append(c.Origins, append([]int32{origin.AggregationIndex, origin.MemberEnd}, l.ListParentIDs(int32(id))...))
	}
	for _, members := range l.Aggregations {
		encoded := make([]int32, 0, 2*len(members))
		for _, m := range members {
			encoded = append(encoded, m.EventID, m.ExpiryID)
		}
		c.Aggregations = append(c.Aggregations, encoded)
	}
}

func (c *chart) internTexts(headline string, details ...string) []int {
	var indexes []int
	for _, text := range append([]string{headline}, details...) {
		index, known := c.textIndexes[text]
		if !known {
			index, c.textIndexes[text], c.Texts = len(c.Texts), len(c.Texts), append(c.Texts, text)
		}
		indexes = append(indexes, index)
	}
	return indexes
}

// maxValueBytes is the displayed length of one value.
const maxValueBytes = 200

func formatValues(row value.Row, omits func(int) bool) []string {
	values := make([]string, len(row))
	for i, v := range row {
		values[i] = source.TruncateText(v.String(), maxValueBytes)
		if omits != nil && omits(i) {
			values[i] = "_"
		}
	}
	return values
}
