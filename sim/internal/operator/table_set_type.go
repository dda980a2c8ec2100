package operator

import (
	"cmp"
	"iter"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// storedCell identifies one attribute of one stored row.
type storedCell struct {
	entry  *store.Entry
	column int
}

// typeCheck is the variant of set-type for one condition. Siddhi's SET does not convert a number, and
// a comparison throws on it. The table stores the converted number, and records the cell in mistypedCells.
type typeCheck struct {
	keyedSearch
	condition *expr.Expr
	// lookup finds the rows for which Siddhi can reach such a comparison.
	lookup *store.Lookup
	// scansKeyedTable is true if Siddhi scans the table in the order of a key or of a hash table.
	scansKeyedTable bool
}

func isConverted(assignment plan.Assignment) bool {
	return assignment.Value.Opcode == expr.OpConvert && assignment.Value.Syntax == nil
}

// findConvertingSet returns the position of a SET that converts a value for column.
func (t *table) findConvertingSet(column int) (pos source.Pos, isFound bool) {
	for _, q := range t.stream.runtime.app.Queries {
		if q.Target == t.stream.Stream && q.Change != nil &&
			slices.ContainsFunc(q.Change.Set, func(a plan.Assignment) bool { return a.Index == column && isConverted(a) }) {
			return getSetPos(q), true
		}
	}
	return pos, false
}

// newTypeCheck returns nil unless condition compares an attribute that a SET converts. joinRow is nil outside a join.
func (t *table) newTypeCheck(condition *expr.Expr, binding store.RowBinding, joinRow value.Row) *typeCheck {
	var setPos source.Pos
	comparesConverted := func(e *expr.Expr) bool {
		return e.Opcode.IsComparison() && slices.ContainsFunc(e.Args, func(arg *expr.Expr) (isFound bool) {
			if binding.IsStoredColumn(arg) {
				setPos, isFound = t.findConvertingSet(arg.Column.Index - binding.Offset)
			}
			return isFound
		})
	}
	r := t.stream.runtime
	if !condition.ContainsNode(comparesConverted) || !r.selectVariant(deviation.SetType, setPos) {
		return nil
	}
	t.enableTypeTracking()
	root := t.planSearch(condition, binding)
	if t.keepsStaleKeys && root.usesIndex() && root.getCost() != scanCost {
		return nil // the keyedSearch checks the rows that the index finds
	}
	// A scan evaluates the conjuncts from the left, so only those before the comparison exclude a row.
	prefix := condition
	for isScan := !root.usesIndex(); isScan && prefix.ContainsNode(comparesConverted); {
		if prefix.Opcode != expr.OpAnd {
			prefix = nil
			break
		}
		prefix = prefix.Args[0]
	}
	return &typeCheck{
		table: t, env: &r.Env, binding: binding, joinRow: joinRow, condition: condition, lookup: store.NewLookup(t.layout, prefix, binding),
		scansKeyedTable: len(t.keyIndexes) > 0 && root.isScan() && !root.canProbeNull(),
	}
}

func (t *table) enableTypeTracking() {
	if t.mistypedCells == nil {
		t.mistypedCells = map[storedCell]value.Type{}
	}
}

// selectKeyTypeCheck selects set-type if a SET converts the key of a sorted index.
func (t *table) selectKeyTypeCheck() {
	for _, index := range t.keyIndexes {
		if pos, isFound := t.findConvertingSet(index.columns[0]); isFound && index.isSorted && t.stream.runtime.selectVariant(deviation.SetType, pos) {
			t.enableTypeTracking()
		}
	}
}

// isIndexEmpty reports whether index contains no row.
func (t *table) isIndexEmpty(index *keyIndex) bool {
	for entry := range t.rows.GetEntries().IterateEntries() {
		if t.isIndexed(index, entry) {
			return false
		}
	}
	return true
}

// throwOnMistypedKey throws if a sorted index contains keys of another type. keyType is value.Null for the attribute's type.
func (t *table) throwOnMistypedKey(index *keyIndex, keyType value.Type) {
	if index.isSorted && keyType != index.mistypedKeyType && !t.isIndexEmpty(index) {
		attribute := t.stream.Attributes[index.columns[0]]
		deviation.SetType.ThrowException("the index on " + t.stream.Name + "." + attribute.Name +
			": expected " + cmp.Or(index.mistypedKeyType, attribute.Type).String() + ", got " + cmp.Or(keyType, attribute.Type).String())
	}
}

// acceptKeyType precedes the insertion of the incoming row into index.
func (t *table) acceptKeyType(index *keyIndex) {
	keyType := value.Null
	if t.incomingTypes != nil && index.isSorted {
		keyType = t.incomingTypes[index.columns[0]]
	}
	t.throwOnMistypedKey(index, keyType)
	index.mistypedKeyType = keyType
}

// getAssignedType returns the type that assignment stores under set-type, or value.Null if it is the attribute's.
func getAssignedType(assignment plan.Assignment) value.Type {
	if isConverted(assignment) {
		return assignment.Value.Args[0].Type
	}
	return value.Null
}

// listTypes returns the incomingTypes of entry after assignments, or nil without set-type.
func (t *table) listTypes(entry *store.Entry, assignments []plan.Assignment) []value.Type {
	if t.mistypedCells == nil {
		return nil
	}
	types := make([]value.Type, len(t.stream.Attributes))
	for column := range types {
		types[column] = t.mistypedCells[storedCell{entry, column}]
	}
	for _, assignment := range assignments {
		types[assignment.Index] = getAssignedType(assignment)
	}
	return types
}

// insertWithTypes is insertEvent for a row with the types that listTypes returned.
func (t *table) insertWithTypes(event window.Event, types []value.Type, isEmitted bool) {
	if t.mistypedCells != nil {
		t.incomingTypes = types
		defer func() { t.incomingTypes = nil }()
	}
	t.insertEvent(event, isEmitted)
}

// changesType reports whether the assignments of w change the type in column of entry, which Siddhi takes for a new value.
func (w *tableWriter) changesType(entry *store.Entry, column int) bool {
	return w.table.mistypedCells != nil && slices.ContainsFunc(w.assignments, func(a plan.Assignment) bool {
		return a.Index == column && getAssignedType(a) != w.table.mistypedCells[storedCell{entry, column}]
	})
}

// recordTypes updates mistypedCells after assignments to entry.
func (t *table) recordTypes(entry *store.Entry, assignments []plan.Assignment) {
	for _, assignment := range assignments {
		if cell := (storedCell{entry, assignment.Index}); isConverted(assignment) {
			t.mistypedCells[cell] = getAssignedType(assignment)
		} else {
			delete(t.mistypedCells, cell)
		}
	}
}

// resetTypes replaces the cells of entry, which the store may have reused for a new row, with incomingTypes.
func (t *table) resetTypes(entry *store.Entry) {
	for column := 0; column < len(t.stream.Attributes) && len(t.mistypedCells) > 0; column++ {
		delete(t.mistypedCells, storedCell{entry, column})
	}
	for column, assignedType := range t.incomingTypes {
		if assignedType != value.Null {
			t.mistypedCells[storedCell{entry, column}] = assignedType
		}
	}
}

// canThrow reports whether the table has a mistyped cell. c may be nil.
func (c *typeCheck) canThrow() bool { return c != nil && len(c.table.mistypedCells) > 0 }

func (c *typeCheck) iterateCandidates() iter.Seq[*store.Entry] {
	return c.lookup.FindCandidates(c.table.rows, c.env).IterateEntries()
}

// scanUntilMistyped returns the matches that were inserted before the first row whose comparison throws,
// and the operand that is mistyped in that row, or nil. c may be nil.
func (c *typeCheck) scanUntilMistyped() (matches []*store.Entry, mistyped *expr.Expr) {
	if !c.canThrow() {
		return nil, nil
	}
	candidates := slices.Collect(c.iterateCandidates())
	c.table.rows.SortEntries(candidates)
	matches = candidates[:0]
	for _, entry := range candidates {
		c.bindRow(entry)
		if result, mistyped := c.evaluateUntilMistyped(c.condition, entry); mistyped != nil {
			return matches, mistyped
		} else if result.Bool() {
			matches = append(matches, entry)
		}
	}
	return matches, nil
}

// throwOnMistypedRow precedes a search for all matches. c may be nil.
func (c *typeCheck) throwOnMistypedRow() {
	if _, mistyped := c.scanUntilMistyped(); mistyped != nil {
		c.throwComparisonException(mistyped)
	}
}

// throwBeforeFirstMatch precedes IN, which stops at a match. c may be nil.
func (c *typeCheck) throwBeforeFirstMatch() {
	if matches, mistyped := c.scanUntilMistyped(); mistyped != nil && len(matches) == 0 {
		c.throwComparisonException(mistyped)
	}
}

// throwOnMistypedRow precedes the change for cause. Without a key or an index, Siddhi changes each row as it scans it.
func (w *tableWriter) throwOnMistypedRow(cause window.Event, scratch *buffer) {
	matches, mistyped := w.typeCheck.scanUntilMistyped()
	switch {
	case mistyped == nil:
		return
	case len(matches) == 0 || len(w.table.keyIndexes) > 0:
	case w.Change.Kind == query.Delete:
		w.deleteRows(cause, matches, nil)
	default:
		scratch.matches = matches
		w.updateRows(cause, scratch)
	}
	w.typeCheck.throwComparisonException(mistyped)
}

// evaluateUntilMistyped evaluates e on the bound entry. If it reaches a comparison of a mistyped cell, it returns that operand.
func (s *keyedSearch) evaluateUntilMistyped(e *expr.Expr, entry *store.Entry) (result value.Value, mistyped *expr.Expr) {
	switch {
	case len(s.table.mistypedCells) == 0:
	case e.Opcode == expr.OpAnd || e.Opcode == expr.OpOr:
		if result, mistyped = s.evaluateUntilMistyped(e.Args[0], entry); mistyped == nil && result.Bool() == (e.Opcode == expr.OpAnd) {
			result, mistyped = s.evaluateUntilMistyped(e.Args[1], entry)
		}
		return value.OfBool(result.Bool()), mistyped
	case e.Opcode == expr.OpNot:
		result, mistyped = s.evaluateUntilMistyped(e.Args[0], entry)
		return value.OfBool(!result.Bool()), mistyped
	case e.Opcode.IsComparison() && !e.Args[0].Eval(s.env).IsNull() && !e.Args[1].Eval(s.env).IsNull():
		for _, arg := range e.Args {
			if s.binding.IsStoredColumn(arg) && s.table.mistypedCells[storedCell{entry, arg.Column.Index - s.binding.Offset}] != value.Null {
				return value.Value{}, arg
			}
		}
	}
	return e.Eval(s.env), nil
}

func (s *keyedSearch) throwComparisonException(mistyped *expr.Expr) {
	stream := s.table.stream
	deviation.SetType.ThrowException("a comparison of " + stream.Name + "." + stream.Attributes[mistyped.Column.Index-s.binding.Offset].Name +
		": expected " + mistyped.Type.String() + ", got the type that SET assigned")
}

// changesKeyType reports whether w assigns a sorted primary key of another type than that of entry, so that the keys are not equal.
func (w *tableWriter) changesKeyType(entry *store.Entry) bool {
	primary := w.table.getPrimaryIndex()
	return w.table.keepsStaleKeys && primary.isSorted && w.changesType(entry, primary.columns[0])
}
