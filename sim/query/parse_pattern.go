package query

import "strings"

func (p *parser) isAtAlias() bool { return p.isNameAt(0) && p.matchesAt(1, "=") }

func (p *parser) isAtLink() bool { return p.matchesAnyAt(0, "->", ",", "AND", "OR") }

func (p *parser) isAtCount() bool { return p.matchesAnyAt(0, "*", "+", "?", "<") }

// isAtNestedQuery distinguishes (FROM S …) from a pattern whose first stream is named like a keyword.
func (p *parser) isAtNestedQuery() bool {
	return p.isAt("(") && p.matchesAnyAt(1, queryKeywords...) && !p.matchesAnyAt(2, "=", "[", "->", ",", ")")
}

// parsePattern parses the part of a pattern that follows its first term.
func (p *parser) parsePattern(first *PatternTerm) *Pattern {
	pattern := &Pattern{Pos: first.Pos, Terms: []*PatternTerm{first}}
	for p.isAtLink() {
		linkPos := p.getPosition()
		link := Link(strings.ToLower(p.getLexeme(p.consumeToken())))
		term := p.parsePatternTerm()
		term.Link, term.LinkPos = link, linkPos
		pattern.Terms = append(pattern.Terms, term)
	}
	p.recordExpected("->")
	if p.acceptToken("WITHIN") {
		pattern.Within = p.parseDuration()
	}
	return pattern
}

func (p *parser) parsePatternTerm() *PatternTerm {
	term := &PatternTerm{Pos: p.getPosition()}
	if term.Every = p.skipToken("EVERY"); p.isAt("(") {
		p.parsePatternGroup(term)
	} else {
		p.parsePatternOperand(term)
	}
	term.Count = p.parsePatternCount()
	return term
}

func (p *parser) parsePatternOperand(term *PatternTerm) {
	term.IsAbsence = p.skipToken("NOT")
	var alias Name
	if p.isAtAlias() {
		alias = p.parseName("a name")
		p.consumeToken()
		// An alias before NOT is parsed so that package plan can state the rule that it violates.
		term.IsAbsence = term.IsAbsence || p.isNameAt(1) && !p.matchesAnyAt(1, "SELECT", "INSERT") && p.skipToken("NOT")
	}
	term.Input = p.parseFilteredStream()
	term.Input.Alias = alias
	if p.skipToken("FOR") {
		term.For = p.parseDuration()
	}
}

// parsePatternGroup parses a query or a pattern in parentheses.
func (p *parser) parsePatternGroup(term *PatternTerm) {
	p.enterNesting(p.getPosition())
	defer p.leaveNesting()
	isQuery := p.isAtNestedQuery()
	p.expectTokens("(")
	if isQuery {
		term.Query = p.parseQuery(StatementHeader{Pos: p.getPosition()})
	} else {
		term.Group = p.parsePattern(p.parsePatternTerm())
	}
	p.expectTokens(")")
}

// parsePatternCount returns nil if the current token starts no count.
func (p *parser) parsePatternCount() *Count {
	if !p.isAtCount() {
		return nil
	}
	count := &Count{Pos: p.getPosition(), Max: OmittedBound}
	switch count.Symbol = p.getLexeme(p.consumeToken()); count.Symbol {
	case "+":
		count.Min = 1
	case "?":
		count.Max = 1
	case "<":
		count.Symbol, count.Min = "", p.parseOptionalBound()
		if count.Max = count.Min; p.acceptToken(":") {
			count.Max = p.parseOptionalBound()
		}
		p.expectTokens(">")
	}
	return count
}

func (p *parser) parseOptionalBound() int64 {
	if p.peekToken(0).kind != integerToken {
		p.recordExpected("an integer")
		return OmittedBound
	}
	return p.parseCount()
}

// parseEventIndex parses the part of an index that follows its opening bracket.
func (p *parser) parseEventIndex() (index EventIndex) {
	if index.FromEnd = p.acceptToken("LAST"); !index.FromEnd || p.acceptToken("-") {
		index.Offset = p.parseCount()
	}
	p.expectTokens("]")
	return index
}
