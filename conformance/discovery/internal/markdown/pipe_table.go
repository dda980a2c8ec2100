package markdown

import (
	"regexp"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

const listMarkerSyntax = `(?:[-+*]|\d{1,9}[.)])[ \t]+`

var listMarkerPattern = regexp.MustCompile(`^(?:` + listMarkerSyntax + `[> \t]*)+`)

// textLine is a line that is not blank, without its indentation and quote markers.
type textLine struct {
	span
	text       string
	followsGap bool
}

// splitLines returns the lines of text, which starts at offset in the page.
func splitLines(text string, offset int) (lines []textLine) {
	followsGap := false
	for line := range strings.Lines(text) {
		content := strings.TrimLeftFunc(line, func(character rune) bool { return character == '>' || isInvisible(character) })
		start := offset + len(line) - len(content)
		if content = strings.TrimRightFunc(content, isInvisible); content != "" {
			lines = append(lines, textLine{span{start, start + len(content)}, content, followsGap})
		}
		followsGap = content == ""
		offset += len(line)
	}
	return lines
}

func (l textLine) trimListMarkers() textLine {
	length := len(listMarkerPattern.FindString(l.text))
	l.start, l.text = l.start+length, l.text[length:]
	return l
}

// isDelimiter reports whether the line has the form of the |---|---| row below a header.
func (l textLine) isDelimiter() bool {
	return strings.Trim(l.text, "|-: \t") == "" && strings.Contains(l.text, "|") && strings.Contains(l.text, "-")
}

// splitCells splits the line at each pipe that is not escaped. The outer pipes are optional.
func (l textLine) splitCells(file *source.File) rawRow {
	row := rawRow{followsGap: l.followsGap, hasLeadingPipe: l.text[0] == '|'}
	start := l.start
	for index := range len(l.text) {
		if l.text[index] == '|' && (index == 0 || l.text[index-1] != '\\') {
			if index > 0 {
				row.cells = append(row.cells, span{start, l.start + index})
			}
			start = l.start + index + 1
		}
	}
	if len(row.cells) == 0 || start < l.end && stripMarkup(file.GetExcerpt(start, l.end)).Text != "" {
		row.cells = append(row.cells, span{start, l.end})
	}
	return row
}

// findPipeTables puts every line with a pipe into a table, whether or not Markdown would render it as one,
// so that none escapes classification. It omits only a line whose first pipe is in a code span.
func findPipeTables(file *source.File, lines []textLine) (tables []*rawTable) {
	var table *rawTable
	for index, line := range lines {
		var next textLine
		if index+1 < len(lines) {
			next = lines[index+1]
		}
		if table != nil && table.appendLine(line, next) {
			continue
		}
		table = nil
		if prefix, _, found := strings.Cut(line.text, "|"); found && (strings.Count(prefix, "`")%2 == 0 || next.isDelimiter()) {
			table = &rawTable{span: line.span, file: file, rows: []rawRow{line.trimListMarkers().splitCells(file)}}
			tables = append(tables, table)
		}
	}
	return tables
}

// appendLine adds line to a pipe table and returns true, unless line ends the table.
// Blank lines and comments do not end it if a row with the same cell count follows them.
func (t *rawTable) appendLine(line, next textLine) bool {
	row := line.splitCells(t.file)
	columnCount := len(t.rows[0].cells)
	switch {
	case len(t.rows) == 1 && !t.hasHeader && line.isDelimiter():
		t.hasHeader = true
		if len(row.cells) != columnCount {
			t.defect = source.Errorf(t.file.GetPosition(line.start), "delimiter row: expected %s as in the header, got %d",
				source.FormatCount(columnCount, "cell"), len(row.cells))
		}
		t.end = line.end
		return true
	case !strings.Contains(line.text, "|"):
		if line.followsGap || !t.hasHeader || !t.summarizeRow(row).hasData() {
			return false
		}
	case t.isHeaderRow(row),
		line.followsGap && len(row.cells) != columnCount,
		line.followsGap && !row.hasLeadingPipe && !t.summarizeRow(row).hasData(),
		// A row of single hyphens directly below another row is a row of blank cells.
		next.isDelimiter() && (line.followsGap || !t.hasHeader || strings.Contains(next.text, "--")) && !t.summarizeRow(row).hasData():
		return false
	}
	t.rows, t.end = append(t.rows, row), line.end
	return true
}
