package operator

import (
	"cmp"
	"math"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/internal/store"
	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window/value"
)

// defaultIndexThreshold is the list length up to which a scan is about as fast as an index.
const defaultIndexThreshold = 16

func (r *Runtime) getIndexThreshold() int {
	return cmp.Or(r.config.patternIndexThreshold, defaultIndexThreshold)
}

// matchKey holds the equalities in an operand's filters between the event under test and the match.
type matchKey struct {
	eventExpressions, matchExpressions []*expr.Expr
	buffer                             value.Row
}

// compileKey collects the equalities up to the first conjunct with a side effect, which a skipped test would omit.
// A sequence has no key, because a miss removes the match.
func (c *compiledOperand) compileKey() (key matchKey) {
	if c.pattern.IsSequence {
		return key
	}
	var conjuncts []*expr.Expr
	for _, filter := range c.Filters {
		conjuncts = append(conjuncts, filter.ListConjuncts()...)
	}
	binding := store.RowBinding{Slot: expr.Input, Offset: c.ColumnOffset, Width: len(c.Stream.Attributes)}
	for _, conjunct := range conjuncts {
		if conjunct.Traits&observableTraits != 0 {
			break
		}
		eventSide, matchSide, isEquality := binding.SplitEquality(conjunct)
		if isEquality && conjunct.Traits&^expr.ReadsVars == 0 && !conjunct.ContainsNode(c.isUnstableColumn) {
			key.eventExpressions, key.matchExpressions = append(key.eventExpressions, eventSide), append(key.matchExpressions, matchSide)
		}
	}
	key.buffer = make(value.Row, len(key.eventExpressions))
	return key
}

// isUnstableColumn reports whether e is a column that can change without a call of match.reindexNodes:
// one that counts from the event under test, or one in a count's slot that EVERY shares between matches.
func (c *compiledOperand) isUnstableColumn(e *expr.Expr) bool {
	if e.Column == nil || e.Column.Slot != expr.Input || c.isEventColumn(e.Column.Index) {
		return false
	}
	column := c.pattern.newColumnReader(e.Column.Index, lastEventIndex)
	return column.SlotIndex == c.Index ||
		c.pattern.Operands[column.SlotIndex].Kind == plan.CountOperand && column.EventIndex != 0 && c.pattern.canShareSlot(column.SlotIndex)
}

// canShareSlot reports whether the restart of a group can retain the slot.
func (c *compiledPattern) canShareSlot(slot int) bool {
	return slices.ContainsFunc(c.Groups, func(group plan.PatternGroup) bool {
		step := &c.steps[group.FirstStep]
		return step.firstSlot > slot || step.isPair() && step.hasAbsence
	})
}

// matchIndex finds the nodes of a long matchList that an event or a timer can affect.
//
// A node moves to the bucket of its key after a miss. Repeating that miss has no effect, so events with other keys
// can skip the node. Any change of its match moves it back to the unkeyed bucket, which every event tests.
type matchIndex struct {
	list                             *matchList
	hasKeys, hasStarts, hasDeadlines bool

	buckets     value.Map[*keyBucket]
	freeBuckets freeList[*keyBucket]
	// nullKeyed holds the nodes whose key contains a null, which equals nothing.
	unkeyed, nullKeyed keyBucket

	byStart, byTimestamp timeIndex
	// latestStart is an upper bound of the start timestamps.
	latestStart int64
}

type keyBucket struct {
	nodeChain
	key value.Row // nil in unkeyed and nullKeyed
}

func newMatchIndex(list *matchList) *matchIndex {
	operand := list.operand
	x := &matchIndex{
		list: list, latestStart: math.MinInt64, byStart: timeIndex{kind: startLink}, byTimestamp: timeIndex{kind: timestampLink},
		hasKeys: list.isPending && len(operand.key.buffer) > 0, hasDeadlines: list.isPending && operand.IsTimedAbsence(),
	}
	x.hasStarts = operand.pattern.HasWithin && (!list.isPending || x.hasDeadlines || x.hasKeys && !operand.pattern.variants.testsTooOldMatches)
	for node := list.first; node != nil; node = node.links[orderLink].next {
		x.addNode(node)
	}
	return x
}

func (x *matchIndex) addNode(node *matchNode) {
	operand, m := x.list.operand, node.match
	if x.hasKeys {
		x.unkeyed.addNode(node)
	}
	if x.hasStarts {
		earliest, latest := operand.pattern.getStartRange(m)
		x.byStart.addNode(node, earliest)
		x.latestStart = max(x.latestStart, latest)
	}
	if x.hasDeadlines {
		x.byTimestamp.addNode(node, operand.getWaitStart(m))
	}
}

func (x *matchIndex) removeNode(node *matchNode) {
	if x.hasKeys {
		bucket := node.bucket
		if bucket.unlinkNode(node, bucketLink); bucket.first == nil && bucket.key != nil {
			x.buckets.Delete(bucket.key)
			x.freeBuckets.pushItem(bucket)
		}
	}
	if x.hasStarts {
		x.byStart.removeNode(node)
	}
	if x.hasDeadlines {
		x.byTimestamp.removeNode(node)
	}
}

func (b *keyBucket) addNode(node *matchNode) {
	node.bucket = b
	b.linkNode(node, bucketLink)
}

// evaluateKey returns the key in the filter row, or nil if it contains a null.
func (x *matchIndex) evaluateKey(expressions []*expr.Expr) value.Row {
	c, key := x.list.operand.pattern, x.list.operand.key.buffer
	c.runtime.Env.Input = c.filterRow
	if store.EvaluateKey(key, expressions, &c.runtime.Env); slices.ContainsFunc(key, value.Value.IsNull) {
		return nil
	}
	return key
}

// assignKey follows a miss, while the filter row still holds the columns of the node's match.
func (x *matchIndex) assignKey(node *matchNode) {
	if !x.hasKeys || node.bucket != &x.unkeyed {
		return
	}
	x.unkeyed.unlinkNode(node, bucketLink)
	key := x.evaluateKey(x.list.operand.key.matchExpressions)
	if key == nil {
		x.nullKeyed.addNode(node)
		return
	}
	bucket, exists := x.buckets.Get(key)
	if !exists {
		if bucket, exists = x.freeBuckets.popItem(); !exists {
			bucket = new(keyBucket)
		}
		bucket.key = append(bucket.key[:0], key...)
		x.buckets.Set(key, bucket)
	}
	bucket.addNode(node)
}

// appendKeyMatches appends the nodes with the key of the event in the filter row, and the unkeyed nodes.
func (x *matchIndex) appendKeyMatches(nodes []*matchNode) []*matchNode {
	if key := x.evaluateKey(x.list.operand.key.eventExpressions); key != nil {
		if bucket, exists := x.buckets.Get(key); exists {
			nodes = bucket.appendNodes(nodes, bucketLink)
		}
	}
	return x.unkeyed.appendNodes(nodes, bucketLink)
}

// appendTooOld appends the nodes that are too old at instant. The caller must remove them.
func (x *matchIndex) appendTooOld(nodes []*matchNode, instant int64) []*matchNode {
	if !x.hasStarts {
		return nodes
	}
	c := x.list.operand.pattern
	if x.latestStart > instant+c.withinMillis { // timestamps have decreased by more than WITHIN
		x.latestStart = math.MinInt64
		for node := x.list.first; node != nil; node = node.links[orderLink].next {
			if _, latest := c.getStartRange(node.match); latest > instant+c.withinMillis {
				nodes = append(nodes, node)
			} else {
				x.latestStart = max(x.latestStart, latest)
			}
		}
	}
	return x.byStart.appendThrough(nodes, instant-c.withinMillis-1)
}
