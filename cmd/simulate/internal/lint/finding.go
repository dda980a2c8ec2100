// Package lint finds constructs that pass in the simulator but can behave unexpectedly in production.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window/deviation"
)

// Finding is one lint warning at one source position.
type Finding struct {
	// Name identifies the finding in a scenario's accept list.
	Name         string
	Pos          source.Pos
	Message, Fix string
	// Scenarios lists the files that produce the finding. They differ from the file of Pos if that is an app_file.
	Scenarios []string
	// Counterexample proves a deviation. It is nil for a general finding.
	Counterexample *Counterexample
}

// maxListedScenarioCount limits the scenarios that Finding.String lists.
const maxListedScenarioCount = 3

// String formats the finding for a terminal, with its source line and no final line break.
func (f Finding) String() string {
	fix := f.Fix
	if n := len(f.Scenarios); n > 0 && f.Scenarios[0] != f.Pos.File.Name {
		fix += "\nfound through " + source.EscapeUnprintable(strings.Join(f.Scenarios[:min(n, maxListedScenarioCount)], ", "))
		if n > maxListedScenarioCount {
			fix += fmt.Sprintf(" and %d more", n-maxListedScenarioCount)
		}
	}
	text := source.FormatError(&source.Error{Pos: f.Pos, Message: f.Name + ": " + f.Message, Fix: fix})
	if f.Counterexample != nil {
		text += strings.ReplaceAll("\n"+f.Counterexample.Table, "\n", "\n  ")
	}
	return text
}

// The names of the general findings, which are not deviations.
const (
	timerRace         = "timer-race"
	ignoredAnnotation = "ignored-annotation"
	plainAttribute    = "plain-attribute"
	negativeCount     = "negative-count"
	repeatedRows      = "repeated-rows"
	silentQuery       = "silent-query"
	nearThreshold     = "near-threshold"
)

// ListNames returns the names that a scenario can accept: the general findings, followed by the deviations.
func ListNames() []string {
	names := []string{timerRace, ignoredAnnotation, plainAttribute, negativeCount, repeatedRows, silentQuery, nearThreshold}
	for _, d := range deviation.ListAll() {
		names = append(names, d.Name)
	}
	return names
}

// CheckAccept returns an error if sc.Accept contains an unknown finding name.
func CheckAccept(sc *scenario.Scenario) error {
	for _, accepted := range sc.Accept {
		if err := checkName(accepted.Pos, accepted.Name); err != nil {
			return err
		}
	}
	return nil
}

// CheckNames is [CheckAccept] for names from the command line.
func CheckNames(names []string) error {
	for _, name := range names {
		if err := checkName(source.Pos{}, name); err != nil {
			return err
		}
	}
	return nil
}

func checkName(pos source.Pos, name string) error {
	if known := ListNames(); !slices.Contains(known, name) {
		return source.Errorf(pos, "unknown finding %s", name).WithSuggestion(name, known).WithFix("in accept, use the names that simulate lint prints")
	}
	return nil
}

func sortByPosition(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File.Name, b.Pos.File.Name), cmp.Compare(a.Pos.Offset, b.Pos.Offset))
	})
}
