package store

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/window/value"
)

// Lookup uses the equalities in a condition to find the entries for which it can be true.
// The caller still evaluates the condition on each.
type Lookup struct {
	indexID int
	// probeExpressions computes the key from the rows in the environment. If it is nil, the store is scanned.
	probeExpressions []*expr.Expr
	keyBuffer        value.Row
}

// RowBinding says where a condition reads the stored row: in a table's slot, or at an offset in a source row.
type RowBinding struct {
	Slot                   expr.Slot
	TableID, Offset, Width int
	// Variants is the run's set, with which an index computes its keys.
	Variants expr.VariantSet
}

// IsStoredColumn reports whether e is an attribute of the stored row.
func (b RowBinding) IsStoredColumn(e *expr.Expr) bool {
	column := e.Column
	return column != nil && column.Slot == b.Slot && (b.Slot != expr.Stored || column.Table == b.TableID) &&
		column.Index >= b.Offset && column.Index < b.Offset+b.Width
}

// equality is stored == probe, with both operands of one type.
type equality struct {
	stored, probe *expr.Expr
	// column is the attribute that stored reads if that is usable as a key without conversion, and otherwise -1.
	column int
}

// NewLookup adds to layout the index that condition can use, if there is one. condition may be nil.
func NewLookup(layout *Layout, condition *expr.Expr, binding RowBinding) *Lookup {
	equalities := binding.findEqualities(condition)
	if len(equalities) == 0 {
		return &Lookup{}
	}
	slices.SortStableFunc(equalities, func(a, b equality) int { return cmp.Compare(a.column, b.column) })
	lookup := &Lookup{keyBuffer: make(value.Row, len(equalities))}
	var columns []int
	for _, e := range equalities {
		lookup.probeExpressions, columns = append(lookup.probeExpressions, e.probe), append(columns, e.column)
	}
	if slices.Contains(columns, -1) {
		lookup.indexID = layout.addIndex(binding.newComputedIndex(equalities))
	} else {
		lookup.indexID = layout.AddColumnIndex(columns)
	}
	return lookup
}

// findEqualities returns the equalities among the conjuncts, up to the first other conjunct
// with a side effect: skipping a row must not skip a fault or a random number.
func (b RowBinding) findEqualities(condition *expr.Expr) (equalities []equality) {
	for _, conjunct := range condition.ListConjuncts() {
		if e, ok := b.matchEquality(conjunct); ok {
			equalities = append(equalities, e)
		} else if conjunct.Traits&(expr.CanFault|expr.HasCallState) != 0 {
			break
		}
	}
	return equalities
}

func (b RowBinding) matchEquality(conjunct *expr.Expr) (match equality, ok bool) {
	if conjunct.Opcode != expr.OpEqual || len(conjunct.Variants) > 0 || conjunct.Traits&(expr.HasCallState|expr.ReadsTable) != 0 {
		return match, false
	}
	stored, probe := conjunct.Args[0], conjunct.Args[1]
	if probe.ContainsNode(b.IsStoredColumn) {
		stored, probe = probe, stored
	}
	readsOtherRow := func(e *expr.Expr) bool { return e.IsAggregate() || e.Column != nil && !b.IsStoredColumn(e) }
	if probe.ContainsNode(b.IsStoredColumn) || !stored.ContainsNode(b.IsStoredColumn) || stored.ContainsNode(readsOtherRow) ||
		stored.Traits&(expr.ReadsClock|expr.ReadsTimestamp) != 0 {
		return match, false
	}
	commonType := max(stored.Type, probe.Type)
	match = equality{stored: stored, probe: probe, column: -1}
	if stored.Column != nil && stored.Type == commonType && !commonType.IsFloating() {
		match.column = stored.Column.Index - b.Offset
	}
	if commonType.IsNumber() {
		match.stored, match.probe = expr.PromoteType(stored, commonType), expr.PromoteType(probe, commonType)
	}
	return match, true
}

// SplitEquality returns the operands of conjunct, converted to one type, if it is an equality
// between an expression over only the stored row and an expression that does not read that row.
func (b RowBinding) SplitEquality(conjunct *expr.Expr) (stored, probe *expr.Expr, ok bool) {
	match, ok := b.matchEquality(conjunct)
	return match.stored, match.probe, ok
}

func (b RowBinding) newComputedIndex(equalities []equality) *indexDefinition {
	row := make(value.Row, b.Offset+b.Width)
	index := &indexDefinition{
		columns: ListLeadingColumns(b.Width), rowBuffer: row[b.Offset:], keyBuffer: make(value.Row, len(equalities)),
		env: &expr.Env{Input: row, Stored: slices.Repeat([]value.Row{row}, b.TableID+1), Variants: b.Variants},
	}
	for _, e := range equalities {
		index.keyExpressions = append(index.keyExpressions, e.stored)
	}
	return index
}

// FindCandidates returns the entries of s on which the caller must evaluate the condition.
func (l *Lookup) FindCandidates(s *Store, env *expr.Env) List {
	if l.probeExpressions == nil || s.entryCount == 0 || s.indexes[l.indexID].isDisabled ||
		!EvaluateKey(l.keyBuffer, l.probeExpressions, env) {
		return s.entries
	}
	if slices.ContainsFunc(l.keyBuffer, value.Value.IsNull) {
		return List{} // null equals nothing
	}
	return s.FindByKey(l.indexID, l.keyBuffer)
}

// FindColumnProbes maps each stored attribute that condition equates with another expression to that expression.
// It omits floating-point attributes, and expressions that can fault.
func (b RowBinding) FindColumnProbes(condition *expr.Expr) map[int]*expr.Expr {
	probes := map[int]*expr.Expr{}
	for _, e := range b.findEqualities(condition) {
		if e.column >= 0 && e.probe.Traits&expr.CanFault == 0 {
			probes[e.column] = e.probe
		}
	}
	return probes
}
