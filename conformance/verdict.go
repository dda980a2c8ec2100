package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/invariant"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// MaxMismatches is the number of mismatches that a verdict stores. It counts the rest.
const MaxMismatches = 100

// Options configures [Check].
type Options struct {
	// MaxEvents bounds the work of one scenario. 0 means input.DefaultMaxEvents.
	MaxEvents int64
	// Timeline selects how much of the timeline the verdict stores.
	Timeline Detail
	// SkipValidation also runs a scenario whose checks cannot fail. It is for callers that ignore a pass.
	SkipValidation bool
	// Semantics selects the behaviour of [Core] for a scenario without the key semantics.
	// If neither selects one, the documented rows are checked, and Siddhi's must equal them.
	Semantics semantics.Mode
}

// Verdict is the result of a scenario, as plain data. Reports are views of it.
type Verdict struct {
	Scenario *scenario.Scenario
	Outcome  Outcome
	// Err is the cause of the outcome Skipped or Errored, or of Failed after [Verdict.RejectSkip].
	Err error

	// Mismatches contains the first MaxMismatches in time order, and MoreMismatches counts the rest.
	Mismatches     []*Mismatch
	MoreMismatches int64
	// Fault is the fault that ended the run, or else the first that lost an event under the Siddhi semantics, or nil.
	Fault *expr.Fault
	// Difference is set if both semantics ran, and their rows differ.
	Difference *Difference
	// Semantics is the mode that the scenario or the options selected.
	Semantics semantics.Mode
	// Invariants has one result per invariant of the scenario, if the run completed.
	Invariants []invariant.Result

	// Emitted counts the rows on checked streams, and on those that invariants read.
	Emitted  int64
	Timeline Timeline
}

// HasFaultOrViolation reports whether there is a fault, a failed invariant or a difference between the semantics.
// No change to the expected rows can fix those.
func (v *Verdict) HasFaultOrViolation() bool {
	return v.Fault != nil || v.Difference != nil || slices.ContainsFunc(v.Invariants, func(r invariant.Result) bool { return r.HasFailed() })
}

// RejectSkip changes the outcome Skipped to Failed. Option is the flag or field that allows skips, for the message.
func (v *Verdict) RejectSkip(option string) {
	if v.Outcome == Skipped {
		v.Outcome, v.Err = Failed, fmt.Errorf("%w; a skipped scenario fails without %s", v.Err, option)
	}
}

// IsRejectedSkip reports whether the scenario failed because the engine cannot run it.
func (v *Verdict) IsRejectedSkip() bool {
	return v.Outcome == Failed && errors.Is(v.Err, ErrUnsupported)
}

// Outcome summarizes a verdict.
type Outcome uint8

// The outcomes. The zero value is not a pass.
const (
	Errored Outcome = iota // invalid input, an exceeded limit or an engine error; there is no result
	Failed                 // a mismatch, a fault, a violated invariant, a difference between the semantics or a rejected skip
	Skipped                // the engine cannot run the scenario
	Passed
	Shown // from [ShowScenario], which compares nothing
)

func (o Outcome) String() string {
	return [...]string{"error", "failed", "skipped", "passed", "shown"}[o]
}

// Kind classifies a [Mismatch].
type Kind uint8

// The kinds of mismatch, with the fields that each sets.
const (
	Missing        Kind = iota // Want
	Unexpected                 // Got
	WrongOrder                 // Want and Got, which are the first pair whose order differs
	WrongField                 // Want, Got and Fields
	WrongTime                  // Want and Got, which match
	OutOfOrderStep             // none: a step in a Markdown table is earlier than a preceding step
)

func (k Kind) String() string {
	return [...]string{"missing", "unexpected", "wrong order", "wrong field", "wrong time", "wrong time"}[k]
}

// Mismatch is one difference between the expected and the emitted rows.
type Mismatch struct {
	Kind Kind
	// Pos is the step that expects the row. For an unexpected row it is the nearest step.
	Pos source.Pos
	// Stream is nil for an OutOfOrderStep at whose position no row was emitted.
	Stream *plan.Stream
	// Content is true if the rows are the content of a table, not emitted rows.
	Content bool
	// At is the instant at which Want is expected, and EmittedAt the instant at which Got was emitted.
	// They are equal if only one of the rows is set.
	At, EmittedAt int64
	Want          scenario.Row
	Got           value.Row
	Fields        []Field
}

// Field is an attribute that has the wrong value.
type Field struct {
	Index int
	// Tolerance is positive if the value differs only by 32-bit rounding. The value matches within that tolerance.
	Tolerance float64
}
