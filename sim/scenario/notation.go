package scenario

import (
	"strconv"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/source"
)

// FormatInstant formats an instant for a report on this scenario.
func (s *Scenario) FormatInstant(at int64) string {
	if s.Untimed && at >= 0 && at < int64(len(s.Steps)) {
		return "line " + strconv.Itoa(s.Steps[at].Pos.Line())
	}
	if s.Notation == instant.DateTime {
		return s.Dates.FormatInstant(at)
	}
	return s.Notation.FormatInstant(at)
}

// AdoptInstantNotation sets Notation and Dates from an instant literal. A relative instant selects the time of day notation.
func (s *Scenario) AdoptInstantNotation(literal string) {
	s.Notation, s.Dates = instant.DetectNotation(literal), instant.DetectDateStyle(literal)
}

// isRelativeInstant reports whether n is a relative instant, such as "+5s".
func isRelativeInstant(n tomltree.Node) bool {
	_, isRelative := instant.CutRelativePrefix(n.GetText())
	return isRelative && n.GetKind() == tomltree.String
}

func readInstant(n tomltree.Node) (int64, error) {
	switch {
	case isRelativeInstant(n):
		return 0, source.Errorf(n.GetPosition(), "%s cannot be relative; only a step's at and timestamp can", n.GetKey())
	case n.GetKind() == tomltree.Integer:
		at, err := n.ParseInt()
		return at, getFirstError(err, attachPosition(n, instant.CheckRange(at)))
	case n.GetKind() == tomltree.Time || n.GetKind() == tomltree.String:
		at, err := instant.Parse(n.GetText())
		return at, attachPosition(n, err)
	default:
		return 0, newTypeError(n, `an instant, such as 09:00:10, 2026-01-02T09:00:10Z or integer milliseconds`)
	}
}

func readInstantAfter(n tomltree.Node, previous int64) (int64, error) {
	if !isRelativeInstant(n) {
		return readInstant(n)
	}
	at, err := instant.ParseAt(n.GetText(), previous)
	return at, attachPosition(n, err)
}
