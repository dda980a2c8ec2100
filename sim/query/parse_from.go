package query

func (p *parser) parseFrom(q *Query) {
	p.expectTokens("FROM")
	if p.matchesAnyAt(0, "(", "EVERY", "NOT") || p.isAtAlias() {
		q.Pattern = p.parsePattern(p.parsePatternTerm())
		return
	}
	first := p.parseFilteredStream()
	if p.isAtLink() || p.isAtCount() {
		q.Pattern = p.parsePattern(&PatternTerm{Pos: first.Stream.Pos, Input: first, Count: p.parsePatternCount()})
		return
	}
	q.From = p.parseWindowAndAlias(first)
	q.Join = p.parseJoin(q.From)
}

func (p *parser) parseFilteredStream() *Input {
	return &Input{Stream: p.parseStreamName(expectedStream), Before: p.parseStages()}
}

// parseWindowAndAlias parses the part of an input that follows its first stages.
func (p *parser) parseWindowAndAlias(in *Input) *Input {
	if p.isAtClassicWindow() {
		p.expectTokens("#", "WINDOW", ".")
		in.Window, in.After = p.parseWindowCall(), p.parseStages()
	} else if p.acceptToken("WINDOW") {
		in.Window, in.After = p.parseWindowCall(), p.parseStages()
	}
	in.Alias = p.parseAlias()
	return in
}

func (p *parser) isAtClassicWindow() bool {
	return p.isAt("#") && p.matchesAt(1, "WINDOW") && p.matchesAt(2, ".")
}

func (p *parser) parseWindowCall() *Call {
	p.operatorCount = 0
	return p.parseCall("a window type")
}

func (p *parser) parseStages() []Stage {
	var stages []Stage
	for p.isAt("[") || p.isAt("#") && !p.isAtClassicWindow() {
		stage := Stage{Pos: p.getPosition()}
		if p.skipToken("#"); p.acceptToken("[") {
			stage.Filter = p.parseExpr()
			p.expectTokens("]")
		} else {
			stage.Function = p.parseCall("window.name(…)")
		}
		stages = append(stages, stage)
	}
	p.recordExpected("a [filter]")
	return stages
}

// parseJoin parses the join that follows left, or returns nil if there is none.
func (p *parser) parseJoin(left *Input) *Join {
	left.Unidirectional = p.skipToken("UNIDIRECTIONAL")
	if !left.Unidirectional && !p.matchesAnyAt(0, "JOIN", "INNER", "LEFT", "RIGHT", "FULL") {
		p.recordExpected("JOIN")
		return nil
	}
	j := &Join{Pos: p.getPosition(), LeftOuter: p.matchesAnyAt(0, "LEFT", "FULL"), RightOuter: p.matchesAnyAt(0, "RIGHT", "FULL")}
	if j.LeftOuter || j.RightOuter {
		p.consumeToken()
		p.expectTokens("OUTER")
	} else {
		p.skipToken("INNER")
	}
	p.expectTokens("JOIN")
	j.Right = p.parseWindowAndAlias(p.parseFilteredStream())
	j.Right.Unidirectional = p.skipToken("UNIDIRECTIONAL")
	if p.acceptToken("ON") {
		j.On = p.parseExpr()
	}
	j.Buckets = p.parseBucketSelection()
	return j
}
