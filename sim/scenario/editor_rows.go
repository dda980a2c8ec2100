package scenario

import (
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/window/value"
)

// editRows applies entry to its node n in place. It returns false, and changes nothing, if the syntax of n does not allow that.
// Under headers or dotted keys, rows can be replaced and removed, but not inserted.
func (e *editor) editRows(entry *EntryEdit, n tomltree.Node) bool {
	if !entry.IsChanged() {
		return true
	}
	isList, rows := isListOfRows(n), []tomltree.Node{n}
	if isList {
		rows = slices.Collect(n.IterateChildren())
	}
	cellEdits, ok := listCellEdits(entry, rows)
	if !ok || n.GetForm() != tomltree.Inline && (entry.insertsRows() || entry.IsEmpty()) {
		return false
	}
	for _, cell := range cellEdits {
		e.ReplaceValue(cell.node, cell.text)
	}
	switch {
	case len(rows) == 0 && !n.HasComments():
		e.ReplaceValue(n, entry.GetResult().formatTOML(n.GetIndent()))
	case isList:
		e.editRowList(entry, n, rows)
	default:
		e.editSingleRow(entry, n)
	}
	return true
}

// cellEdit replaces the value at node with text.
type cellEdit struct {
	node tomltree.Node
	text string
}

// listCellEdits returns the values that the replacements change. ok is false if one is not inline, or contains a comment.
func listCellEdits(entry *EntryEdit, rows []tomltree.Node) (cellEdits []cellEdit, ok bool) {
	attributes := entry.Original.Stream.Attributes
	for i, edit := range entry.RowEdits {
		if edit.Removed || !edit.IsReplaced() {
			continue
		}
		index := -1
		for n := range rows[i].IterateChildren() {
			if index++; rows[i].GetKind() == tomltree.Table {
				index = attributes.FindIndex(n.GetKey())
			}
			text := edit.Replacement.FormatCellTOML(attributes, index)
			if text == entry.Original.Rows[i].FormatCellTOML(attributes, index) {
				continue
			}
			if n.GetForm() != tomltree.Inline || n.HasComments() {
				return nil, false
			}
			cellEdits = append(cellEdits, cellEdit{n, text})
		}
	}
	return cellEdits, true
}

func (e *editor) editRowList(entry *EntryEdit, list tomltree.Node, rows []tomltree.Node) {
	for _, text := range entry.formatNewRows(entry.Prepended) {
		e.InsertFirst(list, text)
	}
	for i, edit := range entry.RowEdits {
		if edit.Removed {
			e.RemoveNode(rows[i])
		}
		for _, text := range entry.formatNewRows(edit.InsertedAfter) {
			e.InsertAfter(rows[i], text)
		}
	}
}

// editSingleRow edits a row that has no enclosing list, and adds the list if the result requires one.
func (e *editor) editSingleRow(entry *EntryEdit, row tomltree.Node) {
	switch {
	case entry.IsEmpty():
		e.ClearValue(row)
	case entry.insertsRows() || row.GetKind() == tomltree.Array && entry.GetEditedRow(0).isAmbiguousWithList():
		before := append(entry.formatNewRows(entry.Prepended), "")
		after := append([]string{""}, entry.formatNewRows(entry.RowEdits[0].InsertedAfter)...)
		e.WrapValue(row, "["+strings.Join(before, ", "), strings.Join(after, ", ")+"]")
	}
}

func (e *EntryEdit) formatNewRows(rows []value.Row) []string {
	return mapToStrings(rows, func(row value.Row) string { return Row{Values: row}.FormatTOML(e.Original.Stream.Attributes) })
}
