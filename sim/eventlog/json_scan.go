package eventlog

import (
	"bytes"
	"errors"
	"fmt"
)

// maxNesting is the limit on the depth of arrays and objects, including the record itself.
const maxNesting = 256

// jsonText contains JSON records. Unless isMultiline is true, each occupies one line.
type jsonText struct {
	data        []byte
	isMultiline bool
}

// scanObject visits the members of the record at pos.
// It builds no tree, which makes it faster than a parser, and it reports the offset of each value.
func (t *jsonText) scanObject(pos int, visit func(key, value cell) *parseError) (end int, f *parseError) {
	data := t.data
	if pos = t.skipBlanks(pos); getByte(data, pos) != '{' {
		return pos, newSyntaxError(data, pos, "a JSON object")
	}
	pos = t.skipBlanks(pos + 1)
	for more := getByte(data, pos) != '}'; more; {
		var key, value cell
		if getByte(data, pos) != '"' {
			return pos, newSyntaxError(data, pos, "a key in double quotes")
		}
		if key, pos, f = scanString(data, pos); f != nil {
			return pos, f
		}
		if pos = t.skipBlanks(pos); getByte(data, pos) != ':' {
			return pos, newSyntaxError(data, pos, "a colon")
		}
		if value, pos, f = t.scanValue(t.skipBlanks(pos + 1)); f != nil {
			return pos, f
		}
		if f = visit(key, value); f != nil {
			return pos, f
		}
		pos = t.skipBlanks(pos)
		if more = getByte(data, pos) == ','; more {
			pos = t.skipBlanks(pos + 1)
		} else if getByte(data, pos) != '}' {
			return pos, newSyntaxError(data, pos, "a comma or }")
		}
	}
	if t.isMultiline {
		return pos + 1, nil
	}
	if pos = t.skipBlanks(pos + 1); !isLineEnd(getByte(data, pos)) {
		return pos, newSyntaxError(data, pos, "the end of the line")
	}
	return pos, nil
}

func (t *jsonText) scanValue(pos int) (c cell, end int, f *parseError) {
	data := t.data
	switch getByte(data, pos) {
	case '"':
		return scanString(data, pos)
	case '{', '[':
		return t.scanNested(pos)
	}
	for end = pos; end < len(data) && isNumeric(data[end]); {
		end++
	}
	if end > pos && getByte(data, end) != 'I' {
		return cell{from: int32(pos), to: int32(end), syntax: jsonLiteral}, end, nil
	}
	if bytes.HasPrefix(data[pos:], []byte("null")) {
		return cell{from: int32(pos), to: int32(pos)}, pos + len("null"), nil
	}
	for _, word := range [...]string{"true", "false", "NaN", "Infinity", "-Infinity"} { // the last three as Python writes them
		if end = pos + len(word); end <= len(data) && string(data[pos:end]) == word {
			return cell{from: int32(pos), to: int32(end), syntax: jsonLiteral}, end, nil
		}
	}
	return c, pos, newSyntaxError(data, pos, "a JSON value")
}

func isNumeric(c byte) bool {
	return c-'0' <= 9 || c == '.' || c == '-' || c == '+' || c == 'e' || c == 'E'
}

func scanString(data []byte, open int) (c cell, end int, f *parseError) {
	syntax := jsonString
	for end = open + 1; end < len(data); end++ {
		switch b := data[end]; {
		case b > '"' && b != '\\':
		case b == '"':
			return cell{from: int32(open + 1), to: int32(end), syntax: syntax}, end + 1, nil
		case isLineEnd(b):
			return c, end, newSyntaxError(data, end, "a closing quote")
		case b == '\\' && !isLineEnd(getByte(data, end+1)):
			syntax = jsonEscapes
			end++
		}
	}
	return c, end, newSyntaxError(data, end, "a closing quote")
}

func (t *jsonText) scanNested(open int) (c cell, end int, f *parseError) {
	data, depth := t.data, 0
	for end = open; depth > 0 || end == open; end++ {
		switch getByte(data, end) {
		case '{', '[':
			if depth++; depth >= maxNesting {
				return c, end, &parseError{offset: end, err: fmt.Errorf("the JSON is nested deeper than the limit of %d", maxNesting)}
			}
		case '}', ']':
			depth--
		case '"':
			if _, end, f = scanString(data, end); f != nil {
				return c, end, f
			}
			end--
		case '\n', '\r':
			if !t.isMultiline || end == len(data) {
				return c, end, newSyntaxError(data, end, "a closing bracket")
			}
		}
	}
	return cell{from: int32(open), to: int32(end), syntax: jsonNested}, end, nil
}

// getByte returns a line feed for a pos past the end of data.
func getByte(data []byte, pos int) byte {
	if pos < len(data) {
		return data[pos]
	}
	return '\n'
}

func (t *jsonText) skipBlanks(pos int) int {
	for ; pos < len(t.data) && t.data[pos] <= ' '; pos++ {
		if b := t.data[pos]; b != ' ' && b != '\t' && (!t.isMultiline || !isLineEnd(b)) {
			break
		}
	}
	return pos
}

func newSyntaxError(data []byte, pos int, expected string) *parseError {
	if isLineEnd(getByte(data, pos)) {
		return &parseError{pos, errors.New("expected " + expected + ", got the end of the line"), "the log may be truncated; JSON Lines has one complete object on each line"}
	}
	excerpt := data[pos:findLineEnd(data, pos)]
	if closing := bytes.IndexAny(excerpt, "}]"); closing >= 0 { // a block can end there, and the message must not depend on that
		excerpt = excerpt[:closing+1]
	}
	return &parseError{offset: pos, err: fmt.Errorf("expected %s, got %.20q", expected, excerpt)}
}
