package update

import (
	"fmt"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// maxListedChanges is the maximum length of Summary.Changes. The counts include all changes.
const maxListedChanges = 20

// Summary is the result of an update.
type Summary struct {
	// Verdict is that of the file after the update. If it failed, a fault, an invariant violation or a difference
	// between the semantics prevented the update, and the verdict has no mismatches.
	Verdict   *conformance.Verdict
	Rewritten bool
	// Added, Changed and Removed count expected rows.
	Added, Changed, Removed int
	Changes                 []Change
}

// Change is one expected row that was added, changed or removed.
type Change struct {
	At     int64
	Stream *plan.Stream
	// Old has no values for an added row, and New has none for a removed row.
	Old, New scenario.Row
}

func (s *Summary) recordChange(c Change) {
	switch {
	case c.Old.Values == nil:
		s.Added++
	case c.New.Values == nil:
		s.Removed++
	default:
		s.Changed++
	}
	if len(s.Changes) < maxListedChanges {
		s.Changes = append(s.Changes, c)
	}
}

// String returns the result for the file, followed by one line per change.
func (s Summary) String() string {
	updated := s.Verdict.Scenario
	path := source.EscapeUnprintable(updated.Pos.File.Name)
	switch {
	case s.Verdict.Outcome != conformance.Passed:
		return "Not updated: " + path + ", since new expectations would not make it pass"
	case !s.Rewritten:
		return "Unchanged: " + path + ", which already passes"
	case len(s.Changes) == 0:
		return "Updated " + path + ": no rows are emitted, and the file now expects none"
	}
	lines := []string{fmt.Sprintf("Updated %s: %d added, %d changed, %d removed", path, s.Added, s.Changed, s.Removed)}
	for _, c := range s.Changes {
		lines = append(lines, fmt.Sprintf("  at %s in %s: %s", updated.FormatInstant(c.At), source.EscapeUnprintable(c.Stream.Name), c))
	}
	if more := s.Added + s.Changed + s.Removed - len(s.Changes); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// String formats the change with its rows in TOML.
func (c Change) String() string {
	attributes := c.Stream.Attributes
	switch {
	case c.Old.Values == nil:
		return "added " + c.New.FormatTOML(attributes)
	case c.New.Values == nil:
		return "removed " + c.Old.FormatTOML(attributes)
	default:
		return "changed " + c.Old.FormatTOML(attributes) + " to " + c.New.FormatTOML(attributes)
	}
}
