package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

const (
	// maxBufferedCellCount is the number of cells that tablewriter renders. It buffers the entire table, so the
	// remaining rows are streamed in the same style: show must use constant memory for any number of rows.
	maxBufferedCellCount = 2000
	// A column is as wide as its widest cell. A cell wider than both outlierWidth and twice the
	// column's mean overflows instead, so that one long string does not pad a million rows.
	outlierWidth = 400
)

// tableStyle is the appearance of a table.
type tableStyle struct {
	newRenderer     func() tw.Renderer
	separator       string
	hasBottomBorder bool
}

var (
	boxStyle      = tableStyle{func() tw.Renderer { return renderer.NewBlueprint() }, "│", true}
	markdownStyle = tableStyle{func() tw.Renderer { return renderer.NewMarkdown() }, "|", false}
)

// rowSource calls visit for each row, which is valid only during the call. It runs twice, to measure and to write.
type rowSource func(visit func(row []string)) error

func newSliceRowSource(all [][]string) rowSource {
	return func(visit func([]string)) error {
		for _, row := range all {
			visit(row)
		}
		return nil
	}
}

// WriteGrid writes a table for a terminal. Each cell must be one line of printable characters, with optional colour escapes.
func WriteGrid(w io.Writer, header []string, cells [][]string) error {
	return boxStyle.writeTable(w, header, newSliceRowSource(cells))
}

func (s tableStyle) writeTable(w io.Writer, header []string, visitRows rowSource) error {
	widths, first, err := measureColumns(header, visitRows)
	if err != nil {
		return err
	}
	fitsWidth := func(cell string, width int) bool { return getDisplayWidth(cell) <= width }
	if i := slices.IndexFunc(first, func(row []string) bool { return !slices.EqualFunc(row, widths, fitsWidth) }); i >= 0 {
		first = first[:i]
	}
	top, bottomBorder, err := s.renderRows(header, widths, first)
	if err != nil {
		return err
	}
	out, renderedCount := bufio.NewWriter(w), len(first)
	fmt.Fprint(out, top)
	var line []byte
	err = visitRows(func(row []string) {
		if renderedCount--; renderedCount < 0 {
			line = s.appendRow(line[:0], row, widths)
			_, _ = out.Write(line) // Flush returns the error
		}
	})
	fmt.Fprint(out, bottomBorder)
	return cmp.Or(err, out.Flush())
}

// renderRows renders the header and cells with tablewriter, and returns the bottom border separately.
func (s tableStyle) renderRows(header []string, widths []int, cells [][]string) (top, bottomBorder string, err error) {
	var out strings.Builder
	table := tablewriter.NewTable(&out, tablewriter.WithRenderer(s.newRenderer()),
		tablewriter.WithEastAsian(tw.Off), tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignment(tw.AlignLeft), tablewriter.WithRowAlignment(tw.AlignLeft))
	padded := make([]string, len(header))
	for i, title := range header {
		padded[i] = title + getPadding(title, widths[i])
	}
	table.Header(padded)
	if err := cmp.Or(table.Bulk(cells), table.Render()); err != nil || !s.hasBottomBorder {
		return out.String(), "", err
	}
	text := out.String()
	lastLine := strings.LastIndexByte(text[:len(text)-1], '\n') + 1
	return text[:lastLine], text[lastLine:], nil
}

func (s tableStyle) appendRow(line []byte, row []string, widths []int) []byte {
	for i, cell := range row {
		for _, text := range [...]string{s.separator, " ", cell, getPadding(cell, widths[i]), " "} {
			line = append(line, text...)
		}
	}
	return append(append(line, s.separator...), '\n')
}

// measureColumns returns the column widths, and a copy of the first rows, up to maxBufferedCellCount cells.
func measureColumns(header []string, visitRows rowSource) (widths []int, first [][]string, err error) {
	columns, count := make([]columnWidths, len(header)), 0
	err = visitRows(func(row []string) {
		if count++; count*len(row) <= maxBufferedCellCount {
			first = append(first, slices.Clone(row))
		}
		for i, cell := range row {
			columns[i].addWidth(getDisplayWidth(cell))
		}
	})
	for i, title := range header {
		widths = append(widths, max(getDisplayWidth(title), columns[i].computeWidth(count)))
	}
	return widths, first, err
}

// columnWidths accumulates the cell widths of one column.
type columnWidths struct {
	total, maxWidth int
	// outliers contains the widths above outlierWidth, which maxWidth excludes.
	outliers []int
}

func (c *columnWidths) addWidth(width int) {
	if c.total += width; width > outlierWidth {
		c.outliers = append(c.outliers, width)
	} else {
		c.maxWidth = max(c.maxWidth, width)
	}
}

func (c *columnWidths) computeWidth(cellCount int) int {
	maxWidth := c.maxWidth
	for _, width := range c.outliers {
		if width <= 2*c.total/cellCount {
			maxWidth = max(maxWidth, width)
		}
	}
	return maxWidth
}

func getPadding(cell string, width int) string {
	return strings.Repeat(" ", max(0, width-getDisplayWidth(cell)))
}

func getDisplayWidth(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf }) {
		return twwidth.WidthWithOptions(text, twwidth.Options{}) // independent of the locale
	}
	return len(text)
}
