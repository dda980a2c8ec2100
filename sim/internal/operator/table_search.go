package operator

import (
	"iter"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// keyedSearch evaluates a condition on a table as Siddhi's indexes do. With no variant, it finds the documented rows.
type keyedSearch struct {
	table    *table
	env      *expr.Env
	root     *searchNode
	binding  store.RowBinding
	variants deviation.Set
	// joinRow is the part of a join's source row that receives each stored row. Other conditions read Env.Stored.
	joinRow value.Row
}

// noLimit is the limit of a search for all matches.
const noLimit = math.MaxInt

// newKeyedSearch returns nil if no variant applies. candidates lists the deviations that the caller has found to apply.
func (t *table) newKeyedSearch(root *searchNode, binding store.RowBinding, pos source.Pos, candidates ...*deviation.Deviation) *keyedSearch {
	r := t.stream.runtime
	if len(t.keyIndexes) == 0 {
		return nil
	}
	if root.containsNode((*searchNode).canProbeNull) {
		candidates = append(candidates, deviation.NullKey)
	}
	if root.containsNode(t.isTypeSensitive) {
		candidates = append(candidates, deviation.KeyType)
	}
	if call := findEmptyCall(root.condition, binding); call != nil && r.selectVariant(deviation.KeyedCall, call.Syntax.GetStart()) {
		r.rejectApp(deviation.KeyedCall, call.Syntax.GetStart(), "a condition on "+t.stream.Name+", which has a key or an index, cannot call a function without arguments")
	}
	if root.containsNode(isCompositeRange) && r.selectVariant(deviation.CompositeKey, pos) {
		r.rejectApp(deviation.CompositeKey, pos, "a lookup by the whole primary key of "+t.stream.Name+" cannot also compare a part of it with another operator")
	}
	s := &keyedSearch{table: t, env: &r.Env, root: root, binding: binding, variants: r.selectVariants(pos, candidates...)}
	if s.variants.IsEmpty() && !t.keepsStaleKeys {
		return nil
	}
	s.addLookups(root, nil)
	return s
}

// listKeyOrderDeviations returns composite-key if root looks up a key whose attributes are not in the table's order.
func (t *table) listKeyOrderDeviations(root *searchNode) []*deviation.Deviation {
	if !slices.IsSorted(t.stream.Key) && root.containsNode(func(n *searchNode) bool { return n.isEquality() && n.isOnCompositeKey() }) {
		return []*deviation.Deviation{deviation.CompositeKey}
	}
	return nil
}

// findEmptyCall returns the first call without arguments that Siddhi's planner visits in e, or nil.
// The planner leaves a call at the first argument that reads the table.
func findEmptyCall(e *expr.Expr, binding store.RowBinding) *expr.Expr {
	if e == nil {
		return nil
	}
	call, isCall := e.Syntax.(*query.Call)
	if isCall && len(call.Args) == 0 {
		return e
	}
	for _, arg := range e.Args {
		if found := findEmptyCall(arg, binding); found != nil || isCall && arg.ContainsNode(binding.IsStoredColumn) {
			return found
		}
	}
	return nil
}

func isCompositeRange(n *searchNode) bool {
	return n.kind == indexSearch && n.isOnCompositeKey() && !n.isEquality()
}

func (n *searchNode) canProbeNull() bool {
	if e := n.condition; n.kind != indexSearch && e != nil && (e.Opcode == expr.OpColumn || e.Opcode == expr.OpCall) {
		return true
	}
	return n.kind == indexSearch && slices.ContainsFunc(n.comparisons, func(c keyComparison) bool {
		return c.opcode == expr.OpIsNull || c.probe != nil && !c.probe.Constant
	})
}

// isTypeSensitive reports whether the index and the operators of n can compare a probe differently.
func (t *table) isTypeSensitive(n *searchNode) bool {
	return n.kind == indexSearch && slices.ContainsFunc(n.comparisons, func(c keyComparison) bool {
		columnType := t.stream.Attributes[c.column].Type
		return c.probe != nil && (c.probe.Type != columnType || columnType.IsFloating())
	})
}

// addLookups adds the store's indexes for n. enclosing is the lookup of a condition that will filter the rows of n, or nil.
func (s *keyedSearch) addLookups(n *searchNode, enclosing *store.Lookup) {
	if n.lookup = enclosing; enclosing == nil {
		n.lookup = store.NewLookup(s.table.layout, n.condition, s.binding)
	}
	if n.isEquality() {
		n.indexID = s.table.layout.AddColumnIndex(n.index.storedColumns)
	}
	if n.kind == indexSearch {
		n.keyBuffer = slices.Repeat(value.Row{value.OfBool(true)}, len(n.index.storedColumns))
	}
	for _, operand := range n.operands {
		if n.kind == filteredSearch || n.kind == intersectSearch {
			s.addLookups(operand, n.lookup)
		} else {
			s.addLookups(operand, nil)
		}
	}
}

// bindRow makes conditions read entry as the stored row.
func (s *keyedSearch) bindRow(entry *store.Entry) {
	if s.joinRow != nil {
		copy(s.joinRow, entry.Event.Row)
	} else {
		s.env.Stored[s.binding.TableID] = entry.Event.Row
	}
}

func (s *keyedSearch) isTrueFor(condition *expr.Expr, entry *store.Entry) bool {
	if s.bindRow(entry); condition != nil && len(s.table.mistypedCells) > 0 {
		if _, mistyped := s.evaluateUntilMistyped(condition, entry); mistyped != nil {
			s.throwComparisonException(mistyped)
		}
	}
	return condition == nil || s.isTrue(condition)
}

// isTrue evaluates a part of the condition that Siddhi unboxes.
func (s *keyedSearch) isTrue(condition *expr.Expr) bool {
	result := condition.Eval(s.env)
	if result.IsNull() && s.variants.Contains(deviation.NullKey) {
		deviation.NullKey.ThrowException("a condition on " + s.table.stream.Name + " is null")
	}
	return result.Bool()
}

// findAllMatches returns the rows that a join or an update finds. It reuses the array of empty.
func (s *keyedSearch) findAllMatches(empty []*store.Entry) []*store.Entry {
	matches, n := s.appendMatches(empty, s.root, noLimit), s.root.skipGuards()
	if s.table.hasPrimaryKey && (n.kind == constantSearch || n.kind == complementSearch || n.getCost() == scanCost) {
		return matches // Siddhi iterates over the primary key's map, which can contain equal rows
	}
	return s.table.deleteEqualMatches(matches)
}

// countMatches returns the number of distinct rows that n finds. It leaves found.matches empty.
func (s *keyedSearch) countMatches(n *searchNode, found *buffer) int {
	matches := s.table.deleteEqualMatches(s.appendMatches(found.matches[:0], n, noLimit))
	found.matches = matches[:0]
	return len(matches)
}

// appendMatches appends the rows that n finds. It may stop once matches has limit elements.
func (s *keyedSearch) appendMatches(matches []*store.Entry, n *searchNode, limit int) []*store.Entry {
	start := len(matches)
	switch {
	case n.kind == guardedSearch:
		if s.isTrue(n.operands[1].condition) {
			return s.appendMatches(matches, n.operands[0], limit)
		}
		return matches
	case n.kind == constantSearch && n.condition != nil && !s.isTrue(n.condition):
		return matches
	case n.kind == constantSearch || n.getCost() == scanCost || isCompositeRange(n):
		return s.appendScanned(matches, n, limit)
	case n.kind == indexSearch:
		return s.appendIndexed(matches, n, n.comparisons[0].opcode, limit)
	case n.kind == filteredSearch || n.kind == intersectSearch:
		matches = s.appendMatches(matches, n.operands[0], noLimit)
		return matches[:start+len(slices.DeleteFunc(matches[start:], func(entry *store.Entry) bool { return !s.isTrueFor(n.condition, entry) }))]
	case n.kind == unionSearch:
		if matches = s.appendMatches(matches, n.operands[0], limit); len(matches) >= limit {
			return matches
		}
		matches = s.appendMatches(matches, n.operands[1], limit)
		s.table.rows.SortEntries(matches[start:])
		return matches[:start+len(slices.Compact(matches[start:]))]
	}
	matches = s.appendMatches(matches, n.operands[0], noLimit)
	end := len(matches)
	markEntries(matches[start:end], true)
	for entry := range s.table.rows.GetEntries().IterateEntries() {
		if !entry.IsMarked && s.table.isVisible(entry) {
			matches = append(matches, entry)
		}
	}
	markEntries(matches[start:end], false)
	return slices.Delete(matches, start, end)
}

func markEntries(entries []*store.Entry, isMarked bool) {
	for _, entry := range entries {
		entry.IsMarked = isMarked
	}
}

func (s *keyedSearch) appendScanned(matches []*store.Entry, n *searchNode, limit int) []*store.Entry {
	for entry := range n.lookup.FindCandidates(s.table.rows, s.env).IterateEntries() {
		if s.table.isVisible(entry) && s.isTrueFor(n.condition, entry) {
			if matches = append(matches, entry); len(matches) >= limit {
				break
			}
		}
	}
	return matches
}

// appendIndexed appends the rows whose key in n.index has the relation opcode to the probes.
func (s *keyedSearch) appendIndexed(matches []*store.Entry, n *searchNode, opcode expr.Opcode, limit int) []*store.Entry {
	if !s.evaluateProbes(n) {
		return s.appendScanned(matches, n, limit)
	}
	candidates, isEquality := s.table.rows.GetEntries(), n.isEquality()
	if isEquality {
		candidates = s.table.rows.FindByKey(n.indexID, n.keyBuffer)
	} else if opcode == n.comparisons[0].opcode {
		candidates = n.lookup.FindCandidates(s.table.rows, s.env)
	}
	for entry := range candidates.IterateEntries() {
		key := entry.Event.Row[n.index.storedColumns[0]]
		if isEquality || s.table.isIndexed(n.index, entry) && !key.IsNull() && acceptsOrdering(opcode, value.Compare(key, n.keyBuffer[0])) {
			if matches = append(matches, entry); len(matches) >= limit {
				break
			}
		}
	}
	return matches
}

func acceptsOrdering(opcode expr.Opcode, ordering int) bool {
	if ordering == 0 {
		return opcode == expr.OpLessEqual || opcode == expr.OpGreaterEqual
	}
	return opcode == expr.OpNotEqual || (ordering < 0) == (opcode == expr.OpLess || opcode == expr.OpLessEqual)
}

// evaluateProbes fills n.keyBuffer, or throws. It returns false if the documented comparison applies instead of the index.
func (s *keyedSearch) evaluateProbes(n *searchNode) (usesIndex bool) {
	t, usesIndex := s.table, true
	if n.isOnCompositeKey() && s.variants.Contains(deviation.CompositeKey) {
		deviation.CompositeKey.ThrowException("the primary key of " + t.stream.Name + " does not list its attributes in the table's order")
	}
	for i, c := range n.comparisons {
		attribute, probe := t.stream.Attributes[c.column], value.Value{}
		if c.probe != nil {
			probe = c.probe.Eval(s.env)
		} else if c.opcode == expr.OpColumn {
			probe = value.OfBool(true)
		}
		switch n.keyBuffer[i] = probe; {
		case probe.IsNull() && !s.variants.Contains(deviation.NullKey):
			usesIndex = false
		case probe.IsNull() && n.index.isSorted:
			deviation.NullKey.ThrowException("the index on " + t.stream.Name + "." + attribute.Name + " was searched for a null")
		case n.index.mistypedKeyType != value.Null:
			t.throwOnMistypedKey(n.index, probe.Type())
			n.keyBuffer[i] = expr.ConvertValue(probe, attribute.Type)
		case probe.IsNull() || probe.Type() == attribute.Type && !attribute.Type.IsFloating():
		case !s.variants.Contains(deviation.KeyType):
			usesIndex = false
		case probe.Type() == attribute.Type:
		case n.index.isSorted && t.rows.Len() > 0:
			deviation.KeyType.ThrowException("the index on " + t.stream.Name + "." + attribute.Name + ": expected " + attribute.Type.String() + ", got " + probe.Type().String())
		case probe.Type().IsInteger() == attribute.Type.IsInteger():
			usesIndex = false // a composite key is compared as text, in which int and long are equal
		default:
			n.keyBuffer[i] = value.OfString("") // equal to no number
		}
	}
	return usesIndex
}

// containsMatch evaluates IN.
func (s *keyedSearch) containsMatch(n *searchNode, found *buffer) bool {
	switch t := s.table; {
	case n.kind == guardedSearch:
		return s.isTrue(n.operands[1].condition) && s.containsMatch(n.operands[0], found)
	case n.isScan() && n.canProbeNull() && s.variants.Contains(deviation.NullKey):
		return s.scanUntilDecided(n.condition, t.rows.GetEntries().IterateEntries())
	case n.kind == complementSearch && t.keepsStaleKeys && n.getCost() != scanCost:
		return s.countMatches(n.operands[0], found) != t.countVisibleRows()
	case !s.variants.Contains(deviation.KeyedIn) || !isMisreadByIn(n):
		found.matches = s.appendMatches(found.matches, n, 1)
	case n.kind == constantSearch:
		return s.isTrue(n.condition)
	case n.comparisons[0].opcode == expr.OpNotEqual:
		return t.hasSeveralKeys(n.index)
	default:
		found.matches = s.appendIndexed(found.matches, n, mirroredOpcodes[n.comparisons[0].opcode], 1)
	}
	return len(found.matches) > 0
}

// scanUntilDecided evaluates IN for a condition that throws where it is null or compares a mistyped cell.
// The first of candidates in Siddhi's order that matches or throws decides.
func (s *keyedSearch) scanUntilDecided(condition *expr.Expr, candidates iter.Seq[*store.Entry]) bool {
	t, primary := s.table, s.table.getPrimaryIndex()
	var first *store.Entry
	isFirstMatch := false
	for entry := range candidates {
		if !t.isVisible(entry) {
			continue
		}
		s.bindRow(entry)
		result, mistyped := s.evaluateUntilMistyped(condition, entry)
		isMatch := mistyped == nil && !result.IsNull() && result.Bool()
		switch {
		case !isMatch && mistyped == nil && (!result.IsNull() || !s.variants.Contains(deviation.NullKey)):
		case first == nil:
			first, isFirstMatch = entry, isMatch
		case primary != nil && primary.isSorted:
			if column := primary.storedColumns[0]; value.Compare(entry.Event.Row[column], first.Event.Row[column]) < 0 {
				first, isFirstMatch = entry, isMatch
			}
		case isMatch != isFirstMatch:
			t.stream.runtime.markHashOrder()
			return s.isTrueFor(condition, first)
		}
	}
	return first != nil && s.isTrueFor(condition, first)
}

// isMisreadByIn reports whether keyed-in applies to n.
func isMisreadByIn(n *searchNode) bool {
	if n.kind != indexSearch || n.isOnCompositeKey() {
		return n.kind == constantSearch
	}
	opcode := n.comparisons[0].opcode
	return opcode == expr.OpNotEqual || opcode == expr.OpLessEqual || opcode == expr.OpGreaterEqual
}

func (t *table) hasSeveralKeys(index *keyIndex) bool {
	var first *store.Entry
	for entry := range t.rows.GetEntries().IterateEntries() {
		switch column := index.storedColumns[0]; {
		case !t.isIndexed(index, entry):
		case first == nil:
			first = entry
		case !value.Equal(first.Event.Row[column], entry.Event.Row[column]):
			return true
		}
	}
	return false
}
