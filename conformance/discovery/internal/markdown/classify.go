package markdown

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/windowsim/windowsim/sim/instant"
	"github.com/windowsim/windowsim/sim/source"
)

var (
	rowLiteralPattern = regexp.MustCompile(`(?i)^\[\s*(?:['"‘“]|[-+]?\.?\d|(?:true|false|null|NaN|[-+]?Infinity)\s*[,\]])`)
	// alignedHeaderPattern matches a header whose columns are separated by spaces, tabs or characters that resemble a pipe.
	alignedHeaderPattern = regexp.MustCompile(`(?i)^[│┃｜]?\s*(?:time|input to \S+)(?:\s{2,}|\t|\s*[│┃｜])(?:.*[\s│┃｜])?output at \S`)
)

// rowSummary counts the cells of a row that are typical of the body of a behaviour table.
type rowSummary struct {
	// eventCellCount counts the cells that start with a row literal or with "No events".
	eventCellCount int
	hasInstant     bool
}

func (s rowSummary) hasData() bool { return s.eventCellCount > 0 || s.hasInstant }

func (t *rawTable) summarizeRow(row rawRow) (summary rowSummary) {
	for _, cell := range t.readCells(row) {
		if isEventCell(cell) {
			summary.eventCellCount++
		}
		summary.hasInstant = summary.hasInstant || isInstant(cell)
	}
	return summary
}

func isEventCell(cell source.Excerpt) bool {
	return hasPrefixFold(cell.Text, noEventsPrefix) || rowLiteralPattern.MatchString(cell.Text) && !strings.Contains(cell.Text, "](")
}

func isInstant(cell source.Excerpt) bool {
	_, err := instant.ParseAt(cell.Text, 0)
	return err == nil
}

// isHeaderRow reports whether a row below the first one is the header of a behaviour table. One stream column is not
// enough, since an ordinary table may list such names. With an event cell, it is a row of a transposed table.
func (t *rawTable) isHeaderRow(row rawRow) bool {
	if !strings.Contains(strings.ToLower(t.getRowText(row)), "put") {
		return false
	}
	cells := t.readCells(row)
	h := parseHeader(cells)
	return h.hasStreamColumn() &&
		(h.hasRole(inputRole) && h.hasRole(outputRole) || h.hasRole(timeRole) || slices.ContainsFunc(cells, isEventCell))
}

// isBehaviourTable reports whether t, whose first row is h, must be checked or rejected. One exact stream column
// decides it. Otherwise it takes two indicators, in the header or in the body. The worker w may be nil.
func (t *rawTable) isBehaviourTable(h header, w *worker) bool {
	if !t.hasHeader && !t.rows[0].hasLeadingPipe && t.summarizeBody(h).eventColumnCount == 0 {
		return false // prose that contains a pipe
	}
	if h.hasStreamColumn() {
		return true
	}
	body := t.summarizeBody(h)
	hasEvent := body.eventColumnCount > 0
	hasInput, hasOutput := h.hasGuessedRole(inputRole), h.hasGuessedRole(outputRole)
	if w != nil && hasEvent && (hasInput && hasOutput || body.hasInstant && (hasInput || hasOutput || body.eventColumnCount > 1)) {
		return true
	}
	return (body.hasInstant || hasEvent || w != nil && hasInput && hasOutput) && h.refersToStreams(w)
}

// bodySummary describes the rows below the first one.
type bodySummary struct {
	// eventColumnCount counts the columns in which a cell starts with a row literal or with "No events".
	eventColumnCount int
	// hasInstant is set by a clock time in any column, or by an instant of any notation in a time column.
	hasInstant bool
}

func (t *rawTable) summarizeBody(h header) (summary bodySummary) {
	timeIndex := slices.IndexFunc(h, func(c column) bool { return c.guessRole() == timeRole })
	eventColumns := map[int]bool{}
	for _, row := range t.rows[1:] {
		for index, cell := range t.readCells(row) {
			if isEventCell(cell) {
				eventColumns[index] = true
			} else if !summary.hasInstant && (index == timeIndex || strings.Contains(cell.Text, ":")) {
				summary.hasInstant = isInstant(cell)
			}
		}
	}
	summary.eventColumnCount = len(eventColumns)
	return summary
}

// refersToStreams reports whether the header has both an input and an output column in a form such as "Inputs to S"
// or "Output: O", or names a stream of w beside such a keyword, or names streams of w in two columns.
func (h header) refersToStreams(w *worker) bool {
	hasPreposition := map[columnRole]bool{}
	streamColumnCount := 0
	for _, c := range h {
		role, words := c.guessRole(), splitWords(c.title.Text)
		if w != nil && slices.ContainsFunc(words, w.hasStream) {
			if streamColumnCount++; streamColumnCount > 1 || role == inputRole || role == outputRole {
				return true
			}
		}
		if len(words) == 3 && slices.Contains([]string{"to", "at", "into"}, strings.ToLower(words[1])) ||
			len(words) == 2 && strings.Contains(c.title.Text, ":") {
			hasPreposition[role] = true
		}
	}
	return hasPreposition[inputRole] && hasPreposition[outputRole]
}

func (h header) hasGuessedRole(role columnRole) bool {
	return slices.ContainsFunc(h, func(c column) bool { return c.guessRole() == role })
}

// keywordRoles maps the words that indicate the role of a column. Words of four letters or more may be misspelt.
var keywordRoles = map[string]columnRole{
	"input": inputRole, "inputs": inputRole, "in": inputRole,
	"output": outputRole, "outputs": outputRole, "out": outputRole,
	"time": timeRole, "timestamp": timeRole,
}

// guessRole returns the role that the title of the column most likely means, or unknownRole.
func (c column) guessRole() columnRole {
	if c.role != unknownRole {
		return c.role
	}
	for index, word := range splitWords(strings.ToLower(c.title.Text)) {
		if role, ok := keywordRoles[word]; ok && (index == 0 || len(word) > 3) {
			return role
		}
		// Nearest accepts distant words too, so the first letter and the length must agree.
		keyword, ok := source.FindNearestName(word, []string{"input", "output"})
		if ok && word[0] == keyword[0] && len(word) >= len(keyword)-1 && len(word) <= len(keyword)+1 {
			return keywordRoles[keyword]
		}
	}
	return unknownRole
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(character rune) bool {
		return character != '_' && !unicode.IsLetter(character) && !unicode.IsDigit(character)
	})
}

// findOrphanedRow returns the first row of t that resembles the body of a behaviour table and has no header.
// previousColumnCount is that of the last behaviour table above t, or 0.
func (t *rawTable) findOrphanedRow(h header, previousColumnCount int) (rawRow, bool) {
	hasTitles := t.hasHeader && slices.ContainsFunc(h, func(c column) bool { return !isBlank(c.title) })
	for index, row := range t.rows {
		if hasTitles && index > 0 && !row.followsGap {
			continue
		}
		summary := t.summarizeRow(row)
		hasEvent, hasSameWidth := summary.eventCellCount > 0, len(row.cells) == previousColumnCount
		if hasEvent && summary.hasInstant ||
			hasEvent && hasSameWidth && (index == 0 || !hasTitles) ||
			!t.hasHeader && (summary.eventCellCount > 1 || hasEvent && row.hasLeadingPipe && previousColumnCount > 0 || summary.hasInstant && hasSameWidth) {
			return row, true
		}
	}
	return rawRow{}, false
}
