package operator

import (
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/window/value"
)

// searchKind is the strategy that Siddhi selects for a condition on a table with a key or an index.
type searchKind uint8

const (
	scanSearch       searchKind = iota // evaluates the condition on each row
	constantSearch                     // the condition does not read the table
	indexSearch                        // compares one index with probes
	partialKeySearch                   // compares only a part of a composite key, and so scans
	guardedSearch                      // operands[0] AND a condition that does not read the table, which is operands[1]
	filteredSearch                     // operands[0] AND a condition that needs a scan
	intersectSearch                    // operands[0] AND an indexed condition that costs no less
	unionSearch
	complementSearch
)

// searchNode is the strategy for one subexpression of a condition.
type searchNode struct {
	kind      searchKind
	condition *expr.Expr
	operands  []*searchNode
	// lookup narrows a scan for condition.
	lookup *store.Lookup

	index       *keyIndex
	comparisons []keyComparison // by column, for an indexSearch or a partialKeySearch
	indexID     int
	keyBuffer   value.Row
}

// keyComparison is "column opcode probe". The probe is nil for IS NULL, and for a column that is a condition by itself.
type keyComparison struct {
	column int
	opcode expr.Opcode
	probe  *expr.Expr
}

func (c keyComparison) isEquality() bool { return c.opcode == expr.OpEqual || c.probe == nil }

// mirroredOpcodes maps a comparison to the one that has the same result for swapped operands.
var mirroredOpcodes = map[expr.Opcode]expr.Opcode{
	expr.OpEqual: expr.OpEqual, expr.OpNotEqual: expr.OpNotEqual, expr.OpLess: expr.OpGreater,
	expr.OpGreater: expr.OpLess, expr.OpLessEqual: expr.OpGreaterEqual, expr.OpGreaterEqual: expr.OpLessEqual,
}

// planSearch selects the strategy for condition, which may be nil.
func (t *table) planSearch(condition *expr.Expr, binding store.RowBinding) *searchNode {
	node := &searchNode{condition: condition}
	if !condition.ContainsNode(binding.IsStoredColumn) {
		node.kind = constantSearch
		return node
	}
	switch args := condition.Args; {
	case condition.Opcode == expr.OpColumn:
		t.planComparison(node, condition, keyComparison{opcode: expr.OpColumn}, binding)
	case condition.Opcode == expr.OpIsNull:
		t.planComparison(node, args[0], keyComparison{opcode: expr.OpIsNull}, binding)
	case condition.Opcode.IsComparison() && !args[1].ContainsNode(binding.IsStoredColumn):
		t.planComparison(node, args[0], keyComparison{opcode: condition.Opcode, probe: args[1]}, binding)
	case condition.Opcode.IsComparison() && !args[0].ContainsNode(binding.IsStoredColumn):
		t.planComparison(node, args[1], keyComparison{opcode: mirroredOpcodes[condition.Opcode], probe: args[0]}, binding)
	case condition.Opcode == expr.OpAnd:
		t.planConjunction(node, t.planSearch(args[0], binding), t.planSearch(args[1], binding))
	case condition.Opcode == expr.OpOr:
		if left, right := t.planSearch(args[0], binding), t.planSearch(args[1], binding); !left.isScan() && !right.isScan() {
			node.kind, node.operands = unionSearch, []*searchNode{left, right}
		}
	case condition.Opcode == expr.OpNot:
		if operand := t.planSearch(args[0], binding); !operand.isScan() {
			node.kind, node.operands = complementSearch, []*searchNode{operand}
		}
	}
	return node
}

func (t *table) planComparison(node *searchNode, stored *expr.Expr, comparison keyComparison, binding store.RowBinding) {
	if !binding.IsStoredColumn(stored) {
		return
	}
	comparison.column = stored.Column.Index - binding.Offset
	if index := t.findColumnIndex(comparison.column); index != nil {
		node.kind, node.index, node.comparisons = indexSearch, index, []keyComparison{comparison}
	} else if slices.Contains(t.stream.Key, comparison.column) && comparison.probe != nil {
		node.kind, node.index, node.comparisons = partialKeySearch, t.getPrimaryIndex(), []keyComparison{comparison}
	}
}

// findColumnIndex returns the index on column alone, or nil.
func (t *table) findColumnIndex(column int) *keyIndex {
	for _, index := range t.keyIndexes {
		if len(index.columns) == 1 && index.columns[0] == column {
			return index
		}
	}
	return nil
}

func (t *table) planConjunction(node, left, right *searchNode) {
	if left.isOnCompositeKey() && right.isOnCompositeKey() {
		t.planCompositeKey(node, slices.Concat(right.comparisons, left.comparisons))
		return
	}
	if !left.usesIndex() || right.usesIndex() && right.getCost() < left.getCost() {
		left, right = right, left
	}
	switch {
	case !left.usesIndex():
	case right.kind == constantSearch:
		node.kind, node.operands = guardedSearch, []*searchNode{left, right}
	case right.isScan():
		node.kind, node.operands = filteredSearch, []*searchNode{left}
	default:
		node.kind, node.operands = intersectSearch, []*searchNode{left}
	}
}

// planCompositeKey uses the primary key if comparisons has an equality for each of its columns.
func (t *table) planCompositeKey(node *searchNode, comparisons []keyComparison) {
	node.kind, node.index, node.comparisons = partialKeySearch, t.getPrimaryIndex(), comparisons
	for _, column := range t.stream.Key {
		if !slices.ContainsFunc(comparisons, func(c keyComparison) bool { return c.column == column && c.isEquality() }) {
			return
		}
	}
	if node.kind = indexSearch; node.isEquality() {
		// The first comparison of a column, which is the rightmost in the condition, replaces the others.
		slices.SortStableFunc(comparisons, func(a, b keyComparison) int { return a.column - b.column })
		node.comparisons = slices.CompactFunc(comparisons, func(a, b keyComparison) bool { return a.column == b.column })
	}
}

func (n *searchNode) isScan() bool { return n.kind == scanSearch || n.kind == partialKeySearch }

func (n *searchNode) usesIndex() bool { return !n.isScan() && n.kind != constantSearch }

func (n *searchNode) isOnCompositeKey() bool { return n.index != nil && len(n.index.columns) > 1 }

// isEquality reports whether n looks up one key in one index.
func (n *searchNode) isEquality() bool {
	return n.kind == indexSearch && !slices.ContainsFunc(n.comparisons, func(c keyComparison) bool { return !c.isEquality() })
}

// The costs by which Siddhi selects an operand of AND.
const (
	equalityCost = iota
	rangeCost
	scanCost
)

func (n *searchNode) getCost() int {
	switch {
	case n.isEquality():
		return equalityCost
	case n.isScan() || n.kind == indexSearch && n.comparisons[0].opcode == expr.OpNotEqual:
		return scanCost
	case n.kind == indexSearch || n.kind == constantSearch:
		return rangeCost
	case n.kind == unionSearch:
		return max(n.operands[0].getCost(), n.operands[1].getCost())
	case n.kind == complementSearch:
		return max(n.operands[0].getCost(), rangeCost)
	}
	return n.operands[0].getCost()
}

// skipGuards returns the node that searches once all guards are true.
func (n *searchNode) skipGuards() *searchNode {
	for n.kind == guardedSearch {
		n = n.operands[0]
	}
	return n
}

func (n *searchNode) containsNode(predicate func(*searchNode) bool) bool {
	return predicate(n) || slices.ContainsFunc(n.operands, func(operand *searchNode) bool { return operand.containsNode(predicate) })
}
