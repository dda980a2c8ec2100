package eventlog

import (
	"fmt"
	"strings"
)

// framingState is the position between the records of multi-line JSON: arrays of objects, or pretty-printed objects.
type framingState uint8

const (
	outsideArray framingState = iota
	afterOpeningBracket
	afterElement
	afterComma
)

// jsonDelimiters are the bytes that can occur between two records, besides brackets and commas.
const jsonDelimiters = " \t\r\n" + byteOrderMark

// jsonFraming finds the end of the last complete record of multi-line JSON. It visits each byte once.
// It validates the text between records; the decoders validate the records.
type jsonFraming struct {
	state      framingState
	pos, depth int
	inString   bool

	// end is the offset after the last complete record, and endState the state there.
	end      int
	endState framingState
}

func (s *jsonFraming) findBoundary(data []byte) (end int, f *parseError) {
	for ; s.pos < len(data); s.pos++ {
		switch b := data[s.pos]; {
		case s.inString:
			if b == '\\' {
				s.pos++
			}
			s.inString = b != '"' && !isLineEnd(b)
		case s.depth == 0:
			if expected := s.consumeDelimiter(b); expected != "" {
				return s.end, &parseError{offset: s.pos, err: fmt.Errorf("expected %s, got %q", expected, data[s.pos:s.pos+1])}
			}
		case b == '"':
			s.inString = true
		case b == '{' || b == '[':
			s.depth++
		case b == '}' || b == ']':
			if s.depth--; s.depth == 0 {
				s.end, s.endState = s.pos+1, s.state
			}
		}
	}
	return s.end, nil
}

// consumeDelimiter handles a byte outside any record. If the byte is invalid, it returns what is expected instead.
func (s *jsonFraming) consumeDelimiter(b byte) (expected string) {
	switch {
	case strings.IndexByte(jsonDelimiters, b) >= 0:
	case b == '[' && s.state == outsideArray:
		s.state = afterOpeningBracket
	case b == ']' && (s.state == afterOpeningBracket || s.state == afterElement):
		s.state = outsideArray
	case b == ',' && s.state == afterElement:
		s.state = afterComma
	case s.state == afterElement:
		return "a comma or ]"
	case b != '{':
		return "a JSON object"
	default:
		if s.depth = 1; s.state != outsideArray {
			s.state = afterElement
		}
	}
	return ""
}

// skipJSONDelimiters returns the offset of the next record in text that [jsonFraming] has validated.
func skipJSONDelimiters(data []byte, pos int) int {
	for pos < len(data) && data[pos] != '{' {
		pos++
	}
	return pos
}

// detectMultilineJSON reports whether the unread text starts with an array of objects, or with a line that is only {.
// It reads as little as possible, because the first line may be the entire log.
func (c *blockSplitter) detectMultilineJSON() bool {
	var opening byte
	for pos := 0; pos <= c.maxRecordSize; pos++ {
		for pos == len(c.rest.data) {
			if c.readErr != nil {
				return opening != 0
			}
			c.rest.data = c.fillBuffer(c.rest.data)
		}
		switch b := c.rest.data[pos]; {
		case opening == '{' && isLineEnd(b):
			return true
		case strings.IndexByte(jsonDelimiters, b) >= 0:
		case opening == 0 && (b == '[' || b == '{'):
			opening = b
		default:
			return opening == '[' && (b == '{' || b == ']')
		}
	}
	return false
}
