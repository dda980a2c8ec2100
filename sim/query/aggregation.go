package query

import "github.com/windowsim/windowsim/sim/source"

// Aggregation defines an incremental aggregation.
type Aggregation struct {
	StatementHeader
	Name Name
	// Body contains the FROM, SELECT and GROUP BY clauses. It has no action.
	Body *Query
	// By is the time attribute, or nil.
	By *AttributeRef
	// Granularities lists the units after EVERY. If IsRange is true, they are the first and the last of a range.
	Granularities []Name
	IsRange       bool
}

// BucketSelection is the WITHIN and PER clauses of a join. Either can be missing.
type BucketSelection struct {
	Pos source.Pos
	// Within has no, one or two bounds.
	Within []Expr
	Per    Expr
}

func (p *parser) parseAggregation(header StatementHeader) *Aggregation {
	aggregation := &Aggregation{StatementHeader: header, Name: p.parseName("a name"), Body: &Query{Pos: header.Pos}}
	p.skipWithClause()
	if !p.parseSelectAndFrom(aggregation.Body) {
		p.raiseSyntaxError()
	}
	if p.acceptToken("GROUP") {
		aggregation.Body.GroupBy = p.parseGroupBy()
	}
	p.expectTokens("AGGREGATE")
	if p.acceptToken("BY") {
		aggregation.By = p.parseAttribute()
	}
	p.expectTokens("EVERY")
	aggregation.Granularities = parseCommaList(p, p.parseUnitName)
	if aggregation.IsRange = len(aggregation.Granularities) == 1 && p.acceptToken("..."); aggregation.IsRange {
		aggregation.Granularities = append(aggregation.Granularities, p.parseUnitName())
	}
	return aggregation
}

func (p *parser) parseUnitName() Name {
	name := Name{Pos: p.getPosition(), Text: p.getLexeme(p.peekToken(0))}
	p.parseUnit()
	return name
}

// parseBucketSelection returns nil if the current token is neither WITHIN nor PER.
func (p *parser) parseBucketSelection() *BucketSelection {
	if !p.matchesAnyAt(0, "WITHIN", "PER") {
		return nil
	}
	selection := &BucketSelection{Pos: p.getPosition()}
	if p.skipToken("WITHIN") {
		if selection.Within = []Expr{p.parseExpr()}; p.acceptToken(",") {
			selection.Within = append(selection.Within, p.parseExpr())
		}
	}
	if p.acceptToken("PER") {
		selection.Per = p.parseExpr()
	}
	return selection
}

// writeAggregation writes nothing if the input is a pattern, which does not resolve.
func (w *printer) writeAggregation(a *Aggregation) {
	if a.Body.From == nil {
		return
	}
	w.writeDefinitionHeader(a.Annotations, "aggregation", a.Name)
	w.writeStrings(" from ")
	w.writeInput(a.Body.From)
	w.writeSelectList(a.Body.SelectItems)
	w.writeClauses(a.Body)
	w.writeStrings(" aggregate")
	if a.By != nil {
		w.writeClause(" by ", a.By)
	}
	separator := ", "
	if a.IsRange {
		separator = " ... "
	}
	w.writeStrings(" every ")
	writeList(w, a.Granularities, separator, func(unit Name) { w.writeStrings(unit.Text) })
	w.writeStrings(";\n")
}

func (w *printer) writeBucketSelection(selection *BucketSelection) {
	if selection == nil {
		return
	}
	for i, bound := range selection.Within {
		w.writeClause([]string{" within ", ", "}[i], bound)
	}
	w.writeClause(" per ", selection.Per)
}
