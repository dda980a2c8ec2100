package property

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/windowsim/windowsim/conformance/generate"
)

// listWindowsUnderTest returns each window with its properties.
// generateWindowCall selects by index, so reordering the list changes the timelines of a seed.
func listWindowsUnderTest() []windowUnderTest {
	listTumblingProperties := func(additional ...propertyDefinition) []propertyDefinition {
		return slices.Concat([]propertyDefinition{conservationProperty, orderProperty, membershipProperty, batchAggregatesProperty}, additional, []propertyDefinition{shiftProperty, steppingProperty})
	}
	listSlidingProperties := func(name, rule string, additional ...propertyDefinition) []propertyDefinition {
		exactRowsProperty := propertyDefinition{name: name, rule: rule, check: checkExactRows}
		return slices.Concat([]propertyDefinition{conservationProperty, orderProperty, exactRowsProperty, slidingAggregatesProperty}, additional, []propertyDefinition{shiftProperty, steppingProperty})
	}
	alignedIsolation := isolationProperty
	alignedIsolation.adjustCall = randomizeStart
	keyedIsolation := isolationProperty
	keyedIsolation.adjustCall = func(c *windowCall, _ generate.RandomSource) { c.isKeyed = true }
	return []windowUnderTest{
		{"TUMBLING_TIME", generateTumblingTime, []propertyDefinition{
			conservationProperty, orderProperty, alignmentProperty, membershipProperty, silenceProperty, batchAggregatesProperty, streamingProperty, shiftProperty, alignedIsolation, steppingProperty,
		}},
		{"TUMBLING_LENGTH", generateTumblingLength, listTumblingProperties(streamingProperty)},
		{"TUMBLING", generateTumbling, listTumblingProperties()},
		{"TUMBLING_EXTERNAL_TIME", generateTumblingExternalTime, listTumblingProperties(timeoutProperty)},
		{"TUMBLING_EXPRESSION", generateTumblingExpression, listTumblingProperties(streamingProperty)},
		{"CRON", generateCron, listTumblingProperties(alignmentProperty, silenceProperty, isolationProperty)},
		{"SLIDING_TIME", generateSlidingTime, listSlidingProperties("age", "an event expires exactly one period after its arrival", isolationProperty)},
		{"SLIDING_LENGTH", generateSlidingLength, listSlidingProperties("capacity", "an event expires when the nth later event arrives")},
		{"SLIDING_TIME_LENGTH", generateSlidingTimeLength, listSlidingProperties("limits", "an event expires by age or by capacity, whichever limit is reached first")},
		{"SLIDING_EXTERNAL_TIME", generateSlidingExternalTime, listSlidingProperties("age", "the oldest event expires when an event arrives whose time is a period later")},
		{"SLIDING_EXPRESSION", generateSlidingExpression, listSlidingProperties("condition", "the oldest events expire until the condition holds, and no more")},
		{"SESSION", generateSession, append(listSlidingProperties("gap", "all events of a session expire together, the gap plus the latency after its last event", keyedIsolation),
			sessionLatenessProperty, sessionDropProperty)},
		{"SORT", generateSort, listSlidingProperties("sortedness", "of n + 1 events, the last in sort order expires")},
		{"DELAY", generateDelay, []propertyDefinition{conservationProperty, orderProperty, delayProperty, shiftProperty, isolationProperty, steppingProperty}},
	}
}

func formatPeriodAndStart(c windowCall) []string {
	if c.hasStart {
		return []string{formatDuration(c.period), formatLong(c.start)}
	}
	return []string{formatDuration(c.period)}
}

func formatExternalTimeArgs(c windowCall) []string {
	args := append([]string{"t"}, formatPeriodAndStart(c)...)
	if c.timeout > 0 {
		args = append(args, formatDuration(c.timeout))
	}
	return args
}

func formatCount(c windowCall) []string { return []string{strconv.Itoa(c.count)} }

func generateTumblingTime(random generate.RandomSource) windowCall {
	c := windowCall{formatLeadingArgs: formatPeriodAndStart, period: generatePeriod(random), computeBatches: batchByPeriod}
	if random(2) == 1 {
		randomizeStart(&c, random)
	}
	randomizeMode(&c, random)
	return c
}

func generateTumblingLength(random generate.RandomSource) windowCall {
	c := windowCall{formatLeadingArgs: formatCount, count: generateLength(random), computeBatches: batchByLength}
	randomizeMode(&c, random)
	return c
}

func generateTumbling(random generate.RandomSource) windowCall {
	return windowCall{count: random(4), computeBatches: batchByChunk, sendsChunks: true, formatLeadingArgs: func(c windowCall) []string { return formatCount(c)[:min(c.count, 1)] }}
}

func generateTumblingExternalTime(random generate.RandomSource) windowCall {
	c := windowCall{formatLeadingArgs: formatExternalTimeArgs, period: generatePeriod(random), computeBatches: batchByExternalTime, usesExternalTime: true, canReplaceTime: true}
	if random(2) == 1 {
		randomizeStart(&c, random)
	}
	return c
}

func generateTumblingExpression(random generate.RandomSource) windowCall {
	c := windowCall{condition: generateCondition(random), includeTrigger: random(2) == 1, computeBatches: batchByCondition}
	c.formatLeadingArgs = func(c windowCall) []string {
		return []string{"'" + c.condition.sourceCode + "'", strconv.FormatBool(c.includeTrigger)}
	}
	randomizeMode(&c, random)
	return c
}

func generateCron(random generate.RandomSource) windowCall {
	seconds := random.PickOne[int64](10, 1, 5, 30)
	phase := int64(random(int(seconds)))
	schedule := fmt.Sprintf("'%d/%d * * * * ?'", phase, seconds)
	return windowCall{
		period: 1000 * seconds, hasStart: true, start: 1000 * phase, usesCronSchedule: true,
		computeBatches: batchBySchedule, formatLeadingArgs: func(windowCall) []string { return []string{schedule} },
	}
}

func generateSlidingTime(random generate.RandomSource) windowCall {
	return windowCall{formatLeadingArgs: formatPeriodAndStart, period: generatePeriod(random), computeExpirations: expireByAgeOrCapacity}
}

func generateSlidingLength(random generate.RandomSource) windowCall {
	return windowCall{formatLeadingArgs: formatCount, count: generateLength(random), computeExpirations: expireByAgeOrCapacity}
}

func generateSlidingTimeLength(random generate.RandomSource) windowCall {
	formatArgs := func(c windowCall) []string { return append(formatPeriodAndStart(c), formatCount(c)...) }
	return windowCall{formatLeadingArgs: formatArgs, period: generatePeriod(random), count: generateLength(random), computeExpirations: expireByAgeOrCapacity}
}

func generateSlidingExternalTime(random generate.RandomSource) windowCall {
	return windowCall{formatLeadingArgs: formatExternalTimeArgs, period: generatePeriod(random), computeExpirations: expireByExternalAge, usesExternalTime: true}
}

func generateSlidingExpression(random generate.RandomSource) windowCall {
	formatArgs := func(c windowCall) []string { return []string{"'" + c.condition.sourceCode + "'"} }
	return windowCall{formatLeadingArgs: formatArgs, condition: generateCondition(random), computeExpirations: expireByCondition}
}

func generateSession(random generate.RandomSource) windowCall {
	c := windowCall{period: generatePeriod(random), isKeyed: random(3) > 0, computeExpirations: expireBySessionGap}
	if c.isKeyed {
		c.latency = random.PickOne(0, 0, c.period/2, c.period)
	}
	c.formatLeadingArgs = func(c windowCall) []string {
		args := []string{formatDuration(c.period)}
		if c.isKeyed {
			args = append(args, "k")
		}
		if c.latency > 0 {
			args = append(args, formatDuration(c.latency))
		}
		return args
	}
	return c
}

func generateSort(random generate.RandomSource) windowCall {
	direction := random.PickOne(nil, []string{"'asc'"}, []string{"'desc'"})
	formatArgs := func(c windowCall) []string { return slices.Concat(formatCount(c), []string{"v"}, direction) }
	return windowCall{formatLeadingArgs: formatArgs, count: generateLength(random), isDescending: slices.Contains(direction, "'desc'"), computeExpirations: expireByRank, expiresByRank: true}
}

func generateDelay(random generate.RandomSource) windowCall {
	return windowCall{formatLeadingArgs: formatPeriodAndStart, period: generatePeriod(random), avoidsChunks: true}
}
