package eventlog

import (
	"bytes"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

// maxInspectedCells bounds the cells of a title line that are parsed as times.
const maxInspectedCells = 32

// titleLine is a line above the header.
type titleLine struct {
	textBlock *textBlock
	start     int
	text      []byte
}

// checkTitle returns an error if a line above the header is a record, which would otherwise be dropped.
func (s *headerSearch) checkTitle(l *layout, header source.Pos) error {
	// otherWidths contains, by separator, the cell count of a preceding header that does not match the stream.
	otherWidths := map[byte]int{}
	for _, line := range s.title {
		if bytes.HasPrefix(line.text, []byte("# ")) {
			continue
		}
		for _, separator := range []byte(separators) {
			cells := splitLine(line.text, separator)
			classes := classifyCells(cells)
			hasTime := slices.ContainsFunc(classes, func(class timeClass) bool { return class != notTime })
			isFullRow := len(classes) >= max(l.dialect.minCellCount, 3) && slices.Contains(classes, smallNumber)
			if l.isSeparatedBy(separator) && len(cells) >= l.dialect.minCellCount && (l.hasTime(cells) || isFullRow) ||
				hasTime && len(cells) == otherWidths[separator] || isDataRow(classes) || bytes.HasPrefix(line.text, []byte(`{"`)) {
				return s.newDroppedRecordError(line, header)
			}
			if !hasTime && s.resemblesHeader(cells) {
				otherWidths[separator] = len(cells)
			}
		}
	}
	return nil
}

func classifyCells(cells []string) (classes []timeClass) {
	for _, text := range cells[:min(len(cells), maxInspectedCells)] {
		if text != "" {
			classes = append(classes, classifyTime(text))
		}
	}
	return classes
}

// isDataRow reports whether a line's non-empty cells are a record in any column order: an instant with a number,
// or with two other cells if it comes first. A label with a date is metadata.
func isDataRow(classes []timeClass) bool {
	index := slices.Index(classes, fullInstant)
	return index >= 0 && slices.Contains(classes, smallNumber) || index == 0 && len(classes) >= 3
}

// resemblesHeader reports whether a line has several names, among them an attribute or the time column.
func (s *headerSearch) resemblesHeader(cells []string) bool {
	timeNames := indexNames(s.in.listTimeNames()...)
	isKnown := func(name string) bool {
		return s.attributes.findMatch(name).quality != noMatch || timeNames.findMatch(name).quality != noMatch
	}
	return len(cells) > 1 && strings.Join(cells[1:], "") != "" && slices.ContainsFunc(cells, isKnown)
}

func (s *headerSearch) newDroppedRecordError(line titleLine, header source.Pos) error {
	err := source.Errorf(line.textBlock.getPosition(line.start), "this line is a record, not a title, but the first header that matches %s is on line %d",
		s.in.Stream.Name, header.Line())
	return err.WithFix("put a matching header above the first record, or skip the lines above the header with %s",
		s.in.formatOptionName("--header-line", "header_line"))
}
