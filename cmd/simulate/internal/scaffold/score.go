package scaffold

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/window"
	"github.com/windowsim/windowsim/window/value"
)

// score measures how much of a worker a timeline exercises. Higher is better, and earlier fields take precedence.
// A timeline whose run fails has the zero score.
type score struct {
	successfulRuns int
	// emittingStreams counts the checked streams with a row, and multiInstantStreams those with rows at several instants.
	emittingStreams, multiInstantStreams int
	// usedInputs counts the inputs that receive a row.
	usedInputs int
	// activeFunctions counts the stream functions that drop or defer an event.
	activeFunctions int
	// lineCount estimates the length of the file.
	lineCount int

	// The remaining fields only rank timelines of the same shape.

	// spannedWindows counts the windows whose period is shorter than the timeline,
	// and sharedWindows those with two events within half a period.
	spannedWindows, sharedWindows int
	// sizePenalty is negative if there are more than maxReadableRows rows.
	sizePenalty int
	// varyingAttributes counts the input attributes that have more than one value.
	varyingAttributes int
	// roundTimestamps counts the inputs at multiples of one second.
	roundTimestamps int
	// distinctRows counts the distinct sent and emitted rows.
	distinctRows int
}

// isBetterThan compares two scores. A timeline of a later shape is longer or less typical, so it must exercise more.
func (s score) isBetterThan(other score, isLaterShape bool) bool {
	order := cmp.Or(s.successfulRuns-other.successfulRuns, s.emittingStreams-other.emittingStreams)
	if order == 0 && isLaterShape && s.lineCount > other.lineCount+4*maxReadableRows {
		return false
	}
	order = cmp.Or(order, s.multiInstantStreams-other.multiInstantStreams, s.usedInputs-other.usedInputs, s.activeFunctions-other.activeFunctions)
	if order != 0 || isLaterShape {
		return order > 0
	}
	return cmp.Or(s.spannedWindows-other.spannedWindows, s.sharedWindows-other.sharedWindows, s.sizePenalty-other.sizePenalty,
		s.varyingAttributes-other.varyingAttributes, s.roundTimestamps-other.roundTimestamps, s.distinctRows-other.distinctRows) > 0
}

func (c *candidate) computeScore() score {
	s := score{successfulRuns: 1, lineCount: len(c.Steps) + len(c.rows), sizePenalty: min(0, maxReadableRows-len(c.rows))}
	for _, instants := range c.groupInstantsByStream() {
		s.emittingStreams++
		s.multiInstantStreams += min(1, len(instants)-1)
	}
	s.activeFunctions = c.countActiveFunctions()
	c.scoreValues(&s)
	c.scoreTimestamps(&s)
	return s
}

func (c *candidate) scoreValues(s *score) {
	sent := map[*plan.Stream][]value.Row{}
	distinctKeys := map[string]bool{}
	for _, step := range c.Steps {
		stream, row := step.Sends[0].Stream, step.Sends[0].Rows[0].Values
		sent[stream] = append(sent[stream], row)
		distinctKeys[string(row.AppendKey(nil))] = true
	}
	for _, row := range c.rows {
		distinctKeys[string(row.Row.AppendKey(nil))] = true
	}
	s.usedInputs, s.distinctRows = len(sent), len(distinctKeys)
	for _, rows := range sent {
		for i, first := range rows[0] {
			if slices.ContainsFunc(rows, func(row value.Row) bool { return !value.Equal(row[i], first) }) {
				s.varyingAttributes++
			}
		}
	}
}

func (c *candidate) scoreTimestamps(s *score) {
	var arrivals []int64
	minGap := window.Never
	for _, step := range c.Steps {
		if step.Sends[0].Stream.Kind == plan.Table {
			continue
		}
		if len(arrivals) > 0 {
			minGap = min(minGap, step.At-arrivals[len(arrivals)-1])
		}
		if arrivals = append(arrivals, step.At); step.At%1000 == 0 {
			s.roundTimestamps++
		}
	}
	for w := range c.App.IterateWindows() {
		if len(arrivals) > 0 && arrivals[len(arrivals)-1]-arrivals[0] > w.Args.Period {
			s.spannedWindows++
		}
		if minGap < w.Args.Period/2 {
			s.sharedWindows++
		}
	}
}
