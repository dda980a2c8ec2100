package property

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/generate"
)

// The unique windows have the key v, so that a group of aggregatesView can have several events.

// listUniqueWindowsUnderTest returns the windows that need an extension in Siddhi. Generated apps do not use them.
func listUniqueWindowsUnderTest() []windowUnderTest {
	newSliding := func(name, rule string, generateArgs func(generate.RandomSource) windowCall) windowUnderTest {
		return windowUnderTest{"unique:" + name, generateArgs, []propertyDefinition{
			conservationProperty, orderProperty, {name: "uniqueness", rule: rule, check: checkExactRows},
			slidingAggregatesProperty, shiftProperty, steppingProperty,
		}}
	}
	newTumbling := func(name string, generateArgs func(generate.RandomSource) windowCall, additional ...propertyDefinition) windowUnderTest {
		uniqueness := propertyDefinition{name: "uniqueness", rule: "a batch has one event per key, in the order of the keys' first arrival", check: checkExactRows}
		return windowUnderTest{"unique:" + name, generateArgs, append([]propertyDefinition{
			conservationProperty, uniqueness, batchAggregatesProperty, shiftProperty, steppingProperty,
		}, additional...)}
	}
	return []windowUnderTest{
		newSliding("EVER", "an event expires when its key arrives again", newUniqueSlidingGenerator(0)),
		newSliding("FIRST", "only the first event of a key is emitted, and it never expires", newUniqueSlidingGenerator(keepsFirst)),
		newSliding("SLIDING_TIME", "an event expires after one period, or when its key arrives again", newUniqueSlidingGenerator(hasPeriod)),
		newSliding("SLIDING_LENGTH", "an event expires when its key or the nth other key arrives", newUniqueSlidingGenerator(hasCount)),
		newTumbling("TUMBLING_LENGTH", newUniqueTumblingGenerator(hasCount), fullBatchProperty),
		newTumbling("TUMBLING_FIRST", newUniqueTumblingGenerator(hasCount|keepsFirst), fullBatchProperty, orderProperty),
		newTumbling("TUMBLING_TIME", newUniqueTumblingGenerator(hasPeriod), alignmentProperty, silenceProperty),
		newTumbling("TUMBLING_FIRST_TIME", newUniqueTumblingGenerator(hasPeriod|keepsFirst), alignmentProperty, silenceProperty, orderProperty),
		newTumbling("TUMBLING_TIME_LENGTH", newUniqueTumblingGenerator(hasPeriod|hasCount), coverageProperty),
		newTumbling("TUMBLING_EXTERNAL_TIME", generateUniqueExternalTime, coverageProperty),
	}
}

var (
	fullBatchProperty = propertyDefinition{
		name: "capacity", check: checkFullBatches,
		rule: "rows are emitted only in full batches of n",
	}
	coverageProperty = propertyDefinition{
		name: "coverage", check: checkCoverage,
		rule: "the last event of each key is emitted, unless its batch stays open",
	}
)

// uniqueOptions is a set of the features of a unique window.
type uniqueOptions uint8

const (
	hasPeriod uniqueOptions = 1 << iota
	hasCount
	keepsFirst
)

func generateUniqueCall(options uniqueOptions, random generate.RandomSource) windowCall {
	c := windowCall{keepsFirst: options&keepsFirst != 0, expiresByKey: true}
	if options&hasPeriod != 0 {
		c.period = generatePeriod(random)
	}
	if options&hasCount != 0 {
		c.count = 1 + random(5)
	}
	c.formatLeadingArgs = func(c windowCall) []string {
		args := []string{"v"}
		if c.period > 0 {
			args = append(args, formatPeriodAndStart(c)...)
		}
		if c.count > 0 {
			args = append(args, formatCount(c)...)
		}
		return args
	}
	return c
}

func newUniqueSlidingGenerator(options uniqueOptions) func(generate.RandomSource) windowCall {
	return func(random generate.RandomSource) windowCall {
		c := generateUniqueCall(options, random)
		c.computeExpirations = expireByKey
		return c
	}
}

func newUniqueTumblingGenerator(options uniqueOptions) func(generate.RandomSource) windowCall {
	return func(random generate.RandomSource) windowCall {
		c := generateUniqueCall(options, random)
		if c.computeBatches = batchByKeys; c.period > 0 && random(2) == 1 {
			randomizeStart(&c, random)
		}
		return c
	}
}

func generateUniqueExternalTime(random generate.RandomSource) windowCall {
	c := windowCall{period: generatePeriod(random), usesExternalTime: true, hasStart: random(2) == 1}
	c.formatLeadingArgs = func(c windowCall) []string {
		args := []string{"v", "t", formatDuration(c.period)}
		if c.hasStart { // Siddhi accepts only an int
			args = append(args, strconv.FormatInt(c.start%c.period, 10))
		}
		return args
	}
	c.computeBatches = func(c windowCall, events []event) []batch {
		return removeBatchDuplicates(c, batchByExternalTime(c, events))
	}
	return c
}

// removeDuplicates returns one event per value, in the order of the values' first arrival.
func removeDuplicates(c windowCall, events []event) (unique []event) {
	for _, e := range events {
		if i := slices.IndexFunc(unique, func(other event) bool { return other.value == e.value }); i < 0 {
			unique = append(unique, e)
		} else if !c.keepsFirst {
			unique[i] = e
		}
	}
	return unique
}

func removeBatchDuplicates(c windowCall, batches []batch) []batch {
	for i := range batches {
		batches[i].events = removeDuplicates(c, batches[i].events)
	}
	return batches
}

// listAdmittedEvents returns the events that a window without batches emits as current.
func listAdmittedEvents(c windowCall, events []event) []event {
	if c.computeAdmitted != nil {
		return c.computeAdmitted(events)
	}
	if c.keepsFirst {
		return removeDuplicates(c, events)
	}
	return events
}

func expireByKey(c windowCall, events []event) (expirations []expiration) {
	if c.keepsFirst {
		return nil
	}
	for i, e := range events {
		d := expiration{e, never, len(events)}
		if c.period > 0 {
			d = newTimerExpiration(e, e.at+c.period, events)
		}
		laterKeys := map[int64]bool{}
		for _, later := range events[i+1 : max(i+1, d.firstExcludingID)] {
			if laterKeys[later.value] = true; later.value == e.value || len(laterKeys) == c.count {
				d = expiration{e, later.at, later.id}
				break
			}
		}
		if d.at != never {
			expirations = append(expirations, d)
		}
	}
	// At one instant the timer precedes the arrivals.
	getCauseID := func(d expiration) int {
		if c.period > 0 && d.at == d.event.at+c.period {
			return -1
		}
		return d.firstExcludingID
	}
	slices.SortStableFunc(expirations, func(a, b expiration) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(getCauseID(a), getCauseID(b)))
	})
	return expirations
}

// batchByKeys closes a batch at a boundary if c has a period, and at c.count keys if it has a count.
func batchByKeys(c windowCall, events []event) []batch {
	getNextBoundary := func(at int64) int64 {
		if c.period == 0 || at == never {
			return never
		}
		return c.getNextBoundary(at, events[0].at)
	}
	isFull := func(open []event) bool { return len(removeDuplicates(c, open)) == c.count }
	batches := splitBatches(events, func(open []event, e event) bool {
		return isFull(open) || getNextBoundary(e.at) != getNextBoundary(open[0].at)
	})
	for i, b := range batches {
		if batches[i].closesAt = getNextBoundary(b.events[0].at); isFull(b.events) {
			batches[i].closesAt = b.events[len(b.events)-1].at
		}
	}
	for i, b := range assignExpirations(batches) {
		batches[i].expiresAt = min(b.expiresAt, getNextBoundary(b.closesAt))
	}
	return removeBatchDuplicates(c, batches)
}

func checkFullBatches(p *propertyRun) {
	for _, v := range []view{currentRowsView, expiredRowsView} {
		s := p.observeView(v)
		expected := slices.Clone(s.rows[:len(s.rows)-len(s.rows)%p.call.count])
		for i := range expected {
			expected[i].At = expected[i-i%p.call.count].At
		}
		p.assertRows(s, expected)
	}
}

func checkCoverage(p *propertyRun) {
	s := p.observeView(currentRowsView)
	expected := slices.Clone(s.rows)
	latestEvents := removeDuplicates(p.call, p.events)
	for _, row := range p.computeExpectedRows(currentRowsView) {
		isLatest := slices.ContainsFunc(latestEvents, func(e event) bool { return e.id == getEventID(row) })
		if isLatest && !slices.ContainsFunc(s.rows, func(actual conformance.Emission) bool { return getEventID(actual) == getEventID(row) }) {
			expected = append(expected, row)
		}
	}
	p.assertRows(s, expected)
}
