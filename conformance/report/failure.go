// Package report writes views of a verdict: text, Markdown, JSON, JUnit and GitHub annotations.
package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// Failure is one cause of a failed scenario, with the message that every view uses.
type Failure struct {
	Pos source.Pos
	// Kind is that of the mismatch, or "fault", "difference", "invariant" or "unsupported".
	Kind string
	// Message and each of the Details are one line, with no control character.
	Message string
	Details []string
	// Mismatch and Difference are nil for the other kinds.
	Mismatch   *conformance.Mismatch
	Difference *conformance.Difference
}

const (
	faultKind       = "fault"
	differenceKind  = "difference"
	invariantKind   = "invariant"
	unsupportedKind = "unsupported"
)

// ListFailures lists a verdict's mismatches, then its fault, the invariants that failed, and the difference between the semantics.
// A rejected skip is one failure.
func ListFailures(v *conformance.Verdict) []Failure {
	var failures []Failure
	add := func(pos source.Pos, kind, message string, m *conformance.Mismatch, details ...string) {
		for i := range details {
			details[i] = source.EscapeUnprintable(details[i])
		}
		failures = append(failures, Failure{pos, kind, source.EscapeUnprintable(message), details, m, nil})
	}
	if v.IsRejectedSkip() {
		add(v.Scenario.Pos, unsupportedKind, v.Err.Error(), nil)
	}
	for _, m := range v.Mismatches {
		message, details := describeMismatch(m, v.Scenario)
		add(m.Pos, m.Kind.String(), message, m, details...)
	}
	if v.Fault != nil {
		add(v.Fault.Pos, faultKind, v.Fault.FormatMessage(v.Scenario.FormatInstant(v.Fault.At)), nil)
	}
	for _, result := range v.Invariants {
		if result.HasFailed() {
			add(result.Invariant.Pos, invariantKind, result.FormatOutcome(v.Scenario.FormatInstant), nil)
		}
	}
	if v.Difference != nil {
		failures = append(failures, DescribeDifference(v.Difference, v.Scenario))
	}
	return failures
}

// String returns the position and the message. A fault's position is in the app, so it includes the column.
func (f Failure) String() string {
	switch {
	case f.Pos.File == nil:
		return f.Message
	case f.Kind == faultKind:
		return f.Pos.String() + ": " + f.Message
	}
	return f.Pos.FileLine() + ": " + f.Message
}

func describeMismatch(m *conformance.Mismatch, s *scenario.Scenario) (message string, details []string) {
	at, emittedAt := s.FormatInstant(m.At), s.FormatInstant(m.EmittedAt)
	if m.Kind == conformance.OutOfOrderStep {
		message = "wrong time: " + at + " is earlier than a row above it"
		if m.Stream != nil {
			message += "; at this row's position, " + m.Stream.Name + " emitted at " + emittedAt
		}
		return message, nil
	}
	location := "at " + at + " on " + m.Stream.Name
	if m.Content {
		location = "at " + at + " in the table " + m.Stream.Name
	}
	expected, actual := truncateForDisplay(formatExpectedRow(m)), truncateForDisplay(m.Got.String())
	switch m.Kind {
	case conformance.Missing:
		return "missing row " + location + ": " + expected, nil
	case conformance.Unexpected:
		if m.Content {
			return "unexpected extra row " + location + ": " + actual, nil
		}
		return "unexpected row " + location + ": " + actual, nil
	case conformance.WrongOrder:
		return fmt.Sprintf("wrong order %s: expected %s first, got %s first", location, expected, actual), nil
	case conformance.WrongTime:
		return fmt.Sprintf("right row at the wrong time on %s: %s is expected at %s, but emitted at %s",
			m.Stream.Name, expected, at, emittedAt), nil
	}
	if m.At != m.EmittedAt {
		location = "at " + emittedAt + " on " + m.Stream.Name
	}
	return "wrong field " + location + ": " + formatFieldDifferences(m), append([]string{"expected " + expected, "got      " + actual}, listRoundingHints(m)...)
}

// formatExpectedRow formats the expected row as a list, or by attribute name if it omits attributes.
func formatExpectedRow(m *conformance.Mismatch) string {
	if !m.Want.IsPartial() {
		return m.Want.Values.String()
	}
	var fields []string
	for i, v := range m.Want.Values {
		if !m.Want.OmitsAttribute(i) {
			fields = append(fields, m.Stream.Attributes[i].Name+" = "+v.String())
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func formatFieldDifferences(m *conformance.Mismatch) string {
	parts := make([]string, len(m.Fields))
	for i, field := range m.Fields {
		actual, expected := m.Got[field.Index].String(), m.Want.Values[field.Index].String()
		if len(actual) > maxDisplayBytes || len(expected) > maxDisplayBytes {
			actual, expected = excerptAtDifference(actual, expected), excerptAtDifference(expected, actual)
		}
		parts[i] = fmt.Sprintf("%s: expected %s, got %s", m.Stream.Attributes[field.Index].Name, expected, actual)
	}
	return strings.Join(parts, "; ")
}

// maxDisplayBytes is the displayed length of a row in a failure, or in the table of a checked scenario.
const maxDisplayBytes = 2000

func truncateForDisplay(text string) string { return source.TruncateText(text, maxDisplayBytes) }

// excerptAtDifference returns the part of a long string where it first differs from other.
func excerptAtDifference(text, other string) string {
	const context = 40
	prefixLength := 0
	for prefixLength < min(len(text), len(other)) && text[prefixLength] == other[prefixLength] {
		prefixLength++
	}
	if prefixLength <= context {
		return truncateForDisplay(text)
	}
	return truncateForDisplay("…" + strings.ToValidUTF8(text[prefixLength-context:], ""))
}

func listRoundingHints(m *conformance.Mismatch) []string {
	var hints []string
	for _, field := range m.Fields {
		if field.Tolerance == 0 {
			continue
		}
		fix := "tolerance = " + strings.Replace(strconv.FormatFloat(field.Tolerance, 'e', -1, 64), "e-0", "e-", 1) + " would accept it"
		if m.Want.GetModifier(field.Index).RoundingMargin > 0 {
			fix = "write fewer decimals to accept it"
		}
		hints = append(hints, m.Stream.Attributes[field.Index].Name+" differs only by 32-bit float rounding; "+fix)
	}
	return hints
}

// formatOmittedMismatches returns a line with the number of mismatches that the verdict omits, and whether there are any.
func formatOmittedMismatches(v *conformance.Verdict) (string, bool) {
	return "… and " + source.FormatCount(v.MoreMismatches, "more mismatch"), v.MoreMismatches > 0
}
