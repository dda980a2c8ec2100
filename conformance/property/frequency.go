package property

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
)

// listFrequencyWindowsUnderTest returns the windows that count the key k. Generated apps do not use them.
func listFrequencyWindowsUnderTest() []windowUnderTest {
	listProperties := func(rule string) []propertyDefinition {
		return []propertyDefinition{
			conservationProperty, orderProperty, {name: "frequency", rule: rule, check: checkExactRows},
			{name: "latest", rule: "only the latest event of a key can expire", check: checkOnlyLatestExpires}, shiftProperty, steppingProperty,
		}
	}
	return []windowUnderTest{
		{"frequent", generateFrequent, listProperties("a new key decrements all n counters, and enters only if one reaches 0")},
		{"lossyFrequent", generateLossyFrequent, listProperties("an event is emitted if its key's share is at least support minus error")},
	}
}

// keyCounter is the state of one retained key.
type keyCounter struct {
	latest             event
	count, missedCount int
}

// frequencyModel collects the current and the expired events of a frequency window.
type frequencyModel struct {
	counters    []*keyCounter
	admitted    []event
	expirations []expiration
}

func (m *frequencyModel) findCounter(key string) int {
	return slices.IndexFunc(m.counters, func(c *keyCounter) bool { return c.latest.key == key })
}

func (m *frequencyModel) countEvent(e event, missedCount int) *keyCounter {
	if m.findCounter(e.key) < 0 {
		m.counters = append(m.counters, &keyCounter{latest: e, missedCount: missedCount})
	}
	c := m.counters[m.findCounter(e.key)]
	c.latest, c.count = e, c.count+1
	return c
}

func (m *frequencyModel) expireCounters(cause event, shouldExpire func(*keyCounter) bool) {
	for _, c := range filterItems(m.counters, shouldExpire) {
		m.expirations = append(m.expirations, expiration{c.latest, cause.at, cause.id})
	}
	m.counters = slices.DeleteFunc(m.counters, shouldExpire)
}

// newFrequencyCall returns a call whose model passes each event to addEvent.
func newFrequencyCall(args []string, addEvent func(*frequencyModel, event)) windowCall {
	runModel := func(events []event) (m frequencyModel) {
		for _, e := range events {
			addEvent(&m, e)
		}
		return m
	}
	return windowCall{
		expiresByKey:       true,
		formatLeadingArgs:  func(windowCall) []string { return append(slices.Clip(args), "k") },
		computeAdmitted:    func(events []event) []event { return runModel(events).admitted },
		computeExpirations: func(_ windowCall, events []event) []expiration { return runModel(events).expirations },
	}
}

func generateFrequent(random generate.RandomSource) windowCall {
	n := 1 + random(2)
	return newFrequencyCall([]string{strconv.Itoa(n)}, func(m *frequencyModel, e event) {
		if m.findCounter(e.key) < 0 && len(m.counters) == n {
			for _, c := range m.counters {
				c.count--
			}
			m.expireCounters(e, func(c *keyCounter) bool { return c.count == 0 })
		}
		if m.findCounter(e.key) >= 0 || len(m.counters) < n {
			m.countEvent(e, 0)
			m.admitted = append(m.admitted, e)
		}
	})
}

func generateLossyFrequent(random generate.RandomSource) windowCall {
	support, errorBound := random.PickOne(0.5, 0.25, 0.75), random.PickOne(0.25, 0.5, 0.2, 0.1)
	bucketSize := int(math.Ceil(1 / errorBound))
	return newFrequencyCall([]string{fmt.Sprint(support), fmt.Sprint(errorBound)}, func(m *frequencyModel, e event) {
		total := e.id + 1
		if c := m.countEvent(e, e.id/bucketSize); float64(c.count) >= (support-errorBound)*float64(total) {
			m.admitted = append(m.admitted, e)
		}
		m.expireCounters(e, func(c *keyCounter) bool { return total%bucketSize == 0 && c.count+c.missedCount <= total/bucketSize })
	})
}

// checkOnlyLatestExpires checks that no event of the same key was emitted between an event and the instant of its expiry.
func checkOnlyLatestExpires(p *propertyRun) {
	current, expired := p.observeView(currentRowsView), p.observeView(expiredRowsView)
	p.assertRows(expired, filterItems(expired.rows, func(row conformance.Emission) bool {
		return !slices.ContainsFunc(current.rows, func(later conformance.Emission) bool {
			return getEventKey(later) == getEventKey(row) && getEventID(later) > getEventID(row) && later.At < row.At
		})
	}))
}
