package query

import (
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/window/value"
)

// FormatExpr formats e in source syntax, with minimal parentheses.
func FormatExpr(e Expr) string {
	w := printer{reservedWords: operandKeywords}
	w.writeExpr(e, orPrecedence)
	return w.String()
}

// operandKeywords are the words that are parsed as keywords in operand position.
const operandKeywords = " not true false "

// printer formats syntax trees.
type printer struct {
	strings.Builder
	// reservedWords lists the words that need backticks as names, in lower case and delimited by spaces.
	reservedWords string
	// functionNames maps lower-case function names to their canonical spelling.
	functionNames map[string]string
	// uniqueIndexes maps a table name to its first unique index.
	uniqueIndexes map[string]*Index
}

func (w *printer) writeStrings(parts ...string) {
	for _, part := range parts {
		w.WriteString(part)
	}
}

// writeList calls writeItem for each of items, with separator between them.
func writeList[T any](w *printer, items []T, separator string, writeItem func(T)) {
	for i, item := range items {
		if i > 0 {
			w.writeStrings(separator)
		}
		writeItem(item)
	}
}

func isPlainName(name string) bool {
	for i := range len(name) {
		if !isIdentifierByte(name[i]) {
			return false
		}
	}
	return name != "" && !isDigit(name[0])
}

func (w *printer) writeName(name string) { w.writeQuotedIfReserved(name, w.reservedWords) }

// writeQuotedIfReserved writes name, in backticks if it is not a plain name or is one of reservedWords.
func (w *printer) writeQuotedIfReserved(name, reservedWords string) {
	if isPlainName(name) && !strings.Contains(reservedWords, " "+strings.ToLower(name)+" ") {
		w.writeStrings(name)
	} else {
		w.writeStrings("`", name, "`")
	}
}

func getExprPrecedence(e Expr) precedence {
	switch e := e.(type) {
	case *Binary:
		return e.Op.getPrecedence()
	case *In:
		return inPrecedence
	case *Not, *IsNull:
		return unaryPrecedence
	}
	return operandPrecedence
}

// writeExpr writes e, in parentheses if its precedence is below minPrecedence.
func (w *printer) writeExpr(e Expr, minPrecedence precedence) {
	level := getExprPrecedence(e)
	if level < minPrecedence {
		w.writeStrings("(")
		defer w.writeStrings(")")
	}
	switch e := e.(type) {
	case *Literal:
		w.writeLiteral(e)
	case *AttributeRef:
		w.writeAttributeRef(e)
	case *Call:
		w.writeCall(e)
	case *Binary:
		w.writeExpr(e.Left, level)
		w.writeStrings(" ", string(e.Op), " ")
		w.writeExpr(e.Right, level+1)
	case *Not:
		w.writeStrings("not ")
		w.writeExpr(e.Operand, unaryPrecedence)
	case *IsNull:
		w.writeExpr(e.Operand, operandPrecedence)
		w.writeStrings(" is null")
	case *In:
		w.writeExpr(e.Condition, inPrecedence)
		w.writeStrings(" in ")
		w.writeName(e.Table.Text)
	}
}

func (w *printer) writeAttributeRef(r *AttributeRef) {
	switch {
	case r.Qualifier.Text != "":
		w.writeQualifier(r.Qualifier.Text, r)
		w.writeStrings(".")
		w.writeName(r.Name.Text)
	case r.Indexed:
		w.writeQualifier(r.Name.Text, r)
	default:
		w.writeName(r.Name.Text)
	}
}

// writeQualifier writes a stream name or an alias, followed by the index of r if it has one.
func (w *printer) writeQualifier(qualifier string, r *AttributeRef) {
	if len(qualifier) > 1 && (qualifier[0] == '#' || qualifier[0] == '!') {
		w.writeStrings(qualifier[:1])
		qualifier = qualifier[1:]
	}
	if w.writeName(qualifier); r.Indexed {
		w.writeStrings(r.Index.String())
	}
}

func (w *printer) writeCall(c *Call) {
	if canonicalName, ok := w.functionNames[strings.ToLower(c.GetQualifiedName())]; ok {
		w.writeStrings(canonicalName)
	} else {
		w.writeQualifiedName(c.Namespace, c.Name)
	}
	if c.Star && w.functionNames != nil && equalFoldASCII(c.GetQualifiedName(), "count") {
		w.writeStrings("()") // classic Siddhi expands * to all attributes, even in count(*)
	} else {
		w.writeArguments(c)
	}
}

// writeQualifiedName writes the name of a function, a window or an annotation.
func (w *printer) writeQualifiedName(namespace, name string) {
	if namespace != "" {
		w.writeQuotedIfReserved(namespace, operandKeywords)
		w.writeStrings(":")
	}
	w.writeQuotedIfReserved(name, operandKeywords)
}

func (w *printer) writeArguments(c *Call) {
	w.writeStrings("(")
	if c.Star {
		w.writeStrings("*")
	}
	writeList(w, c.Args, ", ", func(arg Expr) { w.writeExpr(arg, orPrecedence) })
	w.writeStrings(")")
}

func (w *printer) writeLiteral(literal *Literal) {
	switch v := literal.Value; {
	case literal.Duration:
		w.writeStrings(formatDuration(v.Int()))
	case v.Type() == value.String:
		w.writeStringLiteral(v.Str())
	case v.Type() == value.Long:
		w.writeStrings(v.Text(), "L")
	case v.Type() == value.Float:
		w.writeStrings(v.Text(), "f")
	default:
		w.writeStrings(v.Text())
	}
}

// writeStringLiteral selects a delimiter that can enclose s. The language has no escapes, but s was parsed
// from a literal, so one of the three delimiters is valid.
func (w *printer) writeStringLiteral(s string) {
	delimiter := tripleQuote
	if !strings.ContainsAny(s, "'\r\n") {
		delimiter = "'"
	} else if !strings.ContainsAny(s, "\"\r\n") {
		delimiter = `"`
	}
	w.writeStrings(delimiter, s, delimiter)
}

// formatDuration formats millis with units no larger than a day.
func formatDuration(millis int64) string {
	var parts []string
	for _, unit := range &instant.Units {
		if unit.Millis <= min(millis, instant.MillisPerDay) {
			parts = append(parts, strconv.FormatInt(millis/unit.Millis, 10), unit.Names[0])
			millis %= unit.Millis
		}
	}
	if parts == nil {
		return "0 sec"
	}
	return strings.Join(parts, " ")
}
