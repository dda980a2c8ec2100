package markdown

import (
	"regexp"
	"strings"

	"github.com/windowsim/windowsim/sim/source"
)

var (
	tableTagPattern   = regexp.MustCompile(`(?i)^<(/?)(table|thead|tbody|tfoot|tr|th|td)([\s/][^<>]*)?>`)
	mergedCellPattern = regexp.MustCompile(`(?i)\b(?:col|row)span\s*=\W*(?:[02-9]|1\d)`)
)

// htmlScanner finds the rows and cells of HTML tables. As in HTML, the end tags of rows and cells are optional.
type htmlScanner struct {
	file   *source.File
	tables []*rawTable
	// openTables is the stack of tables whose end tag is pending. The other fields describe the innermost one.
	openTables    []*rawTable
	inRow, inCell bool
}

// findHTMLTables returns the HTML tables in masked, the result of maskBlocks. It ignores tags in code spans.
func findHTMLTables(file *source.File, masked string) []*rawTable {
	scanner := &htmlScanner{file: file}
	lastCommentEnd := strings.LastIndex(masked, "-->")
	inCodeSpan := false
	for offset := 0; offset < len(masked); offset++ {
		switch rest := masked[offset:]; {
		case rest[0] == '\n':
			inCodeSpan = false
		case rest[0] == '`' && !strings.HasPrefix(rest, "``"):
			inCodeSpan = !inCodeSpan && !scanner.inCell
		case rest[0] != '<' || inCodeSpan:
		case len(scanner.openTables) > 0 && offset < lastCommentEnd && strings.HasPrefix(rest, "<!--"):
			offset += strings.Index(rest, "-->")
		default:
			if match := tableTagPattern.FindStringSubmatch(rest); match != nil {
				scanner.processTag(span{offset, offset + len(match[0])}, match[1]+strings.ToLower(match[2]), match[3])
			}
		}
	}
	scanner.closeCell(len(masked))
	return scanner.tables
}

// processTag handles one tag. The name of an end tag starts with a slash.
func (s *htmlScanner) processTag(tag span, name, attributes string) {
	if name == "table" && s.inCell {
		s.getOpenTable().defect = source.Errorf(s.file.GetPosition(tag.start), "a behaviour table cannot contain another table")
	}
	s.closeCell(tag.start)
	switch name {
	case "table":
		s.openTable(tag)
	case "/table":
		s.openTables, s.inRow = s.openTables[:max(len(s.openTables)-1, 0)], false
	case "td", "th":
		if len(s.openTables) == 0 {
			s.openTable(tag)
		}
		table := s.getOpenTable()
		if !s.inRow {
			table.rows = append(table.rows, rawRow{})
		}
		row := &table.rows[len(table.rows)-1]
		row.cells, table.end = append(row.cells, span{tag.end, tag.end}), tag.end
		row.hasMergedCell = row.hasMergedCell || mergedCellPattern.MatchString(attributes)
		s.inRow, s.inCell = true, true
	case "/td", "/th":
	default:
		s.inRow = false
	}
}

func (s *htmlScanner) getOpenTable() *rawTable { return s.openTables[len(s.openTables)-1] }

func (s *htmlScanner) openTable(tag span) {
	table := &rawTable{span: tag, file: s.file, isHTML: true, hasHeader: true}
	s.tables, s.openTables, s.inRow = append(s.tables, table), append(s.openTables, table), false
}

func (s *htmlScanner) closeCell(end int) {
	if s.inCell {
		rows := s.getOpenTable().rows
		cells := rows[len(rows)-1].cells
		cells[len(cells)-1].end, s.inCell = end, false
	}
}

// splitAtHeaders returns an HTML table as one table for each header row, and one for any rows above the first.
func (t *rawTable) splitAtHeaders() (tables []*rawTable) {
	start := 0
	for end := 1; end <= len(t.rows); end++ {
		if end == len(t.rows) || t.isHeaderRow(t.rows[end]) {
			part, lastRow := *t, t.rows[end-1]
			part.rows, part.span = t.rows[start:end], span{t.rows[start].cells[0].start, lastRow.cells[len(lastRow.cells)-1].end}
			tables, start = append(tables, &part), end
		}
	}
	return tables
}

// decodeHTMLCell resolves the tags and entities of cell, also inside string literals, and joins its lines.
func decodeHTMLCell(cell source.Excerpt) source.Excerpt {
	var builder excerptBuilder
	for offset := 0; offset < len(cell.Text); {
		rest := cell.Text[offset:]
		length, replacement := decodeHTML(rest)
		if rest[0] == '\r' || rest[0] == '\n' {
			length, replacement = len(rest)-len(strings.TrimLeft(rest, "\r\n \t>")), " "
		}
		builder.appendText(replacement, offset)
		offset += length
	}
	return builder.buildExcerpt(cell.Locate)
}
