package eventlog

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"unicode/utf8"
)

// cell is the byte range of one value in a block, without its quotes. The zero cell is null.
type cell struct {
	from, to int32
	syntax   cellSyntax
	quality  matchQuality // of its JSON key
}

// cellSyntax is the lexical form of a cell.
type cellSyntax uint8

const (
	plainText cellSyntax = iota
	quotedText
	jsonLiteral // a number, true or false
	jsonString
	// The remaining forms need unescaping or parsing.
	doubledQuotes
	jsonEscapes
	jsonNested
)

// getRawJSON returns the cell of a JSON object, including its quotes.
func (c cell) getRawJSON(data []byte) []byte {
	if c.syntax == jsonString || c.syntax == jsonEscapes {
		return data[c.from-1 : c.to+1]
	}
	return data[c.from:c.to]
}

func (c cell) validateJSON(data []byte) (jsontext.Value, error) {
	text := c.getRawJSON(data)
	if !utf8.Valid(text) {
		return nil, errNotUTF8
	}
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
		return nil, fmt.Errorf("expected valid JSON, got %.60s", text)
	}
	return text, nil
}

// unescapeText returns the cell's content.
func (c cell) unescapeText(data []byte) ([]byte, error) {
	switch c.syntax {
	case doubledQuotes:
		return bytes.ReplaceAll(data[c.from:c.to], []byte(`""`), []byte(`"`)), nil
	case jsonEscapes:
		text, err := jsontext.AppendUnquote(nil, c.getRawJSON(data))
		switch {
		case err == nil:
			return text, nil
		case !utf8.Valid(c.getRawJSON(data)):
			return nil, errNotUTF8
		default:
			return nil, fmt.Errorf("expected valid JSON, got %.60s", c.getRawJSON(data))
		}
	case jsonNested:
		return nil, fmt.Errorf("expected a scalar, got %.60s, which requires an object attribute", c.getRawJSON(data))
	default:
		return data[c.from:c.to], nil
	}
}
