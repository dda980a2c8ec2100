// Package scheduler orders the timers of a run.
package scheduler

import (
	"cmp"
	"container/heap"
	"math"

	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// Owner is an operator that has a timer.
type Owner interface {
	// FireTimer must reschedule or clear the timer.
	FireTimer()
	// GetPosition locates the clause that the timer implements.
	GetPosition() source.Pos
}

// Group is the set of timers of one named window, query, partition or trigger.
type Group struct {
	// Rank orders timers with equal deadlines. Within a rank they fire in order of creation.
	Rank int
	// IsRepeating excludes timers that can fire forever from the pending counts.
	IsRepeating  bool
	pendingCount int
}

// HasPendingTimers reports whether a timer of the group is set, unless the group is repeating.
func (g *Group) HasPendingTimers() bool { return g.pendingCount > 0 }

// Kind is the mechanism with which Siddhi runs a timer.
type Kind uint8

// The kinds of timer.
const (
	ClockTimer Kind = iota
	CronTimer
	TriggerTimer
)

// Class describes a timer for the Siddhi semantics. All partition instances of an operator have the same one.
type Class struct {
	// Rank is the index of the operator in the order in which Siddhi visits the timers.
	Rank int32
	Kind Kind
	// IsRacing is true if a row can reach the owner while the timer is due.
	IsRacing bool
}

// Turn orders timers with equal deadlines, ahead of [Group.Rank]. It is zero under the documented order.
type Turn struct {
	Sweep, Rank int32
	// Deadline is the deadline that the owner requested, which can be in the past.
	Deadline int64
}

// Timer is the single deadline of its owner.
type Timer struct {
	Owner Owner
	// Deadline is window.Never if the timer is not set. Only [Scheduler.SetDeadline] changes it.
	Deadline int64
	Class    Class
	// Turn may change only before a call of [Scheduler.SetDeadline].
	Turn Turn
	// Depth is the query nesting depth at which a timer was set that is due in the same instant, and otherwise 0.
	Depth     int32
	heapIndex int32
	serial    int64
	group     *Group
}

// IsSet reports whether the timer has a deadline.
func (t *Timer) IsSet() bool { return t.Deadline != window.Never }

// Scheduler holds the timers that are set.
type Scheduler struct {
	// NextDeadline is the earliest deadline, or window.Never.
	NextDeadline int64
	timers       timerHeap
	createdCount int64
	pendingCount int
}

// New returns a scheduler without timers.
func New() Scheduler { return Scheduler{NextDeadline: window.Never} }

// NewTimer returns a timer that is not set. It must not be copied after it has been set.
func (s *Scheduler) NewTimer(owner Owner, group *Group, class Class) Timer {
	s.createdCount++
	return Timer{Owner: owner, Deadline: window.Never, Class: class, group: group, serial: s.createdCount}
}

// NewLastTimer is NewTimer for a timer that follows all others of its rank, even those that are created later.
func (s *Scheduler) NewLastTimer(owner Owner, group *Group, class Class) Timer {
	timer := s.NewTimer(owner, group, class)
	timer.serial = math.MaxInt64
	return timer
}

// GetNextTimer returns the timer that is due at NextDeadline.
func (s *Scheduler) GetNextTimer() *Timer { return s.timers[0] }

// HasPendingTimers reports whether a timer is set outside the repeating groups.
func (s *Scheduler) HasPendingTimers() bool { return s.pendingCount > 0 }

// SetDeadline sets the timer, or clears it if deadline is window.Never.
func (s *Scheduler) SetDeadline(timer *Timer, deadline int64, depth int) {
	wasSet := timer.IsSet()
	timer.Deadline, timer.Depth = deadline, int32(depth)
	switch {
	case wasSet && timer.IsSet():
		heap.Fix(&s.timers, int(timer.heapIndex))
	case wasSet:
		heap.Remove(&s.timers, int(timer.heapIndex))
		s.addPendingCount(timer.group, -1)
	case timer.IsSet():
		heap.Push(&s.timers, timer)
		s.addPendingCount(timer.group, 1)
	}
	s.NextDeadline = window.Never
	if len(s.timers) > 0 {
		s.NextDeadline = s.timers[0].Deadline
	}
}

func (s *Scheduler) addPendingCount(group *Group, delta int) {
	if !group.IsRepeating {
		group.pendingCount += delta
		s.pendingCount += delta
	}
}

// timerHeap implements heap.Interface.
type timerHeap []*Timer

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.Deadline != b.Deadline {
		return a.Deadline < b.Deadline
	}
	if a.Turn != b.Turn {
		return cmp.Or(cmp.Compare(a.Turn.Sweep, b.Turn.Sweep), cmp.Compare(a.Turn.Rank, b.Turn.Rank), cmp.Compare(a.Turn.Deadline, b.Turn.Deadline)) < 0
	}
	if a.group.Rank != b.group.Rank {
		return a.group.Rank < b.group.Rank
	}
	return a.serial < b.serial
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].heapIndex, h[j].heapIndex = int32(i), int32(j)
}

func (h *timerHeap) Push(element any) {
	timer := element.(*Timer)
	timer.heapIndex = int32(len(*h))
	*h = append(*h, timer)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	timer := (*h)[last]
	*h = (*h)[:last]
	return timer
}
