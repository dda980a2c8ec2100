package window

import (
	"cmp"
	"slices"

	"pgregory.net/rapid"
)

func generateSession(t *rapid.T) windowUnderTest {
	a := Args{Period: spans.Draw(t, "gap"), Key: keyIndex, HasKey: rapid.Bool().Draw(t, "has key")}
	a.Latency = rapid.Int64Range(0, a.Period).Draw(t, "latency")
	m := &sessionModel{Args: a, open: map[string]*modelSession{}, ended: map[string]*modelSession{}, unretainedIDs: map[int32]bool{}}
	return windowUnderTest{args: a, model: model{add: m.addChunk, tickChunks: m.runChecks, unretainedIDs: m.unretainedIDs}}
}

type sessionModel struct {
	Args
	open, ended   map[string]*modelSession // by key
	checks        []int64
	openedCount   int
	expiring      chunk
	unretainedIDs map[int32]bool
}

type modelSession struct {
	key        string
	events     chunk
	start, end int64
	serial     int
}

func (m *sessionModel) addChunk(_ int64, arriving chunk) []chunk {
	var current chunk
	for _, e := range arriving {
		if m.addEvent(e) {
			current = append(current, e)
		}
	}
	return []chunk{append(current, m.takeExpiring()...)}
}

// addEvent returns false if e is dropped.
func (m *sessionModel) addEvent(e Event) bool {
	key, end := "", AddDuration(e.Time, m.Period)
	if m.HasKey {
		key = e.Row[keyIndex].String()
	}
	open, ended := m.open[key], m.ended[key]
	switch {
	case open == nil:
		m.openSession(key, e)
	case open.start <= e.Time && e.Time <= open.end:
		m.appendToOpenSession(open, e)
	case e.Time > open.end && m.Latency == 0:
		m.unretainedIDs[e.ID] = true
	case e.Time > open.end:
		if ended != nil {
			m.expireSession(ended)
		}
		m.endSession(open)
		m.openSession(key, e)
	case end >= open.start:
		open.events, open.start = append(chunk{e}, open.events...), e.Time
		m.mergeSessions(open, ended)
	case ended == nil || end < ended.start:
		return false
	case e.Time < ended.start && end <= ended.end:
		ended.events, ended.start = append(ended.events, e), e.Time
	default:
		ended.events, ended.end = append(ended.events, e), end
		m.mergeSessions(open, ended)
	}
	return true
}

func (m *sessionModel) openSession(key string, e Event) {
	m.openedCount++
	m.open[key] = &modelSession{key: key, start: e.Time, serial: m.openedCount}
	m.appendToOpenSession(m.open[key], e)
}

func (m *sessionModel) appendToOpenSession(open *modelSession, e Event) {
	open.events, open.end = append(open.events, e), AddDuration(e.Time, m.Period)
	if len(m.checks) == 0 || slices.Max(m.checks) <= open.end {
		m.checks = append(m.checks, open.end)
	}
}

func (m *sessionModel) mergeSessions(open, ended *modelSession) {
	if ended != nil && AddDuration(ended.end, m.Period) >= open.start {
		open.events, open.start = slices.Concat(ended.events, open.events), ended.start
		delete(m.ended, ended.key)
	}
}

func (m *sessionModel) endSession(s *modelSession) {
	if previous := m.ended[s.key]; previous != nil {
		s.events = slices.Concat(previous.events, s.events)
	}
	m.ended[s.key] = s
	delete(m.open, s.key)
	if m.Latency > 0 {
		m.checks = append(m.checks, AddDuration(s.end, m.Latency))
	}
}

func (m *sessionModel) expireSession(s *modelSession) {
	for _, e := range s.events {
		m.expiring = append(m.expiring, convertToExpired(e.Time, e)...)
	}
	delete(m.ended, s.key)
}

func (m *sessionModel) takeExpiring() (expiring chunk) {
	expiring, m.expiring = m.expiring, nil
	return expiring
}

func (m *sessionModel) runChecks(now int64) (chunks []chunk) {
	for len(m.checks) > 0 && slices.Min(m.checks) <= now {
		instant := slices.Min(m.checks)
		m.checks = slices.DeleteFunc(m.checks, func(check int64) bool { return check == instant })
		for _, s := range m.open {
			if s.end <= instant {
				m.endSession(s)
			}
		}
		var due []*modelSession
		for _, s := range m.ended {
			if AddDuration(s.end, m.Latency) <= instant {
				due = append(due, s)
			}
		}
		slices.SortFunc(due, func(a, b *modelSession) int { return cmp.Or(cmp.Compare(a.end, b.end), a.serial-b.serial) })
		for _, s := range due {
			m.expireSession(s)
		}
		chunks = append(chunks, m.takeExpiring())
	}
	return chunks
}
