// Package source provides source files, positions in them, and errors with a position.
//
// Its API is not stable, except for [NewFile].
package source

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the maximum size in bytes of a scenario file or a Markdown page.
const MaxFileSize = 64 << 20

// File is the content of a user's source file.
type File struct {
	Name string
	Text string
	// LinesBefore is the number of lines that precede Text, if Text is a fragment of a file too large to retain.
	LinesBefore int
	// ColumnsBefore is the number of characters that precede Text, if Text is a fragment of one line.
	ColumnsBefore int

	lineStartsOnce sync.Once
	lineStarts     []int
}

// NewFile returns a File with in-memory content.
func NewFile(name, text string) *File { return &File{Name: name, Text: text} }

// ReadFile reads and decodes a file of at most maxSize bytes.
func ReadFile(path string, maxSize int) (*File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		data.Grow(int(min(info.Size(), int64(maxSize))) + bytes.MinRead)
	}
	if _, err := data.ReadFrom(io.LimitReader(f, int64(maxSize)+1)); err != nil {
		return nil, err
	}
	if data.Len() > maxSize {
		return nil, Errorf(NewFile(path, "").GetPosition(0), "the file is larger than the limit of %s", FormatByteSize(maxSize))
	}
	return DecodeFile(path, data.Bytes())
}

// DecodeFile decodes data according to its byte order mark.
func DecodeFile(name string, data []byte) (*File, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return NewFile(name, text), nil
}

// FormatByteSize formats byteCount for a message.
func FormatByteSize(byteCount int) string {
	if byteCount%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", byteCount>>20)
	}
	return fmt.Sprintf("%d bytes", byteCount)
}

// GetPosition returns the position of a byte offset.
func (f *File) GetPosition(offset int) Pos { return Pos{File: f, Offset: min(offset, len(f.Text))} }

// GetExcerpt returns the byte range [start, end) as an excerpt.
func (f *File) GetExcerpt(start, end int) Excerpt {
	return Excerpt{Text: f.Text[start:end], Locate: func(offset int) Pos { return f.GetPosition(start + offset) }}
}

// GetFullExcerpt returns the entire file as an excerpt.
func (f *File) GetFullExcerpt() Excerpt { return f.GetExcerpt(0, len(f.Text)) }

// findLine returns the 1-based number and the start offset of the line that contains offset.
func (f *File) findLine(offset int) (number, start int) {
	f.lineStartsOnce.Do(func() {
		next := 0
		for line := range strings.SplitAfterSeq(f.Text, "\n") {
			f.lineStarts = append(f.lineStarts, next)
			next += len(line)
		}
	})
	number, _ = slices.BinarySearch(f.lineStarts, offset+1)
	return number, f.lineStarts[number-1]
}

// Excerpt is a string extracted from a file, in which it may be escaped or indented.
type Excerpt struct {
	Text string
	// Locate maps an offset in Text, from 0 to len(Text), to the position in the file.
	Locate func(offset int) Pos
}

// Pos is a position in a file. The zero Pos represents an unknown position.
type Pos struct {
	File   *File
	Offset int
}

// Line returns the 1-based line number, or 0 for the zero Pos.
func (p Pos) Line() int {
	if p.File == nil {
		return 0
	}
	number, _ := p.File.findLine(p.Offset)
	return p.File.LinesBefore + number
}

// Column returns the 1-based column in characters, or 0 for the zero Pos.
func (p Pos) Column() int {
	if p.File == nil {
		return 0
	}
	_, start := p.File.findLine(p.Offset)
	return p.File.ColumnsBefore + utf8.RuneCountInString(p.File.Text[start:p.Offset]) + 1
}

// String returns file:line:column.
func (p Pos) String() string {
	if p.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.FileLine(), p.Column())
}

// FileLine returns file:line.
func (p Pos) FileLine() string {
	if p.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", EscapeUnprintable(p.File.Name), p.Line())
}
