package window

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/windowsim/windowsim/window/deviation"
	"github.com/windowsim/windowsim/window/value"
)

// sessionWindow holds, for each key, an open session and a closed one that waits for the latency.
// Sessions close and expire only at a check, and all keys share one list of checks.
type sessionWindow struct {
	sessionSetup
	pairsByKey           value.Map[*sessionPair]
	freePairs            []*sessionPair
	nodes                eventNodePool
	checks               sessionChecks
	openEnds, closedEnds heap[sessionEnd]
	openedCount          int64
	// expired holds the events that expire at the end of the current output chunk.
	expired eventList
}

type sessionSetup struct {
	args             *Args
	markHashOrder    func()
	isTailFiltered   func() bool
	recordAssignment func(Assignment)
	// isStuck selects the variant of [deviation.StuckSession].
	isStuck bool
	// crashesOnNull replaces a nullCrashingWindow, because an exception must leave the expired events for the next chunk.
	crashesOnNull bool
}

// sessionPair is the state of one key.
type sessionPair struct {
	key          [1]value.Value
	open, closed linkedSession
}

type linkedSession struct {
	eventList
	start, end int64
	serial     int64 // in order of opening; 0 if the session is empty
	// heapEnd is the end in the session's heap entry. It lags behind an end that has grown.
	heapEnd int64
	// Under isStuck, a late event is inserted before cursor, which advances by one event for each insertion.
	cursor, beforeCursor *eventNode
}

// sessionEnd is a heap entry. It is obsolete once its session has another heapEnd or serial.
type sessionEnd struct {
	end, serial int64
	pair        *sessionPair
	session     *linkedSession
}

func isEndEarlier(a, b *sessionEnd) bool {
	return a.end < b.end || a.end == b.end && a.serial < b.serial
}

func (e *sessionEnd) isValid() bool {
	return e.session.serial == e.serial && e.session.heapEnd == e.end
}

// emptySessionEnd is Siddhi's marker of an empty session, so no timer expires a session with this end.
const emptySessionEnd = -1

func (w *sessionWindow) Add(now int64, chunk []Event, out *Output) {
	w.dropIdleChecks(now)
	start, isLastDropped := len(out.Events), false
	for i := range chunk {
		outcome, session := w.addEvent(&chunk[i])
		if isLastDropped = outcome == Dropped; !isLastDropped {
			out.emitCurrent(&chunk[i])
		}
		if w.recordAssignment != nil {
			w.recordAssignment(Assignment{Outcome: outcome, Start: session.start, End: session.end})
		}
	}
	isLastDropped = isLastDropped || w.isTailFiltered != nil && w.isTailFiltered()
	if w.isStuck && isLastDropped && len(out.Events) > start { // Siddhi links the expired events to the dropped event
		w.nodes.releaseList(&w.expired)
	}
	w.emitExpiredEvents(out)
}

// addEvent returns the session that holds e or, if there is none, the open session of its key.
func (w *sessionWindow) addEvent(e *Event) (Outcome, *linkedSession) {
	pair := w.getPair(e.Row)
	open := &pair.open
	switch {
	case open.isEmpty():
	case e.Time < open.start:
		return w.addLateEvent(pair, e)
	case e.Time <= open.end:
		w.extendOpenSession(pair, e)
		return JoinedOpenSession, open
	case w.args.Latency == 0:
		return NotRetained, open
	default:
		w.expireSession(&pair.closed)
		w.closeSession(pair)
	}
	w.openSession(pair, e)
	return OpenedSession, open
}

func (w *sessionWindow) getPair(row value.Row) *sessionPair {
	var key [1]value.Value
	if w.args.HasKey {
		if key[0] = row[w.args.Key]; key[0].IsNull() && w.crashesOnNull {
			deviation.NullCrash.ThrowException(nullSessionKeyMessage)
		}
	}
	pair, found := w.pairsByKey.Get(key[:])
	if found {
		return pair
	}
	if last := len(w.freePairs) - 1; last >= 0 {
		pair = w.freePairs[last]
		w.freePairs = slices.Delete(w.freePairs, last, last+1)
	} else {
		pair = new(sessionPair)
	}
	pair.key = key
	w.pairsByKey.Set(pair.key[:], pair)
	return pair
}

func (w *sessionWindow) openSession(pair *sessionPair, e *Event) {
	w.openedCount++
	pair.open = linkedSession{start: e.Time, heapEnd: Never, serial: w.openedCount}
	w.extendOpenSession(pair, e)
}

// extendOpenSession appends e, and takes the end from it even if that shortens the session.
func (w *sessionWindow) extendOpenSession(pair *sessionPair, e *Event) {
	pair.open.moveToEnd(new(w.nodes.newList(e)))
	w.setEnd(pair, &pair.open, AddDuration(e.Time, w.args.Period), &w.openEnds)
	w.checks.scheduleEndCheck(pair.open.end, w.isStuck)
}

// setEnd needs a new heap entry only for an earlier end. findEarliestEnd moves the entry of a later one.
func (w *sessionWindow) setEnd(pair *sessionPair, s *linkedSession, end int64, ends *heap[sessionEnd]) {
	s.end = end
	switch {
	case w.isStuck && end == emptySessionEnd:
		s.heapEnd = Never
	case end < s.heapEnd:
		s.heapEnd = end
		ends.pushItem(sessionEnd{end, s.serial, pair, s}, isEndEarlier)
	}
}

// closeSession appends the open session to the closed one, which takes its bounds.
func (w *sessionWindow) closeSession(pair *sessionPair) {
	open, closed := &pair.open, &pair.closed
	closed.moveToEnd(&open.eventList)
	closed.start, closed.heapEnd, closed.serial = open.start, Never, open.serial
	w.setEnd(pair, closed, open.end, &w.closedEnds)
	*open = linkedSession{}
	w.checks.scheduleLatencyCheck(AddDuration(closed.end, w.args.Latency), w.isStuck)
}

// addLateEvent is addEvent for a timestamp before the start of the open session.
func (w *sessionWindow) addLateEvent(pair *sessionPair, e *Event) (Outcome, *linkedSession) {
	open, closed, end := &pair.open, &pair.closed, AddDuration(e.Time, w.args.Period)
	isInClosedSession := end < open.start
	switch {
	case !isInClosedSession:
		w.prependEvents(open, new(w.nodes.newList(e)), e.Time)
	case closed.isEmpty() || end < closed.start:
		return Dropped, open
	default:
		closed.moveToEnd(new(w.nodes.newList(e)))
		if end <= closed.end && e.Time < closed.start {
			closed.start = e.Time
			return JoinedClosedSession, closed
		}
		w.setEnd(pair, closed, end, &w.closedEnds)
	}
	switch {
	case !closed.isEmpty() && AddDuration(closed.end, w.args.Period) >= open.start:
		w.prependEvents(open, &closed.eventList, closed.start)
		*closed = linkedSession{}
		return MergedSessions, open
	case isInClosedSession:
		return JoinedClosedSession, closed
	}
	return JoinedOpenSession, open
}

// prependEvents moves the events of source to the front of s, and sets its start.
func (w *sessionWindow) prependEvents(s *linkedSession, source *eventList, start int64) {
	if s.start = start; w.isStuck {
		s.insertAtCursor(source)
	} else {
		s.moveAfter(nil, source)
	}
}

func (s *linkedSession) insertAtCursor(source *eventList) {
	if s.cursor == nil {
		s.cursor = s.first
	} else if s.cursor.next != nil {
		s.beforeCursor, s.cursor = s.cursor, s.cursor.next
	}
	lastInserted := source.last
	s.moveAfter(s.beforeCursor, source)
	s.beforeCursor = lastInserted
}

// Deadline skips the checks that would find no session due, except under isStuck, where even those have effects downstream.
func (w *sessionWindow) Deadline() int64 {
	if w.isStuck {
		return w.checks.endChecks.getFrontDeadline(0)
	}
	return w.checks.findFirstCheck(w.getEarliestDueInstant())
}

// getEarliestDueInstant returns the first instant at which a check would close or expire a session, or Never.
func (w *sessionWindow) getEarliestDueInstant() int64 {
	openEnd, closedEnd := findEarliestEnd(&w.openEnds), findEarliestEnd(&w.closedEnds)
	if closedEnd == Never {
		return openEnd
	}
	return min(openEnd, AddDuration(closedEnd, w.args.Latency))
}

// dropIdleChecks removes the checks up to now that Deadline has skipped.
func (w *sessionWindow) dropIdleChecks(now int64) {
	if !w.isStuck {
		w.checks.dropChecksThrough(min(now, w.getEarliestDueInstant()-1))
	}
}

// Tick emits one chunk for each check that is due. A check acts as of its deadline, not as of now.
func (w *sessionWindow) Tick(now int64, out *Output) {
	for deadline := w.Deadline(); deadline <= now && deadline != Never; deadline = w.Deadline() {
		if w.isStuck {
			w.checks.endChecks.dropFront()
		} else {
			w.checks.dropChecksThrough(deadline)
		}
		if w.args.Latency == 0 {
			w.expireDueSessions(&w.openEnds, deadline)
		} else {
			for due, ok := popDueSession(&w.openEnds, deadline); ok; due, ok = popDueSession(&w.openEnds, deadline) {
				w.closeSession(due.pair)
			}
			w.expireDueSessions(&w.closedEnds, addSaturating(deadline, -w.args.Latency))
		}
		w.emitExpiredEvents(out)
		out.EndChunk()
	}
	w.dropIdleChecks(now)
	if w.checks.isEmpty() && w.pairsByKey.Len() == 0 && max(cap(w.openEnds), w.checks.getCapacity()) > maxIdleCapacity {
		*w = sessionWindow{sessionSetup: w.sessionSetup}
	}
}

// findEarliestEnd brings the top entry of ends up to date, and returns its end, or Never if there is none.
func findEarliestEnd(ends *heap[sessionEnd]) int64 {
	for len(*ends) > 0 {
		switch top := &(*ends)[0]; {
		case !top.isValid():
			ends.popTop(isEndEarlier)
		case top.end == top.session.end:
			return top.end
		default:
			top.end, top.session.heapEnd = top.session.end, top.session.end
			ends.siftDownTop(isEndEarlier)
		}
	}
	return Never
}

// popDueSession removes the earliest entry if its end is at most maxEnd.
func popDueSession(ends *heap[sessionEnd], maxEnd int64) (due sessionEnd, ok bool) {
	if findEarliestEnd(ends) > maxEnd {
		return due, false
	}
	return ends.popTop(isEndEarlier), true
}

func (w *sessionWindow) expireDueSessions(ends *heap[sessionEnd], maxEnd int64) {
	previousEnd := Never
	for due, ok := popDueSession(ends, maxEnd); ok; due, ok = popDueSession(ends, maxEnd) {
		if due.end == previousEnd && w.markHashOrder != nil {
			w.markHashOrder()
		}
		previousEnd = due.end
		w.expireSession(due.session)
		if pair := due.pair; pair.open.isEmpty() && pair.closed.isEmpty() {
			w.pairsByKey.Delete(pair.key[:])
			if len(w.freePairs) <= w.pairsByKey.Len()+maxIdleCapacity {
				w.freePairs = append(w.freePairs, pair)
			}
		}
	}
}

func (w *sessionWindow) expireSession(s *linkedSession) {
	w.expired.moveToEnd(&s.eventList)
	*s = linkedSession{}
}

func (w *sessionWindow) emitExpiredEvents(out *Output) {
	for node := w.expired.first; node != nil; node = node.next {
		out.emitExpired(&node.Event, node.Time)
	}
	w.nodes.releaseList(&w.expired)
}

func (w *sessionWindow) IterateRetainedEvents() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		sessions := map[*linkedSession]bool{}
		for _, entry := range slices.Concat(w.openEnds, w.closedEnds) {
			sessions[entry.session] = true
		}
		for _, s := range slices.SortedFunc(maps.Keys(sessions), func(a, b *linkedSession) int { return cmp.Compare(a.serial, b.serial) }) {
			for node := s.first; node != nil; node = node.next {
				if !yield(node.Event) {
					return
				}
			}
		}
	}
}
