package markdown

import (
	"github.com/windowsim/windowsim/sim/source"
)

// rawTable is a pipe table, an HTML table or a run of lines with pipes, before its cells are interpreted.
type rawTable struct {
	span
	file *source.File
	// rows is not empty. It includes the header and omits the delimiter row.
	rows   []rawRow
	isHTML bool
	// hasHeader is false for lines with pipes that have no delimiter row.
	hasHeader bool
	// defect is a structural error, which is reported only for a behaviour table.
	defect *source.Error
}

// rawRow is a row of a rawTable. It has at least one cell.
type rawRow struct {
	cells []span
	// followsGap is set below a blank line or a comment.
	followsGap     bool
	hasLeadingPipe bool
	hasMergedCell  bool
}

// readCells returns the cells of row without their markup.
func (t *rawTable) readCells(row rawRow) []source.Excerpt {
	cells := make([]source.Excerpt, len(row.cells))
	for index, cell := range row.cells {
		excerpt := t.file.GetExcerpt(cell.start, cell.end)
		if t.isHTML {
			excerpt = decodeHTMLCell(excerpt)
		}
		cells[index] = stripMarkup(excerpt)
	}
	return cells
}

// getRowText returns the source text from the first cell of row to the last.
func (t *rawTable) getRowText(row rawRow) string {
	return t.file.Text[row.cells[0].start:row.cells[len(row.cells)-1].end]
}
