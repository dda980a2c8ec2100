// Package scenario reads, writes and edits scenario files: an app, a timeline of input rows, and the expected output.
package scenario

import (
	"github.com/windowsim/windowsim/sim/eventlog"
	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// DefaultTolerance is the maximum relative difference between equal floats, unless a scenario sets tolerance.
// It covers a few hundred roundings, and less than 1 ms of an instant in epoch milliseconds.
const DefaultTolerance = 1e-13

// Scenario is a loaded scenario. Markdown pages and generated timelines build one directly.
type Scenario struct {
	// Pos is the start of its file, or of its table in a Markdown page.
	Pos               source.Pos
	Name, Description string

	// AppText is the worker's source before variable substitution.
	AppText source.Excerpt
	// AppFile, if set, is the path that [Write] outputs instead of AppText. Loading leaves it empty.
	AppFile string
	App     *plan.App
	Given   []*plan.Stream

	Start int64
	// HasExplicitStart is true if the file has the key start. Otherwise, the first step or log row defines Start.
	HasExplicitStart bool
	// Until is the last instant, or window.Never to run while a timer can emit.
	Until int64
	// Notation and Dates are the format of the file's instants.
	Notation instant.Notation
	Dates    instant.DateStyle
	// Untimed is true for a Markdown table with no Time column. Its step i is at instant i.
	Untimed bool

	// Check lists the streams and tables whose emitted rows are compared, in declaration order.
	Check []*plan.Stream
	// checkPositions is the position of each stream in the key check, if the file has that key.
	checkPositions map[*plan.Stream]source.Pos
	AnyOrder       bool
	Tolerance      float64
	// Semantics is the value of the key semantics. DefaultSemantics applies if neither that key nor the caller selects one.
	Semantics, DefaultSemantics semantics.Mode

	// Steps are in file order, with their repeats not yet unrolled.
	Steps []Step
	// Inputs are the logs that are merged into the timeline.
	Inputs []eventlog.Input
	// OutOfOrder lists the rows of a Markdown table whose time precedes that of an earlier row.
	OutOfOrder []OutOfOrderStep
	// Notes are report messages about what is not compared, such as a page's column for an inner stream.
	Notes []string

	Invariants []*invariant.Invariant
	Domain     []Domain
	// MaxLateness and MaxEarliness bound the timestamps of generated events, in milliseconds. They are nil if [domain] omits them.
	MaxLateness, MaxEarliness *int64
	Accept                    []Accepted
}

// Step is one entry of the timeline.
type Step struct {
	Pos source.Pos
	At  int64
	// Count is the number of occurrences, Every milliseconds apart. 0 means one.
	Count, Every int64
	Batch        bool
	// Lateness is the instant of each occurrence minus the timestamp of its sent rows.
	Lateness int64
	// Sends are in the order in which the app declares the streams.
	Sends   []Rows
	Expects []Rows
	// Tables is the complete expected content of tables at the end of the instant.
	Tables []Rows
}

// GetLastInstant returns the instant of the step's last occurrence.
func (s *Step) GetLastInstant() int64 { return s.At + max(s.Count-1, 0)*s.Every }

// ListsTables reports whether the step asserts the content of a table.
func (s *Step) ListsTables() bool { return len(s.Tables) > 0 }

func (s *Step) sendsRows() bool { return countRows(s.Sends) > 0 }

// Rows is a step's send, expect or table entry for one stream.
type Rows struct {
	Pos    source.Pos
	Stream *plan.Stream
	Rows   []Row
}

// NewRows returns an entry for stream that lists every attribute of each row.
func NewRows(stream *plan.Stream, rows []value.Row) Rows {
	entry := Rows{Stream: stream, Rows: make([]Row, len(rows))}
	for i, row := range rows {
		entry.Rows[i].Values = row
	}
	return entry
}

// OutOfOrderStep is a step whose time is invalid. Its rows are compared with all rows
// emitted strictly between After and Before, which may be window.Never.
type OutOfOrderStep struct {
	Step          Step
	After, Before int64
}

// Domain is the values that fuzz may generate for one attribute: one of Values, or else a number from Min to Max.
type Domain struct {
	Stream   *plan.Stream
	Index    int
	Values   []value.Value
	Min, Max value.Value
}

// Accepted is the name of a deviation whose variant is disabled, or of a lint finding that is suppressed.
type Accepted struct {
	Pos  source.Pos
	Name string
}
