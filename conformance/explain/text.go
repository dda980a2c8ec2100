package explain

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/windowsim/windowsim/sim/expr"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// listEdgeCount is the number of events shown at the start and at the end of a long list.
const listEdgeCount = 4

// WriteText writes the explanation as plain text.
func (s *Explanation) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	fmt.Fprintln(out, formatSentence("%s (%s)", s.Scenario.Name, s.Scenario.Pos.FileLine()))
	s.writeEntries(out, s.Entries)
	if s.OmittedCount > 0 {
		fmt.Fprintf(out, "\n… and %d more from %s on. Filter them with --at or --stream, or raise --max-entries.\n", s.OmittedCount, s.Scenario.FormatInstant(s.TruncatedAt))
	}
	if len(s.Entries) == 0 && s.OmittedCount == 0 && s.Fault == nil {
		fmt.Fprintf(out, "\n%s\n", s.describeInactivity())
	}
	if s.LostEventCount > maxLostEventCount {
		s.writeFaults(out, fmt.Sprintf("Lost events, the last %d of %d:", maxLostEventCount, s.LostEventCount), s.LostEvents...)
	} else if s.LostEventCount > 0 {
		s.writeFaults(out, "Lost events:", s.LostEvents...)
	}
	if s.Fault != nil {
		s.writeFaults(out, "A fault ends the run:", s.Fault)
	}
	if len(s.Retained) > 0 {
		titleFormat := "Retained at the end, %s"
		if s.At != nil {
			titleFormat = "Retained after %s"
		}
		fmt.Fprintf(out, "\n"+titleFormat+"\n", s.Scenario.FormatInstant(s.End))
		for _, e := range s.Retained {
			s.writeEntry(out, e)
		}
	}
	s.writeEarlierDrops(out)
	return out.Flush()
}

func (s *Explanation) writeFaults(out io.Writer, title string, faults ...*expr.Fault) {
	fmt.Fprintf(out, "\n%s\n", title)
	for _, fault := range faults {
		fmt.Fprintf(out, "  %s: %s\n", fault.Pos, formatSentence("%s", fault.FormatMessage(s.Scenario.FormatInstant(fault.At))))
	}
}

func (s *Explanation) writeEntries(out io.Writer, entries []Entry) {
	for i, e := range entries {
		if i == 0 || e.At != entries[i-1].At {
			fmt.Fprintf(out, "\n%s\n", s.Scenario.FormatInstant(e.At))
		}
		s.writeEntry(out, e)
	}
}

// writeEarlierDrops writes the drops before Options.At, because they often explain a missing row at that instant.
func (s *Explanation) writeEarlierDrops(out io.Writer) {
	switch {
	case s.earlierDropCount > maxEarlierDropCount:
		fmt.Fprintf(out, "\nDropped earlier, the last %d of %d\n", maxEarlierDropCount, s.earlierDropCount)
	case s.earlierDropCount > 0:
		fmt.Fprintf(out, "\nDropped earlier\n")
	}
	for _, e := range s.earlierDrops {
		fmt.Fprintf(out, "  %s: %s\n    %s\n", s.Scenario.FormatInstant(e.At), e.Headline, e.Details[0])
	}
}

func (s *Explanation) describeInactivity() string {
	text := "Nothing is sent, emitted or dropped"
	if s.Stream != nil {
		text += formatSentence(" for %s", s.Stream.Name)
	}
	if s.At == nil {
		return text + "."
	}
	text += " at " + s.Scenario.FormatInstant(*s.At) + "."
	var nearest []string
	for _, at := range []int64{s.previousInstant, s.nextInstant} {
		if at != window.Never {
			nearest = append(nearest, s.Scenario.FormatInstant(at))
		}
	}
	if nearest != nil {
		text += " The nearest activity is at " + joinWithAnd(nearest) + "."
	}
	return text
}

func (s *Explanation) writeEntry(out io.Writer, e Entry) {
	fmt.Fprintf(out, "  %s\n", e.Headline)
	writeList(out, e.eventLines)
	for _, line := range e.Details {
		fmt.Fprintf(out, "    %s\n", line)
	}
	if s.getEvent(e.selectedRowID).derivation != nil {
		s.writeInputs(out, e.selectedRowID)
	}
}

func writeList(out io.Writer, lines []string) {
	for _, line := range lines {
		fmt.Fprintf(out, "      %s\n", line)
	}
}

// writeInputs lists the input events of a row and, if other queries emitted those, the sent events that they derive from.
func (s *Explanation) writeInputs(out io.Writer, rowID int32) {
	derivation, inputs := s.getEvent(rowID).derivation, []int32{s.getSourceEventID(rowID)}
	switch n := int(derivation.memberCount); {
	case len(derivation.Query.Aggregates) == 0 && derivation.isExpired:
	case len(derivation.Query.Aggregates) == 0:
		fmt.Fprintf(out, "    It is derived from %s.\n", s.formatEvent(inputs[0]))
	case n == 0:
		fmt.Fprintln(out, "    Its aggregates cover no event.")
	default:
		inputs = s.listMemberIDs(rowID, min(n, 2*listEdgeCount+1), false)
		newest := s.listMemberIDs(rowID, min(n, listEdgeCount), true)
		noun := "event"
		if derivation.Query.GetJoin() != nil {
			noun = "pair"
		}
		fmt.Fprintf(out, "    Its aggregates cover %s:\n", source.FormatCount(n, noun))
		writeList(out, formatAbridgedList(n, func(i int) string {
			if i < len(inputs) {
				return s.formatEvent(inputs[i])
			}
			return s.formatEvent(newest[n-1-i])
		}))
	}
	if slices.ContainsFunc(inputs, s.isDerived) {
		s.writeSentAncestors(out, rowID)
	}
}

// isDerived reports whether a query emitted the event, or any input of a joined event or a match.
func (s *Explanation) isDerived(id int32) bool {
	inputIDs := s.listInputIDs(id)
	if s.isMatchEvent(id) {
		inputIDs = s.ListParentIDs(id)
	}
	return slices.ContainsFunc(inputIDs, func(inputID int32) bool { return !s.isSentEvent(inputID) })
}

func (s *Explanation) writeSentAncestors(out io.Writer, rowID int32) {
	sent, isComplete := s.findSentAncestors(rowID, 2*listEdgeCount)
	if len(sent) == 0 {
		return
	}
	fmt.Fprintln(out, "    The originating sent events are:")
	for _, id := range sent {
		writeList(out, []string{s.formatEvent(id)})
	}
	if !isComplete {
		writeList(out, []string{"… and more"})
	}
}

// formatAbridgedList formats count items, and omits the middle of a long list.
func formatAbridgedList(count int, formatItem func(int) string) (lines []string) {
	for i := 0; i < count; i++ {
		if skipped := count - 2*listEdgeCount; i == listEdgeCount && skipped > 1 {
			lines = append(lines, formatSentence("… %s more", skipped))
			i += skipped
		}
		lines = append(lines, formatItem(i))
	}
	return lines
}
