package query

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// findSyntaxHint returns a suggested fix if the tokens around a syntax error match a common error, and otherwise "".
func (p *parser) findSyntaxHint() string {
	return cmp.Or(p.findOperatorHint(), p.findOperandHint(), p.findDurationHint(), p.findTypeHint(), p.findClauseHint())
}

func (p *parser) isExpected(description string) bool { return slices.Contains(p.expected, description) }

// formatTokenAt returns the truncated lexeme at offset from the current token, for use in a hint.
func (p *parser) formatTokenAt(offset int) string {
	return truncateLexeme(p.getLexeme(p.peekToken(offset)))
}

func (p *parser) findOperatorHint() string {
	switch {
	case p.matchesAt(-1, "<") && p.isAt(">"):
		return "write != for <>"
	case p.matchesAt(-1, "IS") && p.isAt("NOT"):
		return "for x IS NOT NULL, write NOT (x IS NULL)"
	case p.matchesAt(-1, "IN") && p.isAt("("):
		return "IN requires a table; for a list of values, write x == 1 OR x == 2"
	case p.isAt("/") && p.matchesAt(1, "/") || p.isAt("/") && p.matchesAt(-1, "/"):
		return "a comment starts with --"
	case !p.isExpected(expectedOperator):
		return ""
	case p.isAt("="):
		return "write == to compare"
	case p.isAt("&&"):
		return "write AND for &&"
	case p.isAt("||"):
		return "write OR for ||, or str:concat(a, b) to concatenate strings"
	case p.isAt("BETWEEN"):
		return "for x BETWEEN a AND b, write x >= a AND x <= b"
	case p.isAt("LIKE"):
		return "LIKE is unsupported; use str:contains and regex:matches"
	}
	return ""
}

func (p *parser) findOperandHint() string {
	operand := "(…)"
	switch {
	case p.isAt("!") && p.isExpected(expectedExpression):
		if p.isNameAt(1) && !p.matchesAt(2, "(") {
			operand = p.formatTokenAt(1)
		}
		return fmt.Sprintf("for !%s, write NOT %[1]s", operand)
	case p.matchesAt(-1, "-") && p.isExpected("a number") && (p.isNameAt(0) || p.isAt("(")):
		if p.isNameAt(0) && !p.matchesAnyAt(1, "(", ".", ":") {
			operand = p.formatTokenAt(0)
		}
		return fmt.Sprintf("unary minus applies only to a numeric literal: for -%s, write 0 - %[1]s", operand)
	case p.matchesAt(-1, "DISTINCT") && p.matchesAt(-2, "("):
		return "for count(DISTINCT x), write distinctCount(x)"
	case p.matchesAt(-1, "CASE") && p.isAt("WHEN"):
		return "for CASE, write ifThenElse(condition, a, b)"
	case p.peekToken(-1).kind == stringToken && strings.HasSuffix(p.getLexeme(p.peekToken(-1)), `\'`):
		return `a backslash is not an escape character: enclose a string that contains ' in double quotes`
	case p.peekToken(-1).kind == stringToken && p.peekToken(0).kind == stringToken && p.peekToken(-1).end == p.peekToken(0).start:
		return `a doubled quote is not an escape sequence: enclose a string that contains ' in double quotes`
	case p.matchesAt(-1, ".") && p.isAt("*"):
		return "list the attributes, or write SELECT * for all of them"
	}
	return ""
}

// expandUnitAbbreviation returns the time unit for an abbreviation from another language, or "".
func expandUnitAbbreviation(abbreviation string) string {
	switch strings.ToLower(abbreviation) {
	case "ms", "milli", "millis", "millisecs", "msec":
		return "millisec"
	case "s", "secs":
		return "sec"
	case "m", "mins":
		return "min"
	case "h", "hr", "hrs":
		return "hour"
	case "d":
		return "day"
	case "w":
		return "week"
	case "y":
		return "year"
	}
	return ""
}

func (p *parser) findDurationHint() string {
	amountOffset := -1
	if p.peekToken(0).kind == numberToken {
		amountOffset = 0
	}
	kind, lexeme, word := p.peekToken(amountOffset).kind, p.formatTokenAt(amountOffset), p.formatTokenAt(amountOffset+1)
	unit := cmp.Or(expandUnitAbbreviation(word), word)
	unitMillis, isUnit := instant.LookupUnitMillis(unit)
	switch {
	case !p.peekToken(amountOffset).isNumber():
		return ""
	case !isUnit:
		return findUnitSpellingHint(word)
	case p.matchesAt(amountOffset-1, "-") && kind == integerToken && unit == word:
		return fmt.Sprintf("a duration cannot be signed: write 0 - %s %s, or use negative milliseconds for a window's start", lexeme, unit)
	case kind == integerToken && unit == word:
		return ""
	case kind == integerToken:
		return fmt.Sprintf("write %s %s", lexeme, unit)
	}
	return "a duration requires integer amounts: write " + formatWithIntegerUnits(lexeme, unitMillis)
}

func findUnitSpellingHint(word string) string {
	var unitNames []string
	for _, unit := range &instant.Units {
		unitNames = append(unitNames, unit.Names...)
	}
	if unit, ok := source.FindNearestName(word, unitNames); ok && equalFoldASCII(unit[:2], word[:min(2, len(word))]) {
		return "for a duration, write the unit " + unit
	}
	return ""
}

// formatWithIntegerUnits formats a fractional amount of a unit as a valid duration, or returns an example if there is none.
func formatWithIntegerUnits(amount string, unitMillis int64) string {
	if millis, ok := new(big.Rat).SetString(strings.TrimRight(amount, "lLfFdD")); ok {
		if millis.Mul(millis, big.NewRat(unitMillis, 1)); millis.IsInt() && millis.Num().IsInt64() {
			return formatDuration(millis.Num().Int64())
		}
	}
	return "it like 1 sec 500 millisec"
}

func (p *parser) findTypeHint() string {
	if !p.isExpected(expectedType) || p.peekToken(0).kind != identifierToken {
		return ""
	}
	var suggestedType string
	switch word := strings.ToLower(p.formatTokenAt(0)); word {
	case "varchar", "nvarchar", "char", "text", "str":
		suggestedType = "string"
	case "integer", "smallint", "tinyint", "short":
		suggestedType = "int"
	case "bigint", "timestamp", "datetime", "date", "time":
		suggestedType = "long"
	case "decimal", "numeric", "number", "real":
		suggestedType = "double"
	case "json", "map", "array", "list":
		suggestedType = "object"
	default:
		var isSimilar bool
		if suggestedType, isSimilar = source.FindNearestName(word, []string{"string", "int", "long", "float", "double", "bool", "object"}); !isSimilar {
			return ""
		}
	}
	return fmt.Sprintf("write %s for %s", suggestedType, p.formatTokenAt(0))
}

func (p *parser) findClauseHint() string {
	// Keywords are not reserved, so a keyword after a trailing comma has been parsed as a name.
	consumedKeyword := p.matchesAnyAt(-1, "FROM", "INSERT", "GROUP", "ORDER", "HAVING", "WHERE") && p.isExpected(expectedOperator)
	switch {
	case consumedKeyword && p.matchesAt(-2, ","):
		return "remove the comma before " + p.formatTokenAt(-1)
	case consumedKeyword && p.matchesAt(-2, "SELECT"):
		return "list the expressions to select, or write SELECT *"
	case p.isAt(")") && p.matchesAt(-1, ","):
		return "remove the comma before )"
	case p.isExpected("(") && p.isAfterWindowType():
		return fmt.Sprintf("a window requires parentheses, even without arguments: write %s(…)", p.formatTokenAt(-1))
	case p.isExpected("OUTER") && p.isAt("JOIN"):
		return fmt.Sprintf("write %s OUTER JOIN", p.formatTokenAt(-1))
	case p.isAt("WINDOW") && p.isExpected(expectedClause):
		return "an input has at most one window, directly after its name and filters and before AS"
	}
	return ""
}

// findMissingKeywordHint detects an omitted WINDOW or AS before the current token.
func (p *parser) findMissingKeywordHint() string {
	switch {
	case p.isExpected("WINDOW") && p.matchesAt(1, "(") && window.Lookup(p.formatTokenAt(0)) != nil:
		return fmt.Sprintf("write WINDOW %s(…)", p.formatTokenAt(0))
	case p.isExpected("AS") && p.isNameAt(0) && p.matchesAnyAt(1, ",", "FROM", "JOIN", "ON"):
		return "if this is an alias, write AS " + p.formatTokenAt(0)
	}
	return ""
}

// isAfterWindowType reports whether the previous token is the type in WINDOW type, #window.type or a definition's (…) type.
func (p *parser) isAfterWindowType() bool {
	switch {
	case p.matchesAt(-2, "WINDOW"):
		return !p.matchesAnyAt(-3, "CREATE", "DEFINE")
	case p.matchesAt(-2, "."):
		return p.matchesAt(-3, "WINDOW")
	}
	return p.matchesAt(-2, ")") && p.isNameAt(-1) && !p.matchesAt(-1, "WITH")
}
