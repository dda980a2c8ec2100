package property

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/windowsim/windowsim/conformance/generate"
	"github.com/windowsim/windowsim/window"
)

// windowCall is a window with generated arguments, and its reference model.
// The model does not read window.Properties, which is under test.
type windowCall struct {
	windowName string
	// formatLeadingArgs returns the arguments that precede isStreaming.
	formatLeadingArgs func(windowCall) []string

	period, start, latency, timeout int64
	count                           int
	hasStart, isKeyed, isDescending bool
	includeTrigger                  bool
	condition                       windowCondition
	// isStreaming is the window's current argument. If hasExplicitMode is true, it is written even when false.
	isStreaming, hasExplicitMode bool

	sendsChunks      bool // the events of one instant are sent as one chunk
	avoidsChunks     bool // an engine is known to hang on a chunk, which would cost one timeout per timeline
	usesExternalTime bool
	canReplaceTime   bool // the window can overwrite the external time attribute
	usesCronSchedule bool // period and start describe a fixed schedule, and cannot be changed
	expiresByRank    bool
	expiresByKey     bool
	keepsFirst       bool // a unique window drops the later of two events

	// computeBatches is the model of a tumbling window, and computeExpirations that of a sliding window.
	computeBatches     func(windowCall, []event) []batch
	computeExpirations func(windowCall, []event) []expiration
	// computeAdmitted, if set, returns the events that a sliding window emits as current.
	computeAdmitted func([]event) []event
}

// String returns the call in query syntax.
func (c windowCall) String() string {
	args := c.formatLeadingArgs(c)
	if c.isStreaming || c.hasExplicitMode {
		args = append(args, strconv.FormatBool(c.isStreaming))
	}
	return c.windowName + "(" + strings.Join(args, ", ") + ")"
}

// getMaxExternalTime returns the upper bound of the generated external times, or 0 if the window reads none.
func (c windowCall) getMaxExternalTime(start int64) int64 {
	if !c.usesExternalTime {
		return 0
	}
	return start + 100_000*c.period
}

// getOrigin returns the instant to which a time window's boundaries are aligned.
func (c windowCall) getOrigin(first int64) int64 {
	if c.hasStart {
		return c.start
	}
	return first
}

// getNextBoundary returns the first boundary after t. It does not call [window.GetNextBoundary], which is under test.
func (c windowCall) getNextBoundary(t, first int64) int64 {
	offset := ((t-c.getOrigin(first))%c.period + c.period) % c.period
	return t - offset + c.period
}

func formatLong(n int64) string { return strconv.FormatInt(n, 10) + "L" }

func formatDuration(ms int64) string {
	if ms%1000 == 0 {
		return fmt.Sprint(ms/1000, " sec")
	}
	return fmt.Sprint(ms, " millisec")
}

func generatePeriod(random generate.RandomSource) int64 {
	return random.PickOne[int64](10, 1000, 1, 7, 30_000, int64(2+random(2000)))
}

// generateLength returns a small length, or occasionally a power of two plus 1, at which a buffer must grow.
func generateLength(random generate.RandomSource) int {
	if random(8) == 3 {
		return random.PickOne(9, 17, 33, 65)
	}
	return 1 + random(5)
}

// randomizeStart sets c.start to the epoch, a phase within the period, a past instant or a future instant.
func randomizeStart(c *windowCall, random generate.RandomSource) {
	c.hasStart = true
	c.start = random.PickOne(0, int64(random(int(c.period))), -1-c.period/2, 5*c.period+1)
}

func randomizeMode(c *windowCall, random generate.RandomSource) {
	c.isStreaming, c.hasExplicitMode = random(2) == 1, random(2) == 1
}

// windowCondition is the condition of an expression window, as source code and as a Go function.
type windowCondition struct {
	sourceCode string
	isTrue     func([]event) bool
}

func generateCondition(random generate.RandomSource) windowCondition {
	n := 1 + random(4)
	return random.PickOne(
		windowCondition{fmt.Sprint("count() <= ", n), func(events []event) bool { return len(events) <= n }},
		windowCondition{fmt.Sprint("sum(v) < ", 4*n), func(events []event) bool { return sumValues(events) < int64(4*n) }},
		windowCondition{"first.k == last.k", func(events []event) bool { return events[0].key == events[len(events)-1].key }},
	)
}

func sumValues(events []event) (total int64) {
	for _, e := range events {
		total += e.value
	}
	return total
}

// never is the instant of an emission or expiration that the inputs do not cause.
const never = window.Never
