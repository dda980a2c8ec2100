package query

import (
	"cmp"
	"strings"

	"github.com/windowsim/windowsim/window"
)

// queryKeywords are the keywords that can start a query.
var queryKeywords = []string{"INSERT", "FROM", "SELECT", "DELETE", "UPDATE", "RETURN"}

func (p *parser) isAtQuery() bool { return p.matchesAnyAt(0, queryKeywords...) }

func (p *parser) parseQuery(header StatementHeader) *Query {
	q := &Query{StatementHeader: header}
	if p.isAt("SELECT") || p.isAt("FROM") {
		p.parseQueryBody(q)
		q.Action = p.parseAction()
	} else {
		q.Action = p.parseAction()
		p.parseQueryBody(q)
	}
	return q
}

// parseQueryBody parses all clauses of a query except its action.
func (p *parser) parseQueryBody(q *Query) {
	q.SelectPos = q.Pos
	p.parseSelectAndFrom(q)
	p.parseClauses(q)
}

// parseSelectAndFrom parses SELECT and FROM in either order, and reports whether SELECT was present.
func (p *parser) parseSelectAndFrom(q *Query) bool {
	hasSelect := p.parseSelectList(q)
	p.parseFrom(q)
	return hasSelect || p.parseSelectList(q)
}

func (p *parser) parseSelectList(q *Query) bool {
	if !p.acceptToken("SELECT") {
		return false
	}
	q.SelectPos = p.getPosition()
	if !p.acceptToken("*") {
		q.SelectItems = parseCommaList(p, func() SelectItem { return SelectItem{Expr: p.parseExpr(), Alias: p.parseAlias()} })
	}
	return true
}

func (p *parser) parseAlias() Name {
	if p.acceptToken("AS") {
		return p.parseName("a name")
	}
	return Name{}
}

func (p *parser) parseClauses(q *Query) {
	seen := map[string]Name{}
	for {
		keyword := Name{Pos: p.getPosition()}
		if keyword.Text = p.parseClause(q); keyword.Text == "" {
			return
		}
		kind := keyword.Text
		if kind == "WHERE" {
			kind = "HAVING"
		}
		if first, repeated := seen[kind]; repeated {
			q.DuplicateClauses = append(q.DuplicateClauses, DuplicateClause{First: first, Second: keyword})
		} else {
			seen[kind] = keyword
		}
	}
}

// parseClause parses one clause into q and returns its keyword, or "" if the current token starts no clause.
func (p *parser) parseClause(q *Query) string {
	switch {
	case p.skipToken("GROUP"):
		q.GroupBy = p.parseGroupBy()
		return "GROUP BY"
	case p.skipToken("HAVING"):
		q.Having = cmp.Or(q.Having, p.parseExpr()) // WHERE has priority, so that the duplicate clause error describes its condition
		return "HAVING"
	case p.skipToken("WHERE"):
		q.Having = p.parseExpr()
		return "WHERE"
	case p.skipToken("ORDER"):
		p.expectTokens("BY")
		q.OrderBy = parseCommaList(p, p.parseSortKey)
		return "ORDER BY"
	case p.skipToken("LIMIT"):
		q.Limit = p.parseRowCount()
		return "LIMIT"
	case p.skipToken("OFFSET"):
		q.Offset = p.parseRowCount()
		return "OFFSET"
	case p.skipToken("OUTPUT"):
		q.Rate = p.parseRate()
		return "OUTPUT"
	}
	p.recordExpected(expectedClause)
	return ""
}

// parseRowCount accepts any number: a non-integer is an error only if the query is resolved.
func (p *parser) parseRowCount() *Literal {
	if !p.peekToken(0).isNumber() {
		p.raiseSyntaxError("a non-negative integer")
	}
	return p.parseNumber(p.getPosition(), "")
}

func (p *parser) parseGroupBy() []*AttributeRef {
	p.expectTokens("BY")
	return parseCommaList(p, p.parseAttribute)
}

func (p *parser) parseSortKey() SortKey {
	return SortKey{Ref: p.parseAttribute(), Descending: !p.acceptToken("ASC") && p.acceptToken("DESC")}
}

func (p *parser) parseRate() *Rate {
	r := &Rate{}
	for mode, word := range rateModeKeywords {
		if p.acceptToken(strings.ToUpper(word)) {
			r.Mode = RateMode(mode)
			break
		}
	}
	p.expectTokens("EVERY")
	r.Pos = p.getPosition()
	if r.Mode == RateSnapshot || p.isAtDuration() {
		r.Every = p.parseDuration().Value.Int()
		return r
	}
	r.Every, r.ByEvents = p.parseCount(), true
	p.recordExpected(expectedUnit)
	p.expectTokens("EVENTS")
	return r
}

func (p *parser) parseAction() Action {
	a := Action{Pos: p.getPosition(), EventKinds: window.Current}
	switch {
	case p.acceptToken("INSERT"):
		p.parseOptionalEventKinds(&a)
		p.expectTokens("INTO")
		a.Target = p.parseStreamName(expectedStream)
	case p.acceptToken("DELETE"):
		a.Kind = Delete
		p.parseTableChange(&a)
	case p.acceptToken("UPDATE"):
		a.Kind = Update
		if p.isAt("OR") && p.matchesAt(1, "INSERT") {
			p.expectTokens("OR", "INSERT", "INTO")
			a.Kind = Upsert
		}
		p.parseTableChange(&a)
	case p.skipToken("RETURN"):
		a.Kind = Return
		p.parseOptionalEventKinds(&a)
	default:
		p.raiseSyntaxError()
	}
	return a
}

// parseTableChange parses the part of a DELETE or UPDATE that follows its keywords.
func (p *parser) parseTableChange(a *Action) {
	a.Target.Name = p.parseName(expectedTable)
	if p.acceptToken("FOR") {
		p.parseActionEventKinds(a)
	}
	if p.acceptToken("SET") {
		a.Set = parseCommaList(p, p.parseAssignment)
	}
	if p.acceptToken("ON") {
		a.On = p.parseExpr()
	}
}

func (p *parser) parseAssignment() Assignment {
	target := p.parseAttribute()
	p.expectTokens("=")
	return Assignment{Target: target, Value: p.parseExpr()}
}

func (p *parser) parseOptionalEventKinds(a *Action) {
	if p.matchesAnyAt(0, "CURRENT", "EXPIRED", "ALL", "EVENTS") {
		p.parseActionEventKinds(a)
	} else {
		p.recordExpected("CURRENT", "EXPIRED", "ALL")
	}
}

func (p *parser) parseActionEventKinds(a *Action) {
	a.HasExplicitEventKinds = p.matchesAnyAt(0, "CURRENT", "EXPIRED")
	a.EventKinds = p.parseEventKinds()
}

func (p *parser) parseEventKinds() window.Kind {
	kind := window.Current
	switch {
	case p.acceptToken("CURRENT"):
	case p.acceptToken("EXPIRED"):
		kind = window.Expired
	case p.acceptToken("ALL"):
		kind = window.All
	}
	p.expectTokens("EVENTS")
	return kind
}
