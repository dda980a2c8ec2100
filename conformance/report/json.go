package report

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/window/value"
)

// jsonOptions escapes the characters that are unsafe in HTML and JavaScript, and replaces invalid UTF-8 with U+FFFD.
var jsonOptions = json.JoinOptions(jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true),
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))

type jsonVerdict struct {
	Name             string        `json:"name"`
	Description      string        `json:"description,omitempty"`
	File             string        `json:"file"`
	Line             int           `json:"line"`
	Outcome          string        `json:"outcome"`
	Reason           string        `json:"reason,omitempty"`
	Notes            []string      `json:"notes,omitempty"`
	Failures         []jsonFailure `json:"failures"`
	MoreMismatches   int64         `json:"more_mismatches,omitzero"`
	OmittedLineCount int64         `json:"left_out,omitzero"`
	Timeline         *jsonTimeline `json:"timeline,omitzero"`
}

type jsonFailure struct {
	Kind      string         `json:"kind"`
	File      string         `json:"file"`
	Line      int            `json:"line"`
	Column    int            `json:"column"`
	Message   string         `json:"message"`
	Stream    string         `json:"stream,omitempty"`
	At        *int64         `json:"at,omitempty"`
	EmittedAt *int64         `json:"emitted_at,omitempty"`
	Expected  jsontext.Value `json:"want,omitzero"`
	Actual    jsontext.Value `json:"got,omitzero"`
	Fields    []string       `json:"fields,omitempty"`
	Tolerance float64        `json:"tolerance,omitzero"`

	Documented jsontext.Value `json:"documented,omitzero"`
	Siddhi     jsontext.Value `json:"siddhi,omitzero"`
	Causes     []jsonCause    `json:"causes,omitempty"`
	Details    []string       `json:"details,omitempty"`
}

type jsonCause struct {
	Deviation  string `json:"deviation"`
	File       string `json:"file"`
	Line       int    `json:"line"`
	Column     int    `json:"column"`
	Siddhi     string `json:"siddhi"`
	Documented string `json:"documented"`
	Rewrite    string `json:"rewrite"`
}

type jsonEvent struct {
	At        int64          `json:"at"`
	Time      string         `json:"time"`
	Timestamp *int64         `json:"timestamp,omitzero"`
	Role      string         `json:"role"`
	Stream    string         `json:"stream"`
	Row       jsontext.Value `json:"row"`
	Mismatch  string         `json:"mismatch,omitempty"`
}

// JSON writes a verdict as one object on one line, with no line break after it.
func JSON(w io.Writer, v *conformance.Verdict) error {
	s := v.Scenario
	doc := jsonVerdict{
		Name: s.Name, Description: s.Description, File: getFileName(s.Pos), Line: s.Pos.Line(), Outcome: v.Outcome.String(),
		Notes: s.Notes, Failures: []jsonFailure{}, MoreMismatches: v.MoreMismatches, OmittedLineCount: v.Timeline.CountOmittedLines(),
	}
	if v.Err != nil {
		doc.Reason = v.Err.Error()
	}
	for _, failure := range ListFailures(v) {
		doc.Failures = append(doc.Failures, newJSONFailure(v, failure))
	}
	timeline := jsonTimeline{verdict: v}
	if len(v.Timeline.Columns) > 0 {
		doc.Timeline = &timeline
	}
	out := bufio.NewWriter(w)
	err := json.MarshalWrite(out, &doc, jsonOptions)
	return cmp.Or(timeline.replayErr, out.Flush(), err)
}

func newJSONFailure(v *conformance.Verdict, f Failure) jsonFailure {
	out := jsonFailure{Kind: f.Kind, File: getFileName(f.Pos), Line: f.Pos.Line(), Column: f.Pos.Column(), Message: f.Message}
	if f.Kind == faultKind {
		out.At = &v.Fault.At
	}
	if d := f.Difference; d != nil {
		out.At, out.Details = &d.At, f.Details
		if d.Stream != nil {
			out.Stream = d.Stream.Name
			out.Documented, out.Siddhi = encodeRow(d.Stream, scenario.Row{Values: d.Documented}), encodeRow(d.Stream, scenario.Row{Values: d.Siddhi})
		}
		for _, site := range d.ListSites() {
			out.Causes = append(out.Causes, jsonCause{
				Deviation: site.Deviation.Name, File: getFileName(site.Pos), Line: site.Pos.Line(), Column: site.Pos.Column(),
				Siddhi: site.Deviation.Siddhi, Documented: site.Deviation.Documented, Rewrite: site.Deviation.Rewrite,
			})
		}
	}
	m := f.Mismatch
	if m == nil {
		return out
	}
	if out.At = &m.At; m.EmittedAt != m.At {
		out.EmittedAt = &m.EmittedAt
	}
	if m.Stream != nil {
		out.Stream, out.Expected, out.Actual = m.Stream.Name, encodeRow(m.Stream, m.Want), encodeRow(m.Stream, scenario.Row{Values: m.Got})
	}
	for _, field := range m.Fields {
		out.Fields, out.Tolerance = append(out.Fields, m.Stream.Attributes[field.Index].Name), max(out.Tolerance, field.Tolerance)
	}
	return out
}

// jsonTimeline encodes a timeline one event at a time, because it can have millions.
type jsonTimeline struct {
	verdict *conformance.Verdict
	// replayErr ends the array early. It is not an encoding error, so the document remains valid.
	replayErr error
}

// MarshalJSONTo implements [json.MarshalerTo].
func (t *jsonTimeline) MarshalJSONTo(encoder *jsontext.Encoder) error {
	roles := [...]string{conformance.Input: "input", conformance.Output: "output", conformance.Content: "content"}
	v, err := t.verdict, encoder.WriteToken(jsontext.BeginArray)
	t.replayErr = v.Timeline.VisitLines(func(line conformance.Line) {
		time := v.Scenario.FormatInstant(line.At)
		for _, cell := range line.Cells {
			if cell.Row == nil || err != nil {
				continue
			}
			column := v.Timeline.Columns[cell.Column]
			event := jsonEvent{
				At: line.At, Time: time, Role: roles[column.Role],
				Stream: column.Stream.Name, Row: encodeRow(column.Stream, scenario.Row{Values: cell.Row}),
			}
			if cell.Lateness != 0 {
				event.Timestamp = new(line.At - cell.Lateness)
			}
			if cell.Mismatch != nil {
				event.Mismatch = cell.Mismatch.Kind.String()
			}
			err = json.MarshalEncode(encoder, &event)
		}
	})
	return cmp.Or(err, encoder.WriteToken(jsontext.EndArray))
}

// encodeRow returns an object with the row's attributes in order, without the omitted ones, or nil if there is no row.
func encodeRow(stream *plan.Stream, row scenario.Row) jsontext.Value {
	if row.Values == nil {
		return nil
	}
	text := []byte{'{'}
	for i, v := range row.Values {
		if row.OmitsAttribute(i) {
			continue
		}
		if len(text) > 1 {
			text = append(text, ',')
		}
		text = append(value.AppendJSON(text, value.OfString(stream.Attributes[i].Name)), ':')
		text = value.AppendJSON(text, v)
	}
	return append(text, '}')
}

// JSONList streams the document of a run: {"scenarios": […], followed by the summary's keys}.
type JSONList struct {
	w       io.Writer
	started bool
}

const listStart = `{"scenarios":[`

// NewJSONList returns a list that writes nothing before its first item or Close.
func NewJSONList(w io.Writer) *JSONList { return &JSONList{w: w} }

// BeginItem starts an item of the list, which [JSON] must then write.
func (l *JSONList) BeginItem() error {
	before := ","
	if !l.started {
		before, l.started = listStart, true
	}
	_, err := fmt.Fprintln(l.w, before)
	return err
}

// Close ends the document.
func (l *JSONList) Close(summary Summary) error {
	fields, err := json.Marshal(summary, jsonOptions)
	if err != nil {
		return err
	}
	before := "\n"
	if !l.started {
		before = listStart
	}
	_, err = fmt.Fprintf(l.w, "%s],%s\n", before, fields[1:])
	return err
}
