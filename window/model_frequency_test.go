package window

import (
	"math"
	"slices"

	"pgregory.net/rapid"
)

// countedKey is one retained key of a frequency model.
type countedKey struct {
	text               string
	latest             Event
	count, missedCount int
}

type frequencyModel struct {
	hasKey   bool
	retained []*countedKey
}

func (m *frequencyModel) formatKey(e Event) (text string) {
	if m.hasKey {
		return e.Row[keyIndex].String()
	}
	for _, v := range e.Row {
		text += string(v.AppendText(nil))
	}
	return text
}

func (m *frequencyModel) findKey(e Event) int {
	return slices.IndexFunc(m.retained, func(k *countedKey) bool { return k.text == m.formatKey(e) })
}

// countEvent inserts the key of e with missedCount if it is new.
func (m *frequencyModel) countEvent(e Event, missedCount int) *countedKey {
	if m.findKey(e) < 0 {
		m.retained = append(m.retained, &countedKey{text: m.formatKey(e), missedCount: missedCount})
	}
	k := m.retained[m.findKey(e)]
	k.latest, k.count = e, k.count+1
	return k
}

func (m *frequencyModel) removeKeys(now int64, shouldRemove func(*countedKey) bool) (expired chunk) {
	for _, k := range m.retained {
		if shouldRemove(k) {
			expired = append(expired, convertToExpired(now, k.latest)...)
		}
	}
	m.retained = slices.DeleteFunc(m.retained, shouldRemove)
	return expired
}

func generateFrequent(t *rapid.T) windowUnderTest {
	a := Args{N: max(1, lengths.Draw(t, "n")), Key: keyIndex, HasKey: rapid.Bool().Draw(t, "has key")}
	m := frequencyModel{hasKey: a.HasKey}
	return windowUnderTest{args: a, model: model{add: emitSingleChunk(func(now int64, e Event) (output chunk) {
		if m.findKey(e) < 0 && len(m.retained) == a.N {
			for _, k := range m.retained {
				k.count--
			}
			if output = m.removeKeys(now, func(k *countedKey) bool { return k.count == 0 }); len(output) == 0 {
				return nil
			}
		}
		m.countEvent(e, 0)
		return append(output, e)
	})}}
}

func generateLossyFrequent(t *rapid.T) windowUnderTest {
	fractions := rapid.SampledFrom([]float64{1e-9, 0.1, 0.25, 0.3, 0.5, 1})
	a := Args{Support: fractions.Draw(t, "support"), ErrorBound: fractions.Draw(t, "error"), Key: keyIndex, HasKey: rapid.Bool().Draw(t, "has key")}
	m, width, total := frequencyModel{hasKey: a.HasKey}, int(math.Ceil(1/a.ErrorBound)), 0
	return windowUnderTest{args: a, model: model{add: emitSingleChunk(func(now int64, e Event) (output chunk) {
		total++
		if k := m.countEvent(e, (total-1)/width); float64(k.count) >= (a.Support-a.ErrorBound)*float64(total) {
			output = chunk{e}
		}
		return append(output, m.removeKeys(now, func(k *countedKey) bool { return total%width == 0 && k.count+k.missedCount <= total/width })...)
	})}}
}
