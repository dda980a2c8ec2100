package tomltree

import (
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// maxDepth is the maximum nesting depth of arrays, tables and dotted keys.
const maxDepth = 256

// placeholderKey is the key of a value that is parsed outside its context.
const placeholderKey = "_="

// segmentSplitter splits a file into segments that are each valid TOML if the file is. The parser
// retains over 50 bytes for every key and value of a statement, and one statement can span the entire
// file. A long statement is therefore split after a comma: its open brackets are closed there, and
// reopened at the start of the next segment.
type segmentSplitter struct {
	file         *source.File
	segmentSize  int
	offset       int
	openBrackets []bracket
}

type bracket struct {
	isArray bool
	depth   int
}

// segment is a part of the file, enclosed in the brackets that balance it.
type segment struct {
	text []byte
	// from and to delimit the bytes of text that come from the file.
	from, to int
	// shift converts an offset in text to a file offset.
	shift int
}

// nextSegment returns the next segment, and reuses the buffer of previous.
func (s *segmentSplitter) nextSegment(previous segment) (segment, error) {
	p := segment{text: previous.text[:0]}
	for i, b := range s.openBrackets {
		if i == 0 || !s.openBrackets[i-1].isArray {
			p.text = append(p.text, placeholderKey...)
		}
		p.text = append(p.text, b.getDelimiters()[0])
	}
	start := s.offset
	if err := s.scanSegment(); err != nil {
		return p, err
	}
	p.from, p.shift = len(p.text), start-len(p.text)
	p.text = append(p.text, s.file.Text[start:s.offset]...)
	p.to = len(p.text)
	for i := len(s.openBrackets) - 1; i >= 0 && !s.isDone(); i-- {
		p.text = append(p.text, s.openBrackets[i].getDelimiters()[1])
	}
	return p, nil
}

func (b bracket) getDelimiters() string {
	if b.isArray {
		return "[]"
	}
	return "{}"
}

func (s *segmentSplitter) isDone() bool { return s.offset >= len(s.file.Text) }

// scanSegment moves offset to the end of the next segment. It checks only the depth; the parser detects all other errors.
func (s *segmentSplitter) scanSegment() error {
	text, minEnd, depth := s.file.Text, s.offset+s.segmentSize, s.getDepth()
	for !s.isDone() {
		character := text[s.offset]
		s.offset++
		switch character {
		case '"', '\'':
			s.offset = findStringEnd(text, s.offset-1)
		case '#':
			comment, _, _ := strings.Cut(text[s.offset:], "\n")
			s.offset += len(comment)
		case '[', '{':
			depth++
			s.openBrackets = append(s.openBrackets, bracket{character == '[', depth})
		case '.':
			depth++
		case ']', '}':
			s.openBrackets = s.openBrackets[:max(len(s.openBrackets)-1, 0)]
		case ',', '\n':
			depth = s.getDepth()
			if character == ',' && len(s.openBrackets) > 0 && s.offset >= minEnd {
				return nil
			}
		}
		if depth > maxDepth {
			return source.Errorf(s.file.GetPosition(s.offset-1), "arrays, tables and keys are nested deeper than the limit of %d", maxDepth)
		}
	}
	return nil
}

func (s *segmentSplitter) getDepth() int {
	if len(s.openBrackets) == 0 {
		return 0
	}
	return s.openBrackets[len(s.openBrackets)-1].depth
}

// findStringEnd returns the offset after the string that starts at from, or len(text) if it is unterminated.
func findStringEnd(text string, from int) int {
	quotes := getOpeningQuotes(text[from:])
	for i := from + len(quotes); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quotes[0] == '"':
			i++
		case text[i] == quotes[0] && strings.HasPrefix(text[i:], quotes):
			if len(quotes) == 1 {
				return i + 1
			}
			return len(text) - len(strings.TrimLeft(text[i:], quotes[:1])) // the content may end in quotes
		}
	}
	return len(text)
}
