package plan

import (
	"slices"

	"github.com/windowsim/windowsim/sim/query"
)

// removeParentheses returns a copy of terms that has only the parentheses of an EVERY with several steps.
// Classic Siddhi rejects many of the others in a sequence, and in a pattern with a lone absence.
func removeParentheses(terms []*query.PatternTerm) (result []*query.PatternTerm) {
	for _, original := range terms {
		term := *original
		if term.Group == nil {
			result = append(result, &term)
			continue
		}
		inner := removeParentheses(term.Group.Terms)
		if term.Every && countSteps(inner) > 1 {
			term.Group = &query.Pattern{Terms: inner}
			result = append(result, &term)
			continue
		}
		inner[0].Link, inner[0].Every = term.Link, term.Every || inner[0].Every
		result = append(result, inner...)
	}
	return result
}

// countSteps returns the number of steps in terms, which has no parentheses.
func countSteps(terms []*query.PatternTerm) (stepCount int) {
	for _, term := range terms {
		if !term.Link.IsLogical() {
			stepCount++
		}
	}
	return stepCount
}

// findTrailingGroup returns the term in parentheses that ends a sequence, ignoring parentheses around all of it, or nil.
func findTrailingGroup(sequence *query.Pattern) *query.PatternTerm {
	for len(sequence.Terms) == 1 {
		sequence = sequence.Terms[0].Group
	}
	if last := sequence.Terms[len(sequence.Terms)-1]; last.Group != nil {
		return last
	}
	return nil
}

// removeSequenceParentheses is removeParentheses for a sequence. It keeps the parentheses at the end, which limit how far
// Siddhi extends EVERY, unless there is no EVERY or the last step is a lone absence.
func removeSequenceParentheses(sequence query.Pattern) *query.Pattern {
	terms := removeParentheses(sequence.Terms)
	last := terms[len(terms)-1]
	if trailing := findTrailingGroup(&sequence); trailing != nil && terms[0].Every && (!last.IsAbsence || last.Link.IsLogical()) {
		inner := removeParentheses(trailing.Group.Terms)
		terms = slices.Replace(terms, len(terms)-len(inner), len(terms), &query.PatternTerm{Link: query.SequenceLink, Group: &query.Pattern{Terms: inner}})
	}
	sequence.Terms = terms
	return &sequence
}
