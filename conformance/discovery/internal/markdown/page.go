// Package markdown reads the behaviour tables of a Markdown page as scenarios.
//
// No table is skipped silently. Every HTML table and every line with a pipe outside code blocks and comments becomes
// part of a rawTable, whether or not Markdown would render it. Each rawTable is then classified by its content alone:
// it yields a scenario or an error, unless it has neither the header nor the rows of a behaviour table.
package markdown

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
)

// Read yields a scenario for each behaviour table of the page, or the error that stops that table alone.
func Read(file *source.File) iter.Seq2[*scenario.Scenario, error] {
	return func(yield func(*scenario.Scenario, error) bool) {
		// Markdown ends a line at a lone CR too, which the parser does not.
		file := source.NewFile(file.Name, strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(file.Text))
		elements, err := findElements(file)
		if err != nil {
			yield(nil, err)
			return
		}
		reader := &pageReader{file: file, title: file.Name}
		for _, element := range elements {
			if s, err := reader.readElement(element); (s != nil || err != nil) && !yield(s, err) {
				return
			}
		}
	}
}

// pageElement is a *sectionTitle, *verbatimBlock, *rawTable, unfencedStatement or alignedHeader.
type pageElement interface{ getOffset() int }

// unfencedStatement is a line of a worker outside any code block.
type unfencedStatement struct{ span }

// alignedHeader is the header of a behaviour table that has neither pipes nor tags.
type alignedHeader struct{ span }

// findElements returns the elements of file in page order.
func findElements(file *source.File) (elements []pageElement, err error) {
	titles, blocks, err := parseBlocks(file)
	if err != nil {
		return nil, err
	}
	for _, title := range titles {
		elements = append(elements, title)
	}
	for _, block := range blocks {
		elements = append(elements, block)
	}
	masked := maskBlocks(file.Text, blocks)
	lines := splitLines(masked, 0)
	for _, line := range lines {
		if unfencedStatementPattern.MatchString(line.text) {
			elements = append(elements, unfencedStatement{line.span})
		} else if alignedHeaderPattern.MatchString(line.text) && !strings.Contains(line.text, "|") {
			elements = append(elements, alignedHeader{line.span})
		}
	}
	for _, table := range findPipeTables(file, lines) {
		elements = append(elements, table)
	}
	for _, table := range findHTMLTables(file, masked) {
		for _, part := range table.splitAtHeaders() {
			elements = append(elements, part)
		}
	}
	slices.SortStableFunc(elements, func(a, b pageElement) int { return cmp.Compare(a.getOffset(), b.getOffset()) })
	return elements, nil
}

// pageReader holds the context that the elements above the current one establish.
type pageReader struct {
	file   *source.File
	title  string
	worker *worker
	// previousColumnCount is the column count of the last behaviour table, or 0.
	previousColumnCount int
}

// readElement returns neither a scenario nor an error for an element that is not a behaviour table.
func (r *pageReader) readElement(element pageElement) (*scenario.Scenario, error) {
	switch element := element.(type) {
	case *sectionTitle:
		r.title = element.text
	case *verbatimBlock:
		r.worker = cmp.Or(detectWorker(r.file, element), r.worker)
		return nil, r.rejectHiddenTable(element)
	case unfencedStatement:
		r.worker = newUnfencedWorker(r.file.GetPosition(element.start))
	case alignedHeader:
		return nil, source.Errorf(r.file.GetPosition(element.start), "the columns of this behaviour table are not separated by |").
			WithFix("write it as a pipe table or an HTML table")
	case *rawTable:
		h := parseHeader(element.readCells(element.rows[0]))
		if element.isBehaviourTable(h, r.worker) {
			r.previousColumnCount = len(h)
			return r.readTable(element, h)
		}
		if row, found := element.findOrphanedRow(h, r.previousColumnCount); found && r.worker != nil {
			return nil, source.Errorf(element.readCells(row)[0].Locate(0), "this row of a behaviour table has no header").
				WithFix("move it directly below the other rows of its table, or start a new table with a header")
		}
	}
	return nil, nil
}

// rejectHiddenTable returns an error if block contains a behaviour table that may not be meant as an example.
func (r *pageReader) rejectHiddenTable(block *verbatimBlock) error {
	defect := block.describeDefect()
	if defect == "" {
		return nil
	}
	for _, table := range findPipeTables(r.file, splitLines(r.file.Text[block.start:block.end], block.start)) {
		if table.isBehaviourTable(parseHeader(table.readCells(table.rows[0])), r.worker) {
			return source.Errorf(r.file.GetPosition(table.start), "this behaviour table is inside %s", defect).
				WithFix("end the block that starts on line %d above the table", r.file.GetPosition(block.start).Line())
		}
	}
	return nil
}
