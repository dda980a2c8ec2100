package scenario

import (
	"maps"
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/source"
)

// ValidateChecks returns an error if the scenario asserts nothing, or has a check that cannot fail.
func (s *Scenario) ValidateChecks() error {
	usage := s.collectStreamUsage()
	for _, stream := range s.Check {
		// A sink that is checked only by default asserts nothing, and one with an expected row fails.
		if position, isNamed := usage.checkPositions[stream]; isNamed && !usage.canEmit(stream) && !usage.expectsRows[stream] {
			return s.newUnwrittenError(position, stream, "its check cannot fail")
		}
	}
	for _, content := range usage.tableContents {
		if table := content.Stream; !table.IsWritten && (len(table.Key) == 0 || !usage.isSent[table]) {
			return s.newUnwrittenError(content.Pos, table, "its content does not depend on the worker")
		}
	}
	if err := s.validateInvariantStreams(usage); err != nil {
		return err
	}
	canFail := func(stream *plan.Stream) bool { return usage.canEmit(stream) || usage.expectsRows[stream] }
	switch {
	case slices.ContainsFunc(s.Check, canFail) || len(s.Invariants) > 0 || len(usage.tableContents) > 0:
		return nil
	case len(s.Check) > 0:
		return s.newUnwrittenError(s.Pos, s.Check[0], "its check cannot fail")
	}
	return source.Errorf(s.Pos, "the scenario asserts nothing")
}

// ValidateInvariants is the part of [Scenario.ValidateChecks] that applies to generated timelines.
func (s *Scenario) ValidateInvariants() error {
	usage := s.collectStreamUsage()
	for _, stream := range s.App.ListInputStreams() {
		usage.isSent[stream] = true
	}
	for _, domain := range s.Domain {
		usage.isSent[domain.Stream] = true
	}
	return s.validateInvariantStreams(usage)
}

// validateInvariantStreams rejects an invariant over a stream that neither a query nor the timeline can write.
// An input that receives no row is allowed if the invariant also reads a stream that can have rows.
func (s *Scenario) validateInvariantStreams(usage *streamUsage) error {
	canHaveRows := func(stream *plan.Stream) bool { return usage.canEmit(stream) || usage.isSent[stream] }
	for _, inv := range s.Invariants {
		mayReadUnusedInput := inv.Each.Text != "" || slices.ContainsFunc(inv.Streams, canHaveRows)
		for _, stream := range inv.Streams {
			if !canHaveRows(stream) && (!mayReadUnusedInput || !slices.Contains(s.App.ListInputStreams(), stream)) {
				return s.newUnwrittenError(inv.Pos, stream, "the invariant checks nothing")
			}
		}
	}
	return nil
}

// noteUnwrittenExpectations adds a note for each stream that has expected rows but no writer.
func (l *loader) noteUnwrittenExpectations() error {
	if !slices.ContainsFunc(l.Check, func(stream *plan.Stream) bool { return !stream.IsOutput }) {
		return nil
	}
	usage := l.collectStreamUsage()
	for _, stream := range l.Check {
		if !stream.IsOutput && usage.expectsRows[stream] {
			l.Notes = append(l.Notes, "no running query emits rows on "+stream.Name+", and sent rows never count as emitted")
		}
	}
	return nil
}

// streamUsage records what a scenario does with each stream.
type streamUsage struct {
	// checkPositions is the first position at which check or an expect names each stream.
	checkPositions      map[*plan.Stream]source.Pos
	isSent, expectsRows map[*plan.Stream]bool
	// tableContents lists the first table.Name entry of each table.
	tableContents []Rows
}

func (s *Scenario) collectStreamUsage() *streamUsage {
	usage := &streamUsage{checkPositions: map[*plan.Stream]source.Pos{}, isSent: map[*plan.Stream]bool{}, expectsRows: map[*plan.Stream]bool{}}
	maps.Copy(usage.checkPositions, s.checkPositions)
	for _, input := range s.Inputs {
		usage.isSent[input.Stream] = true
	}
	hasContent := map[*plan.Stream]bool{}
	for _, step := range s.Steps {
		for _, send := range step.Sends {
			usage.isSent[send.Stream] = usage.isSent[send.Stream] || len(send.Rows) > 0
		}
		for _, expectation := range step.Expects {
			if _, isNamed := usage.checkPositions[expectation.Stream]; !isNamed {
				usage.checkPositions[expectation.Stream] = expectation.Pos
			}
			usage.expectsRows[expectation.Stream] = usage.expectsRows[expectation.Stream] || len(expectation.Rows) > 0
		}
		for _, content := range step.Tables {
			if !hasContent[content.Stream] {
				hasContent[content.Stream], usage.tableContents = true, append(usage.tableContents, content)
			}
		}
	}
	return usage
}

// canEmit excludes a named window that neither a query nor the timeline writes.
func (u *streamUsage) canEmit(stream *plan.Stream) bool {
	return stream.IsOutput && (stream.Kind != plan.NamedWindow || stream.IsWritten || u.isSent[stream])
}

func (s *Scenario) newUnwrittenError(position source.Pos, stream *plan.Stream, consequence string) error {
	err := source.Errorf(position, "no running query writes %s, so %s", stream.Name, consequence)
	switch {
	case stream.IsWritten:
		return source.Errorf(position, "the queries only delete from %s, which emits no row, so %s", stream.Name, consequence).
			WithFix("assert its content with table.%s", stream.Name)
	case slices.Contains(s.Given, stream):
		return err.WithFix("given stops the queries that write %s; remove it from given, or check a stream downstream of it", stream.Name)
	case slices.Contains(s.App.ListInputStreams(), stream):
		return err.WithFix("it is an input, and sent rows never count as emitted; check a stream that a query writes")
	}
	return err.WithFix("correct the target of the query that should write it, or remove it from the scenario")
}
