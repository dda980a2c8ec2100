package suite

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/windowsim/windowsim/conformance"
	"github.com/windowsim/windowsim/conformance/property"
	"github.com/windowsim/windowsim/conformance/report"
	"github.com/windowsim/windowsim/scenarios"
	"github.com/windowsim/windowsim/sim/scenario"
	"github.com/windowsim/windowsim/sim/semantics"
	"github.com/windowsim/windowsim/sim/source"
	"github.com/windowsim/windowsim/window"
)

// Case is one scenario or one property.
type Case struct {
	// Name is examples/FILE or DIRECTORY/FILE for a scenario, and WINDOW/RULE for a property.
	Name string
	// Feature is the window or feature under which the summary counts the case.
	Feature string

	check func(context.Context, conformance.Engine, property.Options) Result
}

// Result is the result of a case.
type Result struct {
	Case    Case
	Outcome conformance.Outcome
	// Reason is the cause of a failure, error or skip. It is one line, unless an engine's standard error follows.
	Reason string
	// Evidence is the verdict on the scenario, or on a property's shrunk counterexample. It may be nil.
	Evidence *conformance.Verdict
}

// ListCases returns the examples, the suite's scenarios and the properties.
func ListCases() []Case {
	cases := append(listScenarioCases(scenarios.FS, "*.toml", "examples"), listScenarioCases(FS, "*/*.toml", "")...)
	for _, p := range property.ListProperties() {
		cases = append(cases, newPropertyCase(p))
	}
	return cases
}

// Check runs the case. Only options.Semantics applies to a scenario; all options apply to a property.
func (c Case) Check(ctx context.Context, engine conformance.Engine, options property.Options) Result {
	result := c.check(ctx, engine, options)
	result.Case = c
	return result
}

func listScenarioCases(files fs.FS, pattern, directory string) (cases []Case) {
	paths, _ := fs.Glob(files, pattern) // only a malformed pattern fails
	for _, file := range paths {
		displayPath := path.Join(directory, file)
		check := func(ctx context.Context, engine conformance.Engine, options property.Options) Result {
			s, err := readScenario(files, file, displayPath)
			if err != nil {
				return Result{Reason: err.Error()}
			}
			if options.Semantics == semantics.Siddhi {
				return convertResult(ctx, engine, property.CheckSiddhiAgreement(ctx, engine, s))
			}
			return checkScenario(ctx, engine, s)
		}
		cases = append(cases, Case{Name: strings.TrimSuffix(displayPath, ".toml"), Feature: getFeatureName(path.Dir(displayPath)), check: check})
	}
	return cases
}

// getFeatureName returns the window's name for a window's directory, so that its scenarios are counted with its properties.
func getFeatureName(directory string) string {
	for _, name := range []string{directory, strings.Replace(directory, "-", ":", 1)} { // the first word can be a namespace
		if t := window.Lookup(strings.ReplaceAll(name, "-", "_")); t != nil {
			return t.Name
		}
	}
	return directory
}

func readScenario(files fs.FS, file, displayPath string) (*scenario.Scenario, error) {
	text, err := fs.ReadFile(files, file)
	if err != nil {
		return nil, err
	}
	return scenario.Read(source.NewFile(displayPath, string(text)), scenario.Options{})
}

func checkScenario(ctx context.Context, engine conformance.Engine, s *scenario.Scenario) Result {
	v := conformance.Check(ctx, engine, s, conformance.Options{Timeline: conformance.CutTimeline, Semantics: semantics.Documented})
	result := Result{Outcome: v.Outcome, Evidence: v}
	if v.Err != nil {
		result.Reason = strings.TrimPrefix(v.Err.Error(), s.Pos.String()+": ")
	} else if failures := report.ListFailures(v); len(failures) > 0 {
		result.Reason = failures[0].Message
	}
	return result
}

func newPropertyCase(p property.Property) Case {
	check := func(ctx context.Context, engine conformance.Engine, options property.Options) Result {
		return convertResult(ctx, engine, property.Check(ctx, engine, p, options))
	}
	return Case{Name: strings.ReplaceAll(p.String(), ":", "-"), Feature: p.Window, check: check}
}

// convertResult runs the counterexample of propertyResult, if any, to obtain the evidence.
func convertResult(ctx context.Context, engine conformance.Engine, propertyResult property.Result) Result {
	result := Result{Outcome: propertyResult.Outcome, Reason: propertyResult.Reason}
	if propertyResult.Err != nil {
		result.Reason = propertyResult.Err.Error()
	}
	if propertyResult.Counterexample != nil {
		result.Evidence = checkScenario(ctx, engine, propertyResult.Counterexample).Evidence
	}
	return result
}
