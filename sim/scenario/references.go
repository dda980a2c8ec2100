package scenario

import (
	"slices"

	"github.com/windowsim/windowsim/sim/plan"
	"github.com/windowsim/windowsim/sim/query"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// streamReferences lists the streams that a file references, by key. They determine which queries must run.
type streamReferences struct {
	check, given, expected, tables, invariants nameSet
}

// nameSet stores the first occurrence of each name, in order.
type nameSet struct {
	occurrences []query.Name
	contains    map[string]bool
}

func (s *nameSet) addNames(names ...query.Name) {
	for _, name := range names {
		if s.contains == nil {
			s.contains = map[string]bool{}
		}
		if !s.contains[name.Text] {
			s.contains[name.Text] = true
			s.occurrences = append(s.occurrences, name)
		}
	}
}

func (s *nameSet) addStreams(streams ...*plan.Stream) {
	for _, stream := range streams {
		s.addNames(query.Name{Text: stream.Name})
	}
}

func (s *nameSet) isEmpty() bool { return len(s.occurrences) == 0 }

func (s *nameSet) listNames() []string {
	return mapToStrings(s.occurrences, func(name query.Name) string { return name.Text })
}

// resolveApp plans the part of the app that the scenario references.
func (l *loader) resolveApp() error {
	invariants, err := l.parseInvariants()
	if err != nil {
		return err
	}
	references, err := l.readStreamReferences()
	if err != nil {
		return err
	}
	for _, parsed := range invariants {
		references.invariants.addNames(parsed.ListStreamNames()...)
	}
	for _, set := range []nameSet{references.check, references.given, references.expected, references.tables, references.invariants} {
		for _, name := range set.occurrences {
			if !l.symbols.HasName(name.Text) {
				return l.newUnknownStreamError(name)
			}
		}
	}
	checked, err := l.listCheckedNames(references, len(invariants) > 0)
	if err != nil {
		return err
	}
	requested := slices.Concat(checked, references.tables.listNames(), references.invariants.listNames())
	if l.App, err = l.symbols.ResolveApp(plan.Options{Requested: requested, Given: references.given.listNames()}); err != nil {
		return err
	}
	l.Check, l.Given = l.findStreams(checked), l.findStreams(references.given.listNames())
	l.checkPositions = map[*plan.Stream]source.Pos{}
	for _, name := range references.check.occurrences {
		l.checkPositions[l.App.FindStream(name.Text)] = name.Pos
	}
	return l.compileInvariants(invariants)
}

func (l *loader) readStreamReferences() (*streamReferences, error) {
	check, checkErr := readNames(l.root.FindChild("check"))
	given, givenErr := readNames(l.root.FindChild("given"))
	timeline := l.root.FindChild("timeline")
	if err := getFirstError(checkErr, givenErr, requireTableArray(timeline)); err != nil {
		return nil, err
	}
	references := &streamReferences{}
	references.check.addNames(check...)
	references.given.addNames(given...)
	for step := range timeline.IterateChildren() {
		if err := checkStepKeys(step); err != nil {
			return nil, err
		}
		for n := range step.FindChild("expect").IterateChildren() {
			references.expected.addNames(getKeyName(n))
		}
		for n := range step.FindChild("table").IterateChildren() {
			references.tables.addNames(getKeyName(n))
		}
	}
	return references, nil
}

// listCheckedNames returns the names of the streams whose emitted rows are compared.
func (l *loader) listCheckedNames(references *streamReferences, hasInvariants bool) ([]string, error) {
	if checkNode := l.root.FindChild("check"); checkNode.IsPresent() {
		if references.check.isEmpty() {
			return nil, source.Errorf(checkNode.GetPosition(), "check is empty, so nothing would be compared").
				WithFix("name a stream, or omit check")
		}
		for _, name := range references.expected.occurrences {
			if !references.check.contains[name.Text] {
				return nil, source.Errorf(name.Pos, "rows are expected on %s, which check omits", name.Text).
					WithFix("add %s to check, or remove this expect", name.Text)
			}
		}
		return references.check.listNames(), nil
	}
	if !references.expectsRows() {
		if hasInvariants {
			return nil, nil
		}
		if !l.options.NoAssertions {
			return nil, source.Errorf(l.getTimelinePosition(), "the scenario asserts nothing: it has no expect, check or invariant").
				WithFix("add the expected rows, or record the emitted rows with simulate run --update")
		}
	}
	return references.listDefaultChecks(l.symbols), nil
}

func (r *streamReferences) expectsRows() bool { return !r.expected.isEmpty() || !r.tables.isEmpty() }

func (r *streamReferences) listDefaultChecks(symbols *plan.SymbolTable) []string {
	outputs := slices.DeleteFunc(symbols.ListDefaultChecks(), func(name string) bool { return r.tables.contains[name] || r.given.contains[name] })
	return append(outputs, r.expected.listNames()...)
}

func (l *loader) getTimelinePosition() source.Pos {
	if timeline := l.root.FindChild("timeline"); timeline.IsPresent() {
		return timeline.GetKeyPosition()
	}
	return l.Pos
}

// requireStimulus rejects a scenario that would pass regardless of its queries.
func (l *loader) requireStimulus() error {
	if l.options.NoAssertions || l.logsHaveRows || l.HasStimulus() {
		return nil
	}
	return source.Errorf(l.getTimelinePosition(), "the scenario sends no row, and no trigger is upstream of a checked stream").
		WithFix("add a step with send, or an [[input]] whose log has rows")
}

// HasStimulus reports whether a step sends a row, or a trigger is upstream of a checked stream.
func (s *Scenario) HasStimulus() bool {
	return s.NewFilteredCursor((*Step).sendsRows).GetNextInstant() != window.Never ||
		slices.ContainsFunc(s.App.Streams, func(s *plan.Stream) bool { return s.Kind == plan.Trigger && s.IsReachable })
}
