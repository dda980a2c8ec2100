package query

import (
	"strings"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

func (p *parser) parseApp() *App {
	app := &App{}
	hasDefinition := false
	for header := p.parseHeader(); p.peekToken(0).kind != endToken; header = p.parseHeader() {
		var s Statement
		switch {
		case p.skipToken("CREATE") || p.skipToken("DEFINE"):
			s, hasDefinition = p.parseDefinition(header), true
		case p.skipToken("PARTITION"):
			s = p.parsePartition(header)
		case p.isAtQuery():
			s = p.parseQuery(header)
		default:
			p.raiseSyntaxError(expectedStatement)
		}
		app.Statements = append(app.Statements, s)
	}
	if !hasDefinition {
		panic(source.Errorf(p.Locate(p.tokens[0].start), "the app has no definition").
			WithFix("declare its input, as in CREATE STREAM Sales (till string, amount double);"))
	}
	app.Annotations = p.appAnnotations
	return app
}

// parseHeader parses the semicolons and annotations before a statement.
func (p *parser) parseHeader() StatementHeader {
	var annotations []Annotation
	for p.isAt(";") || p.isAt("@") {
		if p.skipToken(";") {
			continue
		}
		if annotation := p.parseAnnotation(); equalFoldASCII(annotation.Namespace, "App") {
			p.appAnnotations = append(p.appAnnotations, annotation)
		} else {
			annotations = append(annotations, annotation)
		}
	}
	return StatementHeader{Pos: p.getPosition(), Annotations: annotations}
}

func (p *parser) parseAnnotation() Annotation {
	annotation := Annotation{Pos: p.getPosition()}
	p.expectTokens("@")
	annotation.Name = p.parseName("an annotation name").Text
	if p.skipToken(":") {
		annotation.Namespace, annotation.Name = annotation.Name, p.parseName("an annotation name").Text
	}
	if p.isAt("(") {
		p.enterNesting(annotation.Pos)
		defer p.leaveNesting()
		annotation.Settings = p.parseSettings(nil)
	}
	return annotation
}

// parseSettings parses a parenthesized list. A string value may contain undefined variables unless isUsed is true for its key.
func (p *parser) parseSettings(isUsed func(key string) bool) []Setting {
	if p.isAt("(") && p.matchesAt(1, ")") {
		p.expectTokens("(", ")")
		return nil
	}
	return parseParenthesizedList(p, func() Setting { return p.parseSetting(isUsed) })
}

func (p *parser) parseSetting(isUsed func(key string) bool) Setting {
	s := Setting{Pos: p.getPosition()}
	if p.isAt("@") {
		s.Annotation = new(p.parseAnnotation())
		return s
	}
	s.Key = p.parseSettingKey()
	if isUnused := isUsed == nil || !isUsed(s.Key); isUnused && p.peekToken(0).kind == stringToken {
		s.Value = p.parseUnusedString()
	} else if s.Value = p.parseLiteral(); s.Value == nil {
		name := p.parseName("a setting value")
		s.Value = &Literal{Pos: name.Pos, Value: value.OfString(name.Text)}
	}
	return s
}

// parseSettingKey parses a key and its =. It returns "" if the setting has no key.
func (p *parser) parseSettingKey() string {
	var key strings.Builder
	switch {
	case p.peekToken(0).kind == stringToken && p.matchesAt(1, "="):
		key.WriteString(p.parseUnusedString().Value.Str())
	case p.isNameAt(0) && p.matchesAnyAt(1, "=", ".", "-", ":"):
		key.WriteString(p.parseName("a key").Text)
		for p.matchesAnyAt(0, ".", "-", ":") {
			key.WriteString(p.getLexeme(p.consumeToken()))
			key.WriteString(p.parseName("the rest of the key").Text)
		}
	default:
		return ""
	}
	p.expectTokens("=")
	return key.String()
}

// skipWithClause discards a WITH (…) list, whose settings only apply in production.
func (p *parser) skipWithClause() {
	if p.acceptToken("WITH") {
		p.parseSettings(nil)
	}
}

func (p *parser) parseDefinition(header StatementHeader) Statement {
	switch {
	case p.acceptToken("STREAM"):
		return p.parseRelation(header, Stream)
	case p.acceptToken("SOURCE"):
		p.skipStreamKeyword()
		return p.parseRelation(header, Source)
	case p.acceptToken("SINK"):
		p.skipStreamKeyword()
		return p.parseRelation(header, Sink)
	case p.skipToken("QUERY"):
		p.expectTokens("-", "WORKER")
		return p.parseRelation(header, Sink)
	case p.acceptToken("TABLE") || p.acceptToken("STORE"):
		return p.parseRelation(header, Table)
	case p.acceptToken("WINDOW"):
		return p.parseNamedWindow(header)
	case p.acceptToken("TRIGGER"):
		return p.parseTrigger(header)
	case p.acceptToken("FUNCTION"):
		return p.parseFunction(header)
	case p.acceptToken("AGGREGATION"):
		return p.parseAggregation(header)
	}
	return p.parseIndex(header)
}

// skipStreamKeyword consumes STREAM unless it is the relation's name, as in CREATE SINK Stream (a int).
func (p *parser) skipStreamKeyword() {
	if p.isNameAt(1) {
		p.skipToken("STREAM")
	}
}

func (p *parser) parseRelation(header StatementHeader, kind RelationKind) *Relation {
	hasScope := p.isNameAt(1) && p.skipScope()
	r := &Relation{StatementHeader: header, Kind: kind, Name: p.parseName("a name")}
	if !hasScope {
		p.skipScope()
	}
	p.skipWithClause()
	r.Columns = parseParenthesizedList(p, p.parseColumn)
	p.skipWithClause()
	if pos := p.getPosition(); p.acceptToken("AS") {
		r.Query = &Query{StatementHeader: header, Action: Action{Pos: pos, Target: StreamName{Name: r.Name}, EventKinds: window.Current}}
		p.parseQueryBody(r.Query)
	}
	return r
}

func (p *parser) skipScope() bool { return p.skipToken("GLOBAL") || p.skipToken("LOCAL") }

func (p *parser) parseColumn() Column {
	return Column{Name: p.parseName(expectedAttribute), Type: p.parseType()}
}

func (p *parser) parseType() value.Type {
	t, ok := value.ParseType(p.getLexeme(p.peekToken(0)))
	if !ok {
		p.raiseSyntaxError(expectedType)
	}
	p.consumeToken()
	return t
}

func (p *parser) parseNamedWindow(header StatementHeader) *NamedWindow {
	w := &NamedWindow{StatementHeader: header, Name: p.parseName("a name"), Output: window.All}
	w.Columns = parseParenthesizedList(p, p.parseColumn)
	w.Window = p.parseWindowCall()
	if p.acceptToken("OUTPUT") {
		w.Output = p.parseEventKinds()
	}
	return w
}

func (p *parser) parseIndex(header StatementHeader) *Index {
	index := &Index{StatementHeader: header, Unique: p.skipToken("UNIQUE")}
	if !index.Unique {
		p.skipToken("SECONDARY")
	}
	p.expectTokens("INDEX")
	index.Name = p.parseName("a name")
	p.expectTokens("ON")
	if !p.acceptToken("TABLE") {
		p.expectTokens("STORE")
	}
	index.Table = p.parseName(expectedTable)
	p.skipWithClause()
	index.Columns = parseParenthesizedList(p, func() Name { return p.parseName(expectedAttribute) })
	return index
}

func (p *parser) parseTrigger(header StatementHeader) *Trigger {
	t := &Trigger{StatementHeader: header, Name: p.parseName("a name")}
	if p.acceptToken("WITH") {
		t.Settings = p.parseSettings(isTimingKey)
		return t
	}
	p.expectTokens("AT")
	if pos := p.getPosition(); p.acceptToken("EVERY") {
		t.Settings = []Setting{{Pos: pos, Key: "interval", Value: p.parseDuration()}}
	} else {
		t.Settings = []Setting{{Pos: pos, Key: "expression", Value: p.parseString()}}
	}
	return t
}

func (p *parser) parseFunction(header StatementHeader) *Function {
	f := &Function{StatementHeader: header, Name: p.parseName("a name")}
	p.expectTokens("[")
	p.parseName("a language")
	p.expectTokens("]", "RETURN")
	p.parseType()
	p.expectKind(scriptToken, "a script in { }")
	return f
}

func (p *parser) parsePartition(header StatementHeader) *Partition {
	p.expectTokens("WITH")
	partition := &Partition{StatementHeader: header, Keys: parseParenthesizedList(p, p.parsePartitionKey)}
	p.expectTokens("BEGIN")
	for header := p.parseHeader(); !p.acceptToken("END"); header = p.parseHeader() {
		if !p.isAtQuery() {
			p.raiseSyntaxError("a query")
		}
		partition.Queries = append(partition.Queries, p.parseQuery(header))
	}
	return partition
}

func (p *parser) parsePartitionKey() PartitionKey {
	var key PartitionKey
	if first := p.parseExpr(); p.acceptToken("AS") {
		key.Ranges = []Range{{Condition: first, Label: p.parseString().Value.Str()}}
		for p.acceptToken("OR") {
			condition := p.parseExpr()
			p.expectTokens("AS")
			key.Ranges = append(key.Ranges, Range{Condition: condition, Label: p.parseString().Value.Str()})
		}
	} else {
		key.Value = first
	}
	p.expectTokens("OF")
	key.Stream = p.parseName(expectedStream)
	return key
}
