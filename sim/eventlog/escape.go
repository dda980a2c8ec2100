package eventlog

import (
	"bytes"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/value"
)

// nullMarker is null in the text dumps of PostgreSQL, MySQL and Hive.
const nullMarker = `\N`

// mayHaveEscapes reports whether a block's string cells need [decoder.decodeString].
func (d *decoder) mayHaveEscapes(data []byte) bool {
	if d.dialect == nil || d.in.Escape == escapeNone {
		return false
	}
	return bytes.IndexByte(data, '\\') >= 0 || d.areQuotesAmbiguous() && bytes.IndexByte(data, '"') >= 0
}

// areQuotesAmbiguous reports whether the log could be COPY text, in which a quote is an ordinary character.
func (d *decoder) areQuotesAmbiguous() bool {
	return d.in.Escape == "" && d.isSeparatedBy('\t') && !d.dialect.isHeaderQuoted
}

// decodeString converts a CSV or TSV cell that may be a null marker or have backslash escapes.
func (d *decoder) decodeString(text []byte, c cell) (value.Value, error) {
	switch {
	case c.syntax != plainText:
		if d.areQuotesAmbiguous() {
			d.recordUsage(assumedLiteral, cell{from: c.from - 1, to: c.to + 1})
		}
	case d.isNullMarker(text, c):
		return value.Value{}, nil
	case bytes.IndexByte(text, '\\') < 0 || d.in.Escape == escapeQuotes:
	default:
		unescaped, isValid := unescapeBackslashes(text, d.dialect.separator)
		if d.in.Escape == escapeBackslash && !isValid {
			return value.Value{}, source.Errorf(source.Pos{}, "%.60q has an invalid backslash escape", text).WithFix(`write a backslash as \\`)
		}
		if d.in.Escape == escapeBackslash || d.inferEscaped(c, isValid) {
			text = unescaped
		}
	}
	return d.stringCache.internString(text)
}

// isNullMarker reports whether a cell is an unquoted \N, and records that as evidence of backslash escapes.
func (d *decoder) isNullMarker(text []byte, c cell) bool {
	if c.syntax != plainText || string(text) != nullMarker {
		return false
	}
	if d.in.Escape == "" {
		d.recordUsage(escapedText, c)
	}
	return true
}

// inferEscaped reports whether the backslashes of a cell are escapes. isValid is whether they all can be.
func (d *decoder) inferEscaped(c cell, isValid bool) bool {
	switch {
	case !isValid:
		d.recordUsage(literalText, c)
		return false
	case !d.isSeparatedBy('\t'):
		d.recordUsage(assumedLiteral, c)
		return false
	default:
		kind, _ := d.resolveAssumption(assumedEscaped, c)
		return kind == assumedEscaped
	}
}

// unescapeBackslashes decodes the escapes that PostgreSQL's COPY writes. Any other escape is invalid.
func unescapeBackslashes(text []byte, separator byte) (unescaped []byte, isValid bool) {
	const codes, characters = `\bfnrtv`, "\\\b\f\n\r\t\v"
	for {
		before, after, found := bytes.Cut(text, []byte(`\`))
		unescaped = append(unescaped, before...)
		switch index := strings.IndexByte(codes, getByte(after, 0)); {
		case !found:
			return unescaped, true
		case index >= 0:
			unescaped = append(unescaped, characters[index])
		case getByte(after, 0) == separator:
			unescaped = append(unescaped, separator)
		default:
			return nil, false
		}
		text = after[1:]
	}
}

// findEscapedCellEnd is findCellEnd for a cell in which a backslash escapes the separator.
func findEscapedCellEnd(data []byte, pos int, separator byte) int {
	for ; pos < len(data) && data[pos] != separator && !isLineEnd(data[pos]); pos++ {
		if data[pos] == '\\' && !isLineEnd(getByte(data, pos+1)) {
			pos++
		}
	}
	return pos
}
