package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// keyedJoinSide finds the rows of a table with a key or an index for a join, under the Siddhi semantics.
type keyedJoinSide struct {
	table *table
	// search is nil if the documented lookup finds the same rows.
	search *keyedSearch
	// sortsByKey selects key-order. isHashed is true if Siddhi's order is that of a hash table.
	sortsByKey, isHashed bool
}

// newKeyedJoinSide returns nil if Siddhi keeps the table as a list. sideRow is where condition reads the stored row.
func (t *table) newKeyedJoinSide(q *compiledQuery, condition *expr.Expr, binding store.RowBinding, sideRow value.Row) *keyedJoinSide {
	r, pos := q.runtime, q.Syntax.Join.Pos
	if len(t.keyIndexes) == 0 || r.config.Semantics.Mode != semantics.Siddhi {
		return nil
	}
	root := t.planSearch(condition, binding)
	side := &keyedJoinSide{table: t, search: t.newKeyedSearch(root, binding, pos, t.listKeyOrderDeviations(root)...), isHashed: true}
	if side.search != nil {
		side.search.joinRow = sideRow
	}
	n, primary := root.skipGuards(), t.getPrimaryIndex()
	if primary != nil && primary.isSorted && !n.isEquality() {
		side.isHashed = n.usesIndex() && n.getCost() != scanCost && n.kind != complementSearch && n.index != primary
		side.sortsByKey = !side.isHashed && r.selectVariant(deviation.KeyOrder, pos)
	}
	return side
}

// applyRowOrder takes matches in insertion order.
func (s *keyedJoinSide) applyRowOrder(matches []*store.Entry) {
	switch {
	case len(matches) < 2:
	case s.isHashed:
		s.table.stream.runtime.markHashOrder()
	case s.sortsByKey:
		column := s.table.getPrimaryIndex().storedColumns[0]
		slices.SortFunc(matches, func(a, b *store.Entry) int { return value.Compare(a.Event.Row[column], b.Event.Row[column]) })
	}
}
