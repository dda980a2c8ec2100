package query

import (
	"iter"

	"github.com/windowsim/windowsim/sim/source"
)

// Pattern is a pattern or a sequence, or a part of one in parentheses. It is a flat list, as in the source:
// package plan applies the precedence of the links and rejects the invalid combinations.
type Pattern struct {
	Pos    source.Pos
	Terms  []*PatternTerm
	Within *Literal // nil if omitted
}

// Link is the operator between two terms of a pattern, in its classic Siddhi spelling.
type Link string

// The links.
const (
	FollowedBy   Link = "->"
	SequenceLink Link = ","
	AndLink      Link = "and"
	OrLink       Link = "or"
)

// IsLogical reports whether the link is AND or OR.
func (l Link) IsLogical() bool { return l == AndLink || l == OrLink }

// PatternTerm is an operand, or a pattern or a query in parentheses. Exactly one of Input, Group and Query is set.
type PatternTerm struct {
	// Link joins the term to the previous one. It is empty in the first term.
	Link    Link
	LinkPos source.Pos
	Pos     source.Pos // of the first token after the link
	Every   bool

	// Input contains the operand's stream, stages and alias. It has no window.
	Input     *Input
	IsAbsence bool     // NOT
	For       *Literal // nil if omitted
	Group     *Pattern
	Query     *Query

	Count *Count // nil if omitted
}

// OmittedBound is the Min or Max of a Count that does not specify it.
const OmittedBound int64 = -1

// Count is <n>, <min:max>, <min:> or <:max>, or a symbol that abbreviates one of them.
type Count struct {
	Pos      source.Pos
	Min, Max int64
	Symbol   string // "*", "+", "?", or "" for the forms in angle brackets
}

// EventIndex is the [Offset] or [last - Offset] that selects one event of a pattern's operand.
type EventIndex struct {
	FromEnd bool
	Offset  int64
}

// IterateTerms yields the terms at every depth, in source order. It yields nothing for a nil pattern.
func (p *Pattern) IterateTerms() iter.Seq[*PatternTerm] {
	return func(yield func(*PatternTerm) bool) { p.yieldTerms(yield) }
}

func (p *Pattern) yieldTerms(yield func(*PatternTerm) bool) bool {
	if p == nil {
		return true
	}
	for _, term := range p.Terms {
		if !yield(term) || !term.Group.yieldTerms(yield) {
			return false
		}
	}
	return true
}

// FindNestedQuery returns the first term that is a query in parentheses, or nil.
func (p *Pattern) FindNestedQuery() *PatternTerm {
	for term := range p.IterateTerms() {
		if term.Query != nil {
			return term
		}
	}
	return nil
}
