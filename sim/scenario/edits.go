package scenario

import (
	"slices"

	"github.com/windowsim/windowsim/window/value"
)

// Edits is a set of changes to the expectations of a scenario file. The editing API is not stable.
type Edits struct {
	// Entries has one EntryEdit for every expect and table entry of a step, or none if the step is unchanged.
	Entries map[*Step][]*EntryEdit
	// NewSteps must be in time order. Each is inserted after every existing step that starts no later.
	NewSteps []Step
}

// EntryEdit is the change to one expect.Name or table.Name entry.
type EntryEdit struct {
	Original Rows
	IsTable  bool
	// Prepended is inserted before the original rows.
	Prepended []value.Row
	// RowEdits has one element for each original row.
	RowEdits []RowEdit
	// Removed deletes the entry, regardless of its rows.
	Removed bool
	// KeepIfEmpty retains an expect entry as [] if all its rows are removed. A table entry is always retained.
	KeepIfEmpty bool
}

// RowEdit is the change to one row. The zero RowEdit leaves it unchanged.
type RowEdit struct {
	Removed bool
	// Replacement, if it has values, replaces the row. It must omit the same attributes.
	Replacement Row
	// InsertedAfter is inserted after the row.
	InsertedAfter []value.Row
}

// IsReplaced reports whether the row has a replacement.
func (e RowEdit) IsReplaced() bool { return e.Replacement.Values != nil }

// NewEntryEdit returns an edit that leaves original unchanged.
func NewEntryEdit(original Rows, isTable bool) EntryEdit {
	return EntryEdit{Original: original, IsTable: isTable, RowEdits: make([]RowEdit, len(original.Rows))}
}

func (e *EntryEdit) insertsRows() bool {
	return len(e.Prepended) > 0 || slices.ContainsFunc(e.RowEdits, func(edit RowEdit) bool { return len(edit.InsertedAfter) > 0 })
}

// IsChanged reports whether a row is inserted, replaced or removed.
func (e *EntryEdit) IsChanged() bool {
	return e.insertsRows() || slices.ContainsFunc(e.RowEdits, func(edit RowEdit) bool { return edit.Removed || edit.IsReplaced() })
}

// IsEmpty reports whether the edited entry has no rows.
func (e *EntryEdit) IsEmpty() bool {
	return !e.insertsRows() && !slices.ContainsFunc(e.RowEdits, func(edit RowEdit) bool { return !edit.Removed })
}

// GetEditedRow returns the original row at index, or its replacement.
func (e *EntryEdit) GetEditedRow(index int) Row {
	if e.RowEdits[index].IsReplaced() {
		return e.RowEdits[index].Replacement
	}
	return e.Original.Rows[index]
}

// GetResult returns the rows of the edited entry.
func (e *EntryEdit) GetResult() Rows {
	result := NewRows(e.Original.Stream, e.Prepended)
	for i, edit := range e.RowEdits {
		if !edit.Removed {
			result.Rows = append(result.Rows, e.GetEditedRow(i))
		}
		result.Rows = append(result.Rows, NewRows(result.Stream, edit.InsertedAfter).Rows...)
	}
	return result
}
