package query

import (
	"slices"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// Descriptions of the expected constructs that are not a single keyword or symbol.
const (
	expectedAttribute  = "an attribute name"
	expectedClause     = "a clause such as GROUP BY"
	expectedExpression = "an expression"
	expectedOperator   = "an operator"
	expectedStatement  = "a new statement"
	expectedStream     = "a stream name"
	expectedTable      = "a table name"
	expectedType       = "a type (string, int, long, float, double, bool or object)"
	expectedUnit       = "a time unit"
)

// listCandidateKeywords returns the keywords that can start expectation, as candidates for a spelling suggestion.
func listCandidateKeywords(expectation string) []string {
	switch expectation {
	case expectedClause:
		return []string{"GROUP", "HAVING", "WHERE", "ORDER", "LIMIT", "OFFSET", "OUTPUT"}
	case expectedStatement:
		return append([]string{"CREATE", "DEFINE", "PARTITION"}, queryKeywords...)
	}
	if isPlainName(expectation) {
		return []string{expectation}
	}
	return nil
}

// raiseSyntaxError panics with an error at the current token that lists expectations and the entries of p.expected.
func (p *parser) raiseSyntaxError(expectations ...string) {
	p.recordExpected(expectations...)
	var alternatives, keywords []string
	for _, expected := range p.expected {
		keywords = append(keywords, listCandidateKeywords(expected)...)
		if !isIdentifierByte(expected[0]) {
			expected = strconv.Quote(expected)
		}
		if !slices.Contains(alternatives, expected) {
			alternatives = append(alternatives, expected)
		}
	}
	err := source.Errorf(p.getPosition(), "expected %s, got %s", joinAlternatives(alternatives), p.describeToken(p.peekToken(0)))
	if err.Fix = p.findSyntaxHint(); err.Fix == "" && p.peekToken(0).kind == identifierToken {
		err = err.WithSuggestion(p.getLexeme(p.peekToken(0)), keywords).WithFix("%s", p.findMissingKeywordHint())
	}
	panic(err)
}

func (p *parser) describeToken(t token) string {
	switch lexeme := truncateLexeme(p.getLexeme(t)); t.kind {
	case endToken:
		return "the end of the input"
	case identifierToken, symbolToken:
		return strconv.Quote(lexeme)
	default:
		return lexeme
	}
}

func joinAlternatives(alternatives []string) string {
	last := len(alternatives) - 1
	if last == 0 {
		return alternatives[0]
	}
	return strings.Join(alternatives[:last], ", ") + " or " + alternatives[last]
}

// truncateLexeme limits the length of a lexeme in a message.
func truncateLexeme(text string) string { return source.TruncateText(text, 60) }
