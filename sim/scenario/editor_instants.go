package scenario

import (
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
)

// preserveInstant rewrites n if it is a relative instant that no longer evaluates to at.
func (e *editor) preserveInstant(at int64, n tomltree.Node) {
	if isRelativeInstant(n) {
		if actual, _ := instant.ParseAt(n.GetText(), e.previousInstant); actual != at {
			e.ReplaceValue(n, e.formatRelativeInstant(n, at))
		}
	}
	e.previousInstant, e.hasPreviousInstant = at, true
}

// formatStepInstant formats a new step's instant in the notation of the adjacent existing steps.
func (e *editor) formatStepInstant(at int64) string {
	var samples []tomltree.Node
	for _, step := range e.stepNodes[max(e.nextIndex-1, 0):min(e.nextIndex+1, len(e.stepNodes))] {
		sample := step.FindChild("at")
		if !isRelativeInstant(sample) {
			samples = append(samples, sample)
		} else if e.hasPreviousInstant {
			return e.formatRelativeInstant(sample, at)
		}
	}
	for _, sample := range append(samples, e.root.FindChild("start"), e.root.FindChild("until")) {
		if sample.IsPresent() {
			return copyQuotes(sample, formatAbsoluteInstant(sample, at))
		}
	}
	return e.scenario.Notation.FormatTOML(at)
}

// formatRelativeInstant formats at relative to previousInstant, with the quotes of sample.
func (e *editor) formatRelativeInstant(sample tomltree.Node, at int64) string {
	return copyQuotes(sample, "+"+instant.FormatDuration(at-e.previousInstant))
}

// formatAbsoluteInstant formats at in the notation of sample, without quotes.
func formatAbsoluteInstant(sample tomltree.Node, at int64) string {
	literal := strings.TrimSpace(sample.GetText())
	notation := instant.DetectNotation(literal)
	switch {
	case notation == instant.DateTime:
		return instant.DetectDateStyle(literal).FormatInstant(at)
	case sample.GetKind() == tomltree.String && strings.Index(literal, ":") == len("9"):
		return notation.FormatInstant(at)
	default:
		return notation.FormatTOML(at)
	}
}

// copyQuotes encloses text in the quote character of sample, if sample is a string.
func copyQuotes(sample tomltree.Node, text string) string {
	if sample.GetKind() != tomltree.String {
		return text
	}
	quote := sample.GetRawText()[:1]
	return quote + text + quote
}
