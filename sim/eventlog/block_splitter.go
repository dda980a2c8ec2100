package eventlog

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"
	"unicode/utf8"

	"github.com/windowsim/windowsim/sim/source"
)

// blockSplitter splits a log into blocks of complete records.
type blockSplitter struct {
	reader                   io.Reader
	isPipe                   bool
	blockSize, maxRecordSize int
	// dialect is nil while quotes do not delimit cells: above the header, and in JSON.
	dialect *dialect
	// isMultiline is true for JSON whose records do not end with their lines, and state is then the state before rest.
	isMultiline bool
	state       framingState

	// rest is the text that has been read and not yet returned.
	rest    textBlock
	afterCR bool
	readErr error
}

// readBlock returns the next records, reusing buf. After the last record it returns io.EOF.
func (c *blockSplitter) readBlock(buf []byte) (textBlock, error) {
	p := c.rest
	p.data = append(buf[:0], p.data...)
	var scan boundaryScanner
	framing := jsonFraming{state: c.state}
	for {
		if c.afterCR && len(p.data) > 0 {
			c.afterCR = false
			if p.data[0] == '\n' { // the LF of a CRLF that is already counted
				p.data = slices.Delete(p.data, 0, 1)
			}
		}
		var end int
		var f *parseError
		if c.isMultiline {
			end, f = framing.findBoundary(p.data)
		} else {
			end = scan.findBoundary(p.data, c.dialect)
		}
		switch {
		case end > 0:
			c.state = framing.endState
			return c.splitAt(p, end), nil
		case f != nil:
			return textBlock{}, f.toSourceError(&p)
		case len(p.data) > c.maxRecordSize:
			return textBlock{}, c.newRecordSizeError(p, scan.inQuotes)
		case c.readErr == nil:
			p.data = c.fillBuffer(p.data)
		case !errors.Is(c.readErr, io.EOF):
			return textBlock{}, newReadError(p.getPosition(len(p.data)), c.readErr)
		case framing.depth == 0 && framing.state != outsideArray:
			return textBlock{}, source.Errorf(p.getPosition(len(p.data)), "the JSON array is not closed").WithFix("the log may be truncated")
		case len(p.data) > 0:
			c.state = framing.state
			return c.splitAt(p, len(p.data)), nil
		default:
			return textBlock{}, io.EOF
		}
	}
}

// fillBuffer appends up to blockSize bytes to data. From a pipe it reads only what is available.
func (c *blockSplitter) fillBuffer(data []byte) []byte {
	readSize := min(c.blockSize, c.maxRecordSize+1-len(data))
	if cap(data)-len(data) < readSize {
		data = slices.Grow(data, min(len(data)+readSize, c.maxRecordSize+1-len(data)))
	}
	for targetLength := len(data) + readSize; len(data) < targetLength && c.readErr == nil; {
		var n int
		n, c.readErr = c.reader.Read(data[len(data):targetLength])
		if data = data[:len(data)+n]; c.isPipe {
			break
		}
	}
	return data
}

func (c *blockSplitter) splitAt(p textBlock, end int) textBlock {
	c.rest.data = append(c.rest.data[:0], p.data[end:]...)
	p.data = p.data[:end]
	c.setPosition(&p, end)
	c.afterCR = p.data[end-1] == '\r'
	return p
}

// skipLines discards the first lineCount lines.
func (c *blockSplitter) skipLines(lineCount int64) error {
	for int64(c.rest.linesBefore) < lineCount {
		p, err := c.readBlock(nil)
		if errors.Is(err, io.EOF) {
			return source.Errorf(c.rest.getPosition(0), "the log ends before the header line %d", lineCount+1)
		}
		if err != nil {
			return err
		}
		offset := 0
		for line := int64(p.linesBefore); line < lineCount && offset < len(p.data); line++ {
			if offset = findLineEnd(p.data, offset); bytes.HasPrefix(p.data[offset:], []byte("\r\n")) {
				offset++
			}
			offset++
		}
		c.unreadBlock(p, offset)
	}
	return nil
}

// setPosition sets the line and column of rest to those of an offset in p.
func (c *blockSplitter) setPosition(p *textBlock, offset int) {
	lineStart := findLastLineStart(p.data[:offset])
	c.rest.linesBefore = p.linesBefore + countLines(p.data[:offset])
	c.rest.columnsBefore = utf8.RuneCount(p.data[lineStart:offset])
	if lineStart == 0 {
		c.rest.columnsBefore += p.columnsBefore
	}
}

// unreadBlock pushes back the last block from offset on.
func (c *blockSplitter) unreadBlock(p textBlock, offset int) {
	if offset >= len(p.data) {
		return
	}
	c.rest.data = slices.Concat(p.data[offset:], c.rest.data)
	c.setPosition(&p, offset)
	c.afterCR = offset > 0 && p.data[offset-1] == '\r'
}

func (c *blockSplitter) newRecordSizeError(p textBlock, inQuotes bool) error {
	err := source.Errorf(p.getPosition(0), "the record is longer than the limit of %s", source.FormatByteSize(c.maxRecordSize))
	if inQuotes {
		return err.WithFix("it has a quote that is not closed")
	}
	return err
}

func newReadError(pos source.Pos, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return source.Errorf(pos, "cannot read the log: %v", pathErr.Err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return source.Errorf(pos, "the compressed file is truncated").WithFix("copy or compress it again")
	}
	return source.Errorf(pos, "cannot read the log: %v", err)
}

// boundaryScanner finds the end of the last complete record. It visits each byte once, however the text grows.
type boundaryScanner struct {
	pos, end int
	inQuotes bool
}

func (s *boundaryScanner) findBoundary(data []byte, d *dialect) (end int) {
	for s.pos < len(data) {
		quote := len(data)
		if d != nil {
			quote = findNextQuote(data, s.pos)
		}
		switch {
		case !s.inQuotes:
			if n := findLastLineStart(data[s.pos:quote]); n > 0 {
				s.end = s.pos + n
			}
			s.inQuotes = quote < len(data) && d.startsCell(data, quote)
			s.pos = min(quote+1, len(data))
		case quote+1 >= len(data): // the next byte may double the quote
			s.pos = quote
			return s.end
		case data[quote+1] == '"':
			s.pos = quote + 2
		default:
			s.pos, s.inQuotes = quote+1, false
		}
	}
	return s.end
}

// findNextQuote returns len(data) if there is no quote.
func findNextQuote(data []byte, from int) int {
	const loopLength = 16 // within this many bytes, a loop is faster than a call
	for stop := min(from+loopLength, len(data)); from < stop; from++ {
		if data[from] == '"' {
			return from
		}
	}
	if i := bytes.IndexByte(data[from:], '"'); i >= 0 {
		return from + i
	}
	return len(data)
}
