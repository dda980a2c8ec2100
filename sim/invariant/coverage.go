package invariant

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
)

// Coverage records which of an invariant's streams it has checked, in one run or in several.
type Coverage []streamCoverage

type streamCoverage struct {
	stream *plan.Stream
	// hasRows is true if the stream had a row in any run.
	hasRows bool
	// isAssertedEmpty is true if, in every run, any row of the stream would have violated the invariant.
	isAssertedEmpty bool
}

// FindUncheckedStream returns the first stream that had no row and is not asserted to be empty, or nil.
func (c Coverage) FindUncheckedStream() *plan.Stream {
	for _, entry := range c {
		if !entry.hasRows && !entry.isAssertedEmpty {
			return entry.stream
		}
	}
	return nil
}

// MergeRun adds the coverage of another run of the same invariant.
func (c *Coverage) MergeRun(other Coverage) {
	if *c == nil {
		*c = slices.Clone(other)
	}
	for i, entry := range other {
		merged := &(*c)[i]
		merged.hasRows = merged.hasRows || entry.hasRows
		merged.isAssertedEmpty = merged.isAssertedEmpty && entry.isAssertedEmpty
	}
}

// measureCoverage covers the invariant's output streams or, if it reads only inputs, those.
func (c *checker) measureCoverage() Coverage {
	streams := c.Invariant.Streams
	readsOutput := slices.ContainsFunc(streams, func(stream *plan.Stream) bool { return stream.IsOutput })
	coverage := make(Coverage, 0, len(streams))
	for i, stream := range streams {
		if stream.IsOutput || !readsOutput {
			hasRows := c.rowCounts[i] > 0
			isAssertedEmpty := !hasRows && c.Invariant.Each.Text == "" && assertsEmptiness(c, stream)
			coverage = append(coverage, streamCoverage{stream, hasRows, isAssertedEmpty})
		}
	}
	return coverage
}
