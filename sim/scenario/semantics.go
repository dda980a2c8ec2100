package scenario

import (
	"cmp"
	"slices"

	"github.com/windowsim/windowsim/sim/scenario/internal/tomltree"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
)

// SelectSemantics returns the options for a run of s. The key semantics takes precedence over requested,
// and requested over DefaultSemantics. The variant of each accepted deviation is disabled.
func (s *Scenario) SelectSemantics(requested semantics.Mode) semantics.Options {
	options := semantics.Options{Mode: cmp.Or(s.Semantics, requested, s.DefaultSemantics)}
	if accepted := s.Accept; len(accepted) > 0 {
		options.IsDisabled = func(site semantics.Site) bool {
			return slices.ContainsFunc(accepted, func(a Accepted) bool { return a.Name == site.Deviation.Name })
		}
	}
	return options
}

func readSemantics(n tomltree.Node) (mode semantics.Mode, err error) {
	text, err := readString(n)
	if err == nil && mode.UnmarshalText([]byte(text)) != nil {
		err = source.Errorf(n.GetPosition(), `semantics: expected "documented" or "siddhi", got %s`, describeValue(n)).
			WithFix("omit the key to check both")
	}
	return mode, err
}
