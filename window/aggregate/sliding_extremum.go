package aggregate

import (
	"github.com/tidwall/btree/v2"

	"github.com/windowsim/windowsim/window/value"
)

// slidingExtremum is min or max with removal. It takes amortized constant time while values are removed in
// insertion order, as in most windows. The first removal out of order moves the values into a tree.
type slidingExtremum struct {
	insertionOrder scoreDeque
	monotonicDeque scoreDeque       // the scores that no later score exceeds; the front is the maximum
	ordered        *orderedMultiset // replaces the deques until it is empty again
	encoding       scoreEncoding
}

func (c *slidingExtremum) Add(v value.Value) {
	if v.IsNull() {
		return
	}
	score := c.encoding.encodeValue(v)
	if c.ordered != nil {
		c.updateOrdered(score, 1)
		return
	}
	c.insertionOrder.pushBack(score)
	c.monotonicDeque.dropBackBelow(score)
	c.monotonicDeque.pushBack(score)
}

func (c *slidingExtremum) Remove(v value.Value) {
	if v.IsNull() {
		return
	}
	score := c.encoding.encodeValue(v)
	if c.insertionOrder.popFrontIfEqual(score) {
		c.monotonicDeque.popFrontIfEqual(score)
		return
	}
	if c.ordered == nil {
		ranked := new(orderedMultiset)
		for _, held := range c.insertionOrder.getScores() {
			ranked.updateCount(held, 1)
		}
		*c = slidingExtremum{ordered: ranked, encoding: c.encoding}
	}
	c.updateOrdered(score, -1)
}

func (c *slidingExtremum) updateOrdered(score, delta int64) {
	c.ordered.updateCount(score, delta)
	if c.ordered.positiveCounts.Len() == 0 && len(c.ordered.negativeCounts) == 0 {
		c.ordered = nil
	}
}

func (c *slidingExtremum) GetResult() value.Value {
	if scores := c.monotonicDeque.getScores(); len(scores) > 0 {
		return c.encoding.decodeScore(scores[0])
	}
	if c.ordered != nil {
		if best, _, ok := c.ordered.positiveCounts.Back(); ok {
			return c.encoding.decodeScore(best)
		}
	}
	return value.Value{}
}

func (c *slidingExtremum) Reset() {
	c.insertionOrder.clearScores()
	c.monotonicDeque.clearScores()
	c.ordered = nil
}

func (c *slidingExtremum) IsInitial() bool {
	return c.ordered == nil && len(c.insertionOrder.getScores()) == 0
}

// orderedMultiset holds the signed count of each score. Scores with a positive count are ordered.
type orderedMultiset struct {
	positiveCounts btree.Map[int64, int64]
	negativeCounts map[int64]int64
}

func (r *orderedMultiset) updateCount(score, delta int64) {
	before := r.positiveCounts.Get(score)
	if before == 0 {
		before = r.negativeCounts[score]
	}
	switch after := before + delta; {
	case after > 0:
		r.positiveCounts.Set(score, after)
	case after < 0:
		if r.negativeCounts == nil {
			r.negativeCounts = map[int64]int64{}
		}
		r.negativeCounts[score] = after
	case before > 0:
		r.positiveCounts.Delete(score)
	default:
		delete(r.negativeCounts, score)
	}
}

// scoreDeque is a list of scores that grows at the back and shrinks at both ends.
type scoreDeque struct {
	scores []int64
	front  int
}

func (q *scoreDeque) getScores() []int64 { return q.scores[q.front:] }
func (q *scoreDeque) clearScores()       { q.scores, q.front = q.scores[:0], 0 }

func (q *scoreDeque) pushBack(score int64) {
	if len(q.scores) == cap(q.scores) && q.front > len(q.scores)/2 {
		q.scores, q.front = q.scores[:copy(q.scores, q.getScores())], 0
	}
	q.scores = append(q.scores, score)
}

// popFrontIfEqual removes the front if it equals score.
func (q *scoreDeque) popFrontIfEqual(score int64) bool {
	if q.front == len(q.scores) || q.scores[q.front] != score {
		return false
	}
	q.front++
	return true
}

func (q *scoreDeque) dropBackBelow(score int64) {
	end := len(q.scores)
	for end > q.front && q.scores[end-1] < score {
		end--
	}
	q.scores = q.scores[:end]
}
