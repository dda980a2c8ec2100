package window

// TimeoutPhases counts the periodic timeouts of a window's partition instances by phase, which is the deadline modulo the timeout.
// Siddhi runs them even while they have no row, and defers all but one of those with one deadline, in hash order.
type TimeoutPhases struct {
	counts map[int64]int
	// replaced holds each phase that an instance has left, in order. Its pending timer still fires.
	replaced []replacedPhase
}

// replacedPhase counts through lastInstant.
type replacedPhase struct{ phase, lastInstant int64 }

func (p *TimeoutPhases) addPhase(openedAt, timeout int64) {
	if p.counts == nil {
		p.counts = map[int64]int{}
	}
	p.counts[GetNextBoundary(0, openedAt, timeout)]++
}

// replacePhase moves an instance whose timeouts counted from openedAt to the phase of now.
func (p *TimeoutPhases) replacePhase(openedAt, now, timeout int64) {
	if GetNextBoundary(0, openedAt, timeout) == GetNextBoundary(0, now, timeout) {
		return
	}
	p.removeFiredPhases(now)
	p.replaced = append(p.replaced, replacedPhase{GetNextBoundary(0, openedAt, timeout), AddDuration(now, timeout)})
	p.addPhase(now, timeout)
}

func (p *TimeoutPhases) removeFiredPhases(now int64) {
	for ; len(p.replaced) > 0 && p.replaced[0].lastInstant < now; p.replaced = p.replaced[1:] {
		phase := p.replaced[0].phase
		if p.counts[phase]--; p.counts[phase] == 0 {
			delete(p.counts, phase)
		}
	}
}

// isDeadlineShared reports whether several timeouts are due at now.
func (p *TimeoutPhases) isDeadlineShared(now, timeout int64) bool {
	p.removeFiredPhases(now)
	return p.counts[GetNextBoundary(0, now, timeout)] > 1
}
