package javaregex

// parseClass parses the rest of a character class after its [. A class is an intersection of unions.
func (p *parser) parseClass() runeSet {
	p.enterNesting()
	defer func() { p.depth-- }()
	isNegated := p.peekRaw(0) == '^' && p.consumeRune('^')
	set, hasOperand := p.parseUnion(true)
	for p.isAtIntersection() {
		p.rest = p.rest[len("&&"):]
		if r := p.peekRune(); r == '&' || r == ']' { // Java's result depends on the order of the preceding items
			p.setError(UnsupportedError("&& before & or ]"))
		}
		operand, _ := p.parseUnion(false)
		if hasOperand {
			operand = intersectSets(set, operand)
		}
		set, hasOperand = operand, true
	}
	if !p.consumeRune(']') {
		p.setSyntaxError(`unclosed [; for the character, write \[, also inside a class`)
	}
	if isNegated {
		return negateSet(set)
	}
	return set
}

func (p *parser) isAtIntersection() bool { return p.peekRune() == '&' && p.peekRaw(1) == '&' }

// parseUnion parses items up to && or ]. In the first union of a class, a leading ] is a literal.
func (p *parser) parseUnion(isFirst bool) (set runeSet, hasItem bool) {
	var items []runeSet
	for p.peekRune() != endOfPattern && !p.isAtIntersection() && (p.peekRune() != ']' || isFirst && items == nil) {
		items = append(items, p.parseClassItem())
	}
	return uniteSets(items...), items != nil
}

func (p *parser) parseClassItem() runeSet {
	low := p.readRune()
	switch low {
	case '[':
		return p.parseClass()
	case '\\':
		letter := p.readRaw()
		if letter != 'v' || p.peekRaw(0) != '-' {
			if set, ok := p.parseSetEscape(letter); ok {
				return set
			}
		}
		low = p.parseRangeBound(letter)
	}
	high := low
	if p.peekRune() == '-' && p.peekRaw(1) != '[' && p.peekRaw(1) != ']' {
		p.readRune()
		if high = p.readRune(); high == '\\' {
			high = p.parseRangeBound(p.readRaw())
		}
		if high < low {
			p.setSyntaxError("a range in a class ends before its start %q", low)
		}
	}
	return p.flags.newFoldedSet(low, high)
}

// parseRangeBound is parseRuneEscape in a class, where \v can be the vertical tab.
func (p *parser) parseRangeBound(letter rune) rune {
	if letter == 'v' {
		return '\v'
	}
	return p.parseRuneEscape(letter)
}
