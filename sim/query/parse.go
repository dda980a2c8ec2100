package query

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// MaxTextSize is the maximum size of an app's source in bytes, both before and after variable expansion.
const MaxTextSize = 4 << 20

// limits bound the source size and the tree depth, which protects recursive traversals from stack overflow.
type limits struct {
	maxTextSize     int
	maxNestingDepth int
	// maxOperatorCount applies to one expression, because a chain of n binary operators is a tree of depth n.
	maxOperatorCount int
}

var defaultLimits = limits{maxTextSize: MaxTextSize, maxNestingDepth: 256, maxOperatorCount: 250_000}

// Parse expands each ${name} from vars and parses the app. Its error is or wraps a *source.Error.
func Parse(text source.Excerpt, vars map[string]string) (*App, error) {
	return defaultLimits.parseSource(text, vars)
}

func (l limits) parseSource(text source.Excerpt, vars map[string]string) (app *App, err error) {
	defer recoverParseError(&err)
	if len(text.Text) > l.maxTextSize {
		return nil, newSizeError(text.Locate(0), l.maxTextSize)
	}
	return newParser(expandVariables(text, vars, l.maxTextSize), l).parseApp(), nil
}

// ParseExpr parses text as a single expression. Its error is a *source.Error.
func ParseExpr(text source.Excerpt) (e Expr, err error) {
	defer recoverParseError(&err)
	if len(text.Text) > MaxTextSize {
		return nil, source.Errorf(text.Locate(0), "the expression is larger than the limit of %s", source.FormatByteSize(MaxTextSize))
	}
	p := newParser(expansion{Excerpt: text}, defaultLimits)
	parsed := p.parseExpr()
	p.expectKind(endToken, "the end of the expression")
	return parsed, nil
}

// recoverParseError converts a panic of the scanner or the parser to an error.
func recoverParseError(err *error) {
	switch recovered := recover().(type) {
	case nil:
	case *source.Error, *MissingVarError:
		*err = recovered.(error)
	default:
		panic(recovered)
	}
}

// parser is a recursive descent parser with one method per grammar rule. It never backtracks,
// so an error is reported at the furthest token that any rule reached.
type parser struct {
	scanner
	limits    limits
	widenInts bool

	tokens     []token
	tokenIndex int
	// expected lists the alternatives that did not match the current token, for the error message.
	expected []string

	nestingDepth   int
	operatorCount  int
	callCounts     map[string]int
	appAnnotations []Annotation
}

func newParser(text expansion, l limits) *parser {
	p := &parser{scanner: scanner{text}, limits: l, callCounts: map[string]int{}}
	p.tokens = p.scanAll()
	return p
}

// peekToken returns the token at offset from the current one. Out of range, it returns the endToken.
func (p *parser) peekToken(offset int) token {
	if i := p.tokenIndex + offset; 0 <= i && i < len(p.tokens) {
		return p.tokens[i]
	}
	return p.tokens[len(p.tokens)-1]
}

func (p *parser) consumeToken() token {
	t := p.peekToken(0)
	p.tokenIndex++
	p.expected = p.expected[:0]
	return t
}

func (p *parser) getPosition() source.Pos { return p.Locate(p.peekToken(0).start) }

func (p *parser) getLexeme(t token) string { return p.Text[t.start:t.end] }

// matchesAt reports whether the token at offset from the current one is the keyword or symbol word.
func (p *parser) matchesAt(offset int, word string) bool {
	return equalFoldASCII(p.getLexeme(p.peekToken(offset)), word)
}

func (p *parser) matchesAnyAt(offset int, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return p.matchesAt(offset, word) })
}

func (p *parser) isNameAt(offset int) bool {
	kind := p.peekToken(offset).kind
	return kind == identifierToken || kind == backtickToken
}

func (p *parser) isAt(word string) bool { return p.matchesAt(0, word) }

// skipToken consumes the current token if it is word. It does not record word as expected, so errors omit rare alternatives.
func (p *parser) skipToken(word string) bool {
	found := p.isAt(word)
	if found {
		p.consumeToken()
	}
	return found
}

// acceptToken consumes the current token if it is word, and otherwise records word as expected.
func (p *parser) acceptToken(word string) bool {
	if p.skipToken(word) {
		return true
	}
	p.recordExpected(word)
	return false
}

func (p *parser) recordExpected(expectations ...string) {
	p.expected = append(p.expected, expectations...)
}

func (p *parser) expectTokens(words ...string) {
	for _, word := range words {
		if !p.acceptToken(word) {
			p.raiseSyntaxError()
		}
	}
}

func (p *parser) expectKind(kind tokenKind, description string) token {
	if p.peekToken(0).kind != kind {
		p.raiseSyntaxError(description)
	}
	return p.consumeToken()
}

// parseName parses an identifier. An error message uses description as the expected value.
func (p *parser) parseName(description string) Name {
	if !p.isNameAt(0) {
		p.raiseSyntaxError(description)
	}
	pos := p.getPosition()
	return Name{Pos: pos, Text: strings.Trim(p.getLexeme(p.consumeToken()), "`")}
}

// parseCommaList parses one or more comma-separated items.
func parseCommaList[T any](p *parser, parseItem func() T) []T {
	items := []T{parseItem()}
	for p.acceptToken(",") {
		items = append(items, parseItem())
	}
	return items
}

// parseParenthesizedList parses one or more comma-separated items in parentheses.
func parseParenthesizedList[T any](p *parser, parseItem func() T) []T {
	p.expectTokens("(")
	items := parseCommaList(p, parseItem)
	p.expectTokens(")")
	return items
}

// enterNesting increments the nesting depth for a construct at pos. The caller must call leaveNesting.
func (p *parser) enterNesting(pos source.Pos) {
	if p.nestingDepth++; p.nestingDepth > p.limits.maxNestingDepth {
		panic(source.Errorf(pos, "the nesting depth exceeds the limit of %d levels", p.limits.maxNestingDepth))
	}
}

func (p *parser) leaveNesting() { p.nestingDepth-- }
